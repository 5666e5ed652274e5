/* The attributes and the names of communicators, datatypes and windows. */
#include "mpi/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    MPI_Copy_function *copy;
    MPI_Delete_function *forget;
    void *extra;
    bool is_fortran; /* its callbacks take their arguments by address */
    bool is_freed;   /* by the program */
    unsigned users;  /* the program, and each attribute */
} keyval;

typedef struct fw_mpi_attribute {
    int key;
    void *value;
} attribute;

typedef void fortran_copy(int *handle, int *key, void **extra, void **old, void **copy, int *flag,
                          int *error);
typedef void fortran_delete(int *handle, int *key, void **value, void **extra, int *error);

static fw_mpi_handles keyvals = {
    .noun = "attribute's key", .code = MPI_ERR_KEYVAL, .first = MPI_WIN_MODEL + 1};

void fw_MPI_Comm_create_keyval(MPI_Copy_function *copy, MPI_Delete_function *forget, int *key,
                               void *extra) {
    keyval made = {.copy = copy,
                   .forget = forget,
                   .extra = extra,
                   .is_fortran = fw_mpi_this_call->is_fortran,
                   .users = 1};
    *key = fw_mpi_handle_for(&keyvals, fw_mpi_copy(&made, 1, sizeof made));
}

static void release(int key) {
    keyval *own = fw_mpi_item(&keyvals, key);
    if (--own->users == 0) {
        free(own);
        fw_mpi_forget(&keyvals, key);
    }
}

void fw_MPI_Comm_free_keyval(int *key) {
    keyval *own = fw_mpi_item(&keyvals, *key);
    if (!own->is_freed) {
        own->is_freed = true;
        release(*key);
    }
    *key = MPI_KEYVAL_INVALID;
}

int MPI_DUP_FN(int handle, int key, void *extra, void *old, void *place, int *flag) {
    (void)handle, (void)key, (void)extra;
    *(void **)place = old;
    *flag = true;
    return MPI_SUCCESS;
}

static attribute *find(const fw_mpi_labels *labels, int key) {
    for (size_t i = 0; i < labels->attributes.count; i++)
        if (labels->attributes.items[i].key == key)
            return &labels->attributes.items[i];
    return NULL;
}

static void check_callback(int code) {
    FW_MPI_REQUIRE(code == MPI_SUCCESS,
                   code > 0 && code <= fw_mpi_last_used_code() ? code : MPI_ERR_OTHER,
                   "an attribute's callback returned %d", code);
}

/* The callback may change the other attributes. */
void fw_mpi_delete_attribute(fw_mpi_labels *labels, int handle, int key) {
    keyval *k = fw_mpi_item(&keyvals, key);
    attribute *old = find(labels, key);
    if (!old)
        return;
    int code = MPI_SUCCESS;
    if (k->forget && k->is_fortran)
        ((fortran_delete *)(void (*)(void))k->forget)(&handle, &key, &(void *){old->value},
                                                      &k->extra, &code);
    else if (k->forget)
        code = k->forget(handle, key, old->value, k->extra);
    check_callback(code);
    if (!(old = find(labels, key)))
        return;
    memmove(old, old + 1,
            (size_t)(labels->attributes.items + --labels->attributes.count - old) * sizeof *old);
    release(key);
}

void fw_mpi_set_attribute(fw_mpi_labels *labels, int handle, int key, void *value) {
    keyval *k = fw_mpi_item(&keyvals, key);
    k->users++;
    fw_mpi_delete_attribute(labels, handle, key);
    FW_MPI_PUSH(labels->attributes, (attribute){.key = key, .value = value});
}

void fw_mpi_get_attribute(const fw_mpi_labels *labels, int key, void *place, int *flag) {
    if (key <= MPI_KEYVAL_INVALID || key >= keyvals.first)
        fw_mpi_item(&keyvals, key);
    const attribute *found = find(labels, key);
    *flag = found != NULL;
    if (found)
        *(void **)place = found->value;
}

void fw_mpi_give_integer(const int *integer, void *place, int *flag) {
    *(MPI_Aint *)place = fw_mpi_this_call->is_fortran ? *integer : (MPI_Aint)integer;
    *flag = true;
}

void fw_mpi_copy_attributes(const fw_mpi_labels *from, int handle, fw_mpi_labels *to) {
    for (size_t i = 0; i < from->attributes.count; i++) {
        attribute old = from->attributes.items[i];
        keyval *k = fw_mpi_item(&keyvals, old.key);
        void *value = NULL;
        int flag = false;
        int code = MPI_SUCCESS;
        if (k->copy && k->is_fortran)
            ((fortran_copy *)(void (*)(void))k->copy)(&handle, &old.key, &k->extra, &old.value,
                                                      &value, &flag, &code);
        else if (k->copy)
            code = k->copy(handle, old.key, k->extra, old.value, &value, &flag);
        check_callback(code);
        if (flag)
            fw_mpi_set_attribute(to, handle, old.key, value);
    }
}

void fw_MPI_Keyval_create(MPI_Copy_function *copy, MPI_Delete_function *forget, int *key,
                          void *word) {
    fw_MPI_Comm_create_keyval(copy, forget, key, word);
}

/* In Fortran this old call gives a plain integer. */
void fw_MPI_Attr_get(MPI_Comm comm, int key, void *place, int *flag) {
    MPI_Aint value = 0;
    bool is_fortran = fw_mpi_this_call->is_fortran;
    fw_MPI_Comm_get_attr(comm, key, is_fortran ? &value : place, flag);
    if (is_fortran && *flag)
        *(int *)place = (int)value;
}

void fw_mpi_set_name(fw_mpi_labels *labels, const char *name) {
    free(labels->name);
    labels->name = fw_mpi_alloc(MPI_MAX_OBJECT_NAME, 1);
    strncpy(labels->name, name, MPI_MAX_OBJECT_NAME - 1);
}

void fw_mpi_get_name(const fw_mpi_labels *labels, char *name, int *length) {
    *length = sprintf(name, "%s", labels->name ? labels->name : "");
}

void fw_mpi_clear_labels(fw_mpi_labels *labels, int handle) {
    while (labels->attributes.count)
        fw_mpi_delete_attribute(labels, handle,
                                labels->attributes.items[labels->attributes.count - 1].key);
    free(labels->attributes.items);
    free(labels->name);
    if (labels->info != MPI_INFO_NULL)
        fw_MPI_Info_free(&labels->info);
    *labels = (fw_mpi_labels){.handler = labels->handler};
}
