/* The times of a train's flits (train.h).
 *
 * A flit starts when the one before it has left and it is ready itself, and ends no sooner than its
 * last phit has come. So the times of a packet's flits, against their numbers, are the upper
 * envelope of straight lines: one for this crossbar or link, and one for each slower rate that the
 * packet has crossed and that still holds it up. A timetable holds those lines. */
#include "model/fabric/flit/link.h"
#include "model/fabric/flit/output_buffer.h"

#include <string.h>

fw_trains *fw_trains_create(const fw_fabric *fabric) {
    fw_arena *arena = fabric->arena;
    fw_trains *trains = FW_NEW(arena, fw_trains, 1);
    trains->lanes = fw_alloc_lines(arena, (size_t)fabric->net.link_count * lanes_of_link(fabric),
                                   sizeof(fw_train_lane));
    return trains;
}

static inline fw_time time_on(const line *l, edge which, uint32_t flit) {
    return l->at[which] + flit * l->flit_time;
}

/* The slowest of the lines that are on top at a flit. */
static inline const line *top_line(const fw_timetable *table, edge which, uint32_t flit) {
    const line *top = table->lines;
    for (const line *l = top + 1; l < table->lines + table->count; l++)
        if (time_on(l, which, flit) >= time_on(top, which, flit))
            top = l;
    return top;
}

static inline fw_time time_of(const fw_timetable *table, edge which, uint32_t flit) {
    if (which == END && flit == table->flits - 1)
        return table->tail_end;
    return time_on(top_line(table, which, flit), which, flit);
}

/* The timetable of a packet that nothing holds up. */
static inline void set_unhindered(const fw_fabric *fabric, fw_timetable *table, fw_time start,
                                  fw_time phit_time, uint32_t flits, uint32_t tail_phits) {
    fw_time flit_time = phit_time * flit_phits(fabric);
    table->tail_end = start + (flits - 1) * flit_time + tail_phits * phit_time;
    table->flits = flits;
    table->count = 1;
    table->lines[0] = (line){.flit_time = flit_time, .at = {start, start + flit_time}};
}

static inline bool is_unhindered(const fw_timetable *table) {
    return table->count == 1;
}

static inline void copy_timetable(fw_timetable *to, const fw_timetable *from) {
    memcpy(to, from, offsetof(fw_timetable, lines));
    for (uint32_t i = 0; i < from->count; i++)
        to->lines[i] = from->lines[i];
}

/* How much later than in the stage before a flit can start, and can end. */
typedef struct {
    fw_time start, end;
} stage_delays;

/* Adds to an unhindered timetable the lines of the stage before that hold it up. A line that is
 * slower and is not on top at the last flit is on top at none. */
static inline void hold_up(fw_timetable *table, const fw_timetable *before, stage_delays delays) {
    const line own = table->lines[0];
    uint32_t last = table->flits - 1;
    fw_time tail_time = table->tail_end - time_on(&own, START, last);
    for (const line *l = before->lines; l < before->lines + before->count; l++) {
        if (l->flit_time <= own.flit_time)
            continue;
        line next = {.flit_time = l->flit_time, .at[START] = l->at[START] + delays.start};
        next.at[END] = FW_MAX(next.at[START] + own.flit_time, l->at[END] + delays.end);
        if (time_on(&next, END, last) <= time_on(&own, END, last))
            continue;
        table->lines[table->count++] = next;
        table->tail_end = FW_MAX(table->tail_end, time_on(&next, START, last) + tail_time);
    }
    table->tail_end = FW_MAX(table->tail_end, before->tail_end + delays.end);
}

static inline const fw_link_timing *timing_behind(const fw_fabric *fabric, uint32_t buffer) {
    return &fabric->timings[fabric->inputs[port_of(fabric, buffer)].type];
}

/* From when a flit starts across a link until it is ready. */
static inline fw_time time_to_be_ready(const fw_fabric *fabric, const fw_link_timing *link) {
    return link->phit_time + link->latency + fabric->config.router.delay;
}

/* The timetable of a queue's first packet on the link by which it came. It may be put in `space`.
 */
