/* Breaks a collective into stages (stage.h). Most of the algorithms are those of Thakur,
 * Rabenseifner and Gropp, "Optimization of Collective Communication Operations in MPICH". A gather
 * or a reduction is a scatter or a broadcast run backwards. */
#include "workloads/collectives/algorithms.h"

#include "workloads/collectives/libraries.h"
#include "workloads/collectives/plan.h"
#include "workloads/collectives/sample.h"

static fw_team everyone(const fw_stage_plan *p) {
    return fw_everyone(p->layout, p->part->me);
}

static fw_team line(const fw_stage_plan *p, uint32_t side) {
    return fw_line_along(p->layout, p->part->me, side);
}

static fw_team own_node(const fw_stage_plan *p) {
    return fw_own_node(p->layout, p->part->me, FW_FIRST_RAIL);
}

static fw_team leaders(const fw_stage_plan *p) {
    return fw_heads(p->layout, p->part->me, FW_FIRST_RAIL, FW_HEADS);
}

static bool is_leader(const fw_stage_plan *p) {
    return p->layout->local_rank[p->part->me] == 0;
}

/* The library's algorithm for the leaders' part in a node-aware one. */
static fw_algorithm among_leaders(const fw_stage_plan *p) {
    const fw_part *part = p->part;
    return fw_flat_choice_of(part->rules)(part->collective, part->data.bytes,
                                          p->layout->node_count);
}

void fw_reverse_stages(fw_stage_plan *p, uint32_t first) {
    for (uint32_t low = first, high = p->count; low + 1 < high; low++) {
        fw_stage kept = p->stages[low];
        p->stages[low] = p->stages[--high];
        p->stages[high] = kept;
    }
    for (fw_stage *stage = p->stages + first; stage < p->stages + p->count; stage++) {
        stage->backwards = true;
        stage->combines = (stage->cargo != FW_PIECES || stage->pattern > FW_STAR) &&
                          !stage->only_moves && stage->load == 0;
    }
}

static uint32_t power_within(uint32_t size) {
    return 1U << (31 - __builtin_clz(size));
}

/* Adds the stage in which each member beyond the largest power of two gets the result from a member
 * within it. */
static void add_unfolding(fw_stage_plan *p, fw_team team) {
    uint32_t core = power_within(team.size);
    if (team.me % core + core >= team.size)
        return;
    team.first = (team.first + team.me % core) % team.modulus;
    team.size = 2;
    team.me /= core;
    team.stride = core;
    fw_add_stage(p, FW_TREE, team, 0, FW_WHOLE);
}

/* Adds recursive doubling. The team is mirrored, so that the longest messages go to the nearest
 * ranks. */
static void add_doubling(fw_stage_plan *p, fw_team team, bool scatter_first) {
    fw_team core = team;
    core.size = power_within(team.size);
    core.mirrored = true;
    core.me = fw_mirror(team.me, core.size);
    if (team.me < core.size && scatter_first)
        fw_add_stage(p, FW_TREE, core, 0, FW_PIECES);
    if (team.me < core.size)
        fw_add_stage(p, FW_BUTTERFLY, core, 0, FW_PIECES);
    add_unfolding(p, team);
}

static fw_stage *add_allgather(fw_stage_plan *p, fw_team team, fw_algorithm algorithm) {
    fw_pattern pattern = FW_DOUBLING_SHIFTS;
    if (algorithm == FW_NEIGHBOUR_EXCHANGE && team.size % 2 == 0)
        pattern = FW_ALTERNATE_NEIGHBOURS;
    else if (algorithm == FW_RING || algorithm == FW_NEIGHBOUR_EXCHANGE)
        pattern = FW_CHAIN;
    else if (algorithm == FW_PAIRWISE)
        pattern = FW_ALL_SHIFTS;
    else if (algorithm != FW_BRUCK && team.size == power_within(team.size))
        pattern = FW_BUTTERFLY;
    return fw_add_stage(p, pattern, team, 0, FW_PIECES);
}

