/* MPI for programs that run on Flitwise's simulated machines. docs/programs.md says what there is.
 * Every error ends the run, so each call that returns gives MPI_SUCCESS. */
#ifndef FLITWISE_MPI_H
#define FLITWISE_MPI_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLITWISE 1
#define MPI_VERSION 1
#define MPI_SUBVERSION 3

typedef int MPI_Comm, MPI_Group, MPI_Datatype, MPI_Op, MPI_Request;
typedef ptrdiff_t MPI_Aint;
typedef void MPI_User_function(void *in, void *in_out, int *count, MPI_Datatype *type);

typedef struct MPI_Status {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    size_t flitwise_bytes;
} MPI_Status;

/* These are here only so that a program which needs more gets as far as the linker, which names
 * the calls that are missing. */
typedef int MPI_Win, MPI_File, MPI_Info, MPI_Errhandler, MPI_Message, MPI_Fint;
typedef long long MPI_Offset, MPI_Count;
enum {
    MPI_INFO_NULL,
    MPI_ERRORS_ARE_FATAL,
    MPI_ERRORS_RETURN,
    MPI_LOCK_EXCLUSIVE,
    MPI_LOCK_SHARED,
    MPI_COMM_TYPE_SHARED,
    MPI_MODE_CREATE,
    MPI_MODE_RDONLY,
    MPI_MODE_WRONLY,
    MPI_MODE_RDWR,
    MPI_ORDER_C,
    MPI_ORDER_FORTRAN,
    MPI_TAG_UB
};
#define MPI_ARGV_NULL ((char **)0)
#define MPI_ERRCODES_IGNORE ((int *)0)

enum {
    MPI_SUCCESS,
    MPI_ERR_BUFFER,
    MPI_ERR_COUNT,
    MPI_ERR_TYPE,
    MPI_ERR_TAG,
    MPI_ERR_COMM,
    MPI_ERR_RANK,
    MPI_ERR_ROOT,
    MPI_ERR_OP,
    MPI_ERR_TOPOLOGY,
    MPI_ERR_ARG,
    MPI_ERR_UNKNOWN,
    MPI_ERR_TRUNCATE,
    MPI_ERR_OTHER
};
enum { MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE };
enum { MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL };
enum { MPI_COMM_NULL, MPI_COMM_WORLD, MPI_COMM_SELF };
enum {
    MPI_OP_NULL,
    MPI_SUM,
    MPI_PROD,
    MPI_MAX,
    MPI_MIN,
    MPI_LAND,
    MPI_LOR,
    MPI_LXOR,
    MPI_BAND,
    MPI_BOR,
    MPI_BXOR,
    MPI_MAXLOC,
    MPI_MINLOC
};

/* Each basic datatype, with its C type and what operations it takes. */
#define FLITWISE_DATATYPES(TYPE)                              \
    TYPE(MPI_CHAR, char, CHARACTER)                           \
    TYPE(MPI_SIGNED_CHAR, signed char, CHARACTER)             \
    TYPE(MPI_UNSIGNED_CHAR, unsigned char, CHARACTER)         \
    TYPE(MPI_PACKED, char, CHARACTER)                         \
    TYPE(MPI_BYTE, unsigned char, INTEGER)                    \
    TYPE(MPI_SHORT, short, INTEGER)                           \
    TYPE(MPI_UNSIGNED_SHORT, unsigned short, INTEGER)         \
    TYPE(MPI_INT, int, INTEGER)                               \
    TYPE(MPI_UNSIGNED, unsigned, INTEGER)                     \
    TYPE(MPI_LONG, long, INTEGER)                             \
    TYPE(MPI_UNSIGNED_LONG, unsigned long, INTEGER)           \
    TYPE(MPI_LONG_LONG, long long, INTEGER)                   \
    TYPE(MPI_UNSIGNED_LONG_LONG, unsigned long long, INTEGER) \
    TYPE(MPI_INT8_T, int8_t, INTEGER)                         \
    TYPE(MPI_INT16_T, int16_t, INTEGER)                       \
    TYPE(MPI_INT32_T, int32_t, INTEGER)                       \
    TYPE(MPI_INT64_T, int64_t, INTEGER)                       \
    TYPE(MPI_UINT8_T, uint8_t, INTEGER)                       \
    TYPE(MPI_UINT16_T, uint16_t, INTEGER)                     \
    TYPE(MPI_UINT32_T, uint32_t, INTEGER)                     \
    TYPE(MPI_UINT64_T, uint64_t, INTEGER)                     \
    TYPE(MPI_C_BOOL, unsigned char, INTEGER)                  \
    TYPE(MPI_FLOAT, float, REAL)                              \
    TYPE(MPI_DOUBLE, double, REAL)                            \
    TYPE(MPI_LONG_DOUBLE, long double, REAL)                  \
    TYPE(MPI_C_FLOAT_COMPLEX, float _Complex, COMPLEX)        \
    TYPE(MPI_C_DOUBLE_COMPLEX, double _Complex, COMPLEX)      \
    TYPE(MPI_FLOAT_INT, float, PAIR)                          \
    TYPE(MPI_DOUBLE_INT, double, PAIR)                        \
    TYPE(MPI_LONG_INT, long, PAIR)                            \
    TYPE(MPI_2INT, int, PAIR)                                 \
    TYPE(MPI_SHORT_INT, short, PAIR)                          \
    TYPE(MPI_LONG_DOUBLE_INT, long double, PAIR)
