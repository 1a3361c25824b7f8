#include "emulator/hw/no_answer.h"

#include <string.h>

#include "emulator/hw/board.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/one_wire.h"
#include "emulator/hw/signals.h"

/* No part has an address below the first; 0 is a general call, or a way to hold SDA low. */
enum { FIRST_ADDRESS = 0x03, CLOCKS_OF_A_BYTE = 9, MOST_BYTES = 4 };

static const char any_type[] = "registers";

static LogKey key_of(const BusPins *pins, uint32_t which)
{
    return (LogKey){any_type, (uint64_t)pins->kind << 48 | (uint64_t)pins->pins[BUS_CLOCK] << 32 |
                                  pins->pins[BUS_DATA] << 16 | which};
}

static const PartType *type_at(uint8_t address)
{
    const PartType *near = NULL;

    for (uint32_t i = 0; part_type_at(i); i++) {
        const PartType *type = part_type_at(i);

        if (type->buses & PART_ON_I2C && type->address == address) {
            return type;
        }
        if (!near && type->most_address && part_type_takes_address(type, address)) {
            near = type;
        }
    }
    return near;
}

static const PartType *type_for_command(uint8_t byte)
{
    for (uint32_t i = 0; byte && part_type_at(i); i++) {
        if (memchr(part_type_at(i)->first_commands, byte, sizeof part_type_at(i)->first_commands)) {
            return part_type_at(i);
        }
    }
    return NULL;
}

/* `place` has the keys that follow `type`. */
static void note(Device *master, LogKey key, const char *what, const PartSpec *elsewhere,
                 const char *name, const PartType *type, const char *place)
{
    const Machine *machine = master->board->machine;
    g_autoptr(GString) entry = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new("no part answers ");

    g_string_printf(entry, "part_%s: {type: %s, %s", name, type ? type->name : any_type, place);
    if (type && type->suggested) {
        g_string_append_printf(entry, ", %s", type->suggested);
    }
    g_string_append_c(entry, '}');
    g_string_append(text, what);
    if (elsewhere) {
        g_string_append_printf(
            text, " (%s is on %s)", elsewhere->name,
            machine_bus_name(machine, &machine->buses[elsewhere->bus].pins).text);
    }
    g_string_append_printf(text, "; to add one, write parts: {%s}", entry->str);
    board_log_advice(master->board, key, LOG_NO_ANSWER, entry->str, text->str);
}

/* The part that firmware would have reached, had it used other pins. */
static const PartSpec *part_elsewhere(const Board *board, const BusPins *pins, uint32_t which)
{
    const Machine *machine = board->machine;
    const BusSpec *bus = machine_bus_on(machine, pins);

    for (const PartSpec *part = machine->parts; part < machine->parts + machine->part_count;
         part++) {
        if (part->bus_kind == pins->kind && &machine->buses[part->bus] != bus && which &&
            which == (pins->kind == BUS_I2C ? part_address(part, board->config.options)
                                            : part->select)) {
            return part;
        }
    }
    return NULL;
}

void no_answer_on_i2c(Device *master, const BusPins *pins, uint8_t address)
{
    const Machine *machine = master->board->machine;
    PinWatch *watch = &master->board->state.pin_watch;
    /* A scan steps over the addresses that do answer, too. */
    const bool is_scan =
        watch->last_address && address > watch->last_address && address - watch->last_address <= 2;
    g_autofree char *what = NULL;
    g_autofree char *place = NULL;
    char name[4];
    BusName bus;

    watch->last_address = address;
    if (is_scan || address < FIRST_ADDRESS ||
        board_has_logged(master->board, key_of(pins, address))) {
        return;
    }
    bus = machine_bus_name(machine, pins);
    what = g_strdup_printf("at address 0x%02x on %s", address, bus.text);
    place = g_strdup_printf("bus: %s, address: 0x%02x", bus.text, address);
    g_snprintf(name, sizeof name, "%02x", address);
    note(master, key_of(pins, address), what, part_elsewhere(master->board, pins, address), name,
         type_at(address), place);
}

static PinId pin_at(const Board *board, uint32_t watched)
{
    const PinPort *ports = board->machine->ports;
    uint32_t port = 0;

    while (watched - 1 - board->devices[ports[port].device].first_pin >=
           board->devices[ports[port].device].type->pins) {
        port++;
    }
    return pin_id(port, watched - 1 - board->devices[ports[port].device].first_pin);
}

static bool is_low(const Board *board, uint32_t watched)
{
    return board->state.pins[watched - 1] == PIN_LOW;
}

/* 0 if none has fallen before that change. */
static uint32_t last_to_fall(const PinWatch *watch, uint64_t before)
{
    uint32_t last = 0;
    uint64_t when = 0;

    for (uint32_t pin = 1; pin < G_N_ELEMENTS(watch->fell_at); pin++) {
        if (watch->fell_at[pin] > when && watch->fell_at[pin] < before) {
            last = pin;
            when = watch->fell_at[pin];
        }
    }
    return last;
}

