/* Random studies: each is refused with a reason and a place, or finishes with its invariants
 * intact.
 *
 * FLITWISE_TEST_STUDIES sets their number, and FLITWISE_TEST_SEED the first seed. */
#include "model/base/map.h"
#include "study/point/cost.h"
#include "tests/support/invariants.h"
#include "tests/support/random_study.h"
#include "tests/workloads/program/support.h"
#include "topologies/topologies.h"
#include "workloads/workloads.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Fewer may miss a rare routing. */
enum { COVERING_STUDIES = 3150 };
#ifdef FW_SANITIZED
enum { USUAL_STUDIES = 600 };
#else
enum { USUAL_STUDIES = COVERING_STUDIES };
#endif
enum { MOST_FLITS = 300000, MOST_MESSAGES = 30000, MOST_CREDITS = 3000000, HUNG_SECONDS = 60 };

static fw_map finished;
static const char *volatile current = "";

static void show_study_and_die(int number) {
    (void)!write(STDERR_FILENO, current, strlen(current));
    signal(number, SIG_DFL);
    raise(number);
}

static uint64_t key_of(const char *kind, const char *name) {
    return fw_hash(fw_text_key(kind), fw_text_key(name));
}

static void count(const char *kind, const char *name) {
    ++*fw_map_entry(ARENA, &finished, key_of(kind, name));
}

static void count_features(const fw_point *point) {
    const fw_machine *machine = &point->machine;
    const char *topology = point->settings.machine.topology.plugin->name;
    const char *fidelity = fw_tree_get(point->resolved, "fidelity")->text;
    const char *routing = point->settings.machine.routing.name;
    count(topology, routing ? routing : machine->topology->routings[0]->about.name);
    count(fidelity, point->workload->about.name);
    count(fidelity, fw_tree_get(fw_tree_get(point->resolved, "machine"), "switching")->text);
}

static bool prepare(fw_context *context, void *argument) {
    trial *r = argument;
    r->point =
        prepare_random_study(context, (fw_names){.items = r->sets, .count = r->sets[1] ? 2 : 1});
    return r->point;
}

static bool simulate(fw_context *context, void *argument) {
    trial *r = argument;
    return fw_point_simulate(context, r->point, &context->arena, &r->findings);
}

/* Each credit that is on its way takes memory, and traffic near saturation runs for long enough to
 * fill every link's credit loop. */
static double credits_in_flight(const fw_point *point) {
    const fw_net *net = &point->machine.net;
    double credits = 0;
    for (const fw_link *link = net->links; link < net->links + net->first_ejection; link++)
        if (link->type != FW_NONE)
            credits += fmin(
                net->link_types.items[link->type].buffer,
                fw_credit_loop_flits(&point->machine.fabric, &net->link_types.items[link->type]));
    return credits;
}

static bool is_affordable(const fw_point *point) {
    if (point->job.is_open_loop && point->settings.fidelity == FW_FLIT &&
        credits_in_flight(point) > MOST_CREDITS)
        return false;
    double coarsest = point->settings.fidelity == FW_FLOW && !point->machine.parts
                          ? 16.0 * fw_most_flow_factor(&point->machine.fabric)
                          : 1;
    return fw_point_messages(point) <= MOST_MESSAGES &&
           fw_point_flits(point) <= coarsest * MOST_FLITS;
}

/* Whether it was run or refused. */
static bool attempt(trial *r) {
    if (!fw_protect(&r->context, prepare, r))
        return true;
    if (!is_affordable(r->point))
        return false;
    fw_protect(&r->context, simulate, r);
    if (r->context.status <= FW_SATURATED && !r->sets[1])
        count_features(r->point);
    return true;
}

/* The third run repeats one of the others with a recording, which also turns off the flit engine's
 * shortcuts. */
