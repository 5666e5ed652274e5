/* The contents of a results folder. */
#include "study/publish.h"

#include "study/built_in.h"
#include "study/chrome_trace.h"
#include "study/conclusions.h"
#include "study/formats.h"
#include "study/marks.h"

#include <errno.h>
#include <string.h>

enum { MOST_REMARKS = 30, LONGEST_STUDY = 100000 };

bool fw_write_table(fw_context *context, fw_folder *folder, const fw_table *table) {
    if (table->rows.count == 0)
        return true;
    FILE *stream =
        fw_folder_stream(context, folder, fw_format(&context->arena, "%s.csv", table->name));
    if (stream)
        fw_write_csv(stream, table, true);
    return stream;
}

bool fw_write_text(fw_context *context, fw_folder *folder, const char *name, const char *text) {
    FILE *stream = fw_folder_stream(context, folder, name);
    if (stream)
        fputs(text, stream);
    return stream;
}

bool fw_write_figure(fw_context *context, fw_folder *folder, const fw_figure *figure,
                     const fw_table *table, fw_gallery *gallery) {
    fw_arena *arena = &context->arena;
    const char *script = fw_figure_script(arena, figure, table);
    if (!script) {
        fw_notify(context, NULL,
                  "the figure %s is left out, as no point has a value that it can show",
                  figure->name);
        return true;
    }
    for (const char *const *ending = fw_figure_endings; *ending; ending++)
        fw_folder_claim(arena, folder, fw_format(arena, "%s.%s", figure->name, *ending));
    FW_PUSH(arena, gallery->names, figure->name);
    return fw_write_text(context, folder, fw_format(arena, "%s.gp", figure->name), script);
}

static bool write_scripts(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                          fw_folder *folder, fw_gallery *gallery) {
    for (size_t i = 0; i < survey->figures.count; i++) {
        fw_figure *figure = &survey->figures.items[i];
        figure->expected = fw_expected_on(&context->arena, survey, outcome, figure);
        if (!fw_write_figure(context, folder, figure, fw_outcome_table(outcome, figure->table),
                             gallery))
            return false;
    }
    return true;
}

static bool cannot_report(fw_context *context, const char *path) {
    return fw_fail(context, FW_ERROR, "cannot write %s/report.html: %s", path, strerror(errno));
}

void fw_gallery_add(fw_arena *arena, fw_gallery *gallery, const char *subfolder,
                    const fw_gallery *more) {
    for (size_t i = 0; i < more->names.count; i++) {
        FW_PUSH(arena, gallery->names,
                fw_format(arena, "%s%s%s", subfolder ? subfolder : "", subfolder ? "/" : "",
                          more->names.items[i]));
        FW_PUSH(arena, gallery->drawings, more->drawings.items[i]);
    }
}

bool fw_embed_gallery(fw_context *context, const char *path, const fw_gallery *gallery) {
    return fw_report_embed(&context->arena, path, gallery->names.items, gallery->drawings.items,
                           gallery->names.count) ||
           cannot_report(context, path);
}

/* Draws the figures that the gallery names, and puts them into the report. */
static bool draw_all(fw_context *context, const char *path, fw_gallery *gallery) {
    gallery->drawings.count = gallery->drawings.capacity = gallery->names.count;
    gallery->drawings.items =
        fw_run_gnuplot(&context->arena, path, gallery->names.items, gallery->names.count);
    return fw_embed_gallery(context, path, gallery);
}

static bool check_drawn(fw_context *context, const char *path, const fw_gallery *gallery) {
    for (size_t i = 0; i < gallery->names.count; i++) {
        if (gallery->drawings.items[i] == FW_NO_GNUPLOT)
            return fw_fail(context, FW_ERROR,
                           "gnuplot was not found, so the figures are not drawn. Their scripts are "
                           "written: install gnuplot, then run 'flitwise plot %s'",
                           path);
        if (gallery->drawings.items[i] != FW_DRAWN)
            return fw_fail(context, FW_ERROR, "gnuplot could not draw %s/%s.gp", path,
                           gallery->names.items[i]);
    }
    return true;
}

