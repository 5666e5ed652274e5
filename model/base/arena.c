/* The arena: a list of ordinary heap blocks, so that the sanitizers see each one. */
#include "model/base/arena.h"

#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, FIRST_CAPACITY = 8 };

typedef struct fw_block {
    _Alignas(max_align_t) struct fw_block *older;
    struct fw_block *newer;
} block;

_Noreturn void fw_out_of_memory(fw_arena *arena) {
    assert(arena->out_of_memory && "arenas are used under fw_protect");
    longjmp(*arena->out_of_memory, 1);
}

void *fw_unless_out_of_memory(fw_arena *arena, void *result) {
    if (!result && errno == ENOMEM)
        fw_out_of_memory(arena);
    return result;
}

static size_t block_size(fw_arena *arena, size_t count, size_t size) {
    if (size && count > (PTRDIFF_MAX - sizeof(block)) / size)
        fw_out_of_memory(arena);
    return sizeof(block) + count * size;
}

/* Points the block's neighbours at it. */
static void *link_block(fw_arena *arena, block *b) {
    if (b->older)
        b->older->newer = b;
    if (b->newer)
        b->newer->older = b;
    else
        arena->newest = b;
    return b + 1;
}

static void *try_alloc(fw_arena *arena, size_t count, size_t size) {
    block *b = calloc(1, block_size(arena, count, size));
    if (!b)
        return NULL;
    b->older = arena->newest;
    return link_block(arena, b);
}

void *fw_alloc(fw_arena *arena, size_t count, size_t size) {
    void *items = try_alloc(arena, count, size);
    if (!items)
        fw_out_of_memory(arena);
    return items;
}

void fw_prefer_huge_pages(const void *items, size_t size) {
    if (size < HUGE_PAGE)
        return;
    const char *start = (const char *)((const block *)items - 1);
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(start - offset), offset + sizeof(block) + size, MADV_HUGEPAGE);
}

void *fw_alloc_lines(fw_arena *arena, size_t count, size_t size) {
    char *start = fw_alloc(arena, block_size(arena, count, size) + CACHE_LINE, 1);
    fw_prefer_huge_pages(start, count * size);
    return start + (-(uintptr_t)start & (CACHE_LINE - 1));
}

void *fw_grow(fw_arena *arena, void *items, size_t *capacity, size_t size) {
    if (!items) {
        items = fw_alloc(arena, FIRST_CAPACITY, size);
        *capacity = FIRST_CAPACITY;
        return items;
    }
    block *b = realloc((block *)items - 1, block_size(arena, 2 * *capacity, size));
    if (!b)
        fw_out_of_memory(arena);
    *capacity *= 2;
    if (*capacity * size / 4 >= HUGE_PAGE)
        fw_prefer_huge_pages(b + 1, *capacity * size);
    return link_block(arena, b);
}

void fw_release(fw_arena *arena, const void *items) {
    if (!items)
        return;
    block *b = (block *)items - 1;
    if (b->older)
        b->older->newer = b->newer;
    *(b->newer ? &b->newer->older : &arena->newest) = b->older;
    free(b);
}

typedef struct fw_closer {
    void (*close)(void *);
    void *resource;
    struct fw_closer *older;
} closer;

void fw_close_with(fw_arena *arena, void (*close)(void *), void *resource) {
    closer *c = try_alloc(arena, 1, sizeof *c);
    if (!c) {
        close(resource);
        fw_out_of_memory(arena);
    }
    *c = (closer){.close = close, .resource = resource, .older = arena->closers};
    arena->closers = c;
}

void fw_arena_free(fw_arena *arena) {
    for (; arena->closers; arena->closers = arena->closers->older)
        arena->closers->close(arena->closers->resource);
    while (arena->newest) {
        block *b = arena->newest;
        arena->newest = b->older;
        free(b);
    }
}

/* Most texts are short, and are formatted only once. */
enum { SHORT_TEXT = 256 };

/* Returns the size of the whole text, with its terminator, and writes as much of it as fits. */
FW_PRINTF(2, 0)
static size_t draft_text(char draft[SHORT_TEXT], const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    size_t size = (size_t)vsnprintf(draft, SHORT_TEXT, format, copy) + 1;
    va_end(copy);
    return size;
}

FW_PRINTF(4, 0)
static void finish_text(char *text, size_t size, const char *draft, const char *format,
                        va_list arguments) {
    if (size <= SHORT_TEXT)
        memcpy(text, draft, size);
    else
        vsnprintf(text, size, format, arguments);
}

char *fw_vformat(fw_arena *arena, const char *format, va_list arguments) {
    char draft[SHORT_TEXT];
    size_t size = draft_text(draft, format, arguments);
    char *text = fw_alloc(arena, size, 1);
    finish_text(text, size, draft, format, arguments);
    return text;
}

char *fw_format(fw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = fw_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *fw_copy_text(fw_arena *arena, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    return text ? memcpy(fw_alloc(arena, size, 1), text, size) : NULL;
}

void fw_append(fw_arena *arena, fw_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char draft[SHORT_TEXT];
    size_t size = draft_text(draft, format, arguments);
    while (text->count + size > text->capacity)
        text->items = fw_grow(arena, text->items, &text->capacity, 1);
    finish_text(text->items + text->count, size, draft, format, arguments);
    text->count += size - 1;
    va_end(arguments);
}
