#include "emulator/hw/power.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/hw/events.h"
#include "emulator/hw/rails.h"
#include "emulator/hw/signals.h"

/* A ramp is a staircase, so that thresholds and retention see it through the one path. */
enum { RAMP_STEP_MV = 10 };

void device_clear_domains(Device *dev, Reset reset)
{
    const DeviceType *type = dev->type;

    if (!(reset.domains & type->domains)) {
        return;
    }
    if (!(type->domains & ~reset.domains) && !type->clears_itself) {
        memset(device_state(dev), 0, type->state_size);
        for (uint32_t timer = 0; timer < type->timers; timer++) {
            device_schedule(dev, timer, VTIME_NEVER);
        }
    }
    if (type->reset) {
        type->reset(dev, reset);
    }
}

/* A power cut reaches the parts before the rising select that would start a half-sent command. */
void board_clear_domains(Board *board, Reset reset)
{
    for (uint32_t i = board->machine->chip_device_count; i < board->machine->device_count; i++) {
        device_clear_domains(&board->devices[i], reset);
    }
    for (uint32_t i = 0; i < board->machine->chip_device_count; i++) {
        device_clear_domains(&board->devices[i], reset);
    }
}

static void end_boot(Board *board, PowerMode next)
{
    BoardState *state = &board->state;

    if (state->mode == POWER_ON) {
        state->boots_ended++;
        state->happened |= HAPPENED_BOOT_END;
    }
    state->mode = next;
    state->wants_reset = state->wants_standby = false;
    state->spin = (SpinWatch){0};
    rails_update(board);
}

static void boot(Board *board, ResetCause cause)
{
    Device *cpu = &board->devices[0];

    end_boot(board, POWER_ON);
    board_clear_domains(board, (Reset){cause, board->machine->domains_cleared[cause]});
    device_output(cpu, CPU_OUT_SLEEP, false);
    device_output(cpu, CPU_OUT_DEEP_SLEEP, false);
    device_output(cpu, CPU_OUT_LOCKED_UP, false);
    board->cpu.reset();
    if (board->machine->cpu.type->boot) {
        board->machine->cpu.type->boot(board);
    }
    for (uint32_t line = CPU_IN_IRQ; line < CPU_IN_IRQ + board->machine->cpu.interrupts; line++) {
        if (device_input(cpu, line)) {
            board->cpu.input(line, true);
        }
    }
    board->state.boots++;
    board->state.supply.lost_all = false;
    board->state.happened |= cause == RESET_WAKE ? HAPPENED_WAKE : HAPPENED_RESET;
    BOARD_NOTIFY(board, boots, cause);
}

void board_reset(Board *board, ResetCause cause)
{
    if (board->state.mode != POWER_OFF) {
        boot(board, cause);
    }
}

static void power_down(Board *board, PowerMode mode, ResetCause ended_by)
{
    end_boot(board, mode);
    board_clear_domains(board, (Reset){RESET_LOCAL, board->machine->domains_cleared[ended_by]});
}

void board_settle(Board *board)
{
    BoardState *state = &board->state;
    const Machine *machine = board->machine;

    if (state->supply.mv < machine->all_lost_below_mv && !state->supply.lost_all) {
        state->supply.lost_all = true;
        power_down(board, POWER_OFF, RESET_POWER_ON);
    } else if (state->supply.mv < machine->resets_below_mv && state->mode != POWER_OFF) {
        power_down(board, POWER_OFF, RESET_BROWN_OUT);
    }
    if (state->mode != POWER_OFF) {
        if (state->wants_reset) {
            boot(board, state->wanted_reset);
        } else if (state->wants_standby) {
            power_down(board, POWER_STANDBY, RESET_WAKE);
            state->standbys++;
            state->happened |= HAPPENED_STANDBY;
        }
        return;
    }
    state->wants_reset = state->wants_standby = false;
    if (state->supply.mv >= machine->starts_at_mv) {
        boot(board, state->supply.lost_all ? RESET_POWER_ON : RESET_BROWN_OUT);
    }
}

void device_request_reset(Device *dev, ResetCause cause)
{
    dev->board->state.wants_reset = true;
    dev->board->state.wanted_reset = cause;
}

void device_request_standby(Device *dev, bool keeps_sram)
{
    dev->board->state.wants_standby = true;
    dev->board->state.standby_keeps_sram = keeps_sram;
}

void device_switch_sram(Device *dev, uint64_t off, uint64_t kept_in_standby)
{
    SramSections *sections = &dev->board->state.sections;

    if (off != sections->off || kept_in_standby != sections->kept_in_standby) {
        sections->off = off;
        sections->kept_in_standby = kept_in_standby;
        rails_update(dev->board);
    }
}

