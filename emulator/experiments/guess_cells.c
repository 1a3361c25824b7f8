#include "emulator/experiments/guess_cells.h"

#include <math.h>
#include <string.h>

#include "emulator/puf/bias.h"
#include "emulator/util/bytes.h"

enum {
    TWINS = 2048,
    MEASURED_CHIPS = 64,
    FIRST_STREAM = 3,
    LEAST_MATCHES = 16,
    MOST_STORED_BYTES = 4096
};
enum { WORDS = TWINS / 64, SCREENING_WORDS = 6, SAMPLED_STRIDE = 17 };
/* So many fields and cells are compared that only this many standard errors rule out chance. */
#define LEAST_DEVIATION 6.0
#define SCREENING_DEVIATION 2.0

/* A bit for each twin. */
typedef struct {
    uint64_t words[WORDS];
} TwinSet;

typedef struct {
    TwinSet enrolled;
    TwinSet *ones;     /* for each cell */
    TwinSet *matching; /* for each stored bit, the twins on which it is as on the victim */
} Fleet;

static void add_twin(TwinSet *set, uint32_t twin, bool is_member)
{
    set->words[twin / 64] |= (uint64_t)is_member << twin % 64;
}

/* Among the first `words` times 64 twins. */
static uint32_t count_both(const TwinSet *a, const TwinSet *b, size_t words)
{
    uint32_t count = 0;

    for (size_t i = 0; i < words; i++) {
        count += (uint32_t)__builtin_popcountll(a->words[i] & b->words[i]);
    }
    return count;
}

static uint32_t stored_bits(const HelperModel *model)
{
    return 8 * MIN(experiment_storage(model->experiment)->size, MOST_STORED_BYTES);
}

/* Making a whole chip is slow, so the twins' cells are drawn from the type's bias. */
static void enrol_fleet(HelperModel *model, const uint8_t *own, Fleet *fleet)
{
    const uint32_t bits = stored_bits(model);
    g_autoptr(GBytes) bias = bias_measure(&model->experiment->session->board->config, model->offset,
                                          model->size, MEASURED_CHIPS);
    const uint8_t *levels = g_bytes_get_data(bias, NULL);

    model->budget = model->enrolments + TWINS;
    for (uint32_t twin = 0; twin < TWINS; twin++) {
        g_autofree uint64_t *flip = g_new0(uint64_t, model->cell_words);
        g_autofree uint64_t *changes = g_new0(uint64_t, model->words);
        uint64_t dice = 0;

        for (uint32_t cell = 0; cell < 8 * model->size; cell++, dice >>= 8) {
            dice =
                cell % 8 ? dice : experiment_random(model->experiment, FIRST_STREAM + twin, cell);
            add_twin(&fleet->ones[cell], twin, (uint8_t)dice < levels[cell]);
            flip[cell / 64] |= (uint64_t)(((uint8_t)dice < levels[cell]) != bit_at(own, cell))
                               << cell % 64;
        }
        add_twin(&fleet->enrolled, twin, helper_model_enrol(model, flip, true, changes));
        for (uint32_t bit = 0; bit < bits; bit++) {
            add_twin(&fleet->matching[bit], twin, !bit_at((const uint8_t *)changes, bit));
        }
    }
}

/* The twins that share a field of the victim's stored bytes: 1, 2, 4 or 8 bits. */
static TwinSet sharing(const Fleet *fleet, uint32_t first_bit, uint32_t width)
{
    TwinSet set = fleet->enrolled;

    for (uint32_t bit = first_bit; bit < first_bit + width; bit++) {
        for (size_t i = 0; i < WORDS; i++) {
            set.words[i] &= fleet->matching[bit].words[i];
        }
    }
    return set;
}

static bool stands_out(uint32_t ones, uint32_t count, double prior, double deviation)
{
    const double excess = ones - prior * count;

    return excess * excess >= deviation * deviation * count * prior * (1 - prior);
}

static double share_of(uint32_t ones, uint32_t count)
{
    return (ones + 0.5) / (count + 1);
}

/* Takes each cell's chance among those twins, where that tells more than what is known. */
static void learn_from(const Fleet *fleet, const TwinSet *set, const double *priors,
                       double *chances, uint32_t cells)
{
    const uint32_t count = count_both(set, set, WORDS);
    const uint32_t screened = count_both(set, set, SCREENING_WORDS);

    if (count < LEAST_MATCHES || count == count_both(&fleet->enrolled, &fleet->enrolled, WORDS)) {
        return;
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        uint32_t ones = count_both(&fleet->ones[cell], set, SCREENING_WORDS);

        if (stands_out(ones, screened, priors[cell], SCREENING_DEVIATION)) {
            ones = count_both(&fleet->ones[cell], set, WORDS);
            if (stands_out(ones, count, priors[cell], LEAST_DEVIATION) &&
                fabs(share_of(ones, count) - 0.5) > fabs(chances[cell] - 0.5)) {
                chances[cell] = share_of(ones, count);
            }
        }
    }
}

