/* Keeping a results folder. */
#include "study/folder.h"

#include "model/base/random.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST ".flitwise"
#define FIRST_LINE "Flitwise results folder, format 1\n"

enum { LONGEST_NAME = 255, LONGEST_FOLDER = PATH_MAX - 2 * LONGEST_NAME, MOST_OPEN = 64 };

typedef struct {
    char text[PATH_MAX];
} file_path;

static file_path path_of(const fw_folder *folder, const char *name, bool temporary) {
    file_path path;
    if (temporary)
        snprintf(path.text, sizeof path.text, "%s/" MANIFEST ".%ld.%s", folder->path,
                 (long)getpid(), name);
    else
        snprintf(path.text, sizeof path.text, "%s/%s", folder->path, name);
    return path;
}

static bool cannot_write(fw_context *context, const fw_folder *folder, const char *name) {
    return fw_fail(context, FW_ERROR, "cannot write %s/%s: %s", folder->path, name,
                   strerror(errno));
}

/* The manifest, read past its first line, or NULL. */
static FILE *open_manifest(fw_arena *arena, const fw_folder *folder) {
    char line[sizeof FIRST_LINE];
    FILE *file = fw_unless_out_of_memory(arena, fopen(path_of(folder, MANIFEST, false).text, "r"));
    if (!file || (fgets(line, sizeof line, file) && strcmp(line, FIRST_LINE) == 0))
        return file;
    fclose(file);
    return NULL;
}

bool fw_is_results_folder(fw_arena *arena, const char *path) {
    FILE *file = open_manifest(arena, &(fw_folder){path});
    return file && fclose(file) == 0;
}

static bool read_manifest(fw_arena *arena, fw_folder *folder) {
    FILE *file = open_manifest(arena, folder);
    if (!file)
        return false;
    for (char line[LONGEST_NAME]; fgets(line, sizeof line, file);) {
        char *name = NULL;
        uint64_t checksum = strtoull(line, &name, 16);
        if (*name++ == ' ' && !strchr(name, '/'))
            FW_PUSH(arena, folder->earlier,
                    (fw_folder_file){fw_format(arena, "%.*s", (int)strcspn(name, "\n"), name), NULL,
                                     checksum});
    }
    fclose(file);
    return true;
}

/* Zero if the file cannot be read. */
static uint64_t checksum_of(fw_arena *arena, const char *path) {
    FILE *file = fw_unless_out_of_memory(arena, fopen(path, "rb"));
    if (!file)
        return 0;
    uint64_t sum = 0;
    uint64_t words[1024];
    for (size_t size; (size = fread(words, 1, sizeof words, file)) > 0;) {
        memset((char *)words + size, 0, -size % sizeof *words);
        for (size_t i = 0; i * sizeof *words < size; i++)
            sum = fw_hash(sum, words[i]);
    }
    fclose(file);
    return sum | 1;
}

static bool write_manifest(fw_context *context, const fw_folder *folder) {
    file_path temporary = path_of(folder, "", true);
    FILE *file = fopen(temporary.text, "w");
    if (!file)
        return cannot_write(context, folder, MANIFEST);
    fputs(FIRST_LINE, file);
    for (size_t i = 0; i < folder->files.count; i++)
        fprintf(file, "%016" PRIx64 " %s\n", folder->files.items[i].checksum,
                folder->files.items[i].name);
    return (fclose(file) == 0 &&
            rename(temporary.text, path_of(folder, MANIFEST, false).text) == 0) ||
           cannot_write(context, folder, MANIFEST);
}

static bool make_folders(fw_arena *arena, const char *path) {
    for (size_t end = 1; path[end - 1]; end++)
        if ((path[end] == '/' || !path[end]) &&
            mkdir(fw_format(arena, "%.*s", (int)end, path), 0777) != 0 && errno != EEXIST)
            return false;
    return true;
}

/* Removes the temporary files of runs that were killed. Returns how many other entries there are,
 * or -1. */
static long tidy(fw_arena *arena, const fw_folder *folder) {
    DIR *listing = fw_unless_out_of_memory(arena, opendir(folder->path));
    if (!listing)
        return -1;
    long entries = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        bool temporary = strncmp(name, MANIFEST ".", strlen(MANIFEST ".")) == 0;
        pid_t owner = temporary ? (pid_t)strtol(name + strlen(MANIFEST "."), NULL, 10) : 0;
        if (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH)
            unlink(path_of(folder, name, false).text);
        entries += owner <= 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
    }
    closedir(listing);
    return entries;
}

