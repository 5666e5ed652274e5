/* The draft of one rank's actions. OTF2 describes a non-blocking receive or collective only when it
 * completes, which may be at the other end of the trace. So the draft keeps a place where it
 * starts, and has steps of one size, which can be overwritten in its file. */
#include "workloads/traces/otf2/import.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { IN_MEMORY = 2048 };

static void close_file(void *file) {
    fclose(file);
}

static off_t offset_of(uint32_t index) {
    return (off_t)(index * sizeof(fw_otf2_step));
}

static void check_file(fw_otf2_import *im, bool has_worked) {
    if (!has_worked)
        fw_otf2_fail(im, "cannot keep this trace in a temporary file: %s; make room in " P_tmpdir,
                     strerror(errno ? errno : ENOSPC));
}

static void store(fw_otf2_import *im, uint32_t index, const fw_otf2_step *steps, uint32_t count) {
    fw_otf2_draft *d = &im->draft;
    errno = 0;
    if (!d->file && (d->file = tmpfile()))
        fw_close_with(im->scratch, close_file, d->file);
    check_file(im, d->file && pwrite(fileno(d->file), steps, count * sizeof *steps,
                                     offset_of(index)) == offset_of(count));
}

static void load(fw_otf2_import *im, uint32_t index, fw_otf2_step *steps, uint32_t count) {
    check_file(im, im->draft.file && pread(fileno(im->draft.file), steps, count * sizeof *steps,
                                           offset_of(index)) == offset_of(count));
}

bool fw_otf2_count_actions(fw_otf2_import *im, uint64_t count) {
    im->actions += count;
    if (im->actions > im->reader->most_actions)
        fw_otf2_fail(im,
                     "this trace is past the limit of %" PRIu64 " actions; record a shorter run",
                     im->reader->most_actions);
    return !fw_otf2_failed(im);
}

uint32_t fw_otf2_append(fw_otf2_import *im, const fw_otf2_step *step) {
    fw_otf2_draft *d = &im->draft;
    if (!d->last)
        d->last = FW_NEW(im->scratch, fw_otf2_step, 2 * (size_t)IN_MEMORY);
    if (d->count - d->in_file == IN_MEMORY) {
        store(im, d->in_file, d->last, IN_MEMORY);
        d->in_file = d->count;
    }
    fw_otf2_count_actions(im, 1);
    d->last[d->count - d->in_file] = *step;
    return d->count++;
}

void fw_otf2_replace(fw_otf2_import *im, uint32_t index, const fw_otf2_step *step) {
    if (index < im->draft.in_file)
        store(im, index, step, 1);
    else
        im->draft.last[index - im->draft.in_file] = *step;
}

fw_otf2_step fw_otf2_step_at(fw_otf2_import *im, uint32_t index) {
    if (index >= im->draft.in_file)
        return im->draft.last[index - im->draft.in_file];
    fw_otf2_step step = {0};
    load(im, index, &step, 1);
    return step;
}

static void add_share(fw_otf2_import *im, const fw_otf2_step *step) {
    const fw_action *a = &step->action;
    fw_otf2_communicator *c = &im->communicators.items[a->communicator];
    if (!c->calls)
        c->calls = FW_NEW(im->scratch, fw_spool, fw_otf2_members(im, a->communicator)->size);
    fw_otf2_share share = {{.is_present = true,
                            .operation = a->collective,
                            .flags = a->flags,
                            .root = a->peer,
                            .sent = a->amount,
                            .received = step->received}};
    fw_spool_write(&im->spill, &c->calls[a->tag], share.fields, FW_COUNT_OF(share.fields));
}

static void spool_steps(fw_otf2_import *im, const fw_otf2_step *steps, uint32_t count) {
    for (uint32_t i = 0; i < count && !fw_otf2_failed(im); i++) {
        if (steps[i].action.kind != FW_DO_NOTHING)
            fw_script_write(&im->spill, &im->drafts[im->location.rank], &steps[i].action);
        if (steps[i].action.kind == FW_DO_COLLECTIVE)
            add_share(im, &steps[i]);
    }
}

void fw_otf2_close_draft(fw_otf2_import *im) {
    fw_otf2_draft *d = &im->draft;
    for (uint32_t first = 0; first < d->in_file; first += IN_MEMORY) {
        fw_otf2_step *spare = d->last + IN_MEMORY;
        load(im, first, spare, IN_MEMORY);
        spool_steps(im, spare, IN_MEMORY);
    }
    spool_steps(im, d->last, d->count - d->in_file);
    d->count = d->in_file = 0;
}