/* The last pin to fall that is still low; but one that has had its note stays the select, since a
 * display's data/command pin falls too. */
static PinId guess_select(const Board *board, const BusPins *pins)
{
    const PinWatch *watch = &board->state.pin_watch;
    PinId select = NO_PIN_ID;

    for (uint32_t i = 0, fallen = last_to_fall(watch, UINT64_MAX); i < WATCHED_FALLS && fallen;
         i++, fallen = last_to_fall(watch, watch->fell_at[fallen])) {
        const PinId pin = pin_at(board, fallen);
        bool can_select = is_low(board, fallen);

        for (uint32_t line = 0; line < BUS_PINS; line++) {
            can_select &= pin != pins->pins[line];
        }
        if (can_select && (!select || board_has_logged(board, key_of(pins, pin)))) {
            select = pin;
        }
    }
    return select;
}

static char *name_after(const char *pin)
{
    return g_strdelimit(g_ascii_strdown(pin, -1), ".", '_');
}

void no_answer_on_spi(Device *master, const BusPins *pins, PinId select, uint8_t byte)
{
    Board *board = master->board;
    const Machine *machine = board->machine;
    g_autofree char *what = NULL;
    g_autofree char *name = NULL;
    g_autofree char *place = NULL;
    PinName pin = {"PIN"};
    BusName bus;

    /* All ones are idle clocks, as an SD card wants before it is selected. */
    if (byte == BUS_QUIET || (board->state.pin_watch.is_spi_noted && !select)) {
        return;
    }
    board->state.pin_watch.is_spi_noted = true;
    select = select ? select : guess_select(board, pins);
    if (board_has_logged(board, key_of(pins, select))) {
        return;
    }
    bus = machine_bus_name(machine, pins);
    pin = select ? machine_pin_name(machine, select) : pin;
    what = select ? g_strdup_printf("on %s with select %s", bus.text, pin.text)
                  : g_strdup_printf("on %s, where no pin has gone low to select one", bus.text);
    name = name_after(select ? pin.text : "spi");
    place = g_strdup_printf("bus: %s, select: %s", bus.text, pin.text);
    note(master, key_of(pins, select), what, part_elsewhere(master->board, pins, select), name,
         type_for_command(byte), place);
}

/* A start, whole bytes with the first not acknowledged, and then a stop or another start. */
static void end_transfer_by_hand(Device *port, uint32_t sda)
{
    const Board *board = port->board;
    const PinWatch *watch = &board->state.pin_watch;
    const uint32_t clocks = watch->by_hand[sda].clocks - 1U;

    if (clocks > CLOCKS_OF_A_BYTE && clocks <= MOST_BYTES * CLOCKS_OF_A_BYTE + 1 &&
        clocks % CLOCKS_OF_A_BYTE == 1 && watch->by_hand[sda].bits & 1) {
        const BusPins pins = {BUS_I2C,
                              {pin_at(board, watch->pair[!sda]), pin_at(board, watch->pair[sda])}};

        if (!machine_bus_on(board->machine, &pins)) {
            no_answer_on_i2c(port, &pins, (uint8_t)(watch->by_hand[sda].bits >> 2 & 0x7f));
        }
    }
}

/* Since a select fell, just two other pins have changed: one of them for whole bytes of clocks, and
 * the other, which begins with a byte that is not 0, at most once in each. */
static void end_selection_by_hand(Device *port, uint32_t select)
{
    const Board *board = port->board;
    const PinWatch *watch = &board->state.pin_watch;
    uint32_t rises[2] = {0};
    uint32_t sampled[2] = {0}; /* by each, of the other */
    bool is_high[2] = {!is_low(board, watch->pair[0]), !is_low(board, watch->pair[1])};
    uint32_t back = 0;
    uint32_t clock = 0;

    for (; back <= UINT8_MAX; back++) {
        const uint32_t change = watch->changes[(uint8_t)(watch->count - back)];
        const uint32_t own = change >> 1 == watch->pair[1];

        if (change >> 1 != watch->pair[own]) {
            break;
        }
        is_high[own] = change & 1;
        if (!(change & 1)) {
            rises[own]++;
            sampled[own] = sampled[own] >> 1 | (is_high[!own] ? 0x80U : 0);
        }
    }
    clock = rises[1] > rises[0];
    if (watch->changes[(uint8_t)(watch->count - back)] == (select << 1 | 1) && rises[clock] &&
        rises[clock] % 8 == 0 && sampled[clock] && 2 * rises[!clock] <= rises[clock]) {
        const BusPins pins = {
            BUS_SPI, {pin_at(board, watch->pair[clock]), pin_at(board, watch->pair[!clock])}};

        if (!machine_bus_on(board->machine, &pins)) {
            no_answer_on_spi(port, &pins, pin_at(board, select), (uint8_t)sampled[clock]);
        }
    }
}

