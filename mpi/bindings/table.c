/* Reads calls.txt, whose head describes its lines. */
#include "mpi/bindings/table.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fw_parameter parse_parameter(const char *text) {
    text += strspn(text, " ");
    const char *end = text + strcspn(text, "[");
    const char *name = end;
    while (name > text && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    return (fw_parameter){.type = strndup(text, (size_t)(name - text)),
                          .name = strndup(name, (size_t)(end - name)),
                          .suffix = strdup(end)};
}

static void parse_parameters(char *list, fw_table_call *call) {
    if (strcmp(list, "void") == 0)
        return;
    for (char *text; (text = strsep(&list, ","));) {
        if (call->count == FW_MOST_PARAMETERS)
            errx(EXIT_FAILURE, "%s has too many parameters", call->name);
        call->parameters[call->count++] = parse_parameter(text);
    }
}

static void borrow_parameters(const fw_call_table *table, fw_table_call *call) {
    const fw_table_call *other = table->calls;
    while (other < call && strcmp(other->name, call->implementation) != 0)
        other++;
    if (other == call)
        errx(EXIT_FAILURE, "%s must come before %s", call->implementation, call->name);
    memcpy(call->parameters, other->parameters, sizeof call->parameters);
    call->count = other->count - call->is_blocking_form;
}

static void parse_call(fw_call_table *table, char *line, fw_call_kind kind,
                       fw_treatment treatment) {
    if (table->count == FW_MOST_CALLS)
        errx(EXIT_FAILURE, "there are too many calls");
    fw_table_call *call = &table->calls[table->count++];
    const char *sign = strpbrk(line, "=<");
    *call = (fw_table_call){.name = strndup(line, strcspn(line, "( ")),
                            .kind = kind,
                            .treatment = treatment,
                            .is_blocking_form = sign && *sign == '<'};
    call->implementation = sign ? strdup(sign + strlen("= ")) : call->name;
    char *list = strchr(line, '(');
    if (!list) {
        borrow_parameters(table, call);
        return;
    }
    list[strcspn(list, ")")] = '\0';
    parse_parameters(list + 1, call);
}

static const char *const kinds[] = {"[any time]", "[supported]", "[C only]", "[absent]", NULL};
static const char *const treatments[] = {"{recorded}", "{local}", "{missed}", NULL};

static unsigned parse_heading(const char *line, const char *const *headings) {
    for (unsigned i = 0; headings[i]; i++)
        if (strcmp(line, headings[i]) == 0)
            return i;
    errx(EXIT_FAILURE, "%s is no heading", line);
}

const fw_call_table *fw_read_call_table(const char *path) {
    static fw_call_table table;
    FILE *file = fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    fw_call_kind kind = FW_SUPPORTED;
    fw_treatment treatment = FW_IS_RECORDED;
    for (char line[FW_LONGEST_LINE]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "#\n")] = '\0';
        if (*line == '[')
            kind = parse_heading(line, kinds);
        else if (*line == '{')
            treatment = parse_heading(line, treatments);
        else if (*line)
            parse_call(&table, line, kind, treatment);
    }
    fclose(file);
    return &table;
}