static inline const fw_timetable *arrival_of(const fw_fabric *fabric, const fw_request *request,
                                             fw_timetable *space) {
    const fw_packet *packet = first_packet(fabric, request->queue);
    if (packet->coming == COMES_BY_TIMETABLE)
        return &fabric->trains->timetables.items[fabric->queues[request->queue].packet];
    set_unhindered(fabric, space, packet->time, timing_behind(fabric, request->buffer)->phit_time,
                   packet->flits, packet->tail_phits);
    return space;
}

bool fw_train_is_whole(const fw_fabric *fabric, const fw_request *request) {
    fw_timetable space;
    const fw_timetable *table = arrival_of(fabric, request, &space);
    const fw_link_timing *link = timing_behind(fabric, request->buffer);
    return time_of(table, START, table->flits - 1) + time_to_be_ready(fabric, link) <=
               fabric->now &&
           table->tail_end + link->latency <= fabric->now;
}

INLINED bool fw_train_can_go_on(const fw_fabric *fabric, const fw_request *request) {
    uint32_t packet = fabric->queues[request->queue].packet;
    return fabric->packets.items[packet].coming == COMES_AS_TRAIN ||
           fabric->trains->timetables.items[packet].count < MOST_LINES;
}

/* How many of a train's flits have started by `time`, which is not before its head has. */
static uint32_t flits_started(const fw_timetable *table, fw_time time) {
    fw_time started = table->flits;
    for (const line *l = table->lines; l < table->lines + table->count; l++)
        if (l->flit_time)
            started = FW_MIN(started, (time - l->at[START]) / l->flit_time + 1);
    return (uint32_t)started;
}

static void expect_flit(fw_fabric *fabric, uint32_t input) {
    const fw_uncoupling *train = fabric->trains->uncouplings[input];
    fw_time ready = time_of(&train->table, START, train->next_flit) +
                    time_to_be_ready(fabric, timing_behind(fabric, train->buffer));
    fw_calendar_post(&fabric->calendar, ready, EVENT_TRAIN_FLIT, input);
}

uint32_t fw_uncouple_train(fw_fabric *fabric, const fw_request *request) {
    fw_trains *trains = fabric->trains;
    uint32_t input = port_of(fabric, request->buffer);
    const fw_link_timing *link = timing_behind(fabric, request->buffer);
    fw_timetable space;
    const fw_timetable *table = arrival_of(fabric, request, &space);
    uint32_t ready = flits_started(table, fabric->now - time_to_be_ready(fabric, link));
    note_last_phit(fabric, request->buffer, time_of(table, END, ready - 1) + link->latency);
    if (ready == table->flits)
        return 0;
    if (!trains->uncouplings)
        trains->uncouplings = FW_NEW(fabric->arena, fw_uncoupling *, fabric->first_source);
    if (!trains->uncouplings[input])
        trains->uncouplings[input] = FW_NEW(fabric->arena, fw_uncoupling, 1);
    fw_uncoupling *train = trains->uncouplings[input];
    train->buffer = request->buffer;
    train->next_flit = ready;
    copy_timetable(&train->table, table);
    expect_flit(fabric, input);
    return table->flits - ready;
}

uint64_t fw_next_train_flit(fw_fabric *fabric, uint32_t input) {
    fw_uncoupling *train = fabric->trains->uncouplings[input];
    fw_time whole_at = time_of(&train->table, END, train->next_flit++) +
                       timing_behind(fabric, train->buffer)->latency;
    if (train->next_flit < train->table.flits)
        expect_flit(fabric, input);
    return train->buffer | (uint64_t)FW_MAX(whole_at - fabric->now, 0) << VC_BITS;
}

/* Returns a train's credits to a VC, each `delay` after its flit has crossed the timetable's stage.
 * They go as one run for each line that is on top, and the tail's joins the last. */
