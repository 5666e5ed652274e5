/* Runs the lanes of collectives. A lane posts the transfers of a round, pays for what arrives,
 * waits for them all and then for its protocol's latency, and goes on to the next round. */
#include "workloads/collectives/progress.h"

#include "model/base/map.h"
#include "model/base/pool.h"
#include "model/base/units.h"
#include "workloads/collectives/algorithms.h"
#include "workloads/collectives/sample.h"

enum { COLLECTIVE_TAGS = 16 };

typedef struct {
    fw_started_call started;
    uint32_t lanes_left;
} call_state;

typedef struct {
    fw_stage stage;
    uint32_t call, index;
    uint32_t next_stage;
    fw_sample sample;
    uint32_t round;    /* among those of the sample */
    uint64_t unsent;   /* if it skips rounds, the stage's bytes that no send has accounted for */
    uint32_t together; /* the rounds that it is in */
    uint32_t next_transfer; /* among those rounds': receives, then sends */
    uint32_t open;
    uint32_t next; /* in its rank's list of ready lanes, plus one */
    bool is_ready, has_made_room;
    uint64_t uncombined; /* bytes that have arrived and are yet to be combined */
    fw_time overhead;    /* the library's time that is yet to be spent */
    fw_time rests_until;
} lane_state;

typedef struct {
    uint32_t lane;
    uint32_t round; /* among all of the stage */
    uint32_t repeats;
    bool is_in_node;
} open_transfer;

struct fw_progress {
    fw_arena *arena;
    FW_POOL(call_state) calls;
    FW_POOL(lane_state) lanes;
    FW_POOL(open_transfer) transfers;
    uint64_t *ties;
};

fw_progress *fw_progress_create(fw_arena *arena, uint64_t *ties) {
    fw_progress *p = FW_NEW(arena, fw_progress, 1);
    p->arena = arena;
    p->ties = ties;
    return p;
}

static const fw_started_call *call_of(const fw_progress *p, const lane_state *lane) {
    return &p->calls.items[lane->call].started;
}

static fw_payload data_of(const fw_progress *p, const lane_state *lane) {
    fw_payload data = call_of(p, lane)->part.data;
    data.slice = lane->index;
    return data;
}

static void make_ready(fw_progress *p, fw_ready_lanes *own, uint32_t index) {
    lane_state *lane = &p->lanes.items[index];
    if (lane->is_ready)
        return;
    lane->is_ready = true;
    lane->next = 0;
    *(own->first ? &p->lanes.items[own->last - 1].next : &own->first) = index + 1;
    own->last = index + 1;
}

static void start_lane(fw_progress *p, fw_ready_lanes *own, uint32_t call, uint32_t index) {
    const fw_part *part = &p->calls.items[call].started.part;
    if (index >= part->data.slices)
        return;
    uint32_t lane = FW_TAKE(p->arena, p->lanes);
    p->lanes.items[lane] = (lane_state){
        .call = call,
        .index = index,
        .overhead =
            index ? 0 : fw_repeated_time(part->rules->overhead, fw_calls_in(part->data.call))};
    make_ready(p, own, lane);
}

void fw_progress_start(fw_progress *p, fw_ready_lanes *own, const fw_started_call *call) {
    uint32_t index = FW_TAKE(p->arena, p->calls);
    uint32_t lanes = call->part.data.slices;
    p->calls.items[index] = (call_state){.started = *call, .lanes_left = lanes};
    for (uint32_t i = 0; i < FW_MIN(lanes, call->part.window * call->part.streams); i++)
        start_lane(p, own, index, i);
}

/* The entry for a message within a node, or NULL if it goes point to point. */
static const fw_staging *staging_of(const fw_part *part, uint64_t bytes) {
    const fw_staging *entries = part->rules->staging.items;
    for (size_t i = 0; i < part->rules->staging.count; i++)
        if (entries[i].operation == part->collective && bytes <= (uint64_t)entries[i].max_size)
            return &entries[i];
    return NULL;
}

