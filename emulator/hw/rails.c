#include "emulator/hw/rails.h"

#include <string.h>

#include "emulator/hw/aging.h"

/* Less moves about one cell in 5,000, and is not worth new tables of chances. */
#define LEAST_RAMP_EFFECT 0.001F

static void note_ramp(Board *board, float effect)
{
    const SramProfile *profile = board->config.profile;

    if (effect > 0.01F &&
        (profile->ramp_bias.origin.has_range || profile->ramp_mismatch.origin.has_range ||
         profile->ramp_half_s.origin.has_range)) {
        board_log(board, LOG_NOTICE, (LogKey){&profile->ramp_bias, 0}, NULL,
                  "a slow ramp shifted RAM's power-up pattern; by how much is assumed in profile "
                  "'%s'",
                  profile->name);
    }
}

void rails_power_up_values(Board *board, uint32_t index, const SramNoise *noise, uint8_t *bytes)
{
    const Memory *memory = &board->memories[index];
    const SramConditions conditions = {board->state.celsius,
                                       (float)board->state.rails[index].rise_s, board->wear[index]};

    switch (board->config.sram) {
    case SRAM_PHYSICS:
        sram_bank_power_up(board->banks[index], noise, &conditions, bytes);
        break;
    case SRAM_ZERO:
    case SRAM_ONES:
        memset(bytes, board->config.sram == SRAM_ONES ? 0xff : 0, memory->spec->size);
        break;
    case SRAM_DUMP:
        memcpy(bytes,
               (const uint8_t *)g_bytes_get_data(board->sram_dump, NULL) +
                   machine_sram_offset(board->machine, memory->spec),
               memory->spec->size);
        break;
    }
}

static void note_retention(Board *board)
{
    const SramProfile *profile = board->config.profile;

    if (profile->retention_median_s.origin.has_range ||
        (profile->retention_activation_ev.origin.has_range && board->state.celsius != 25.0F)) {
        board_log(board, LOG_NOTICE, (LogKey){&profile->retention_median_s, 0}, NULL,
                  "RAM outlived a cut, wholly or in part; how long it lasts at each temperature is "
                  "assumed in profile '%s'",
                  profile->name);
    }
}

/* All of the bank, as it would be after that loss. */
static uint8_t *values_after(Board *board, uint32_t index, const SramLoss *loss)
{
    const Memory *memory = &board->memories[index];
    g_autofree uint8_t *fresh = g_malloc(memory->spec->size);
    uint8_t *decayed = NULL;

    if (board->cell_source) {
        board->cell_source->power_up(board->cell_source, index, fresh);
    } else {
        rails_power_up_values(board, index, &board->state.noise, fresh);
    }
    if (loss->total) {
        return g_steal_pointer(&fresh);
    }
    decayed = g_memdup2(memory_contents(memory), memory->spec->size);
    sram_bank_decay(board->banks[index], &board->state.noise, loss, fresh, decayed);
    return decayed;
}

static void replace_lost_cells(Board *board, uint32_t index, const SramLoss *loss,
                               uint64_t sections)
{
    BoardState *state = &board->state;
    Memory *memory = &board->memories[index];
    const uint32_t size = sections == UINT64_MAX ? memory->spec->size : memory->spec->section_size;
    g_autofree uint8_t *values = NULL;

    state->has_drawn_noise = true;
    if (loss->total && board->config.sram == SRAM_PHYSICS && !board->cell_source) {
        lazy_sram_power_up(memory->lazy,
                           &(PowerUp){board->banks[index], state->noise, state->celsius,
                                      (float)state->rails[index].rise_s, board->wear[index],
                                      sections, size});
    } else {
        values = values_after(board, index, loss);
    }
    for (uint32_t at = 0; loss->bands > 0 && at < memory->spec->size; at += size, sections >>= 1) {
        if (sections & 1) {
            memory_lose(memory, at, values ? values + at : NULL, size);
        }
    }
}

static void replace_in_bank(Board *board, uint32_t index, const SramLoss *loss)
{
    if (loss->bands > 0) {
        replace_lost_cells(board, index, loss, UINT64_MAX);
    }
    board->state.rails[index].memory_version = board->memories[index].version;
}

/* Lost cells get the values of a step, until settle_cells knows better. */
static void recover(Board *board, uint32_t index)
{
    SramRail *rail = &board->state.rails[index];
    const SramLoss loss = sram_outage_loss(&rail->outage, board->config.profile);

    BOARD_NOTIFY(board, cells_recover, &(Recovery){index, UINT64_MAX, &loss, board->state.noise});
    replace_in_bank(board, index, &loss);
    if (loss.total) {
        rail->outage.levels = 0;
        board->state.ram_losses++;
    } else {
        note_retention(board);
    }
    rail->is_settling = loss.bands > 0;
}

