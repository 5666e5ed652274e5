/* A temporary folder, for the targets that read files by name. */
#ifndef FW_TESTS_FUZZ_FOLDER_H
#define FW_TESTS_FUZZ_FOLDER_H

#include "tests/fuzz/fuzz.h"

#include <ftw.h>
#include <stdio.h>

static inline int remove_entry(const char *path, const struct stat *about, int kind,
                               struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static inline void remove_folder(void *path) {
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* It lasts as long as the arena. */
static inline const char *make_folder(fw_arena *arena) {
    char *path = fw_format(arena, "%s/fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    require(mkdtemp(path));
    fw_close_with(arena, remove_folder, path);
    return path;
}

/* Returns its path. */
static inline const char *save(fw_arena *arena, const char *folder, fw_file file) {
    const char *path = fw_format(arena, "%s/%s", folder, file.path);
    FILE *stream = fopen(path, "wb");
    require(stream && fwrite(file.text, 1, file.size, stream) == file.size && fclose(stream) == 0);
    return path;
}

#define TEXT_FILE(name, text)        \
    (fw_file) {                      \
        name, text, sizeof(text) - 1 \
    }

#endif