/* Each leader gathers its node's blocks, the leaders exchange them, and each passes on the whole. A
 * library that stages has the ranks write their blocks straight into the buffer that the leader
 * sends from. */
static void add_allgather_by_node(fw_stage_plan *p) {
    fw_team node = own_node(p);
    fw_stage *gather = fw_add_stage(p, FW_TREE, node, 0, FW_PIECES);
    gather->backwards = gather->in_place = true;
    gather->blocks = p->layout->size;
    gather->first_block = node.first;
    if (is_leader(p)) {
        fw_stage *exchange = add_allgather(p, leaders(p), among_leaders(p));
        exchange->blocks = p->layout->size;
        exchange->unit = node.size;
    }
    fw_add_stage(p, FW_TREE, node, 0, FW_WHOLE);
}

static void add_broadcast_by_side(fw_stage_plan *p, fw_pattern pattern, uint32_t root) {
    const fw_part *part = p->part;
    for (uint32_t i = 0; i < p->layout->side_count; i++) {
        fw_team team = line(p, i);
        if (part->me / team.stride / team.size == root / team.stride / team.size)
            fw_add_stage(p, pattern, team, root / team.stride % team.size, FW_WHOLE);
    }
}

static bool is_star(fw_algorithm algorithm) {
    return algorithm == FW_LINEAR || algorithm == FW_MULTICAST || algorithm == FW_HARDWARE;
}

/* The pattern of an algorithm that passes on all the data, and otherwise that of its scatter. */
static fw_pattern tree_of(fw_algorithm algorithm) {
    return is_star(algorithm)                ? FW_STAR
           : algorithm == FW_BINARY_TREE     ? FW_BINARY_FAN
           : algorithm == FW_K_NOMIAL_TREE   ? FW_FOURFOLD_FAN
           : algorithm == FW_NEIGHBOUR_CHAIN ? FW_LINE
                                             : FW_TREE;
}

static void add_broadcast_in(fw_stage_plan *p, fw_team team, uint32_t root,
                             fw_algorithm algorithm) {
    if (algorithm == FW_RABENSEIFNER) {
        add_doubling(p, fw_starting_at(team, root), true);
    } else if (algorithm == FW_RING || algorithm == FW_RECURSIVE_DOUBLING) {
        fw_add_stage(p, FW_TREE, team, root, FW_PIECES);
        add_allgather(p, team, algorithm);
    } else {
        fw_add_stage(p, tree_of(algorithm), team, root, FW_WHOLE);
    }
}

/* A root that is no leader first hands the data to its own. */
static void add_broadcast_by_node(fw_stage_plan *p) {
    const fw_part *part = p->part;
    uint32_t roots_node = p->layout->node[part->root];
    uint32_t distance = p->layout->local_rank[part->root];
    fw_team pair = own_node(p);
    if (distance && p->layout->node[part->me] == roots_node &&
        (is_leader(p) || part->me == part->root)) {
        pair.size = 2;
        pair.me = !is_leader(p);
        pair.stride = distance;
        fw_add_stage(p, FW_TREE, pair, 1, FW_WHOLE)->only_moves = true;
    }
    if (is_leader(p))
        add_broadcast_in(p, leaders(p), roots_node, among_leaders(p));
    fw_add_stage(p, FW_TREE, own_node(p), 0, FW_WHOLE);
}

static void add_broadcast(fw_stage_plan *p, fw_algorithm algorithm) {
    if (algorithm == FW_NODE_AWARE)
        add_broadcast_by_node(p);
    else if (algorithm == FW_PARALLEL_RINGS)
        fw_add_parallel_ring(p);
    else if (algorithm == FW_BY_DIMENSION || algorithm == FW_NEIGHBOUR_CHAIN)
        add_broadcast_by_side(p, tree_of(algorithm), p->part->root);
    else
        add_broadcast_in(p, everyone(p), p->part->root, algorithm);
}

/* Adds a ring allgather along each side in turn. Where blocks have no owners, the longest messages
 * take the first side. */
