/* Memory that is freed all at once, and the growable arrays that live in it.
 *
 * No allocation returns NULL: when memory runs out, control returns to the fw_protect() call
 * that guards the arena (context.h), which reports it. */
#ifndef FW_BASE_ARENA_H
#define FW_BASE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define FW_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define FW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FW_MAX(a, b) ((a) > (b) ? (a) : (b))

/* A zeroed arena is empty and ready. It belongs to one thread at a time. */
typedef struct {
    struct fw_block *newest;
    struct fw_closer *closers;
    jmp_buf *out_of_memory;
    struct fw_meter *meter; /* shows the progress of its work (meter.h); may be NULL */
} fw_arena;

/* Zeroed memory for `count` objects. */
void *fw_alloc(fw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Zeroed memory for `count` objects, starting on a cache line. */
void *fw_alloc_lines(fw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Small pages cost a large block of fw_alloc a fault each, and then many misses in the address
 * cache. This is only a hint, and not for one that may stay mostly untouched. */
void fw_prefer_huge_pages(const void *items, size_t size);
/* Doubles `*capacity` and returns the moved array. The new part is not zeroed. */
void *fw_grow(fw_arena *arena, void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
/* Frees one block of fw_alloc or fw_grow early. NULL is ignored. */
void fw_release(fw_arena *arena, const void *items);
/* Has `close` called on `resource` when the arena is freed, or now if memory runs out. */
void fw_close_with(fw_arena *arena, void (*close)(void *), void *resource);
/* Gives up as a failed allocation does; for when a library runs out of memory. */
_Noreturn void fw_out_of_memory(fw_arena *arena);
/* Passes on what fopen or the like has just returned, but gives up if it failed for want of memory:
 * the caller would take that for a file that is missing or bad. */
void *fw_unless_out_of_memory(fw_arena *arena, void *result);
void fw_arena_free(fw_arena *arena);

char *fw_format(fw_arena *arena, const char *format, ...) FW_PRINTF(2, 3);
/* A copy of a text, or NULL for NULL. */
char *fw_copy_text(fw_arena *arena, const char *text);
char *fw_vformat(fw_arena *arena, const char *format, va_list arguments) FW_PRINTF(2, 0);

#define FW_NEW(arena, type, count) ((type *)fw_alloc(arena, count, sizeof(type)))

/* A growable array. Zeroed, it is empty. Pushing may move the items. */
#define FW_VECTOR(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define FW_PUSH(arena, vector, ...)                                             \
    do {                                                                        \
        if ((vector).count == (vector).capacity)                                \
            (vector).items = fw_grow(arena, (vector).items, &(vector).capacity, \
                                     sizeof(__typeof__(*(vector).items)));      \
        (vector).items[(vector).count] = __VA_ARGS__;                           \
        (vector).count++;                                                       \
    } while (0)

typedef FW_VECTOR(const char *) fw_names;
typedef FW_VECTOR(uint32_t) fw_indices;

/* A string that grows. `items` is NULL until the first append, and terminated after it. */
typedef FW_VECTOR(char) fw_text;
void fw_append(fw_arena *arena, fw_text *text, const char *format, ...) FW_PRINTF(3, 4);

#endif
