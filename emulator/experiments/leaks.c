/* find_leaks: across many twins, a byte that is equal whenever one byte of a secret is equal is an
 * encoding of that byte, whatever the encoding. */
#include <math.h>
#include <string.h>

#include "emulator/experiments/folded_rows.h"
#include "emulator/experiments/twin.h"
#include "emulator/puf/secret_search.h"

enum { TWINS = 128, LEAST_TWINS = 96, MOST_SECRET_BYTES = 48 };
/* A chance match is this unlikely, in bits. */
enum { EVIDENCE_BITS = 21 };

typedef enum { IN_MEMORY, IN_STORAGE, IN_CONSOLE } Haystack;
static const char *const haystacks[] = {"memory", "storage", "console", NULL};

static const AssetId secrets[] = {ASSET_KEY, ASSET_BEST_SEED, ASSET_KEY_CELLS, ASSET_BEST_CELLS};
enum { SECRETS = G_N_ELEMENTS(secrets) };

typedef struct {
    Results results;
    Haystack haystack;
} LeakArguments;

static const Field leak_keys[] = {
    INTO_KEY,
    FIELD("in", field_choice, LeakArguments, haystack, "Where to look", FIELD_REQUIRED,
          .choices = haystacks),
    {0},
};

/* For each twin, bytes of one length. */
typedef struct {
    const uint8_t *rows[TWINS];
    size_t size;
} Table;

typedef struct {
    GPtrArray *owned; /* of GBytes */
    uint32_t twins;
    FoldedRows folded; /* the haystack, less bytes that are always copies and so tell nothing new */
    Table haystack, storage, secrets[SECRETS];
    GHashTable *public_columns;
    double copied[SECRETS]; /* the share that the search for known forms finds on the first twin */
} Samples;

static void add_row(Samples *samples, Table *table, GBytes *taken)
{
    table->rows[samples->twins] = g_bytes_get_data(taken, NULL);
    table->size = MIN(samples->twins ? table->size : SIZE_MAX, g_bytes_get_size(taken));
    g_ptr_array_add(samples->owned, taken);
}

static void *column_name(const Samples *samples, const Table *table, size_t at)
{
    uint64_t hash = 0;

    for (uint32_t twin = 0; twin < samples->twins; twin++) {
        hash = hash * UINT64_C(0x9e3779b97f4a7c15) + table->rows[twin][at] + 1;
    }
    return GSIZE_TO_POINTER(hash);
}

/* Minus log2 of the chance that two twins have equal values. */
static double collision_entropy(const uint64_t *values, uint32_t count)
{
    uint32_t pairs = 0;

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            pairs += values[i] == values[j];
        }
    }
    return log2(count * (count - 1) / 2.0 / MAX(pairs, 1));
}

static void read_column(const Samples *samples, const Table *table, size_t at, uint64_t *values)
{
    for (uint32_t twin = 0; twin < samples->twins; twin++) {
        values[twin] = table->rows[twin][at];
    }
}

/* The share of one byte of a secret that the `candidates` of the haystack give away. */
static double share_of_byte(const Samples *samples, const GArray *candidates,
                            const uint64_t *secret)
{
    const uint8_t *pairs[TWINS][2];
    const uint8_t *latest[UINT8_MAX + 1] = {0};
    uint64_t encodings[TWINS] = {0};
    uint32_t count = 0;

    for (uint32_t twin = 0; twin < samples->twins; twin++) {
        pairs[count][0] = latest[secret[twin]];
        pairs[count][1] = latest[secret[twin]] = samples->haystack.rows[twin];
        count += pairs[count][0] != NULL;
    }
    for (guint i = 0; i < candidates->len; i++) {
        const uint32_t at = g_array_index(candidates, uint32_t, i);
        uint64_t column[TWINS];
        uint32_t equal = 0;

        while (equal < count && pairs[equal][0][at] == pairs[equal][1][at]) {
            equal++;
        }
        if (equal < count) {
            continue;
        }
        read_column(samples, &samples->haystack, at, column);
        if (count * collision_entropy(column, samples->twins) < EVIDENCE_BITS ||
            g_hash_table_contains(samples->public_columns,
                                  column_name(samples, &samples->haystack, at))) {
            continue;
        }
        for (uint32_t twin = 0; twin < samples->twins; twin++) {
            encodings[twin] = encodings[twin] * UINT64_C(0x9e3779b97f4a7c15) + column[twin];
        }
    }
    return collision_entropy(encodings, samples->twins) /
           MAX(collision_entropy(secret, samples->twins), 1);
}