static void notify_environment(Board *board)
{
    board_report_signal(board, SIGNAL_SUPPLY, board->state.now, board->state.supply.mv);
    BOARD_NOTIFY(board, supply_changes);
    for (Device *dev = board->devices; dev < board->devices + board->machine->device_count; dev++) {
        if (dev->type->environment) {
            dev->type->environment(dev);
        }
    }
}

static uint32_t ramp_steps(const Supply *supply)
{
    const int32_t change = (int32_t)supply->target_mv - (int32_t)supply->ramp_from_mv;

    return ((uint32_t)abs(change) + RAMP_STEP_MV - 1) / RAMP_STEP_MV;
}

/* How long the board's capacitors take to fall through its load. They never quite reach 0 V. */
static VTime drain_time(const Board *board, uint32_t from_mv, uint32_t to_mv)
{
    const double seconds = (double)board->config.farads * board->config.ohms *
                           log(fmax(from_mv / fmax(to_mv, RAMP_STEP_MV / 2.0), 1));

    return (VTime)(fmin(seconds, vtime_seconds(VTIME_END)) * (double)VTIME_SECOND);
}

static uint32_t next_ramp_level(const Supply *supply)
{
    if (supply->ramp_steps_done + 1 == ramp_steps(supply)) {
        return supply->target_mv;
    }
    return supply->mv < supply->target_mv ? supply->mv + RAMP_STEP_MV : supply->mv - RAMP_STEP_MV;
}

static void schedule_ramp_step(Board *board)
{
    const Supply *supply = &board->state.supply;
    const uint32_t steps = ramp_steps(supply);
    VTime when = VTIME_NEVER;

    if (supply->ramp_steps_done < steps && supply->is_draining) {
        when = vtime_add(supply->ramp_start,
                         drain_time(board, supply->ramp_from_mv, next_ramp_level(supply)));
    } else if (supply->ramp_steps_done < steps) {
        const VTime before_end =
            supply->ramp_length / steps * (steps - supply->ramp_steps_done - 1);

        when = vtime_add(supply->ramp_start, supply->ramp_length - before_end);
    }
    board_schedule(board, BOARD_TIMER_RAMP, when);
}

void board_ramp_step(Board *board)
{
    Supply *supply = &board->state.supply;

    supply->mv = next_ramp_level(supply);
    supply->ramp_steps_done++;
    schedule_ramp_step(board);
    notify_environment(board);
    rails_update(board);
}

static void start_ramp(Board *board, uint32_t mv, VTime ramp, bool is_draining)
{
    Supply *supply = &board->state.supply;

    supply->target_mv = mv;
    supply->is_draining = is_draining;
    supply->mv = ramp || is_draining ? supply->mv : mv;
    supply->ramp_from_mv = supply->mv;
    supply->ramp_start = board->state.now;
    supply->ramp_length = ramp;
    supply->ramp_steps_done = 0;
    schedule_ramp_step(board);
}

void device_ramp_supply(Device *dev, uint32_t mv, VTime ramp)
{
    start_ramp(dev->board, mv, ramp, false);
}

static void change_supply(Board *board, uint32_t mv, VTime ramp, bool is_draining)
{
    start_ramp(board, mv, ramp, is_draining);
    notify_environment(board);
    board_settle(board);
    rails_update(board);
}

void board_set_supply(Board *board, uint32_t mv, VTime ramp)
{
    const Supply *supply = &board->state.supply;

    if (supply->is_draining && mv > supply->mv && board->state.mode != POWER_OFF &&
        supply->target_mv < board->machine->resets_below_mv && !board_is_unsettled(board)) {
        board_log(board, LOG_NOTICE, (LogKey){supply, 0}, NULL,
                  "the board's capacitors still held %u mV when the supply came back, so the chip "
                  "did not reset",
                  supply->mv);
    }
    change_supply(board, mv, ramp, !ramp && mv < supply->mv && board->config.farads > 0);
}

VTime board_cold_cut_time(const Board *board)
{
    const double day_s = 86400;
    const double retention_s =
        sram_longest_retention_s(board->config.profile, board->state.celsius);

    return vtime_add(drain_time(board, MAX(board->state.supply.mv, board->machine->nominal_mv), 0),
                     (VTime)(fmin(retention_s, day_s) * (double)VTIME_SECOND));
}

void board_set_temperature(Board *board, float celsius)
{
    rails_update(board);
    board->state.celsius = celsius;
    notify_environment(board);
}

void board_shut_down(Board *board)
{
    for (Device *dev = board->devices; dev < board->devices + board->machine->device_count; dev++) {
        if (dev->type->finish) {
            dev->type->finish(dev);
        }
    }
    change_supply(board, 0, 0, false);
}
