/* influence, seed_entropy and compare_nonces: how the firmware's randomness follows its cells. */
#include <math.h>
#include <string.h>

#include "emulator/experiments/seed_cells.h"
#include "emulator/puf/basis.h"
#include "emulator/util/bytes.h"

typedef struct {
    Results results;
    const Asset *of;
    uint32_t on; /* an AssetId */
    bool tests_hashing;
} InfluenceArguments;

static const Field influence_keys[] = {
    INTO_KEY,
    FIELD("of", field_own, InfluenceArguments, of, "What is changed before a cold boot",
          FIELD_REQUIRED, .choices = asset_names),
    FIELD("on", field_choice, InfluenceArguments, on, "What is watched", FIELD_REQUIRED,
          .choices = asset_names),
    FIELD("hashing", field_truth, InfluenceArguments, tests_hashing, "Also sets NAME.is_hashed"),
    {0},
};

static bool parse_influence(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"changes", VALUE_TRUTH}, {"refuses", VALUE_TRUTH}, {"is_hashed", VALUE_TRUTH}, {0}};

    return experiment_declare(plan, value, fields, arguments, error) &&
           argument_asset(plan, node_find(value, "of"), &((InfluenceArguments *)arguments)->of,
                          error);
}

enum { RAREST = 64, LINEARITY_TESTS = 24 };

typedef struct {
    Experiment experiment;
    const InfluenceArguments *arguments;
    SessionSnapshot *cold;
} Influence;

/* With one cell in `2 * rarity` flipped, for each bit of `streams`. NULL if the firmware refuses.
 */
static GBytes *output_with(Influence *influence, uint32_t rarity, uint32_t streams)
{
    Experiment *experiment = &influence->experiment;
    const Asset *of = influence->arguments->of;
    g_autofree uint8_t *bytes = NULL;
    GBytes *output = NULL;

    session_restore(experiment->session, influence->cold);
    bytes = g_bytes_unref_to_data(asset_cells(of, experiment->session->board), &(size_t){0});
    for (; streams; streams &= streams - 1) {
        for (uint32_t at = 0; at < 8 * of->size; at += 2 * rarity) {
            const uint64_t cell =
                at + experiment_random(experiment, 1 + (uint32_t)__builtin_ctz(streams), at) %
                         (2ULL * rarity);

            bytes[cell / 8 % of->size] ^= (uint8_t)BIT(cell % 8);
        }
    }
    experiment_write(experiment, of, bytes);
    output = experiment_boot(experiment)
                 ? experiment_value(experiment, influence->arguments->on)->data
                 : NULL;
    return output && g_bytes_get_size(output) ? g_bytes_ref(output) : NULL;
}

/* No bit that changes may be linear in the cells: f(0) + f(a) + f(b) + f(a + b) shows that. */
static bool is_hashed(Influence *influence, GBytes *usual)
{
    const size_t size = g_bytes_get_size(usual);
    const uint8_t *zero = g_bytes_get_data(usual, NULL);
    g_autofree uint8_t *changed = g_malloc0(size);
    g_autofree uint8_t *nonlinear = g_malloc0(size);
    uint32_t tests = 0;

    for (uint32_t test = 0; test < LINEARITY_TESTS; test++) {
        g_autoptr(GBytes) a = output_with(influence, RAREST, BIT(test));
        g_autoptr(GBytes) b = output_with(influence, RAREST, BIT(test + 1));
        g_autoptr(GBytes) both = output_with(influence, RAREST, BIT(test) | BIT(test + 1));
        const bool is_whole = a && b && both && g_bytes_get_size(a) == size &&
                              g_bytes_get_size(b) == size && g_bytes_get_size(both) == size;

        for (size_t at = 0; is_whole && at < size; at++) {
            const uint8_t change = zero[at] ^ ((const uint8_t *)g_bytes_get_data(a, NULL))[at];

            changed[at] |= change;
            nonlinear[at] |= change ^ ((const uint8_t *)g_bytes_get_data(b, NULL))[at] ^
                             ((const uint8_t *)g_bytes_get_data(both, NULL))[at];
        }
        tests += is_whole;
    }
    for (size_t at = 0; at < size && tests == LINEARITY_TESTS; at++) {
        if (changed[at] & ~nonlinear[at]) {
            return false;
        }
    }
    return true;
}

/* From a few cells up to half of them, as a check may refuse many, and a code may correct few. */
static bool run_influence(Session *session, const Step *step)
{
    Influence influence = {.arguments = step->arguments};
    g_autoptr(SessionSnapshot) cold = NULL;
    g_autoptr(GBytes) usual = NULL;
    bool changes = false;
    bool refuses = false;
    bool hashes = false;

    experiment_begin(&influence.experiment, session, influence.arguments->results.plan);
    influence.cold = cold =
        experiment_fresh_cells(&influence.experiment) ? session_save(session) : NULL;
    usual = cold ? output_with(&influence, 1, 0) : NULL;
    for (uint32_t rarity = RAREST; usual && rarity && !changes; rarity /= 2) {
        g_autoptr(GBytes) output = output_with(&influence, rarity, 1);

        refuses |= !output;
        changes = output && !g_bytes_equal(usual, output);
    }
    hashes = changes && influence.arguments->tests_hashing && is_hashed(&influence, usual);
    experiment_end(&influence.experiment);
    return results_set(session, &influence.arguments->results,
                       (Value[]){value_truth(changes), value_truth(refuses), value_truth(hashes)});
}

enum { MEASURED_FLIPS = 128 };

