/* watch_failures: whether the firmware's failures under changed helper data tell of its secret.
 *
 * It enrols twins whose key cells have no noise. A linear code with an even-handed decoder then
 * fails at the same change on each, and a tag over the helper data fails at any. */
#include <string.h>

#include "emulator/experiments/tamper.h"
#include "emulator/puf/bias.h"
#include "emulator/util/bytes.h"

enum { TWINS = 3, STARTS = 8, LONGEST_RUN_BITS = 4096, SWAPS = 24 };
/* One place may differ for a public reason, such as where the used part of a table ends. */
enum { LEAST_PLACES = 3 };

typedef struct {
    Experiment experiment;
    void (*usual_power_up)(CellSource *self, uint32_t memory, uint8_t *bytes);
    const Asset *cells, *helper;
    uint8_t *pattern; /* of the twin's RAM */
    SessionSnapshot *twin;
    uint8_t *forged;
    uint32_t boots, failures;
} FailureTest;

static void power_up_without_noise(CellSource *self, uint32_t memory, uint8_t *bytes)
{
    FailureTest *test = (FailureTest *)self;
    const Asset *cells = test->cells;

    test->usual_power_up(self, memory, bytes);
    if (cells->memory == &test->experiment.session->board->machine->memories[memory]) {
        memcpy(bytes + cells->offset, test->pattern + experiment_offset(&test->experiment, cells),
               asset_part(cells, 0).size);
    }
}

static bool make_twin(FailureTest *test, uint32_t number)
{
    Experiment *experiment = &test->experiment;
    Session *session = experiment->session;
    g_autofree uint8_t *stored = g_malloc(experiment_storage(experiment)->whole_size);

    g_clear_pointer(&test->twin, session_snapshot_free);
    bias_sample_twin(&session->board->config, number, experiment->ram_size, test->pattern);
    experiment_choose_twin(experiment, number);
    /* Not twin_make, which keeps enrolments for other experiments. */
    if (!experiment_enrol(experiment, number, stored) || !twin_start(experiment, stored, number)) {
        return false;
    }
    test->twin = session_save(session);
    g_free(test->forged);
    test->forged = g_bytes_unref_to_data(asset_cells(test->helper, session->board), &(size_t){0});
    return true;
}

static void invert_run(FailureTest *test, uint32_t first, uint32_t length)
{
    for (uint32_t bit = first; bit < first + length; bit++) {
        test->forged[bit / 8] ^= (uint8_t)BIT(bit % 8);
    }
}

static bool fails_with_run(FailureTest *test, uint32_t first, uint32_t length)
{
    Experiment *experiment = &test->experiment;
    bool fails = false;

    experiment_restore(experiment, test->twin, ++test->boots);
    invert_run(test, first, length);
    experiment_write(experiment, test->helper, test->forged);
    invert_run(test, first, length);
    fails = !experiment_cold_boot(experiment) ||
            experiment_value(experiment, BOOT_ALARM)->integer ||
            experiment_value(experiment, BOOT_KEY_FAILED)->integer;
    test->failures += fails;
    return fails;
}

/* A length of inverted bits that fails, where one less does not; 0 if none is found. */
static uint32_t find_edge(FailureTest *test, uint32_t first)
{
    const uint32_t longest = MIN(8 * test->helper->size - first, LONGEST_RUN_BITS);
    uint32_t works = 0;
    uint32_t fails = 1;

    while (!fails_with_run(test, first, fails)) {
        if (fails == longest) {
            return 0;
        }
        works = fails;
        fails = MIN(2 * fails, longest);
    }
    while (fails - works > 1) {
        const uint32_t middle = (works + fails) / 2;

        *(fails_with_run(test, first, middle) ? &fails : &works) = middle;
    }
    return fails;
}

static uint32_t place_at(const FailureTest *test, uint32_t index, uint32_t count)
{
    return 8 * (uint32_t)((uint64_t)test->helper->size * index / count);
}

