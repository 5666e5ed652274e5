/* The keys of a plan, as the structs that they fill. */
#ifndef FW_COMMANDS_PLAN_SETTINGS_H
#define FW_COMMANDS_PLAN_SETTINGS_H

#include "input/tree.h"

/* The families before FW_BASELINE are those that `topologies` may name. */
typedef enum {
    FW_FAT_TREES,
    FW_DRAGONFLIES,
    FW_TORI,
    FW_DRAGONFLIES_PLUS,
    FW_HYPERXES,
    FW_BASELINE,
    FW_FAMILIES
} fw_family;
typedef enum {
    FW_SWITCH,
    FW_ADAPTER,
    FW_SHORT_CABLE,
    FW_LONG_CABLE,
    FW_REDUCTION, /* one for each switch that reduces */
    FW_NODE,
    FW_PARTS
} fw_bill_part;
typedef enum { FW_PACKED, FW_SCATTERED, FW_NEIGHBOURS, FW_FAULTS, FW_CONDITIONS } fw_condition;
enum { FW_BEST_VALUE, FW_BEST_PERFORMANCE };

typedef struct {
    double each[FW_PARTS];
    double limit; /* used only for power */
} fw_part_list;

typedef struct {
    const char *name;
    double weight;
    const fw_tree *workload;
} fw_job_settings;

typedef struct {
    const char *title;
    const fw_tree *machine;
    const fw_tree *baseline, *reduction; /* NULL if not given */
    int64_t nodes, radix, virtual_channels, nodes_per_rack;
    double budget;
    fw_part_list prices, power;
    fw_list jobs, topologies, tapers, planes;
    fw_list routings[FW_FAMILIES];
    double conditions[FW_CONDITIONS];
    int64_t failed_links, goal, seed, replications, finalists;
    double spot_check_flits;
} fw_plan_settings;

enum { FW_MOST_RADIX = 512 };

extern const fw_params fw_plan_params;
/* The `kind` of each family's topology, but for the baseline's, ending with NULL. */
extern const char *const fw_family_names[];
/* The rows under `routings` and `conditions`, in the order of fw_family and fw_condition. */
extern const fw_param fw_routing_rows[], fw_condition_rows[];

#endif
