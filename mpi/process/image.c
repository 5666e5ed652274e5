/* Swapping the ranks' process images.
 *
 * Most of an image, and nearly all the C library's part, never changes. Those cold spans are only
 * compared with their first contents when a rank is swapped out. A block that any rank has changed
 * becomes hot, and from then on is copied out and in. So a rank costs the memory of the hot blocks.
 *
 * The whole pages of a large region are instead moved by the kernel, which costs nothing for those
 * that a rank never touches. */
#include "mpi/rank.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64, MOST_COMPARED = 128 << 10 };

typedef struct {
    char *start;
    const char *original;
    size_t bytes;
} span;

typedef FW_VECTOR(span) spans;

typedef struct {
    char *start;
    char *parked; /* by rank */
    size_t bytes;
} page_range;

/* The first hot spans, one after another. The rank has not run since the others became hot. */
typedef struct {
    char *contents;
    size_t spans;
} saved_image;

typedef struct {
    spans regions;   /* as they were added */
    spans cold, hot; /* `hot` only grows at its end */
    size_t hot_bytes;
    const char *zeros; /* a page */
    FW_VECTOR(page_range) moved;
    saved_image *saved; /* by rank */
    uint32_t ranks, resident;
    bool is_discarded; /* the resident rank's image is no longer needed */
} image_set;

static image_set *images;

/* The C library's record of where the kernel has ended the data segment. It is true for all ranks.
 */
extern void *program_break __asm__("__curbrk");

