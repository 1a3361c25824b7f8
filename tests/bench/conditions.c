/* What it costs to boot one chip under conditions that it has not met before. */
#include "emulator/hw/profile.h"
#include "tests/bench/bench.h"

enum { SIZE = 64 << 10, CHANGES = 16 };

typedef struct {
    SramBank *bank;
    SramWear *wear;
    uint32_t changes;
    uint8_t bytes[SIZE], fresh[SIZE];
} Chip;

static void power_up(Chip *chip, float celsius, uint8_t *bytes)
{
    sram_bank_power_up(chip->bank, &(SramNoise){1, 0, chip->changes},
                       &(SramConditions){celsius, 0, chip->wear}, bytes);
}

static void change_temperature(Chip *chip)
{
    power_up(chip, 25 - (float)chip->changes, chip->bytes);
}

static void change_age(Chip *chip)
{
    sram_wear_add_use(&chip->wear, profile_load("m3", NULL), &(SramUse){0, 1e7, 1e7}, chip->bytes,
                      SIZE);
    power_up(chip, 25, chip->bytes);
}

/* Each cut is short enough to leave some cells and take others. */
static void change_off_time(Chip *chip)
{
    const SramProfile *profile = profile_load("m3", NULL);
    SramOutage outage = {0};
    SramLoss loss;

    sram_outage_extend(&outage, profile, 0, 25, 0.002 + 1e-4 * chip->changes);
    loss = sram_outage_loss(&outage, profile);
    power_up(chip, 25, chip->fresh);
    sram_bank_decay(chip->bank, &(SramNoise){1, 0, chip->changes}, &loss, chip->fresh, chip->bytes);
}

static void bench_change(const char *what, void (*change)(Chip *chip))
{
    g_autofree char *title = g_strdup_printf("time of a new %s / a new chip", what);
    g_autofree char *detail = NULL;
    g_autofree Chip *chip = g_new0(Chip, 1);
    double first[ROUNDS] = {0};
    double each[ROUNDS];
    double chips[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        double start = 0;

        chips[round] = time_new_chip();
        chip->bank = bench_chip(round);
        power_up(chip, 25, chip->bytes);
        start = seconds_now();
        for (chip->changes = 1; chip->changes <= CHANGES; chip->changes++) {
            change(chip);
            first[round] = chip->changes == 1 ? seconds_now() - start : first[round];
        }
        each[round] = (seconds_now() - start) / CHANGES;
        g_clear_pointer(&chip->wear, sram_wear_unref);
        sram_bank_free(chip->bank);
    }
    detail = g_strdup_printf("%.2f ms (a chip's first: %.2f ms), %.2f ms", median(each) * 1e3,
                             median(first) * 1e3, median(chips) * 1e3);
    report(title, median(each) / median(chips), AT_MOST, 1, detail);
}

void bench_conditions(void)
{
    bench_change("temperature", change_temperature);
    bench_change("age", change_age);
    bench_change("off time", change_off_time);
}
