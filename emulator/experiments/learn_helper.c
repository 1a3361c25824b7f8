/* learn_helper: the bits of the key's cells that the stored bytes leave to guess. */
#include <math.h>
#include <string.h>

#include "emulator/experiments/guess_cells.h"
#include "emulator/experiments/twin.h"
#include "emulator/puf/basis.h"
#include "emulator/puf/bias.h"
#include "emulator/puf/coset.h"
#include "emulator/util/bytes.h"

enum { MOST_CELL_BYTES = 16 << 10, TWINS = 20 };

typedef struct {
    Results results;
    uint64_t budget, least_bits;
} LearnArguments;

static const Field learn_keys[] = {
    INTO_KEY,
    FIELD("budget", field_count, LearnArguments, budget, "The most enrolments", FIELD_REQUIRED),
    FIELD("least_bits", field_count, LearnArguments, least_bits,
          "A chip is weak if fewer bits than this are left", FIELD_REQUIRED),
    {0},
};

static bool keep_key_together(HelperModel *model, const SessionSnapshot *enrolled,
                              const GPtrArray *flips)
{
    g_autofree uint64_t *sum = g_new0(uint64_t, model->cell_words);

    for (guint i = 0; i < flips->len; i++) {
        vector_add(sum, flips->pdata[i], model->cell_words);
    }
    if (!helper_model_keeps_key(model, enrolled, sum)) {
        return false;
    }
    helper_model_draw(model, flips, sum);
    return helper_model_keeps_key(model, enrolled, sum);
}

/* Leaves the flips that change the key. False if the others do so together: a code that has not
 * been learnt then corrects each of them, and there is more to guess. Flips of one weight are
 * mostly alike, so they are first tried as one. */
static bool drop_unused(HelperModel *model, const SessionSnapshot *enrolled, GPtrArray *space)
{
    g_autofree uint64_t *none = g_new0(uint64_t, model->cell_words);
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) light = g_ptr_array_new();
    bool are_unused[3] = {false};

    if (!helper_model_keeps_key(model, enrolled, none)) {
        model->obstacle = "the key does not come back after enrolment";
        return false;
    }
    for (uint32_t weight = 1; weight < G_N_ELEMENTS(are_unused); weight++) {
        g_ptr_array_set_size(light, 0);
        for (guint i = 0; i < space->len; i++) {
            if (bytes_distance(space->pdata[i], none, model->size) == weight) {
                g_ptr_array_add(light, space->pdata[i]);
            }
        }
        are_unused[weight] = keep_key_together(model, enrolled, light);
    }
    for (guint i = space->len; i-- > 0;) {
        const uint64_t weight = bytes_distance(space->pdata[i], none, model->size);

        if ((weight < G_N_ELEMENTS(are_unused) && are_unused[weight]) ||
            helper_model_keeps_key(model, enrolled, space->pdata[i])) {
            g_ptr_array_add(unused, g_ptr_array_steal_index(space, i));
        }
    }
    return keep_key_together(model, enrolled, unused);
}

typedef struct {
    double least, most;
    uint32_t chips, weak;
} Spread;

/* Other chips have the same space only if their cells choose nothing. */
static Spread weigh(const HelperModel *model, const GPtrArray *space, GBytes *own, uint32_t twins,
                    double least_bits)
{
    const Experiment *experiment = model->experiment;
    g_autoptr(Coset) coset = coset_new(space, model->size);
    g_autofree uint8_t *ram = g_memdup2(g_bytes_get_data(own, NULL), experiment->ram_size);
    Spread spread = {.least = INFINITY};

    for (; spread.chips <= twins; spread.chips++) {
        g_autoptr(GBytes) bias =
            bias_of_layout(ram, experiment->ram_size, model->offset, model->size);
        const double bits =
            floor(coset_bits_left(coset, g_bytes_get_data(bias, NULL), ram + model->offset));

        spread.least = MIN(spread.least, bits);
        spread.most = MAX(spread.most, bits);
        spread.weak += bits < least_bits;
        bias_sample_twin(&experiment->session->board->config, spread.chips, experiment->ram_size,
                         ram);
    }
    return spread;
}

static bool parse_learn_helper(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"enrolments", VALUE_NUMBER},
        {"dimension", VALUE_NUMBER},
        {"least_bits", VALUE_NUMBER},
        {"most_bits", VALUE_NUMBER},
        {"chips", VALUE_NUMBER},
        {"weak_chips", VALUE_NUMBER},
        {0},
    };

    return experiment_declare(plan, value, fields, arguments, error) &&
           (plan_target(plan)->assets[ASSET_KEY_CELLS].memory ||
            node_error(value, error, "the target names no key_cells"));
}

static Spread learn(HelperModel *model, double least_bits, uint32_t *dimension)
{
    Experiment *experiment = model->experiment;
    g_autoptr(GPtrArray) space = helper_model_learn(model);
    g_autoptr(SessionSnapshot) enrolled = NULL;
    g_autoptr(GBytes) cells = NULL;
    Spread spread = {0};
    double guessed = 0;

    memset(experiment->flips, 0, experiment->ram_size);
    if (g_strcmp0(model->obstacle, NO_TWINS) == 0 || !twin_start(experiment, model->usual, 0)) {
        model->obstacle = NO_TWINS;
        return spread;
    }
    cells =
        g_bytes_ref(boot_value(experiment->session, &experiment->target->first, ASSET_RAM)->data);
    enrolled = session_save(experiment->session);
    if (space) {
        const bool is_whole = drop_unused(model, enrolled, space);

        *dimension = space->len;
        spread = weigh(model, space, cells, model->rounds > 1 ? 0 : TWINS - 1, least_bits);
        if (!model->obstacle &&
            (spread.weak ? !is_whole : model->nonlinear_bits > MOST_HASHED_BITS + space->len)) {
            model->obstacle = NOT_LINEAR;
        }
    }
    guessed = model->obstacle ? guess_cells_bits_left(model, enrolled, least_bits) : least_bits;
    if (guessed < least_bits) {
        model->obstacle = NULL;
        *dimension = 0;
        return (Spread){guessed, guessed, 1, 1};
    }
    return spread;
}

static bool run_learn_helper(Session *session, const Step *step)
{
    const LearnArguments *arguments = step->arguments;
    const Asset *asset = &plan_target(arguments->results.plan)->assets[ASSET_KEY_CELLS];
    Experiment experiment;
    HelperModel model = {&experiment, .size = asset->size, .budget = arguments->budget};
    uint32_t dimension = 0;
    Spread spread = {0};

    experiment_begin(&experiment, session, arguments->results.plan);
    experiment.holds_cells = true;
    model.offset = experiment_offset(&experiment, asset);
    if (asset->size > MOST_CELL_BYTES) {
        model.obstacle = "the key has more than 16 KiB of cells";
    } else {
        spread = learn(&model, (double)arguments->least_bits, &dimension);
    }
    experiment_end(&experiment);
    g_free(model.usual);
    return results_set_unless(model.obstacle, session, &arguments->results,
                              (Value[]){value_integer(model.enrolments), value_integer(dimension),
                                        value_real(spread.least), value_real(spread.most),
                                        value_integer(spread.chips), value_integer(spread.weak)});
}

const StepType learn_steps[] = {
    {STEP("learn_helper", field_map, LearnArguments,
          "Learns what the helper data reveals about the cells", .fields = learn_keys),
     .parse = parse_learn_helper, .run = run_learn_helper, .needs_power = true},
    {.run = NULL},
};
