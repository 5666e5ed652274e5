/* The agenda's sheets: lists of the indices that are due at one time. */
#include "model/event/agenda.h"

#include "model/base/random.h"

/* A sheet that has been longer gives its memory back, so that spare ones stay small. */
enum { MOST_KEPT = 1024 };

static fw_open_sheet *slot_of(fw_agenda *agenda, fw_time time) {
    return &agenda->open[fw_mix((uint64_t)time) >> (64 - FW_AGENDA_BITS)];
}

static uint32_t blank_sheet(fw_arena *arena, fw_agenda *agenda) {
    bool is_new = agenda->sheets.state.spare.count == 0;
    uint32_t index = FW_TAKE(arena, agenda->sheets);
    if (is_new)
        agenda->sheets.items[index] = (fw_sheet){0};
    return index;
}

void fw_agenda_add_to_sheet(fw_arena *arena, fw_agenda *agenda, fw_time time, uint32_t index) {
    fw_open_sheet *slot = slot_of(agenda, time);
    if (slot->time != time) {
        *slot = (fw_open_sheet){time};
        fw_heap_push(arena, &agenda->heap, (fw_entry){time, fw_agenda_order(index, 0)});
        return;
    }
    if (!slot->sheet) {
        slot->sheet = blank_sheet(arena, agenda) + 1;
        fw_heap_push(arena, &agenda->heap, (fw_entry){time, slot->sheet});
    }
    fw_words *indices = &agenda->sheets.items[slot->sheet - 1].indices;
    FW_PUSH(arena, *indices, index);
}

void fw_agenda_close_sheets(fw_arena *arena, fw_agenda *agenda) {
    while (agenda->heap.items[0].order >> 32 == 0) {
        fw_entry first = agenda->heap.items[0];
        fw_open_sheet *slot = slot_of(agenda, first.time);
        if (slot->sheet == first.order)
            slot->sheet = 0;
        fw_words *indices = &agenda->sheets.items[first.order - 1].indices;
        fw_sort_words(arena, indices, &agenda->scratch);
        fw_heap_demote_first(&agenda->heap,
                             fw_agenda_order(indices->items[0], (uint32_t)first.order));
    }
}

void fw_agenda_drop_from_sheet(fw_arena *arena, fw_agenda *agenda) {
    uint32_t number = (uint32_t)agenda->heap.items[0].order;
    fw_sheet *sheet = &agenda->sheets.items[number - 1];
    if (++sheet->taken < sheet->indices.count) {
        fw_heap_demote_first(&agenda->heap,
                             fw_agenda_order(sheet->indices.items[sheet->taken], number));
        return;
    }
    sheet->taken = sheet->indices.count = 0;
    if (sheet->indices.capacity > MOST_KEPT) {
        fw_release(arena, sheet->indices.items);
        sheet->indices = (fw_words){0};
    }
    FW_GIVE_BACK(arena, agenda->sheets, number - 1);
    fw_heap_pop(&agenda->heap);
}

void fw_agenda_list(fw_arena *arena, const fw_agenda *agenda, fw_heap *out) {
    for (size_t i = 0; i < agenda->heap.count; i++) {
        fw_entry entry = agenda->heap.items[i];
        if (!(uint32_t)entry.order) {
            fw_heap_push(arena, out, (fw_entry){entry.time, (entry.order >> 32) - 1});
            continue;
        }
        const fw_sheet *sheet = &agenda->sheets.items[(uint32_t)entry.order - 1];
        for (size_t n = sheet->taken; n < sheet->indices.count; n++)
            fw_heap_push(arena, out, (fw_entry){entry.time, sheet->indices.items[n]});
    }
}