static void fill_send(fw_progress *p, const lane_state *lane, open_transfer own,
                      fw_stage_message message, fw_operation *out) {
    const fw_part *part = &call_of(p, lane)->part;
    const fw_stage *stage = &lane->stage;
    fw_payload data = data_of(p, lane);
    uint64_t bytes = fw_stage_message_bytes(stage, data, message);
    if (data.call->buffer && stage->load == 0) {
        char *packed = FW_NEW(p->arena, char, bytes);
        fw_stage_pack(stage, data, message, packed);
        out->data = packed;
    }
    if (stage->signals) {
        out->manner = FW_SIGNAL;
        out->time = fw_repeated_time(stage->delay, fw_calls_in(data.call));
        return;
    }
    out->bytes = fw_bytes_sent(part, stage, bytes);
    if (part->algorithm == FW_MULTICAST)
        out->manner =
            (own.round ? FW_IS_COPY : 0) | (own.round + 1 < lane->sample.rounds ? FW_HAS_COPY : 0);
    else if (part->protocol)
        out->manner = FW_STREAMED;
    if (own.is_in_node && staging_of(part, out->bytes))
        out->manner |= FW_STAGED;
}

static fw_repeats repeats_of(const fw_progress *p, const lane_state *lane, open_transfer own) {
    bool has_calls = fw_calls_in(call_of(p, lane)->part.data.call) > 1;
    return (fw_repeats){.count = own.repeats, .in_series = !lane->stage.at_once || has_calls};
}

/* The last send of a sample makes the stage's bytes add up. */
static void stand_for_others(const fw_progress *p, lane_state *lane, open_transfer own,
                             bool is_last, fw_instruction *send) {
    send->repeats = repeats_of(p, lane, own);
    lane->unsent -= send->operation.bytes * own.repeats;
    send->odd_bytes = is_last && fw_skips_rounds(lane->sample) ? (int64_t)lane->unsent : 0;
}

/* Writes the lane's next send or receive, unless that round has none. */
static bool post(fw_progress *p, uint32_t index, fw_instruction *instruction) {
    fw_operation *out = &instruction->operation;
    lane_state *lane = &p->lanes.items[index];
    bool sends = lane->next_transfer >= lane->together;
    uint32_t number = lane->round + lane->next_transfer++ - (sends ? lane->together : 0);
    fw_sampled_round sampled = fw_round_of_sample(&lane->stage, lane->sample, number);
    fw_round r = fw_stage_round(&lane->stage, sampled.round);
    fw_stage_message message = sends ? r.out : r.in;
    if (message.peer == FW_NONE)
        return false;
    const fw_started_call *call = call_of(p, lane);
    const fw_layout *layout = call->part.data.layout;
    uint32_t place = fw_team_place(&lane->stage.team, layout, message.peer);
    uint32_t calls = fw_calls_in(call->part.data.call);
    uint32_t transfer = FW_TAKE(p->arena, p->transfers);
    p->transfers.items[transfer] =
        (open_transfer){.lane = index,
                        .round = sampled.round,
                        .repeats = sampled.repeats * calls,
                        .is_in_node = layout->node[place] == layout->node[call->part.me]};
    *out = (fw_operation){.kind = sends ? FW_OP_SEND : FW_OP_RECEIVE,
                          .peer = fw_group_rank(call->group, place),
                          .tag = (call->sequence * FW_MOST_LANES + lane->index) * COLLECTIVE_TAGS +
                                 call->part.collective,
                          .communicator = FW_MOST_HANDLES + call->communicator,
                          .request = FW_MOST_HANDLES + transfer};
    lane->open++;
    if (sends)
        fill_send(p, lane, p->transfers.items[transfer], message, out);
    else if (message.bit)
        lane->overhead += fw_round_time((double)call->part.rules->block_overhead * calls *
                                        fw_scattered_blocks(&lane->stage, message));
    if (sends && lane->stage.is_gate)
        instruction->repeats.count = 0;
    else if (sends && sampled.repeats * calls > 1)
        stand_for_others(p, lane, p->transfers.items[transfer], number + 1 == lane->sample.count,
                         instruction);
    return true;
}