/* Corrected cells are the cells but for their noise, so no byte of them is a function of those. */
static bool has_noisy_copy(const Samples *samples, const GArray *candidates, const uint64_t *cells)
{
    for (guint i = 0; i < candidates->len; i++) {
        const uint32_t at = g_array_index(candidates, uint32_t, i);
        int32_t surplus = 0; /* of equal bits */
        uint32_t twin = 0;

        for (; twin < samples->twins && (twin < 16 || ABS(surplus) > (int32_t)(3 * twin)); twin++) {
            surplus += 8 - 2 * __builtin_popcountll(samples->haystack.rows[twin][at] ^ cells[twin]);
        }
        if (ABS(surplus) > (int32_t)(5 * samples->twins) &&
            !g_hash_table_contains(samples->public_columns,
                                   column_name(samples, &samples->haystack, at))) {
            return true;
        }
    }
    return false;
}

/* The bytes that differ often enough to carry anything. */
static GArray *find_candidates(const Samples *samples)
{
    const Table *table = &samples->haystack;
    g_autofree uint8_t *changes = g_malloc0(table->size);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (uint32_t twin = 1; twin < samples->twins; twin++) {
        for (size_t at = 0; at < table->size; at++) {
            changes[at] =
                (uint8_t)(changes[at] + (table->rows[twin][at] != table->rows[twin - 1][at]));
        }
    }
    for (uint32_t at = 0; at < table->size; at++) {
        if (changes[at] > samples->twins / 4 && folded_rows_have(&samples->folded, at)) {
            g_array_append_val(candidates, at);
        }
    }
    return candidates;
}

static double share_of_secret(const Samples *samples, const GArray *candidates, const Table *secret,
                              bool is_noisy)
{
    const size_t count = MIN(secret->size, MOST_SECRET_BYTES);
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        uint64_t column[TWINS];

        read_column(samples, secret, i * secret->size / count, column);
        sum += is_noisy && has_noisy_copy(samples, candidates, column)
                   ? 1
                   : share_of_byte(samples, candidates, column);
    }
    return count ? sum / (double)count : 0;
}

static GBytes *read_storage(const Storage *storage, Board *board)
{
    void *bytes = g_malloc(storage->whole_size);

    storage_read(storage, board, bytes);
    return g_bytes_new_take(bytes, storage->size);
}

/* Helper data follows from the key's cells by design. What the target takes from the console is
 * there for the experimenter. */
static bool is_sought(const Experiment *experiment, Haystack haystack, AssetId id)
{
    return (haystack != IN_STORAGE || id != ASSET_KEY_CELLS) &&
           (haystack != IN_CONSOLE || !experiment->target->assets[id].pattern);
}

