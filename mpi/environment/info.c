/* Info objects: lists of keys and values. */
#include "mpi/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *key, *value;
} hint;

typedef FW_VECTOR(hint) hints;

static fw_mpi_handles infos = {
    .noun = "info object", .code = MPI_ERR_INFO, .first = MPI_INFO_ENV + 1};

static hints *hints_of(MPI_Info info) {
    static hints of_environment;
    return info == MPI_INFO_ENV ? &of_environment : fw_mpi_item(&infos, info);
}

static hint *find(MPI_Info info, const char *key) {
    const hints *all = hints_of(info);
    FW_MPI_REQUIRE(*key && strlen(key) <= MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY,
                   "the key is empty or too long");
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].key, key) == 0)
            return &all->items[i];
    return NULL;
}

static char *copy_of(const char *text) {
    return fw_mpi_copy(text, strlen(text) + 1, 1);
}

void fw_MPI_Info_create(MPI_Info *info) {
    *info = fw_mpi_handle_for(&infos, fw_mpi_alloc(1, sizeof(hints)));
}

void fw_MPI_Info_set(MPI_Info info, const char *key, const char *value) {
    FW_MPI_REQUIRE(strlen(value) <= MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE, "the value is too long");
    hint *old = find(info, key);
    hints *all = hints_of(info);
    if (!old) {
        FW_MPI_PUSH(*all, (hint){.key = copy_of(key), .value = copy_of(value)});
        return;
    }
    char *replaced = old->value;
    old->value = copy_of(value);
    free(replaced);
}

void fw_MPI_Info_delete(MPI_Info info, const char *key) {
    hint *old = find(info, key);
    FW_MPI_REQUIRE(old, MPI_ERR_INFO_NOKEY, "there is no key %s", key);
    hints *all = hints_of(info);
    free(old->key);
    free(old->value);
    memmove(old, old + 1, (size_t)(all->items + --all->count - old) * sizeof *old);
}

void fw_MPI_Info_get(MPI_Info info, const char *key, int length, char *value, int *flag) {
    const hint *found = find(info, key);
    *flag = found != NULL;
    if (found)
        snprintf(value, fw_mpi_count(length) + 1, "%s", found->value);
}

void fw_MPI_Info_get_valuelen(MPI_Info info, const char *key, int *length, int *flag) {
    const hint *found = find(info, key);
    *flag = found != NULL;
    if (found)
        *length = (int)strlen(found->value);
}

void fw_MPI_Info_get_nkeys(MPI_Info info, int *count) {
    *count = (int)hints_of(info)->count;
}

void fw_MPI_Info_get_nthkey(MPI_Info info, int index, char *key) {
    const hints *all = hints_of(info);
    FW_MPI_REQUIRE((size_t)index < all->count, MPI_ERR_ARG, "there is no key number %d", index);
    sprintf(key, "%s", all->items[index].key);
}

static void add_all(MPI_Info to, MPI_Info from) {
    const hints *all = hints_of(from);
    for (size_t i = 0; i < all->count; i++)
        fw_MPI_Info_set(to, all->items[i].key, all->items[i].value);
}

void fw_MPI_Info_dup(MPI_Info info, MPI_Info *made) {
    fw_MPI_Info_create(made);
    add_all(*made, info);
}

void fw_MPI_Info_free(MPI_Info *info) {
    hints *all = fw_mpi_item(&infos, *info);
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].key);
        free(all->items[i].value);
    }
    free(all->items);
    free(all);
    fw_mpi_forget(&infos, *info);
    *info = MPI_INFO_NULL;
}

void fw_mpi_set_hints(fw_mpi_labels *labels, MPI_Info info) {
    if (info == MPI_INFO_NULL)
        return;
    if (labels->info == MPI_INFO_NULL)
        fw_MPI_Info_create(&labels->info);
    add_all(labels->info, info);
}

MPI_Info fw_mpi_hints_of(const fw_mpi_labels *labels) {
    fw_mpi_labels copy = {0};
    fw_MPI_Info_create(&copy.info);
    fw_mpi_set_hints(&copy, labels->info);
    return copy.info;
}