/* The supply has passed the voltages at which lost cells decide, or has given up on the way. */
static void settle_cells(Board *board, uint32_t index)
{
    SramRail *rail = &board->state.rails[index];
    const float effect = sram_ramp_effect(board->config.profile, (float)rail->rise_s);

    if (effect > LEAST_RAMP_EFFECT && board->config.sram == SRAM_PHYSICS && !board->cell_source &&
        rail->memory_version == board->memories[index].version) {
        const SramOutage outage = rail->outage.levels ? rail->outage : sram_outage_endless();
        const SramLoss loss = sram_outage_loss(&outage, board->config.profile);

        note_ramp(board, effect);
        replace_in_bank(board, index, &loss);
    }
    if (rail->has_risen_slowly) {
        rail->outage.levels = 0;
    }
    rail->is_settling = rail->has_risen_slowly = false;
    rail->rise_s = 0;
}

/* A rail that was back for no time, with nothing written, has restored no cell: the outage goes
 * on, with the noise that it had. */
static void begin_outage(Board *board, uint32_t index)
{
    SramRail *rail = &board->state.rails[index];

    if (rail->memory_version != board->memories[index].version) {
        rail->outage.levels = 0;
    }
    rail->resumes_outage = rail->outage.levels > 0;
}

static void account_unpowered_sections(Board *board, VTime span)
{
    SramSections *sections = &board->state.sections;
    SramOutage outage = {0};

    sram_outage_extend(&outage, board->config.profile, 0, board->state.celsius,
                       vtime_seconds(span));
    for (uint64_t left = sections->unpowered; left; left &= left - 1) {
        sections->unpowered_s[__builtin_ctzll(left)] += outage.exposure_s[0];
    }
}

/* Of those sections, the ones that have been unpowered for as long as the first. */
static uint64_t equally_unpowered(const SramSections *sections, uint64_t among)
{
    uint64_t alike = 0;

    for (uint64_t left = among; left; left &= left - 1) {
        if (sections->unpowered_s[__builtin_ctzll(left)] ==
            sections->unpowered_s[__builtin_ctzll(among)]) {
            alike |= left & -left;
        }
    }
    return alike;
}

static void recover_sections(Board *board, uint32_t index, uint64_t back)
{
    SramSections *sections = &board->state.sections;
    const SramOutage outage = {1, .exposure_s = {sections->unpowered_s[__builtin_ctzll(back)]}};
    const SramLoss loss = sram_outage_loss(&outage, board->config.profile);

    BOARD_NOTIFY(board, cells_recover, &(Recovery){index, back, &loss, board->state.noise});
    if (!loss.total) {
        note_retention(board);
    }
    replace_lost_cells(board, index, &loss, back);
    for (; back; back &= back - 1) {
        sections->unpowered_s[__builtin_ctzll(back)] = 0;
    }
}

/* While its bank is up, the sections in `off` are the unpowered ones. */
static void switch_sections(Board *board, uint32_t index, uint64_t off, bool is_counted)
{
    SramSections *sections = &board->state.sections;
    uint64_t back = sections->unpowered & ~off;

    board->state.noise.power_up += back && !is_counted;
    board->state.happened |= back ? HAPPENED_RAM_BACK : 0;
    while (back) {
        const uint64_t alike = equally_unpowered(sections, back);

        recover_sections(board, index, alike);
        back ^= alike;
    }
    sections->unpowered = off;
}

static void account(Board *board, uint32_t index, VTime span)
{
    SramRail *rail = &board->state.rails[index];

    if (span > 0 && rail->is_settling) {
        rail->has_risen_slowly = true;
        rail->rise_s += vtime_seconds(span) * board->machine->nominal_mv *
                        sram_ramp_weight(board->config.profile, rail->supply_mv);
    } else if (span > 0 && rail->mv >= SRAM_HOLDS_ALL_MV) {
        rail->outage.levels = 0;
    }
    sram_outage_extend(&rail->outage, board->config.profile, rail->mv, board->state.celsius,
                       vtime_seconds(span));
    if (span > 0 && board->state.sections.unpowered && board->memories[index].spec->section_size) {
        account_unpowered_sections(board, span);
    }
    aging_account(board, index, span);
}

