/* The invariants of a run, from physics and from counting. */
#include "tests/support/invariants.h"

#include "study/point/traffic/load_test.h"
#include "workloads/workloads.h"

#include <math.h>
#include <string.h>

#define BROKEN(r, format, ...) \
    fw_fail(verdict, FW_ERROR, "with %s, " format, (r)->sets[0], __VA_ARGS__)

/* Results are rounded to nine digits. */
#define ROUNDING (1 + 1e-8)

static const fw_table *table_of(const trial *r, const char *name) {
    static const fw_table none = {0};
    for (size_t i = 0; name && i < r->findings.details.count; i++)
        if (strcmp(r->findings.details.items[i].name, name) == 0)
            return &r->findings.details.items[i];
    return name ? &none : &r->findings.summary;
}

static fw_cell cell_in(const fw_table *table, size_t row, const char *column) {
    return fw_table_get(table, row, fw_table_find(table, column));
}

static double number_of(const fw_table *table, size_t row, const char *column) {
    fw_cell cell = cell_in(table, row, column);
    return cell.kind == FW_CELL_NUMBER ? cell.number : NAN;
}

static double result(const trial *r, const char *column) {
    return number_of(&r->findings.summary, 0, column);
}

static double largest(const fw_table *table, const char *column) {
    double most = 0;
    for (size_t row = 0; row < table->rows.count; row++)
        most = fmax(most, number_of(table, row, column));
    return most;
}

static bool any_part(const fw_machine *machine, bool (*has)(const fw_machine *)) {
    for (size_t i = 0; i < machine->part_count; i++)
        if (has(&machine->parts[i]))
            return true;
    return !machine->parts && has(machine);
}

static bool can_deadlock(const fw_machine *machine) {
    return machine->proof.verdict != FW_DEADLOCK_FREE;
}

static bool can_overflow(const fw_machine *machine) {
    return machine->costs.settings.buffer.size != FW_AUTO ||
           machine->costs.settings.buffer.messages != FW_AUTO;
}

/* Routers starve no packet (rule 35 of docs/timing.md), but processors that forward can. */
static bool can_starve(const fw_machine *machine) {
    return machine->costs.settings.forwarding.by;
}

static bool failure_has_a_cause(const trial *r) {
    const fw_remark *failure = &r->context.failure;
    if (!r->point)
        return r->context.status == FW_BAD_INPUT && failure->place && *failure->text;
    const fw_machine *machine = &r->point->machine;
    if (r->context.status == FW_DEADLOCK)
        return any_part(machine, can_deadlock);
    if (r->context.status == FW_OVERFLOW)
        return any_part(machine, can_overflow);
    return strstr(failure->text, "simulated time") ||
           (r->point->job.uses & FW_USES_MPI && strstr(failure->text, "this machine's limit")) ||
           (machine->platform.reach && strstr(failure->text, "reach")) ||
           (any_part(machine, can_starve) && strstr(failure->text, "in vain"));
}

/* Only a fit can come out below zero. */
static bool has_no_negatives(fw_context *verdict, const trial *r, const fw_table *table) {
    static const char fitted[] =
        "t0_us r_inf_MBps n_half_bytes fit_time_us fit_rate_MBps error_percent";
    for (size_t column = 0; column < table->columns.count; column++)
        for (size_t row = 0; row < table->rows.count; row++) {
            const char *name = table->columns.items[column];
            fw_cell cell = fw_table_get(table, row, column);
            if (cell.kind == FW_CELL_NUMBER && cell.number < 0 && !strstr(fitted, name))
                return BROKEN(r, "%s is %g in row %zu", name, cell.number, row);
        }
    return true;
}

static bool is_ordered(fw_context *verdict, const trial *r, const char *what, double less,
                       double more) {
    return less <= more * ROUNDING || BROKEN(r, "%s: %.12g is above %.12g", what, less, more);
}

static bool is_node(fw_cell end) {
    return strncmp(end.text, "node", strlen("node")) == 0;
}

