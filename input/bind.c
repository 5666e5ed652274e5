/* Binds YAML maps and lists to parameter tables: refuses unknown keys, applies defaults, and
 * selects plugins by their `kind`. Single values are bound in bind_scalar.c. */
#include "input/bind.h"

#include "input/range.h"
#include "input/yaml_text.h"
#include "model/base/names.h"

#include <string.h>
#include <strings.h>

static const fw_origin defaults = {.kind = FW_BUILT_IN, .name = "default", .folder = ""};

static const char *join_key(fw_arena *arena, const char *path, const char *key) {
    char *joined = FW_NEW(arena, char, strlen(path) + strlen(key) + 2);
    stpcpy(stpcpy(stpcpy(joined, path), *path ? "." : ""), key);
    return joined;
}

static const char *const *key_names(fw_arena *arena, const fw_params *params) {
    fw_names names = {0};
    for (const fw_param *row = params->rows; row && row->key; row++)
        FW_PUSH(arena, names, row->key);
    FW_PUSH(arena, names, NULL);
    return names.items;
}

static bool has_key(const fw_params *params, const char *key) {
    for (const fw_param *row = params->rows; row && row->key; row++)
        if (strcmp(row->key, key) == 0)
            return true;
    return false;
}

/* Returns the name of the group that has this key, to help a user who wrote it one level too high;
 * or NULL. */
static const char *group_with_key(const fw_params *params, const char *key) {
    for (const fw_param *row = params->rows; row && row->key; row++)
        if (row->group && has_key(row->group, key))
            return row->key;
    return NULL;
}

static bool refuse_unknown(fw_context *context, const fw_tree *key, const fw_params *params,
                           const char *path) {
    fw_arena *arena = &context->arena;
    const char *group = group_with_key(params, key->text);
    const char *remedy = fw_suggest(arena, key->text, key_names(arena, params));
    if (group)
        remedy = fw_format(arena, "; it belongs under '%s'", group);
    else if (!params->rows || !params->rows->key)
        remedy = "; this kind has no keys";
    else if (strcmp(key->text, "<<") == 0)
        remedy = "; to build on another machine, use `base`";
    else if (strchr(key->text, '.'))
        remedy = "; dotted keys are for sweep and --set, so nest it here";
    return fw_refuse_at(context, key, "unknown key '%s' in %s%s", key->text, path, remedy);
}

static bool check_keys(fw_context *context, const fw_tree *node, const fw_params *params,
                       const char *path) {
    if (node->kind == FW_LIST || node->text)
        return fw_refuse_at(context, node, "%s must be a map, written KEY: VALUE, with the keys %s",
                            path, fw_join(&context->arena, key_names(&context->arena, params)));
    for (size_t i = 0; i < node->members.count; i++) {
        const fw_member *member = &node->members.items[i];
        if (has_key(params, member->key->text))
            continue;
        if (!member->leftover)
            return refuse_unknown(context, member->key, params, path);
        if (member->key->origin->kind != FW_BUILT_IN)
            fw_notify(context, path, "%s.%s is left out for the kinds that have no such key", path,
                      member->key->text);
    }
    return true;
}

/* Binds the keys that stand beside a plugin's `kind`, which has been bound. */
static const fw_tree *bind_keys_of(const fw_binder *binder, const fw_tree *node,
                                   const fw_tree *kind, const fw_plugin *plugin, const void **field,
                                   const char *path) {
    fw_arena *arena = &binder->context->arena;
    void *params = fw_alloc(arena, 1, plugin->params.size);
    if (plugin->params.initial)
        memcpy(params, plugin->params.initial, plugin->params.size);
    *field = params;
    const fw_tree *rest =
        fw_bind(binder, fw_tree_with(arena, node, "kind", NULL), &plugin->params, params, path);
    if (!rest)
        return NULL;
    fw_tree *resolved = fw_tree_at(arena, node, FW_MAP);
    fw_tree_add(arena, resolved, "kind", kind);
    for (size_t i = 0; i < rest->members.count; i++)
        FW_PUSH(arena, resolved->members, rest->members.items[i]);
    return resolved;
}

