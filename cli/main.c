/* The `flitwise` program: parses the command line, calls the command, and sets the exit status. */
#include "cli/cli.h"
#include "cli/progress.h"
#include "model/base/cores.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { EXIT_BAD_INPUT = 2, MOST_WORKERS = 4096 };

static const char usage[] =
    "Flitwise simulates interconnection networks, flit by flit.\n"
    "\n"
    "Usage:\n"
    "  flitwise run STUDY       simulate a study ('-' is standard input) and write its results\n"
    "  flitwise run --machine NAME --workload KIND\n"
    "  flitwise check STUDY     describe a study's network, and prove it free of deadlock\n"
    "  flitwise list [TOPIC]    list the machines, topologies, routings, workloads, examples,\n"
    "                           papers or keys\n"
    "  flitwise list reference  print every topic as Markdown\n"
    "  flitwise list schema     print a JSON Schema of studies, for editors\n"
    "  flitwise example NAME    print an example, a paper's study or a machine, to start from\n"
    "  flitwise import FILE     print the study that equals a BookSim configuration\n"
    "  flitwise plot FOLDER     draw a results folder's figures again from their scripts\n"
    "  flitwise papers [NAME]   run the papers' studies, and score them against the papers\n"
    "  flitwise plan PLAN       price and rank networks for a job mix; 'list plan' has the keys\n"
    "  flitwise fit LOG...      fit t0, r_inf and n_1/2 to logs of OSU, IMB, NetPIPE or "
    "nccl-tests\n"
    "  flitwise calibrate LOG... [--within-node LOG]... --machine BASE\n"
    "                           print a machine that reproduces the logs of one and two nodes\n"
    "\n"
    "Options (a command refuses any that it has no use for):\n"
    "  --machine NAME           use a built-in machine or a machine file\n"
    "  --workload KIND          use a workload, with its defaults\n"
    "  --set KEY=VALUE          give a dotted key a YAML value, or override a BookSim key\n"
    "  --load FILE              add the topologies, routings and workloads of a shared object\n"
    "  -o, --output FOLDER      write the results to this folder (default: results/NAME)\n"
    "  -j, --jobs N             use N threads, on several points or on one (default: every core)\n"
    "  --fresh                  run even the points that the folder has stored\n"
    "  --shard I/N              run only part I of N, from 1; the last to end writes the results\n"
    "  --gather                 run nothing, and write the results if all the points are stored\n"
    "  --slurm [-- OPTION...]   submit the shards as a job array, with these sbatch options\n"
    "  --tasks N                give the array N tasks (default: one for each point, up to 32)\n"
    "  --within-node LOG        give calibrate a ping-pong or stream that ran within one node\n"
    "  --dot network|cycle      make check print the network or a deadlock cycle as Graphviz DOT\n"
    "  --format table|csv|json  choose the format of standard output\n"
    "  -q, --quiet              print only results and errors\n"
    "  -h, --help               print this text\n"
    "  --version                print the version\n"
    "\n"
    "Exit status: 0 for success, a saturated network included; 1 if a point deadlocks or fails,\n"
    "a proof fails or an expectation is missed; 2 for bad input.\n";

static const struct option options[] = {
    {.name = "machine", .has_arg = required_argument, .val = 'm'},
    {.name = "workload", .has_arg = required_argument, .val = 'w'},
    {.name = "set", .has_arg = required_argument, .val = 's'},
    {.name = "load", .has_arg = required_argument, .val = 'l'},
    {.name = "output", .has_arg = required_argument, .val = 'o'},
    {.name = "jobs", .has_arg = required_argument, .val = 'j'},
    {.name = "format", .has_arg = required_argument, .val = 'f'},
    {.name = "quiet", .has_arg = no_argument, .val = 'q'},
    {.name = "help", .has_arg = no_argument, .val = 'h'},
    {.name = "version", .has_arg = no_argument, .val = 'v'},
    {.name = "dot", .has_arg = required_argument, .val = 'd'},
    {.name = "within-node", .has_arg = required_argument, .val = 'W'},
    {.name = "fresh", .has_arg = no_argument, .val = 'F'},
    {.name = "shard", .has_arg = required_argument, .val = 'S'},
    {.name = "gather", .has_arg = no_argument, .val = 'G'},
    {.name = "slurm", .has_arg = no_argument, .val = 'L'},
    {.name = "tasks", .has_arg = required_argument, .val = 'T'},
    {0},
};

