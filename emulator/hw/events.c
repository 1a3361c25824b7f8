#include "emulator/hw/events.h"

#include "emulator/hw/power.h"
#include "emulator/hw/rails.h"

static uint32_t earliest_timer(const Board *board)
{
    uint32_t earliest = 0;

    for (uint32_t word = 0; word < G_N_ELEMENTS(board->state.timers_set); word++) {
        for (uint64_t set = board->state.timers_set[word]; set; set &= set - 1) {
            const uint32_t i = 64 * word + (uint32_t)__builtin_ctzll(set);

            if (board->state.timers[i] < board->state.timers[earliest]) {
                earliest = i;
            }
        }
    }
    return earliest;
}

void board_schedule(Board *board, uint32_t timer, VTime when)
{
    BoardState *state = &board->state;
    const VTime before = state->timers[timer];

    when = MAX(when, state->now);
    if (when == before) {
        return;
    }
    state->timers[timer] = when;
    state->timers_set[timer / 64] ^= (uint64_t)((when == VTIME_NEVER) != (before == VTIME_NEVER))
                                     << timer % 64;
    if (when <= state->next_timer) {
        state->next_timer = when;
    } else if (before == state->next_timer) {
        state->next_timer = state->timers[earliest_timer(board)];
    }
}

void device_schedule(Device *dev, uint32_t timer, VTime when)
{
    board_schedule(dev->board, dev->first_timer + timer, when);
}

void device_begin_write(Device *dev, VTime length)
{
    Board *board = dev->board;
    BoardState *state = &board->state;

    state->write = (LatestWrite){state->write.number + 1, state->now, length,
                                 (uint32_t)(dev - board->devices), board->cpu.place().pc};
    state->happened |= HAPPENED_WRITE;
}

bool board_expects_events(const Board *board)
{
    for (uint32_t i = 0; i < board->timer_count; i++) {
        if (i != BOARD_TIMER_WEAR && board->state.timers[i] < VTIME_END) {
            return true;
        }
    }
    return false;
}

void board_fire_timers(Board *board, VTime to)
{
    BoardState *state = &board->state;

    while (state->next_timer <= to) {
        const uint32_t timer = earliest_timer(board);
        Device *owner = &board->devices[board->timer_owner[timer]];

        state->now = state->next_timer;
        board_schedule(board, timer, VTIME_NEVER);
        if (timer == BOARD_TIMER_RAMP) {
            board_ramp_step(board);
        } else if (timer == BOARD_TIMER_WEAR) {
            rails_update(board);
        } else {
            owner->type->timer(owner, timer - owner->first_timer);
        }
    }
}
