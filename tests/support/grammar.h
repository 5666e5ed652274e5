/* Random text from a pattern.
 *
 *     <a|b|c>    one of these
 *     <20%a>     this, so often
 *     <2..9>     a whole number
 *     $name      the pattern of that rule, drawn anew
 *
 * They nest. */
#ifndef FW_TESTS_GRAMMAR_H
#define FW_TESTS_GRAMMAR_H

#include "model/base/arena.h"
#include "model/base/random.h"

typedef struct {
    const char *name, *pattern;
} grammar_rule;

typedef struct {
    fw_arena *arena;
    fw_stream stream;
    uint64_t draws;
    FW_VECTOR(grammar_rule) rules;
} grammar;

/* It hides any earlier rule of that name. Neither string is copied. */
void define_rule(grammar *g, const char *name, const char *pattern);
const char *draw_text(grammar *g, const char *pattern);
uint32_t draw_below(grammar *g, size_t count);

#endif
