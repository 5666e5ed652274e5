/* Describes all the flit engine's records to a snapshot (model/base/snapshot.h), between two
 * rounds. A field that can affect a result must be noted in this folder. Each packet is described
 * where it is found: in a queue, or in the event that carries it.
 *
 * Two kinds of counter would seldom recur, and are left out of the state while they have no effect.
 * The numbers of messages and packets are the keys of random draws, so a period must make no draw.
 * The ports' counts of tails say when they look for starving queues. No look can find one while
 * every queue moves within LONGEST_WAIT tails, and the ports' glances (starvation.h) show that. */
#include "model/fabric/flit/adapter_state.h"
#include "model/fabric/flit/snapshot/walk.h"
#include "model/fabric/flit/starvation.h"

#include <string.h>

_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(fw_vc) == 16 && sizeof(fw_queue) == 32 && sizeof(fw_queue_times) == 16 &&
                    sizeof(fw_switch_port) == 24 && sizeof(fw_voq) == 56 &&
                    sizeof(fw_input) == 48 && sizeof(fw_output) == 64 && sizeof(fw_packet) == 64 &&
                    sizeof(fw_packet_label) == 24 && sizeof(fw_vc_passes) == 16 &&
                    sizeof(fw_ejection) == 16 && sizeof(fw_router) == 16 &&
                    sizeof(fw_credit_run) == 32 && sizeof(fw_train_lane) == 64 &&
                    sizeof(fw_message) == 48 && sizeof(fw_outbox) == 32 && sizeof(fw_sender) == 32),
               "a new field must be described");

enum {
    DESCRIBED_FEATURES = SEVERAL_VCS | SPLIT_FLITS | WHOLE_PACKETS | STORING | TRAINS | ESCAPES |
                         VOQS | OUTPUT_BUFFERS | LANES | SHARED_BUFFER | CLASSES | AGES |
                         HELD_SWITCH | OTHER_MATCHING | VC_PASSES | LATE_FREES | SINK_CREDITS |
                         HOST_POOLS | BUS | LONG_LINKS | UNLIMITED_LINKS,
    /* A wait that no two glances see has at most two parts, at a period's end and at its start.
     * Each spans two gaps between glances, of which a jump may have doubled one. */
    LONGEST_WAIT = 6 * TAILS_A_GLANCE + FW_MOST_CROSSBAR_PORTS
};

static void describe_network(walk *w) {
    fw_fabric *fabric = w->fabric;
    const fw_net *net = &fabric->net;
    fw_snapshot *s = w->s;
    for (size_t pipe = 0; pipe < fabric->pipes.count && s->holds; pipe++)
        fw_describe_pipe(w, &fabric->pipes.items[pipe]);
    for (uint32_t input = 0; input < port_of(fabric, fabric->first_voq) && s->holds; input++)
        fw_describe_input(w, input);
    for (uint32_t link = 0; link < net->link_count && s->holds; link++)
        if (net->links[link].type != FW_NONE)
            fw_describe_output(w, link);
    for (uint32_t router = 0; fabric->routers && router < net->routers && s->holds; router++)
        fw_note(s, fabric->routers[router].next_turn);
    for (uint32_t node = 0; fabric->bus_free_at && node < fw_net_node_count(net) && s->holds;
         node++)
        fw_note_deadline(s, fabric->bus_free_at[node]);
    for (uint32_t node = 0; node < net->endpoints && s->holds; node++)
        fw_describe_adapter(w, node);
}

void fw_flit_describe(fw_fabric *fabric, fw_snapshot *s) {
    assert(s->now == fabric->now);
    fw_map *awaited = &fabric->adapters->awaited;
    fw_time next = fw_fabric_next_time(fabric);
    walk w = {.fabric = fabric,
              .s = s,
              .may_starve = fabric->has_long_waits || fabric->starvation_limit < LONGEST_WAIT};
    /* An added routing may keep state of its own. */
    fw_require(s, !(fabric->features & ~(unsigned)DESCRIBED_FEATURES) &&
                      !fabric->config.routing->start);
    fabric->glances = true;
    fw_note(s, fabric->draws);
    fw_note_two(s, w.may_starve, (uint32_t)FW_IN_USE(fabric->packets));
    fw_note(s, FW_IN_USE(fabric->adapters->messages));
    fw_note(s, next == FW_NEVER ? UINT64_MAX : (uint64_t)(next - s->now));
    if (!s->holds)
        return;
    if (s->pass == FW_SKIPPING && awaited->count) {
        memset(awaited->slots, 0, awaited->capacity * sizeof *awaited->slots);
        awaited->count = 0;
    }
    if (has(fabric, TRAINS))
        fw_note_deadline(s, fabric->trains->last_home);
    fabric->flit_hops = fw_count(s, fabric->flit_hops);
    fabric->skipped += (fw_time)s->periods * s->period;
    fw_describe_events(&w);
    describe_network(&w);
    fw_require(s, w.packets == FW_IN_USE(fabric->packets));
}
