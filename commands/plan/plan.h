/* `flitwise plan`: pricing, simulating and ranking the networks that could join a given number of
 * nodes. The steps are declared in the order in which they are taken. */
#ifndef FW_COMMANDS_PLAN_PLAN_H
#define FW_COMMANDS_PLAN_PLAN_H

#include "commands/plan/settings.h"
#include "study/report/publish.h"
#include "study/run/runner.h"

/* A bill of materials, counted from a network's graph. */
typedef struct {
    double parts[FW_PARTS];
    uint32_t leaves;     /* switches that have ports for nodes */
    uint32_t cables;     /* between switches */
    uint32_t most_ports; /* in use on one switch */
} fw_bill;

/* The timing of one job under one condition. */
typedef struct {
    double log_time; /* ln of the time in microseconds, averaged over the seeds */
    /* The class and utilisation of the busiest link, and the share of time that ranks wait, all
     * from the first seed. */
    const char *busiest_class;
    double busiest_percent, waiting_percent;
} fw_job_timing;

typedef struct {
    const char *name; /* safe in a path */
    fw_family family;
    const char *routing;
    bool has_rails;
    uint32_t planes;
    const fw_tree *machine;
    fw_bill bill;
    double cost, watts;
    /* the status that keeps it from being ranked, or NULL */
    const char *why_unranked;
    fw_job_timing (*timings)[FW_CONDITIONS]; /* by job */
    double *log_times;                       /* of the whole mix, by seed */
    double log_time;                         /* the mean of `log_times` */
    bool is_checked;
    double log_gap; /* ln of its time at flit fidelity over its time at flow fidelity */
} fw_design;

/* A workload in which copies of the mix's jobs fill the machine. */
typedef struct {
    const fw_tree *workload;
    fw_indices jobs; /* which job of the mix each of its own is */
} fw_full_machine;

typedef struct {
    const char *name;
    double share; /* the shares of all jobs add up to 1 */
    const fw_tree *workload;
    uint32_t ranks, nodes;
    bool is_placed, can_share;
    const fw_full_machine *among; /* where it has neighbours; NULL if it has none */
} fw_plan_job;

/* A plan lives in the arena of the context that loaded it, and must not be moved. */
typedef struct {
    const char *name;
    fw_plan_settings settings;
    const fw_tree *resolved;
    fw_calibration_settings calibration; /* the machine's */
    FW_VECTOR(fw_design) designs;        /* once ranked, the best first */
    bool has_illustrative_power;         /* some part's rating is the default */
    fw_design perfect; /* all nodes on one switch; timed, but neither priced nor ranked */
    FW_VECTOR(fw_plan_job) jobs;
    fw_table runs, spot_checks;
    fw_names failures;
    /* The working state of fw_plan_probe. */
    fw_study probe;
    fw_context scratch;
    fw_validation said;
} fw_plan;

/* Each of `sets` is KEY=VALUE. NULL if refused. */
fw_plan *fw_plan_load(fw_context *context, const char *path, fw_names sets);
/* Finds and prices the designs. Fails if the radix allows none. */
bool fw_plan_design(fw_context *context, fw_plan *plan);
bool fw_plan_read_jobs(fw_context *context, fw_plan *plan);
/* Fails unless some design is within the budget and the power limit. */
bool fw_plan_check_limits(fw_context *context, const fw_plan *plan);
/* Runs the mix on every design, ranks them and checks the finalists and the front. Counts the runs
 * it reuses. */
bool fw_plan_simulate(fw_context *context, fw_plan *plan, fw_store *store,
                      const fw_run_options *options, size_t *reused);
/* The recommendation or "too close to call", and then what it rests on, as sentences. */
fw_names fw_plan_verdict(fw_arena *arena, const fw_plan *plan);
fw_table fw_plan_table(fw_arena *arena, const fw_plan *plan);
/* Commits the folder. */
bool fw_plan_publish(fw_context *context, const fw_plan *plan, fw_folder *folder,
                     fw_gallery *gallery);

/* What the steps share. */

/* Formats and parses YAML that the planner itself writes. */
const fw_tree *fw_plan_yaml(fw_context *context, const char *format, ...) FW_PRINTF(2, 3);
/* Assembles a point at flow fidelity, which lasts until the next call. The workload may be NULL.
 * If refused it is NULL, and the reason is in the plan's scratch. */
const fw_point *fw_plan_probe(fw_context *context, fw_plan *plan, const fw_tree *machine,
                              const fw_tree *workload, size_t replication);
/* Copies the reason why fw_plan_probe refused to the context. Returns false. */
bool fw_plan_pass_refusal(fw_context *context, const fw_plan *plan);
/* Passes on the last probe's notices, but only those about what the user wrote. */
void fw_plan_pass_notices(fw_context *context, fw_plan *plan);

fw_bill fw_count_parts(fw_arena *arena, const fw_net *net, uint32_t nodes_per_rack);
double fw_bill_total(const fw_bill *bill, const fw_part_list *list);
/* The `status` of a design that breaks the budget or the power limit at these prices, or NULL. */
const char *fw_broken_limit(const fw_plan *plan, const fw_design *design,
                            const fw_part_list *prices);
/* An amount with separators, as in "1,250,000". */
const char *fw_money_text(fw_arena *arena, double amount);

const fw_tree *fw_job_workload(fw_context *context, const fw_plan *plan, size_t job,
                               fw_condition condition);
/* A job, placed at random and cut down until it can be run flit by flit. */
typedef struct {
    const fw_tree *workload; /* NULL if it cannot be cut down enough */
    uint32_t ranks;
    const char *keys; /* those that reduce its data, as YAML; or NULL */
} fw_reduced_job;

fw_reduced_job fw_job_for_spot_check(fw_context *context, fw_plan *plan, size_t job);

void fw_plan_rank(fw_plan *plan);
/* Whether a design is ranked, and no other beats it in one of cost and time without losing in the
 * other. */
bool fw_is_on_front(const fw_plan *plan, const fw_design *design);
/* Whether a design of the ranked plan is among the best `finalists` within the limits. */
bool fw_is_finalist(const fw_plan *plan, const fw_design *design);
/* Rounds to one decimal. */
double fw_tenths(double number);
/* How much longer the mix takes on a design than on the perfect network, or NAN. */
double fw_perfect_gap_percent(const fw_plan *plan, const fw_design *design);
/* The half-width of the 95% interval of a design's `log_time` less another's, which may be NULL. */
double fw_seed_spread(fw_arena *arena, const fw_plan *plan, const fw_design *design,
                      const fw_design *other);
const char *fw_bottleneck(fw_arena *arena, const fw_plan *plan, const fw_design *design);

#endif
