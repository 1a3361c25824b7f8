/* The SD card, and the disk that holds its bytes. */
#include <stdio.h>
#include <unistd.h>

#include "emulator/hw/snapshot.h"
#include "emulator/hw/stored_state.h"
#include "tests/parts/bench.h"
#include "tests/support/program.h"

enum { BLOCK = 512 };
#define WRITE_TIME (2 * VTIME_MS)

/* Returns the answer, with `more` bytes after its first. */
static const char *command(uint32_t number, uint32_t argument, size_t more)
{
    drive("PA4", PIN_HIGH);
    drive("PA4", PIN_LOW);
    spi_bytes(text_of("%02x %08x %s ff", 0x40 + number, argument, number == 8 ? "87" : "95"));
    return spi_bytes(scratch(g_strnfill(2 + 2 * more, 'f'), g_free));
}

static const char *start_up(uint32_t argument)
{
    command(55, 0, 0);
    return command(41, argument, 0);
}

static void wake_card(void)
{
    spi_bytes("ffffffffffffffffffff");
    assert_string_equal(command(0, 0, 0), "01");
    assert_string_equal(command(8, 0x1aa, 4), "01000001aa");
    assert_string_equal(start_up(1 << 30), "01");
    pass(VTIME_SECOND);
    assert_string_equal(start_up(1 << 30), "00");
}

static void insert(const char *keys)
{
    power_up_parts(text_of("card: {type: sd, bus: spi1, select: PA4, %s}", keys));
    wake_card();
}

/* With its CRC. */
static const char *receive(size_t size)
{
    for (uint32_t tries = 0; strcmp(spi_bytes("ff"), "fe") != 0; tries++) {
        assert_in_range(tries, 0, 100);
        pass(10 * VTIME_US);
    }
    return spi_bytes(scratch(g_strnfill(2 * size + 4, 'f'), g_free));
}

static const char *block_of(char digit)
{
    return scratch(g_strnfill((size_t)2 * BLOCK, digit), g_free);
}

static const char *send_block(const char *token, char digit)
{
    spi_bytes(text_of("ff %s %s 0000", token, block_of(digit)));
    return spi_bytes("ffff");
}

static const char *read_block(uint32_t address)
{
    assert_string_equal(command(17, address, 0), "00");
    return text_of("%.1024s", receive(BLOCK));
}

TEST(a_card_tells_its_size_and_how_it_is_addressed)
{
    insert("size: 64MiB");
    assert_string_equal(command(58, 0, 4), "0080ff8000");
    command(9, 0, 0);
    assert_contains(receive(16), "000e00321359803fc003ff80");
    assert_string_equal(command(17, 1, 0), "20");
    assert_string_equal(command(17, 64 << 20, 0), "40");
    insert("size: 32GiB");
    assert_string_equal(command(58, 0, 4), "00c0ff8000");
    command(9, 0, 0);
    assert_contains(receive(16), "400e003213590000ffff7f80");
}

TEST(a_card_answers_only_once_it_has_been_started_properly)
{
    power_up_parts("card: {type: sd, bus: spi1, select: PA4}");
    assert_string_equal(spi("40 00000000 ff ffff") + 14, "ff");
    assert_string_equal(command(0, 0, 0), "01");
    assert_string_equal(command(17, 0, 0), "05");
    start_up(0);
    pass(VTIME_SECOND);
    assert_string_equal(start_up(0), "01");
    assert_contains(board_log_text(), "stays idle");
}

TEST(a_write_keeps_the_card_busy_and_reads_back_with_its_crc)
{
    insert("size: 32GiB");
    command(24, (64 << 20) - 1, 0);
    assert_string_equal(send_block("fe", 'f'), "e500");
    assert_string_equal(command(13, 0, 0), "00");
    assert_contains(board_log_text(), "still busy");
    pass(WRITE_TIME);
    command(17, (64 << 20) - 1, 0);
    assert_string_equal(receive(BLOCK), text_of("%s7fa1", block_of('f')));
}

TEST(blocks_are_written_and_read_in_a_row_and_erased)
{
    insert("size: 4MiB");
    command(25, BLOCK, 0);
    for (const char *digit = "123"; *digit; digit++) {
        assert_string_equal(send_block("fc", *digit), "e500");
        pass(WRITE_TIME);
    }
    spi_bytes("fd ff");
    command(32, 2 * BLOCK, 0);
    command(33, 2 * BLOCK, 0);
    assert_string_equal(command(38, 0, 1), "0000");
    pass(VTIME_SECOND);
    command(18, BLOCK, 0);
    for (const char *digit = "103"; *digit; digit++) {
        assert_contains(receive(BLOCK), block_of(*digit));
    }
    assert_string_equal(command(12, 0, 1), "00ff");
}

TEST(with_crcs_on_a_damaged_block_is_refused)
{
    insert("size: 4MiB");
    command(59, 1, 0);
    assert_string_equal(command(17, 0, 0), "08");
    assert_string_equal(spi_bytes("58 00000000 6f ffff") + 14, "00");
    assert_string_equal(send_block("fe", '1'), "ebff");
}

