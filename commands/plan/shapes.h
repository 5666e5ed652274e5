/* The shapes of each family of topology that switches of one radix can make. */
#ifndef FW_COMMANDS_PLAN_SHAPES_H
#define FW_COMMANDS_PLAN_SHAPES_H

#include "commands/plan/settings.h"

typedef struct {
    uint32_t nodes, radix;
    uint32_t channels; /* the switch ports that a node takes, one for each adapter */
    fw_list tapers;
    fw_list planes; /* empty for the usual ones */
} fw_shape_limits;

/* A candidate, which may yet be refused by its topology or need too many ports. */
typedef struct {
    const char *name; /* follows the family's name */
    const char *keys; /* of the topology, as the inside of a YAML flow map */
    uint32_t slots;   /* the nodes that it has room for */
    bool has_rails;
    uint32_t planes;
} fw_shape;

typedef FW_VECTOR(fw_shape) fw_shapes;

fw_shapes fw_shapes_of(fw_arena *arena, fw_family family, const fw_shape_limits *limits);

#endif
