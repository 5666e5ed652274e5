/* The contents of a results folder. */
#include "study/publish.h"

#include "plots/gnuplot.h"
#include "plots/report.h"
#include "study/chrome_trace.h"
#include "study/conclusions.h"
#include "study/formats.h"

#include <errno.h>
#include <string.h>

static bool write_text(fw_context *context, fw_folder *folder, const char *name, const char *text) {
    FILE *stream = fw_folder_stream(context, folder, name);
    if (stream)
        fputs(text, stream);
    return stream;
}

static bool write_scripts(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                          fw_folder *folder, fw_names *names) {
    fw_arena *arena = &context->arena;
    for (size_t i = 0; i < survey->figures.count; i++) {
        const fw_figure *figure = &survey->figures.items[i];
        const char *script =
            fw_figure_script(arena, figure, fw_outcome_table(outcome, figure->table));
        if (!script) {
            fw_notify(context, NULL,
                      "the figure %s is left out, as no point has a value that it can show",
                      figure->name);
            continue;
        }
        if (!write_text(context, folder, fw_format(arena, "%s.gp", figure->name), script))
            return false;
        for (const char *const *ending = fw_figure_endings; *ending; ending++)
            fw_folder_claim(arena, folder, fw_format(arena, "%s.%s", figure->name, *ending));
        FW_PUSH(arena, *names, figure->name);
    }
    return true;
}

static bool cannot_report(fw_context *context, const char *path) {
    return fw_fail(context, FW_ERROR, "cannot write %s/report.html: %s", path, strerror(errno));
}

/* Draws the figures, and puts them into the report. */
static bool draw_all(fw_context *context, const char *path, const fw_names *names,
                     fw_names *drawn) {
    fw_arena *arena = &context->arena;
    fw_drawing *drawings = fw_run_gnuplot(arena, path, names->items, names->count);
    if (!fw_report_embed(arena, path, names->items, drawings, names->count))
        return cannot_report(context, path);
    const char *failed = NULL;
    for (size_t i = 0; i < names->count; i++) {
        if (drawings[i] == FW_NO_GNUPLOT)
            return fw_fail(context, FW_ERROR,
                           "gnuplot was not found, so the figures are not drawn. Their scripts are "
                           "written: install gnuplot, then run 'flitwise plot %s'",
                           path);
        if (drawings[i] == FW_DRAWN)
            FW_PUSH(arena, *drawn, fw_format(arena, "%s/%s.png", path, names->items[i]));
        else
            failed = names->items[i];
    }
    return !failed || fw_fail(context, FW_ERROR, "gnuplot could not draw %s/%s.gp", path, failed);
}

bool fw_publish(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                fw_folder *folder, fw_names *drawn) {
    FILE *results = fw_folder_stream(context, folder, "results.csv");
    fw_names figures = {0};
    if (!results || !write_text(context, folder, "study.yaml", survey->resolved) ||
        !write_scripts(context, survey, outcome, folder, &figures) ||
        !fw_write_chrome_trace(context, survey, outcome, folder))
        return false;
    const fw_inputs *inputs = &survey->study->inputs;
    for (size_t i = 0; i < inputs->read.count; i++) {
        const fw_input *input = &inputs->read.items[i];
        if (!input->file.text)
            continue;
        FILE *copy = fw_folder_stream(context, folder, input->copy);
        if (!copy)
            return false;
        fwrite(input->file.text, 1, input->file.size, copy);
    }
    fw_write_csv(results, &outcome->results, true);
    if (outcome->scorecard.rows.count) {
        FILE *scorecard = fw_folder_stream(context, folder, "scorecard.csv");
        if (!scorecard)
            return false;
        fw_write_csv(scorecard, &outcome->scorecard, true);
    }
    fw_names remarks = {0};
    for (size_t i = 0; i < outcome->failures.count; i++)
        FW_PUSH(&context->arena, remarks, outcome->failures.items[i]);
    for (size_t i = 0; i < context->notices.count; i++)
        if (!context->notices.items[i].if_set)
            FW_PUSH(&context->arena, remarks, context->notices.items[i].text);
    fw_names findings = fw_conclusions(&context->arena, survey, outcome);
    fw_report_page page = {survey->title,
                           findings.items,
                           findings.count,
                           &outcome->results,
                           fw_outcome_table(outcome, "sizes"),
                           figures.items,
                           figures.count,
                           remarks.items,
                           remarks.count,
                           survey->resolved};
    /* Like the figures that it holds, the report changes whenever they are drawn. */
    fw_folder_claim(&context->arena, folder, "report.html");
    if (!fw_folder_commit(context, folder))
        return false;
    if (!fw_report_write(&context->arena, folder->path, &page))
        return cannot_report(context, folder->path);
    if (!draw_all(context, folder->path, &figures, drawn)) {
        FW_PUSH(&context->arena, context->notices, context->failure);
        context->status = FW_OK;
    }
    return true;
}

bool fw_redraw(fw_context *context, const char *path, fw_names *drawn) {
    fw_folder folder;
    if (!fw_folder_open(context, path, false, &folder))
        return false;
    fw_names figures = {0};
    for (size_t i = 0; i < folder.earlier.count; i++) {
        const char *name = folder.earlier.items[i].name;
        const char *dot = strrchr(name, '.');
        if (dot && strcmp(dot, ".gp") == 0)
            FW_PUSH(&context->arena, figures,
                    fw_format(&context->arena, "%.*s", (int)(dot - name), name));
    }
    if (figures.count == 0)
        fw_notify(context, NULL, "%s has no figures; a study gets some from `sweep` or `figures`",
                  path);
    return draw_all(context, path, &figures, drawn);
}