#define FLITWISE_ENUMERATOR(name, type, family) name,
enum { MPI_DATATYPE_NULL, FLITWISE_DATATYPES(FLITWISE_ENUMERATOR) FLITWISE_FIRST_DERIVED };
#define MPI_LONG_LONG_INT MPI_LONG_LONG
#define MPI_INTEGER MPI_INT
#define MPI_LOGICAL MPI_INT
#define MPI_REAL MPI_FLOAT
#define MPI_DOUBLE_PRECISION MPI_DOUBLE
#define MPI_COMPLEX MPI_C_FLOAT_COMPLEX
#define MPI_DOUBLE_COMPLEX MPI_C_DOUBLE_COMPLEX

#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-1)
#define MPI_PROC_NULL (-2)
#define MPI_UNDEFINED (-32766)
#define MPI_GROUP_NULL 0
#define MPI_GROUP_EMPTY 1
#define MPI_REQUEST_NULL 0
#define MPI_BSEND_OVERHEAD 128
#define MPI_MAX_PROCESSOR_NAME 256
#define MPI_MAX_ERROR_STRING 256
#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)

/* The rank computes for so long, or does so many operations at the machine's host.speed. */
void flitwise_compute(double seconds);
void flitwise_flops(double count);

int MPI_Init(int *argc, char ***argv);
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int MPI_Initialized(int *flag);
int MPI_Finalize(void);
int MPI_Finalized(int *flag);
int MPI_Abort(MPI_Comm comm, int code);
int MPI_Get_version(int *version, int *subversion);
int MPI_Get_processor_name(char *name, int *length);
int MPI_Error_string(int code, char *text, int *length);
double MPI_Wtime(void);
double MPI_Wtick(void);

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
int MPI_Ssend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
int MPI_Bsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
int MPI_Rsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request);
int MPI_Issend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request);
int MPI_Ibsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request);
int MPI_Irsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request);
int MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status);
int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request);
int MPI_Send_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request *request);
int MPI_Ssend_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request *request);
int MPI_Bsend_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request *request);
int MPI_Rsend_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request *request);
int MPI_Recv_init(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Request *request);
int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void *in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status *status);
int MPI_Sendrecv_replace(void *data, int count, MPI_Datatype type, int to, int out_tag, int from,
                         int in_tag, MPI_Comm comm, MPI_Status *status);
int MPI_Buffer_attach(void *buffer, int size);
int MPI_Buffer_detach(void *buffer, int *size);
int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status *status);
int MPI_Iprobe(int from, int tag, MPI_Comm comm, int *flag, MPI_Status *status);
int MPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count);

int MPI_Start(const MPI_Request *request);
int MPI_Startall(int count, const MPI_Request *requests);
int MPI_Wait(MPI_Request *request, MPI_Status *status);
int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses);
int MPI_Waitany(int count, MPI_Request *requests, int *index, MPI_Status *status);
int MPI_Waitsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses);
int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status);
int MPI_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses);
int MPI_Testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status);
int MPI_Testsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses);
int MPI_Request_free(MPI_Request *request);

int MPI_Barrier(MPI_Comm comm);
int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm);
int MPI_Gather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
               MPI_Datatype in_type, int root, MPI_Comm comm);
int MPI_Gatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                const int *in_counts, const int *in_places, MPI_Datatype in_type, int root,
                MPI_Comm comm);
