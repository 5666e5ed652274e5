/* Checks that workloads share. */
#include "model/program/workload.h"

#include <inttypes.h>

bool fw_check_node(fw_context *context, const fw_platform *platform, const char *key,
                   int64_t node) {
    if (node < platform->nodes)
        return !platform->failed[node] ||
               fw_refuse(context, key,
                         "node %" PRId64 " is unreachable, as its router has failed; use another",
                         node);
    if (platform->nodes == 1)
        return fw_refuse(context, key,
                         "node %" PRId64 " does not exist; this network has only node 0", node);
    return fw_refuse(context, key, "node %" PRId64 " does not exist; use one from 0 to %u", node,
                     platform->nodes - 1);
}

bool fw_check_size(fw_context *context, const fw_platform *platform, const char *key,
                   int64_t bytes) {
    return bytes <= platform->message_limit ||
           fw_refuse(context, key,
                     "a message of %" PRId64 " B is over this machine's limit of %" PRId64
                     " B; send less, or raise machine.host.message_limit",
                     bytes, platform->message_limit);
}
