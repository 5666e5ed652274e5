/* Writing the scripts, and calling sbatch. No shell sees the options. */
#include "study/slurm.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const char *quoted(fw_arena *arena, const char *text) {
    fw_text out = {0};
    fw_append(arena, &out, "'");
    for (; *text; text++)
        fw_append(arena, &out, *text == '\'' ? "%c\\''" : "%c", *text);
    fw_append(arena, &out, "'");
    return out.items;
}

static bool save(fw_context *context, const char *folder, const char *name, const char *bytes,
                 size_t size) {
    const char *path = fw_format(&context->arena, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) ||
           fw_fail(context, FW_ERROR, "cannot write %s: %s", path, strerror(errno));
}

static bool save_study(fw_context *context, const fw_survey *survey, const char *folder) {
    const fw_inputs *inputs = &survey->study->inputs;
    for (size_t i = 0; i < inputs->read.count; i++) {
        const fw_input *input = &inputs->read.items[i];
        if (input->file.text &&
            !save(context, folder, input->copy, input->file.text, input->file.size))
            return false;
    }
    return save(context, folder, "study.yaml", survey->resolved, strlen(survey->resolved));
}

/* Returns the first line that sbatch prints, up to the name of a cluster; or NULL. */
static const char *call_sbatch(fw_context *context, const char *const *words) {
    int ends[2];
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    if (pipe(ends) != 0 || posix_spawn_file_actions_init(&actions) != 0)
        fw_out_of_memory(&context->arena);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char output[256] = "";
    size_t size = 0;
    for (ssize_t count; (count = read(ends[0], output + size, sizeof output - 1 - size)) > 0;)
        size += (size_t)count;
    close(ends[0]);
    int status = 0;
    if (!error)
        waitpid(child, &status, 0);
    /* With --wait, sbatch fails if a task has; the job is there all the same. */
    for (const char *line = output; *line; line += strcspn(line, "\n"), line += *line != 0) {
        size_t digits = strspn(line, "0123456789");
        if (digits && strchr(";\n", line[digits]))
            return fw_format(&context->arena, "%.*s", (int)digits, line);
    }
    if (error)
        fw_set_failure(context, FW_ERROR, NULL,
                       "cannot run sbatch: %s; --slurm needs a machine that submits Slurm jobs",
                       strerror(error));
    else
        fw_set_failure(context, FW_ERROR, NULL, "sbatch took no job; see its message above%s%s",
                       *output ? ". It printed: " : "", output);
    return NULL;
}

/* The user's options may override all of ours but the last. */
static const char *submit(fw_context *context, const fw_submission *s, const char *name,
                          const char *arguments, const char *last) {
    fw_arena *arena = &context->arena;
    const char *script = fw_format(arena,
                                   "#!/bin/sh\ncd %s || exit\nexec %s run study.yaml -o ../.. -j "
                                   "\"${SLURM_CPUS_PER_TASK:-1}\"%s\n",
                                   quoted(arena, s->logs), quoted(arena, s->program), arguments);
    if (!save(context, s->logs, fw_format(arena, "%s.sh", name), script, strlen(script)))
        return NULL;
    fw_names words = {0};
    const char *const first[] = {"sbatch", "--parsable",
                                 fw_format(arena, "--job-name=flitwise-%s", name),
                                 fw_format(arena, "--chdir=%s", s->logs)};
    for (size_t i = 0; i < FW_COUNT_OF(first); i++)
        FW_PUSH(arena, words, first[i]);
    for (const char *const *option = s->options; *option; option++)
        FW_PUSH(arena, words, *option);
    FW_PUSH(arena, words, last);
    FW_PUSH(arena, words, fw_format(arena, "%s/%s.sh", s->logs, name));
    FW_PUSH(arena, words, NULL);
    return call_sbatch(context, words.items);
}

bool fw_submit(fw_context *context, const fw_survey *survey, fw_submission *s) {
    fw_arena *arena = &context->arena;
    for (const char *const *option = s->options; *option; option++)
        if (strncmp(*option, "--array", strlen("--array")) == 0 || strncmp(*option, "-a", 2) == 0)
            return fw_refuse(
                context, NULL,
                "Flitwise makes the array itself; in place of %s, give --tasks N before the --",
                *option);
    char *full = FW_NEW(arena, char, PATH_MAX);
    const char *parent = fw_format(arena, "%s/slurm", realpath(s->folder, full) ? full : s->folder);
    mkdir(parent, 0777);
    int made = -1;
    for (int number = 1; made != 0 && (number == 1 || errno == EEXIST); number++)
        made = mkdir(s->logs = fw_format(arena, "%s/%d", parent, number), 0777);
    if (made != 0)
        return fw_fail(context, FW_ERROR, "cannot write in %s: %s", parent, strerror(errno));
    const char *shard = fw_format(arena, " --shard \"$SLURM_ARRAY_TASK_ID/%zu\"%s", s->tasks,
                                  s->fresh ? " --fresh" : "");
    s->array_job =
        save_study(context, survey, s->logs)
            ? submit(context, s, "shard", shard, fw_format(arena, "--array=1-%zu", s->tasks))
            : NULL;
    if (!s->array_job)
        return false;
    s->gather_job = submit(context, s, "gather", "",
                           fw_format(arena, "--dependency=afterany:%s", s->array_job));
    return s->gather_job ||
           fw_fail(context, FW_ERROR,
                   "job %s runs the points, but sbatch took no job to gather them; the last task "
                   "to end does that, or else this command without --slurm",
                   s->array_job);
}
