/* Notes what the program reads, so that its result is not used again after any of that has changed.
 * Each stand-in here calls the C library's function once it has written its note. */
#include "mpi/rank.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct {
    pthread_mutex_t lock;
    void *noted; /* a tree of texts: the kind's letter, and then the name */
} notebook;

/* Shared by the ranks. NULL until the program itself runs. */
static notebook *book;
static _Thread_local bool is_noting;

void fw_mpi_watch_inputs(void) {
    fcntl(FW_IPC_NOTES, F_SETFD, FD_CLOEXEC);
    book = fw_mpi_alloc(1, sizeof *book);
    pthread_mutex_init(&book->lock, NULL);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

static void write_note(fw_input_kind kind, const char *folder, const char *name) {
    char *text = NULL;
    int length = asprintf(&text, "%c%s%s%s", kind, folder, *folder ? "/" : "", name);
    if (length < 0)
        fw_mpi_fail(FW_MPI_FATAL, "there is no memory left");
    fw_mpi_enter_shared();
    pthread_mutex_lock(&book->lock);
    char **found = tsearch(text, &book->noted, compare_texts);
    bool is_new = !found || *found == text;
    pthread_mutex_unlock(&book->lock);
    fw_mpi_leave_shared();
    if (!is_new) {
        free(text);
        return;
    }
    fw_ipc_note note = {.stamp = fw_input_is_file(kind) ? fw_ipc_stamp(kind, text + 1) : 0,
                        .text = (uint64_t)length + 1};
    struct iovec parts[] = {{.iov_base = &note, .iov_len = sizeof note},
                            {.iov_base = text, .iov_len = note.text}};
    if (writev(FW_IPC_NOTES, parts, 2) != (ssize_t)(sizeof note + note.text))
        fw_mpi_stop("cannot note that it reads %s: %s", name, strerror(errno));
}

/* A relative path starts from the folder that is open as `base`. */
static void note_at(fw_input_kind kind, int base, const char *name) {
    if (!book || is_noting || !name)
        return;
    int error = errno;
    is_noting = true;
    char *folder = NULL;
    bool is_relative = fw_input_is_file(kind) && *name != '/';
    if (is_relative) {
        char link[64];
        snprintf(link, sizeof link, "/proc/self/fd/%d", base);
        folder = base == AT_FDCWD ? getcwd(NULL, 0) : canonicalize_file_name(link);
    }
    if (is_relative && !folder)
        write_note(FW_INPUT_UNKNOWN, "", "");
    else
        write_note(kind, folder ? folder : "", name);
    free(folder);
    is_noting = false;
    errno = error;
}

void fw_mpi_note_input(fw_input_kind kind, const char *name) {
    note_at(kind, AT_FDCWD, name);
}

/* The ranks share the files, so each must come to them at its simulated time. Otherwise a rank that
 * sleeps until another has made a file would never end its turn. */
static void note_access(fw_input_kind kind, int base, const char *path) {
    if (fw_is_rank_thread && !fw_self.is_inside) {
        bool was_inside = fw_mpi_enter_quietly();
        fw_mpi_catch_up();
        fw_mpi_leave(was_inside);
    }
    note_at(kind, base, path);
}

static void note_open(int base, const char *path, int flags) {
    if (flags & O_TRUNC || (flags & O_ACCMODE) == O_WRONLY)
        note_access(flags & O_TRUNC ? FW_INPUT_REPLACED : FW_INPUT_WRITTEN, base, path);
    else
        note_access(FW_INPUT_CONTENTS, base, path);
    if ((flags & O_ACCMODE) == O_RDWR)
        note_access(FW_INPUT_WRITTEN, base, path);
    if (flags & O_EXCL)
        note_access(FW_INPUT_STATUS, base, path);
}

static void note_fopen(const char *path, const char *mode) {
    int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    note_open(AT_FDCWD, path,
              access | (*mode == 'w' ? O_TRUNC : 0) | (strchr(mode, 'x') ? O_EXCL : 0));
}

#define COMMA ,

/* `first` is empty, or the parameter of the folder. A mode follows only if a file may be made. */
#define OPENS(name, first, base)                                                 \
    int fw_mpi_##name(first const char *path, int flags, ...) FW_REPLACES(name); \
    int fw_mpi_##name(first const char *path, int flags, ...) {                  \
        va_list rest;                                                            \
        va_start(rest, flags);                                                   \
        bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;     \
        mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                       \
        va_end(rest);                                                            \
        note_open(base, path, flags);                                            \
        return FW_ORIGINAL(openat, openat64)(base, path, flags, mode);           \
    }

OPENS(open, , AT_FDCWD)
OPENS(open64, , AT_FDCWD)
OPENS(openat, int folder COMMA, folder)
OPENS(openat64, int folder COMMA, folder)

/* Most calls have a twin for large files, and some another that _FORTIFY_SOURCE calls. */
#define TWINS(type, name, twin, parameters, arguments, action) \
    FW_BEFORE(type, name, parameters, arguments, action)       \
    FW_BEFORE(type, twin, parameters, arguments, action)