/* For each cell, its chance of being 1 given the one field that tells the most of it. */
static double *learn_chances(HelperModel *model, const uint8_t *own)
{
    const uint32_t cells = 8 * model->size;
    const uint32_t bits = stored_bits(model);
    g_autofree TwinSet *sets = g_new0(TwinSet, cells + bits);
    g_autofree double *priors = g_new(double, cells);
    Fleet fleet = {.ones = sets, .matching = sets + cells};
    double *chances = NULL;

    enrol_fleet(model, own, &fleet);
    for (uint32_t cell = 0; cell < cells; cell++) {
        priors[cell] = share_of(count_both(&fleet.ones[cell], &fleet.enrolled, WORDS),
                                count_both(&fleet.enrolled, &fleet.enrolled, WORDS));
    }
    chances = g_memdup2(priors, cells * sizeof *priors);
    /* If a sample of the stored bytes tells nothing, the others are spared. */
    for (uint32_t stride = SAMPLED_STRIDE;
         stride && (stride > 1 || memcmp(chances, priors, cells * sizeof *priors) != 0);
         stride /= SAMPLED_STRIDE) {
        for (uint32_t byte = 0; byte < bits / 8; byte += stride) {
            for (uint32_t field = 1; field < 16; field++) {
                const uint32_t width = 8U >> g_bit_nth_msf(field, -1);
                const TwinSet set = sharing(&fleet, 8 * byte + field * width % 8, width);

                learn_from(&fleet, &set, priors, chances, cells);
            }
        }
    }
    return chances;
}

typedef struct {
    HelperModel *model;
    const SessionSnapshot *enrolled;
    const double *chances;
    const uint8_t *truth;
    uint8_t *errors; /* the cells in which the guess so far is wrong */
    double bits, enough;
} Weighing;

static void set_error(const Weighing *weighing, uint32_t cell, bool is_wrong)
{
    weighing->errors[cell / 8] =
        (uint8_t)((weighing->errors[cell / 8] & ~BIT(cell % 8)) | (uint32_t)is_wrong << cell % 8);
}

static double chance_of_truth(const Weighing *weighing, uint32_t cell)
{
    return bit_at(weighing->truth, cell) ? weighing->chances[cell] : 1 - weighing->chances[cell];
}

/* Whether the key comes with those cells all wrong, and also with the guess's own errors in them,
 * which then stay. */
static bool may_be_wrong(const Weighing *weighing, uint32_t from, uint32_t to)
{
    HelperModel *model = weighing->model;
    bool gives_key = true;

    for (uint32_t is_guess = 0; is_guess < 2 && gives_key; is_guess++) {
        for (uint32_t cell = from; cell < to; cell++) {
            const double coin = ldexp((double)experiment_random(model->experiment, 2, cell), -64);

            set_error(weighing, cell, !is_guess || coin >= chance_of_truth(weighing, cell));
        }
        gives_key = helper_model_keeps_key(model, weighing->enrolled, weighing->errors);
    }
    for (uint32_t cell = from; cell < to && !gives_key; cell++) {
        set_error(weighing, cell, false);
    }
    return gives_key;
}

/* Knuth's estimate: the guess takes the victim's place cell by cell, and pays for each cell that
 * must be right. The chance of being k bits too low is under 2^-k. */
static void weigh(Weighing *weighing)
{
    const uint32_t cells = 8 * weighing->model->size;

    for (uint32_t from = 0, run = 1; from < cells && weighing->bits < weighing->enough;) {
        if (may_be_wrong(weighing, from, MIN(from + run, cells))) {
            from += run;
            run *= 2;
        } else if (run > 1) {
            run /= 2;
        } else {
            weighing->bits +=
                cost_of((float)chance_of_truth(weighing, from++)) / (double)COST_PER_BIT;
        }
        if (weighing->bits > weighing->enough / 4 &&
            weighing->bits * cells > 1.5 * weighing->enough * from) {
            weighing->bits = weighing->enough; /* at this rate it is hopeless */
        }
    }
}

/* A guess gains from leaning further to the likelier value than the cell itself does. */
static void sharpen(double *chances, uint32_t cells)
{
    for (uint32_t cell = 0; cell < cells; cell++) {
        const double one = chances[cell] * chances[cell];

        chances[cell] = one / (one + (1 - chances[cell]) * (1 - chances[cell]));
    }
}

double guess_cells_bits_left(HelperModel *model, const SessionSnapshot *enrolled, double enough)
{
    enum { TRIES = 2 };
    g_autofree double *chances = NULL;
    g_autofree uint8_t *errors = g_malloc0(model->size);
    g_autoptr(GBytes) truth = NULL;
    double least = enough;

    if (!helper_model_keeps_key(model, enrolled, errors)) {
        return enough;
    }
    truth = g_bytes_ref(experiment_value(model->experiment, ASSET_KEY_CELLS)->data);
    chances = learn_chances(model, g_bytes_get_data(truth, NULL));
    for (uint32_t try = 0; try < TRIES; try++) {
        Weighing weighing = {model,  enrolled, chances, g_bytes_get_data(truth, NULL),
                             errors, 0,        least};

        memset(errors, 0, model->size);
        sharpen(chances, 8 * model->size);
        weigh(&weighing);
        least = MIN(least, weighing.bits);
    }
    return floor(least);
}