static const struct {
    const char *name;
    const char *options; /* the letters of the options that it takes, besides the common ones */
    fw_command *run;
    bool takes_several;
} commands[] = {
    {.name = "run", .options = "lmwsojfFSGLT", .run = fw_command_run},
    {.name = "check", .options = "lmwsfd", .run = fw_command_check},
    {.name = "list", .options = "lf", .run = fw_command_list},
    {.name = "example", .options = "", .run = fw_command_example},
    {.name = "import", .options = "s", .run = fw_command_import},
    {.name = "plot", .options = "", .run = fw_command_plot},
    {.name = "papers", .options = "ojfF", .run = fw_command_papers},
    {.name = "plan", .options = "lmsojfF", .run = fw_command_plan},
    {.name = "fit", .options = "of", .run = fw_command_fit, .takes_several = true},
    {.name = "calibrate", .options = "msW", .run = fw_command_calibrate, .takes_several = true},
};

typedef struct {
    int count;
    char **words;
    bool given[128]; /* by option letter */
    fw_invocation call;
} command_line;

static bool take_format(fw_context *context, fw_invocation *call, const char *name) {
    static const char *const names[] = {"table", "csv", "json", NULL};
    for (call->format = 0; names[call->format]; call->format++)
        if (strcasecmp(names[call->format], name) == 0)
            return true;
    return fw_refuse(context, NULL, "there is no format '%s'%s", name,
                     fw_suggest(&context->arena, name, names));
}

/* Parses a number from 1 to `most` that the character `end` follows. Returns zero for any other
 * text. */
static size_t number_before(const char *text, char end, long most) {
    char *rest = NULL;
    long number = strtol(text, &rest, 10);
    return *rest == end && number >= 1 && number <= most ? (size_t)number : 0;
}

static bool take_count(fw_context *context, const char *option, const char *text, long most,
                       size_t *count) {
    return (*count = number_before(text, '\0', most)) ||
           fw_refuse(context, NULL, "%s takes a number from 1 to %ld, not '%s'", option, most,
                     text);
}

static bool take_shard(fw_context *context, fw_run_options *running, const char *text) {
    const char *slash = strchr(text, '/');
    running->shards = slash ? number_before(slash + 1, '\0', FW_MOST_POINTS) : 0;
    running->shard = number_before(text, '/', (long)running->shards) - 1;
    return running->shard < running->shards ||
           fw_refuse(context, NULL, "--shard takes I/N, with I from 1 to N, as in 2/8; not '%s'",
                     text);
}

static bool take_option(fw_context *context, command_line *line, int letter) {
    fw_arena *arena = &context->arena;
    fw_invocation *call = &line->call;
    line->given[letter] = true;
    switch (letter) {
    case 'm':
    case 'w':
        FW_PUSH(arena, call->sets,
                fw_format(arena, "%s=%s", letter == 'm' ? "machine" : "workload", optarg));
        return true;
    case 's':
        FW_PUSH(arena, call->sets, optarg);
        return true;
    case 'l':
        FW_PUSH(arena, call->objects, optarg);
        return true;
    case 'W':
        FW_PUSH(arena, call->within_node, optarg);
        return true;
    case 'o':
        call->output = optarg;
        return true;
    case 'd':
        call->dot = optarg;
        return true;
    case 'j':
        return take_count(context, "-j", optarg, MOST_WORKERS, &call->running.workers);
    case 'T':
        return take_count(context, "--tasks", optarg, FW_MOST_POINTS, &call->tasks);
    case 'S':
        return take_shard(context, &call->running, optarg);
    case 'f':
        return take_format(context, call, optarg);
    case '?':
        return fw_refuse(context, NULL, "'flitwise --help' lists the options");
    default:
        call->quiet |= letter == 'q';
        call->running.fresh |= letter == 'F';
        call->running.only_gathers |= letter == 'G';
        return true;
    }
}

