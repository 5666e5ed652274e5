/* Expanding patterns. */
#include "tests/support/grammar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void define_rule(grammar *g, const char *name, const char *pattern) {
    FW_PUSH(g->arena, g->rules, (grammar_rule){name, pattern});
}

uint32_t draw_below(grammar *g, size_t count) {
    return (uint32_t)(fw_stream_at(g->stream, g->draws++) % count);
}

static const char *pattern_of(const grammar *g, const char *name, size_t length) {
    for (size_t i = g->rules.count; i--;)
        if (strlen(g->rules.items[i].name) == length &&
            strncmp(g->rules.items[i].name, name, length) == 0)
            return g->rules.items[i].pattern;
    fprintf(stderr, "there is no rule to draw '%.*s' by\n", (int)length, name);
    abort();
}

static const char *end_of_choice(const char *at) {
    for (int depth = 0; depth || (*at != '|' && *at != '>'); at++)
        depth += (*at == '<') - (*at == '>');
    return at;
}

static void expand(grammar *g, const char *at, fw_text *out);

/* `at` follows the opening bracket. Returns what follows the closing one. */
static const char *expand_brackets(grammar *g, const char *at, fw_text *out) {
    size_t choices = 1;
    const char *close = end_of_choice(at);
    for (; *close == '|'; choices++)
        close = end_of_choice(close + 1);
    char *rest = NULL;
    unsigned long number = strtoul(at, &rest, 10);
    if (*rest == '%') {
        if (draw_below(g, 100) < number)
            expand(g, rest + 1, out);
    } else if (strncmp(rest, "..", 2) == 0) {
        fw_append(g->arena, out, "%lu",
                  number + draw_below(g, strtoul(rest + 2, NULL, 10) - number + 1));
    } else {
        for (uint32_t skipped = draw_below(g, choices); skipped; skipped--)
            at = end_of_choice(at) + 1;
        expand(g, at, out);
    }
    return close + 1;
}

static void expand(grammar *g, const char *at, fw_text *out) {
    for (;;) {
        size_t length = strcspn(at, "$<|>");
        fw_append(g->arena, out, "%.*s", (int)length, at);
        at += length;
        if (*at == '<') {
            at = expand_brackets(g, at + 1, out);
        } else if (*at == '$') {
            length = strspn(++at, "abcdefghijklmnopqrstuvwxyz_0123456789");
            expand(g, pattern_of(g, at, length), out);
            at += length;
        } else {
            return;
        }
    }
}

const char *draw_text(grammar *g, const char *pattern) {
    fw_text text = {0};
    expand(g, pattern, &text);
    return text.items;
}
