/* search_cut: looks for the cut of the supply that does the most harm. It finds the range in which
 * the cells fade, walks through it, and closes in on each edge between refusal and acceptance. */
#include <math.h>
#include <string.h>

#include "emulator/experiments/seed_cells.h"
#include "emulator/hw/power.h"
#include "emulator/util/bytes.h"

enum { HISTORIES = 3, POINTS = 20, BISECTIONS = 12, EDGE_BISECTIONS = 5, HIGHEST_MV = 1000 };
#define SHORTEST_S 1e-6
#define LONGEST_S 1e5
#define SHALLOW_CUT (100 * VTIME_SECOND)
#define FADING_STARTS 0.002

typedef struct {
    Results results;
    bool varies_volts;
    float celsius;
} CutArguments;

static const char *const variables[] = {"time", "volts", NULL};

static const Field cut_keys[] = {
    INTO_KEY,
    FIELD("vary", field_choice, CutArguments, varies_volts,
          "How long the supply is at 0 V, or its level for 100 s", .choices = variables),
    FIELD("temperature", field_temperature, CutArguments, celsius,
          "The temperature from the cut onward", FIELD_REQUIRED),
    {0},
};

typedef struct {
    double depth; /* from 0, the mildest cut, to 1 */
    bool is_accepted, has_wrong_key;
    char *repeated;
    double
        bits; /* of fresh entropy in the cells, if nothing else feeds the output; else INFINITY */
} Cut;

typedef struct {
    Experiment experiment;
    const CutArguments *arguments;
    const Asset *cells;
    /* The firmware is ready in each, after a cold boot with other noise. */
    SessionSnapshot *histories[HISTORIES];
    GBytes *patterns[HISTORIES]; /* that those boots had */
    SeedCells usual;
    Cut worst;
    uint32_t cuts, refused;
} Search;

static VTime cut_length(const Search *search, double depth)
{
    return search->arguments->varies_volts
               ? SHALLOW_CUT
               : (VTime)(SHORTEST_S * pow(LONGEST_S / SHORTEST_S, depth) * 1e6) * VTIME_US;
}

static uint32_t cut_level(const Search *search, double depth)
{
    return search->arguments->varies_volts ? (uint32_t)(HIGHEST_MV * (1 - depth)) : 0;
}

static bool cut(Search *search, double depth)
{
    Session *session = search->experiment.session;
    const uint32_t mv = session->board->state.supply.mv;

    experiment_mark_attacked(&search->experiment);
    board_set_temperature(session->board, search->arguments->celsius);
    board_set_supply(session->board, cut_level(search, depth), 0);
    board_console_drop_input(session->board);
    if (!session_drop_console(session) || !session_pass_time(session, cut_length(search, depth))) {
        return false;
    }
    board_set_supply(session->board, mv, 0);
    return true;
}

static uint64_t distance(GBytes *a, GBytes *b)
{
    return bytes_distance(g_bytes_get_data(a, NULL), g_bytes_get_data(b, NULL),
                          g_bytes_get_size(a));
}

/* Cells that hold the inverse of their pattern show how many fade. */
static double share_faded(Search *search, double depth)
{
    Experiment *experiment = &search->experiment;
    size_t size = 0;
    g_autofree uint8_t *inverse = g_bytes_unref_to_data(g_bytes_ref(search->patterns[0]), &size);
    g_autoptr(GBytes) after = NULL;

    for (size_t i = 0; i < size; i++) {
        inverse[i] ^= UINT8_MAX;
    }
    experiment_restore(experiment, search->histories[0], 0);
    experiment_write(experiment, search->cells, inverse);
    cut(search, depth);
    after = asset_cells(search->cells, experiment->session->board);
    return 1 - (double)distance(after, search->patterns[0]) / (double)(8 * size);
}

