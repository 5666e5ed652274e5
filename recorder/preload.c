/* The library that is preloaded. It links no MPI, so it is harmless in launchers and shells. At a
 * process's first call it sees which MPI is there, and loads the recorder that was built for it.
 *
 * Each call has both its MPI_ and its PMPI_ name here, because Fortran bindings call either. */
#include "recorder/preload.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *mpi, *recorder;

/* The program may have opened its MPI privately, as Python does, so every object is asked. */
static void *open_mpi_library(void) {
    struct link_map *object = NULL;
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &object);
    for (Dl_info place; object; object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = handle ? dlsym(handle, "PMPI_Get_library_version") : NULL;
        if (symbol && dladdr(symbol, &place))
            return dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    }
    return NULL;
}

/* Each of these symbols is part of one family's binary interface. */
static const char *family(void) {
    if (dlsym(mpi, "ompi_mpi_comm_world"))
        return "openmpi";
    return dlsym(mpi, "MPIR_Dup_fn") ? "mpich" : NULL;
}

static _Noreturn void fail(const char *fault, const char *detail) {
    (void)fprintf(stderr, "flitwise-record: %s%s\n", fault, detail);
    _Exit(2);
}

static void load(void) {
    Dl_info self;
    char path[PATH_MAX];
    if (!(mpi = open_mpi_library()) || !family() || !dladdr(&mpi, &self))
        fail("the program's MPI is neither Open MPI nor MPICH; link it with one of them", "");
    int stem = (int)(strlen(self.dli_fname) - strlen(".so"));
    (void)snprintf(path, sizeof path, "%.*s-%s.so", stem, self.dli_fname, family());
    if (!(recorder = dlopen(path, RTLD_LAZY)))
        fail("there is no recorder for the program's MPI; build Flitwise with that MPI's mpicc on "
             "the PATH: ",
             dlerror());
}

static fw_function find(_Atomic fw_function *known, void *const *library, const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    fw_function function = *known;
    if (function)
        return function;
    pthread_once(&once, load);
    void *symbol = dlsym(*library, name);
    if (!symbol)
        fail("cannot find ", name);
    memcpy(&function, &symbol, sizeof symbol);
    *known = function;
    return function;
}

fw_function fw_real(_Atomic fw_function *known, const char *name) {
    return find(known, &mpi, name);
}

typedef int any_call FW_WORDS;

#define FW_MISSED(name)                                                                \
    any_call PMPI_##name;                                                              \
    int PMPI_##name FW_WORDS {                                                         \
        static _Atomic fw_function known;                                              \
        return ((any_call *)find(&known, &recorder, "fw_record_" #name))FW_SAME_WORDS; \
    }                                                                                  \
    any_call MPI_##name __attribute__((alias("PMPI_" #name)));
#define FW_RECORDED(name, ...) FW_MISSED(name)
#define FW_BLOCKING_FORM(name, ...) FW_MISSED(name)
#include "recorder_list.h"
