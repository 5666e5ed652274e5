/* Keeping a results folder. */
#include "study/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST ".flitwise"
#define FIRST_LINE "Flitwise results folder, format 1\n"

enum { LONGEST_NAME = 255, LONGEST_FOLDER = PATH_MAX - 2 * LONGEST_NAME };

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

static bool read_manifest(fw_arena *arena, fw_folder *folder) {
    FILE *file = fopen(path_of(folder, MANIFEST, false).text, "r");
    if (!file)
        return false;
    char line[LONGEST_NAME + 2];
    bool ours = fgets(line, sizeof line, file) && strcmp(line, FIRST_LINE) == 0;
    while (ours && fgets(line, sizeof line, file))
        if (!strchr(line, '/'))
            FW_PUSH(arena, folder->earlier,
                    fw_format(arena, "%.*s", (int)strcspn(line, "\n"), line));
    fclose(file);
    return ours;
}

static bool write_manifest(fw_context *context, const fw_folder *folder) {
    file_path temporary = path_of(folder, "", true);
    FILE *file = fopen(temporary.text, "w");
    if (!file)
        return cannot_write(context, folder, MANIFEST);
    fputs(FIRST_LINE, file);
    for (size_t i = 0; i < folder->files.count; i++)
        fprintf(file, "%s\n", folder->files.items[i].name);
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

static bool is_empty(DIR *listing) {
    size_t entries = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        entries += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                   strncmp(entry->d_name, MANIFEST ".", strlen(MANIFEST ".")) != 0;
    closedir(listing);
    return entries == 0;
}

bool fw_folder_open(fw_context *context, const char *path, bool create, fw_folder *folder) {
    *folder = (fw_folder){.path = path};
    if (!*path || strlen(path) > LONGEST_FOLDER)
        return fw_refuse(context, NULL, "a folder's path must have from 1 to %d characters",
                         LONGEST_FOLDER);
    if (read_manifest(&context->arena, folder))
        return !create || access(path, W_OK) == 0 ||
               fw_refuse(context, NULL, "cannot write in %s: %s; name another folder with -o", path,
                         strerror(errno));
    if (!create)
        return fw_refuse(context, NULL,
                         "%s is not a results folder; name one that 'flitwise run' wrote", path);
    DIR *listing = make_folders(&context->arena, path) ? opendir(path) : NULL;
    if (!listing)
        return fw_refuse(context, NULL,
                         "cannot make the results folder %s: %s; name another with -o", path,
                         strerror(errno));
    if (!is_empty(listing))
        return fw_refuse(context, NULL,
                         "%s holds files that Flitwise did not write; name a new or empty folder "
                         "with -o",
                         path);
    return write_manifest(context, folder);
}

static bool was_ours(const fw_folder *folder, const char *name) {
    for (size_t i = 0; i < folder->earlier.count; i++)
        if (strcmp(folder->earlier.items[i], name) == 0)
            return true;
    return false;
}

bool fw_folder_claim(fw_context *context, fw_folder *folder, const char *name) {
    if (!was_ours(folder, name) && access(path_of(folder, name, false).text, F_OK) == 0)
        return fw_refuse(
            context, NULL,
            "%s/%s was not written by Flitwise; move it, or name another folder with -o",
            folder->path, name);
    FW_PUSH(&context->arena, folder->files,
            (fw_folder_file){fw_format(&context->arena, "%s", name)});
    return true;
}

FILE *fw_folder_stream(fw_context *context, fw_folder *folder, const char *name) {
    size_t i = 0;
    while (i < folder->files.count && strcmp(folder->files.items[i].name, name) != 0)
        i++;
    if (i == folder->files.count && !fw_folder_claim(context, folder, name))
        return NULL;
    fw_folder_file *file = &folder->files.items[i];
    if (!file->stream)
        file->stream = fopen(path_of(folder, name, true).text, "w");
    if (!file->stream)
        cannot_write(context, folder, name);
    return file->stream;
}

bool fw_folder_commit(fw_context *context, fw_folder *folder) {
    fw_folder_file *files = folder->files.items;
    for (size_t i = 0; i < folder->files.count; i++)
        if (files[i].stream && (fflush(files[i].stream) != 0 || ferror(files[i].stream)))
            return cannot_write(context, folder, files[i].name);
    if (!write_manifest(context, folder))
        return false;
    for (size_t i = 0; i < folder->earlier.count; i++)
        unlink(path_of(folder, folder->earlier.items[i], false).text);
    for (size_t i = 0; i < folder->files.count; i++)
        if (files[i].stream && rename(path_of(folder, files[i].name, true).text,
                                      path_of(folder, files[i].name, false).text) != 0)
            return cannot_write(context, folder, files[i].name);
    return true;
}

void fw_folder_close(fw_folder *folder) {
    for (size_t i = 0; i < folder->files.count; i++) {
        if (folder->files.items[i].stream) {
            fclose(folder->files.items[i].stream);
            unlink(path_of(folder, folder->files.items[i].name, true).text);
        }
    }
    folder->files.count = 0;
}