/* Where helper data marks the cells in use, one more or one fewer shifts all that follow, but a
 * mark can be moved. Each move then asks a question about the cells. */
static uint32_t count_movable_marks(FailureTest *test)
{
    uint32_t movable = 0;

    for (uint32_t i = 0; i < SWAPS; i++) {
        uint32_t bit = place_at(test, i, SWAPS);
        const uint32_t last = bit + 7;

        while (bit < last && bit_at(test->forged, bit) == bit_at(test->forged, bit + 1)) {
            bit++;
        }
        movable += bit < last && !fails_with_run(test, bit, 2) && fails_with_run(test, bit, 1) &&
                   fails_with_run(test, bit + 1, 1);
    }
    return movable;
}

/* An edge counts only if it comes again, and so is not the work of other noise. */
static uint32_t count_telling_places(FailureTest *test, const uint32_t edges[STARTS],
                                     bool tells[STARTS])
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < STARTS; i++) {
        const uint32_t first = place_at(test, i, STARTS);

        if (!tells[i] && edges[i]) {
            const uint32_t edge = find_edge(test, first);

            tells[i] = edge && edge != edges[i] && edge == find_edge(test, first);
        }
        count += tells[i];
    }
    return count;
}

static bool parse_watch_failures(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {{"boots", VALUE_NUMBER},
                                         {"failures", VALUE_NUMBER},
                                         {"leaks", VALUE_TRUTH},
                                         {"how", VALUE_TEXT},
                                         {0}};

    return experiment_declare(plan, value, fields, arguments, error) &&
           tamper_check_target(plan, value, error) &&
           (plan_target(plan)->assets[ASSET_KEY_CELLS].memory ||
            node_error(value, error, "the target names no key_cells"));
}

/* Gives how it leaks, or "". `twins` counts those that work. */
static const char *compare_twins(FailureTest *test, uint32_t *twins)
{
    uint32_t edges[STARTS] = {0};
    bool tells[STARTS] = {0};

    for (uint32_t number = 0; *twins < TWINS && number < 2 * TWINS; number++) {
        if (!make_twin(test, number) || fails_with_run(test, 0, 0)) {
            continue;
        }
        if (++*twins > 1) {
            if (count_telling_places(test, edges, tells) >= LEAST_PLACES) {
                return "how many changed bits it takes to fail differs from one secret to another";
            }
            continue;
        }
        if (count_movable_marks(test) >= LEAST_PLACES) {
            return "the helper data chooses cells, and a choice can be moved with no failure";
        }
        for (uint32_t i = 0; i < STARTS; i++) {
            edges[i] = find_edge(test, place_at(test, i, STARTS));
        }
    }
    return "";
}

static bool run_watch_failures(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    const Asset *assets = plan_target(results->plan)->assets;
    FailureTest test = {.cells = &assets[ASSET_KEY_CELLS], .helper = &assets[ASSET_HELPER]};
    uint32_t twins = 0;
    const char *how = NULL;

    experiment_begin(&test.experiment, session, results->plan);
    experiment_storage(&test.experiment); /* is worked out with the usual cells */
    test.pattern = g_malloc0(test.experiment.ram_size);
    test.usual_power_up = test.experiment.source.power_up;
    test.experiment.source.power_up = power_up_without_noise;
    how = compare_twins(&test, &twins);
    experiment_end(&test.experiment);
    g_clear_pointer(&test.twin, session_snapshot_free);
    g_free(test.pattern);
    g_free(test.forged);
    return results_set_unless(*how || twins == TWINS ? NULL : NO_TWINS, session, results,
                              (Value[]){value_integer(test.boots), value_integer(test.failures),
                                        value_truth(*how != '\0'), value_of_text(g_strdup(how))});
}

const StepType failure_steps[] = {
    {STEP("watch_failures", field_map, Results,
          "Tests whether failures under changed helper data reveal the secret",
          .fields = into_keys),
     .parse = parse_watch_failures, .run = run_watch_failures, .needs_power = true},
    {.run = NULL},
};
