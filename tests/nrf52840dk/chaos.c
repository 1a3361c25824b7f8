/* Random use of every device. */
#include "emulator/hw/snapshot.h"
#include "tests/support/bare_nrf.h"

/* Mostly tasks, events and the first registers. */
static uint32_t some_register(GRand *random, const Device *dev)
{
    static const uint32_t areas[][2] = {{0x000, 12}, {0x000, 32}, {0x100, 32}, {0x200, 1},
                                        {0x300, 20}, {0x500, 1},  {0x500, 24}, {0x500, 24},
                                        {0x500, 84}, {0x800, 32}, {0x900, 36}};
    const uint32_t *area = areas[g_rand_int(random) % G_N_ELEMENTS(areas)];

    return (dev->base & ~UINT32_C(0xfff)) + area[0] + 4 * (g_rand_int(random) % area[1]);
}

static const Device *some_device(GRand *random)
{
    const Device *dev = NULL;

    /* These would keep resetting the rest. */
    while (!dev || !dev->type->write || dev->base >= CPU_PRIVATE_BUS ||
           (strstr("POWER WDT", dev->name) && g_rand_int(random) % 8)) {
        dev = &board->devices[g_rand_int(random) % board->machine->device_count];
    }
    return dev;
}

static uint32_t some_value(GRand *random)
{
    switch (g_rand_int(random) % 6) {
    case 0:
        return g_rand_int(random);
    case 1:
        return g_rand_int(random) % 32;
    case 2:
        return some_register(random, some_device(random));
    case 3:
        return RAM + (256 << 10) - g_rand_int(random) % 64;
    default:
        return g_rand_int(random) % 9;
    }
}

static void act(GRand *random, const Device *dev)
{
    const uint32_t address = some_register(random, dev);
    const uint32_t roll = g_rand_int(random) % 100;
    const Pin pin = {&board->machine->ports[roll % 2], g_rand_int(random) % 16};
    uint32_t value = 0;

    if (roll < 85 && bus_read(board, address, 4, &value)) {
        bus_write(board, address, 4, some_value(random));
    } else if (roll < 90) {
        board_drive_pin(board, pin, g_rand_int(random) % (PIN_VOLTAGE + 1));
        board_console_send(board, "\n", 1);
    } else {
        pass(g_rand_int(random) % (40 * VTIME_US));
    }
}

static const char *use_at_random(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (uint32_t turn = 0; turn < 100; turn++) {
        const Device *dev = some_device(random);

        for (uint32_t i = 0; i < 200; i++) {
            act(random, dev);
        }
    }
    return text_of("%s%s",
                   (char *)scratch(g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                                               (const uint8_t *)board->state.inputs,
                                                               sizeof board->state.inputs),
                                   g_free),
                   hex_at(RAM + (256 << 10) - 64, 64));
}

TEST(random_use_of_every_device_ends_and_replays_from_a_snapshot)
{
    const char *before = "";

    power_up_nrf(NULL);
    for (uint32_t seed = 0; seed < 20; seed++) {
        BoardSnapshot *snapshot = board_save(board);
        const char *digest = use_at_random(seed);

        board_restore(board, snapshot);
        board_snapshot_free(snapshot);
        assert_string_equal(use_at_random(seed), digest);
        assert_string_not_equal(digest, before);
        before = digest;
        board_reset(board, RESET_PIN);
    }
}