static bool holds(fw_context *verdict, trial runs[3], uint64_t seed) {
    bool made[2];
    for (size_t i = 0; i < 2; i++) {
        made[i] = attempt(&runs[i]);
        if (made[i] && !run_is_sound(verdict, &runs[i]))
            return false;
    }
    count("studies", runs[FW_FLOW].point ? "accepted" : "refused");
    if (made[FW_FLIT] && made[FW_FLOW] &&
        !fidelities_agree(verdict, &runs[FW_FLIT], &runs[FW_FLOW]))
        return false;
    size_t repeated = seed % 4 == 0 ? FW_FLOW : FW_FLIT;
    runs[2].sets[0] = runs[repeated].sets[0];
    /* A run that records ranks skips nothing, so it need not equal one that does. */
    return !made[repeated] ||
           (runs[repeated].point && runs[repeated].point->job.skipped_messages > 0) ||
           (attempt(&runs[2]) && runs_are_equal(verdict, &runs[repeated], &runs[2]));
}

static bool study_holds(uint64_t seed) {
    fw_context verdict = {0};
    current = fw_format(&verdict.arena, "FLITWISE_TEST_SEED=%" PRIu64 "\n", seed);
    alarm(HUNG_SECONDS);
    random_study study = draw_study(&verdict.arena, seed);
    current = fw_format(&verdict.arena, "%s%s# again with %s\n", current, study.text, study.record);
    trial runs[] = {
        {.sets = {"fidelity=flit"}}, {.sets = {"fidelity=flow"}}, {.sets = {NULL, study.record}}};
    bool held = holds(&verdict, runs, seed);
    alarm(0);
    if (!held)
        fprintf(stderr, "%sfails: %s\n\n", current, verdict.failure.text);
    current = "";
    for (size_t i = 0; i < FW_COUNT_OF(runs); i++)
        fw_arena_free(&runs[i].context.arena);
    fw_arena_free(&verdict.arena);
    return held;
}

static uint64_t setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

static uint64_t study_count(void) {
    return setting("FLITWISE_TEST_STUDIES", USUAL_STUDIES);
}

TEST(each_study_is_refused_or_keeps_its_invariants) {
    build(MPICC, "examples/mpi/sum", "sum");
    build(MPICC, "examples/mpi/shift", "shift");
    build(MPICC, "examples/mpi/jacobi", "jacobi");
    const int fatal[] = {SIGABRT, SIGALRM, SIGSEGV, SIGFPE, SIGBUS};
    for (size_t i = 0; i < FW_COUNT_OF(fatal); i++)
        signal(fatal[i], show_study_and_die);
    uint64_t first = setting("FLITWISE_TEST_SEED", 0);
    unsigned failures = 0;
    for (uint64_t seed = first; seed - first < study_count(); seed++)
        failures += !study_holds(seed);
    assert_int_equal(failures, 0);
}

static void assert_finished(const char *kind, const char *name, uint64_t least) {
    uint64_t times = fw_map_get(&finished, key_of(kind, name)) + 1U; /* FW_NONE + 1 is 0 */
    if (times < least)
        fail_msg("%s, %s: only %" PRIu64 " of %" PRIu64, kind, name, times, least);
}

static const char *const *choices_of(const fw_params *params, const char *key) {
    const fw_param *row = params->rows;
    while (strcmp(row->key, key) != 0)
        row++;
    return row->choices;
}

TEST(those_studies_covered_everything_that_can_be_chosen) {
    if (study_count() < COVERING_STUDIES) {
        print_message("Coverage is judged only on %d studies or more.\n", COVERING_STUDIES);
        skip();
    }
    uint64_t least = study_count() / 400;
    assert_finished("studies", "accepted", study_count() * 2 / 3);
    for (const fw_plugin *const *plugin = fw_topologies; *plugin; plugin++)
        for (const fw_routing *const *r = ((const fw_topology *)*plugin)->routings; *r; r++)
            assert_finished((*plugin)->name, (*r)->about.name, least);
    for (const char *const *f = choices_of(&fw_study_params, "fidelity"); *f; f++) {
        for (const fw_plugin *const *plugin = fw_workloads; *plugin; plugin++)
            assert_finished(*f, (*plugin)->name, least);
        for (const char *const *s = choices_of(&fw_machine_params, "switching"); *s; s++)
            assert_finished(*f, *s, least);
    }
}

RUN_TESTS(cmocka_unit_test(each_study_is_refused_or_keeps_its_invariants),
          cmocka_unit_test(those_studies_covered_everything_that_can_be_chosen))
