/* Requests about the cells of a board that is watched. None of them changes it. */
#include <math.h>
#include <string.h>

#include "emulator/cpu/access.h"
#include "emulator/hw/rails.h"
#include "emulator/worker/events.h"

/* The part of a request that lies in one bank. */
typedef struct {
    Worker *worker;
    Board *board;
    uint32_t index, bank_start;
    uint32_t from, size;
    uint8_t *whole; /* a layer of bits, for all of the bank */
} Part;

static void predict_values(void *context, const Recovery *recovery)
{
    const Part *part = context;
    g_autofree uint8_t *fresh = g_malloc(part->board->memories[part->index].spec->size);

    rails_power_up_values(part->board, part->index, &recovery->noise, fresh);
    recovery_apply(part->board, recovery, fresh, part->whole);
}

static void predict_losses(void *context, const Recovery *recovery)
{
    const Part *part = context;

    recovery_mark(part->board, recovery, part->whole);
}

static void fill_bits(Part *part, ColdcellLayer layer, uint8_t *bits)
{
    const EventForwarder *forwarder = part->worker->forwarder;
    const Memory *memory = &part->board->memories[part->index];
    const bool is_lost = layer == COLDCELL_CELLS_LOST;
    const uint8_t *before = forwarder->at_boot_before + part->bank_start + part->from;
    g_autofree uint8_t *whole = g_memdup2(
        is_lost ? forwarder->lost + part->bank_start : memory_contents(memory), memory->spec->size);

    part->whole = whole;
    rails_predict_loss(part->board, part->index, is_lost ? predict_losses : predict_values, part);
    memcpy(bits, whole + part->from, part->size);
    for (uint32_t i = 0; layer == COLDCELL_CELLS_CHANGED && i < part->size; i++) {
        bits[i] ^= before[i];
    }
}

static SramConditions conditions_of(const Part *part)
{
    return (SramConditions){part->board->state.celsius, .wear = part->board->wear[part->index]};
}

static void fill_wear(const Part *part, uint8_t *bytes)
{
    g_autofree float *drifts = g_new(float, 8 * (size_t)part->size);

    sram_bank_drifts(part->board->banks[part->index], part->board->wear[part->index], part->from,
                     part->size, drifts);
    for (uint32_t i = 0; i < 8 * part->size; i++) {
        bytes[i] = (uint8_t)(128.5F + 127 * drifts[i] / (fabsf(drifts[i]) + 0.01F));
    }
}

static void fill(Part *part, ColdcellLayer layer, uint8_t *cells)
{
    const SramConditions conditions = conditions_of(part);
    const MemorySpec *spec = part->board->memories[part->index].spec;

    if (layer == COLDCELL_CELLS_CHANCE) {
        sram_bank_chances(part->board->banks[part->index], &conditions, part->from, part->size,
                          cells);
    } else if (layer == COLDCELL_CELLS_WEAR) {
        fill_wear(part, cells);
    } else if (layer == COLDCELL_CELLS_READ) {
        system_access(&part->worker->session->system,
                      (Access){BY_ORACLE, spec, spec->base + part->from, .size = part->size}, cells,
                      NULL);
    } else {
        fill_bits(part, layer, cells);
    }
}

static Part part_at(Worker *worker, uint32_t offset, uint32_t size)
{
    Board *board = worker->session->board;
    Part part = {worker, .board = board};

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        const MemorySpec *spec = board->memories[i].spec;

        if (board->banks[i] && offset - machine_sram_offset(board->machine, spec) < spec->size) {
            part.index = i;
            part.bank_start = machine_sram_offset(board->machine, spec);
            part.from = offset - part.bank_start;
            part.size = MIN(size, spec->size - part.from);
        }
    }
    return part;
}

static bool check_range(const Worker *worker, uint64_t offset, uint64_t size, GError **error)
{
    if (!worker->forwarder) {
        return bad_input(error, "the board is not set up yet");
    }
    return (size <= 1 << 20 && offset + size <= machine_sram_size(worker->plan->config.machine)) ||
           bad_input(error, "that is past the end of SRAM, or more than 1 MiB of it");
}

bool worker_cells(Worker *worker, const Message *request, GError **error)
{
    const ColdcellLayer layer = request->cells.layer;
    const uint32_t offset = request->cells.offset;
    const uint32_t size = request->cells.size;
    const size_t width = layer >= COLDCELL_CELLS_CHANCE ? 8 : 1;
    g_autofree uint8_t *cells = NULL;

    if (layer > COLDCELL_CELLS_WEAR) {
        return bad_input(error, "there is no such layer");
    }
    if (!check_range(worker, offset, size, error)) {
        return false;
    }
    cells = g_malloc0(size * width);
    for (uint32_t done = 0; done < size;) {
        Part part = part_at(worker, offset + done, size - done);

        fill(&part, layer, cells + done * width);
        done += part.size;
    }
    return worker_answer(worker, &(Message){.bytes = {cells, size * width}});
}

static bool bit_of(Part *part, ColdcellLayer layer, uint32_t bit)
{
    uint8_t byte = 0;

    fill_bits(part, layer, &byte);
    return byte >> bit & 1;
}

bool worker_cell(Worker *worker, const Message *request, GError **error)
{
    const uint32_t number = (uint32_t)request->number;
    const uint32_t bit = number % 8;
    Part part = part_at(worker, number / 8, 1);
    const SramConditions conditions = conditions_of(&part);
    SramBank *bank = part.board->banks[part.index];
    ColdcellCell cell = {0};
    float drifts[8];

    if (!check_range(worker, number / 8, 1, error)) {
        return false;
    }
    sram_bank_drifts(bank, conditions.wear, part.from, 1, drifts);
    cell.value = bit_of(&part, COLDCELL_CELLS_VALUE, bit);
    cell.is_changed = bit_of(&part, COLDCELL_CELLS_CHANGED, bit);
    cell.is_lost = bit_of(&part, COLDCELL_CELLS_LOST, bit);
    cell.chance = sram_bank_probability(bank, &conditions, 8 * part.from + bit);
    cell.drift = drifts[bit];
    return worker_answer(worker, &(Message){.cell = cell});
}
