#include "emulator/worker/onlooker.h"

#include <malloc.h>
#include <string.h>

#include "coldcell.h"
#include "emulator/hw/i2c_bus.h"

enum { LONGEST_TRANSFER = 512, EVENTS_AT_ONCE = 64 << 10 };

void onlooker_flush(Onlooker *onlooker)
{
    if (onlooker->events->len) {
        worker_reply(onlooker->events);
        g_byte_array_set_size(onlooker->events, 0);
    }
}

static void tell(Onlooker *onlooker, ColdcellEventKind kind, const char *text)
{
    const bool is_transfer = kind == COLDCELL_EVENT_I2C;
    GByteArray *events = onlooker->events;

    if (events->len == 0) {
        put_number(events, REPLY_EVENTS);
    }
    put_number(events, kind);
    put_number(events, is_transfer ? onlooker->transfer_start : onlooker->board->state.now);
    put_number(events, onlooker->board->state.supply.mv);
    put_text(events, text);
    put_bytes(events, onlooker->transfer->data, is_transfer ? onlooker->transfer->len : 0);
    put_number(events, is_transfer && onlooker->is_answered);
    if (events->len >= EVENTS_AT_ONCE) {
        onlooker_flush(onlooker);
    }
}

static void supply_changes(Witness *self)
{
    tell((Onlooker *)self, COLDCELL_EVENT_SUPPLY, NULL);
}

uint32_t bank_offset(Board *board, const MemorySpec *bank)
{
    return (uint32_t)(board_memory(board, bank)->bytes -
                      board_memory(board, machine_memory(board->machine, MEMORY_SRAM))->bytes);
}

static void remember_ram(Onlooker *onlooker)
{
    Board *board = onlooker->board;
    const uint8_t *ram = board_memory(board, machine_memory(board->machine, MEMORY_SRAM))->bytes;
    const uint32_t size = machine_sram_size(board->machine);

    memcpy(onlooker->at_boot_before, onlooker->has_seen_boot ? onlooker->at_boot : ram, size);
    memcpy(onlooker->at_boot, ram, size);
    onlooker->has_seen_boot = true;
}

static void boots(Witness *self, ResetCause cause)
{
    static const char *const causes[RESET_CAUSES] = {
        [RESET_POWER_ON] = "power-on",
        [RESET_BROWN_OUT] = "brown-out",
        [RESET_PIN] = "pin",
        [RESET_SOFTWARE] = "software",
        [RESET_WATCHDOG] = "watchdog",
        [RESET_WINDOW_WATCHDOG] = "watchdog",
        [RESET_LOW_POWER] = "low-power",
        [RESET_LOCK_UP] = "lock-up",
        [RESET_WAKE] = "wake",
    };

    remember_ram((Onlooker *)self);
    tell((Onlooker *)self, COLDCELL_EVENT_BOOT, causes[cause]);
}

void recovery_apply(Board *board, const Recovery *recovery, const uint8_t *fresh, uint8_t *bytes)
{
    const uint32_t size = board->memories[recovery->memory].spec->size;
    const uint32_t section_size = size / SRAM_SECTIONS;
    g_autofree uint8_t *decayed = recovery->loss->total ? NULL : g_memdup2(bytes, size);

    if (decayed && recovery->loss->bands > 0) {
        sram_bank_decay(board->banks[recovery->memory], &recovery->noise, recovery->loss, fresh,
                        decayed);
    }
    for (uint64_t left = recovery->sections; left; left &= left - 1) {
        const uint32_t at = (uint32_t)__builtin_ctzll(left) * section_size;

        memcpy(bytes + at, (decayed ? decayed : fresh) + at, section_size);
    }
}

void recovery_mark(Board *board, const Recovery *recovery, uint8_t *lost)
{
    const uint32_t size = board->memories[recovery->memory].spec->size;
    g_autofree uint8_t *same = g_malloc0(size);
    Recovery of_all = *recovery;

    of_all.loss = &(SramLoss){.total = true};
    recovery_apply(board, &of_all, same, lost);
    recovery_apply(board, recovery, memset(same, 0xff, size), lost);
}

static void cells_recover(Witness *self, const Recovery *recovery)
{
    const Onlooker *onlooker = (Onlooker *)self;
    Board *board = onlooker->board;

    recovery_mark(board, recovery,
                  onlooker->lost + bank_offset(board, board->memories[recovery->memory].spec));
}

static void end_transfer(Onlooker *onlooker)
{
    const Board *board = onlooker->board;
    const GByteArray *transfer = onlooker->transfer;
    g_autofree char *meaning = NULL;

    for (uint32_t i = 0; !meaning && i < board->machine->device_count; i++) {
        const Device *dev = &board->devices[i];

        if (dev->type->explain) {
            meaning = dev->type->explain(dev, transfer->data[0], transfer->data + 1,
                                         onlooker->is_answered ? transfer->len - 1 : 0);
        }
    }
    tell(onlooker, COLDCELL_EVENT_I2C, meaning);
    g_byte_array_set_size(onlooker->transfer, 0);
}

static void i2c_frame(Witness *self, uint32_t frame, uint8_t answer)
{
    Onlooker *onlooker = (Onlooker *)self;
    const I2cFrame kind = i2c_frame_kind(frame);
    const uint8_t byte = kind == I2C_ADDRESS || kind == I2C_WRITE ? (uint8_t)frame : answer;

    if ((kind == I2C_ADDRESS || kind == I2C_STOP) && onlooker->transfer->len) {
        end_transfer(onlooker);
    }
    if (kind == I2C_ADDRESS) {
        onlooker->transfer_start = onlooker->board->state.now;
        onlooker->is_answered = answer == I2C_ACK;
    }
    if (kind == I2C_ADDRESS ||
        (onlooker->transfer->len && onlooker->transfer->len < LONGEST_TRANSFER)) {
        g_byte_array_append(onlooker->transfer, &byte, 1);
    }
}

Onlooker *onlooker_attach(Board *board)
{
    const uint32_t size = machine_sram_size(board->machine);
    Onlooker *onlooker = g_new(Onlooker, 1);

    /* Each frame copies a bank several times, and fresh pages for that cost a fifth of it. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    *onlooker = (Onlooker){
        {supply_changes, boots, cells_recover, i2c_frame},
        board,
        .events = g_byte_array_new(),
        .transfer = g_byte_array_new(),
        .at_boot = g_malloc0(size),
        .at_boot_before = g_malloc0(size),
        .lost = memset(g_malloc(size), 0xff, size),
    };
    board->witness = &onlooker->witness;
    if (board->state.boots) {
        remember_ram(onlooker);
    }
    supply_changes(board->witness);
    return onlooker;
}