static const fw_tree *bind_plugin(const fw_binder *binder, const fw_tree *node, const fw_param *row,
                                  fw_selection *selection, const char *path) {
    fw_arena *arena = &binder->context->arena;
    const fw_plugin *const *plugins = fw_extended(binder->extensions, row->plugins);
    const char *const *names = fw_plugin_names(arena, plugins);
    node = fw_scalar_as_map(arena, node, "kind");
    const fw_tree *written = fw_tree_get(node, "kind");
    if (!written) {
        fw_set_refusal_at(binder->context, node, "%s needs a kind; add one of: %s", path,
                          fw_join(arena, names));
        return NULL;
    }
    fw_param *kind_row = FW_NEW(arena, fw_param, 1);
    *kind_row = (fw_param){.key = "kind", .kind = FW_PARAM_CHOICE, .choices = names};
    int64_t index = 0;
    const fw_tree *kind =
        fw_bind_scalar(binder, written, kind_row, &index, join_key(arena, path, "kind"));
    if (!kind) {
        if (written->text)
            fw_set_refusal_at(binder->context, written, "%s " FW_HOW_TO_LOAD,
                              binder->context->failure.text);
        return NULL;
    }
    selection->plugin = plugins[index];
    return bind_keys_of(binder, node, kind, selection->plugin, &selection->params, path);
}

/* Resolves to the bare name, unless what it names has keys. A name that is not known is left for
 * the table's owner to refuse. */
static const fw_tree *bind_keyed_name(const fw_binder *binder, const fw_tree *node,
                                      const fw_param *row, fw_keyed_name *field, const char *path) {
    const fw_tree *kind = node->kind == FW_MAP ? fw_tree_get(node, "kind") : node;
    if (!kind) {
        fw_set_refusal_at(binder->context, node, "%s has keys and no name; add `kind: NAME`", path);
        return NULL;
    }
    kind = fw_bind_scalar(binder, kind, row, (void *)&field->name, path);
    const fw_plugin *plugin =
        kind ? row->find_named((char *)field - row->offset, field->name) : NULL;
    if (!plugin)
        return kind;
    const fw_tree *resolved =
        bind_keys_of(binder, fw_scalar_as_map(&binder->context->arena, node, "kind"), kind, plugin,
                     &field->params, path);
    return resolved && resolved->members.count == 1 ? kind : resolved;
}

static const fw_tree *bind_one(const fw_binder *binder, const fw_tree *node, const fw_param *row,
                               void *field, const char *path) {
    switch (row->kind) {
    case FW_PARAM_GROUP:
        /* In a list of maps, an item may be just the value of the map's first key, if that value is
         * a list or a choice: [3, 4] for {between: [3, 4]}. */
        if (row->most && (node->kind == FW_LIST ? row->group->rows->most
                                                : node->text && row->group->rows->choices)) {
            fw_tree *map = fw_tree_at(&binder->context->arena, node, FW_MAP);
            fw_tree_add(&binder->context->arena, map, row->group->rows->key, node);
            node = map;
        }
        return fw_bind(binder, node, row->group, field, path);
    case FW_PARAM_PLUGIN:
        return bind_plugin(binder, node, row, field, path);
    case FW_PARAM_EXTERNAL:
        return binder->bind_external(binder, node, field, path);
    case FW_PARAM_TREE:
        *(const fw_tree **)field = node;
        return node;
    default:
        return row->find_named ? bind_keyed_name(binder, node, row, field, path)
                               : fw_bind_scalar(binder, node, row, field, path);
    }
}

static bool check_length(fw_context *context, const fw_tree *list, const fw_param *row,
                         const char *path) {
    size_t count = list->members.count;
    if (count >= row->fewest && count <= row->most)
        return true;
    const char *bound = row->fewest == row->most ? "exactly"
                        : count < row->fewest    ? "at least"
                                                 : "at most";
    size_t wanted = count < row->fewest ? row->fewest : row->most;
    return fw_refuse_at(context, list, "%s must be a list, as in [a, b], of %s %zu, and has %zu",
                        path, bound, wanted, count);
}

/* A lone item is a list of one, and a list of numbers may be written as a range. */
static const fw_tree *as_list(fw_context *context, const fw_tree *node, const fw_param *row) {
    if (node->kind == FW_LIST)
        return node;
    if (node->kind == FW_MAP && row->kind < FW_PARAM_GROUP)
        return fw_range_expand(context, node, row->most);
    fw_tree *list = fw_tree_at(&context->arena, node, FW_LIST);
    if (node->kind == FW_MAP || node->text)
        fw_tree_add(&context->arena, list, NULL, node);
    return list;
}

