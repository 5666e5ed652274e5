/* MPI 3.1 for programs that run on Flitwise's simulated machines. docs/programs.md says what there
 * is. The calls are in mpi_calls.h, which is made from a table. */
#ifndef FLITWISE_MPI_H
#define FLITWISE_MPI_H

#include "mpi_constants.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLITWISE 1

/* A handle is the same number in C and in Fortran. */
typedef int MPI_Comm, MPI_Group, MPI_Datatype, MPI_Op, MPI_Request, MPI_Message, MPI_Info,
    MPI_Errhandler, MPI_Win, MPI_File, MPI_Fint;
typedef ptrdiff_t MPI_Aint;
typedef long long MPI_Offset, MPI_Count;

/* In Fortran it is an array of these integers. */
typedef struct MPI_Status {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int flitwise_is_cancelled;
    unsigned flitwise_bytes[2]; /* the low half first */
} MPI_Status;

typedef void MPI_User_function(void *in, void *in_out, int *count, MPI_Datatype *type);
typedef void MPI_Comm_errhandler_function(int *handle, int *code, ...);
typedef MPI_Comm_errhandler_function MPI_Win_errhandler_function, MPI_File_errhandler_function,
    MPI_Comm_errhandler_fn, MPI_Win_errhandler_fn, MPI_File_errhandler_fn, MPI_Handler_function;
typedef int MPI_Copy_function(int handle, int key, void *extra, void *old, void *place, int *flag);
typedef MPI_Copy_function MPI_Comm_copy_attr_function, MPI_Type_copy_attr_function,
    MPI_Win_copy_attr_function;
typedef int MPI_Delete_function(int handle, int key, void *attribute, void *extra);
typedef MPI_Delete_function MPI_Comm_delete_attr_function, MPI_Type_delete_attr_function,
    MPI_Win_delete_attr_function;
typedef int MPI_Grequest_query_function(void *extra, MPI_Status *status);
typedef int MPI_Grequest_free_function(void *extra);
typedef int MPI_Grequest_cancel_function(void *extra, int is_complete);

#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)
#define MPI_F_STATUS_IGNORE ((MPI_Fint *)0)
#define MPI_F_STATUSES_IGNORE ((MPI_Fint *)0)
#define MPI_UNWEIGHTED ((int *)4)
#define MPI_WEIGHTS_EMPTY ((int *)8)
#define MPI_ARGV_NULL ((char **)0)
#define MPI_ARGVS_NULL ((char ***)0)
#define MPI_ERRCODES_IGNORE ((int *)0)

MPI_Copy_function MPI_DUP_FN;
#define MPI_NULL_COPY_FN ((MPI_Copy_function *)0)
#define MPI_NULL_DELETE_FN ((MPI_Delete_function *)0)
#define MPI_COMM_DUP_FN MPI_DUP_FN
#define MPI_COMM_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_COMM_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_TYPE_DUP_FN MPI_DUP_FN
#define MPI_TYPE_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_TYPE_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_WIN_DUP_FN MPI_DUP_FN
#define MPI_WIN_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_WIN_NULL_DELETE_FN MPI_NULL_DELETE_FN

#include "mpi_calls.h"

double MPI_Wtime(void);
double MPI_Wtick(void);
double PMPI_Wtime(void);
double PMPI_Wtick(void);
int MPI_Pcontrol(int level, ...);
#define MPI_Aint_add(base, offset) ((MPI_Aint)(base) + (MPI_Aint)(offset))
#define MPI_Aint_diff(first, second) ((MPI_Aint)(first) - (MPI_Aint)(second))

#define FLITWISE_HANDLES(KIND) \
    KIND(Comm)                 \
    KIND(Group)                \
    KIND(Type) KIND(Op) KIND(Request) KIND(Message) KIND(Info) KIND(Errhandler) KIND(Win) KIND(File)
#define FLITWISE_CONVERSIONS(kind)                                            \
    int MPI_##kind##_c2f(int), MPI_##kind##_f2c(int), PMPI_##kind##_c2f(int), \
        PMPI_##kind##_f2c(int);
FLITWISE_HANDLES(FLITWISE_CONVERSIONS)

/* The rank computes for so long, or does so many operations at the machine's host.speed. */
void flitwise_compute(double seconds);
void flitwise_flops(double count);

/* The additions of Sokolov, "Implementation of MPI for apeNEXT". A count is of up to 64 words of
 * 16 bytes, and a peer is a rank on a neighbouring node. */
int MPI_APE_Send(const void *data, int count, int to);
int MPI_APE_Recv(void *data, int count, int from);
/* Each of these takes a rank, or nothing for the caller's own. */
#define MPI_GetNodeAbsX(...) flitwise_coordinate(0, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetNodeAbsY(...) flitwise_coordinate(1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetNodeAbsZ(...) flitwise_coordinate(2, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetNextNodeX(...) flitwise_neighbour(0, 1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetPrevNodeX(...) flitwise_neighbour(0, -1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetNextNodeY(...) flitwise_neighbour(1, 1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetPrevNodeY(...) flitwise_neighbour(1, -1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetNextNodeZ(...) flitwise_neighbour(2, 1, FLITWISE_RANK(__VA_ARGS__))
#define MPI_GetPrevNodeZ(...) flitwise_neighbour(2, -1, FLITWISE_RANK(__VA_ARGS__))
#define FLITWISE_RANK(...) (sizeof #__VA_ARGS__ > 1 ? __VA_ARGS__ + 0 : MPI_UNDEFINED)
int flitwise_coordinate(int dimension, int rank);
int flitwise_neighbour(int dimension, int step, int rank);

#ifdef __cplusplus
}
#endif

#endif
