#include "sram_model/analysis/paper.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/tally.h"
#include "sram_model/keyed_random.h"

enum { SEED_SRAM_BYTES = 128, DEK_START = 7919 };

static const SramConditions room = {.celsius = 25};

static SramBank *bank_of(const Paper *paper, uint32_t chip)
{
    return sram_bank_new(paper->setup.profile, paper->setup.first_chip + chip,
                         (SramPlace){.size = PAPER_BYTES});
}

static void split_by_use(Paper *paper)
{
    const Findings *fleet = paper->fleet;
    double use[PAPER_CHIPS];
    size_t order[PAPER_CHIPS];

    for (uint32_t chip = 0; chip < PAPER_CHIPS; chip++) {
        use[chip] = sram_past_use_s(paper->setup.profile, paper->setup.first_chip + chip);
    }
    gsl_sort_index(order, use, 1, PAPER_CHIPS);
    paper->light_weights = g_new0(double, fleet->block_count);
    paper->heavy_weights = g_new0(double, fleet->block_count);
    for (uint32_t rank = 0; rank < PAPER_CHIPS; rank++) {
        double *half = rank < PAPER_CHIPS / 2 ? paper->light_weights : paper->heavy_weights;

        for (uint32_t block = 0; block < fleet->block_count; block++) {
            half[block] += fleet->devices[order[rank]].block_weights[block] * 2 / PAPER_CHIPS;
        }
    }
}

static void draw_sets(Paper *paper)
{
    g_autoptr(Tally) tally = tally_new(PAPER_BYTES);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    uint32_t order[PAPER_CHIPS];

    gsl_rng_set(random, random_at(paper->setup.seed, 0) >> 32);
    paper->set_sizes = g_array_new(FALSE, FALSE, sizeof(SetSize));
    for (uint32_t chips = 2; chips < PAPER_CHIPS; chips = tally_next_sample_size(chips)) {
        g_array_append_vals(paper->set_sizes, &(SetSize){.chips = chips}, 1);
    }
    g_array_append_vals(paper->set_sizes, &(SetSize){.chips = PAPER_CHIPS}, 1);
    for (uint32_t chip = 0; chip < PAPER_CHIPS; chip++) {
        order[chip] = chip;
    }
    for (uint32_t set = 0; set < PAPER_SETS; set++) {
        SetSize *size = (SetSize *)paper->set_sizes->data;

        gsl_ran_shuffle(random, order, PAPER_CHIPS, sizeof *order);
        tally_reset(tally);
        for (uint32_t i = 0; i < PAPER_CHIPS; i++) {
            tally_add(tally, paper->fleet->devices[order[i]].first_readout);
            if (tally->patterns == size->chips) {
                moments_add(&size++->min_entropy, tally_means(tally, 0, PAPER_BYTES).min_entropy);
            }
        }
    }
    gsl_rng_free(random);
}

double paper_expected_min_entropy(double guess_chance, uint32_t count)
{
    double sum = 0;

    for (uint32_t ones = 0; ones <= count; ones++) {
        sum -= gsl_ran_binomial_pdf(ones, guess_chance, count) *
               log2((double)MAX(ones, count - ones) / count);
    }
    return sum;
}

/* The paper's general-purpose seed: Knuth's DEK hash of 128 bytes. */
static void draw_seeds(Paper *paper, uint32_t chip)
{
    g_autoptr(SramBank) bank = bank_of(paper, chip);
    uint32_t ones[PAPER_SEED_BITS] = {0};

    for (uint32_t boot = 1; boot <= PAPER_BOOTS; boot++) {
        uint8_t bytes[SEED_SRAM_BYTES];
        uint32_t seed = DEK_START;

        sram_bank_sample(bank, &(SramNoise){paper->setup.seed, 0, boot}, &room, PAPER_PUF_AT,
                         sizeof bytes, bytes);
        for (size_t i = 0; i < sizeof bytes; i++) {
            seed = (seed << 5 | seed >> 27) ^ bytes[i];
        }
        for (uint32_t bit = 0; bit < PAPER_SEED_BITS; bit++) {
            ones[bit] += seed >> bit & 1;
            if (chip == 0 && boot == PAPER_FEW_BOOTS) {
                paper->early_seed_bits[bit] = (double)ones[bit] / boot;
            }
        }
    }
    for (uint32_t bit = 0; bit < PAPER_SEED_BITS; bit++) {
        paper->seed_bits[chip][bit] = (double)ones[bit] / PAPER_BOOTS;
    }
}