static void add_allgather_by_dimension(fw_stage_plan *p, bool has_owners) {
    uint32_t sides = p->layout->side_count;
    uint32_t first = 0;
    uint32_t unit = p->layout->size;
    for (uint32_t i = 0; i < sides; i++)
        fw_add_stage(p, FW_CHAIN, line(p, has_owners ? i : sides - 1 - i), 0, FW_PIECES);
    for (fw_stage *stage = p->stages + p->count; stage-- > p->stages + p->count - sides;) {
        stage->blocks = p->layout->size;
        stage->first_block = first;
        stage->unit = unit /= stage->team.size;
        first += stage->team.me * unit;
    }
}

/* The second half of an allreduce, whose first half is its reverse. */
static void add_spreading(fw_stage_plan *p, fw_team team, fw_algorithm algorithm) {
    if (algorithm == FW_RECURSIVE_DOUBLING)
        add_unfolding(p, team);
    else if (algorithm == FW_RABENSEIFNER)
        add_doubling(p, team, false);
    else if (algorithm == FW_RING)
        add_allgather(p, team, algorithm);
    else if (algorithm == FW_BY_DIMENSION)
        add_allgather_by_dimension(p, false);
    else if (algorithm == FW_NODE_AWARE)
        fw_add_stage(p, FW_TREE, own_node(p), 0, FW_WHOLE);
    else if (algorithm == FW_NEIGHBOUR_CHAIN)
        add_broadcast_by_side(p, FW_LINE, 0);
    else if (algorithm == FW_PARALLEL_RINGS)
        fw_add_parallel_ring(p);
    else if (algorithm == FW_DOUBLE_BINARY_TREE)
        fw_add_double_binary_tree(p);
    else
        fw_add_stage(p, tree_of(algorithm), team, 0, FW_WHOLE);
}

/* A barrier is an allreduce of nothing, or else dissemination. */
static void add_allreduce(fw_stage_plan *p, fw_team team, fw_algorithm algorithm) {
    if (algorithm == FW_DISSEMINATION) {
        fw_add_stage(p, FW_DOUBLING_SHIFTS, team, 0, FW_WHOLE);
        return;
    }
    uint32_t first = p->count;
    add_spreading(p, team, algorithm);
    fw_reverse_stages(p, first);
    fw_team core = team;
    core.size = power_within(team.size);
    if (algorithm == FW_RECURSIVE_DOUBLING && team.me < core.size)
        fw_add_stage(p, FW_BUTTERFLY, core, 0, FW_WHOLE)->combines = true;
    if (algorithm == FW_NODE_AWARE && is_leader(p))
        add_allreduce(p, leaders(p), among_leaders(p));
    add_spreading(p, team, algorithm);
}

/* Puts the stages on the barrier tree. Its whole time is on the way down, so that all leave
 * together. */
