#include "emulator/puf/bias.h"

#include <math.h>
#include <stdlib.h>

#include "emulator/util/bytes.h"
#include "sram_model/bank.h"
#include "sram_model/cell_math.h"

enum { BANK_GRAIN = 1024, LEVELS = 256, WINDOW_BYTES = 16 << 10 };
#define FIRST_DIE (UINT64_C(1) << 62)
#define FIRST_TWIN (UINT64_C(3) << 61)
#define SIGNIFICANT_DEVIATIONS 5.0
#define LOG_OF_2 0.69314718F

GBytes *bias_measure(const BoardConfig *config, uint32_t from, uint32_t size, uint32_t chips)
{
    const uint32_t skipped = from % BANK_GRAIN;
    const SramPlace place = {0, from - skipped,
                             (skipped + size + BANK_GRAIN - 1) / BANK_GRAIN * BANK_GRAIN};
    const SramConditions conditions = {.celsius = config->celsius};
    const bool is_forced = config->sram == SRAM_ZERO || config->sram == SRAM_ONES;
    const size_t cells = (size_t)8 * size;
    g_autofree uint32_t *ones = g_new0(uint32_t, cells);
    g_autofree uint8_t *readout = g_malloc(size);
    uint8_t *levels = g_malloc(cells);

    for (uint32_t chip = 0; chip < chips && !is_forced; chip++) {
        SramBank *bank = sram_bank_new(config->profile, FIRST_DIE + chip, place);

        sram_bank_sample(bank, &(SramNoise){config->seed, 0, 1}, &conditions, skipped, size,
                         readout);
        sram_bank_free(bank);
        for (size_t cell = 0; cell < cells; cell++) {
            ones[cell] += bit_at(readout, cell);
        }
    }
    for (size_t cell = 0; cell < cells; cell++) {
        const uint64_t seen = config->sram == SRAM_ONES ? chips : ones[cell];

        levels[cell] = (uint8_t)((seen + 1) * LEVELS / (chips + 2)); /* Laplace's rule */
    }
    return g_bytes_new_take(levels, cells);
}

static void walsh_transform(int32_t *values, uint32_t count)
{
    for (uint32_t half = 1; half < count; half *= 2) {
        for (uint32_t start = 0; start < count; start += 2 * half) {
            for (uint32_t at = start; at < start + half; at++) {
                const int32_t other = values[at + half];

                values[at + half] = values[at] - other;
                values[at] += other;
            }
        }
    }
}

/* Layout follows the bits of a cell's address, so it makes a few large Walsh coefficients. */
GBytes *bias_of_layout(const uint8_t *ram, uint32_t ram_size, uint32_t from, uint32_t size)
{
    const uint32_t window = MIN(WINDOW_BYTES, 1U << (g_bit_storage(ram_size) - 1));
    const uint32_t count = 8 * window;
    const double limit = SIGNIFICANT_DEVIATIONS * sqrt(count);
    g_autofree int32_t *values = g_new(int32_t, count);
    uint8_t *levels = g_malloc((size_t)8 * size);

    for (uint32_t done = 0; done < size;) {
        const uint32_t start = MIN((from + done) / window * window, ram_size - window);

        for (uint32_t cell = 0; cell < count; cell++) {
            values[cell] = ram[start + cell / 8] >> cell % 8 & 1 ? 1 : -1;
        }
        walsh_transform(values, count);
        for (uint32_t i = 0; i < count; i++) {
            values[i] = abs(values[i]) > limit ? values[i] : 0;
        }
        walsh_transform(values, count);
        for (; done < size && from + done < start + window; done++) {
            for (uint32_t bit = 0; bit < 8; bit++) {
                const double sign = (double)values[8 * (from + done - start) + bit] / count;

                levels[8 * done + bit] = (uint8_t)CLAMP((1 + sign) / 2 * LEVELS, 0, LEVELS - 1);
            }
        }
    }
    return g_bytes_new_take(levels, (size_t)8 * size);
}

void bias_sample_twin(const BoardConfig *config, uint64_t twin, uint32_t size, uint8_t *bytes)
{
    sram_power_up_once(config->profile, FIRST_TWIN + twin, (SramPlace){0, 0, size},
                       &(SramNoise){config->seed, 0, 1},
                       &(SramConditions){.celsius = config->celsius}, bytes);
}

int32_t cost_of(float chance)
{
    return (int32_t)(0.5F - cell_log(chance) / LOG_OF_2 * COST_PER_BIT);
}

double bias_surprise(const uint8_t *levels, const uint8_t *cells, size_t size)
{
    int64_t cost = 0;

    for (size_t cell = 0; cell < 8 * size; cell++) {
        const float one = bias_chance(levels[cell]);

        cost += cost_of(bit_at(cells, cell) ? one : 1 - one);
    }
    return (double)cost / COST_PER_BIT;
}