static const fw_tree *bind_list(const fw_binder *binder, const fw_tree *node, const fw_param *row,
                                fw_list *field, const char *path) {
    fw_arena *arena = &binder->context->arena;
    if (node->text && strcasecmp(node->text, "auto") == 0 && row->fallback &&
        strcmp(row->fallback, "auto") == 0)
        return node;
    const fw_tree *list = as_list(binder->context, node, row);
    if (!list || !check_length(binder->context, list, row, path))
        return NULL;
    size_t size = row->kind == FW_PARAM_GROUP    ? row->group->size
                  : row->kind == FW_PARAM_PLUGIN ? sizeof(fw_selection)
                                                 : sizeof(int64_t);
    char *items = fw_alloc(arena, list->members.count, size);
    *field = (fw_list){.items = items, .count = list->members.count};
    fw_tree *resolved = fw_tree_at(arena, node, FW_LIST);
    resolved->row = row;
    for (size_t i = 0; i < list->members.count; i++) {
        const fw_tree *item =
            bind_one(binder, list->members.items[i].value, row, items + i * size,
                     row->kind == FW_PARAM_EXTERNAL ? fw_format(arena, "%s.%zu", path, i) : path);
        if (!item)
            return NULL;
        fw_tree_add(arena, resolved, NULL, item);
    }
    return resolved;
}

static const fw_tree *default_of(fw_context *context, const fw_tree *map, const fw_param *row,
                                 const char *path) {
    /* Every point binds dozens of empty defaults, and starting the parser is slow. */
    if (row->fallback && (strcmp(row->fallback, "{}") == 0 || strcmp(row->fallback, "[]") == 0))
        return fw_tree_at(&context->arena, &(fw_tree){.origin = &defaults, .line = 1, .column = 1},
                          row->fallback[0] == '{' ? FW_MAP : FW_LIST);
    if (row->fallback && strchr("[{", row->fallback[0]))
        return fw_yaml_parse(context, &defaults, row->fallback, strlen(row->fallback));
    if (row->fallback)
        return fw_scalar_at(&context->arena, &(fw_tree){.origin = &defaults}, row->fallback);
    /* A missing group is bound as an empty map, so that the message names the required key inside
     * it. */
    if (row->kind == FW_PARAM_GROUP && !row->most)
        return fw_tree_at(&context->arena, map, FW_MAP);
    fw_set_refusal_at(context, map, "%s is missing; add it. %s", path, row->help);
    return NULL;
}

const fw_tree *fw_bind(const fw_binder *binder, const fw_tree *node, const fw_params *params,
                       void *out, const char *path) {
    fw_arena *arena = &binder->context->arena;
    const char *whole = binder->whole ? binder->whole : "the study";
    if (!check_keys(binder->context, node, params, *path ? path : whole))
        return NULL;
    fw_tree *resolved = fw_tree_at(arena, node, FW_MAP);
    for (const fw_param *row = params->rows; row && row->key; row++) {
        const char *key = join_key(arena, path, row->key);
        void *field = (char *)out + row->offset;
        const fw_tree *value = fw_tree_get(node, row->key);
        if (!value)
            value = default_of(binder->context, node, row, key);
        if (value)
            value = row->most ? bind_list(binder, value, row, field, key)
                              : bind_one(binder, value, row, field, key);
        if (!value)
            return NULL;
        fw_tree_add(arena, resolved, row->key, value);
    }
    return resolved;
}

bool fw_is_default(const fw_tree *node) {
    return node->origin == &defaults;
}

bool fw_was_set(fw_arena *arena, const fw_tree *resolved, bool or_built_in) {
    if (resolved->kind == FW_MAP) {
        for (size_t i = 0; i < resolved->members.count; i++)
            if (fw_was_set(arena, resolved->members.items[i].value, or_built_in))
                return true;
        return false;
    }
    if (fw_is_default(resolved) || !resolved->row ||
        (resolved->origin->kind == FW_BUILT_IN && !or_built_in))
        return false;
    const char *text = resolved->text ? resolved->text : fw_yaml_text(arena, resolved, true);
    return !resolved->row->fallback || strcmp(text, resolved->row->fallback) != 0;
}
