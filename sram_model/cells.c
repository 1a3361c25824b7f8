#include "sram_model/cells.h"

#include "sram_model/allocate.h"
#include "sram_model/cell_math.h"

#define WRITTEN_SKEW 100.0F /* past any noise */

enum { LARGEST_KEEPING_BANK = 96 << 10 };

typedef struct {
    alignas(Plane) float skew[BLOCK_CELLS], per_kelvin[BLOCK_CELLS], per_ramp[BLOCK_CELLS],
        drift_luck[BLOCK_CELLS];
} SpareValues;

_Static_assert((int)SRAM_REGION_GRAIN == (int)GROUP_BYTES, "a region is made of whole groups");

void cells_clear(Cells *cells)
{
    sram_release(cells->skew);
    sram_release(cells->per_kelvin);
    sram_release(cells->per_ramp);
    sram_release(cells->drift_luck);
}

uint64_t cells_key(const Cells *cells, RandomPurpose purpose)
{
    return random_subkey(random_chip_key(purpose, cells->chip), cells->place.index);
}

static float normal_at(uint64_t key, uint64_t index)
{
    return cell_normal((uint32_t)random_at(key, index));
}

double sram_past_use_s(const SramProfile *profile, uint64_t chip)
{
    const float level = normal_at(random_chip_key(RANDOM_PAST_USE, chip), 0);

    return profile->past_median_s.value * cell_exp(profile->past_log_deviation.value * level);
}

float sram_ramp_effect(const SramProfile *profile, float rise_s)
{
    return rise_s / (rise_s + profile->ramp_half_s.value);
}

double sram_ramp_weight(const SramProfile *profile, uint32_t mv)
{
    const float root_two_pi = 2.50662827F;
    const float deviation = profile->ramp_deviation_mv.value;
    const float z = ((float)mv - profile->ramp_mean_mv.value) / deviation;

    return fabsf(z) < CELL_NORMAL_LIMIT ? cell_exp(-0.5F * z * z) / (root_two_pi * deviation) : 0;
}

bool sram_ramp_is_over(const SramProfile *profile, uint32_t mv)
{
    return (float)mv > profile->ramp_mean_mv.value && sram_ramp_weight(profile, mv) == 0;
}

static void apply_clone(const Cells *cells, uint32_t block, float *skew)
{
    const SramClone *clone = &cells->profile->clone;

    for (uint32_t byte = 0; clone->size && byte < BLOCK_BYTES; byte++) {
        const size_t in_clone = cells->place.offset + block * BLOCK_BYTES + byte - clone->from;

        for (uint32_t bit = 0; in_clone < clone->size && bit < 8; bit++) {
            skew[sampler_order(byte * 8 + bit)] =
                sram_clone_skew(clone->levels[in_clone * 8 + bit]);
        }
    }
}

static void add_bias(const Cells *cells, uint32_t block, float *skew)
{
    const SramProfile *profile = cells->profile;
    const uint64_t key = random_chip_key(RANDOM_CHIP_BIAS, cells->chip);
    ChipBias bias = {
        .all = profile->bias.value + profile->bias_deviation.value * normal_at(key, 0),
        .terms = profile->layout_terms,
    };

    for (uint32_t i = 0; i < bias.terms; i++) {
        const SramLayoutTerm *term = &profile->layout[i];

        bias.mask[i] = term->mask;
        bias.amplitude[i] = term->amplitude + term->amplitude_deviation * normal_at(key, i + 1);
    }
    sram_kernel()->add_bias(&bias, cells->place.offset * 8 + block * BLOCK_CELLS, skew);
}

static float *draw_block(const Cells *cells, RandomPurpose purpose, uint32_t block, float *values)
{
    sram_kernel()->draw_normals(random_subkey(cells_key(cells, purpose), block), values);
    if (purpose == RANDOM_CELL_MISMATCH) {
        add_bias(cells, block, values);
        apply_clone(cells, block, values);
    }
    return values;
}

/* Keeping one value for each cell takes 32 times the size of the bank. So a large one keeps only
 * its skew, and draws the others anew in `spare`. */
static const float *values_of(const Cells *cells, RandomPurpose purpose, float **kept,
                              uint32_t block, float *spare)
{
    if (cells->is_used_once ||
        (cells->place.size > LARGEST_KEEPING_BANK && purpose != RANDOM_CELL_MISMATCH)) {
        return draw_block(cells, purpose, block, spare);
    }
    if (!*kept) {
        *kept = sram_allocate((size_t)cells->blocks * BLOCK_CELLS * sizeof(float));
        for (uint32_t each = 0; each < cells->blocks; each++) {
            draw_block(cells, purpose, each, *kept + (size_t)each * BLOCK_CELLS);
        }
    }
    return *kept + (size_t)block * BLOCK_CELLS;
}

