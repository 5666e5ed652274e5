/* The remedy for a name that is not known. */
#ifndef FW_STUDY_SUGGEST_H
#define FW_STUDY_SUGGEST_H

#include "model/base/arena.h"
#include "model/base/param.h"

typedef FW_VECTOR(const char *) fw_names;

/* "; did you mean 'x'?" or, if none is close, "; use one of: x, y". `names` ends with NULL. */
const char *fw_suggest(fw_arena *arena, const char *typed, const char *const *names);
/* The names of a list of plugins, ending with NULL. */
const char *const *fw_plugin_names(fw_arena *arena, const fw_plugin *const *plugins);
/* "x, y, z". */
const char *fw_join(fw_arena *arena, const char *const *names);

#endif
