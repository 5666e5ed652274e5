/* The result columns: those of results.csv and sizes.csv, each declared once. Code that writes or
 * reads one uses its FW_COL_ constant, which is the column's name as a string.
 * docs/architecture.md says how to add one. */
#ifndef FW_BASE_COLUMNS_H
#define FW_BASE_COLUMNS_H

#include "model/base/arena.h"

#include <stdbool.h>

typedef enum { FW_UNRANKED, FW_LOWER_IS_BETTER, FW_HIGHER_IS_BETTER } fw_merit;

typedef struct {
    const char *name;  /* the heading in a CSV file, which ends with the unit if there is one */
    const char *label; /* the quantity in words, for axes and sentences */
    const char *unit;  /* as it is printed after a number, or "" */
    /* The report names the best and the worst point by each column that has a merit, in the order
     * of FW_COLUMNS. */
    fw_merit merit;
    bool is_load;   /* it is a fraction of a link's bandwidth, which its axis says */
    bool is_detail; /* it is left out of the table that is printed for reading */
} fw_column;

#define FW_MICROSECONDS "\u00b5s"
#define FW_R_INF "r\u221e"
#define FW_N_HALF "n\u00bd"

/* A row is the constant, the name, the label and the unit, and then any other fields of fw_column.
 * The manual says what each column means, on the page of the workload that reports it. */