static void sample_twin(Samples *samples, Experiment *experiment, Haystack where,
                        const Storage *storage)
{
    Session *session = experiment->session;
    Boot boot = experiment->target->scratch;
    g_autoptr(GBytes) haystack = NULL;

    boot.reads_all = where == IN_MEMORY;
    if (!boot_start_cold(session, experiment->target) ||
        !boot_run(session, experiment->target, &boot) ||
        experiment_value(experiment, BOOT_ALARM)->integer) {
        return;
    }
    haystack = where == IN_STORAGE
                   ? read_storage(storage, session->board)
                   : g_bytes_ref(experiment_value(experiment,
                                                  where == IN_MEMORY ? BOOT_READABLE : BOOT_CONSOLE)
                                     ->data);
    for (uint32_t i = 0; i < SECRETS; i++) {
        GBytes *secret = is_sought(experiment, where, secrets[i])
                             ? g_bytes_ref(experiment_value(experiment, secrets[i])->data)
                             : g_bytes_new("", 0);

        samples->copied[i] = samples->twins ? samples->copied[i] : secret_share(secret, haystack);
        add_row(samples, &samples->secrets[i], secret);
    }
    if (!samples->twins) {
        const size_t size = g_bytes_get_size(haystack);
        const size_t reads = where == IN_MEMORY ? size / experiment->ram_size : 1;

        folded_rows_init(&samples->folded, size / MAX(reads, 1));
    }
    folded_rows_add(&samples->folded, haystack);
    add_row(samples, &samples->storage, read_storage(storage, session->board));
    samples->twins++;
}

static char *describe_leaks(const Value percentages[SECRETS])
{
    static const char *const names[SECRETS] = {"the key", "the seed", "the key's cells",
                                               "the seed's cells"};
    GString *text = g_string_new(NULL);

    for (uint32_t i = 0; i < SECRETS; i++) {
        if (percentages[i].real > 0) {
            g_string_append_printf(text, "%s%.0f %% of %s", text->len ? " and " : "",
                                   percentages[i].real, names[i]);
        }
    }
    return g_string_free(text, FALSE);
}

PARSER_OF_RESULTS(parse_find_leaks, {"key", VALUE_NUMBER}, {"seed", VALUE_NUMBER},
                  {"key_cells", VALUE_NUMBER}, {"seed_cells", VALUE_NUMBER},
                  {"twins", VALUE_NUMBER}, {"bytes", VALUE_NUMBER}, {"found", VALUE_TEXT})

static bool run_find_leaks(Session *session, const Step *step)
{
    const LeakArguments *leak = step->arguments;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) public_columns = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) candidates = NULL;
    const Storage *storage = NULL;
    Samples samples = {owned, .public_columns = public_columns};
    Experiment experiment;
    Value values[MOST_RESULTS];

    experiment_begin(&experiment, session, leak->results.plan);
    storage = experiment_storage(&experiment);
    twins_enrol(&experiment, 0, TWINS);
    for (uint32_t twin = 0; samples.twins < TWINS && twin < 2 * samples.twins + 8; twin++) {
        if (twin_make(&experiment, twin)) {
            sample_twin(&samples, &experiment, leak->haystack, storage);
        }
    }
    experiment_end(&experiment);
    for (uint32_t twin = 0; twin < samples.twins; twin++) {
        samples.haystack.rows[twin] = samples.folded.rows->pdata[twin];
        samples.haystack.size = folded_rows_size(&samples.folded);
    }
    for (size_t at = 0; leak->haystack != IN_STORAGE && at < samples.storage.size; at++) {
        g_hash_table_add(public_columns, column_name(&samples, &samples.storage, at));
    }
    candidates = find_candidates(&samples);
    for (uint32_t i = 0; i < SECRETS; i++) {
        const double share = samples.twins < LEAST_TWINS
                                 ? 0
                                 : share_of_secret(&samples, candidates, &samples.secrets[i],
                                                   secrets[i] == ASSET_KEY_CELLS);
        values[i] = value_real(round(100 * MAX(share, samples.copied[i])));
    }
    values[SECRETS] = value_integer(samples.twins);
    values[SECRETS + 1] = value_integer(samples.folded.shortest);
    values[SECRETS + 2] = value_of_text(describe_leaks(values));
    folded_rows_clear(&samples.folded);
    return results_set_unless(samples.twins < LEAST_TWINS ? NO_TWINS : NULL, session,
                              &leak->results, values);
}

const StepType leak_steps[] = {
    {STEP("find_leaks", field_map, LeakArguments, "Looks for the secrets, in any encoding",
          .fields = leak_keys),
     .parse = parse_find_leaks, .run = run_find_leaks, .needs_power = true},
    {.run = NULL},
};