static bool links_are_sound(fw_context *verdict, const trial *r) {
    const fw_table *links = table_of(r, "links");
    double kept = 0;
    double moved = 0;
    for (size_t row = 0; row < links->rows.count; row++) {
        moved += number_of(links, row, "bytes");
        kept += number_of(links, row, "bytes") *
                (is_node(cell_in(links, row, "from")) - is_node(cell_in(links, row, "to")));
    }
    /* A sum of doubles is exact only below 2^53. */
    double rounding = moved < 0x1p53 ? 0 : moved * 0x1p-52 * (double)links->rows.count;
    if (fabs(kept) > rounding && !r->point->job.is_open_loop)
        return BROKEN(r, "%g more bytes entered the network than left it", kept);
    /* Replays of steps that fill a link can be a little quicker than it is. */
    return is_ordered(verdict, r, "a link's share of the run", largest(links, "utilisation"),
                      r->point->settings.fidelity == FW_FLOW ? 1.05 : 1);
}

/* A message between routers must leave the first by its links, and then fly along one. Several
 * adapters may be on several routers, and give no such bound. */
static double least_time_us(const fw_machine *machine, uint32_t from, uint32_t to, double bytes) {
    const fw_net *net = &machine->net;
    if (machine->parts || net->adapters > 1 || FW_MAX(from, to) >= net->endpoints ||
        fw_net_router_of(net, from) == fw_net_router_of(net, to))
        return 0;
    uint32_t router = fw_net_router_of(net, from);
    double rate = 0;
    double flight = INFINITY;
    for (uint32_t link = net->first_port[router]; link < net->first_port[router + 1]; link++) {
        if (net->links[link].type == FW_NONE)
            continue;
        const fw_link_type *type = &net->link_types.items[net->links[link].type];
        rate += machine->fabric.phit / (double)type->phit_time;
        flight = fmin(flight, (double)type->latency);
    }
    return (bytes / rate + flight) / FW_US;
}

static bool pair_obeys_physics(fw_context *verdict, const trial *r) {
    const fw_point *point = r->point;
    if (point->workload != &fw_ping_pong)
        return true;
    const uint32_t *nodes = point->job.program.nodes;
    double bytes = fw_tree_get(fw_tree_get(point->resolved, "workload"), "size")->number;
    double there = least_time_us(&point->machine, nodes[0], nodes[1], bytes);
    double back = least_time_us(&point->machine, nodes[1], nodes[0], bytes);
    return is_ordered(verdict, r, "the time on the wire", (there + back) / 2, result(r, "time_us"));
}

static bool program_is_sound(fw_context *verdict, const trial *r) {
    double end = largest(table_of(r, "ranks"), "finish_us");
    bool is_timed = fw_table_find(&r->findings.summary, "time_us") != FW_NONE;
    /* Flows that replay earlier ones are counted on links that they may not have taken. */
    double slack = r->point->settings.fidelity == FW_FLOW ? 1.2 : 1;
    return is_ordered(verdict, r, "time_us", is_timed ? result(r, "time_us") : 0, end) &&
           is_ordered(verdict, r, "a link's busy time", largest(table_of(r, "links"), "busy_us"),
                      slack * end) &&
           pair_obeys_physics(verdict, r);
}