#define READS(path) note_access(FW_INPUT_CONTENTS, AT_FDCWD, path)
#define ASKS_ABOUT(path) note_access(FW_INPUT_STATUS, AT_FDCWD, path)
#define READS_ANYTHING fw_mpi_note_input(FW_INPUT_UNKNOWN, "")

TWINS(int, __open_2, __open64_2, (const char *path, int flags), (path, flags),
      note_open(AT_FDCWD, path, flags))
TWINS(int, __openat_2, __openat64_2, (int base, const char *path, int flags), (base, path, flags),
      note_open(base, path, flags))
TWINS(int, creat, creat64, (const char *path, mode_t mode), (path, mode),
      note_open(AT_FDCWD, path, O_WRONLY | O_TRUNC))
TWINS(FILE *, fopen, fopen64, (const char *path, const char *mode), (path, mode),
      note_fopen(path, mode))
TWINS(FILE *, freopen, freopen64, (const char *path, const char *mode, FILE *file),
      (path, mode, file), (note_fopen(path, mode), fw_mpi_touch_descriptor(fileno(file))))

FW_BEFORE(DIR *, opendir, (const char *path), (path), READS(path))
TWINS(int, scandir, scandir64, (const char *path, void *list, void *filter, void *order),
      (path, list, filter, order), READS(path))

/* The contents may next be read under the new name. */
TWINS(int, rename, link, (const char *from, const char *to), (from, to), READS(from))
FW_BEFORE(int, renameat, (int base, const char *from, int new_base, const char *to),
          (base, from, new_base, to), note_access(FW_INPUT_CONTENTS, base, from))

TWINS(int, stat, stat64, (const char *path, void *about), (path, about), ASKS_ABOUT(path))
TWINS(int, lstat, lstat64, (const char *path, void *about), (path, about), ASKS_ABOUT(path))
TWINS(int, fstatat, fstatat64, (int base, const char *path, void *about, int flags),
      (base, path, about, flags), note_access(FW_INPUT_STATUS, base, path))
/* Before glibc 2.33, programs called these in place of stat(), lstat() and fstatat(). */
TWINS(int, __xstat, __xstat64, (int version, const char *path, void *about), (version, path, about),
      ASKS_ABOUT(path))
TWINS(int, __lxstat, __lxstat64, (int version, const char *path, void *about),
      (version, path, about), ASKS_ABOUT(path))
FW_BEFORE(int, statx, (int base, const char *path, int flags, unsigned mask, void *about),
          (base, path, flags, mask, about), note_access(FW_INPUT_STATUS, base, path))
TWINS(int, access, euidaccess, (const char *path, int mode), (path, mode), ASKS_ABOUT(path))
FW_BEFORE(int, faccessat, (int base, const char *path, int mode, int flags),
          (base, path, mode, flags), note_access(FW_INPUT_STATUS, base, path))
FW_BEFORE(ssize_t, readlink, (const char *path, char *target, size_t size), (path, target, size),
          ASKS_ABOUT(path))
FW_BEFORE(ssize_t, __readlink_chk, (const char *path, char *target, size_t size, size_t room),
          (path, target, size, room), ASKS_ABOUT(path))
FW_BEFORE(char *, __realpath_chk, (const char *path, char *real, size_t size), (path, real, size),
          ASKS_ABOUT(path))

char *fw_mpi_realpath(const char *path, char *real) FW_REPLACES(realpath);
char *fw_mpi_realpath(const char *path, char *real) {
    return fw_mpi_before___realpath_chk(path, real, PATH_MAX);
}

TWINS(char *, getenv, secure_getenv, (const char *name), (name),
      fw_mpi_note_input(FW_INPUT_VARIABLE, name))

/* What another process or a socket reads cannot be followed, so the next calls count as reading
 * anything. */
FW_BEFORE(int, system, (const char *command), (command), READS_ANYTHING)
FW_BEFORE(FILE *, popen, (const char *command, const char *mode), (command, mode), READS_ANYTHING)
FW_BEFORE(pid_t, fork, (void), (), READS_ANYTHING)
TWINS(int, posix_spawn, posix_spawnp,
      (pid_t * id, const char *path, void *actions, void *attributes, char **argv, char **list),
      (id, path, actions, attributes, argv, list), READS_ANYTHING)
FW_BEFORE(int, socket, (int domain, int type, int protocol), (domain, type, protocol),
          READS_ANYTHING)
FW_BEFORE(ssize_t, getrandom, (void *bytes, size_t size, unsigned flags), (bytes, size, flags),
          READS_ANYTHING)
FW_BEFORE(int, getentropy, (void *bytes, size_t size), (bytes, size), READS_ANYTHING)
TWINS(int, glob, glob64, (const char *pattern, int flags, void *on_error, void *found),
      (pattern, flags, on_error, found), READS_ANYTHING)
FW_BEFORE(int, wordexp, (const char *words, void *found, int flags), (words, found, flags),
          READS_ANYTHING)
TWINS(int, ftw, ftw64, (const char *path, void *visit, int most), (path, visit, most),
      READS_ANYTHING)
TWINS(int, nftw, nftw64, (const char *path, void *visit, int most, int flags),
      (path, visit, most, flags), READS_ANYTHING)
