/* The Fortran entry points, as gfortran calls them: a name in lower case with an underscore, each
 * argument by its address, and then the lengths of the texts. Handles, statuses and logicals need
 * no conversion. */
#include "mpi/library.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* no C calls these */

/* The common block of mpif-special.h. */
enum { IN_PLACE, UNWEIGHTED, WEIGHTS_EMPTY, PLACES = 17 };
_Alignas(64) int flitwise_places_[PLACES];

/* Any other of the block's members stands for a null pointer. */
static void *place_of(void *argument) {
    static void *const in_c[] = {MPI_IN_PLACE, MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY};
    size_t index = ((uintptr_t)argument - (uintptr_t)flitwise_places_) / sizeof(int);
    if (index >= PLACES)
        return argument;
    return index < FW_COUNT_OF(in_c) ? in_c[index] : NULL;
}

/* A text as C has it. `result` is NULL, or the Fortran text that takes it after the call. */
typedef struct {
    char *in_c, *result;
    size_t length;
} fortran_text;

enum { TEXT_ROOM = MPI_MAX_INFO_VAL + 1 };

static fortran_text without_blanks(const char *start, size_t length) {
    for (; length && *start == ' '; length--)
        start++;
    while (length && start[length - 1] == ' ')
        length--;
    return (fortran_text){.in_c = memcpy(fw_mpi_alloc(length + 1, 1), start, length)};
}

/* The room has no null character until a call writes to it. MPI_Info_get may not. */
static fortran_text room_for(char *result, size_t length) {
    char *room = memset(fw_mpi_alloc(TEXT_ROOM, 1), ' ', TEXT_ROOM);
    return (fortran_text){.in_c = room, .result = result, .length = length};
}

static void end_text(fortran_text *text) {
    if (text->result && memchr(text->in_c, 0, TEXT_ROOM)) {
        memset(text->result, ' ', text->length);
        memcpy(text->result, text->in_c, strnlen(text->in_c, text->length));
    }
    free(text->in_c);
}

typedef void procedure(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): these take types and lists */
#define TEXT_IN(name)                                             \
    __attribute__((cleanup(end_text))) fortran_text name##_text = \
        without_blanks(name, name##_length);
#define TEXT_OUT(name) \
    __attribute__((cleanup(end_text))) fortran_text name##_text = room_for(name, name##_length);

#define NOTHING(type, name) NULL
#define TEXT(type, name) name##_text.in_c
#define ADDRESS(type, name) *(void **)name
#define WORD(type, name) (void *)(intptr_t) * (int *)name
#define FUNCTION(type, name) (type) name
#define PLACE(type, name) place_of(name)
#define VALUE(type, name) *(type *)name

#define FW_FORTRAN(lower, name, parameters, texts, arguments) \
    void pmpi_##lower##_ parameters {                         \
        texts fw_mpi_is_next_in_fortran = true;               \
        *error = MPI_##name arguments;                        \
    }                                                         \
    __typeof__(pmpi_##lower##_) mpi_##lower##_ __attribute__((weak, alias("pmpi_" #lower "_")));
/* NOLINTEND(bugprone-macro-parentheses) */

#include "fortran_list.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define ALIAS(name, of) __typeof__(of) name __attribute__((weak, alias(#of)));

double pmpi_wtime_(void) {
    return MPI_Wtime();
}
ALIAS(mpi_wtime_, pmpi_wtime_)

double pmpi_wtick_(void) {
    return MPI_Wtick();
}
ALIAS(mpi_wtick_, pmpi_wtick_)

__attribute__((weak)) void mpi_pcontrol_(const int *level) {
    MPI_Pcontrol(*level);
}

MPI_Aint mpi_aint_add_(const MPI_Aint *base, const MPI_Aint *offset) {
    return MPI_Aint_add(*base, *offset);
}

MPI_Aint mpi_aint_diff_(const MPI_Aint *first, const MPI_Aint *second) {
    return MPI_Aint_diff(*first, *second);
}

/* The start of CFI_cdesc_t, which the Fortran standard fixes. */
typedef struct {
    void *base;
    size_t element_bytes;
} descriptor;

void flitwise_sizeof_(const descriptor *variable, int *size, int *error) {
    *size = (int)variable->element_bytes;
    *error = MPI_SUCCESS;
}

/* Its purpose is that the compiler cannot see what it does to the buffer. */
void mpi_f_sync_reg_(void *buffer) {
    (void)buffer;
}

void flitwise_compute_(const double *seconds) {
    flitwise_compute(*seconds);
}

void flitwise_flops_(const double *count) {
    flitwise_flops(*count);
}

/* The predefined callbacks of attributes. The library gives each value the room of an address, even
 * where the program takes it for a plain integer. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): MPI fixes them */
void mpi_dup_fn_(int *handle, int *key, void *extra, const MPI_Aint *old, MPI_Aint *copy, int *flag,
                 int *error) {
    *copy = *old;
    *flag = true;
    *error = MPI_SUCCESS;
}

void mpi_null_copy_fn_(int *handle, int *key, void *extra, void *old, void *copy, int *flag,
                       int *error) {
    *flag = false;
    *error = MPI_SUCCESS;
}

void mpi_null_delete_fn_(int *handle, int *key, void *attribute, void *extra, int *error) {
    *error = MPI_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

#define CALLBACKS(kind)                                  \
    ALIAS(mpi_##kind##_dup_fn_, mpi_dup_fn_)             \
    ALIAS(mpi_##kind##_null_copy_fn_, mpi_null_copy_fn_) \
    ALIAS(mpi_##kind##_null_delete_fn_, mpi_null_delete_fn_)
CALLBACKS(comm)
CALLBACKS(type)
CALLBACKS(win)
