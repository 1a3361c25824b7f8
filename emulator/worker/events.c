#include "emulator/worker/events.h"

#include <malloc.h>
#include <string.h>

#include "emulator/hw/i2c_bus.h"

enum { LONGEST_TRANSFER = 512, EVENTS_AT_ONCE = 64 << 10 };

void forwarder_flush(EventForwarder *forwarder)
{
    if (forwarder->events->len) {
        worker_reply(forwarder->events);
        g_byte_array_set_size(forwarder->events, 0);
    }
}

static void forward(EventForwarder *forwarder, ColdcellEventKind kind, const char *text)
{
    const bool is_transfer = kind == COLDCELL_EVENT_I2C;
    const BoardState *state = &forwarder->board->state;
    const Message message = {
        .event = {kind, vtime_to_ns(is_transfer ? forwarder->transfer_start : state->now),
                  state->supply.mv, text, forwarder->transfer->data,
                  is_transfer ? forwarder->transfer->len : 0,
                  is_transfer && forwarder->is_answered}};
    GByteArray *events = forwarder->events;

    if (events->len == 0) {
        put_number(events, REPLY_EVENTS);
    }
    fields_put(events, reply_fields[REPLY_EVENTS], &message);
    if (events->len >= EVENTS_AT_ONCE) {
        forwarder_flush(forwarder);
    }
}

static void supply_changes(BoardListener *self)
{
    forward((EventForwarder *)self, COLDCELL_EVENT_SUPPLY, NULL);
}

static void remember_ram(EventForwarder *forwarder)
{
    Board *board = forwarder->board;
    const uint8_t *ram = board_sram(board);
    const uint32_t size = machine_sram_size(board->machine);

    memcpy(forwarder->at_boot_before, forwarder->has_seen_boot ? forwarder->at_boot : ram, size);
    memcpy(forwarder->at_boot, ram, size);
    forwarder->has_seen_boot = true;
}

static void boots(BoardListener *self, ResetCause cause)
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

    remember_ram((EventForwarder *)self);
    forward((EventForwarder *)self, COLDCELL_EVENT_BOOT, causes[cause]);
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

static void cells_recover(BoardListener *self, const Recovery *recovery)
{
    const EventForwarder *forwarder = (EventForwarder *)self;
    Board *board = forwarder->board;

    recovery_mark(board, recovery,
                  forwarder->lost +
                      machine_sram_offset(board->machine, board->memories[recovery->memory].spec));
}

static void end_transfer(EventForwarder *forwarder)
{
    const Board *board = forwarder->board;
    const GByteArray *transfer = forwarder->transfer;
    g_autofree char *meaning = NULL;

    for (uint32_t i = 0; !meaning && i < board->machine->device_count; i++) {
        const Device *dev = &board->devices[i];

        if (dev->type->explain) {
            meaning = dev->type->explain(dev, transfer->data[0], transfer->data + 1,
                                         forwarder->is_answered ? transfer->len - 1 : 0);
        }
    }
    forward(forwarder, COLDCELL_EVENT_I2C, meaning);
    g_byte_array_set_size(forwarder->transfer, 0);
}

static void i2c_frame(BoardListener *self, uint32_t frame, uint8_t answer)
{
    EventForwarder *forwarder = (EventForwarder *)self;
    const I2cFrame kind = i2c_frame_kind(frame);
    const uint8_t byte = kind == I2C_ADDRESS || kind == I2C_WRITE ? (uint8_t)frame : answer;

    if ((kind == I2C_ADDRESS || kind == I2C_STOP) && forwarder->transfer->len) {
        end_transfer(forwarder);
    }
    if (kind == I2C_ADDRESS) {
        forwarder->transfer_start = forwarder->board->state.now;
        forwarder->is_answered = answer == I2C_ACK;
    }
    if (kind == I2C_ADDRESS ||
        (forwarder->transfer->len && forwarder->transfer->len < LONGEST_TRANSFER)) {
        g_byte_array_append(forwarder->transfer, &byte, 1);
    }
}

EventForwarder *forwarder_attach(Board *board)
{
    const uint32_t size = machine_sram_size(board->machine);
    EventForwarder *forwarder = g_new(EventForwarder, 1);

    /* Each frame copies a bank several times, and fresh pages for that cost a fifth of it. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    *forwarder = (EventForwarder){
        {supply_changes, boots, cells_recover, i2c_frame},
        board,
        .events = g_byte_array_new(),
        .transfer = g_byte_array_new(),
        .at_boot = g_malloc0(size),
        .at_boot_before = g_malloc0(size),
        .lost = memset(g_malloc(size), 0xff, size),
    };
    board->listener = &forwarder->listener;
    if (board->state.boots) {
        remember_ram(forwarder);
    }
    supply_changes(board->listener);
    return forwarder;
}
