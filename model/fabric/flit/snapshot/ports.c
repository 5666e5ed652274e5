/* Describes to a snapshot the routers' inputs, with their queues, and their outputs, with their
 * virtual channels. */
#include "model/fabric/flit/snapshot/walk.h"
#include "model/fabric/flit/starvation.h"
#include "model/fabric/flit/switch_request.h"
#include "model/fabric/flit/traffic_classes.h"

_Static_assert(MARK_UNMOVED << (FW_SNAPSHOTS - 1) <= UINT8_MAX, "each snapshot has a mark");

/* If nothing starves, a mark has no effect, and is gone once its queue has moved. So each queue
 * that a port could mark must move in a period, and a period must follow the jump. */
static void describe_marks(const walk *w, fw_queue *queue, bool can_be_marked) {
    fw_snapshot *s = w->s;
    uint8_t unmoved = (uint8_t)(MARK_UNMOVED << s->number);
    if (w->may_starve) {
        fw_note(s, queue->marks & MARKS_OF_LOOKS);
    } else if (can_be_marked && s->pass == FW_RECORDING) {
        queue->marks |= unmoved;
    } else if (can_be_marked && s->pass == FW_COMPARING) {
        fw_require(s, !(queue->marks & unmoved));
        s->spare = FW_MAX(s->spare, 1);
    } else if (s->pass == FW_SKIPPING) {
        queue->marks &= (uint8_t)~MARKS_OF_LOOKS;
    }
}

/* A packet's record goes on with its head, unless the tail takes it along. */
static bool has_record(const fw_fabric *fabric, const fw_queue *queue) {
    if (queue->at_head || (queue->left && has(fabric, STORING)))
        return true;
    return (queue->left || queue->keeps) &&
           port_of(fabric, queue->out) >= fabric->net.first_ejection;
}

static void describe_first_packet(walk *w, uint32_t index) {
    fw_fabric *fabric = w->fabric;
    fw_queue *queue = &fabric->queues[index];
    fw_note(w->s, queue->tail_phits);
    FW_NOTE_BYTES(w->s, queue->is_listed, queue->is_overdue, queue->at_head, queue->moves_whole,
                  queue->keeps, queue->keeps_all, queue->picks_late);
    describe_marks(w, queue, queue->left || (queue->at_head && is_voq(fabric, index)));
    if (by_age(fabric))
        fw_note_age(w, fabric->queue_times[index].created);
    if (has(fabric, HELD_SWITCH) && !queue->at_head)
        fw_note_deadline(w->s, fabric->queue_times[index].flit_left_at);
    if (has_record(fabric, queue))
        fw_describe_packet(w, queue->packet);
}

/* The `out` of a buffer that has virtual output queues is described with those. */
static void describe_queue(walk *w, uint32_t index) {
    fw_fabric *fabric = w->fabric;
    const fw_queue *queue = &fabric->queues[index];
    bool only_receives = !is_voq(fabric, index) && input_has_voqs(fabric, port_of(fabric, index));
    fw_note(w->s, only_receives ? 0 : queue->out);
    FW_NOTE_BYTES(w->s, queue->packet != FW_NONE, queue->last != FW_NONE);
    fw_note_two(w->s, queue->ready, queue->left);
    if (queue->packet != FW_NONE)
        describe_first_packet(w, index);
    else if (port_of(fabric, index) < fabric->first_source)
        fw_note_deadline(w->s, queue->next_head_at);
    if (queue->last == FW_NONE)
        return;
    uint32_t packet = queue->last;
    do
        fw_describe_packet(w, packet = fabric->packets.items[packet].next);
    while (packet != queue->last && w->s->holds);
    end_list(w);
}

static void describe_voq(walk *w, uint32_t index) {
    const fw_voq *place = voq_of(w->fabric, index);
    fw_note(w->s, name_of(w->fabric, index));
    fw_note_two(w->s, place->needs.allowed, place->needs.adaptive);
    fw_note(w->s, place->needs.size);
    FW_NOTE_BYTES(w->s, place->lacks_channel, w->fabric->queues[place->buffer].out == index);
    describe_queue(w, index);
}

/* Under oldest-first, a port that forwards anything must look once more to set `youngest` right. */
static void describe_tails(const walk *w, side at, uint32_t port, uint16_t *tails) {
    fw_snapshot *s = w->s;
    uint64_t limit = w->fabric->starvation_limit;
    if (w->may_starve) {
        fw_time youngest = by_age(w->fabric) ? w->fabric->youngest[at][port] : 0;
        fw_note_two(s, *tails, youngest > 0);
        if (youngest > 0)
            fw_note_age(w, youngest);
        return;
    }
    uint64_t growth = fw_growth(s, *tails);
    if (!growth)
        return;
    growth = (growth + limit) % limit;
    *tails = (uint16_t)((*tails + s->periods % limit * growth) % limit);
    if (by_age(w->fabric))
        s->spare = FW_MAX(s->spare, limit / growth + 2);
}

