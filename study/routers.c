/* Finding routers. A name comes before a number, as an edge list's names may be numbers. */
#include "study/routers.h"

#include <math.h>

static bool find_router(fw_context *context, const fw_router_index *index, const char *text,
                        const char *key, uint32_t *router) {
    const fw_net *net = index->net;
    *router = fw_map_get(&index->by_name, fw_text_key(text));
    if (*router != FW_NONE)
        return true;
    fw_quantity number;
    if (fw_quantity_parse(text, &number) || number.unit != FW_PLAIN || number.value < 0 ||
        number.value >= net->routers || number.value != floor(number.value))
        return fw_refuse(context, key, "router %s does not exist; use one from 0 to %u%s%s", text,
                         net->routers - 1, net->router_names ? ", or a name such as " : "",
                         net->router_names ? net->router_names[0] : "");
    *router = (uint32_t)number.value;
    return true;
}

bool fw_find_routers(fw_context *context, fw_router_index *index, fw_list texts, const char *key,
                     uint32_t *routers) {
    const fw_net *net = index->net;
    if (net->router_names && !index->by_name.count)
        for (uint32_t router = net->routers; router--;)
            *fw_map_entry(&context->arena, &index->by_name,
                          fw_text_key(net->router_names[router])) = router;
    for (size_t i = 0; i < texts.count; i++)
        if (!find_router(context, index, ((const char *const *)texts.items)[i], key, &routers[i]))
            return false;
    return true;
}

const char *fw_pair_name(fw_arena *arena, fw_list texts) {
    const char *const *names = texts.items;
    return fw_format(arena, "routers %s and %s", names[0], names[1]);
}