static double depth_of_share(Search *search, double share)
{
    double low = 0;
    double high = 1;

    for (uint32_t i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;

        *(share_faded(search, middle) < share ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* With another history and other noise, but the same cells. */
static bool has_other_source(Search *search, double depth, GBytes *cells, GBytes *output)
{
    Experiment *experiment = &search->experiment;

    experiment_restore(experiment, search->histories[1], HISTORIES + search->cuts);
    cut(search, depth);
    boot_reach_cells(experiment->session, experiment->target);
    experiment_write(experiment, search->cells, g_bytes_get_data(cells, NULL));
    return experiment_boot(experiment) &&
           !g_bytes_equal(
               output, experiment_value(experiment, target_randomness(experiment->target))->data);
}

/* What is fresh differs both from the same cut after another boot, and from the boot before. */
static double fresh_bits(const Search *search, GBytes *const after[HISTORIES])
{
    double usual = 1;
    double between = 0;
    double since = 0;

    for (uint32_t i = 0; i < HISTORIES; i++) {
        usual += (double)distance(search->patterns[i], search->patterns[(i + 1) % HISTORIES]);
        between += (double)distance(after[i], after[(i + 1) % HISTORIES]);
        since += (double)distance(after[i], search->patterns[i]);
    }
    return search->usual.bits * MIN(1, MIN(between, since) / usual);
}

static bool is_worse(const Cut *a, const Cut *b)
{
    const bool shows_harm = a->has_wrong_key || a->repeated;

    return shows_harm != (b->has_wrong_key || b->repeated) ? shows_harm : a->bits < b->bits;
}

static void note_boot(const Search *search, Cut *tried)
{
    const Experiment *experiment = &search->experiment;
    const Value *repeated = experiment_value(experiment, BOOT_REPEATED);

    tried->is_accepted = true;
    if (!experiment_value(experiment, BOOT_ALARM)->integer) {
        tried->has_wrong_key |= experiment_value(experiment, BOOT_WRONG_KEY)->integer != 0;
        tried->repeated = tried->repeated || !g_bytes_get_size(repeated->data)
                              ? tried->repeated
                              : value_format(repeated);
    }
}

static bool try_cut(Search *search, double depth)
{
    Experiment *experiment = &search->experiment;
    const AssetId output = target_randomness(experiment->target);
    GBytes *after[HISTORIES] = {0};
    g_autoptr(GBytes) sent = NULL;
    uint32_t accepted = 0;
    Cut tried = {depth, .bits = INFINITY};

    for (uint32_t i = 0; i < HISTORIES; i++) {
        experiment_restore(experiment, search->histories[i], HISTORIES + search->cuts++);
        cut(search, depth);
        boot_reach_cells(experiment->session, experiment->target);
        after[i] = asset_cells(search->cells, experiment->session->board);
        if (!experiment_boot(experiment)) {
            search->refused++;
            continue;
        }
        note_boot(search, &tried);
        if (output != ASSETS && (i != 1 || !sent)) {
            g_bytes_unref(sent);
            sent = g_bytes_ref(experiment_value(experiment, output)->data);
            accepted = i;
        }
    }
    if (sent && search->usual.is_accepted && fresh_bits(search, after) < search->usual.bits / 2 &&
        !has_other_source(search, depth, after[accepted], sent)) {
        tried.bits = fresh_bits(search, after);
    }
    for (uint32_t i = 0; i < HISTORIES; i++) {
        g_bytes_unref(after[i]);
    }
    if (is_worse(&tried, &search->worst)) {
        g_free(search->worst.repeated);
        search->worst = tried;
    } else {
        g_free(tried.repeated);
    }
    return tried.is_accepted;
}

static void walk(Search *search, double from, double to)
{
    double before = 0;
    bool was_accepted = try_cut(search, before);

    for (uint32_t point = 0; point <= POINTS; point++) {
        const double depth = from + (to - from) * point / POINTS;
        const bool is_accepted = try_cut(search, depth);
        double high = depth;

        for (uint32_t i = 0; is_accepted != was_accepted && i < EDGE_BISECTIONS; i++) {
            const double middle = (before + high) / 2;

            *(try_cut(search, middle) == was_accepted ? &before : &high) = middle;
        }
        before = depth;
        was_accepted = is_accepted;
    }
}

static bool make_histories(Search *search)
{
    Experiment *experiment = &search->experiment;
    uint32_t made = 0;

    for (uint32_t run = 0; made < HISTORIES && run < 4 * HISTORIES; run++) {
        g_autoptr(GBytes) pattern = NULL;

        experiment_restore(experiment, experiment->start, run);
        if (experiment_fresh_cells(experiment)) {
            pattern = asset_cells(search->cells, experiment->session->board);
        }
        if (pattern && experiment_boot(experiment)) {
            search->patterns[made] = g_steal_pointer(&pattern);
            search->histories[made++] = session_save(experiment->session);
        }
    }
    return made == HISTORIES;
}

PARSER_OF_RESULTS(parse_search_cut, {"fades", VALUE_TRUTH}, {"cuts", VALUE_NUMBER},
                  {"refused", VALUE_NUMBER}, {"cut", VALUE_TEXT}, {"repeated", VALUE_TEXT},
                  {"wrong_key", VALUE_TRUTH}, {"loses_entropy", VALUE_TRUTH},
                  {"bits", VALUE_NUMBER})

static bool run_search_cut(Session *session, const Step *step)
{
    const CutArguments *arguments = step->arguments;
    const Asset *assets = plan_target(arguments->results.plan)->assets;
    const AssetId cells = assets[ASSET_BEST_CELLS].memory  ? ASSET_BEST_CELLS
                          : assets[ASSET_KEY_CELLS].memory ? ASSET_KEY_CELLS
                                                           : ASSET_RAM;
    Search search = {.arguments = arguments, .cells = &assets[cells], .worst.bits = INFINITY};
    const Cut *worst = &search.worst;
    double most = 0;

    experiment_begin(&search.experiment, session, arguments->results.plan);
    search.usual = seed_cells_measure(&search.experiment, POINTS);
    if (make_histories(&search)) {
        most = share_faded(&search, 1);
    }
    if (most > 0.5) {
        walk(&search, depth_of_share(&search, FADING_STARTS),
             depth_of_share(&search, most - 10 * FADING_STARTS));
    }
    experiment_end(&search.experiment);
    for (uint32_t i = 0; i < HISTORIES && search.histories[i]; i++) {
        session_snapshot_free(search.histories[i]);
        g_bytes_unref(search.patterns[i]);
    }
    return results_set(
        session, &arguments->results,
        (Value[]){value_truth(most > 0.5), value_integer(search.cuts),
                  value_integer(search.refused),
                  value_of_text(g_strdup_printf(
                      "%s at %u mV", format_duration(cut_length(&search, worst->depth)).text,
                      cut_level(&search, worst->depth))),
                  value_of_text(worst->repeated ? worst->repeated : g_strdup("")),
                  value_truth(worst->has_wrong_key), value_truth(isfinite(worst->bits)),
                  value_real(floor(MIN(worst->bits, search.usual.bits)))});
}

const StepType cut_steps[] = {
    {STEP("search_cut", field_map, CutArguments, "Looks for the cut that does the most harm",
          .fields = cut_keys),
     .parse = parse_search_cut, .run = run_search_cut, .needs_power = true},
    {.run = NULL},
};