static float value_at(const SramRegions *regions, uint32_t offset, float elsewhere)
{
    for (uint32_t i = regions->count; i-- > 0;) {
        if (offset - regions->region[i].from < regions->region[i].size) {
            return regions->region[i].value;
        }
    }
    return elsewhere;
}

static void add_term(BlockPhysics *physics, const float *values, float weight)
{
    physics->values[physics->terms] = values;
    physics->weight[physics->terms++] = weight;
}

/* A clone's cells are as they were measured, at whatever temperature that was. */
static float temperature_weight(const SramProfile *profile, float celsius)
{
    return profile->mismatch_per_kelvin.value *
           (celsius - (profile->clone.size ? profile->clone.celsius : 25.0F));
}

/* The root is taken apart, so that thermal noise on a step is exactly that. */
static float noise_factor(const SramProfile *profile, float celsius, float ramp)
{
    const float relative_kelvin = (celsius + 273.15F) / 298.15F;

    return sqrtf(relative_kelvin) *
           cell_exp((profile->noise_exponent.value - 0.5F) * cell_log(relative_kelvin) +
                    ramp * cell_log(profile->ramp_noise.value));
}

static SramDriftWeights drift_weights(const Cells *cells, const SramWear *wear)
{
    return sram_wear_drift(wear, cells->profile, sram_past_use_s(cells->profile, cells->chip));
}

static BlockWear block_wear(Cells *cells, const SramWear *wear, uint32_t block, float *spare)
{
    const size_t first = (size_t)block * BLOCK_CELLS;

    return (BlockWear){wear->cells + first, wear->cells + (size_t)wear->size * 8 + first,
                       values_of(cells, RANDOM_CELL_DRIFT, &cells->drift_luck, block, spare),
                       drift_weights(cells, wear), cells->profile->drift_time_exponent.value};
}

void cells_drift(Cells *cells, const SramWear *wear, uint32_t block, float drifts[BLOCK_CELLS])
{
    alignas(Plane) float spare[BLOCK_CELLS];
    const BlockWear of_block = block_wear(cells, wear, block, spare);

    sram_kernel()->drift(&of_block, drifts);
}

static BlockPhysics block_physics(Cells *cells, uint32_t block, const SramConditions *conditions,
                                  SpareValues *spare)
{
    const SramProfile *profile = cells->profile;
    const float ramp = sram_ramp_effect(profile, conditions->rise_s);
    const float level = normal_at(cells_key(cells, RANDOM_BLOCK_NOISE_LEVEL), block);
    const float noise = profile->noise.value *
                        cell_exp(profile->noise_log_deviation.value * level) *
                        noise_factor(profile, conditions->celsius, ramp);
    const float past_drift = drift_weights(cells, conditions->wear).past;
    const float of_kelvin = temperature_weight(profile, conditions->celsius);
    const float of_ramp = ramp * profile->ramp_mismatch.value;
    BlockPhysics physics = {.inverse_noise = 1.0F / noise};

    for (uint32_t group = 0; group < BLOCK_GROUPS; group++) {
        const uint32_t offset = cells->place.offset + block * BLOCK_BYTES + group * GROUP_BYTES;

        physics.group_bias[group] =
            past_drift * value_at(&profile->worn, offset, profile->past_zeros.value) +
            ramp * profile->ramp_bias.value +
            WRITTEN_SKEW * (2.0F * value_at(&profile->written, offset, 0.5F) - 1.0F);
    }
    add_term(&physics, values_of(cells, RANDOM_CELL_MISMATCH, &cells->skew, block, spare->skew),
             1.0F);
    if (of_kelvin != 0.0F) {
        add_term(
            &physics,
            values_of(cells, RANDOM_CELL_TEMPERATURE, &cells->per_kelvin, block, spare->per_kelvin),
            of_kelvin);
    }
    if (of_ramp != 0.0F) {
        add_term(&physics,
                 values_of(cells, RANDOM_CELL_RAMP, &cells->per_ramp, block, spare->per_ramp),
                 of_ramp);
    }
    if (conditions->wear) {
        physics.wear = block_wear(cells, conditions->wear, block, spare->drift_luck);
    }
    return physics;
}

void cells_make_planes(Cells *cells, const SramConditions *conditions, uint32_t block,
                       CommonPlanes *common, RarePlanes *rare)
{
    SpareValues spare;
    const BlockPhysics physics = block_physics(cells, block, conditions, &spare);

    sram_kernel()->make_planes(&physics, common, rare);
}
