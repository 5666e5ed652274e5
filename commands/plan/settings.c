/* The parameter tables of a plan. */
#include "commands/plan/settings.h"

#include "model/net/net.h"

enum {
    MOST_JOBS = 64,
    MOST_TAPERS = 12,
    MOST_PLANES = 8,
    MOST_ROUTINGS = 8,
    MOST_PLANNED_NODES = 1 << 18
};
#define LARGEST 1e15

const char *const fw_family_names[] = {"fat-tree",       "dragonfly", "torus",
                                       "dragonfly-plus", "hyperx",    NULL};

/* Rows for keys that fill an element of an array: of numbers, and of the names of routings. */
#define ITEM(name, param_kind, index, default_yaml, text)                                 \
    {                                                                                     \
        .key = (name), .kind = FW_PARAM_##param_kind, .offset = (index) * sizeof(double), \
        .fallback = (default_yaml), .help = (text), .max = LARGEST                        \
    }
#define ROUTING(name, index, default_yaml, text)                                       \
    {                                                                                  \
        .key = (name), .kind = FW_PARAM_TEXT, .offset = (index) * sizeof(fw_list),     \
        .fallback = (default_yaml), .help = (text), .fewest = 1, .most = MOST_ROUTINGS \
    }

static const fw_param price_rows[] = {
    ITEM("switch", NUMBER, FW_SWITCH, "20000", "The price of one switch."),
    ITEM("adapter", NUMBER, FW_ADAPTER, "1000",
         "The price of one adapter. A node has one for each of its host.channels."),
    ITEM("short_cable", NUMBER, FW_SHORT_CABLE, "150",
         "The price of a cable to a node, within a rack, or to the next rack."),
    ITEM("long_cable", NUMBER, FW_LONG_CABLE, "800",
         "The price of a cable that goes beyond the next rack, or to a switch without nodes, with "
         "its transceivers."),
    ITEM("reduction", NUMBER, FW_REDUCTION, "0",
         "What a switch that reduces costs more than one that does not."),
    ITEM("node", NUMBER, FW_NODE, "0",
         "The price of one node. Give it to plan the whole machine, and not the network alone."),
    {0},
};

static const fw_param power_rows[] = {
    ITEM("switch", POWER, FW_SWITCH, "750 W", "The power that one switch draws."),
    ITEM("adapter", POWER, FW_ADAPTER, "20 W", "The power that one adapter draws."),
    ITEM("short_cable", POWER, FW_SHORT_CABLE, "0 W", "The power that one short cable draws."),
    ITEM("long_cable", POWER, FW_LONG_CABLE, "15 W",
         "The power that one long cable draws, at both ends together."),
    ITEM("reduction", POWER, FW_REDUCTION, "0 W",
         "What a switch that reduces draws more than one that does not."),
    ITEM("node", POWER, FW_NODE, "0 W",
         "The power that one node draws. Give it if the limit covers the nodes too."),
    {FW_KEY(fw_part_list, limit, POWER, "auto"), .max = LARGEST,
     .help = "The most power that a design may draw. Auto is no limit."},
    {0},
};

const fw_param fw_routing_rows[] = {
    ROUTING("fat_tree", FW_FAT_TREES, "adaptive", "The routing of the fat trees."),
    ROUTING("dragonfly", FW_DRAGONFLIES, "ugal", "The routing of the dragonflies."),
    ROUTING("torus", FW_TORI, "dimension-order", "The routing of the tori."),
    ROUTING("dragonfly_plus", FW_DRAGONFLIES_PLUS, "progressive",
            "The routing of the dragonfly+ designs."),
    ROUTING("hyperx", FW_HYPERXES, "dal", "The routing of the HyperX designs."),
    ROUTING("baseline", FW_BASELINE, "shortest-path", "The routing of the baseline."),
    {0},
};

const fw_param fw_condition_rows[] = {
    ITEM("packed", NUMBER, FW_PACKED, "1",
         "The weight of runs in which a job is alone, and placed as its workload says."),
    ITEM("random", NUMBER, FW_SCATTERED, "1",
         "The weight of runs in which a job is alone, on nodes drawn at random."),
    ITEM("neighbours", NUMBER, FW_NEIGHBOURS, "1",
         "The weight of runs in which a job is on random nodes, and the job mix fills the other "
         "nodes."),
    ITEM("faults", NUMBER, FW_FAULTS, "1",
         "The weight of runs in which a job is alone on random nodes, and `failed_links` cables "
         "have failed."),
    {0},
};

static const fw_param job_rows[] = {
    {FW_KEY(fw_job_settings, name, TEXT, "auto"),
     .help = "The job's name in the results. Auto is the workload's kind."},
    {FW_KEY(fw_job_settings, weight, NUMBER, "1"), .min = 1e-9, .max = LARGEST,
     .help = "The job's share of the machine's time, relative to the other jobs' weights."},
    {FW_KEY(fw_job_settings, workload, TREE, NULL),
     .help =
         "What the job runs, written as a study's workload. It must be a kind that gives time_us."},
    {0},
};