static inline void return_credits(fw_fabric *fabric, const fw_input *from, uint32_t vc,
                                  uint32_t lane, const fw_timetable *table, fw_time delay) {
    for (uint32_t flit = 0; flit < table->flits;) {
        const line *top = top_line(table, END, flit);
        fw_time first = time_of(table, END, flit);
        fw_time count = table->flits - flit;
        for (const line *l = top + 1; l < table->lines + table->count; l++)
            count = FW_MIN(count, (time_on(top, END, flit) - time_on(l, END, flit)) /
                                          (l->flit_time - top->flit_time) +
                                      1);
        flit += (uint32_t)count;
        fw_time last = flit == table->flits ? table->tail_end : time_on(top, END, flit - 1);
        send_credit_run(fabric, from, vc, lane,
                        &(fw_credit_run){.first = first + delay,
                                         .last = last + delay,
                                         .gap = (uint32_t)top->flit_time,
                                         .count = (uint32_t)count});
    }
}

/* Keeps what fw_train_progress needs of a train that is crossing the crossbar. Its timetable may be
 * NULL if it is unhindered. */
static inline void note_crossing(fw_fabric *fabric, const fw_request *request,
                                 const fw_packet *packet, fw_time link_start,
                                 const fw_timetable *crossbar) {
    fw_trains *trains = fabric->trains;
    fw_train_lane *lane = train_lane(fabric, request->output, request->lanes[OUT]);
    lane->start = fabric->now;
    lane->link_start = link_start;
    lane->flits = packet->flits;
    lane->tail_phits = packet->tail_phits;
    lane->has_timetable = crossbar && !is_unhindered(crossbar);
    trains->started++;
    if (!lane->has_timetable)
        return;
    if (!trains->crossings)
        trains->crossings = FW_NEW(fabric->arena, fw_timetable,
                                   (size_t)fabric->net.link_count * lanes_of_link(fabric));
    copy_timetable(&trains->crossings[lane - trains->lanes], crossbar);
}

fw_timetable *fw_timetable_place(fw_fabric *fabric, uint32_t packet) {
    fw_trains *trains = fabric->trains;
    while (trains->timetables.count <= packet)
        FW_PUSH(fabric->arena, trains->timetables, (fw_timetable){0});
    return &trains->timetables.items[packet];
}

/* Notes in a packet's record how it crosses its link. */
static inline void note_coming(fw_fabric *fabric, uint32_t index, const fw_timetable *link) {
    fw_packet *packet = &fabric->packets.items[index];
    packet->time = link->lines[0].at[START];
    packet->coming = is_unhindered(link) ? COMES_AS_TRAIN : COMES_BY_TIMETABLE;
    if (!is_unhindered(link))
        copy_timetable(fw_timetable_place(fabric, index), link);
}

/* The timetable on a link, behind an output buffer, of a train that takes it from `start`. */
static inline void pass_output_buffer(const fw_fabric *fabric, uint32_t output, fw_timetable *link,
                                      const fw_timetable *crossbar, fw_time start,
                                      uint32_t tail_phits) {
    const fw_link_timing *timing = timing_of(fabric, output);
    set_unhindered(fabric, link, start, timing->phit_time, crossbar->flits, tail_phits);
    hold_up(link, crossbar, (stage_delays){.end = timing->phit_time - timing->crossbar_phit_time});
}

__attribute__((noinline)) static void time_any_train(fw_fabric *fabric, const fw_request *request,
                                                     fw_time link_free_at, fw_passing *passing) {
    const fw_packet *packet = first_packet(fabric, request->queue);
    const fw_input *in = &fabric->inputs[port_of(fabric, request->buffer)];
    uint32_t output = request->output;
    fw_time phit_time = crossbar_phit_time(fabric, output);
    fw_timetable crossbar;
    fw_timetable space;
    set_unhindered(fabric, &crossbar, fabric->now, phit_time, packet->flits, packet->tail_phits);
    if (packet->coming >= COMES_AS_TRAIN) {
        const fw_link_timing *behind = &fabric->timings[in->type];
        hold_up(&crossbar, arrival_of(fabric, request, &space),
                (stage_delays){.start = time_to_be_ready(fabric, behind),
                               .end = behind->latency + phit_time});
    }
    const fw_timetable *link = &crossbar;
    fw_time link_start = FW_MAX(fabric->now, link_free_at);
    if (has_output_buffer(fabric, output)) {
        pass_output_buffer(fabric, output, &space, &crossbar, link_start, packet->tail_phits);
        link = &space;
    }
    note_crossing(fabric, request, packet, link_start, &crossbar);
    note_coming(fabric, fabric->queues[request->queue].packet, link);
    if (in->link != FW_NONE)
        return_credits(fabric, in, vc_behind(fabric, request->buffer), request->lanes[IN],
                       &crossbar, credit_time(fabric, in));
    if (output >= fabric->net.first_ejection && has(fabric, SINK_CREDITS))
        return_credits(fabric, NULL, fabric->queues[request->queue].out, 0, link,
                       sink_loop(fabric, output));
    *passing = (fw_passing){.flits = packet->flits,
                            .phits = (packet->flits - 1) * flit_phits(fabric) + packet->tail_phits,
                            .crossbar = {.start = fabric->now, .end = crossbar.tail_end},
                            .link = {.start = link_start, .end = link->tail_end},
                            .first_flit_end = time_of(&crossbar, END, 0)};
    if (has(fabric, UNLIMITED_LINKS))
        passing->tail_start = time_of(&crossbar, START, packet->flits - 1);
}

