#include "emulator/experiments/flow/follow.h"

#include <math.h>

#include "emulator/features/inspect/naming.h"
#include "emulator/features/target/attack.h"
#include "emulator/image/frames.h"

enum { FIRST_TRIES = 6, TRIES_OF_A_RUN = 3, FIRST_UNUSUAL = 2 };

static bool prepare_with_noise(Follow *follow, uint32_t try)
{
    experiment_restore(&follow->experiment, follow->experiment.start, try);
    return true;
}

bool follow_prepare_twin(Follow *follow, uint32_t try)
{
    return twin_make(&follow->experiment, try);
}

void follow_twins(Follow *follow)
{
    follow->prepare = follow_prepare_twin;
    follow->storage = experiment_storage(&follow->experiment);
    follow->stored = g_malloc(follow->storage->whole_size);
    twins_enrol(&follow->experiment, 0, FLOW_MOST_RUNS);
}

static bool run_cold_boot(Follow *follow)
{
    Session *session = follow->experiment.session;

    experiment_mark_attacked(&follow->experiment);
    return boot_start_cold(session, follow->experiment.target) &&
           boot_run(session, follow->experiment.target, &follow->boot) &&
           !boot_value(session, &follow->boot, BOOT_ALARM)->integer;
}

void follow_begin(Follow *follow, Session *session, const Plan *plan)
{
    *follow = (Follow){.prepare = prepare_with_noise,
                       .run = run_cold_boot,
                       .boot = plan_target(plan)->scratch,
                       .graph = flow_graph_new(session)};
    experiment_begin(&follow->experiment, session, plan);
    for (uint32_t i = 0; i < FOLLOWED; i++) {
        follow->samples[i] = g_array_new(FALSE, TRUE, sizeof(Sample));
    }
    if (session->system.listener) {
        follow->obstacle = "data flow cannot be followed together with checks, traces or coverage";
    }
}

static void add_samples(GArray *samples, uint32_t run, const uint8_t *bytes, size_t size)
{
    g_array_set_size(samples, (guint)(run ? MIN(samples->len, size) : size));
    for (guint i = 0; i < samples->len; i++) {
        sample_add(&g_array_index(samples, Sample, i), run, bytes[i]);
    }
}

static void sample_assets(Follow *follow)
{
    Session *session = follow->experiment.session;

    for (uint32_t field = 0; field < BOOT_FIELDS; field++) {
        const Value *value = boot_value(session, &follow->boot, field);

        if (value->type == VALUE_BYTES && field != ASSET_RAM) {
            add_samples(follow->samples[field], follow->graph->runs,
                        g_bytes_get_data(value->data, NULL), g_bytes_get_size(value->data));
        }
    }
    if (follow->storage && !follow->run_stores) {
        storage_read(follow->storage, session->board, follow->stored);
    }
    if (follow->storage) {
        add_samples(follow->samples[FOLLOW_STORAGE], follow->graph->runs, follow->stored,
                    follow->storage->size);
    }
}

/* A rare path, such as a counter's carry, would keep all the runs from being matched there. */
static bool takes_rare_path(Follow *follow, uint64_t length)
{
    follow->length = follow->graph->runs ? follow->length : length;
    *(length == follow->length ? &follow->usual : &follow->unusual) += 1;
    return length != follow->length && follow->unusual <= FIRST_UNUSUAL + follow->usual / 3;
}

/* A run that the firmware refuses would spoil the samples, so each is tried first. */
static void try_run(Follow *follow)
{
    Session *session = follow->experiment.session;
    const uint32_t try = follow->tried++;
    g_autoptr(SessionSnapshot) start = follow->prepare(follow, try) ? session_save(session) : NULL;
    const uint64_t before = session->board->state.instructions;

    if (!start || !follow->run(follow) ||
        takes_rare_path(follow, session->board->state.instructions - before)) {
        return;
    }
    sample_assets(follow);
    follow->tries[follow->graph->runs] = try;
    session_restore(session, start);
    flow_run_begin(follow->graph);
    follow->run(follow);
    flow_run_end(follow->graph);
    if (follow->graph->is_full) {
        follow->obstacle = "it runs over two million instructions, which are too many to follow";
    }
}

void follow_run(Follow *follow, uint32_t runs)
{
    while (!follow->obstacle && follow->graph->runs < runs &&
           follow->tried < FIRST_TRIES + TRIES_OF_A_RUN * follow->graph->runs) {
        try_run(follow);
    }
}

bool follow_finish(Follow *follow)
{
    follow_run(follow, FLOW_MOST_RUNS);
    follow->is_refused = !follow->obstacle && follow->graph->runs < FOLLOW_LEAST_RUNS;
    if (follow->is_refused && !follow->may_be_refused) {
        follow->obstacle = follow->prepare == prepare_with_noise
                               ? "the firmware refuses most cold boots"
                               : NO_TWINS;
    }
    if (!follow->obstacle && !follow->is_refused) {
        follow->values = flow_values_new(follow->graph);
    }
    return follow->values != NULL;
}

void follow_clear(Follow *follow)
{
    experiment_end(&follow->experiment);
    g_clear_pointer(&follow->stored, g_free);
    g_clear_pointer(&follow->values, flow_values_free);
    g_clear_pointer(&follow->graph, flow_graph_free);
    for (uint32_t i = 0; i < FOLLOWED; i++) {
        g_clear_pointer(&follow->samples[i], g_array_unref);
    }
}

void follow_know_public(Follow *follow, bool with_nonce)
{
    flow_forget(follow->values);
    flow_know(follow->values, follow->samples[FOLLOW_STORAGE]);
    flow_know(follow->values, follow->samples[BOOT_PUBLIC]);
    if (with_nonce) {
        flow_know(follow->values, follow->samples[ASSET_NONCE]);
    }
}

Narrowest follow_narrowest(Follow *follow, const GArray *samples)
{
    g_autofree float *widths = NULL;
    uint32_t node = 0;

    if (!flow_slice(follow->values, samples, true)) {
        follow->obstacle = "the secret does not pass through the CPU, so it cannot be followed";
        return (Narrowest){0};
    }
    widths = flow_widths(follow->values);
    for (uint32_t each = 1; each < follow->graph->count; each++) {
        node = widths[each] < widths[node] ? each : node;
    }
    return (Narrowest){round((double)widths[node]), node};
}

void follow_place(const Follow *follow, uint32_t node, Value values[3])
{
    const Session *session = follow->experiment.session;
    const FlowSite *site = flow_site(follow->graph, node);
    const FrameInfo *frame =
        site->pc ? frame_places(session->state.loaded, site->caller ? site->caller : site->pc)
                 : NULL;
    const SourcePlace *source =
        frame && frame->place_count && frame->places->path ? frame->places : NULL;
    g_autofree char *code = site->pc ? naming_code(session, site->pc) : g_strdup("its sources");
    g_autofree char *caller = site->caller ? naming_code(session, site->caller) : NULL;

    values[0] = value_of_text(g_strconcat(code, caller ? ", called from " : NULL, caller, NULL));
    values[1] = value_of_text(text_shown(source ? source->path : ""));
    values[2] = value_integer(source ? source->line : 0);
}

bool follow_conclude(Follow *follow, const Results *results, Value *values)
{
    follow_clear(follow);
    return results_set_unless(follow->obstacle, follow->experiment.session, results, values);
}
