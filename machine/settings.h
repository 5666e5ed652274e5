/* The structs that a machine's keys fill in. Their parameter tables, with defaults and help texts,
 * are in settings.c and platform_settings.c. */
#ifndef FW_MACHINE_SETTINGS_H
#define FW_MACHINE_SETTINGS_H

#include "model/fabric/router.h"
#include "model/host/costs.h"
#include "model/program/workload.h"

/* The settings of a link. A field that is FW_AUTO inherits the next more general setting. */
typedef struct {
    double bandwidth;
    fw_time latency;
    int64_t buffer;
    double efficiency; /* used only in machine.link */
} fw_link_settings;

typedef struct {
    fw_link_settings link; /* must be first, so that a link's parameter rows fit a cable too */
    fw_list between;
} fw_cable_settings;

typedef struct {
    fw_link_settings host, local, global;
} fw_class_settings;

typedef struct {
    int64_t flit, phit, header, payload;
} fw_packet_settings;

typedef struct {
    const char *name;
    int64_t count, first_node, nodes;
    double bandwidth, total_bandwidth;
    fw_time latency, send_overhead, receive_overhead;
} fw_io_settings;

typedef struct {
    fw_list between;
    int64_t count;
} fw_failed_link;

typedef struct {
    fw_list links, routers, nodes;
    int64_t random_links, random_routers;
} fw_fault_settings;

/* Each is FW_AUTO unless the machine was calibrated. Neither changes a simulation. */
typedef struct {
    double mean_error_percent, max_error_percent;
} fw_calibration_settings;

typedef struct {
    const char *base, *description;
    fw_calibration_settings calibration;
    fw_selection topology;
    fw_keyed_name routing;
    int64_t switching;
    fw_packet_settings packet;
    fw_router_settings router;
    fw_link_settings link;
    fw_class_settings links;
    fw_list cables;
    fw_fault_settings faults;
    fw_list spare_nodes;
    fw_host_settings host;
    fw_collective_rules collectives;
    fw_barrier_tree barrier_tree;
    fw_list io, mpi_lacks;
    int64_t reach;
    bool allow_deadlock;
    int64_t gateway;
} fw_machine_settings;

/* One cluster of a multi-cluster. */
typedef struct {
    fw_machine_settings machine;
    bool used_clock;
} fw_cluster_settings;

extern const fw_params fw_machine_params, fw_io_params, fw_barrier_tree_params,
    fw_collective_params;

#endif
