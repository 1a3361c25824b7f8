#include "emulator/experiments/flow/mixing.h"

#include <math.h>
#include <string.h>

enum { LEAST_STRETCH = 48, ENOUGH_BITS = 128, FLIPS = 12, LEAST_CHANGED_BYTES = 5 };
#define MOST_DEVIATIONS 4.0

/* Stops each run at one instruction, to read or change the state there: RAM, then registers. */
typedef struct {
    RunHook hook;
    Follow *follow;
    uint64_t instructions[FLOW_MOST_RUNS]; /* at which each run passes the node */
    uint64_t due;                          /* in this run; UINT64_MAX once it has stopped */
    uint32_t run, size;
    Sample *state;   /* sampled, unless: */
    int64_t flipped; /* a bit of it, or -1 */
} Stop;

static void visit_state(Stop *stop)
{
    Session *session = stop->follow->experiment.session;
    const FlowGraph *graph = stop->follow->graph;
    Memory *ram = board_memory(session->board, graph->sram);
    const uint32_t size = graph->sram->size;
    const uint32_t at = (uint32_t)(stop->flipped / 8);
    CpuState cpu;

    session->system.engine->save(&cpu);
    for (uint32_t i = 0; stop->flipped < 0 && i < stop->size; i++) {
        sample_add(&stop->state[i], stop->run,
                   i < size ? memory_contents(ram)[i]
                            : (uint8_t)(graph->architecture->get_register(&cpu, (i - size) / 4) >>
                                        8 * (i % 4)));
    }
    if (stop->flipped >= 0 && at < size) {
        memory_write(ram, at,
                     &(uint8_t){(uint8_t)(memory_contents(ram)[at] ^ BIT(stop->flipped % 8))}, 1);
    } else if (stop->flipped >= 0) {
        graph->architecture->set_register(&cpu, (at - size) / 4,
                                          graph->architecture->get_register(&cpu, (at - size) / 4) ^
                                              BIT(stop->flipped % 32));
        session->system.engine->load(&cpu);
    }
}

static SystemStop run_with_stop(RunHook *self, VTime deadline, uint32_t stop_at)
{
    Stop *stop = (Stop *)self;
    Session *session = stop->follow->experiment.session;
    SystemStop reason = SYSTEM_PAUSED;

    session->system.last_instruction = stop->due;
    reason = session_run_system(session, deadline, stop_at);
    session->system.last_instruction = UINT64_MAX;
    if (reason != SYSTEM_STEPPED) {
        return reason;
    }
    stop->due = UINT64_MAX;
    visit_state(stop);
    return SYSTEM_PAUSED;
}

/* The nonce, or NULL. */
static GBytes *run_once(Stop *stop, uint32_t run, int64_t flipped)
{
    Follow *follow = stop->follow;
    Session *session = follow->experiment.session;
    bool has_run = false;

    stop->run = run;
    stop->due = stop->instructions[run];
    stop->flipped = flipped;
    follow->prepare(follow, follow->tries[run]);
    session->run_hook = &stop->hook;
    has_run = follow->run(follow);
    session->run_hook = NULL;
    return has_run ? g_bytes_ref(boot_value(session, &follow->boot, ASSET_NONCE)->data) : NULL;
}

/* Chi-squared, over the bytes of the output that the flip reaches. */
static bool looks_random(const GArray *nonce, const uint8_t *changes)
{
    double sum = 0;
    uint32_t bits = 0;
    uint32_t bytes = 0;

    for (guint at = 0; at < nonce->len; at++) {
        const uint8_t *counts = changes + (size_t)8 * at;
        const bool is_reached = memcmp(counts, (uint8_t[8]){0}, 8) != 0;

        bytes += is_reached;
        for (uint32_t bit = 0; is_reached && bit < 8; bit++) {
            if (g_array_index(nonce, Sample, at).varying >> bit & 1) {
                sum += pow(2.0 * counts[bit] - FLIPS, 2) / FLIPS;
                bits++;
            }
        }
    }
    return bytes >= LEAST_CHANGED_BYTES && sum - bits < MOST_DEVIATIONS * sqrt(2.0 * bits);
}

