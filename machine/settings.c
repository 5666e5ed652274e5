/* The parameter tables of a machine: its top-level keys, packets, links and faults. The router's
 * table is in model/fabric/router.c, and the hosts' in model/host/settings.c. */
#include "machine/settings.h"

#include "model/program/ipc.h"
#include "topologies/topologies.h"

#include <math.h>

enum { MOST_PACKET_BYTES = 1 << 28, MOST_FLIT_BYTES = 1 << 24, MOST_CABLES = 1000000 };
enum { MOST_SPARES = 1024 };
#define FASTEST 1e18

static const fw_param packet_rows[] = {
    {FW_KEY(fw_packet_settings, flit, SIZE, "16 B"), .min = 1, .max = MOST_FLIT_BYTES,
     .help = "The size of a flit, which is the unit of buffers, credits and arbitration."},
    {FW_KEY(fw_packet_settings, phit, SIZE, "auto"), .min = 1, .max = MOST_FLIT_BYTES,
     .help = "The size of a phit, which is what a link carries at a time. It must divide the flit; "
             "auto is a whole flit."},
    {FW_KEY(fw_packet_settings, header, SIZE, "0 B"), .max = MOST_PACKET_BYTES,
     .help = "The size of the header that is added to each packet."},
    {FW_KEY(fw_packet_settings, payload, SIZE, "256 B"), .min = 1, .max = MOST_PACKET_BYTES,
     .help = "The most bytes of a message that one packet carries."},
    {0},
};

#define BUFFER_KEY                                                                        \
    FW_KEY(fw_link_settings, buffer, BUFFER, "auto"),                                     \
        .min = 1, .max = FW_MOST_BUFFER_FLITS,                                            \
        .help = "The buffer of each virtual channel at the link's far end. It overrides " \
                "router.buffer."
#define OWN_BANDWIDTH_KEY(fastest)                     \
    FW_KEY(fw_link_settings, bandwidth, RATE, "auto"), \
        .min = 1, .max = (fastest),                    \
        .help = "The bandwidth of these links. It overrides link.bandwidth."
#define OWN_LATENCY_KEY                              \
    FW_KEY(fw_link_settings, latency, TIME, "auto"), \
        .max = FW_LONGEST, .help = "The latency of these links. It overrides link.latency."

#define BETWEEN_KEY(type)              \
    FW_KEY(type, between, TEXT, NULL), \
        .fewest = 2, .most = 2,        \
        .help = "The two neighbouring routers that the link joins, by number or name."

