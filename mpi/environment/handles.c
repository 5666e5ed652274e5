/* Memory, and the tables that map MPI's integer handles to the library's objects. */
#include "mpi/library.h"

#include <stdlib.h>
#include <string.h>

struct fw_mpi_slot {
    void *item; /* NULL if the slot is free */
    int spare;  /* the next free slot, plus one */
};

void *fw_mpi_alloc(size_t count, size_t size) {
    void *memory = calloc(FW_MAX(count, 1), FW_MAX(size, 1));
    FW_MPI_REQUIRE(memory, FW_MPI_FATAL, "there is no memory for %zu times %zu B", count, size);
    return memory;
}

void *fw_mpi_copy(const void *items, size_t count, size_t size) {
    void *copy = fw_mpi_alloc(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void *fw_mpi_grow(void *items, size_t *capacity, size_t size) {
    *capacity = 2 * *capacity + 4;
    items = reallocarray(items, *capacity, size);
    FW_MPI_REQUIRE(items, FW_MPI_FATAL, "there is no memory left");
    return items;
}

int fw_mpi_handle_for(fw_mpi_handles *table, void *item) {
    if (!table->spare && table->count == table->capacity) {
        FW_MPI_REQUIRE(table->capacity < 1 << 28, FW_MPI_FATAL, "too many %ss are in use",
                       table->noun);
        size_t capacity = (size_t)table->capacity;
        table->slots = fw_mpi_grow(table->slots, &capacity, sizeof *table->slots);
        table->capacity = (int)capacity;
    }
    int index = table->spare ? table->spare - 1 : table->count++;
    table->spare = table->spare ? table->slots[index].spare : 0;
    table->slots[index].item = item;
    return table->first + index;
}

void *fw_mpi_find(const fw_mpi_handles *table, int handle) {
    return handle >= table->first && handle - table->first < table->count
               ? table->slots[handle - table->first].item
               : NULL;
}

void *fw_mpi_item(const fw_mpi_handles *table, int handle) {
    void *item = fw_mpi_find(table, handle);
    FW_MPI_REQUIRE(item, table->code, "the %s is %s", table->noun, handle ? "not valid" : "null");
    return item;
}

void fw_mpi_forget(fw_mpi_handles *table, int handle) {
    table->slots[handle - table->first] = (struct fw_mpi_slot){NULL, table->spare};
    table->spare = handle - table->first + 1;
}