static bool pay(const fw_progress *p, lane_state *lane, fw_operation *out) {
    *out = (fw_operation){.kind = FW_OP_COMPUTE, .time = lane->overhead, .manner = FW_IS_OVERHEAD};
    lane->overhead = 0;
    if (out->time || !lane->uncombined)
        return out->time;
    out->manner = 0;
    out->time = fw_transfer_time((double)lane->uncombined, call_of(p, lane)->combine_bandwidth);
    lane->uncombined = 0;
    return out->time;
}

/* Returns false if the lane has no more stages. */
static bool start_stage(const fw_progress *p, lane_state *lane) {
    const fw_part *part = &call_of(p, lane)->part;
    if (!fw_part_stage(part, lane->index, lane->next_stage++, &lane->stage))
        return false;
    lane->sample = fw_sample_stage(part, &lane->stage);
    lane->round = 0;
    if (fw_skips_rounds(lane->sample))
        lane->unsent = fw_bytes_of_all_rounds(part, &lane->stage, data_of(p, lane)) *
                       fw_calls_in(part->data.call);
    return true;
}

/* Moves a lane on to its next rounds, or returns false if it has ended. Once a chunk has been
 * reduced, or has ended, it makes room in the window for another. */
static bool go_on(fw_progress *p, fw_ready_lanes *own, uint32_t index) {
    lane_state *lane = &p->lanes.items[index];
    const fw_part *part = &call_of(p, lane)->part;
    bool goes_on = true;
    bool was_reducing = lane->stage.backwards;
    for (lane->round += lane->together; goes_on && lane->round == lane->sample.count;) {
        if (lane->next_stage && part->data.call->buffer)
            fw_stage_finish(&lane->stage, part->data);
        goes_on = start_stage(p, lane);
    }
    lane->together =
        FW_MIN(fw_stage_rounds_together(&lane->stage, lane->round), lane->sample.count);
    lane->next_transfer = 0;
    if (!lane->has_made_room &&
        (!goes_on || (was_reducing && !lane->stage.backwards && lane->stage.load == 0))) {
        lane->has_made_room = true;
        start_lane(p, own, lane->call, lane->index + part->window * part->streams);
    }
    return goes_on;
}

static void leave_ready(fw_progress *p, fw_ready_lanes *own) {
    lane_state *lane = &p->lanes.items[own->first - 1];
    lane->is_ready = false;
    own->first = lane->next;
}

/* Returns whether the lane was its call's last. */
static bool end_lane(fw_progress *p, uint32_t index, fw_operation *out) {
    uint32_t call = p->lanes.items[index].call;
    FW_GIVE_BACK(p->arena, p->lanes, index);
    if (--p->calls.items[call].lanes_left)
        return false;
    out->request = p->calls.items[call].started.request;
    fw_release(p->arena, p->calls.items[call].started.copy);
    FW_GIVE_BACK(p->arena, p->calls, call);
    return true;
}

fw_progress_event fw_progress_next(fw_progress *p, fw_ready_lanes *own, fw_time now,
                                   fw_instruction *out) {
    while (fw_heap_next_time(&own->resting) <= now)
        make_ready(p, own, (uint32_t)fw_heap_pop(&own->resting).order);
    while (own->first) {
        uint32_t index = own->first - 1;
        lane_state *lane = &p->lanes.items[index];
        if ((lane->overhead || lane->uncombined) && pay(p, lane, &out->operation))
            return FW_LANE_ACTS;
        while (lane->next_transfer < 2 * lane->together)
            if (post(p, index, out))
                return FW_LANE_ACTS;
        if (lane->open) {
            leave_ready(p, own);
        } else if (lane->rests_until > now) {
            leave_ready(p, own);
            fw_heap_push(p->arena, &own->resting,
                         (fw_entry){lane->rests_until, fw_pair_key(lane->index, index)});
        } else if (!go_on(p, own, index)) {
            leave_ready(p, own);
            if (end_lane(p, index, &out->operation))
                return FW_CALL_ENDED;
        }
    }
    return FW_LANES_WAIT;
}

