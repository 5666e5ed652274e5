/* LU: symmetric over-relaxation. Each rank of a flat grid holds a column of the cube, and a
 * wavefront crosses the grid for each plane: from the first corner, and then back. */
#include "workloads/nas/kernel.h"

enum { X, Y, AXES };
enum { LOWER, UPPER };
/* The first tags of two ranges, each with a tag for each axis and direction. */
enum { SWEEP_TAGS = 0, FACE_TAGS = 2 * AXES };
enum { POINT_BYTES = 40 };

/* Shares of the time, by NPB's timers on one rank of class A. */
static const double sweep_share = 0.35, right_side_share = 0.28, update_share = 0.02;

typedef struct {
    uint32_t points[AXES], inner[AXES];
    uint32_t neighbours[AXES][2]; /* the lower and the upper, or FW_NONE */
    double operations;            /* in one iteration */
} column;

/* The shorter side of the squarest grid. */
static uint32_t height_of(uint32_t ranks) {
    uint32_t height = 1;
    for (uint32_t side = 2; side * side <= ranks; side++)
        height = ranks % side ? height : side;
    return height;
}

static bool allows(const fw_nas_class *problem, uint32_t ranks) {
    uint32_t height = height_of(ranks);
    return ranks / height <= FW_MIN(2 * height, problem->size[0] / 3);
}

static void sweep_plane(const fw_nas_turn *t, const column *c, uint32_t from) {
    for (uint32_t axis = X; axis < AXES; axis++)
        fw_nas_receive(t, c->neighbours[axis][from], SWEEP_TAGS + 2 * axis + from, FW_NAS_BLOCKING);
    fw_nas_compute(t, c->operations * sweep_share / (t->run->problem->size[0] - 2));
    for (uint32_t axis = X; axis < AXES; axis++)
        fw_nas_send(t, c->neighbours[axis][UPPER - from], SWEEP_TAGS + 2 * axis + from,
                    POINT_BYTES * c->inner[Y - axis], FW_NAS_BLOCKING);
}

/* Faces are two points deep. The terms along z are worked out with those along y. */
static void right_side(const fw_nas_turn *t, const column *c) {
    for (uint32_t axis = X; axis < AXES; axis++) {
        for (uint32_t from = LOWER; from <= UPPER; from++)
            fw_nas_shift(t, c->neighbours[axis][from], c->neighbours[axis][UPPER - from],
                         FACE_TAGS + 2 * axis + from,
                         2 * POINT_BYTES * c->points[Y - axis] * t->run->problem->size[0]);
        fw_nas_compute(t, c->operations * right_side_share * (axis == X ? 1 : 2) / 3);
    }
}

static void norm(const fw_nas_turn *t) {
    fw_nas_collective(t, FW_ALLREDUCE, POINT_BYTES);
}

static void step(const fw_nas_turn *t, uint32_t index) {
    const column *c = (const column *)t->run->shared + t->rank;
    uint32_t planes = t->run->problem->size[0] - 2;
    if (index < 2 * planes) {
        sweep_plane(t, c, index < planes ? LOWER : UPPER);
        return;
    }
    fw_nas_compute(t, c->operations * update_share);
    /* NPB ties this norm to the official count, so a shortened run never comes to it. */
    if (t->is_last)
        norm(t);
    right_side(t, c);
}

static column column_of(const fw_nas_run *run, const uint32_t sides[AXES], uint32_t rank) {
    uint32_t n = run->problem->size[0];
    column c = {.operations = run->iteration_operations};
    for (uint32_t axis = X, stride = 1; axis < AXES; stride *= sides[axis++]) {
        uint32_t place = rank / stride % sides[axis];
        c.points[axis] = fw_nas_share(n, sides[axis], place);
        c.inner[axis] = fw_nas_inner_share(n, sides[axis], place);
        c.neighbours[axis][LOWER] = place > 0 ? rank - stride : FW_NONE;
        c.neighbours[axis][UPPER] = place + 1 < sides[axis] ? rank + stride : FW_NONE;
        c.operations *= (double)c.inner[axis] / (n - 2);
    }
    return c;
}

static void plan(fw_arena *arena, const fw_platform *platform, fw_nas_run *run, fw_job *job) {
    (void)platform;
    double n = run->problem->size[0];
    uint32_t height = height_of(run->ranks);
    const uint32_t sides[] = {run->ranks / height, height};
    run->iteration_operations = ((1984.77 * n - 10923.3) * n + 27770.9) * n - 144010;
    run->steps = 2 * (run->problem->size[0] - 2) + 1;
    column *columns = FW_NEW(arena, column, run->ranks);
    for (uint32_t rank = 0; rank < run->ranks; rank++)
        columns[rank] = column_of(run, sides, rank);
    run->shared = columns;
    job->messages = 2 * n * (2 * run->ranks - sides[X] - sides[Y]) * run->iterations;
    job->bytes = 6 * POINT_BYTES * n * n * (sides[X] + sides[Y] - 2) * run->iterations;
}

/* The size is the cube's edge. */
const fw_nas_kernel fw_nas_lu = {
    .classes = {{.iterations = 50, .most_ranks = 4 * 4, .size = {12}},
                {.iterations = 300, .most_ranks = 11 * 11, .size = {33}},
                {.iterations = 250, .most_ranks = 21 * 21, .size = {64}},
                {.iterations = 250, .most_ranks = 34 * 34, .size = {102}},
                {.iterations = 250, .most_ranks = 54 * 54, .size = {162}}},
    .rule = "make a grid at most twice as long as wide, with 3 points or more each way on a rank",
    .allows = allows,
    .ends_apart = true,
    .plan = plan,
    .step = step,
    .close = norm,
};