static bool is_mixed(Stop *stop, GBytes *const usual[FLIPS], uint32_t at)
{
    const GArray *nonce = stop->follow->samples[ASSET_NONCE];
    g_autofree uint8_t *changes = g_malloc0((size_t)8 * nonce->len);
    uint32_t bit = at % 8;

    while (!(stop->state[at].varying >> bit & 1)) {
        bit = (bit + 1) % 8;
    }
    for (uint32_t run = 0; run < FLIPS; run++) {
        g_autoptr(GBytes) flipped = run_once(stop, run, 8 * (int64_t)at + bit);
        const uint8_t *a = g_bytes_get_data(usual[run], NULL);
        const uint8_t *b = flipped ? g_bytes_get_data(flipped, NULL) : NULL;
        uint32_t changed = 0;

        if (!flipped || g_bytes_get_size(flipped) < nonce->len) {
            return false;
        }
        for (guint cell = 0; cell < 8 * nonce->len; cell++) {
            changes[cell] =
                (uint8_t)(changes[cell] + ((a[cell / 8] ^ b[cell / 8]) >> cell % 8 & 1));
            changed += cell % 8 == 0 && a[cell / 8] != b[cell / 8];
        }
        if (changed < LEAST_CHANGED_BYTES - 2) {
            return false;
        }
    }
    return looks_random(nonce, changes);
}

static uint32_t count_mixed_bits(Stop *stop, uint32_t node)
{
    const FlowValues *values = stop->follow->values;
    g_autoptr(GPtrArray) usual = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) mixed = g_hash_table_new(NULL, NULL);
    double bits = 0;

    for (uint32_t run = 0; run < values->graph->runs; run++) {
        g_ptr_array_add(usual, run_once(stop, run, -1));
    }
    for (uint32_t at = 0; at < stop->size && bits < ENOUGH_BITS; at++) {
        const Lane value = flow_find(values, &stop->state[at]);

        if (value && values->needed_until[value] > node &&
            !g_hash_table_contains(mixed, GUINT_TO_POINTER(value)) &&
            is_mixed(stop, (GBytes *const *)usual->pdata, at)) {
            g_hash_table_add(mixed, GUINT_TO_POINTER(value));
            bits += sample_bits(&stop->state[at], values->graph->runs);
        }
    }
    return (uint32_t)lround(bits);
}

static uint32_t last_stretched_node(Follow *follow)
{
    const FlowGraph *graph = follow->graph;
    g_autofree float *widths = NULL;
    uint32_t node = graph->count - 1;

    flow_forget(follow->values);
    if (!flow_slice(follow->values, follow->samples[ASSET_NONCE], true)) {
        return 0;
    }
    widths = flow_widths(follow->values);
    while (node && (widths[node] > widths[graph->count - 1] - LEAST_STRETCH ||
                    graph->nodes[node].kind == NODE_SENT || flow_site(graph, node)->diverges ||
                    flow_site(graph, node)->is_conditional)) {
        node--;
    }
    return node;
}

Mixing mixing_measure(Follow *follow)
{
    FlowGraph *graph = follow->graph;
    const uint32_t node = last_stretched_node(follow);
    const uint32_t size = graph->sram->size + 4 * (graph->architecture->instructions->link + 1);
    g_autofree Sample *state = g_new0(Sample, size);
    Stop stop = {{run_with_stop}, follow, .size = size, .state = state};

    if (!node) {
        return (Mixing){0};
    }
    graph->replayed = g_new0(uint32_t, graph->count);
    graph->watched = node;
    for (uint32_t run = 0; run < graph->runs; run++) {
        follow->prepare(follow, follow->tries[run]);
        flow_run_begin(graph);
        follow->run(follow);
        flow_run_end(graph);
        stop.instructions[run] = graph->watched_instruction;
    }
    return (Mixing){true, node, count_mixed_bits(&stop, node)};
}
