/* CG: conjugate gradients on a sparse matrix, over a grid of ranks that has as many columns as rows
 * or twice as many. It makes its own sums along the rows, without collectives. */
#include "workloads/nas/kernel.h"
#include "workloads/runtime/placement.h"

enum { INNER_STEPS = 25 };
enum { SUM_TAG, PRODUCT_TAG, TRANSPOSE_TAG };

static uint32_t rows_of(const fw_nas_run *run) {
    return 1U << fw_nas_log2(run->ranks) / 2;
}

static uint32_t columns_of(const fw_nas_run *run) {
    return run->ranks / rows_of(run);
}

/* The operations of a matrix-vector product, for each row of the matrix. */
static double product_operations(const fw_nas_run *run) {
    double nonzeros = run->problem->size[1];
    return 2 * nonzeros * (nonzeros + 1);
}

static uint32_t height_of(const fw_nas_turn *t) {
    return fw_nas_share(t->run->problem->size[0], rows_of(t->run), t->rank / columns_of(t->run));
}

static void work(const fw_nas_turn *t, double operations_per_row) {
    fw_nas_compute(t, operations_per_row * height_of(t) / columns_of(t->run));
}

static void swap(const fw_nas_turn *t, uint32_t peer, uint32_t tag, uint64_t bytes) {
    fw_nas_shift(t, peer, peer, tag, bytes);
}

static void sum(const fw_nas_turn *t, uint64_t bytes) {
    for (uint32_t bit = columns_of(t->run) / 2; bit; bit /= 2)
        swap(t, t->rank ^ bit, SUM_TAG, bytes);
}

static void product(const fw_nas_turn *t) {
    uint32_t rows = rows_of(t->run);
    uint32_t columns = columns_of(t->run);
    /* On an oblong grid, two neighbours share what one rank of a square grid has. */
    uint32_t sharers = columns / rows;
    uint64_t own = fw_nas_share(height_of(t), sharers, t->rank % sharers);
    uint64_t neighbours = fw_nas_share(height_of(t), sharers, (t->rank ^ 1) % sharers);
    work(t, product_operations(t->run));
    for (uint32_t bit = 1; bit < columns; bit *= 2)
        swap(t, t->rank ^ bit, PRODUCT_TAG, 8 * (bit == 1 ? neighbours : own));
    uint32_t transposed = t->rank % columns / sharers * rows + t->rank / columns;
    swap(t, transposed * sharers + t->rank % sharers, TRANSPOSE_TAG, 8 * own);
}

/* The official count has 10 operations a row for the vectors of each inner step, and 12 more. */
static void step(const fw_nas_turn *t, uint32_t index) {
    if (index == 0) {
        work(t, 2);
        sum(t, 8);
    }
    bool is_inner = index < INNER_STEPS;
    product(t);
    work(t, 2);
    sum(t, 8);
    work(t, 6);
    sum(t, is_inner ? 8 : 16);
    work(t, 2);
}

static void plan(fw_arena *arena, const fw_platform *platform, fw_nas_run *run, fw_job *job) {
    (void)arena;
    (void)platform;
    double order = run->problem->size[0];
    double swaps = fw_nas_log2(columns_of(run));
    run->steps = INNER_STEPS + 1;
    run->first_alike = 1;
    run->alike = INNER_STEPS - 1;
    run->iteration_operations = order * (2 + run->steps * (product_operations(run) + 10));
    double products = (double)run->steps * run->ranks * run->iterations;
    job->messages = products * (3 * swaps + 1);
    job->bytes = products * (swaps + 1) * 8 * order / columns_of(run);
}

/* The sizes are the matrix's order, and NPB's parameter for its nonzeros. */
const fw_nas_kernel fw_nas_cg = {
    .classes = {{.iterations = 15, .most_ranks = FW_MOST_RANKS, .size = {1400, 7}},
                {.iterations = 15, .most_ranks = FW_MOST_RANKS, .size = {7000, 8}},
                {.iterations = 15, .most_ranks = FW_MOST_RANKS, .size = {14000, 11}},
                {.iterations = 75, .most_ranks = FW_MOST_RANKS, .size = {75000, 13}},
                {.iterations = 75, .most_ranks = FW_MOST_RANKS, .size = {150000, 15}}},
    .rule = "a power of two",
    .allows = fw_nas_power_of_two,
    .plan = plan,
    .step = step,
};
