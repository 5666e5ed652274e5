/* Each rank's own static variables. Whole pages are moved in and out by the kernel, which costs
 * nothing for those that a rank never touches; the rest, and a small program's all, are copied. */
#include "mpi/library.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_COPIED = 96 << 10 };

/* The linker's bounds of .data and .bss. */
extern char variables_start[] __asm__("__data_start");
extern char variables_end[] __asm__("_end");

struct fw_mpi_globals {
    char *pages;              /* the first that is moved */
    size_t head, moved, tail; /* bytes before, of and after those */
    char *copies, *parked;    /* by rank */
    uint32_t resident;        /* rank */
};

static char *reserve(size_t bytes) {
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        fw_mpi_stop("cannot start: there is no room for %zu B of the ranks' static variables",
                    bytes);
    return start;
}

static void copy_edges(const fw_mpi_globals *g, uint32_t rank, bool inwards) {
    char *copy = g->copies + rank * (g->head + g->tail);
    char *tail = variables_end - g->tail;
    memcpy(inwards ? variables_start : copy, inwards ? copy : variables_start, g->head);
    memcpy(inwards ? tail : copy + g->head, inwards ? copy + g->head : tail, g->tail);
}

static bool move(char *from, char *to, size_t bytes) {
    return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

/* A hole where a rank's pages are parked would be given to malloc. */
static bool plug(char *hole, size_t bytes) {
    return mmap(hole, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
                0) != MAP_FAILED;
}

static void bring_in(fw_mpi_globals *g, uint32_t rank) {
    char *own = g->parked + rank * g->moved;
    if (g->moved && !(move(own, g->pages, g->moved) && plug(own, g->moved)))
        _exit(errno);
    copy_edges(g, rank, true);
    g->resident = rank;
}

fw_mpi_globals *fw_mpi_globals_create(uint32_t ranks) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t all = (size_t)((uintptr_t)variables_end - (uintptr_t)variables_start);
    fw_mpi_globals *g = fw_mpi_alloc(1, sizeof *g);
    g->head = all;
    if (all > MOST_COPIED + 2 * page) {
        g->head = -(uintptr_t)variables_start & (page - 1);
        g->tail = (uintptr_t)variables_end & (page - 1);
        g->moved = all - g->head - g->tail;
        g->pages = variables_start + g->head;
        g->parked = reserve(ranks * g->moved);
    }
    g->copies = reserve(ranks * (g->head + g->tail) + 1);
    for (uint32_t rank = 0; rank < ranks; rank++)
        copy_edges(g, rank, false);
    for (size_t offset = 0; offset < g->moved; offset += page) {
        const char *first = g->pages + offset;
        for (uint32_t rank = 0;
             rank < ranks && (rank || *first || memcmp(first, first + 1, page - 1) != 0); rank++)
            memcpy(g->parked + rank * g->moved + offset, first, page);
    }
    bring_in(g, 0);
    return g;
}

void fw_mpi_globals_swap(fw_mpi_globals *globals, uint32_t rank) {
    if (rank == globals->resident)
        return;
    copy_edges(globals, globals->resident, false);
    if (globals->moved &&
        !move(globals->pages, globals->parked + globals->resident * globals->moved, globals->moved))
        _exit(errno);
    bring_in(globals, rank);
}
