/* Checks error handlers, attributes, info, names and the datatypes of MPI 2 and 3. */
#include "check.h"

static int raised, deleted;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type
static void note_error(MPI_Comm *comm, int *code, ...) {
    (void)comm;
    MPI_Error_class(*code, &raised);
}

static void errors_go_to_the_communicators_handler(void) {
    MPI_Comm copy;
    MPI_Errhandler handler;
    int error_class = 0;
    int two[2] = {1, 2};
    MPI_Comm_dup(W, &copy);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(two, 1, MPI_INT, n, 0, copy), &error_class);
    CHECK(error_class == MPI_ERR_RANK);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(MPI_ERR_TRUNCATE, text, &(int){0});
    CHECK(strstr(text, "MPI_ERR_TRUNCATE") != NULL);
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(copy, handler);
    MPI_Errhandler_free(&handler);
    CHECK(MPI_Send(two, -1, MPI_INT, 0, 0, copy) != MPI_SUCCESS && raised == MPI_ERR_COUNT);
    int one = 0;
    CHECK(
        MPI_Sendrecv(two, 1, MPI_INT, n, 0, &one, 1, MPI_INT, before, 0, copy, MPI_STATUS_IGNORE) &&
        raised == MPI_ERR_RANK);
    if (n > 1) {
        MPI_Send(two, 2, MPI_INT, after, 0, copy);
        CHECK(MPI_Recv(&one, 1, MPI_INT, before, 0, copy, MPI_STATUS_IGNORE) &&
              raised == MPI_ERR_TRUNCATE);
    }
    MPI_Comm_disconnect(&copy);
    CHECK(copy == MPI_COMM_NULL);
}

static int note_deletion(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    deleted += *(int *)value;
    return MPI_SUCCESS;
}

static void attributes_are_copied_and_deleted(void) {
    static int five = 5;
    int key = 0;
    int flag = 0;
    int *found = NULL;
    MPI_Comm first;
    MPI_Comm second;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &key, NULL);
    MPI_Comm_dup(W, &first);
    MPI_Comm_set_attr(first, key, &five);
    MPI_Comm_dup(first, &second);
    MPI_Comm_get_attr(second, key, (void *)&found, &flag);
    CHECK(flag && found == &five);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
    CHECK(deleted == 10);
    MPI_Comm_get_attr(W, MPI_TAG_UB, (void *)&found, &flag);
    CHECK(flag && *found >= 32767);
}

static void info_and_names_are_kept(void) {
    char text[MPI_MAX_OBJECT_NAME];
    int number = 0;
    MPI_Info info;
    MPI_Info copy;
    MPI_Info_create(&info);
    MPI_Info_set(info, "a", "first");
    MPI_Info_set(info, "b", "second");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(copy, "a");
    MPI_Info_get(copy, "b", sizeof text - 1, text, &number);
    CHECK(number && strcmp(text, "second") == 0);
    MPI_Info_get_nkeys(info, &number);
    CHECK(number == 2);
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
    MPI_Type_get_name(MPI_INTEGER, text, &number);
    CHECK(strcmp(text, "MPI_INTEGER") == 0 && number == 11);
}

/* Packs the type from the numbers 0, 1, 2 and so on, and frees it. */
static void check_picks(MPI_Datatype type, int count, const int *expected, MPI_Aint extent) {
    int numbers[64];
    int packed[64];
    int position = 0;
    MPI_Aint bounds[2];
    for (int i = 0; i < 64; i++)
        numbers[i] = i;
    MPI_Type_commit(&type);
    MPI_Pack(numbers, 1, type, packed, sizeof packed, &position, W);
    CHECK(position == count * (int)sizeof(int) && memcmp(packed, expected, (size_t)position) == 0);
    MPI_Type_get_extent(type, &bounds[0], &bounds[1]);
    CHECK(bounds[0] == 0 && bounds[1] == extent * (MPI_Aint)sizeof(int));
    MPI_Type_free(&type);
}

static void parts_of_arrays_pick_their_elements(void) {
    MPI_Datatype type;
    MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 2}, (int[]){1, 3}, MPI_ORDER_C, MPI_INT,
                             &type);
    check_picks(type, 4, (int[]){8, 9, 13, 14}, 20);
    MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 2}, (int[]){1, 3}, MPI_ORDER_FORTRAN,
                             MPI_INT, &type);
    check_picks(type, 4, (int[]){13, 14, 17, 18}, 20);
    MPI_Type_create_darray(
        4, 3, 2, (int[]){3, 7}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
        (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &type);
    check_picks(type, 3, (int[]){16, 17, 20}, 21);
}

static void a_part_of_an_item_counts_as_elements(void) {
    MPI_Datatype pair;
    MPI_Status status;
    int numbers[8] = {0};
    int counts[4];
    MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Sendrecv((int[]){1, 2, 3}, 3, MPI_INT, after, 0, numbers, 2, pair, before, 0, W, &status);
    MPI_Get_count(&status, pair, &counts[0]);
    MPI_Get_elements(&status, pair, &counts[1]);
    CHECK(counts[0] == MPI_UNDEFINED && counts[1] == 3 && numbers[2] == 2 && numbers[3] == 3);
    MPI_Type_get_envelope(pair, &counts[0], &counts[1], &counts[2], &counts[3]);
    CHECK(counts[0] == 3 && counts[1] == 0 && counts[2] == 1 && counts[3] == MPI_COMBINER_VECTOR);
    MPI_Type_free(&pair);
    unsigned char bytes[4];
    MPI_Aint position = 0;
    MPI_Pack_external("external32", &(int){0x01020304}, 1, MPI_INT, bytes, sizeof bytes, &position);
    CHECK(position == 4 && bytes[0] == 1 && bytes[3] == 4);
}

int main(void) {
    return run_checks((void (*const[])(void)){
        errors_go_to_the_communicators_handler, attributes_are_copied_and_deleted,
        info_and_names_are_kept, parts_of_arrays_pick_their_elements,
        a_part_of_an_item_counts_as_elements, NULL});
}