static const fw_param rows[] = {
    {FW_KEY(fw_plan_settings, title, TEXT, "auto"),
     .help = "The heading of the figure and the report. Auto is the plan's name."},
    {FW_KEY(fw_plan_settings, machine, TREE, NULL),
     .help = "The machine to start from, written as in a study. It gives the hosts, packets, "
             "switch delays and link rates, and each design replaces its network."},
    {FW_KEY(fw_plan_settings, nodes, COUNT, NULL), .min = 2, .max = MOST_PLANNED_NODES,
     .help = "The number of nodes that the network must join."},
    {FW_KEY(fw_plan_settings, radix, COUNT, "64"), .min = 2, .max = FW_MOST_RADIX,
     .help = "The number of ports on each switch."},
    {FW_KEY(fw_plan_settings, virtual_channels, COUNT, "8"), .min = 1,
     .max = FW_MOST_VIRTUAL_CHANNELS,
     .help = "The number of virtual channels on each link, in every design."},
    {FW_KEY(fw_plan_settings, nodes_per_rack, COUNT, "64"), .min = 1, .max = FW_MOST_NODES,
     .help = "The number of nodes in a rack, which decides which cables are long."},
    {FW_KEY(fw_plan_settings, budget, NUMBER, "auto"), .max = LARGEST,
     .help = "The most that a design may cost. Auto is no limit."},
    {FW_KEY(fw_plan_settings, prices, GROUP, "{}"), FW_GROUP_OF(price_rows, fw_part_list),
     .help = "The prices of the parts, in any one currency. The defaults are illustrative."},
    {FW_KEY(fw_plan_settings, power, GROUP, "{}"), FW_GROUP_OF(power_rows, fw_part_list),
     .help = "The power that the parts draw, and its limit. The defaults are illustrative."},
    {FW_KEY(fw_plan_settings, jobs, GROUP, NULL), FW_GROUP_OF(job_rows, fw_job_settings),
     .fewest = 1, .most = MOST_JOBS,
     .help = "The job mix, such as [{weight: 2, workload: {kind: halo}}]."},
    {FW_KEY(fw_plan_settings, topologies, CHOICE, "[fat-tree, dragonfly, torus]"),
     .choices = fw_family_names, .fewest = 1, .most = FW_BASELINE,
     .help = "The families of topology to try."},
    {FW_KEY(fw_plan_settings, tapers, NUMBER, "[1, 1.5, 2, 3, 4]"), .min = 1, .max = FW_MOST_RADIX,
     .fewest = 1, .most = MOST_TAPERS,
     .help = "The tapers (oversubscription ratios) of the fat trees to try."},
    {FW_KEY(fw_plan_settings, planes, COUNT, "auto"), .min = 1, .max = FW_MOST_HOST_CHANNELS,
     .fewest = 1, .most = MOST_PLANES,
     .help = "The numbers of planes to try for each fat tree. Each must divide a node's adapters. "
             "Auto is one plane, and one for each adapter."},
    {FW_KEY(fw_plan_settings, routings, GROUP, "{}"),
     FW_GROUP_OF(fw_routing_rows, fw_list[FW_FAMILIES]),
     .help = "The routing that each family of topology uses. With a list, each design is tried "
             "with each routing."},
    {FW_KEY(fw_plan_settings, baseline, TREE, "auto"),
     .help = "The present network, to rank beside the designs: a graph file, or the keys of the "
             "topology `graph`. Auto is none."},
    {FW_KEY(fw_plan_settings, reduction, TREE, "auto"),
     .help =
         "The keys of machine.collectives.reduce_in_network, such as {delay: 2 us}. Each design is "
         "then tried with and without switches that reduce. Auto leaves the machine as it is."},
    {FW_KEY(fw_plan_settings, conditions, GROUP, "{}"),
     FW_GROUP_OF(fw_condition_rows, double[FW_CONDITIONS]),
     .help = "The weight of each condition under which the jobs are run. A condition of weight 0 "
             "is left out."},
    {FW_KEY(fw_plan_settings, failed_links, COUNT, "auto"), .min = 1, .max = FW_MOST_LINKS,
     .help = "How many cables between switches fail under the condition `faults`. The seed draws "
             "them. Auto is 1% of a design's, rounded up."},
    {FW_KEY(fw_plan_settings, goal, CHOICE, "value"),
     .choices = (const char *const[]){"value", "performance", NULL},
     .help = "What to maximise within the limits. Value is performance over cost."},
    {FW_KEY(fw_plan_settings, seed, COUNT, "1"), .max = 0x1p52,
     .help = "The seed of every random draw."},
    {FW_KEY(fw_plan_settings, replications, COUNT, "3"), .min = 2, .max = 100,
     .help = "The number of seeds that each run is repeated with. Their spread decides what is too "
             "close to call."},
    {FW_KEY(fw_plan_settings, finalists, COUNT, "3"), .max = 100,
     .help = "How many of the best designs are checked at flit fidelity, besides those on the "
             "front. With 0, none is checked."},
    {FW_KEY(fw_plan_settings, spot_check_flits, NUMBER, "2e7"), .min = 1, .max = 1e12,
     .help =
         "The most flits that a job may send when finalists are checked at flit fidelity. Until "
         "it fits, a model is made smaller, and the ranks are halved."},
    {0},
};

const fw_params fw_plan_params = {.rows = rows, .size = sizeof(fw_plan_settings)};
