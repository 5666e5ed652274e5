/* The parameter tables of a study's own keys. Those of its machine are in machine/settings.c. */
#include "study/spec/settings.h"

#include "plots/figure.h"
#include "workloads/workloads.h"

enum { MOST_LISTED = 1000000 };

static const fw_param figure_rows[] = {
    {FW_KEY(fw_figure_settings, kind, CHOICE, "auto"), .choices = fw_figure_kinds,
     .help = "The kind of figure. Auto is a heat map if there is a `value`, bars if x has names, "
             "and else curves. The kinds network, space-time, timeline and ranks are views of a "
             "run, and take no x or y."},
    {FW_KEY(fw_figure_settings, x, TEXT, "auto"),
     .help = "The swept key or result column on the horizontal axis."},
    {FW_KEY(fw_figure_settings, y, TEXT, "auto"),
     .help = "The result column on the vertical axis. For a heat map it is a swept key."},
    {FW_KEY(fw_figure_settings, value, TEXT, "auto"),
     .help = "The result column that colours a heat map."},
    {FW_KEY(fw_figure_settings, series, TEXT, "[]"), .most = 16,
     .help = "Swept keys that get a line for each value. The first takes the colours. The other "
             "swept keys get lines too, except the one along which the lines run."},
    {FW_KEY(fw_figure_settings, where, TREE, "{}"),
     .help = "The points to draw: swept keys, each with a value, a list or {from, to}."},
    {FW_KEY(fw_figure_settings, panels, TEXT, "auto"),
     .help = "A swept key that gets a panel for each value, on common axes. Auto is one panel."},
    {FW_KEY(fw_figure_settings, title, TEXT, "auto"),
     .help = "The figure's title. Auto is the study's title."},
    {FW_KEY(fw_figure_settings, name, TEXT, "auto"),
     .help = "The name of the figure's files. Auto is the name of the column that it shows."},
    {FW_KEY(fw_figure_settings, log_x, FLAG, "false"), .help = "Makes the x axis logarithmic."},
    {FW_KEY(fw_figure_settings, log_y, FLAG, "false"), .help = "Makes the y axis logarithmic."},
    {FW_KEY(fw_figure_settings, x_range, TEXT, "auto"), .fewest = 2, .most = 2,
     .help = "The ends of the x axis, as in [0, 1]. Each is a number in the axis's unit, a "
             "quantity, or auto."},
    {FW_KEY(fw_figure_settings, y_range, TEXT, "auto"), .fewest = 2, .most = 2,
     .help = "The ends of the y axis, written as `x_range` is."},
    {FW_KEY(fw_figure_settings, x_label, TEXT, "auto"),
     .help = "The label of the x axis. Auto is the quantity and its unit."},
    {FW_KEY(fw_figure_settings, y_label, TEXT, "auto"),
     .help = "The label of the y axis. Auto is the quantity and its unit."},
    {FW_KEY(fw_figure_settings, labels, TREE, "{}"),
     .help = "Words for swept values in the legend, on tics and over panels, as in {valiant: VAL}. "
             "A swept key may hold such a map for its own values."},
    {FW_KEY(fw_figure_settings, legend, CHOICE, "auto"),
     .choices = (const char *const[]){"top-left", "top-right", "bottom-right", "bottom-left",
                                      "right", "below", "none", NULL},
     .help = "Where the legend goes. Auto is a corner that the data leave free, or else outside."},
    {FW_KEY(fw_figure_settings, time_unit, CHOICE, "auto"),
     .choices = (const char *const[]){"cycles", "ns", "us", "ms", "s", NULL},
     .help = "The unit of the times drawn. Cycles are those of each point's machine.router.clock. "
             "Auto is the column's own unit."},
    {FW_KEY(fw_figure_settings, guides, FLAG, "true"),
     .help = "Draws the analytic bounds beside curves against the load, and Hockney's parameters "
             "beside rates."},
    {0},
};

static const fw_param file_rows[] = {
    {FW_KEY(fw_file_settings, name, TEXT, NULL),
     .help = "The path of an input file, as this study writes it."},
    {FW_KEY(fw_file_settings, copy, TEXT, NULL),
     .help = "The copy to read in place of the input file `name`."},
    {0},
};

