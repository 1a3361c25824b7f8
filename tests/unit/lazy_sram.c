/* SRAM that is sampled when it is first used, against SRAM that is sampled at each power-up. */
#include "emulator/hw/rails.h"
#include "emulator/hw/snapshot.h"
#include "tests/support/bare_nrf.h"

enum { RAM_SIZE = 256 << 10, KIB = 1 << 10, RAM_POWER = POWER + 0x900, RAM_BLOCKS = 9 };

static uint32_t below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)limit);
}

static void change_conditions(GRand *random)
{
    const VTime span = below(random, 3) ? VTIME_SECOND : below(random, 6000) * VTIME_US;

    switch (below(random, 8)) {
    case 0:
        board_set_temperature(board, below(random, 2) ? 25.0F : 60.0F);
        break;
    case 1:
        rails_age(board, below(random, 4) ? 0 : 10000 * VTIME_SECOND);
        break;
    case 2:
        board_set_supply(board, 0, 0);
        pass(span);
        board_set_supply(board, 3300, 10 * VTIME_MS);
        pass(20 * VTIME_MS);
        break;
    case 3:
    case 4:
        hold_supply(0, span);
        break;
    default:
        set(RAM_POWER + 0x10 * below(random, RAM_BLOCKS),
            below(random, 2) ? 0x3f : below(random, 64));
        pass(span);
    }
}

static void use_ram(GRand *random, GChecksum *seen)
{
    Memory *sram = memory_named("sram");
    uint8_t bytes[3 * KIB] = {1, 2, 3};
    const uint32_t grain = below(random, 2) ? KIB : 1;
    const uint32_t size = 1 + below(random, sizeof bytes) / grain * grain + (grain - 1);
    const uint32_t offset = below(random, RAM_SIZE - sizeof bytes) / grain * grain;
    uint32_t word = 0;

    switch (below(random, 4)) {
    case 0:
        memory_write(sram, offset, bytes, size);
        g_checksum_update(seen, board_bytes_at(board, RAM + offset / KIB * KIB, KIB), KIB);
        break;
    case 1:
        assert_true(device_load(board->devices, RAM + offset / 4 * 4, 4, &word));
        g_checksum_update(seen, (const uint8_t *)&word, sizeof word);
        break;
    default:
        memory_read(sram, offset, bytes, size);
        g_checksum_update(seen, bytes, size);
    }
}

static const char *digest_of_life(uint32_t seed, bool is_lazy)
{
    g_autoptr(GChecksum) seen = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    BoardSnapshot *snapshot = NULL;
    const uint8_t *kept = NULL;

    power_up_nrf(NULL);
    kept = memory_map(memory_named("sram"), 0, is_lazy ? KIB : RAM_SIZE);
    snapshot = board_save(board);
    for (uint32_t step = 0; step < (IS_SANITIZED ? 40 : 300); step++) {
        const uint32_t choice = below(random, 40);

        if (choice == 0) {
            board_snapshot_free(snapshot);
            snapshot = board_save(board);
        } else if (choice == 1) {
            board_restore(board, snapshot);
        } else if (choice < 6) {
            g_checksum_update(seen, board_sram(board), RAM_SIZE);
        } else if (choice < 22) {
            change_conditions(random);
        } else {
            use_ram(random, seen);
        }
        g_checksum_update(seen, kept, KIB);
    }
    board_snapshot_free(snapshot);
    return text_of("%s", g_checksum_get_string(seen));
}

TEST(every_reader_sees_the_bytes_of_the_power_up)
{
    assert_string_equal(digest_of_life(1, true), digest_of_life(1, false));
}

TEST(only_what_is_read_is_sampled)
{
    const uint8_t *storage = NULL;

    power_up_nrf(NULL);
    storage = memory_named("sram")->storage;
    get(RAM + KIB);
    assert_between(share_of_ones(storage, KIB), 0, 0);
    assert_between(share_of_ones(storage + KIB, KIB), 0.4, 0.6);
    assert_between(share_of_ones(storage + (size_t)2 * KIB, RAM_SIZE - 2 * KIB), 0, 0);
}

TEST(a_change_of_chip_leaves_what_has_powered_up)
{
    const uint8_t *expected = NULL;
    BoardConfig config;

    power_up_nrf(NULL);
    expected = board_sram(board);
    power_up_nrf(NULL);
    config = board->config;
    config.chip++;
    board_configure(board, &config, NULL);
    assert_memory_equal(board_sram(board), expected, RAM_SIZE);
}
