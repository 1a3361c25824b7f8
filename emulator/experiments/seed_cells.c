#include "emulator/experiments/seed_cells.h"
#include "emulator/util/bytes.h"

#include <math.h>

enum { POWER_UPS = 64, MOST_BYTES = 32 << 10, TRIES = 4 };

uint32_t randomness_bits(const CompiledTarget *target, AssetId id, size_t size)
{
    return (uint32_t)size * (target->assets[id].format == PRINTED_TEXT ? 3 : 8);
}

/* The larger share of a sample is too large by chance, so half a standard error is taken off. */
static double min_entropy(uint32_t ones)
{
    const double share = (double)MAX(ones, POWER_UPS - ones) / POWER_UPS;

    return -log2(MAX(share - 0.5 * sqrt(share * (1 - share) / POWER_UPS) * (share < 0.6), 0.5));
}

static double *measure_cells(Experiment *experiment, const Asset *asset, uint32_t cells)
{
    g_autofree uint32_t *ones = g_new0(uint32_t, cells);
    double *entropies = g_new(double, cells);

    for (uint32_t run = 0; run < POWER_UPS; run++) {
        g_autoptr(GBytes) sample = NULL;
        const uint8_t *bytes = NULL;

        experiment_restore(experiment, experiment->start, run);
        experiment_fresh_cells(experiment);
        sample = asset_cells(asset, experiment->session->board);
        bytes = g_bytes_get_data(sample, NULL);
        for (uint32_t cell = 0; cell < cells; cell++) {
            ones[cell] += bit_at(bytes, cell);
        }
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        entropies[cell] = min_entropy(ones[cell]);
    }
    return entropies;
}

/* Whether the cells, as `cold` has them or with one flipped, give another output. */
static bool changes_output(Experiment *experiment, const Asset *asset, const uint8_t *cells,
                           GBytes *usual)
{
    experiment_write(experiment, asset, cells);
    return !experiment_boot(experiment) ||
           !g_bytes_equal(
               usual, experiment_value(experiment, target_randomness(experiment->target))->data);
}

static SessionSnapshot *find_accepted_start(Experiment *experiment)
{
    for (uint32_t run = 0; run < TRIES; run++) {
        g_autoptr(SessionSnapshot) cold = NULL;

        experiment_restore(experiment, experiment->start, run);
        cold = experiment_fresh_cells(experiment) ? session_save(experiment->session) : NULL;
        if (cold && experiment_boot(experiment)) {
            return g_steal_pointer(&cold);
        }
    }
    return NULL;
}

SeedCells seed_cells_measure(Experiment *experiment, uint32_t flips)
{
    const Asset *asset = &experiment->target->assets[ASSET_BEST_CELLS];
    const AssetId output = target_randomness(experiment->target);
    const uint32_t count = 8 * MIN(asset->size, MOST_BYTES);
    g_autoptr(SessionSnapshot) cold =
        asset->memory && output != ASSETS ? find_accepted_start(experiment) : NULL;
    g_autoptr(GBytes) usual = cold ? g_bytes_ref(experiment_value(experiment, output)->data) : NULL;
    g_autofree uint8_t *cells = NULL;
    g_autofree double *entropies = NULL;
    SeedCells found = {.is_accepted = cold != NULL};
    uint32_t noisy = 0;
    bool reaches = false;

    if (!cold) {
        return found;
    }
    cells = g_bytes_unref_to_data(g_bytes_ref(experiment_value(experiment, ASSET_BEST_CELLS)->data),
                                  &(size_t){0});
    found.output_bits = randomness_bits(experiment->target, output, g_bytes_get_size(usual));
    experiment_restore(experiment, experiment->start, TRIES);
    found.has_other_source =
        experiment_fresh_cells(experiment) && changes_output(experiment, asset, cells, usual);
    entropies = measure_cells(experiment, asset, count);
    for (uint32_t cell = 0; cell < count; cell++) {
        noisy += entropies[cell] > 0;
    }
    for (uint32_t cell = 0, passed = 0; cell < count; cell++) {
        if (entropies[cell] > 0 && passed++ % (noisy / flips + 1) == 0) {
            session_restore(experiment->session, cold);
            cells[cell / 8] ^= (uint8_t)BIT(cell % 8);
            reaches = changes_output(experiment, asset, cells, usual);
            cells[cell / 8] ^= (uint8_t)BIT(cell % 8);
        }
        found.cells += reaches && entropies[cell] > 0;
        found.bits += reaches ? entropies[cell] : 0;
    }
    return found;
}
