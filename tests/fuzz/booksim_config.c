/* Any configuration must give a study that is valid YAML, or a refusal with its place. */
#include "study/booksim.h"
#include "study/yaml_text.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool import(fw_context *context, void *argument) {
    static const fw_origin origin = {FW_FROM_FILE, "input", ""};
    const fw_file *file = argument;
    const fw_tree *config = fw_booksim_parse(context, &origin, file->text, file->size);
    const char *text = config ? fw_booksim_study(context, config) : NULL;
    for (size_t i = 0; i < context->notices.count; i++)
        require(context->notices.items[i].place);
    if (!text) {
        require(context->status == FW_BAD_INPUT && context->failure.place);
        return true;
    }
    /* A title, a machine, a workload and a seed: nothing may leak out of a comment. */
    const fw_tree *study = fw_yaml_parse(context, &origin, text, strlen(text));
    require(study && study->members.count == 4);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fw_context context = {0};
    fw_protect(&context, import, &(fw_file){"input", (const char *)data, size});
    fw_arena_free(&context.arena);
    return 0;
}