/* Chance is six standard deviations of a count of packets, which come in bursts. */
static bool traffic_is_sound(fw_context *verdict, const trial *r) {
    const fw_machine *machine = &r->point->machine;
    const fw_traffic *traffic = &r->point->job.traffic;
    if (traffic->batch)
        return is_ordered(verdict, r, "the longest latency", result(r, "latency_max_ns") / 1000,
                          result(r, "time_us")) &&
               is_ordered(verdict, r, "a node's finish",
                          largest(table_of(r, "finishes"), "time_us"), result(r, "time_us"));
    if (r->context.status == FW_SATURATED)
        return is_ordered(verdict, r, "the accepted load", result(r, "accepted_load"),
                          1.1 * traffic->load);
    fw_load_plan plan = fw_load_test_plan(machine, traffic);
    double packet_ns = (double)machine->load_phit_time / FW_NS * plan.most_phits;
    double senders = INFINITY; /* the fewest of any class, weighted by their loads */
    for (uint32_t i = 0; i < traffic->class_count; i++)
        senders = fmin(senders, traffic->classes[i].matrix.total);
    double slots = result(r, "measure_ns") / packet_ns * senders;
    double spread = plan.dispersion;
    double most = traffic->load + 6 * (sqrt(spread * traffic->load * slots) + spread) / slots;
    if (slots > 0 && !is_ordered(verdict, r, "the accepted load", result(r, "accepted_load"), most))
        return false;
    double latency = result(r, "latency_ns");
    return isnan(latency) ||
           (is_ordered(verdict, r, "the mean latency", latency, result(r, "latency_max_ns")) &&
            is_ordered(verdict, r, "the median latency", result(r, "latency_p50_ns"),
                       result(r, "latency_p99_ns")) &&
            is_ordered(verdict, r, "a percentile", result(r, "latency_p99_ns"),
                       result(r, "latency_max_ns")) &&
            is_ordered(verdict, r, "fairness", largest(&r->findings.summary, "fairness"), 1));
}

bool run_is_sound(fw_context *verdict, const trial *r) {
    if (r->context.status > FW_SATURATED)
        return failure_has_a_cause(r) ||
               BROKEN(r, "%s: %s", fw_status_name(r->context.status), r->context.failure.text);
    for (size_t i = 0; i < r->findings.details.count; i++)
        if (strcmp(r->findings.details.items[i].name, "network") != 0 &&
            !has_no_negatives(verdict, r, &r->findings.details.items[i]))
            return false;
    return has_no_negatives(verdict, r, &r->findings.summary) && links_are_sound(verdict, r) &&
           (r->point->job.is_open_loop ? traffic_is_sound : program_is_sound)(verdict, r);
}

static bool columns_are_equal(fw_context *verdict, const trial *a, const trial *b,
                              const char *table, const char *column) {
    const fw_table *x = table_of(a, table);
    const fw_table *y = table_of(b, table);
    if (x->rows.count != y->rows.count)
        return BROKEN(a, "%s has %zu rows, and then %zu", table, x->rows.count, y->rows.count);
    for (size_t row = 0; row < x->rows.count; row++) {
        char buffers[2][FW_NUMBER_TEXT_SIZE];
        const char *first = fw_cell_print(cell_in(x, row, column), FW_EXACT_DIGITS, buffers[0]);
        const char *second = fw_cell_print(cell_in(y, row, column), FW_EXACT_DIGITS, buffers[1]);
        if (strcmp(first, second) != 0)
            return BROKEN(a, "%s is %s in row %zu, but %s with %s", column, first, row, second,
                          b->sets[b->sets[1] ? 1 : 0]);
    }
    return true;
}

/* How often a lock or a counter is tried depends on the timing. */
bool fidelities_agree(fw_context *verdict, const trial *flit, const trial *flow) {
    if (flit->context.status != FW_OK || flow->context.status != FW_OK ||
        flit->point->job.uses & FW_USES_ATOMICS)
        return true;
    return columns_are_equal(verdict, flit, flow, "ranks", "sent_messages") &&
           columns_are_equal(verdict, flit, flow, "ranks", "sent_bytes");
}

static bool tables_are_equal(fw_context *verdict, const trial *a, const trial *b,
                             const fw_table *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (!columns_are_equal(verdict, a, b, table->name, table->columns.items[i]))
            return false;
    return true;
}

bool runs_are_equal(fw_context *verdict, const trial *first, const trial *second) {
    if (first->context.status != second->context.status)
        return BROKEN(first, "the status is %s, but %s with %s",
                      fw_status_name(first->context.status), fw_status_name(second->context.status),
                      second->sets[1]);
    for (size_t i = 0; first->context.status <= FW_SATURATED && i < first->findings.details.count;
         i++)
        if (!tables_are_equal(verdict, first, second, &first->findings.details.items[i]))
            return false;
    return tables_are_equal(verdict, first, second, &first->findings.summary);
}
