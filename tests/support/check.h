/* What every test includes: cmocka, and a few more assertions. */
#ifndef FW_TESTS_CHECK_H
#define FW_TESTS_CHECK_H

#include "model/base/context.h"
#include "model/base/types.h"

#include <math.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                                      \
    int main(void) {                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                    \
        return cmocka_run_group_tests(tests, enter_sandbox, leave_sandbox); \
    }

/* Tests run in an empty folder, which is removed afterwards, and may allocate from `scratch`. */
int enter_sandbox(void **state);
int leave_sandbox(void **state);
extern fw_context scratch;
#define ARENA (&scratch.arena)

void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
/* `tolerance` is a fraction of the expected value. */
#define assert_near(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_exactly(actual, expected) assert_near(actual, expected, 1e-12)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)

#endif