int MPI_Scatter(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                MPI_Datatype in_type, int root, MPI_Comm comm);
int MPI_Scatterv(const void *out, const int *out_counts, const int *out_places,
                 MPI_Datatype out_type, void *in, int in_count, MPI_Datatype in_type, int root,
                 MPI_Comm comm);
int MPI_Allgather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                  MPI_Datatype in_type, MPI_Comm comm);
int MPI_Allgatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                   const int *in_counts, const int *in_places, MPI_Datatype in_type, MPI_Comm comm);
int MPI_Alltoall(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm);
int MPI_Alltoallv(const void *out, const int *out_counts, const int *out_places,
                  MPI_Datatype out_type, void *in, const int *in_counts, const int *in_places,
                  MPI_Datatype in_type, MPI_Comm comm);
int MPI_Reduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm);
int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm);
int MPI_Reduce_scatter(const void *out, void *in, const int *counts, MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm);
int MPI_Reduce_scatter_block(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm);
int MPI_Scan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Exscan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Op_create(MPI_User_function *function, int commutes, MPI_Op *op);
int MPI_Op_free(MPI_Op *op);

int MPI_Comm_rank(MPI_Comm comm, int *rank);
int MPI_Comm_size(MPI_Comm comm, int *size);
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made);
int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *made);
int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made);
int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made);
int MPI_Comm_compare(MPI_Comm a, MPI_Comm b, int *result);
int MPI_Comm_free(MPI_Comm *comm);
int MPI_Comm_group(MPI_Comm comm, MPI_Group *group);
int MPI_Group_rank(MPI_Group group, int *rank);
int MPI_Group_size(MPI_Group group, int *size);
int MPI_Group_incl(MPI_Group group, int count, const int *ranks, MPI_Group *made);
int MPI_Group_excl(MPI_Group group, int count, const int *ranks, MPI_Group *made);
int MPI_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                              int *translated);
int MPI_Group_union(MPI_Group a, MPI_Group b, MPI_Group *made);
int MPI_Group_intersection(MPI_Group a, MPI_Group b, MPI_Group *made);
int MPI_Group_difference(MPI_Group a, MPI_Group b, MPI_Group *made);
int MPI_Group_compare(MPI_Group a, MPI_Group b, int *result);
int MPI_Group_free(MPI_Group *group);

int MPI_Dims_create(int ranks, int count, int *sides);
int MPI_Cart_create(MPI_Comm comm, int count, const int *sides, const int *periodic, int reorder,
                    MPI_Comm *made);
int MPI_Cart_sub(MPI_Comm comm, const int *kept, MPI_Comm *made);
int MPI_Cart_get(MPI_Comm comm, int count, int *sides, int *periodic, int *coordinates);
int MPI_Cartdim_get(MPI_Comm comm, int *count);
int MPI_Cart_coords(MPI_Comm comm, int rank, int count, int *coordinates);
int MPI_Cart_rank(MPI_Comm comm, const int *coordinates, int *rank);
int MPI_Cart_shift(MPI_Comm comm, int dimension, int distance, int *from, int *to);

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *made);
int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype *made);
int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                            MPI_Datatype *made);
int MPI_Type_indexed(int count, const int *lengths, const int *places, MPI_Datatype old,
                     MPI_Datatype *made);
int MPI_Type_create_hindexed(int count, const int *lengths, const MPI_Aint *offsets,
                             MPI_Datatype old, MPI_Datatype *made);
int MPI_Type_create_struct(int count, const int *lengths, const MPI_Aint *offsets,
                           const MPI_Datatype *olds, MPI_Datatype *made);
int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent, MPI_Datatype *made);
int MPI_Type_commit(const MPI_Datatype *type);
int MPI_Type_free(MPI_Datatype *type);
int MPI_Type_size(MPI_Datatype type, int *size);
int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent);
int MPI_Type_extent(MPI_Datatype type, MPI_Aint *extent);
int MPI_Get_address(const void *location, MPI_Aint *address);
int MPI_Pack(const void *data, int count, MPI_Datatype type, void *packed, int size, int *position,
             MPI_Comm comm);
int MPI_Unpack(const void *packed, int size, int *position, void *data, int count,
               MPI_Datatype type, MPI_Comm comm);
int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int *size);
#define MPI_Type_hvector MPI_Type_create_hvector
#define MPI_Type_hindexed MPI_Type_create_hindexed
#define MPI_Type_struct MPI_Type_create_struct
#define MPI_Address MPI_Get_address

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