static char *reserve(size_t bytes) {
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        fw_mpi_stop("cannot start: there is no room for %zu B of the ranks' static variables",
                    bytes);
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

static bool is_zero(const char *start, size_t bytes) {
    return memcmp(start, images->zeros, bytes) == 0;
}

/* Makes `count` copies, one after another. Pages of zeros are left to the kernel's shared one. */
static char *copies_of(const char *start, size_t bytes, uint32_t count) {
    size_t page = (size_t)getpagesize();
    char *copies = reserve(count * bytes);
    for (size_t offset = 0; offset < bytes; offset += page) {
        const char *part = start + offset;
        size_t size = FW_MIN(page, bytes - offset);
        for (uint32_t i = 0; i < count && !is_zero(part, size); i++)
            memcpy(copies + i * bytes + offset, part, size);
    }
    return copies;
}

static void move(char *from, char *to, size_t bytes) {
    if (mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED)
        fw_mpi_leave_process(errno);
}

/* The hole that the pages leave is plugged, or it would be given to malloc. */
static void bring_in(const page_range *range, uint32_t rank) {
    char *own = range->parked + rank * range->bytes;
    move(own, range->start, range->bytes);
    if (mmap(own, range->bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED,
             -1, 0) == MAP_FAILED)
        fw_mpi_leave_process(errno);
}

/* Spans of zeros are compared with one page, which stays in the cache. */
static void add_cold(char *start, size_t bytes) {
    size_t page = (size_t)getpagesize();
    for (char *end = start + bytes; start < end; start += bytes) {
        bytes = FW_MIN(page - (uintptr_t)start % page, (size_t)(end - start));
        const char *original = is_zero(start, bytes) ? images->zeros : fw_mpi_copy(start, bytes, 1);
        FW_MPI_PUSH(images->cold, (span){.start = start, .original = original, .bytes = bytes});
    }
}

void fw_mpi_create_images(uint32_t ranks, uint32_t resident) {
    images = fw_mpi_alloc(1, sizeof *images);
    *images = (image_set){.zeros = fw_mpi_alloc((size_t)getpagesize(), 1),
                          .saved = fw_mpi_alloc(ranks, sizeof(saved_image)),
                          .ranks = ranks,
                          .resident = resident};
}

void fw_mpi_add_to_images(char *start, size_t bytes) {
    size_t page = (size_t)getpagesize();
    FW_MPI_PUSH(images->regions, (span){.start = start, .bytes = bytes});
    if (bytes <= MOST_COMPARED + 2 * page) {
        add_cold(start, bytes);
        return;
    }
    size_t head = -(uintptr_t)start & (page - 1);
    size_t tail = (uintptr_t)(start + bytes) & (page - 1);
    page_range range = {.start = start + head, .bytes = bytes - head - tail};
    range.parked = copies_of(range.start, range.bytes, images->ranks);
    bring_in(&range, images->resident);
    FW_MPI_PUSH(images->moved, range);
    add_cold(start, head);
    add_cold(start + bytes - tail, tail);
}

static bool holds(const char *start, size_t bytes, const void *address) {
    return (uintptr_t)address - (uintptr_t)start < bytes;
}

bool fw_mpi_is_in_images(const void *address) {
    for (size_t i = 0; i < images->regions.count; i++)
        if (holds(images->regions.items[i].start, images->regions.items[i].bytes, address))
            return true;
    return false;
}

static span part_of(span whole, size_t from, size_t to) {
    return (span){
        .start = whole.start + from, .original = whole.original + from, .bytes = to - from};
}

static bool has_changed(span s) {
    return memcmp(s.start, s.original, s.bytes) != 0;
}

/* The end of the run of blocks from `from` on that have all changed, or that all have not. */
static size_t end_of_run(span s, size_t from, bool changed) {
    while (from < s.bytes &&
           has_changed(part_of(s, from, FW_MIN(from + BLOCK_BYTES, s.bytes))) == changed)
        from += BLOCK_BYTES;
    return FW_MIN(from, s.bytes);
}

/* A cold span that has changed is cut in three at its first changed run, which becomes hot. */
static void find_hot_spans(image_set *set) {
    for (size_t i = 0; i < set->cold.count; i++) {
        span s = set->cold.items[i];
        if (!has_changed(s))
            continue;
        size_t from = end_of_run(s, 0, false);
        size_t to = end_of_run(s, from, true);
        set->cold.items[i].bytes = from;
        FW_MPI_PUSH(set->hot, part_of(s, from, to));
        set->hot_bytes += to - from;
        if (to < s.bytes)
            FW_MPI_PUSH(set->cold, part_of(s, to, s.bytes));
    }
}

static void copy_out(const image_set *set, saved_image *saved) {
    if (saved->spans < set->hot.count) {
        free(saved->contents);
        *saved =
            (saved_image){.contents = fw_mpi_alloc(set->hot_bytes, 1), .spans = set->hot.count};
    }
    char *to = saved->contents;
    for (size_t i = 0; i < set->hot.count; i++)
        to = mempcpy(to, set->hot.items[i].start, set->hot.items[i].bytes);
}

static void copy_in(const image_set *set, const saved_image *saved) {
    size_t offset = 0;
    for (size_t i = 0; i < set->hot.count; i++) {
        const span *s = &set->hot.items[i];
        memcpy(s->start, i < saved->spans ? saved->contents + offset : s->original, s->bytes);
        offset += s->bytes;
    }
}

/* While this runs, `images` itself may be moved away. */
void fw_mpi_swap_image(uint32_t rank) {
    image_set *set = images;
    if (rank == set->resident)
        return;
    void *shared_break = program_break;
    find_hot_spans(set);
    if (set->is_discarded)
        free(set->saved[set->resident].contents);
    else
        copy_out(set, &set->saved[set->resident]);
    for (size_t i = 0; i < set->moved.count; i++) {
        const page_range *range = &set->moved.items[i];
        if (!set->is_discarded)
            move(range->start, range->parked + set->resident * range->bytes, range->bytes);
        bring_in(range, rank);
    }
    copy_in(set, &set->saved[rank]);
    program_break = shared_break;
    set->resident = rank;
    set->is_discarded = false;
}

void fw_mpi_discard_image(void) {
    images->is_discarded = true;
}
