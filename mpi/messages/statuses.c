/* Statuses, and the counts of items and of elements that follow from their bytes. */
#include "mpi/messages/requests.h"

#include <limits.h>
#include <string.h>

const MPI_Status fw_mpi_empty_status = {.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG};
const MPI_Status fw_mpi_status_of_nobody = {.MPI_SOURCE = MPI_PROC_NULL, .MPI_TAG = MPI_ANY_TAG};

static void set_bytes(MPI_Status *status, uint64_t bytes) {
    status->flitwise_bytes[0] = (unsigned)bytes;
    status->flitwise_bytes[1] = (unsigned)(bytes >> 32);
}

size_t fw_mpi_status_bytes(const MPI_Status *status) {
    FW_MPI_REQUIRE(status, MPI_ERR_ARG, "the status is one that is ignored");
    return (uint64_t)status->flitwise_bytes[1] << 32 | status->flitwise_bytes[0];
}

MPI_Status fw_mpi_message_status(const fw_mpi_message *message, size_t bytes) {
    MPI_Status status = {.MPI_SOURCE = message->source, .MPI_TAG = (int)message->envelope.tag};
    set_bytes(&status, bytes);
    return status;
}

void fw_mpi_give_status(MPI_Status *to, MPI_Status from) {
    if (!to)
        return;
    from.MPI_ERROR = to->MPI_ERROR;
    *to = from;
}

static int as_int(MPI_Count count) {
    return count <= INT_MAX ? (int)count : MPI_UNDEFINED;
}

void fw_MPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count) {
    size_t bytes = fw_mpi_status_bytes(status);
    size_t size = fw_mpi_type_of(type)->size;
    if (!size)
        *count = bytes ? MPI_UNDEFINED : 0;
    else
        *count = bytes % size ? MPI_UNDEFINED : as_int((MPI_Count)(bytes / size));
}

/* The start of a run of items, measured both ways. */
typedef struct {
    size_t bytes, elements;
} amount;

/* The whole elements at the start of a run of the type's items, up to a limit that is in bytes or
 * else in elements. */
static amount start_of(const fw_mpi_type *type, size_t limit, bool is_in_bytes) {
    if (!type->size)
        return (amount){0};
    amount each = {.bytes = type->size / type->repeats, .elements = type->elements / type->repeats};
    size_t whole = limit / (is_in_bytes ? each.bytes : each.elements);
    amount sum = {.bytes = whole * each.bytes, .elements = whole * each.elements};
    for (const fw_mpi_block *b = type->blocks.items; b < type->blocks.items + type->blocks.count;
         b++) {
        size_t left = limit - (is_in_bytes ? sum.bytes : sum.elements);
        size_t all = b->length * (is_in_bytes ? b->type->size : b->type->elements);
        amount part = start_of(b->type, FW_MIN(left, all), is_in_bytes);
        sum = (amount){.bytes = sum.bytes + part.bytes, .elements = sum.elements + part.elements};
        if (left <= all)
            break;
    }
    return sum;
}

void fw_MPI_Get_elements_x(const MPI_Status *status, MPI_Datatype type, MPI_Count *count) {
    size_t bytes = fw_mpi_status_bytes(status);
    amount found = start_of(fw_mpi_type_of(type), bytes, true);
    *count = found.bytes == bytes ? (MPI_Count)found.elements : MPI_UNDEFINED;
}

void fw_MPI_Get_elements(const MPI_Status *status, MPI_Datatype type, int *count) {
    MPI_Count all = 0;
    fw_MPI_Get_elements_x(status, type, &all);
    *count = as_int(all);
}

void fw_MPI_Status_set_elements_x(MPI_Status *status, MPI_Datatype type, MPI_Count count) {
    FW_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count %lld is negative", count);
    set_bytes(status, start_of(fw_mpi_type_of(type), (size_t)count, false).bytes);
}

void fw_MPI_Status_set_cancelled(MPI_Status *status, int flag) {
    status->flitwise_is_cancelled = flag != 0;
}

void fw_MPI_Test_cancelled(const MPI_Status *status, int *flag) {
    *flag = status->flitwise_is_cancelled;
}

void fw_MPI_Status_c2f(const MPI_Status *status, MPI_Fint *integers) {
    memcpy(integers, status, sizeof *status);
}

void fw_MPI_Status_f2c(const MPI_Fint *integers, MPI_Status *status) {
    memcpy(status, integers, sizeof *status);
}
