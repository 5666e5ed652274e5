/* Open addressing with linear probing. */
#include "model/base/map.h"

#include "model/base/random.h"

#include <string.h>

static size_t find(const fw_map *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t i = fw_mix(key) & mask;
    while (map->slots[i].used && map->slots[i].key != key)
        i = (i + 1) & mask;
    return i;
}

static void grow(fw_arena *arena, fw_map *map) {
    fw_map old = *map;
    map->capacity = FW_MAX(2 * old.capacity, 16);
    map->slots = FW_NEW(arena, fw_map_slot, map->capacity);
    fw_prefer_huge_pages(map->slots, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            map->slots[find(map, old.slots[i].key)] = old.slots[i];
    if (old.slots)
        fw_release(arena, old.slots);
}

uint32_t *fw_map_entry(fw_arena *arena, fw_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    fw_map_slot *slot = &map->slots[find(map, key)];
    if (!slot->used) {
        *slot = (fw_map_slot){.key = key, .value = FW_NONE, .used = 1};
        map->count++;
    }
    return &slot->value;
}

uint32_t fw_map_get(const fw_map *map, uint64_t key) {
    const fw_map_slot *slot = map->count ? &map->slots[find(map, key)] : NULL;
    return slot && slot->used ? slot->value : FW_NONE;
}

/* The keys that follow are put back, so that none is cut off from its home by the gap. */
void fw_map_remove(fw_map *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t i = find(map, key);
    map->slots[i].used = 0;
    map->count--;
    for (i = (i + 1) & mask; map->slots[i].used; i = (i + 1) & mask) {
        fw_map_slot moved = map->slots[i];
        map->slots[i].used = 0;
        map->slots[find(map, moved.key)] = moved;
    }
}

uint64_t fw_text_key(const char *text) {
    uint64_t key = 0;
    for (; *text; text++)
        key = fw_hash(key, (unsigned char)*text);
    return key;
}

uint64_t fw_bytes_key(uint64_t key, const void *bytes, size_t size) {
    uint64_t word = 0;
    size_t done = 0;
    for (; size - done >= sizeof word; done += sizeof word)
        key = fw_hash(key, *(uint64_t *)memcpy(&word, (const char *)bytes + done, sizeof word));
    for (word = size; done < size; done++)
        word = word << 8 | ((const uint8_t *)bytes)[done];
    return fw_hash(key, word);
}
