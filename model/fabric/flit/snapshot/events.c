/* Describes to a snapshot the events that are due, in an order that depends only on their effects.
 */
#include "model/fabric/flit/snapshot/walk.h"

enum { COST_OF_EVENT = 24 }; /* in words, to list and sort it */

static void describe_event(walk *w, uint32_t kind, uint64_t word) {
    fw_fabric *fabric = w->fabric;
    fw_note(w->s, kind);
    switch ((event_kind)kind) {
    case EVENT_HEAD:
        fw_note(w->s, buffer_in(word));
        fw_describe_packet(w, (uint32_t)(word >> VC_BITS));
        break;
    case EVENT_DELIVER:
        fw_describe_packet(w, (uint32_t)word);
        break;
    case EVENT_TAIL:
    case EVENT_LAST_FLIT:
    case EVENT_RETRY:
        fw_note(w->s, fabric->voqs ? name_of(fabric, (uint32_t)word) : word);
        break;
    case EVENT_TRAIN_FLIT: {
        const fw_uncoupling *train = fabric->trains->uncouplings[word];
        fw_note_two(w->s, train->buffer, train->next_flit);
        fw_note_timetable(w->s, &train->table);
        break;
    }
    case EVENT_FLIT:
    case EVENT_FRONT:
    case EVENT_CREDIT:
    case EVENT_ROOM:
    case EVENT_WAKE:
    case EVENT_PIPE:
    case EVENT_FREE:
    case EVENT_PASS:
        fw_note(w->s, word);
    }
}

static bool may_name_voq(const fw_fabric *fabric, uint64_t kind) {
    return fabric->voqs && (kind == EVENT_TAIL || kind == EVENT_LAST_FLIT || kind == EVENT_RETRY);
}

/* The effects of an instant's events commute, except that a buffer's heads keep their order. */
static void rank_event(void *state, const fw_listed_event *event) {
    fw_fabric *fabric = state;
    uint64_t place = event->word;
    if (event->kind == EVENT_HEAD)
        place = buffer_in(place);
    else if (event->kind == EVENT_DELIVER)
        place = fabric->packets.items[place].destination;
    else if (may_name_voq(fabric, event->kind))
        place = name_of(fabric, (uint32_t)place);
    FW_PUSH(fabric->arena, fabric->ranked,
            (fw_ranked){.keys = {(uint64_t)event->time, event->kind, place, event->order},
                        .index = (uint32_t)(event->kind == EVENT_HEAD ? event->word >> VC_BITS
                                                                      : event->word)});
}

/* The word of an event that rank_event has listed. */
static uint64_t word_of(const fw_fabric *fabric, const fw_ranked *event) {
    uint64_t kind = event->keys[1];
    if (kind == EVENT_HEAD)
        return event->keys[2] | (uint64_t)event->index << VC_BITS;
    return kind == EVENT_DELIVER || may_name_voq(fabric, kind) ? event->index : event->keys[2];
}

void fw_describe_events(walk *w) {
    fw_fabric *fabric = w->fabric;
    fabric->ranked.count = 0;
    w->s->cost += fw_calendar_list(&fabric->calendar, rank_event, fabric);
    w->s->cost += COST_OF_EVENT * fabric->ranked.count;
    fw_note_two(w->s, (uint32_t)fabric->ranked.count, (uint32_t)fabric->countdowns.count);
    for (size_t i = 0; i < fabric->countdowns.count; i++) {
        fw_note(w->s, name_of(fabric, fabric->countdowns.items[i].queue));
        fw_note(w->s, fabric->countdowns.items[i].rounds);
    }
    if (w->s->holds)
        fw_sort_ranked(fabric);
    for (size_t i = 0; i < fabric->ranked.count && w->s->holds; i++) {
        const fw_ranked *event = &fabric->ranked.items[i];
        fw_note_time(w->s, (fw_time)event->keys[0]);
        describe_event(w, (uint32_t)event->keys[1], word_of(fabric, event));
    }
}

void fw_describe_pipe(walk *w, const fw_pipe *pipe) {
    for (size_t i = pipe->front; i < pipe->runs.count && w->s->holds; i++) {
        const fw_pipe_run *run = &pipe->runs.items[i];
        fw_note(w->s, run->count);
        fw_note_time(w->s, run->first);
        fw_note(w->s, run->count > 1 ? (uint64_t)run->period : 0);
        describe_event(w, run->kind, run->word);
    }
    end_list(w);
}
