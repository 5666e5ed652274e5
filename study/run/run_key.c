/* Hashes all that a run's results depend on. */
#include "study/run/run_key.h"

#include "study/spec/built_in.h"

static const char *const without_effect[] = {"base", "description", "calibration", NULL};

static uint64_t key_of_tree(uint64_t key, const fw_tree *node) {
    if (node->row && node->text &&
        (node->row->kind == FW_PARAM_FILE || node->row->kind == FW_PARAM_STREAM))
        return fw_hash(key, node->contents);
    if (node->row && node->text && node->row->kind < FW_PARAM_FLAG && !node->row->most)
        return fw_bytes_key(key, &node->number, sizeof node->number);
    key = fw_hash(fw_hash(key, node->members.count), node->text ? fw_text_key(node->text) : 0);
    for (size_t i = 0; i < node->members.count; i++) {
        const fw_member *member = &node->members.items[i];
        if (!member->key || !fw_is_among(member->key->text, without_effect))
            key = key_of_tree(key, member->value);
    }
    return key;
}

uint64_t fw_point_key(const fw_point *point) {
    uint64_t key = fw_hash(fw_text_key(FW_VERSION), fw_text_key(fw_source_key));
    key = fw_hash(fw_hash(key, (uint64_t)point->settings.seed), (uint64_t)point->settings.fidelity);
    key = fw_hash(fw_hash(key, point->study->nonce), point->study->additions.key);
    key = fw_hash(key, point->job.traffic.is_sustained);
    key = fw_bytes_key(key, &point->recording, sizeof point->recording);
    for (const char *const *column = point->job.columns; column && *column; column++)
        key = fw_hash(key, fw_text_key(*column));
    key = key_of_tree(fw_hash(key, point->job.streamed), fw_tree_get(point->resolved, "machine"));
    return key_of_tree(key, fw_tree_get(point->resolved, "workload"));
}