static inline void remember_change(PinWatch *watch, uint32_t pin, bool falls)
{
    watch->changes[(uint8_t)++watch->count] = (uint8_t)(pin << 1 | falls);
    watch->fell_at[(size_t)pin * falls] = watch->count;
    watch->is_spi_noted &= !falls;
}

static G_NO_INLINE void watch_new_pair(Device *port, uint32_t pin, bool falls)
{
    PinWatch *watch = &port->board->state.pin_watch;
    const uint8_t previous = watch->changes[(uint8_t)watch->count] >> 1;

    if (!falls && watch->pair[0]) {
        end_selection_by_hand(port, pin);
    }
    watch->pair[0] = previous;
    watch->pair[1] = (uint8_t)pin;
    watch->by_hand[0].clocks = previous && falls && is_low(port->board, previous);
    watch->by_hand[1].clocks = previous && falls && !is_low(port->board, previous);
    remember_change(watch, pin, falls);
}

/* The pin may be SDA, which starts or stops a transfer if the other is high, and it may be SCL. No
 * branch depends on their levels, which the host could not predict. */
static inline void watch_pair(PinWatch *watch, uint32_t pin, bool falls, bool other_is_high)
{
    SdaWatch *as_data = &watch->by_hand[pin == watch->pair[1]];
    SdaWatch *as_clock = &watch->by_hand[pin != watch->pair[1]];
    const uint32_t clocks = !falls & (as_clock->clocks != 0);
    const uint32_t shifts = clocks & (as_clock->clocks <= CLOCKS_OF_A_BYTE);

    as_data->clocks = (uint8_t)merge_bits(as_data->clocks, falls, 0U - other_is_high);
    as_clock->bits = (uint16_t)((uint32_t)as_clock->bits << shifts | (shifts & other_is_high));
    as_clock->clocks += (uint8_t)clocks;
    remember_change(watch, pin, falls);
}

static G_NO_INLINE void watch_end_of_transfer(Device *port, uint32_t pin, bool falls)
{
    PinWatch *watch = &port->board->state.pin_watch;

    end_transfer_by_hand(port, pin == watch->pair[1]);
    watch_pair(watch, pin, falls, true);
}

void no_answer_watch_pin(Device *port, uint32_t pin, bool falls)
{
    PinWatch *watch = &port->board->state.pin_watch;
    const uint32_t watched = port->first_pin + pin + 1;
    const bool own = watched == watch->pair[1];
    const uint32_t other = watch->pair[!own];
    const bool other_is_high = (other != 0) & !is_low(port->board, other + !other);

    if (G_UNLIKELY(watched != watch->pair[own])) {
        watch_new_pair(port, watched, falls);
    } else if (G_UNLIKELY((watch->by_hand[own].clocks & (0U - other_is_high)) > CLOCKS_OF_A_BYTE)) {
        watch_end_of_transfer(port, watched, falls);
    } else {
        watch_pair(watch, watched, falls, other_is_high);
    }
}

static void no_answer_on_one_wire(Device *port, PinId pin)
{
    const PinName shown = machine_pin_name(port->board->machine, pin);
    const PartType *type = part_type_at(0);
    g_autofree char *what = g_strconcat("a 1-Wire reset on ", shown.text, NULL);
    g_autofree char *name = name_after(shown.text);
    g_autofree char *place = NULL;

    for (uint32_t i = 1; !type->pins || !(type->pins->flags & PIN_ONE_WIRE); i++) {
        type = part_type_at(i);
    }
    place = g_strconcat(type->pins->name, ": ", shown.text, NULL);
    note(port, key_of(&(BusPins){.kind = BUS_NONE}, pin), what, NULL, name, type, place);
}

/* A reset should take 480 to 960 us, and its answer is over 300 us later. */
void one_wire_watch_read(Device *port, OneWireWatch *watch, bool is_let_go)
{
    const VTime low_for = watch->rose_at - watch->fell_at;

    if (device_accessor(port) != BY_SOFTWARE) {
        return;
    }
    watch->is_armed = false;
    if (is_let_go && low_for >= 450 * VTIME_US && low_for <= 980 * VTIME_US &&
        device_now(port) - watch->rose_at <= 300 * VTIME_US) {
        const PinId pin = pin_at(port->board, port->first_pin + watch->pin + 1);
        const uint32_t from_parts = port->board->machine->ports[pin_port(pin)].part_input;

        if (device_input(port, from_parts + watch->pin) == PIN_FLOATING) {
            no_answer_on_one_wire(port, pin);
        }
    }
}