static const fw_param link_rows[] = {
    {FW_KEY(fw_link_settings, bandwidth, RATE, NULL), .min = 1, .max = FASTEST,
     .help = "The rate of a link in each direction, such as 300 MB/s."},
    {FW_KEY(fw_link_settings, latency, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The time of flight along a link."},
    {FW_KEY(fw_link_settings, efficiency, NUMBER, "1"), .min = 0.001, .max = 1,
     .help = "The share of every link's bandwidth that its coding and protocol leave for packets."},
    {BUFFER_KEY},
    {0},
};

static const fw_param host_link_rows[] = {
    {OWN_BANDWIDTH_KEY(INFINITY)}, {OWN_LATENCY_KEY}, {BUFFER_KEY}, {0}};

static const fw_param class_link_rows[] = {
    {OWN_BANDWIDTH_KEY(FASTEST)}, {OWN_LATENCY_KEY}, {BUFFER_KEY}, {0}};

static const fw_param cable_rows[] = {
    {BETWEEN_KEY(fw_cable_settings)},
    {OWN_BANDWIDTH_KEY(FASTEST)},
    {OWN_LATENCY_KEY},
    {BUFFER_KEY},
    {0},
};

static const fw_param failed_link_rows[] = {
    {BETWEEN_KEY(fw_failed_link)},
    {FW_KEY(fw_failed_link, count, COUNT, "auto"), .min = 1, .max = FW_MOST_LINKS,
     .help = "The number of parallel cables between the two routers that have failed. Auto is all "
             "of them."},
    {0},
};

static const fw_param fault_rows[] = {
    {FW_KEY(fw_fault_settings, links, GROUP, "[]"), FW_GROUP_OF(failed_link_rows, fw_failed_link),
     .most = MOST_CABLES,
     .help =
         "The links that have failed in both directions, as pairs of routers such as [[3, 4]]."},
    {FW_KEY(fw_fault_settings, routers, TEXT, "[]"), .most = MOST_CABLES,
     .help = "The routers that have failed, by number or name. Their nodes fail with them."},
    {FW_KEY(fw_fault_settings, nodes, TEXT, "[]"), .most = MOST_CABLES,
     .help = "The nodes that have failed, by number or name. A failed node takes no part unless a "
             "spare replaces it."},
    {FW_KEY(fw_fault_settings, random_links, COUNT, "0"), .max = FW_MOST_LINKS,
     .help =
         "The number of further links between routers that fail, drawn at random from the seed."},
    {FW_KEY(fw_fault_settings, random_routers, COUNT, "0"), .max = FW_MOST_LINKS,
     .help = "The number of further routers that fail, drawn at random from the seed."},
    {0},
};

static const fw_param class_rows[] = {
    {FW_KEY(fw_class_settings, host, GROUP, "{}"), FW_GROUP_OF(host_link_rows, fw_link_settings),
     .help = "The links between a node and its router. If the two share a chip, set the bandwidth "
             "to `unlimited`."},
    {FW_KEY(fw_class_settings, local, GROUP, "{}"), FW_GROUP_OF(class_link_rows, fw_link_settings),
     .help = "The ordinary links between routers."},
    {FW_KEY(fw_class_settings, global, GROUP, "{}"), FW_GROUP_OF(class_link_rows, fw_link_settings),
     .help = "The links between groups of routers, in a topology that has groups."},
    {0},
};

static const fw_param calibration_rows[] = {
    {FW_KEY(fw_calibration_settings, mean_error_percent, NUMBER, "auto"), .max = 1e15,
     .help = "The mean error on the benchmarks that the machine was fitted to."},
    {FW_KEY(fw_calibration_settings, max_error_percent, NUMBER, "auto"), .max = 1e15,
     .help = "The mean error on the worst of them or, for a ping-pong alone or with one stream, "
             "the error at its worst size if that is more."},
    {0},
};

static const fw_plugin *find_routing(const void *machine, const char *name) {
    const fw_plugin *topology = ((const fw_machine_settings *)machine)->topology.plugin;
    return (const fw_plugin *)fw_routing_named((const fw_topology *)topology, name);
}

/* `packet` and `router` define the units `flits` and `cycles`, so they are bound before the keys
 * that use those units. */
static const fw_param machine_rows[] = {
    {FW_KEY(fw_machine_settings, base, TEXT, "auto"),
     .help = "The built-in machine or machine file to start from. The other keys override it."},
    {FW_KEY(fw_machine_settings, description, TEXT, "auto"),
     .help = "A one-line description of the machine."},
    {FW_KEY(fw_machine_settings, calibration, GROUP, "{}"),
     FW_GROUP_OF(calibration_rows, fw_calibration_settings),
     .help = "How well the machine meets its logs, as `flitwise calibrate` found. A plan's verdict "
             "quotes it."},
    {FW_KEY(fw_machine_settings, topology, PLUGIN, NULL), .plugins = fw_topologies,
     .help = "The shape of the network, such as {kind: torus, shape: [8, 8]}."},
    {FW_KEY(fw_machine_settings, routing, TEXT, "auto"), .find_named = find_routing,
     .help = "The routing algorithm. Auto is the topology's own routing. An added routing that has "
             "keys is written {kind: NAME, KEY: VALUE}."},
    {FW_KEY(fw_machine_settings, switching, CHOICE, "wormhole"),
     .choices =
         (const char *const[]){"wormhole", "cut-through", "store-and-forward", "hybrid", NULL},
     .help = "The switching technique, which decides when a router passes a packet on. Hybrid is "
             "cut-through for a packet that fits the buffers, and wormhole for a larger one."},
    {FW_KEY(fw_machine_settings, packet, GROUP, "{}"), FW_GROUP_OF(packet_rows, fw_packet_settings),
     .help = "How messages are divided into packets, flits and phits."},
    {FW_KEY(fw_machine_settings, router, GROUP, "{}"), .group = &fw_router_params,
     .help = "The settings of every router."},
    {FW_KEY(fw_machine_settings, link, GROUP, NULL), FW_GROUP_OF(link_rows, fw_link_settings),
     .help = "The settings of every link, unless `links` or `cables` overrides them."},
    {FW_KEY(fw_machine_settings, links, GROUP, "{}"), FW_GROUP_OF(class_rows, fw_class_settings),
     .help = "The settings of the classes of links (host, local, global) that differ from `link`."},
    {FW_KEY(fw_machine_settings, cables, GROUP, "[]"), FW_GROUP_OF(cable_rows, fw_cable_settings),
     .most = MOST_CABLES,
     .help = "The settings of single links that differ from their class. They apply in both "
             "directions."},
    {FW_KEY(fw_machine_settings, spare_nodes, TEXT, "[]"), .most = MOST_SPARES,
     .help = "The routers that each have an idle spare node. A spare takes the number of a node "
             "that has failed."},
    {FW_KEY(fw_machine_settings, faults, GROUP, "{}"), FW_GROUP_OF(fault_rows, fw_fault_settings),
     .help = "The links, routers and nodes that have failed. Packets are routed around them."},
    {FW_KEY(fw_machine_settings, host, GROUP, "{}"), .group = &fw_host_params,
     .help = "The settings of every node's processors and messaging software."},
    {FW_KEY(fw_machine_settings, collectives, GROUP, "{}"), .group = &fw_collective_params,
     .help = "The library of collectives and its costs, and for each collective an algorithm or a "
             "list of rules, of which the first that fits is used."},
    {FW_KEY(fw_machine_settings, barrier_tree, GROUP, "{}"), .group = &fw_barrier_tree_params,
     .help = "A tree of dedicated wires for barriers and eurekas."},
    {FW_KEY(fw_machine_settings, io, GROUP, "[]"), .group = &fw_io_params, .most = 64,
     .help = "The I/O devices, such as front ends, I/O boards and disks. Their nodes are numbered "
             "after the compute nodes."},
    {FW_KEY(fw_machine_settings, reach, CHOICE, "any"),
     .choices = (const char *const[]){"any", "neighbours", "homogeneous-shifts", NULL},
     .help = "The destinations that a node can send to. With homogeneous-shifts these are its "
             "neighbours and, if all nodes make the same shift, any node one step away in each "
             "dimension."},
    {FW_KEY(fw_machine_settings, mpi_lacks, CHOICE, "[]"), .most = 16, .choices = fw_mpi_part_names,
     .help = "The features that the machine's MPI library lacks. A program that uses any of them "
             "fails."},
    {FW_KEY(fw_machine_settings, allow_deadlock, FLAG, "false"),
     .help = "Whether to simulate the network even if it can deadlock."},
    {FW_KEY(fw_machine_settings, gateway, COUNT, "0"), .max = UINT32_MAX,
     .help = "The node of a cluster that talks to the other clusters, by its number within the "
             "cluster."},
    {0},
};

const fw_params fw_machine_params = {.rows = machine_rows, .size = sizeof(fw_machine_settings)};