bool fw_folder_open(fw_context *context, const char *path, bool create, fw_folder *folder) {
    *folder = (fw_folder){.path = path};
    if (!*path || strlen(path) > LONGEST_FOLDER)
        return fw_refuse(context, NULL, "a folder's path must have from 1 to %d characters",
                         LONGEST_FOLDER);
    if (read_manifest(&context->arena, folder))
        return !create || (access(path, W_OK) == 0 && tidy(&context->arena, folder) >= 0) ||
               fw_refuse(context, NULL, "cannot write in %s: %s; name another folder with -o", path,
                         strerror(errno));
    if (!create)
        return fw_refuse(context, NULL,
                         "%s is not a results folder; name one that 'flitwise run' wrote", path);
    long entries = make_folders(&context->arena, path) ? tidy(&context->arena, folder) : -1;
    if (entries < 0)
        return fw_refuse(context, NULL,
                         "cannot make the results folder %s: %s; name another with -o", path,
                         strerror(errno));
    /* Another shard may have just made it ours. */
    if (entries > 0 && read_manifest(&context->arena, folder))
        return true;
    if (entries > 0)
        return fw_refuse(context, NULL,
                         "%s holds files that Flitwise did not write; name a new or empty folder "
                         "with -o",
                         path);
    return write_manifest(context, folder);
}

void fw_folder_refresh(fw_arena *arena, fw_folder *folder) {
    folder->earlier.count = 0;
    read_manifest(arena, folder);
}

void fw_folder_claim(fw_arena *arena, fw_folder *folder, const char *name) {
    FW_PUSH(arena, folder->files, (fw_folder_file){fw_copy_text(arena, name)});
}

static bool put_down(fw_context *context, const fw_folder *folder, fw_folder_file *file) {
    FILE *stream = file->stream;
    file->stream = NULL;
    bool failed = stream && ferror(stream);
    return !stream || (fclose(stream) == 0 && !failed) || cannot_write(context, folder, file->name);
}

FILE *fw_folder_stream(fw_context *context, fw_folder *folder, const char *name) {
    size_t i = 0;
    while (i < folder->files.count && strcmp(folder->files.items[i].name, name) != 0)
        i++;
    if (i == folder->files.count)
        fw_folder_claim(&context->arena, folder, name);
    fw_folder_file *file = &folder->files.items[i];
    if (i >= MOST_OPEN && !put_down(context, folder, file - MOST_OPEN))
        return NULL;
    if (!file->stream)
        file->stream = fopen(path_of(folder, name, true).text, file->is_started ? "a" : "w");
    file->is_started = true;
    if (!file->stream)
        cannot_write(context, folder, name);
    return file->stream;
}

/* Moves a file out of the way, if it exists. */
static bool set_aside(fw_context *context, const fw_folder *folder, const char *name) {
    file_path from = path_of(folder, name, false);
    if (access(from.text, F_OK) != 0)
        return true;
    file_path to;
    int number = 0;
    do
        to = path_of(folder, fw_format(&context->arena, "kept-%d-%s", ++number, name), false);
    while (access(to.text, F_OK) == 0);
    fw_notify(context, NULL, "%s is not as Flitwise wrote it, and is kept as %s", from.text,
              to.text);
    return rename(from.text, to.text) == 0 || cannot_write(context, folder, name);
}

static bool clear_the_way(fw_context *context, const fw_folder *folder) {
    for (size_t i = 0; i < folder->earlier.count; i++) {
        const fw_folder_file *old = &folder->earlier.items[i];
        file_path path = path_of(folder, old->name, false);
        if (!old->checksum || old->checksum == checksum_of(&context->arena, path.text))
            unlink(path.text);
    }
    for (size_t i = 0; i < folder->files.count; i++)
        if (!set_aside(context, folder, folder->files.items[i].name))
            return false;
    return true;
}

bool fw_folder_commit(fw_context *context, fw_folder *folder) {
    fw_folder_file *files = folder->files.items;
    for (size_t i = 0; i < folder->files.count; i++) {
        if (!put_down(context, folder, &files[i]))
            return false;
        files[i].checksum = checksum_of(&context->arena, path_of(folder, files[i].name, true).text);
    }
    if (!clear_the_way(context, folder) || !write_manifest(context, folder))
        return false;
    for (size_t i = 0; i < folder->files.count; i++)
        if (files[i].is_started && rename(path_of(folder, files[i].name, true).text,
                                          path_of(folder, files[i].name, false).text) != 0)
            return cannot_write(context, folder, files[i].name);
    return true;
}

void fw_folder_close(fw_folder *folder) {
    for (size_t i = 0; i < folder->files.count; i++) {
        if (folder->files.items[i].stream)
            fclose(folder->files.items[i].stream);
        if (folder->files.items[i].is_started)
            unlink(path_of(folder, folder->files.items[i].name, true).text);
    }
    folder->files.count = 0;
}