static const char *after_cut(const char *keys, VTime at, uint32_t mv)
{
    insert(keys);
    command(24, 0, 0);
    send_block("fe", '7');
    pass(at);
    hold_supply(mv, VTIME_MS);
    wake_card();
    return read_block(0);
}

TEST(a_cut_or_a_dip_leaves_a_block_old_torn_or_new)
{
    const char *torn = after_cut("size: 4MiB", WRITE_TIME / 2, 1800);

    assert_lacks(torn, "777777");
    assert_lacks(torn, "000000");
    assert_string_equal(after_cut("size: 4MiB", WRITE_TIME / 8, 0), block_of('0'));
    assert_string_equal(after_cut("size: 4MiB", WRITE_TIME * 7 / 8, 0), block_of('7'));
    assert_string_equal(after_cut("atomic: true", WRITE_TIME / 2, 0), block_of('7'));
}

TEST(writes_change_neither_the_image_nor_a_snapshot_and_are_in_the_stored_state)
{
    BoardSnapshot *snapshot = NULL;
    g_autoptr(GBytes) stored = NULL;

    write_file("card.img", text_of("%s%s%s%s%s", block_of('D'), block_of('D'), block_of('D'),
                                   block_of('D'), "DD"));
    insert("image: card.img, size: 8GiB");
    snapshot = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
    for (uint32_t block = 0; block < 16 << 20; block += 15 << 20) {
        command(24, block, 0);
        send_block("fe", '1');
        pass(WRITE_TIME);
    }
    stored = stored_state_encode(board, 1, NULL);
    assert_in_range(g_bytes_get_size(stored), 1, 64 << 10);
    board_restore(board, snapshot);
    assert_string_equal(read_block(0), block_of('4'));
    assert_string_equal(read_block(15 << 20), block_of('0'));
    assert_int_equal(*read_file("card.img", NULL), 'D');

    assert_true(stored_state_decode(stored, &(StoredState){0}, board, NULL));
    assert_string_equal(read_block(0), block_of('1'));
    assert_string_equal(read_block(1), block_of('4'));
    assert_string_equal(read_block(15 << 20), block_of('1'));
}

TEST(a_disk_equals_plain_bytes_through_any_writes_and_copies)
{
    enum { SIZE = 600 << 10, MOST = 10000 };
    uint8_t *plain = scratch(g_malloc0(SIZE), g_free);
    uint8_t *read = scratch(g_malloc0(SIZE), g_free);
    Disk disk = {.size = SIZE};

    for (uint32_t round = 0; round < 200; round++) {
        const uint32_t at = (uint32_t)g_rand_int_range(test_random(), 0, SIZE - MOST);
        const uint32_t size = (uint32_t)g_rand_int_range(test_random(), 1, MOST);
        Disk copy = disk_copy(&disk);

        if (round % 3) {
            disk_write(&disk, at, memset(read, (uint8_t)round, size), size);
        } else {
            disk_zero(&disk, at, size);
        }
        disk_read(&copy, 0, read, SIZE);
        assert_int_equal(memcmp(read, plain, SIZE), 0);
        memset(plain + at, round % 3 ? (uint8_t)round : 0, size);
        disk_clear(&copy);
    }
    disk_clear(&disk);
}

TEST(a_formatted_card_passes_fsck_at_any_size)
{
    static const char *const cases[][2] = {
        {"4MiB, format: fat", "16 bit"}, {"64MiB, format: fat", "16 bit"},
        {"2GiB, format: fat", "16 bit"}, {"33MiB, format: fat32", "32 bit"},
        {"8GB, format: fat", "32 bit"},  {"32GiB, format: fat", "32 bit"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        FILE *file = fopen("partition.img", "wb");
        const Disk *disk = NULL;
        const uint8_t *page = NULL;
        uint32_t start = 0;

        insert(text_of("size: %s", cases[i][0]));
        disk = &memory_named("card")->disk;
        disk_read(disk, 454, &start, sizeof start);
        for (uint64_t at = (uint64_t)start * BLOCK; (page = disk_next_page(disk, &at));
             at += DISK_PAGE) {
            assert_int_equal(
                pwrite(fileno(file), page, DISK_PAGE, (off_t)(at - (uint64_t)start * BLOCK)),
                DISK_PAGE);
        }
        assert_int_equal(ftruncate(fileno(file), (off_t)(disk->size - (uint64_t)start * BLOCK)), 0);
        assert_int_equal(fclose(file), 0);
        assert_contains(output_of("PATH=$PATH:/usr/sbin:/sbin fsck.fat -n -v partition.img"),
                        cases[i][1]);
    }
}

TEST(a_card_that_cannot_be_made_is_refused)
{
    static const char *const cases[][2] = {{"size: 16MiB, format: fat32", "at least 33MiB"},
                                           {"size: 4GiB, format: fat16", "4MiB to 2GiB"},
                                           {"size: 64GiB", "out of range"},
                                           {"size: 4GiB, sdhc: false", "only be SDHC"},
                                           {"format: fat, image: a.img", "either"},
                                           {"image: none.img", "none.img"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(
            refusal_of(text_of("card: {type: sd, bus: spi1, select: PA4, %s}", cases[i][0])),
            cases[i][1]);
    }
}
