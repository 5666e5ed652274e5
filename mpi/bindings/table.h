/* The table of MPI's calls, calls.txt, as the generator holds it. */
#ifndef FW_MPI_BINDINGS_TABLE_H
#define FW_MPI_BINDINGS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum { FW_MOST_CALLS = 512, FW_MOST_PARAMETERS = 16, FW_LONGEST_LINE = 512 };

typedef enum { FW_ANY_TIME, FW_SUPPORTED, FW_C_ONLY, FW_ABSENT } fw_call_kind;

typedef enum { FW_IS_RECORDED, FW_IS_LOCAL, FW_IS_MISSED } fw_treatment;

/* "int ranges[][3]" has the type "int ", the name "ranges" and the suffix "[][3]". */
typedef struct {
    const char *type, *name, *suffix;
} fw_parameter;

typedef struct {
    const char *name;
    const char *implementation; /* the name of the call whose function does the work */
    fw_call_kind kind;
    fw_treatment treatment; /* by the recorder */
    bool is_blocking_form;  /* its implementation takes one more parameter */
    size_t count;
    fw_parameter parameters[FW_MOST_PARAMETERS];
} fw_table_call;

typedef struct {
    size_t count;
    fw_table_call calls[FW_MOST_CALLS];
} fw_call_table;

/* Ends the program at a fault in the table. */
const fw_call_table *fw_read_call_table(const char *path);

#endif