/* Most trains come no slower than they leave, so their flits simply follow each other. */
INLINED void fw_time_train(fw_fabric *fabric, const fw_request *request, fw_time link_free_at,
                           fw_passing *passing) {
    fw_packet *packet = first_packet(fabric, request->queue);
    const fw_input *in = &fabric->inputs[port_of(fabric, request->buffer)];
    fw_time phit_time = timing_of(fabric, request->output)->phit_time;
    if (has_output_buffer(fabric, request->output) || has(fabric, SINK_CREDITS) ||
        packet->coming == COMES_BY_TIMETABLE ||
        (packet->coming == COMES_AS_TRAIN && fabric->timings[in->type].phit_time > phit_time)) {
        fw_passing own;
        time_any_train(fabric, request, link_free_at, &own);
        *passing = own;
        return;
    }
    uint32_t phits = (packet->flits - 1) * flit_phits(fabric) + packet->tail_phits;
    fw_time flit_time = phit_time * flit_phits(fabric);
    fw_crossing way = {.start = fabric->now, .end = fabric->now + phits * phit_time};
    *passing = (fw_passing){.flits = packet->flits,
                            .phits = phits,
                            .crossbar = way,
                            .link = way,
                            .first_flit_end = FW_MIN(way.start + flit_time, way.end),
                            .tail_start = way.start};
    note_crossing(fabric, request, packet, way.start, NULL);
    packet->time = way.start;
    packet->coming = has(fabric, UNLIMITED_LINKS) && !phit_time ? COMES_WHOLE : COMES_AS_TRAIN;
    if (in->link != FW_NONE)
        send_credit_run(fabric, in, vc_behind(fabric, request->buffer), request->lanes[IN],
                        &(fw_credit_run){.first = passing->first_flit_end + credit_time(fabric, in),
                                         .last = way.end + credit_time(fabric, in),
                                         .gap = (uint32_t)flit_time,
                                         .count = passing->flits});
}

static void add_progress(const fw_fabric *fabric, uint32_t output, const fw_train_lane *lane,
                         fw_train_position *position) {
    fw_timetable crossbar;
    if (lane->has_timetable)
        copy_timetable(&crossbar, &fabric->trains->crossings[lane - fabric->trains->lanes]);
    else
        set_unhindered(fabric, &crossbar, lane->start, crossbar_phit_time(fabric, output),
                       lane->flits, lane->tail_phits);
    fw_timetable link = crossbar;
    if (has_output_buffer(fabric, output))
        pass_output_buffer(fabric, output, &link, &crossbar, lane->link_start, lane->tail_phits);
    uint32_t started = flits_started(&crossbar, fabric->now);
    uint64_t flits = lane->flits - started;
    position->flits_to_start += flits;
    position->phits_to_start += flits ? (flits - 1) * flit_phits(fabric) + lane->tail_phits : 0;
    position->busy_until = FW_MAX(position->busy_until, time_of(&link, END, started - 1));
}

fw_train_position fw_train_progress(const fw_fabric *fabric, uint32_t link) {
    fw_train_position position = {0};
    for (uint32_t lane = 0; lane < lanes_at(fabric, OUT); lane++)
        if (train_lane(fabric, link, lane)->flits)
            add_progress(fabric, link, train_lane(fabric, link, lane), &position);
    return position;
}