// clang-format off
#define FW_COLUMNS(COLUMN) \
    COLUMN(FW_COL_STATUS, "status", "status", "") \
    /* Open-loop traffic */ \
    COLUMN(FW_COL_LATENCY_NS, "latency_ns", "latency", "ns", .merit = FW_LOWER_IS_BETTER) \
    COLUMN(FW_COL_OFFERED_LOAD, "offered_load", "offered load", "", .is_load = true) \
    COLUMN(FW_COL_ACCEPTED_LOAD, "accepted_load", "accepted load", "", .is_load = true, \
           .merit = FW_HIGHER_IS_BETTER) \
    COLUMN(FW_COL_LATENCY_CI_NS, "latency_ci_ns", "latency ci", "ns") \
    COLUMN(FW_COL_LATENCY_P50_NS, "latency_p50_ns", "latency p50", "ns", .is_detail = true) \
    COLUMN(FW_COL_LATENCY_P95_NS, "latency_p95_ns", "latency p95", "ns", .is_detail = true) \
    COLUMN(FW_COL_LATENCY_P99_NS, "latency_p99_ns", "latency p99", "ns") \
    COLUMN(FW_COL_LATENCY_MAX_NS, "latency_max_ns", "latency max", "ns", .is_detail = true) \
    COLUMN(FW_COL_MEAN_HOPS, "mean_hops", "mean hops", "") \
    COLUMN(FW_COL_QUEUEING_NS, "queueing_ns", "queueing", "ns", .is_detail = true) \
    COLUMN(FW_COL_NETWORK_NS, "network_ns", "network", "ns", .is_detail = true) \
    COLUMN(FW_COL_FAIRNESS, "fairness", "fairness", "", .is_detail = true) \
    COLUMN(FW_COL_WARMUP_NS, "warmup_ns", "warmup", "ns", .is_detail = true) \
    COLUMN(FW_COL_MEASURE_NS, "measure_ns", "measure", "ns", .is_detail = true) \
    COLUMN(FW_COL_ZERO_LOAD_LATENCY_NS, "zero_load_latency_ns", "zero load latency", "ns", \
           .is_detail = true) \
    COLUMN(FW_COL_THROUGHPUT_BOUND, "throughput_bound", "throughput bound", "", .is_load = true, \
           .is_detail = true) \
    COLUMN(FW_COL_WORST_ACCEPTED_LOAD, "worst_accepted_load", "accepted load of the worst source", \
           "", .is_load = true, .is_detail = true) \
    COLUMN(FW_COL_ROUND_TRIP_NS, "round_trip_ns", "round trip", "ns") \
    COLUMN(FW_COL_SATURATION_LOAD, "saturation_load", "saturation load", "", .is_load = true) \
    /* Times of programs */ \
    COLUMN(FW_COL_TIME_US, "time_us", "time", FW_MICROSECONDS, .merit = FW_LOWER_IS_BETTER) \
    COLUMN(FW_COL_TCOMM_US, "tcomm_us", "tcomm", FW_MICROSECONDS, .merit = FW_LOWER_IS_BETTER) \
    COLUMN(FW_COL_PROJECTED_TIME_US, "projected_time_us", "projected time", FW_MICROSECONDS) \
    COLUMN(FW_COL_EFFICIENCY, "efficiency", "efficiency", "") \
    COLUMN(FW_COL_MEAN_SLOWDOWN, "mean_slowdown", "mean slowdown", "") \
    COLUMN(FW_COL_MAX_SLOWDOWN, "max_slowdown", "max slowdown", "") \
    /* A step of training */ \
    COLUMN(FW_COL_GPU_UTILISATION_PERCENT, "gpu_utilisation_percent", "GPU utilisation", "%") \
    COLUMN(FW_COL_TOKENS_PER_S, "tokens_per_s", "tokens per s", "") \
    COLUMN(FW_COL_EXPOSED_TENSOR_US, "exposed_tensor_us", "exposed tensor", FW_MICROSECONDS) \
    COLUMN(FW_COL_EXPOSED_PIPELINE_US, "exposed_pipeline_us", "exposed pipeline", FW_MICROSECONDS) \
    COLUMN(FW_COL_EXPOSED_DATA_US, "exposed_data_us", "exposed data", FW_MICROSECONDS) \
    COLUMN(FW_COL_EXPOSED_EXPERT_US, "exposed_expert_us", "exposed expert", FW_MICROSECONDS) \
    COLUMN(FW_COL_BUBBLE_US, "bubble_us", "pipeline bubble", FW_MICROSECONDS) \
    /* Hockney's model, fitted to the times at several message sizes */ \
    COLUMN(FW_COL_T0_US, "t0_us", "t0", FW_MICROSECONDS) \
    COLUMN(FW_COL_R_INF_MBPS, "r_inf_MBps", FW_R_INF, "MB/s", .merit = FW_HIGHER_IS_BETTER) \
    COLUMN(FW_COL_N_HALF_BYTES, "n_half_bytes", FW_N_HALF, "B") \
    COLUMN(FW_COL_HALF_RATE_BYTES, "half_rate_bytes", "half rate", "B") \
    COLUMN(FW_COL_MAX_ERROR_PERCENT, "max_error_percent", "max error", "%") \
    /* Rates of programs */ \
    COLUMN(FW_COL_RATE_MBPS, "rate_MBps", "rate", "MB/s", .merit = FW_HIGHER_IS_BETTER) \
    COLUMN(FW_COL_BUS_BANDWIDTH_GBPS, "bus_bandwidth_GBps", "bus bandwidth", "GB/s") \
    COLUMN(FW_COL_TOTAL_RATE_MBPS, "total_rate_MBps", "total rate", "MB/s") \
    COLUMN(FW_COL_RANK_RATE_MBPS, "rank_rate_MBps", "rank rate", "MB/s") \
    COLUMN(FW_COL_MOPS, "mops", "performance", "Mop/s", .merit = FW_HIGHER_IS_BETTER) \
    COLUMN(FW_COL_BARRIERS_PER_S, "barriers_per_s", "barriers per s", "") \
    COLUMN(FW_COL_ITERATIONS_PER_S, "iterations_per_s", "iterations per s", "") \
    /* What a program did */ \
    COLUMN(FW_COL_P2P_MESSAGES, "p2p_messages", "p2p messages", "") \
    COLUMN(FW_COL_P2P_BYTES, "p2p_bytes", "p2p", "B") \
    COLUMN(FW_COL_ITERATIONS, "iterations", "iterations", "") \
    COLUMN(FW_COL_OPERATIONS, "operations", "operations", "") \
    COLUMN(FW_COL_STREAMS, "streams", "streams", "") \
    COLUMN(FW_COL_ALGORITHM, "algorithm", "algorithm", "") \
    COLUMN(FW_COL_GRID, "grid", "grid", "") \
    COLUMN(FW_COL_REPRODUCIBLE, "reproducible", "reproducible", "") \
    /* Where the time went. These follow every workload's own: see fw_closing_columns. */ \
    COLUMN(FW_COL_FLIT_HOPS, "flit_hops", "flit hops", "") \
    COLUMN(FW_COL_COMPUTING_PERCENT, "computing_percent", "computing", "%", .is_detail = true) \
    COLUMN(FW_COL_OVERHEAD_PERCENT, "overhead_percent", "overhead", "%", .is_detail = true) \
    COLUMN(FW_COL_WAITING_PERCENT, "waiting_percent", "waiting", "%", .is_detail = true) \
    COLUMN(FW_COL_BUSIEST_LINK, "busiest_link", "busiest link", "", .is_detail = true) \
    COLUMN(FW_COL_BUSIEST_LINK_PERCENT, "busiest_link_percent", "busiest link", "%", \
           .is_detail = true) \
    /* sizes.csv, which also has the time and the rate at each size */ \
    COLUMN(FW_COL_SIZE_BYTES, "size_bytes", "size", "B") \
    COLUMN(FW_COL_COUNTED_BYTES, "counted_bytes", "counted", "B") \
    COLUMN(FW_COL_FIT_TIME_US, "fit_time_us", "fit time", FW_MICROSECONDS) \
    COLUMN(FW_COL_FIT_RATE_MBPS, "fit_rate_MBps", "fit rate", "MB/s") \
    COLUMN(FW_COL_ERROR_PERCENT, "error_percent", "error", "%")
// clang-format on

#define FW_DECLARE_COLUMN(constant, ...) extern const char constant[];
FW_COLUMNS(FW_DECLARE_COLUMN)

/* Every row of FW_COLUMNS, in order, and then one whose name is NULL. */
extern const fw_column fw_columns[];

/* The declaration of a column. Some columns have none, as their names are made during a study: a
 * swept key, a confidence interval, a time that is taken as a log's was. Such a column is described
 * from its name: "machine.link.latency [ns]" is "link latency" in "ns", and "time_ci_us" is
 * "time ci" in microseconds. */
fw_column fw_describe_column(fw_arena *arena, const char *name);

/* The name of the column that holds a column's confidence interval: time_ci_us for time_us. */
const char *fw_interval_column(fw_arena *arena, const char *name);

#endif
