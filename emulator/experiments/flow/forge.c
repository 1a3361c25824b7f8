/* forge: changes the helper data, and has the firmware itself work out the check that goes with it.
 * A check is a stored byte that the firmware also computes. */
#include <string.h>

#include "emulator/experiments/flow/follow.h"
#include "emulator/experiments/tamper.h"

enum {
    PLACES = 6,
    KEY_PLACES = 8,
    REPEATING_TWINS = 6,
    LONGEST_RUN = 64,
    PARTS = 4,
    ROUNDS = 2,

    MOST_GUESSED_BITS = 24,
    FORGING_TWIN = 1000
};

typedef struct {
    uint32_t offset; /* in the helper data */
    Lane computed;
    bool is_public; /* it follows from stored bytes alone */
} Check;

static bool is_computed_anew(const FlowValues *values, Lane lane)
{
    Lane operands[MOST_OPERANDS];
    const uint32_t count = flow_operands(values, lane, operands);
    const bool is_load = values->graph->nodes[lane / LANES].kind == NODE_LOAD;
    bool is_new = count > 0 || !is_load;

    for (uint32_t i = 0; i < count; i++) {
        is_new &= operands[i] != values->of[lane];
    }
    return is_new;
}

/* For each lane, whether any cell leads to it. */
static uint8_t *find_secret_lanes(const FlowValues *values)
{
    const FlowGraph *graph = values->graph;
    uint8_t *is_secret = g_malloc0((size_t)graph->count * LANES);

    for (Lane lane = LANES; lane < graph->count * LANES; lane++) {
        Lane operands[MOST_OPERANDS];
        const uint32_t count = values->of[lane] ? flow_operands(values, lane, operands) : 0;
        const Sample *sample = flow_sample(graph, lane);

        is_secret[lane] = values->of[lane] &&
                          (sample->origin == FROM_CELL || (!count && sample->origin == FROM_STORE));
        for (uint32_t i = 0; i < count; i++) {
            is_secret[lane] |= is_secret[operands[i]];
        }
    }
    return is_secret;
}

static GArray *find_checks(const Follow *follow)
{
    const FlowValues *values = follow->values;
    const GArray *helper = follow->samples[ASSET_HELPER];
    g_autofree uint8_t *is_secret = find_secret_lanes(values);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    GArray *checks = g_array_new(FALSE, FALSE, sizeof(Check));

    for (guint at = 0; at < helper->len; at++) {
        const Sample *sample = &g_array_index(helper, Sample, at);

        if (sample_bits(sample, follow->graph->runs) > 4 && flow_find(values, sample)) {
            g_hash_table_insert(offsets, GUINT_TO_POINTER(flow_find(values, sample)),
                                GUINT_TO_POINTER(at + 1));
        }
    }
    for (Lane lane = LANES; lane < follow->graph->count * LANES; lane++) {
        const guint after =
            values->of[lane]
                ? GPOINTER_TO_UINT(g_hash_table_lookup(offsets, GUINT_TO_POINTER(values->of[lane])))
                : 0;

        if (after && is_computed_anew(values, lane)) {
            g_array_append_vals(checks, &(Check){after - 1, lane, !is_secret[lane]}, 1);
            g_hash_table_remove(offsets, GUINT_TO_POINTER(values->of[lane]));
        }
    }
    return checks;
}

typedef struct {
    Follow follow;
    Tampering tampering;
    GArray *checks;
    uint8_t *varies; /* for each byte, from chip to chip */
    GArray *fields;  /* as from tampering_fields */
    bool has_public_check;
    uint32_t twin; /* on which checks are made */
} Forger;

/* A public check comes out the same on any chip, so the victim may stand for the attacker's own.
 * Any other needs a twin, and fits only if the forgery has made the key the same on both. */
typedef enum { MEND_IF_PUBLIC, MEND_ON_TWIN, MEND_BY_ORACLE } Mending;

static void mend_checks(Forger *forger, Mending mending)
{
    const bool on_twin = mending == MEND_ON_TWIN;
    Follow *follow = &forger->follow;
    Experiment *experiment = &follow->experiment;

    memset(experiment->flips, 0, experiment->ram_size);
    if (on_twin) {
        experiment_choose_twin(experiment, FORGING_TWIN + forger->twin);
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        experiment_restore(experiment, experiment->start, 0);
        experiment_write(experiment, forger->tampering.asset, forger->tampering.forged);
        flow_run_begin(follow->graph);
        follow->run(follow);
        flow_run_end(follow->graph);
        for (guint i = 0; i < forger->checks->len; i++) {
            const Check *check = &g_array_index(forger->checks, Check, i);

            if (mending != MEND_IF_PUBLIC || check->is_public) {
                forger->tampering.forged[check->offset] =
                    (uint8_t)(follow->graph->replayed[check->computed / LANES] >>
                              8 * (check->computed % LANES));
            }
        }
    }
}

