/* The tests' folder, memory and assertions. */
#include "tests/support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

fw_context scratch;
static const char *sandbox;

int enter_sandbox(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    sandbox = mkdtemp(fw_format(ARENA, "%s/flitwise-test-XXXXXX", parent ? parent : "/tmp"));
    return sandbox ? chdir(sandbox) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status;
    (void)kind;
    (void)where;
    return remove(path);
}

int leave_sandbox(void **state) {
    (void)state;
    int result = nftw(sandbox, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    fw_arena_free(ARENA);
    return result;
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance * fabs(expected))
        return;
    fprintf(stderr, "%.12g is not within %g%% of %.12g\n", actual, 100 * tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "'%s' is %s:\n%s\n", part, wanted ? "missing from" : "in", text);
    _fail(file, line);
}
