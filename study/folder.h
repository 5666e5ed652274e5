/* The results folder. Its manifest marks it as ours, and lists our files with their checksums, so
 * that nothing which a user wrote or edited is overwritten. New files wait under temporary names,
 * so a run that fails or is stopped leaves the last results as they were. */
#ifndef FW_STUDY_FOLDER_H
#define FW_STUDY_FOLDER_H

#include "model/base/context.h"
#include "study/suggest.h"

#include <stdio.h>

typedef struct {
    const char *name;
    FILE *stream;      /* NULL while it is not open */
    uint64_t checksum; /* zero if not known */
    bool is_started;   /* and not only claimed */
} fw_folder_file;

typedef struct {
    const char *path;
    FW_VECTOR(fw_folder_file) earlier; /* what the manifest lists */
    FW_VECTOR(fw_folder_file) files;
} fw_folder;

bool fw_is_results_folder(fw_arena *arena, const char *path);

/* Reads the manifest. Refuses a folder that is not ours, unless `create` is set and it is empty or
 * does not exist. */
bool fw_folder_open(fw_context *context, const char *path, bool create, fw_folder *folder);
/* Reads the manifest again, in case another run has ended since. */
void fw_folder_refresh(fw_arena *arena, fw_folder *folder);
/* The stream of a file, which is started on the first call; NULL if that fails. It lasts until
 * another is asked for. */
FILE *fw_folder_stream(fw_context *context, fw_folder *folder, const char *name);
/* Lists a file that something else will write after the commit. */
void fw_folder_claim(fw_arena *arena, fw_folder *folder, const char *name);
/* Puts the new files in place of the earlier ones. A user's file that is in the way, or one of ours
 * that was edited, is renamed, with a notice. */
bool fw_folder_commit(fw_context *context, fw_folder *folder);
/* Drops what was not committed. To be called in any case; a zeroed folder will do. */
void fw_folder_close(fw_folder *folder);

#endif