bool fw_commit_report(fw_context *context, fw_folder *folder, fw_page *report) {
    /* Like the figures that it holds, the report changes whenever they are drawn. */
    fw_folder_claim(&context->arena, folder, "report.html");
    return fw_folder_commit(context, folder) &&
           (fw_report_write(report, folder->path) || cannot_report(context, folder->path));
}

bool fw_finish_folder(fw_context *context, fw_folder *folder, fw_page *report,
                      fw_gallery *gallery) {
    if (!fw_commit_report(context, folder, report))
        return false;
    if (!draw_all(context, folder->path, gallery) || !check_drawn(context, folder->path, gallery)) {
        FW_PUSH(&context->arena, context->notices, context->failure);
        context->status = FW_OK;
    }
    return true;
}

static fw_page make_report(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                           const fw_names *figures) {
    fw_arena *arena = &context->arena;
    fw_names remarks = {0};
    for (size_t i = 0; i < outcome->failures.count; i++)
        FW_PUSH(arena, remarks, outcome->failures.items[i]);
    for (size_t i = 0; i < context->notices.count; i++)
        if (!context->notices.items[i].if_set)
            FW_PUSH(arena, remarks, context->notices.items[i].text);
    fw_names findings = fw_conclusions(arena, survey, outcome);
    fw_page report = fw_report_start(arena, survey->title);
    fw_report_list(&report, "Findings", findings.items, findings.count);
    fw_report_scorecard(&report, "Scorecard", &outcome->scorecard);
    fw_report_figures(&report, "Figures", figures->items, figures->count);
    fw_report_table(&report, "Against the logs", &outcome->comparison);
    fw_report_table(&report, "Results", &outcome->results);
    fw_report_table(&report, "Message sizes", fw_outcome_table(outcome, "sizes"));
    fw_report_list(&report, "Notices", remarks.items, FW_MIN(remarks.count, MOST_REMARKS));
    fw_report_text(&report, "h2", "Settings");
    fw_report_text(&report, "pre",
                   strlen(survey->resolved) <= LONGEST_STUDY ? survey->resolved
                                                             : "They are long: see study.yaml.");
    return report;
}

bool fw_publish(fw_context *context, const fw_survey *survey, const fw_outcome *outcome,
                fw_folder *folder, fw_gallery *gallery) {
    if (!fw_write_table(context, folder, &outcome->results) ||
        !fw_write_table(context, folder, &outcome->scorecard) ||
        !fw_write_table(context, folder, &outcome->comparison) ||
        !fw_write_text(context, folder, "study.yaml", survey->resolved) ||
        !write_scripts(context, survey, outcome, folder, gallery) ||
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
    fw_page report = make_report(context, survey, outcome, &gallery->names);
    return fw_finish_folder(context, folder, &report, gallery);
}

static bool redraw_folder(fw_context *context, const char *path, fw_gallery *gallery) {
    fw_folder folder;
    if (!fw_folder_open(context, path, false, &folder))
        return false;
    for (size_t i = 0; i < folder.earlier.count; i++) {
        const char *name = folder.earlier.items[i].name;
        const char *dot = strrchr(name, '.');
        if (dot && strcmp(dot, ".gp") == 0)
            FW_PUSH(&context->arena, gallery->names,
                    fw_format(&context->arena, "%.*s", (int)(dot - name), name));
    }
    return draw_all(context, path, gallery);
}

bool fw_redraw(fw_context *context, const char *path, fw_gallery *gallery) {
    fw_arena *arena = &context->arena;
    fw_gallery own = {0};
    if (!redraw_folder(context, path, &own))
        return false;
    for (const char *const *name = fw_built_in_names(arena, "papers"); *name; name++) {
        const char *inner = fw_format(arena, "%s/%s", path, *name);
        fw_gallery more = {0};
        if (fw_is_results_folder(arena, inner) && !redraw_folder(context, inner, &more))
            return false;
        fw_gallery_add(arena, gallery, *name, &more);
    }
    if (gallery->names.count && !fw_embed_gallery(context, path, gallery))
        return false;
    fw_gallery_add(arena, gallery, NULL, &own);
    if (gallery->names.count == 0)
        fw_notify(context, NULL, "%s has no figures; a study gets some from `sweep` or `figures`",
                  path);
    return check_drawn(context, path, gallery);
}