static bool run_command(fw_context *context, command_line *line, const char *name) {
    fw_names names = {0};
    for (size_t i = 0; i < FW_COUNT_OF(commands); i++) {
        FW_PUSH(&context->arena, names, commands[i].name);
        if (strcmp(commands[i].name, name) != 0)
            continue;
        for (const struct option *option = options; option->name; option++)
            if (line->given[option->val] && option->val != 'q' &&
                !strchr(commands[i].options, option->val))
                return fw_refuse(context, NULL, "%s takes no --%s; leave it out", name,
                                 option->name);
        if (line->call.operand_count > 1 && !commands[i].takes_several)
            return fw_refuse(context, NULL,
                             "'%s' is one word too many; put a value that holds spaces in quotes",
                             line->call.operands[1]);
        return fw_load_additions(context, &line->call) && commands[i].run(context, &line->call);
    }
    FW_PUSH(&context->arena, names, NULL);
    return fw_refuse(context, NULL, "there is no command '%s'%s", name,
                     fw_suggest(&context->arena, name, names.items));
}

/* Cuts off and returns the arguments that follow --slurm and "--", which are passed to sbatch. */
static const char *const *split_off_sbatch_options(command_line *line) {
    bool for_slurm = false;
    for (int i = 1; i < line->count; i++) {
        for_slurm |= strcmp(line->words[i], "--slurm") == 0;
        if (for_slurm && strcmp(line->words[i], "--") == 0) {
            line->words[line->count = i] = NULL;
            return (const char *const *)line->words + i + 1;
        }
    }
    return (const char *const *)line->words + line->count;
}

static bool parse_and_run(fw_context *context, void *argument) {
    command_line *line = argument;
    const char *const *for_sbatch = split_off_sbatch_options(line);
    for (int letter;
         (letter = getopt_long(line->count, line->words, "o:j:qh", options, NULL)) != -1;)
        if (!take_option(context, line, letter))
            return false;
    char **operands = line->words + optind;
    if (line->given['h'] || line->given['v'] || (operands[0] && strcmp(operands[0], "help") == 0)) {
        fputs(line->given['v'] ? "flitwise " FW_VERSION "\n" : usage, stdout);
        return true;
    }
    if (!operands[0]) {
        fputs(usage, stderr);
        return fw_refuse(context, NULL, "a command is needed");
    }
    if (line->given['L'] ? line->given['S'] || line->given['j'] : line->given['T'])
        return fw_refuse(context, NULL,
                         "--tasks goes with --slurm, and --shard and -j do not; give a task more "
                         "cores with --slurm -- --cpus-per-task=N");
    if (line->given['G'] && (line->given['L'] || line->given['S'] || line->given['F']))
        return fw_refuse(context, NULL,
                         "--gather runs nothing, so it goes without --slurm, --shard and --fresh");
    line->call.sbatch_options = line->given['L'] ? for_sbatch : NULL;
    line->call.operand = operands[1];
    line->call.operands = (const char *const *)operands + 1;
    line->call.operand_count = (size_t)(line->count - optind - 1);
    if (!line->call.quiet)
        fw_show_progress(&context->arena, line->call.running.workers);
    return run_command(context, line, operands[0]);
}

int main(int argc, char **argv) {
    command_line line = {.count = argc,
                         .words = argv,
                         .call.running = {.workers = fw_count_cores(), .shard = 0, .shards = 1}};
    /* With SIGXFSZ ignored, passing the limit on file size is a write error, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    fw_context context = {0};
    int status = EXIT_SUCCESS;
    if (!fw_protect(&context, parse_and_run, &line)) {
        fprintf(stderr, "%s: %s\n", context.failure.place ? context.failure.place : "flitwise",
                context.failure.text);
        status = context.status == FW_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAILURE;
    } else if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "flitwise: cannot write to standard output: %s\n", strerror(errno));
        status = EXIT_FAILURE;
    } else if (line.call.points_failed) {
        status = EXIT_FAILURE;
    }
    fw_folder_close(&line.call.folder);
    fw_arena_free(&context.arena);
    return status;
}