static void take_in(fw_progress *p, lane_state *lane, open_transfer own,
                    const fw_completion *transfer) {
    const fw_part *part = &call_of(p, lane)->part;
    uint64_t bytes = transfer->bytes;
    if (part->protocol)
        bytes = (uint64_t)((double)bytes * part->protocol->efficiency);
    lane->uncombined += lane->stage.combines ? bytes * own.repeats : 0;
    const fw_staging *staging =
        own.is_in_node && !lane->stage.signals ? staging_of(part, transfer->bytes) : NULL;
    if (staging) {
        fw_time each =
            staging->overhead +
            fw_transfer_time(lane->stage.in_place ? 0 : (double)bytes, staging->bandwidth);
        lane->overhead =
            FW_MIN(lane->overhead + fw_repeated_time(each, own.repeats), FW_END_OF_TIME);
    }
    if (!transfer->data)
        return;
    fw_stage_unpack(&lane->stage, data_of(p, lane), fw_stage_round(&lane->stage, own.round).in,
                    transfer->data);
    fw_release(p->arena, transfer->data);
}

/* Lanes whose sends complete together go on in the order of the reports. */
static void count_tie(const fw_progress *p, fw_ready_lanes *own, uint32_t lane, fw_time now) {
    *p->ties += own->sent_at == now && own->sender && own->sender != lane + 1;
    own->sent_at = now;
    own->sender = lane + 1;
}

void fw_progress_completed(fw_progress *p, fw_ready_lanes *own, const fw_completion *transfer,
                           fw_time now) {
    open_transfer done = p->transfers.items[transfer->request - FW_MOST_HANDLES];
    FW_GIVE_BACK(p->arena, p->transfers, transfer->request - FW_MOST_HANDLES);
    lane_state *lane = &p->lanes.items[done.lane];
    lane->open--;
    if (transfer->kind == FW_OP_RECEIVE)
        take_in(p, lane, done, transfer);
    else if (p->ties)
        count_tie(p, own, lane->index, now);
    const fw_collective_protocol *protocol = call_of(p, lane)->part.protocol;
    if (protocol && !lane->stage.signals) {
        fw_time latency = done.is_in_node ? protocol->node_latency : protocol->network_latency;
        lane->rests_until = FW_MAX(lane->rests_until,
                                   now + fw_repeated_latency(latency, repeats_of(p, lane, done)));
    }
    if (!lane->open || lane->overhead || lane->uncombined)
        make_ready(p, own, done.lane);
}

/* Its stage and sample follow from its call and `next_stage`. */
static void describe_lane(const fw_progress *p, uint32_t index, fw_snapshot *s) {
    const lane_state *lane = &p->lanes.items[index];
    fw_note_two(s, lane->index, p->calls.items[lane->call].lanes_left);
    fw_note_two(s, lane->next_stage, lane->round);
    fw_note_two(s, lane->together, lane->next_transfer);
    fw_note(s, lane->open);
    FW_NOTE_BYTES(s, lane->is_ready, lane->has_made_room);
    fw_note(s, lane->unsent);
    fw_note(s, lane->uncombined);
    fw_note(s, (uint64_t)lane->overhead);
    fw_note_deadline(s, lane->rests_until);
}

void fw_describe_lanes(const fw_progress *p, fw_ready_lanes *own, fw_snapshot *s) {
    fw_note(s, own->resting.count);
    fw_heap_sort(&own->resting);
    for (size_t i = 0; i < own->resting.count; i++) {
        fw_note_time(s, own->resting.items[i].time);
        describe_lane(p, (uint32_t)own->resting.items[i].order, s);
    }
    for (uint32_t lane = own->first; lane; lane = p->lanes.items[lane - 1].next)
        describe_lane(p, lane - 1, s);
    fw_note(s, UINT64_MAX);
}

void fw_describe_transfer(const fw_progress *p, uint32_t request, fw_snapshot *s) {
    const open_transfer *own = &p->transfers.items[request - FW_MOST_HANDLES];
    fw_note_two(s, FW_MOST_HANDLES | own->is_in_node, own->round);
    fw_note(s, own->repeats);
    describe_lane(p, own->lane, s);
}
