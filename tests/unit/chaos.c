/* Random use of every device. With no CPU to crash first, it gets further than a random guest. */
#include "emulator/hw/snapshot.h"
#include "tests/support/bare_board.h"

static uint32_t some_register(GRand *random)
{
    const Device *dev = NULL;

    /* RCC and the watchdogs would keep resetting the rest. */
    while (!dev || !dev->type->write ||
           (strstr("RCC IWDG WWDG", dev->name) && g_rand_int(random) % 64)) {
        dev = &board->devices[g_rand_int(random) % board->machine->device_count];
    }
    return dev->base + 4 * (g_rand_int(random) % (g_rand_boolean(random) ? 8 : 36));
}

static uint32_t some_value(GRand *random, uint32_t old)
{
    switch (g_rand_int(random) % 6) {
    case 0:
        return g_rand_int(random);
    case 1:
        return g_rand_int(random) % 8;
    case 2:
        return g_rand_boolean(random) ? some_register(random) : RAM;
    default:
        return old ^ BIT(g_rand_int(random) % 24);
    }
}

static void act(GRand *random)
{
    const uint32_t address = some_register(random);
    const uint32_t roll = g_rand_int(random) % 100;
    const Pin pin = {&board->machine->ports[roll % 3], g_rand_int(random) % 16};
    uint32_t value = 0;

    if (roll < 80 && bus_read(board, address, 4, &value)) {
        bus_write(board, address, 4, some_value(random, value));
    } else if (roll < 90) {
        board_drive_pin(board, pin, g_rand_int(random) % (PIN_VOLTAGE + 1));
    } else if (roll < 99) {
        pass(g_rand_int(random) % (40 * VTIME_US));
    } else {
        for (uint32_t gates = RCC_AHBENR; gates <= RCC_APB1ENR; gates += 4) {
            set(gates, UINT32_MAX);
        }
    }
}

/* Returns a digest of every line between the devices. */
static const char *use_at_random(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (uint32_t i = 0; i < 20000; i++) {
        act(random);
    }
    return scratch(g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                               (const uint8_t *)board->state.inputs,
                                               sizeof board->state.inputs),
                   g_free);
}

TEST(random_use_of_every_device_ends_and_replays_from_a_snapshot)
{
    const char *before = "";

    power_up_clocked_board();
    for (uint32_t seed = 0; seed < 20; seed++) {
        BoardSnapshot *snapshot = board_save(board);
        const char *digest = use_at_random(seed);

        board_restore(board, snapshot);
        board_snapshot_free(snapshot);
        assert_string_equal(use_at_random(seed), digest);
        assert_string_not_equal(digest, before);
        before = digest;
    }
}
