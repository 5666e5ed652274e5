/* Pools: records that are named by 32-bit indices and used again. */
#ifndef FW_BASE_POOL_H
#define FW_BASE_POOL_H

#include "model/base/arena.h"
#include "model/base/types.h"

/* Zeroed, a pool is empty. Taking a record may move the others, so keep indices, not pointers. */
#define FW_POOL(type)        \
    struct {                 \
        type *items;         \
        fw_pool_state state; \
    }

typedef struct {
    size_t count, capacity;
    FW_VECTOR(uint32_t) spare;
} fw_pool_state;

/* The index of a record whose contents are undefined. */
#define FW_TAKE(arena, pool)                                                                     \
    ((pool).items =                                                                              \
         fw_pool_reserve(arena, (pool).items, &(pool).state, sizeof(__typeof__(*(pool).items))), \
     fw_pool_take(&(pool).state))
#define FW_GIVE_BACK(arena, pool, index) FW_PUSH(arena, (pool).state.spare, index)
#define FW_IN_USE(pool) ((pool).state.count - (pool).state.spare.count)

static inline void *fw_pool_reserve(fw_arena *arena, void *items, fw_pool_state *state,
                                    size_t size) {
    if (state->spare.count || state->count < state->capacity)
        return items;
    if (state->capacity > INT32_MAX)
        fw_out_of_memory(arena);
    return fw_grow(arena, items, &state->capacity, size);
}

static inline uint32_t fw_pool_take(fw_pool_state *state) {
    return state->spare.count ? state->spare.items[--state->spare.count] : (uint32_t)state->count++;
}

#endif
