/* Preparing a point: binding its keys, and assembling its machine and its job. */
#include "study/point/point.h"

#include "input/bind.h"
#include "machine/clusters.h"
#include "machine/traffic_classes.h"
#include "model/host/buffers.h"
#include "study/point/cost.h"
#include "study/point/log_timing.h"
#include "study/point/notices.h"
#include "study/point/observers.h"
#include "study/spec/cluster_trees.h"

/* The step between the seeds of a point's replications, so that studies with neighbouring seeds
 * share none. */
enum { SEEDS_APART = 1000000 };

static bool check_classes(fw_context *context, const fw_point *point) {
    if (point->job.traffic.has_class_loads && point->study->sweep.finds_loads)
        return fw_refuse(context, "workload.classes",
                         "load: auto varies the load that the classes share, and these have loads "
                         "of their own; give each a share instead");
    return point->settings.fidelity != FW_FLOW ||
           fw_check_flow_classes(context, &point->machine, fw_traffic_classes_of(&point->job));
}

/* Relays, software that forwards, limited buffers and limits on reach deal with each message, so
 * none can stand for others there. */
static bool may_skip_rounds(const fw_point *point) {
    const fw_machine *machine = &point->machine;
    const fw_host_settings *host = &machine->costs.settings;
    return point->settings.fidelity == FW_FLOW && !fw_asks_for_messages(point) && !machine->parts &&
           host->forwarding.by == FW_BY_ROUTER && !fw_buffer_is_limited(&host->buffer) &&
           machine->platform.reach == FW_REACH_ANY;
}

static bool prepare_job(fw_context *context, fw_point *point) {
    fw_platform *platform = &point->machine.platform;
    platform->collectives.skips_rounds = may_skip_rounds(point);
    return fw_prepare_job(context, &point->settings.workload, platform, &point->job);
}

fw_point *fw_point_prepare(fw_context *context, fw_study *study, size_t index) {
    return fw_point_replicate(context, study, index, 0);
}

fw_point *fw_point_replicate(fw_context *context, fw_study *study, size_t index,
                             size_t replication) {
    fw_point *point = FW_NEW(&context->arena, fw_point, 1);
    fw_settings *settings = &point->settings;
    point->study = study;
    bool used_clock = false;
    fw_binder binder = {.context = context,
                        .clock_hertz = &settings->machine.router.clock,
                        .flit_bytes = &settings->machine.packet.flit,
                        .used_clock = &used_clock,
                        .inputs = &study->cache.inputs,
                        .extensions = study->additions.extensions,
                        .bind_external = fw_bind_cluster};
    const fw_tree *tree = fw_study_point_tree(context, study, index);
    point->resolved = tree ? fw_bind(&binder, tree, &fw_study_params, settings, "") : NULL;
    if (!point->resolved)
        return NULL;
    settings->seed += (int64_t)replication * SEEDS_APART;
    point->workload = (const fw_workload *)settings->workload.plugin;
    const fw_assembly assembly = {.engine = settings->fidelity == FW_FLOW ? &fw_flow_engine
                                                                          : &fw_flit_engine,
                                  .seed = (uint64_t)settings->seed,
                                  .known = &study->cache.networks};
    bool has_clusters = fw_clusters_of(&settings->machine).count;
    if (!(has_clusters ? fw_clusters_assemble : fw_machine_assemble)(context, &settings->machine,
                                                                     &assembly, &point->machine) ||
        !prepare_job(context, point) || !check_classes(context, point) ||
        !fw_point_check_cost(context, point) || !fw_choose_recording(context, point)) {
        if (!context->failure.place && context->failure.key)
            context->failure.place =
                fw_place_of_key(&context->arena, point->resolved, context->failure.key);
        return NULL;
    }
    point->job.traffic.is_sustained = fw_study_is_below_saturation(study, index);
    fw_add_timed_loops(&context->arena, point);
    size_t of_workload = context->notices.count;
    fw_note_unused_keys(context, point, used_clock);
    fw_note_cluster_keys(context, &settings->machine, &point->machine, of_workload);
    point->inherited = fw_point_place_notices(context, point);
    return point;
}