#define MENDED ", and its check made anew"

static void invert_runs(Forger *forger)
{
    Tampering *tampering = &forger->tampering;
    const uint32_t size = tampering->asset->size;

    for (uint32_t length = 1; length <= LONGEST_RUN; length *= 4) {
        for (uint32_t start = 0; start + length <= size && !tampering->accepted;
             start += size / PLACES + 1) {
            tampering_invert(tampering, start, length);
            mend_checks(forger, forger->has_public_check ? MEND_IF_PUBLIC : MEND_ON_TWIN);
            tampering_try(tampering, "%u byte%s inverted at offset %u" MENDED, length,
                          length > 1 ? "s" : "", start);
        }
    }
}

/* Bytes that are the same on every chip, such as a magic number, are left alone. */
static void fill_part(Forger *forger, uint32_t from, uint32_t to, uint8_t byte)
{
    Tampering *tampering = &forger->tampering;

    for (uint32_t at = from; at < to; at++) {
        if (forger->varies[at]) {
            tampering->forged[at] = byte;
        }
    }
    mend_checks(forger, MEND_ON_TWIN);
    tampering_try(tampering, "offsets %u to %u filled with 0x%02x" MENDED " on another chip", from,
                  to - 1, byte);
}

/* A list that names one cell throughout leaves few secrets, so some twin has the victim's. */
static void repeat_first_entry(Forger *forger, uint32_t size)
{
    Tampering *tampering = &forger->tampering;
    bool *is_check = g_new0(bool, tampering->asset->size);
    uint32_t start = 0;

    for (guint i = 0; i < forger->checks->len; i++) {
        is_check[g_array_index(forger->checks, Check, i).offset] = true;
    }
    while (start < tampering->asset->size && (!forger->varies[start] || is_check[start])) {
        start++;
    }
    g_free(is_check);
    start -= start % size;
    for (forger->twin = 0; forger->twin < REPEATING_TWINS && !tampering->accepted; forger->twin++) {
        for (uint32_t at = start + size; at < tampering->asset->size; at++) {
            tampering->forged[at] = tampering->forged[at - size];
        }
        mend_checks(forger, MEND_ON_TWIN);
        tampering_try(tampering,
                      "the %u bytes at offset %u repeated to the end" MENDED " on another chip",
                      size, start);
    }
    forger->twin = 0;
}

/* A field may be a count or a length, on which the key depends. */
static void clear_fields(Forger *forger)
{
    Tampering *tampering = &forger->tampering;

    for (guint i = 0; i < forger->fields->len; i++) {
        const uint32_t at = g_array_index(forger->fields, uint32_t, i);

        if (tampering->genuine[at]) {
            tampering->forged[at] = 0;
            mend_checks(forger, MEND_ON_TWIN);
            tampering_try(tampering, "the byte at offset %u cleared" MENDED " on another chip", at);
        }
    }
}

/* A run of bytes whose length is a power of two may invert a whole word of the code. */
static void invert_part(Tampering *tampering, uint32_t number)
{
    const uint32_t size = tampering->asset->size;
    const uint32_t start = (size - size / 8 * (number - TAMPER_DIFFERENCES / 2 + 1)) & ~3U;

    memcpy(tampering->forged, tampering->genuine, size);
    tampering_invert(tampering, start, LONGEST_RUN / 4);
}

/* If few bits of the check are compared, trying them all does what the oracle does here. */
static void guess_short_check(Forger *forger)
{
    Tampering *tampering = &forger->tampering;
    const uint32_t refused = tampering->refused;
    uint32_t bits = 0;

    for (guint i = 0; i < forger->checks->len && bits <= MOST_GUESSED_BITS; i++) {
        tampering->forged[g_array_index(forger->checks, Check, i).offset] ^= UINT8_MAX;
        tampering_try(tampering, "a byte of its check inverted");
        bits = 8 * (tampering->refused - refused);
    }
    for (uint32_t number = 0; number < TAMPER_DIFFERENCES && bits <= MOST_GUESSED_BITS; number++) {
        tampering_add_difference(tampering, number);
        if (number >= TAMPER_DIFFERENCES / 2) {
            invert_part(tampering, number);
        }
        mend_checks(forger, MEND_BY_ORACLE);
        tampering_try(
            tampering,
            "any that gives another key, with the %u bits of its check that are compared guessed",
            bits);
    }
}