static void use_barrier_tree(fw_stage_plan *p) {
    const fw_barrier_tree *tree = &p->part->rules->tree;
    for (uint32_t i = 0; i < p->count; i++)
        p->stages[i].signals = true;
    fw_time *delay = &p->stages[p->count - 1].delay;
    for (uint64_t leaves = 1; leaves < p->layout->size; leaves *= (uint64_t)tree->arity)
        *delay = FW_MIN(*delay + 2 * tree->delay, FW_END_OF_TIME);
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* A step that visits all of `count` places, and keeps any few that follow each other far apart, as
 * the golden section does. */
static uint32_t golden_leap(uint32_t count) {
    uint32_t leap = (uint32_t)(0.6180339887 * count) + 1;
    while (count && common_divisor(leap, count) != 1)
        leap++;
    return leap;
}

static void add_alltoall(fw_stage_plan *p, fw_algorithm algorithm) {
    if (algorithm != FW_BY_DIMENSION) {
        fw_stage *stage = fw_add_stage(p, algorithm == FW_BRUCK ? FW_BY_BITS : FW_EXCHANGE,
                                       everyone(p), 0, FW_PIECES);
        stage->at_once = algorithm == FW_LINEAR || algorithm == FW_SHUFFLED;
        stage->leap = algorithm == FW_SHUFFLED ? golden_leap(stage->team.size - 1) : 0;
        /* An adapter starts its messages in order, so those that are posted at once go in an order
         * in which no two adapters send to the same one. */
        if (stage->at_once && fw_rails_of(p->part) > 1 && p->layout->is_packed &&
            fw_is_even(p->layout))
            stage->node_size = p->layout->most_on_a_node;
    }
    for (uint32_t i = 0; algorithm == FW_BY_DIMENSION && i < p->layout->side_count; i++) {
        fw_stage *stage = fw_add_stage(p, FW_EXCHANGE, line(p, i), 0, FW_PIECES);
        stage->blocks = p->layout->size;
        stage->unit = stage->team.stride;
        stage->repeats = p->layout->size / stage->unit / stage->team.size;
    }
}

/* Adds the stages of a collective, or of the collective that it is the reverse of. */
static void add_forwards(fw_stage_plan *p, fw_collective collective, fw_algorithm algorithm) {
    if (algorithm == FW_IN_SWITCH) {
        fw_add_in_switch(p);
    } else if (collective == FW_BARRIER && algorithm == FW_BY_DIMENSION) {
        for (uint32_t i = 0; i < p->layout->side_count; i++)
            add_allreduce(p, line(p, i), FW_DISSEMINATION);
    } else if (collective == FW_BARRIER || collective == FW_ALLREDUCE) {
        add_allreduce(p, everyone(p), algorithm);
    } else if (collective == FW_BROADCAST || collective == FW_REDUCE || collective == FW_EUREKA) {
        add_broadcast(p, algorithm);
    } else if (collective == FW_GATHER || collective == FW_SCATTER) {
        fw_add_stage(p, tree_of(algorithm), everyone(p), p->part->root, FW_PIECES);
    } else if (collective == FW_ALLTOALL || collective == FW_ALLTOALLV) {
        add_alltoall(p, algorithm);
    } else if (collective == FW_SCAN || collective == FW_EXSCAN) {
        fw_add_stage(p, FW_PREFIX, everyone(p), 0, FW_WHOLE)->combines = true;
        if (collective == FW_EXSCAN)
            fw_add_stage(p, FW_NEXT, everyone(p), 0, FW_WHOLE);
    } else if (algorithm == FW_BY_DIMENSION) {
        add_allgather_by_dimension(p, true);
    } else if (algorithm == FW_NODE_AWARE) {
        add_allgather_by_node(p);
    } else if (algorithm == FW_PARALLEL_RINGS) {
        fw_add_parallel_ring(p);
    } else {
        add_allgather(p, everyone(p), algorithm);
    }
}

/* Finds a stage of the plan, counting the two of a gate before each stage that skips rounds. */
static bool find_stage(const fw_stage_plan *p, uint32_t index, fw_stage *stage) {
    for (const fw_stage *own = p->stages; own < p->stages + p->count; own++) {
        uint32_t gates = fw_skips_rounds(fw_sample_stage(p->part, own)) ? 2 : 0;
        if (index <= gates) {
            *stage = index == gates ? *own
                                    : (fw_stage){.pattern = FW_STAR,
                                                 .cargo = FW_WHOLE,
                                                 .team = own->team,
                                                 .backwards = index == 0,
                                                 .at_once = true,
                                                 .signals = true,
                                                 .is_gate = true};
            return true;
        }
        index -= gates + 1;
    }
    return false;
}

bool fw_part_stage(const fw_part *part, uint32_t lane, uint32_t index, fw_stage *stage) {
    fw_stage_plan p;
    p.part = part;
    p.layout = part->data.layout;
    p.stream = lane % part->streams;
    p.count = 0;
    fw_collective collective = part->collective;
    add_forwards(&p, collective, part->algorithm);
    if (collective == FW_REDUCE || collective == FW_GATHER || collective == FW_REDUCE_SCATTER)
        fw_reverse_stages(&p, 0);
    if (part->algorithm == FW_HARDWARE)
        use_barrier_tree(&p);
    return find_stage(&p, index, stage);
}
