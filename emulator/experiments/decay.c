/* follow_decay: finds the key from what the firmware shows of wrong ones, for a target's `code`.
 *
 * The attacker fills the key's cells with a codeword of their own, and cuts the power for just so
 * long that one block decodes to another word. Hashes tell which. Cells fade toward the true
 * codeword, so that word is nearer to it, and is planted in its turn. */
#include "emulator/experiments/experiment.h"

enum { MOST_CUTS = 3000 };
enum { NEAREST_DISTANCE = 8, UNCORRECTED = 4 };
#define SHORTEST_S 1e-5
#define LONGEST_S 1e3
#define COARSE_STEP 1.25
#define FINE_STEP 1.02

typedef struct {
    Results results;
    uint64_t budget;
} DecayArguments;

static const Field decay_keys[] = {
    INTO_KEY,
    FIELD("budget", field_count, DecayArguments, budget,
          "The number of hashes after which it gives up", FIELD_REQUIRED),
    {0},
};

typedef struct {
    Experiment experiment;
    const Sketch *sketch;
    uint32_t words[SKETCH_MOST_WORDS]; /* that are planted */
    uint64_t cuts, hashes;
    GHashTable *unexplained; /* what was shown, since the words last changed */
} DecaySearch;

static bool is_planted_key(DecaySearch *search, GBytes *shown)
{
    uint8_t key[SKETCH_KEY_BYTES];

    search->hashes++;
    sketch_key_of_words(search->sketch, search->words, key);
    return key_is_known_as(key, shown);
}

/* What the firmware shows of its key after the cut, until the next; NULL if it refuses. */
static GBytes *plant_and_cut(DecaySearch *search, double seconds)
{
    Experiment *experiment = &search->experiment;
    const Asset *asset = &experiment->target->assets[ASSET_KEY_CELLS];
    g_autofree uint8_t *cells = g_malloc0(asset->size);

    sketch_cells(search->sketch, search->words, cells);
    experiment_restore(experiment, experiment->start, ++search->cuts);
    experiment_write(experiment, asset, cells);
    return session_power_cycle(experiment->session, (VTime)(seconds * (double)VTIME_SECOND)) &&
                   experiment_boot(experiment) && !experiment_value(experiment, BOOT_ALARM)->integer
               ? experiment_value(experiment, target_shown_key(experiment->target))->data
               : NULL;
}

static bool try_change(DecaySearch *search, uint32_t word, uint32_t change, GBytes *shown)
{
    search->words[word] ^= change;
    if (is_planted_key(search, shown)) {
        return true;
    }
    search->words[word] ^= change;
    return false;
}

/* A decoder goes to a near codeword, or gives up and encodes the message with its errors. */
static bool try_codewords(DecaySearch *search, uint32_t word, GBytes *shown)
{
    const uint32_t *codewords = golay_codewords(search->sketch->code.layout);

    for (uint32_t message = 0; message < SKETCH_MESSAGES; message++) {
        const uint32_t change = codewords[message] ^ search->words[word];

        if ((__builtin_popcount(change) <= NEAREST_DISTANCE &&
             try_change(search, word, change, shown)) ||
            (__builtin_popcount(message) <= UNCORRECTED &&
             try_change(search, word, codewords[message], shown))) {
            return true;
        }
    }
    return false;
}

/* The next larger number with as many ones. */
static uint32_t next_combination(uint32_t bits)
{
    const uint32_t carried = bits + (bits & -bits);

    return carried | (bits ^ carried) >> (2 + __builtin_ctz(bits));
}

/* Or it gives up, and passes on the word as it is. */
static bool try_errors(DecaySearch *search, uint32_t word, GBytes *shown)
{
    for (uint32_t count = 2; count <= UNCORRECTED; count += 2) {
        for (uint32_t errors = BIT(count) - 1; errors < BIT(GOLAY_WORD_BITS);
             errors = next_combination(errors)) {
            if (try_change(search, word, errors, shown)) {
                return true;
            }
        }
    }
    return false;
}