static KeyCode code_at(uint32_t offset, uint32_t repetitions)
{
    return (KeyCode){9 + 3 * offset, 1 + 2 * repetitions};
}

/* One chip enrols with its first power-up. A shorter offset has the first words of the longest. */
static void reconstruct_keys(Paper *paper)
{
    const uint32_t size = key_sram_bytes(code_at(PAPER_OFFSETS - 1, PAPER_REPETITIONS - 1));
    g_autoptr(SramBank) bank = bank_of(paper, 0);
    g_autofree uint8_t *enrolled = g_malloc(size);
    g_autofree uint8_t *readout = g_malloc(size);

    for (uint32_t i = 0; i < PAPER_OFFSETS * PAPER_REPETITIONS; i++) {
        const KeyCode code = code_at(i / PAPER_REPETITIONS, i % PAPER_REPETITIONS);

        paper->keys[i / PAPER_REPETITIONS][i % PAPER_REPETITIONS] = (KeyTrial){
            code, key_entropy(code, paper->fleet->inter.guess_chance),
            .failure_rate = key_failure_rate(code, paper->fleet->figures.distance.value)};
    }
    for (uint32_t boot = 1; boot <= PAPER_BOOTS + 1; boot++) {
        sram_bank_sample(bank, &(SramNoise){paper->setup.seed, 0, boot}, &room, PAPER_PUF_AT, size,
                         boot == 1 ? enrolled : readout);
        for (uint32_t column = 0; boot > 1 && column < PAPER_REPETITIONS; column++) {
            const uint32_t corrected =
                key_words_corrected(code_at(PAPER_OFFSETS - 1, column), enrolled, readout);

            for (uint32_t row = 0; row < PAPER_OFFSETS; row++) {
                paper->keys[row][column].failures += corrected < key_words(code_at(row, column));
            }
        }
    }
}

static double distance_to_room(const Paper *paper, float celsius)
{
    g_autoptr(SramBank) bank = bank_of(paper, 0);
    g_autofree uint8_t *bytes = g_malloc(PAPER_BYTES);

    sram_bank_power_up(bank, &(SramNoise){paper->setup.seed, 0, 2},
                       &(SramConditions){.celsius = celsius}, bytes);
    return share_differing(bytes, paper->fleet->devices[0].first_readout, PAPER_BYTES);
}

Paper *paper_reproduce(const SramProfile *profile, uint64_t first_chip, uint64_t seed)
{
    Paper *paper = g_new0(Paper, 1);
    Simulation one_chip;

    /* The second readout of each chip is for the worst block's error. */
    paper->setup = (Simulation){profile,
                                first_chip,
                                seed,
                                PAPER_CHIPS,
                                .readouts = 2,
                                .size = PAPER_BYTES,
                                .celsius = room.celsius};
    one_chip = paper->setup;
    one_chip.chips = 1;
    one_chip.readouts = PAPER_READOUTS;
    paper->fleet = simulate(&paper->setup);
    paper->one_chip = simulate(&one_chip);
    split_by_use(paper);
    draw_sets(paper);
    for (uint32_t chip = 0; chip < PAPER_SEED_CHIPS; chip++) {
        draw_seeds(paper, chip);
    }
    reconstruct_keys(paper);
    paper->cold_distance = distance_to_room(paper, -40);
    paper->hot_distance = distance_to_room(paper, 80);
    paper->claims = paper_claims(paper);
    paper->other_results = other_results(&paper->setup);
    return paper;
}

void paper_free(Paper *paper)
{
    findings_free(paper->fleet);
    findings_free(paper->one_chip);
    g_free(paper->heavy_weights);
    g_free(paper->light_weights);
    g_array_unref(paper->set_sizes);
    g_array_unref(paper->claims);
    g_array_unref(paper->other_results);
    g_free(paper);
}