void rails_update(Board *board)
{
    BoardState *state = &board->state;
    const uint64_t off = state->mode == POWER_STANDBY && !state->standby_keeps_sram
                             ? ~state->sections.kept_in_standby
                             : state->sections.off;
    const uint32_t mv = off == UINT64_MAX ? 0 : MIN(state->supply.mv, board->machine->sram_rail_mv);
    bool counted = false;

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        SramRail *rail = &state->rails[i];
        const bool was_up = rail->mv >= SRAM_HOLDS_ALL_MV;
        const bool is_up = mv >= SRAM_HOLDS_ALL_MV;

        if (!board->banks[i]) {
            continue;
        }
        account(board, i, state->now - rail->since);
        aging_sample_if_due(board, i, is_up);
        if (is_up && !was_up) {
            state->noise.power_up += !counted && !rail->resumes_outage;
            counted |= !rail->resumes_outage;
            recover(board, i);
        }
        if (rail->is_settling && (!is_up || state->mode != POWER_OFF ||
                                  sram_ramp_is_over(board->config.profile, state->supply.mv))) {
            settle_cells(board, i);
        }
        if (was_up && !is_up) {
            begin_outage(board, i);
        }
        if (is_up && board->memories[i].spec->section_size) {
            switch_sections(board, i, off, counted);
        }
        rail->mv = mv;
        rail->supply_mv = state->supply.mv;
        rail->since = state->now;
    }
    aging_schedule(board);
}

void rails_predict_loss(const Board *board, uint32_t index, void (*visit)(void *, const Recovery *),
                        void *context)
{
    const BoardState *state = &board->state;
    const SramRail *rail = &state->rails[index];
    const double span_s = vtime_seconds(state->now - rail->since);
    const bool is_down = rail->mv < SRAM_HOLDS_ALL_MV;
    SramLoss loss;
    Recovery recovery = {index, UINT64_MAX, &loss, state->noise};

    recovery.noise.power_up += !is_down || !rail->resumes_outage;
    if (is_down) {
        SramOutage outage = rail->outage;

        sram_outage_extend(&outage, board->config.profile, rail->mv, state->celsius, span_s);
        loss = sram_outage_loss(&outage, board->config.profile);
        visit(context, &recovery);
    }
    for (uint64_t unpowered = board->memories[index].spec->section_size ? state->sections.unpowered
                                                                        : 0;
         unpowered; unpowered ^= recovery.sections) {
        SramOutage outage = {
            1, .exposure_s = {state->sections.unpowered_s[__builtin_ctzll(unpowered)]}};

        sram_outage_extend(&outage, board->config.profile, 0, state->celsius, span_s);
        loss = sram_outage_loss(&outage, board->config.profile);
        recovery.sections = equally_unpowered(&state->sections, unpowered);
        visit(context, &recovery);
    }
}

void rails_age(Board *board, VTime span)
{
    rails_update(board);
    for (uint32_t i = 0; i < board->machine->memory_count && span > 0; i++) {
        if (!board->banks[i]) {
            continue;
        }
        if (board->state.rails[i].mv < SRAM_HOLDS_ALL_MV) {
            board_log(board, LOG_NOTICE, (LogKey){board->wear, 0}, NULL,
                      "RAM has no power during `age`, so it rests and does not wear");
        }
        account(board, i, span);
        aging_sample(board, i);
    }
    aging_schedule(board);
}

uint64_t rails_sections_off(const Memory *memory)
{
    return memory->spec->section_size ? device_input(memory->board->devices, CPU_IN_SRAM_OFF) : 0;
}

/* Cuts `size` to the end of the section, if any is off. */
static bool section_answers(const Memory *memory, uint32_t offset, uint32_t *size)
{
    const uint64_t off = rails_sections_off(memory);
    const uint32_t section_size = memory->spec->section_size;

    if (!off) {
        return true;
    }
    *size = MIN(*size, section_size - offset % section_size);
    if (!(off >> offset / section_size & 1)) {
        return true;
    }
    if (memory->board->accessor == BY_SOFTWARE || memory->board->accessor == BY_DMA) {
        board_log(memory->board, LOG_MISUSE, (LogKey){memory->spec, 0}, NULL,
                  "0x%08x is in a section of RAM that is switched off, which reads as 0 and "
                  "ignores writes",
                  memory->spec->base + offset);
    }
    return false;
}

void rails_read(const Memory *memory, uint32_t offset, void *bytes, uint32_t size)
{
    for (uint32_t done = 0, part = 0; done < size; done += part) {
        part = size - done;
        if (section_answers(memory, offset + done, &part)) {
            memory_read(memory, offset + done, (uint8_t *)bytes + done, part);
        } else {
            memset((uint8_t *)bytes + done, 0, part);
        }
    }
}

void rails_write(Memory *memory, uint32_t offset, const void *bytes, uint32_t size)
{
    for (uint32_t done = 0, part = 0; done < size; done += part) {
        part = size - done;
        if (section_answers(memory, offset + done, &part)) {
            memory_write(memory, offset + done, (const uint8_t *)bytes + done, part);
        }
    }
}