/* One of several changes, of which some give another key. */
static void change_key(Tampering *tampering, uint32_t number)
{
    if (number < KEY_PLACES) {
        tampering_invert(tampering, number * tampering->asset->size / KEY_PLACES, LONGEST_RUN);
    } else {
        tampering_add_difference(tampering, number - KEY_PLACES);
    }
}

/* Firmware may skip its check for a record that has none, or that says it is of an older kind. */
static void evade_check(Forger *forger, uint32_t change)
{
    Tampering *tampering = &forger->tampering;
    g_autofree uint8_t *changed = NULL;

    change_key(tampering, change);
    changed = g_memdup2(tampering->forged, tampering->asset->size);
    for (uint32_t fill = 0; fill <= UINT8_MAX; fill += UINT8_MAX) {
        memcpy(tampering->forged, changed, tampering->asset->size);
        for (guint i = 0; i < forger->checks->len; i++) {
            tampering->forged[g_array_index(forger->checks, Check, i).offset] = (uint8_t)fill;
        }
        tampering_try(tampering, "one that gives another key, with its check filled with 0x%02x",
                      fill);
    }
    for (guint each = 0; each < forger->fields->len; each++) {
        const uint32_t at = g_array_index(forger->fields, uint32_t, each);
        const uint8_t values[] = {0, (uint8_t)(tampering->genuine[at] - 1), UINT8_MAX};

        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            memcpy(tampering->forged, changed, tampering->asset->size);
            tampering->forged[at] = values[i];
            tampering_try(tampering,
                          "one that gives another key, with the byte at offset %u set to %u", at,
                          values[i]);
        }
    }
}

static void forge(Forger *forger)
{
    Tampering *tampering = &forger->tampering;
    const uint32_t size = tampering->asset->size;
    g_autofree uint8_t *varies = g_malloc(size);
    g_autoptr(GArray) fields = NULL;

    for (uint32_t at = 0; at < size; at++) {
        varies[at] = g_array_index(forger->follow.samples[ASSET_HELPER], Sample, at).varying;
    }
    forger->varies = varies;
    fields = tampering_fields(tampering, varies);
    forger->fields = fields;
    for (uint32_t number = 0; number < TAMPER_DIFFERENCES && forger->has_public_check; number++) {
        tampering_add_difference(tampering, number);
        mend_checks(forger, MEND_IF_PUBLIC);
        tampering_try(tampering, "the difference of two enrolments of another chip added" MENDED);
    }
    invert_runs(forger);
    clear_fields(forger);
    repeat_first_entry(forger, sizeof(uint16_t));
    guess_short_check(forger);
    for (uint32_t change = 0; change < KEY_PLACES + 2 && !tampering->accepted; change++) {
        evade_check(forger, change);
    }
    for (uint32_t parts = 1; parts <= PARTS; parts *= 2) {
        for (uint32_t each = 0; each < 2 * parts && !tampering->accepted; each++) {
            fill_part(forger, each / 2 * size / parts, (each / 2 + 1) * size / parts,
                      each % 2 ? UINT8_MAX : 0);
        }
    }
}

static bool parse_forge(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        PLACE_RESULTS, TAMPER_RESULTS, {"check_bytes", VALUE_NUMBER}, {0}};

    return experiment_declare(plan, value, fields, arguments, error) &&
           tamper_check_target(plan, value, error);
}

static bool run_forge(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    Forger forger = {.checks = NULL};
    Follow *follow = &forger.follow;
    g_autoptr(GArray) checks = NULL;
    Value values[MOST_RESULTS];

    follow_begin(follow, session, results->plan);
    follow_twins(follow);
    checks = follow_finish(follow) ? find_checks(follow) : g_array_new(FALSE, FALSE, sizeof(Check));
    forger.checks = checks;
    forger.tampering = tampering_begin(&follow->experiment);
    for (guint i = 0; i < checks->len; i++) {
        forger.has_public_check |= g_array_index(checks, Check, i).is_public;
    }
    if (checks->len) {
        follow->graph->replayed = g_new0(uint32_t, follow->graph->count);
        forge(&forger);
    }
    follow_place(follow, checks->len ? g_array_index(checks, Check, 0).computed / LANES : 0,
                 values);
    tampering_end(&forger.tampering, values + 3);
    values[7] = value_integer(checks->len);
    return follow_conclude(follow, results, values);
}

const StepType forge_steps[] = {
    {STEP("forge", field_map, Results, "Changes the helper data, and makes its check anew",
          .fields = into_keys),
     .parse = parse_forge, .run = run_forge, .needs_power = true},
    {.run = NULL},
};
