#include "emulator/hw/aging.h"

#include "emulator/hw/events.h"

/* New wear costs as much as ten boots, so short boots and short rests are pooled. */
#define MIN_INTERVAL_S 3600.0
#define MIN_UNBROKEN_S 60.0
#define INTERVALS_IN_A_LIFE 64.0 /* so that years asleep take a few hundred looks */

static void replace_wear(Board *board, uint32_t bank, SramWear *wear)
{
    sram_wear_unref(board->wear[bank]);
    board->wear[bank] = wear;
}

void aging_reach_configured_age(Board *board)
{
    const VTime age = board->config.age;

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        SramRail *rail = &board->state.rails[i];

        if (board->banks[i] && age > rail->typical_age) {
            replace_wear(board, i,
                         sram_bank_use_typically(board->banks[i], board->wear[i],
                                                 vtime_seconds(age - rail->typical_age)));
            rail->typical_age = age;
        }
    }
}

static bool is_up(const SramRail *rail)
{
    return rail->mv >= SRAM_HOLDS_ALL_MV;
}

void aging_account(Board *board, uint32_t bank, VTime span)
{
    SramRail *rail = &board->state.rails[bank];
    const double seconds = vtime_seconds(span);

    if (!is_up(rail)) {
        rail->unsampled.rest_s += seconds;
    } else if (span > 0) {
        rail->unbroken_s += seconds;
        rail->unsampled.powered_s += seconds;
        rail->unsampled.stress_s +=
            seconds * sram_wear_speed(board->config.profile, board->state.celsius,
                                      (float)rail->supply_mv / (float)board->machine->nominal_mv);
    }
}

void aging_sample(Board *board, uint32_t bank)
{
    SramRail *rail = &board->state.rails[bank];
    const Memory *memory = &board->memories[bank];
    /* What RAM without power seems to hold says nothing of the time when it had some. */
    const SramUse use = is_up(rail) ? rail->unsampled : (SramUse){.rest_s = rail->unsampled.rest_s};

    if (board->wear[bank] || is_up(rail)) {
        const uint8_t *held = memory_contents(memory);

        sram_wear_add_use(&board->wear[bank], board->config.profile, &use, held,
                          memory->spec->size);
    }
    rail->unsampled = (SramUse){0, rail->unsampled.powered_s - use.powered_s,
                                rail->unsampled.stress_s - use.stress_s};
    rail->unbroken_s = 0;
}

static double seconds_to_next_sample(const SramRail *rail)
{
    return MAX(MIN_INTERVAL_S, rail->sampled_s / INTERVALS_IN_A_LIFE) - rail->unsampled.powered_s;
}

void aging_sample_if_due(Board *board, uint32_t bank, bool will_be_up)
{
    SramRail *rail = &board->state.rails[bank];

    if (!is_up(rail)) {
        rail->unbroken_s = 0;
        if (will_be_up && rail->unsampled.rest_s >= MIN_INTERVAL_S) {
            aging_sample(board, bank);
        }
    } else if (seconds_to_next_sample(rail) <= 0 ||
               (!will_be_up && rail->unbroken_s >= MIN_UNBROKEN_S)) {
        rail->sampled_s += rail->unsampled.powered_s;
        aging_sample(board, bank);
    }
}

void aging_schedule(Board *board)
{
    VTime when = VTIME_NEVER;

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        const SramRail *rail = &board->state.rails[i];

        if (board->banks[i] && is_up(rail)) {
            /* A little late, so that rounding cannot leave it short. */
            const double wait_s = CLAMP(seconds_to_next_sample(rail), 0, vtime_seconds(VTIME_END));

            when = MIN(when, vtime_add(board->state.now,
                                       (VTime)(wait_s * (double)VTIME_SECOND) + VTIME_US));
        }
    }
    board_schedule(board, BOARD_TIMER_WEAR, when);
}