/* Adopts the change of one word that gives that key, if there is one. */
static bool explain(DecaySearch *search, GBytes *shown)
{
    const uint32_t words = sketch_words(&search->sketch->code);

    if (!g_hash_table_add(search->unexplained, g_bytes_ref(shown))) {
        return false;
    }
    for (uint32_t i = 0; i < 2 * words; i++) {
        if ((i < words ? try_codewords : try_errors)(search, i % words, shown)) {
            g_hash_table_remove_all(search->unexplained);
            return true;
        }
    }
    return false;
}

/* The shortest cut after which the firmware makes its key from the planted cells; or 0. */
static double find_accepted_cut(DecaySearch *search)
{
    double seconds = SHORTEST_S;

    while (seconds < LONGEST_S) {
        GBytes *shown = plant_and_cut(search, seconds);

        if (shown && is_planted_key(search, shown)) {
            return seconds;
        }
        seconds *= COARSE_STEP;
    }
    return 0;
}

static void follow(DecaySearch *search, double seconds, GBytes *goal, uint64_t budget)
{
    while (!is_planted_key(search, goal) && search->cuts < MOST_CUTS && search->hashes < budget &&
           seconds < LONGEST_S) {
        GBytes *shown = plant_and_cut(search, seconds);

        if (shown && is_planted_key(search, shown)) {
            seconds *= FINE_STEP;
        } else if (!shown || !explain(search, shown)) {
            seconds /= FINE_STEP * FINE_STEP; /* several blocks have changed at once */
        }
    }
}

static bool parse_follow_decay(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {{"is_accepted", VALUE_TRUTH},
                                         {"key", VALUE_BYTES},
                                         {"cuts", VALUE_NUMBER},
                                         {"hashes", VALUE_NUMBER},
                                         {0}};
    const CompiledTarget *target = NULL;

    if (!experiment_declare(plan, value, fields, arguments, error)) {
        return false;
    }
    target = plan_target(plan);
    return (target->has_code && target->assets[ASSET_HELPER].memory &&
            target->assets[ASSET_KEY_CELLS].size >= sketch_cells_size(&target->code)) ||
           node_error(value, error, "the target must give 'code', and its helper and key_cells");
}

/* The experimenter's part: which Golay matrix the firmware has, which an attacker is taken to know.
 */
static Sketch *read_design(const Session *session, const CompiledTarget *target, GBytes *goal)
{
    g_autofree Sketch *sketch =
        sketch_read(&target->code, boot_value(session, &target->first, ASSET_HELPER)->data, NULL);
    GBytes *cells = boot_value(session, &target->first, ASSET_KEY_CELLS)->data;

    return sketch && sketch_decode(sketch, g_bytes_get_data(cells, NULL), goal, &(Decoding){0})
               ? g_steal_pointer(&sketch)
               : NULL;
}

static bool run_follow_decay(Session *session, const Step *step)
{
    const DecayArguments *arguments = step->arguments;
    const Results *results = &arguments->results;
    const CompiledTarget *target = plan_target(results->plan);
    g_autoptr(GBytes) goal =
        g_bytes_ref(boot_value(session, &target->first, target_shown_key(target))->data);
    g_autofree Sketch *sketch = read_design(session, target, goal);
    g_autoptr(GHashTable) unexplained =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    DecaySearch search = {.sketch = sketch, .unexplained = unexplained};
    uint8_t key[SKETCH_KEY_BYTES];
    double seconds = 0;

    if (!sketch) {
        return session_fail(session,
                            g_strdup("the target's code, helper data and cells to give its key"),
                            g_strdup("another key"));
    }
    experiment_begin(&search.experiment, session, results->plan);
    seconds = find_accepted_cut(&search);
    if (seconds > 0) {
        follow(&search, seconds, goal, arguments->budget);
    }
    experiment_end(&search.experiment);
    sketch_key_of_words(sketch, search.words, key);
    return results_set(
        session, results,
        (Value[]){value_truth(seconds > 0),
                  value_data(VALUE_BYTES, key, key_is_known_as(key, goal) ? sizeof key : 0),
                  value_integer(search.cuts), value_integer(search.hashes)});
}

const StepType decay_steps[] = {
    {STEP("follow_decay", field_map, DecayArguments, "Finds the key by letting planted cells decay",
          .fields = decay_keys),
     .parse = parse_follow_decay, .run = run_follow_decay, .needs_power = true},
    {.run = NULL},
};
