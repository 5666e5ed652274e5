/* Small random studies, of which most are valid. */
#ifndef FW_TESTS_RANDOM_STUDY_H
#define FW_TESTS_RANDOM_STUDY_H

#include "study/point/point.h"
#include "tests/support/grammar.h"

#define RANDOM_STUDY_FILE "random.yaml"

typedef struct {
    const char *text;   /* with the files that it names, as comments */
    const char *record; /* a setting of `record` that suits it, as KEY=VALUE */
} random_study;

/* Saves it and its files in the working folder, where `sum`, `shift` and `jacobi` must have been
 * built from examples/mpi. It lives in the arena. */
random_study draw_study(fw_arena *arena, uint64_t seed);
/* The same with one of some workloads, which end with NULL, and with `rules` in place of those of
 * the same names. */
random_study draw_study_among(fw_arena *arena, uint64_t seed, const fw_plugin *const *workloads,
                              const grammar_rule *rules);

/* The point of the saved study, or NULL if refused. */
const fw_point *prepare_random_study(fw_context *context, fw_names sets);

/* The parts of draw_study: what machines and workloads are drawn by. Each list ends with {0}. */
extern const grammar_rule machine_rules[], workload_rules[];
/* Some studies have these in place of those of the same names. */
extern const grammar_rule extreme_rules[];

#endif
