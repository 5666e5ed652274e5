/* Entering and leaving a call, and what becomes of its errors. An error's code is its class. */
#include "mpi/library.h"

#include <stdio.h>
#include <string.h>

_Thread_local fw_mpi_call *fw_mpi_this_call;
_Thread_local bool fw_mpi_is_next_in_fortran;

typedef struct {
    int error_class;
    char text[MPI_MAX_ERROR_STRING];
} added_code;

/* Handlers are few and small, so none is ever freed. */
static FW_VECTOR(MPI_Comm_errhandler_function *) functions; /* from the first handle that is free */
static FW_VECTOR(added_code) added;                         /* from MPI_ERR_LASTCODE + 1 */
static struct {
    int code;
    char text[512];
} latest;

enum { FIRST_HANDLER = MPI_ERRORS_RETURN + 1 };

void fw_mpi_enter(fw_mpi_call *call, const char *name, MPI_Comm comm, MPI_Win win) {
    call->outer = fw_mpi_this_call;
    call->outer_name = fw_self.call;
    call->comm = comm;
    call->win = win;
    call->handler = MPI_ERRHANDLER_NULL;
    call->code = MPI_SUCCESS;
    call->is_fortran = fw_mpi_is_next_in_fortran;
    call->was_inside = fw_mpi_enter_quietly();
    fw_mpi_is_next_in_fortran = false;
    fw_mpi_this_call = call;
    fw_self.call = name;
}

int fw_mpi_return(fw_mpi_call *call) {
    fw_mpi_this_call = call->outer;
    if (call->outer)
        fw_self.call = call->outer_name;
    fw_mpi_leave(call->was_inside);
    if (call->handler >= FIRST_HANDLER)
        functions.items[call->handler - FIRST_HANDLER](call->win ? &call->win : &call->comm,
                                                       &(int){call->code});
    return call->code;
}

static MPI_Errhandler handler_of(fw_mpi_call *call) {
    if (!fw_mpi_labels_of_win(call->win))
        call->win = MPI_WIN_NULL;
    if (!fw_mpi_labels_of_comm(call->comm))
        call->comm = MPI_COMM_WORLD;
    return (call->win ? fw_mpi_labels_of_win(call->win) : fw_mpi_labels_of_comm(call->comm))
        ->handler;
}

_Noreturn void fw_mpi_fail(int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(latest.text, sizeof latest.text, format, arguments);
    va_end(arguments);
    latest.code = code;
    fw_mpi_call *call = fw_mpi_this_call;
    if (code == FW_MPI_FATAL || !call || (call->handler = handler_of(call)) <= MPI_ERRORS_ARE_FATAL)
        fw_mpi_stop("failed in %s: %s", fw_self.call, latest.text);
    call->code = code;
    siglongjmp(call->on_error, 1);
}

/* A predefined class's name, or the text that the program has added. */
static const char *text_of(int code) {
    static const char *const names[] = {
        [MPI_SUCCESS] = "no error",
#include "error_names.h"
    };
    if (code < 0 || code > fw_mpi_last_used_code())
        return "";
    return code > MPI_ERR_LASTCODE ? added.items[code - MPI_ERR_LASTCODE - 1].text : names[code];
}

void fw_MPI_Comm_call_errhandler(MPI_Comm comm, int code) {
    (void)comm;
    fw_mpi_call *call = fw_mpi_this_call;
    call->handler = handler_of(call);
    FW_MPI_REQUIRE(call->handler > MPI_ERRORS_ARE_FATAL, FW_MPI_FATAL, "it raised the error %d%s%s",
                   code, *text_of(code) ? ", " : "", text_of(code));
    if (call->handler >= FIRST_HANDLER)
        functions.items[call->handler - FIRST_HANDLER](call->win ? &call->win : &call->comm, &code);
    call->handler = MPI_ERRHANDLER_NULL;
}

void fw_MPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function,
                                   MPI_Errhandler *handler) {
    FW_MPI_REQUIRE(function, MPI_ERR_ARG, "the function is null");
    *handler = FIRST_HANDLER + (int)functions.count;
    FW_MPI_PUSH(functions, function);
}

void fw_mpi_check_handler(MPI_Errhandler handler) {
    FW_MPI_REQUIRE(handler > MPI_ERRHANDLER_NULL && handler < FIRST_HANDLER + (int)functions.count,
                   MPI_ERR_ARG, "the error handler is not valid");
}

void fw_MPI_Errhandler_free(MPI_Errhandler *handler) {
    fw_mpi_check_handler(*handler);
    *handler = MPI_ERRHANDLER_NULL;
}

int fw_mpi_last_used_code(void) {
    return MPI_ERR_LASTCODE + (int)added.count;
}

/* NULL for a predefined code. */
static added_code *added_as(int code) {
    FW_MPI_REQUIRE(code >= 0 && code <= fw_mpi_last_used_code(), MPI_ERR_ARG,
                   "%d is no code of error", code);
    return code > MPI_ERR_LASTCODE ? &added.items[code - MPI_ERR_LASTCODE - 1] : NULL;
}

void fw_MPI_Add_error_code(int error_class, int *code) {
    FW_MPI_PUSH(added, (added_code){.error_class = error_class});
    *code = fw_mpi_last_used_code();
}

void fw_MPI_Add_error_class(int *error_class) {
    fw_MPI_Add_error_code(fw_mpi_last_used_code() + 1, error_class);
}

void fw_MPI_Add_error_string(int code, const char *text) {
    added_code *own = added_as(code);
    FW_MPI_REQUIRE(own, MPI_ERR_ARG, "the code %d is predefined", code);
    snprintf(own->text, sizeof own->text, "%s", text);
}

void fw_MPI_Error_class(int code, int *error_class) {
    const added_code *own = added_as(code);
    *error_class = own ? own->error_class : code;
}

/* A code has the message of the rank's latest error, if that was of its class. */
void fw_MPI_Error_string(int code, char *text, int *length) {
    bool is_latest = !added_as(code) && code && code == latest.code;
    snprintf(text, MPI_MAX_ERROR_STRING, "%.*s", MPI_MAX_ERROR_STRING - 1,
             is_latest ? latest.text : text_of(code));
    *length = (int)strlen(text);
}