static void describe_lanes(const walk *w, side at, uint32_t port) {
    for (uint32_t lane = 0; lane < lanes_at(w->fabric, at); lane++) {
        const fw_switch_port *own = lane_of(w->fabric, at, port, lane);
        fw_note_deadline(w->s, own->free_at);
        fw_note_two(w->s, own->next_turn, own->overdue);
        FW_NOTE_BYTES(w->s, own->next_channel, own->keepers, own->is_alarmed);
    }
}

static bool is_unused(const fw_queue *queue) {
    return queue->out == FW_NONE && queue->packet == FW_NONE && queue->last == FW_NONE &&
           !queue->ready;
}

void fw_describe_input(walk *w, uint32_t input) {
    fw_fabric *fabric = w->fabric;
    fw_input *in = &fabric->inputs[input];
    describe_lanes(w, IN, input);
    describe_tails(w, IN, input, &in->tails);
    fw_note_deadline(w->s, in->whole_at);
    fw_note_two(w->s, in->whole_at > fabric->now ? in->unfinished : 0, in->is_wanted);
    w->s->cost += fabric->config.virtual_channels;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        if (is_unused(&fabric->queues[index_of(fabric, input, channel)]))
            continue;
        fw_note(w->s, channel);
        describe_queue(w, index_of(fabric, input, channel));
    }
    if (input_has_voqs(fabric, input))
        FOR_EACH_QUEUE (queue, fabric, IN, input)
            describe_voq(w, queue);
    end_list(w);
}

static void describe_credit_runs(const walk *w, uint32_t output) {
    fw_fabric *fabric = w->fabric;
    for (uint32_t lane = 0; lane < lanes_at(fabric, IN); lane++) {
        const fw_credit_run *run = &train_lane(fabric, output, lane)->run;
        while (run && run->count) {
            fw_note_two(w->s, lane, run->channel);
            fw_note_two(w->s, run->gap, run->count);
            fw_note_time(w->s, run->first);
            fw_note_time(w->s, run->last);
            run = run->next ? &fabric->trains->later_runs.items[run->next - 1] : NULL;
        }
    }
    end_list(w);
}

static void describe_vcs(const walk *w, uint32_t output) {
    fw_fabric *fabric = w->fabric;
    int32_t all = output < fabric->first_uncredited ? timing_of(fabric, output)->buffer : INT32_MAX;
    count_credits(fabric, output);
    w->s->cost += fabric->config.virtual_channels;
    for (uint32_t channel = 0; channel < fabric->config.virtual_channels; channel++) {
        uint32_t index = index_of(fabric, output, channel);
        const fw_vc *vc = &fabric->vcs[index];
        uint32_t next_holder = fabric->next_holder ? fabric->next_holder[index] : 0;
        if (vc->credits == all && vc->wake_at == INT32_MAX && vc->owner == FW_NONE &&
            !vc->is_draining && !next_holder)
            continue;
        fw_note_two(w->s, channel << 1 | vc->is_draining, next_holder);
        fw_note_two(w->s, (uint32_t)vc->credits, (uint32_t)vc->wake_at);
        fw_note(w->s, name_of(fabric, vc->owner));
    }
    end_list(w);
    if (has(fabric, TRAINS))
        describe_credit_runs(w, output);
}

static void describe_optional_output(const walk *w, uint32_t link) {
    fw_fabric *fabric = w->fabric;
    for (uint32_t i = 0; fabric->output_buffers && i <= lanes_at(fabric, OUT); i++)
        fw_note_deadline(w->s, buffer_empty_at(fabric, link)[i]);
    if (fabric->passes) {
        fw_note_deadline(w->s, fabric->passes[link].next_pass);
        fw_note(w->s, fabric->passes[link].alarmed);
    }
    if (is_shared_ejection(fabric, link)) {
        const fw_ejection *ejection = &fabric->ejections[link - fabric->net.first_ejection];
        fw_note_deadline(w->s, ejection->drained_at);
        fw_note(w->s, ejection->packets);
    }
    for (uint32_t i = 0; fabric->classes && i < fw_traffic_classes(&fabric->config); i++)
        fw_note(w->s, fw_class_leads(fabric, link)[i]);
    if (lists_voqs(fabric, OUT, link))
        FOR_EACH_QUEUE (queue, fabric, OUT, link)
            fw_note(w->s, name_of(fabric, queue));
}

void fw_describe_output(const walk *w, uint32_t link) {
    fw_fabric *fabric = w->fabric;
    fw_output *out = &fabric->outputs[link];
    out->phits = fw_count(w->s, out->phits);
    describe_lanes(w, OUT, link);
    describe_tails(w, OUT, link, &out->tails);
    fw_note(w->s, (uint64_t)out->backlog);
    fw_note(w->s, out->free_channels);
    FW_NOTE_BYTES(w->s, out->next_lane, out->is_wanted);
    for (uint32_t queue = out->last_waiter; queue != FW_NONE;) {
        queue = fabric->queues[queue].next_waiter;
        fw_note(w->s, name_of(fabric, queue));
        queue = queue == out->last_waiter ? FW_NONE : queue;
    }
    end_list(w);
    describe_optional_output(w, link);
    describe_vcs(w, link);
}