static const fw_param addition_rows[] = {
    {FW_KEY(fw_addition_settings, file, TEXT, NULL), .help = "The shared object's name."},
    {FW_KEY(fw_addition_settings, checksum, TEXT, NULL), .help = "A hash of its contents."},
    {0},
};

static const fw_param study_rows[] = {
    {FW_KEY(fw_settings, title, TEXT, "auto"),
     .help = "The heading of the figures and the report. Auto is the study's name."},
    {FW_KEY(fw_settings, version, TEXT, "auto"),
     .help = "The version of Flitwise that the study last ran with. Running it with another gives "
             "a notice."},
    {FW_KEY(fw_settings, additions, GROUP, "[]"), FW_GROUP_OF(addition_rows, fw_addition_settings),
     .most = FW_MOST_ADDITIONS,
     .help =
         "The shared objects that the study last ran with. This is a record, and loads nothing: "
         "only --load does. Running without one of them gives a notice."},
    {FW_KEY(fw_settings, machine, GROUP, NULL), .group = &fw_machine_params,
     .help = "The machine to simulate. A name alone is short for {base: NAME}."},
    {FW_KEY(fw_settings, workload, PLUGIN, NULL), .plugins = fw_workloads,
     .help = "What runs on the machine, such as {kind: comms1}."},
    {FW_KEY(fw_settings, fidelity, CHOICE, "flit"),
     .choices = (const char *const[]){"flit", "flow", NULL},
     .help = "The level of detail. Flit is exact. Flow is fast, and within a few percent: it uses "
             "larger packets, and skips what repeats."},
    {FW_KEY(fw_settings, seed, COUNT, "1"), .max = 0x1p53 - 1,
     .help = "The seed of every random draw."},
    {FW_KEY(fw_settings, replications, COUNT, "1"), .min = 1, .max = 1e5,
     .help = "The number of seeds that each point runs with. The point's row has their means, with "
             "95% intervals."},
    {FW_KEY(fw_settings, machines, TREE, "{}"),
     .help = "The study's own machines, by name. `base` looks here before it looks for a built-in "
             "machine or a file."},
    {FW_KEY(fw_settings, files, GROUP, "[]"), FW_GROUP_OF(file_rows, fw_file_settings),
     .most = MOST_LISTED,
     .help = "Copies to read in place of input files. The study in a results folder lists the "
             "copies that lie beside it."},
    {FW_KEY(fw_settings, inherited, TEXT, "[]"), .most = MOST_LISTED,
     .help = "Settings, as KEY=VALUE, that get no notice if they have no effect. The study in a "
             "results folder lists those that came from a built-in machine."},
    {FW_KEY(fw_settings, set, TREE, "{}"), .help = "Values for dotted keys, as --set gives them."},
    {FW_KEY(fw_settings, sweep, TREE, "{}"),
     .help = "The keys to vary: dotted keys, each with a list or a range. Every combination is a "
             "point, and the last key varies fastest. `paired` holds keys that move together, and "
             "`variants` holds named sets of keys."},
    {FW_KEY(fw_settings, record, GROUP, "{}"), .group = &fw_record_params,
     .help = "What to record while a point runs. Recording changes no result."},
    {FW_KEY(fw_settings, figures, GROUP, "auto"), FW_GROUP_OF(figure_rows, fw_figure_settings),
     .most = 100, .help = "The figures to draw. Auto is the workload's usual figure."},
    {FW_KEY(fw_settings, paper, TEXT, "auto"),
     .help =
         "The paper or other source of the expectations, for the scorecard. Auto is the title."},
    {FW_KEY(fw_settings, expect, GROUP, "[]"), .group = &fw_expect_params,
     .most = FW_MOST_EXPECTATIONS,
     .help = "Values, bounds and trends that the results must meet. A miss gives exit status 1."},
    {0},
};

const fw_params fw_study_params = {.rows = study_rows, .size = sizeof(fw_settings)};
