/* Assembling machines, and driving them without a workload. */
#include "tests/support/machine.h"

#include "study/point/point.h"
#include "tests/support/program.h"
#include "workloads/runtime/runtime.h"

const fw_machine *machine_of(const char *study) {
    save("machine.yaml", study);
    const char *sets[] = {"workload={kind: messages, send: []}"};
    fw_study *loaded = FW_NEW(ARENA, fw_study, 1);
    const fw_point *point =
        fw_study_load(&scratch, "machine.yaml", (fw_names){.items = sets, .count = 1}, loaded)
            ? fw_point_prepare(&scratch, loaded, 0)
            : NULL;
    if (!point)
        fail_msg("%s", scratch.failure.text);
    return point ? &point->machine : NULL;
}

const fw_rank_account *run_on(const fw_machine *machine, fw_program program) {
    fw_tally tally = {0};
    fw_driver driver = fw_runtime_create(ARENA, &machine->platform, &program, 1, &tally);
    fw_rank_account *accounts = FW_NEW(ARENA, fw_rank_account, program.ranks);
    return fw_run_ranks(&scratch, fw_fabric_create(ARENA, &machine->fabric), &machine->costs,
                        &driver, NULL, accounts, NULL)
               ? accounts
               : NULL;
}

static void next(void *state, uint32_t rank, fw_time now, fw_arena *arena, fw_operations *out) {
    (void)now;
    for (const fw_operation **script = (const fw_operation **)state + rank;
         (*script)->kind != SCRIPT_END; ++*script)
        FW_PUSH(arena, *out, **script);
}

const fw_rank_account *run_scripts(const fw_machine *machine, uint32_t ranks, const uint32_t *nodes,
                                   const fw_operation *const *scripts) {
    const fw_operation **places = FW_NEW(ARENA, const fw_operation *, ranks);
    memcpy(places, scripts, ranks * sizeof(const fw_operation *));
    return run_on(machine,
                  (fw_program){.ranks = ranks, .nodes = nodes, .state = places, .next = next});
}