PARSER_OF_RESULTS(parse_seed_entropy, {"is_accepted", VALUE_TRUTH}, {"bits", VALUE_NUMBER},
                  {"cells", VALUE_NUMBER}, {"output_bits", VALUE_NUMBER},
                  {"has_other_source", VALUE_TRUTH})

static bool run_seed_entropy(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    Experiment experiment;
    SeedCells found;

    experiment_begin(&experiment, session, results->plan);
    found = seed_cells_measure(&experiment, MEASURED_FLIPS);
    experiment_end(&experiment);
    return results_set(session, results,
                       (Value[]){value_truth(found.is_accepted), value_real(floor(found.bits)),
                                 value_integer(found.cells), value_integer(found.output_bits),
                                 value_truth(found.has_other_source)});
}

enum { MOST_NONCE_BYTES = 128, MOST_SEED_BYTES = 32, SPARE_BOOTS = 64, LEAST_BOOTS = 1000 };

typedef struct {
    Basis *nonces, *seeds; /* of their differences from the first boot's */
    Basis *both;
    GHashTable *seen;
    uint64_t first[(MOST_NONCE_BYTES + MOST_SEED_BYTES) / 8], varying[MOST_NONCE_BYTES / 8];
    uint32_t boots;
} Comparison;

/* Hex digits have linear relations of their own. */
static GBytes *nonce_bits(const Experiment *experiment)
{
    GBytes *nonce = experiment_value(experiment, ASSET_NONCE)->data;
    GBytes *decoded = experiment->target->assets[ASSET_NONCE].format == PRINTED_TEXT
                          ? text_unhex(g_bytes_get_data(nonce, NULL), g_bytes_get_size(nonce))
                          : NULL;

    return decoded ? decoded : g_bytes_ref(nonce);
}

static void copy_start(void *to, GBytes *bytes, size_t most)
{
    if (g_bytes_get_size(bytes)) {
        memcpy(to, g_bytes_get_data(bytes, NULL), MIN(g_bytes_get_size(bytes), most));
    }
}

static void compare_boot(Comparison *comparison, const Experiment *experiment)
{
    GBytes *nonce = nonce_bits(experiment);
    const size_t words = MOST_NONCE_BYTES / 8;
    uint64_t row[G_N_ELEMENTS(comparison->first)] = {0};
    uint64_t copy[G_N_ELEMENTS(row)];

    copy_start(row, nonce, MOST_NONCE_BYTES);
    if (!experiment->target->assets[ASSET_SECURE_SEED].pattern) {
        copy_start(row + words, experiment_value(experiment, ASSET_SECURE_SEED)->data,
                   MOST_SEED_BYTES);
    }
    if (comparison->boots++ == 0) {
        memcpy(comparison->first, row, sizeof row);
    }
    g_hash_table_add(comparison->seen, nonce);
    vector_add(row, comparison->first, G_N_ELEMENTS(row));
    for (size_t i = 0; i < words; i++) {
        comparison->varying[i] |= row[i];
    }
    memcpy(copy, row, sizeof row);
    basis_add(comparison->both, copy);
    basis_add(comparison->nonces, row);
    basis_add(comparison->seeds, row + words);
}

PARSER_OF_RESULTS(parse_compare_nonces, {"boots", VALUE_NUMBER}, {"repeats", VALUE_NUMBER},
                  {"varying_bits", VALUE_NUMBER}, {"linear_bits", VALUE_NUMBER},
                  {"seed_bits_given", VALUE_NUMBER})

static bool run_compare_nonces(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    g_autoptr(Basis) nonces = basis_new(MOST_NONCE_BYTES / 8, 0);
    g_autoptr(Basis) seeds = basis_new(MOST_SEED_BYTES / 8, 0);
    g_autoptr(Basis) both = basis_new((MOST_NONCE_BYTES + MOST_SEED_BYTES) / 8, 0);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Comparison comparison = {.nonces = nonces, .seeds = seeds, .both = both, .seen = seen};
    static const uint8_t zeros[MOST_NONCE_BYTES];
    Experiment experiment;
    uint64_t varying = 0;

    experiment_begin(&experiment, session, results->plan);
    for (uint32_t run = 0; run < 4 * LEAST_BOOTS && run < 2 * comparison.boots + SPARE_BOOTS &&
                           comparison.boots < MAX(both->rank + SPARE_BOOTS, LEAST_BOOTS);
         run++) {
        experiment_restore(&experiment, experiment.start, run);
        if (experiment_cold_boot(&experiment)) {
            compare_boot(&comparison, &experiment);
        }
    }
    experiment_end(&experiment);
    varying = bytes_distance(comparison.varying, zeros, sizeof zeros);
    return results_set(session, results,
                       (Value[]){value_integer(comparison.boots),
                                 value_integer(comparison.boots - g_hash_table_size(seen)),
                                 value_integer(varying), value_integer(varying - nonces->rank),
                                 value_integer(nonces->rank + seeds->rank - both->rank)});
}

const StepType seed_steps[] = {
    {STEP("influence", field_map, InfluenceArguments, "Tests whether one asset depends on another",
          .fields = influence_keys),
     .parse = parse_influence, .run = run_influence, .needs_power = true},
    {STEP("seed_entropy", field_map, Results,
          "Measures the noise of the cells that reach the output", .fields = into_keys),
     .parse = parse_seed_entropy, .run = run_seed_entropy, .needs_power = true},
    {STEP("compare_nonces", field_map, Results, "Looks for repeats and linear relations",
          .fields = into_keys),
     .parse = parse_compare_nonces, .run = run_compare_nonces, .needs_power = true},
    {.run = NULL},
};
