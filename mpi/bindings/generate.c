/* Makes the files that follow from the table of calls and from the constants. The build runs it as
 *
 *     generate calls.txt mpi_constants.h FOLDER
 *
 * call_list.h has a use of a macro for each call, which the file that includes it defines:
 *
 *     FW_CALL(KIND, name, (parameters), (arguments), implementation, (its arguments), comm, win)
 *
 * fortran_list.h is alike, and fortran.c describes its macros. So is recorder_list.h, for
 * recorder/wrappers.c. */
#include "mpi/bindings/table.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EACH_CALL(call, table)                                                                   \
    for (const fw_table_call *(call) = (table)->calls; (call) < (table)->calls + (table)->count; \
         (call)++)
#define EACH_PARAMETER(p, call)                                                                  \
    for (const fw_parameter *(p) = (call)->parameters; (p) < (call)->parameters + (call)->count; \
         (p)++)

static bool is(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

static void print_parameters(const fw_table_call *call) {
    printf("(%s", call->count ? "" : "void");
    EACH_PARAMETER(p, call)
    printf("%s%s%s%s", p == call->parameters ? "" : ", ", p->type, p->name, p->suffix);
    printf(")");
}

static void print_arguments(const fw_table_call *call, const char *more) {
    printf("(");
    EACH_PARAMETER(p, call)
    printf("%s%s", p == call->parameters ? "" : ", ", p->name);
    printf("%s)", more);
}

static void print_prototype(const char *start, const fw_table_call *call) {
    printf("%s%s", start, call->name);
    print_parameters(call);
    printf(";\n");
}

static void print_public_calls(const fw_call_table *table) {
    EACH_CALL(call, table) {
        print_prototype("int MPI_", call);
        print_prototype("int PMPI_", call);
    }
}

static void print_implementations(const fw_call_table *table) {
    EACH_CALL(call, table)
    if (call->kind != FW_ABSENT && is(call->name, call->implementation))
        print_prototype("void fw_MPI_", call);
}

static const char *first_of_type(const fw_table_call *call, const char *type) {
    EACH_PARAMETER(p, call)
    if (is(p->type, type))
        return p->name;
    return "0";
}

static void print_call_list(const fw_call_table *table) {
    static const char *const kinds[] = {"ANY_TIME", "SUPPORTED", "SUPPORTED", "ABSENT"};
    EACH_CALL(call, table) {
        printf("FW_CALL(%s, %s, ", kinds[call->kind], call->name);
        print_parameters(call);
        printf(", ");
        print_arguments(call, "");
        printf(", %s, ", call->implementation);
        print_arguments(call, call->is_blocking_form ? ", NULL" : "");
        printf(", %s, %s)\n", first_of_type(call, "MPI_Comm "), first_of_type(call, "MPI_Win "));
    }
}

static bool is_left_out_of_fortran(const fw_parameter *p) {
    return is(p->name, "argc") || is(p->name, "argv");
}

static bool is_text(const fw_parameter *p) {
    return is(p->type, "const char *") || is(p->type, "char *");
}

static bool is_buffer(const fw_parameter *p) {
    return strstr(p->type, "void *");
}

/* MPI 4 gives a call that has a buffer a twin for large counts, which the recorder misses. */
static void print_recorder_entry(const fw_table_call *call) {
    if (call->treatment == FW_IS_MISSED) {
        printf("FW_MISSED(%s)\n", call->name);
    } else {
        printf("%s(%s, %s, ", call->is_blocking_form ? "FW_BLOCKING_FORM" : "FW_RECORDED",
               call->name, call->implementation);
        print_parameters(call);
        printf(", ");
        print_arguments(call, "");
        printf(")\n");
    }
    bool has_buffer = false;
    EACH_PARAMETER(p, call)
    has_buffer |= is_buffer(p);
    if (has_buffer)
        printf("FW_MISSED(%s_c)\n", call->name);
}

static void print_recorder_list(const fw_call_table *table) {
    EACH_CALL(call, table)
    if (call->treatment != FW_IS_LOCAL)
        print_recorder_entry(call);
}

/* The macro of fortran.c that makes a C argument of a Fortran one. */
static const char *conversion_of(const fw_parameter *p) {
    if (is_left_out_of_fortran(p))
        return "NOTHING";
    if (is_text(p))
        return "TEXT";
    if (is(p->name, "attribute") || is(p->name, "extra"))
        return "ADDRESS";
    if (is(p->name, "word"))
        return "WORD";
    if (strstr(p->type, "_function"))
        return "FUNCTION";
    return strchr(p->type, '*') || *p->suffix ? "PLACE" : "VALUE";
}

static void print_in_lower_case(const char *text) {
    while (*text)
        putchar(tolower((unsigned char)*text++));
}

static void print_fortran_entry(const fw_table_call *call) {
    printf("FW_FORTRAN(");
    print_in_lower_case(call->name);
    printf(", %s, (", call->name);
    EACH_PARAMETER(p, call)
    if (!is_left_out_of_fortran(p))
        printf(is(conversion_of(p), "FUNCTION") ? "procedure *%s, " : "void *%s, ", p->name);
    printf("int *error");
    EACH_PARAMETER(p, call)
    if (is_text(p))
        printf(", size_t %s_length", p->name);
    printf("), ");
    EACH_PARAMETER(p, call)
    if (is_text(p))
        printf("%s(%s) ", is(p->type, "char *") ? "TEXT_OUT" : "TEXT_IN", p->name);
    printf(", (");
    EACH_PARAMETER(p, call)
    printf("%s%s(%s, %s)", p == call->parameters ? "" : ", ", conversion_of(p), p->type, p->name);
    printf("))\n");
}

static void print_fortran_list(const fw_call_table *table) {
    EACH_CALL(call, table)
    if (call->kind != FW_C_ONLY)
        print_fortran_entry(call);
}

/* A call with buffers of any type needs an interface, or the compiler would refuse a file that
 * passes it two types. No interface checks its arguments. */
static bool needs_interface(const fw_table_call *call) {
    bool has_buffer = false;
    EACH_PARAMETER(p, call) {
        if (is_text(p) || is(conversion_of(p), "FUNCTION"))
            return false;
        has_buffer |= is_buffer(p);
    }
    return has_buffer;
}

static void print_interface(const fw_table_call *call) {
    printf("  interface\n    subroutine MPI_%s( &\n", call->name);
    EACH_PARAMETER(p, call)
    printf("        %s, &\n", p->name);
    printf("        ierror)\n      integer :: ierror\n");
    EACH_PARAMETER(p, call)
    printf("      !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n      type(*), dimension(*) :: %s\n",
           p->name, p->name);
    printf("    end subroutine\n  end interface\n");
}

/* The two calls that only Fortran has. MPI_Sizeof gets its argument's C descriptor. */
static void print_fortran_only_calls(void) {
    printf("  interface\n"
           "    subroutine MPI_Sizeof(x, size, ierror) bind(C, name='flitwise_sizeof_')\n"
           "      use iso_c_binding, only: c_int\n"
           "      type(*), dimension(..), intent(in) :: x\n"
           "      integer(c_int), intent(out) :: size, ierror\n"
           "    end subroutine\n"
           "    subroutine MPI_F_sync_reg(buf)\n"
           "      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf\n"
           "      type(*), dimension(*) :: buf\n"
           "    end subroutine\n"
           "  end interface\n");
}

static void print_module(const fw_call_table *table) {
    printf("module mpi\n  implicit none\n  include 'mpif.h'\n");
    EACH_CALL(call, table) {
        if (call->kind != FW_C_ONLY && needs_interface(call))
            print_interface(call);
        else if (call->kind != FW_C_ONLY)
            printf("  external MPI_%s\n", call->name);
    }
    print_fortran_only_calls();
    printf("end module\n");
}

/* Each line is good in both fixed and free form. */
static void print_fortran_constants(FILE *constants) {
    for (char line[FW_LONGEST_LINE]; fgets(line, sizeof line, constants);) {
        char name[FW_LONGEST_LINE];
        char value[FW_LONGEST_LINE];
        if (sscanf(line, "#define MPI_%s %s", name, value) == 2)
            printf("      integer, parameter :: MPI_%s = %s\n", name, value);
    }
    printf("      include 'mpif-special.h'\n");
}

static void print_error_names(FILE *constants) {
    char name[FW_LONGEST_LINE];
    for (char line[FW_LONGEST_LINE]; fgets(line, sizeof line, constants);)
        if (sscanf(line, "#define MPI_ERR_%s", name) == 1)
            printf("[MPI_ERR_%s] = \"MPI_ERR_%s\",\n", name, name);
}

static void start_file(const char *name, const char *comment, const char *end) {
    if (!freopen(name, "w", stdout))
        err(EXIT_FAILURE, "%s", name);
    printf("%s Made by Flitwise's mpi/bindings/generate.c.%s\n", comment, end);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(const fw_call_table *table);
    } headers[] = {{.name = "include/mpi_calls.h", .print = print_public_calls},
                   {.name = "implementations.h", .print = print_implementations},
                   {.name = "call_list.h", .print = print_call_list},
                   {.name = "recorder_list.h", .print = print_recorder_list},
                   {.name = "fortran_list.h", .print = print_fortran_list}};
    if (argc != 4)
        errx(EXIT_FAILURE, "give the table, the constants and a folder");
    const fw_call_table *table = fw_read_call_table(argv[1]);
    FILE *constants = fopen(argv[2], "r");
    if (!constants || chdir(argv[3]) != 0)
        err(EXIT_FAILURE, "%s", argv[constants ? 3 : 2]);
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        start_file(headers[i].name, "/*", " */");
        headers[i].print(table);
    }
    start_file("include/mpif.h", "!", "");
    print_fortran_constants(constants);
    if (fseek(constants, 0, SEEK_SET) != 0)
        err(EXIT_FAILURE, "%s", argv[2]);
    start_file("error_names.h", "/*", " */");
    print_error_names(constants);
    fclose(constants);
    start_file("mpi.f90", "!", "");
    print_module(table);
    return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
