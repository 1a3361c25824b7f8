#include "tests/support/bare_nrf.h"

#include "emulator/util/text.h"

void power_up_nrf(const char *option)
{
    const Machine *machine = machine_find("nrf52840dk", NULL);
    BoardConfig config = config_default(machine);

    for (uint32_t i = 0; option && machine->options[i].name; i++) {
        if (g_str_has_prefix(option, machine->options[i].name)) {
            assert_true(
                machine->options[i].parse(strchr(option, '=') + 1, &config.options[i], NULL));
        }
    }
    board = scratch(board_new(machine, NULL), (GDestroyNotify)board_free);
    board_configure(board, &config, NULL);
    board_set_supply(board, 3300, 0);
}

void trigger(uint32_t task)
{
    set(task, 1);
}

bool take_event(uint32_t event)
{
    const bool has_come = get(event);

    set(event, 0);
    return has_come;
}

double microseconds_until(uint32_t event, VTime most)
{
    const VTime start = board->state.now;

    while (!take_event(event)) {
        assert_true(board->state.next_timer <= start + most);
        pass(board->state.next_timer - board->state.now);
    }
    return vtime_seconds(board->state.now - start) * 1e6;
}

void connect_ppi(uint32_t channel, uint32_t event, uint32_t task)
{
    set(PPI + 0x510 + 8 * channel, event);
    set(PPI + 0x514 + 8 * channel, task);
    set(PPI + 0x504, BIT(channel));
}

void put_hex(uint32_t address, const char *hex)
{
    g_autoptr(GBytes) bytes = text_unhex(hex, strlen(hex));

    memory_write(memory_named("sram"), address - RAM, g_bytes_get_data(bytes, NULL),
                 (uint32_t)g_bytes_get_size(bytes));
}

const char *hex_at(uint32_t address, uint32_t size)
{
    return scratch(text_hex(board_bytes_at(board, address, size), size), g_free);
}
