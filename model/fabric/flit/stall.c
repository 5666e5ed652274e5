/* The check of a fabric in which nothing more can happen. If packets are left it is deadlocked, and
 * the message names a cycle of the wait-for graph of its virtual channels. If none is left, every
 * credit must be back. */
#include "model/fabric/flit/link.h"
#include "model/fabric/flit/lockstep/lockstep.h"
#include "model/fabric/flit/voq.h"

enum { MOST_NAMED = 12 };

typedef struct {
    const fw_fabric *fabric;
    fw_arena *arena;
    uint32_t queues;
    uint32_t *wanted; /* by queue: 1 + the output at which its head waits for a VC */
    uint32_t *stuck;  /* by buffer: 1 + one of its queues that has a flit */
} wait_graph;

static void find_stuck_queues(wait_graph *q) {
    const fw_fabric *fabric = q->fabric;
    for (uint32_t link = 0; link < fabric->net.link_count; link++) {
        if (fabric->lockstep)
            fw_lockstep_settle(fabric, OUT, link);
        uint32_t last = fabric->outputs[link].last_waiter;
        for (uint32_t queue = last; queue != FW_NONE && !q->wanted[queue];
             queue = fabric->queues[queue].next_waiter) {
            q->wanted[queue] = link + 1;
            q->stuck[buffer_of(fabric, queue)] = queue + 1;
        }
        FOR_EACH_QUEUE (queue, fabric, OUT, link) {
            if (!fabric->queues[queue].left)
                q->wanted[queue] = link + 1;
            if (fabric->queues[queue].ready)
                q->stuck[buffer_of(fabric, queue)] = queue + 1;
        }
    }
}

/* The VC that a stuck queue's packet waits for: to be given it, or for room in it. */
static uint32_t awaited(const wait_graph *q, uint32_t queue) {
    const fw_fabric *fabric = q->fabric;
    if (!q->wanted[queue])
        return fabric->queues[queue].out;
    return index_of(fabric, q->wanted[queue] - 1, lowest_bit(first_packet(fabric, queue)->allowed));
}

/* The queue that a stuck one waits for: one in the buffer ahead, or else any other that is stuck at
 * the same output, which then has that buffer's room. FW_NONE if there is neither. */
static uint32_t blocker(const wait_graph *q, uint32_t queue) {
    const fw_fabric *fabric = q->fabric;
    uint32_t vc = awaited(q, queue);
    uint32_t output = port_of(fabric, vc);
    if (fabric->outputs[output].peer != FW_NONE && q->stuck[buffer_ahead(fabric, vc)])
        return q->stuck[buffer_ahead(fabric, vc)] - 1;
    FOR_EACH_QUEUE (other, fabric, OUT, output)
        if (other != queue && fabric->queues[other].ready)
            return other;
    return FW_NONE;
}

static const char *vc_name(const wait_graph *q, uint32_t vc) {
    uint32_t link = port_of(q->fabric, vc);
    return fw_format(q->arena, "%s -> %s (virtual channel %u)",
                     fw_net_end_name(q->arena, &q->fabric->net, link, false),
                     fw_net_end_name(q->arena, &q->fabric->net, link, true),
                     channel_of(q->fabric, vc));
}

/* Every stuck queue waits for another, so following them must lead into a cycle. */
static uint32_t find_cycle(const wait_graph *q) {
    bool *seen = FW_NEW(q->arena, bool, q->queues);
    uint32_t buffer = 0;
    while (!q->stuck[buffer])
        buffer++;
    uint32_t queue = q->stuck[buffer] - 1;
    for (; !seen[queue] && blocker(q, queue) != FW_NONE; queue = blocker(q, queue))
        seen[queue] = true;
    return queue;
}

static bool explain(fw_context *context, const fw_fabric *fabric) {
    uint32_t queues =
        fabric->first_voq + (has(fabric, VOQS) ? (uint32_t)fabric->voqs->places.state.count : 0);
    wait_graph q = {.fabric = fabric,
                    .arena = &context->arena,
                    .queues = queues,
                    .wanted = FW_NEW(&context->arena, uint32_t, queues),
                    .stuck = FW_NEW(&context->arena, uint32_t, fabric->first_voq)};
    find_stuck_queues(&q);
    uint32_t first = find_cycle(&q);
    uint32_t length = 0;
    fw_text text = {0};
    for (uint32_t queue = first; queue != FW_NONE && (length == 0 || queue != first);
         queue = blocker(&q, queue)) {
        const fw_packet *packet = first_packet(fabric, queue);
        uint32_t buffer = buffer_of(fabric, queue);
        bool is_source = port_of(fabric, buffer) >= fabric->first_source;
        if (length++ < MOST_NAMED)
            fw_append(q.arena, &text,
                      "\n  a packet from node %u to node %u holds %s and waits for %s%s",
                      packet->source, packet->destination,
                      is_source ? "its host channel" : vc_name(&q, vc_behind(fabric, buffer)),
                      q.wanted[queue] ? "" : "room in ", vc_name(&q, awaited(&q, queue)));
    }
    if (length > MOST_NAMED)
        fw_append(q.arena, &text, "\n  and %u more", length - MOST_NAMED);
    return fw_fail(context, FW_DEADLOCK,
                   "the network deadlocked, with %zu packets in it. These %u buffers wait for each "
                   "other in a cycle:%s",
                   FW_IN_USE(fabric->packets), length, text.items);
}

static bool is_at_rest(const fw_fabric *fabric, uint32_t link) {
    const fw_output *out = &fabric->outputs[link];
    int64_t missing = 0;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        uint32_t vc = index_of(fabric, link, channel);
        missing += timing_of(fabric, link)->buffer - fabric->vcs[vc].credits;
        if (out->peer != FW_NONE && fabric->queues[buffer_ahead(fabric, vc)].ready)
            return false;
    }
    return missing == fw_uncounted_credits(fabric, link) &&
           out->free_channels == fabric->all_channels;
}

bool fw_flit_check_drained(fw_context *context, const fw_fabric *fabric) {
    if (FW_IN_USE(fabric->packets))
        return explain(context, fabric);
    for (uint32_t link = 0; link < fabric->first_uncredited; link++)
        if (fabric->net.links[link].type != FW_NONE && owns_output(fabric, link) &&
            !is_at_rest(fabric, link))
            return fw_fail(context, FW_ERROR,
                           "link %u lost or gained a flit or a credit; this is a bug in Flitwise",
                           link);
    return true;
}
