/* What an interrupted write or erase leaves. */
#include "tests/support/bare_board.h"
#include "tests/support/program.h"

enum { PLACE = 0x40000, SIZE = 2048 };

static Memory *cut_erase(VTime done)
{
    static const uint8_t zeros[SIZE];
    Memory *flash = NULL;

    power_up_board();
    flash = memory_named("flash");
    memory_write(flash, PLACE, zeros, SIZE);
    memory_program(flash, PLACE, NULL, SIZE, (WriteProgress){done, 100 * VTIME_US, 1});
    return flash;
}

static double share_that_varies(const Memory *memory)
{
    uint8_t first[SIZE];
    uint8_t again[SIZE];
    uint8_t varied[SIZE] = {0};

    memory_read(memory, PLACE, first, SIZE);
    for (uint32_t read = 0; read < 24; read++) {
        pass(1);
        memory_read(memory, PLACE, again, SIZE);
        for (uint32_t i = 0; i < SIZE; i++) {
            varied[i] |= first[i] ^ again[i];
        }
    }
    return share_of_ones(varied, SIZE);
}

TEST(cells_are_weak_only_near_the_cut_and_until_they_are_driven_again)
{
    static const uint8_t zeros[SIZE];
    uint8_t ones[SIZE];
    Memory *flash = cut_erase(0);

    assert_between(share_that_varies(flash), 0, 0);
    assert_between(share_that_varies(cut_erase(100 * VTIME_US)), 0, 0);
    flash = cut_erase(50 * VTIME_US);
    assert_between(share_that_varies(flash), 0.11, 0.14);
    assert_contains(board_log_text(), "weak cells");
    memset(ones, MEMORY_ERASED, SIZE);
    memory_program(flash, PLACE, ones, SIZE, (WriteProgress){0});
    assert_between(share_that_varies(flash), 0.11, 0.14);
    memory_program(flash, PLACE + 1, zeros, SIZE / 2, (WriteProgress){0});
    assert_between(share_that_varies(flash), 0.05, 0.075);
    memory_program(flash, PLACE, NULL, SIZE, (WriteProgress){0});
    assert_null(flash->weak);
}

TEST(a_page_that_looks_erased_may_still_be_weak)
{
    Memory *flash = cut_erase(100 * VTIME_US - 1);

    assert_true(memory_is_erased(flash, PLACE, SIZE));
    assert_between(share_that_varies(flash), 0.05, 0.075);
    memory_erase(flash, PLACE, SIZE);
    assert_between(share_that_varies(flash), 0, 0);
}

TEST(a_snapshot_keeps_weak_cells_and_their_absence)
{
    Memory *flash = cut_erase(100 * VTIME_US - 1);
    MemoryCopy *weak = memory_save(flash);
    MemoryCopy *firm = NULL;

    memory_erase(flash, PLACE, SIZE);
    firm = memory_save(flash);
    memory_restore(flash, weak);
    assert_between(share_that_varies(flash), 0.05, 0.075);
    memory_restore(flash, firm);
    assert_between(share_that_varies(flash), 0, 0);
    memory_copy_free(weak);
    memory_copy_free(firm);
}

TEST(a_set_of_weak_cells_is_a_plain_mask)
{
    enum { SPAN = 5 * WEAK_BLOCK };
    uint8_t plain[SPAN] = {0};
    uint8_t got[SPAN];
    WeakCells *cells = NULL;

    for (uint32_t round = 0; round < 300; round++) {
        const uint32_t offset = (uint32_t)g_rand_int_range(test_random(), 0, SPAN);
        const uint32_t size =
            (uint32_t)g_rand_int_range(test_random(), 0, (int32_t)(SPAN - offset)) + 1;

        memset(plain + offset, round % 3 ? 0 : (int)round, size);
        weak_cells_set(&cells, offset, round % 3 == 1 ? NULL : plain + offset, size);
        weak_cells_get(cells, 0, got, SPAN);
        assert_memory_equal(got, plain, SPAN);
    }
    weak_cells_set(&cells, 0, NULL, SPAN);
    assert_null(cells);
}

/* The guest reads the word before the cut too, so that the engine has it mapped. */
static const char m3_cut[] = "- expect: ready\n"
                             "- write: {at: 0x08040000, from: \"fill('00', 2048)\"}\n"
                             "- write: {memory: nor, at: 0, from: \"fill('00', 2048)\"}\n"
                             "- call: {function: read_word, args: [0x08040000]}\n"
                             "- call: {function: nor_erase, args: [0]}\n"
                             "- run: 300ms\n"
                             "- call: {function: flash_fill, args: [0x08050000, 1, 0]}\n"
                             "- write: {at: 0x40022014, word: 0x08040000, via: software}\n"
                             "- write: {at: 0x40022010, word: 0x42, via: software}\n"
                             "- run: 10ms\n- power_cycle: 1s\n";

static const char m3_reads[] =
    "steps:\n- expect: ready\n- repeat:\n    times: 20\n    steps:\n"
    "    - call: {function: read_word, args: [0x08040000], into: a}\n"
    "    - call: {function: read_word, args: [0x40010], into: b}\n"
    "    - call: {function: read_word, args: [0x08040800], into: c}\n"
    "    - call: {function: nor_read, args: [0], into: d}\n"
    "    - call: {function: nor_read, args: [4], into: e}\n"
    "    - record: {flash: a, alias: b, beside: c, nor: d ^ e}\n"
    "require: distinct(flash) > 1 and distinct(alias) > 1 and distinct(nor) > 1 and "
    "distinct(beside) == 1";

TEST(the_m3_reads_weak_cells_anew_each_time_and_alike_in_each_replay)
{
    write_scenario("probe.elf", text_of("trials: 1\nsetup:\n%s%s", m3_cut, m3_reads));
    assert_string_equal(output_of("coldcell test s.yaml --json -"),
                        output_of("COLDCELL_BUDGET=3 coldcell test s.yaml --json -"));
    assert_string_not_equal(output_of("coldcell test s.yaml --csv -"),
                            output_of("coldcell test s.yaml --csv - --seed 2"));
}

TEST(the_nrf52840_reads_weak_cells_anew_each_time)
{
    write_file("s.yaml", "coldcell: 1\nmachine: nrf52840dk\n"
                         "firmware: " BUILD_FOLDER "/tests/scale/weak-reader.elf\n"
                         "steps:\n- run_to: main\n"
                         "- write: {at: 0xfc000, from: \"fill('00', 4096)\"}\n"
                         "- write: {memory: nor, at: 0, from: \"fill('00', 4096)\"}\n"
                         "- expect: 'words 0+ doubles 0+ nor 0+\\n'\n"
                         "- run: 42ms\n- power_cycle: 1s\n"
                         "- expect: 'words (?<w>\\w+) doubles (?<d>\\w+) nor 0+\\n'\n"
                         "- assert: int(w, 16) > 0 and int(d, 16) > 0\n"
                         "- run: 115ms\n- power_cycle: 1s\n"
                         "- expect: 'words 0+ doubles 0+ nor (?<n>\\w+)\\n'\n"
                         "- assert: int(n, 16) > 0\n");
    assert_string_equal(output_of("coldcell test s.yaml --json -"),
                        output_of("COLDCELL_BUDGET=3 coldcell test s.yaml --json -"));
}

TEST(a_stored_state_keeps_weak_cells)
{
    write_file("cut", m3_cut);
    output_of("coldcell run probe.elf --state board --step \"$(cat cut)\" --time 1ms");
    write_scenario("probe.elf", m3_reads);
    output_of("coldcell test s.yaml --state board");
    output_of("coldcell test s.yaml --state '" SOURCE_FOLDER "/tests/stored/state-1-weak'");
    assert_contains(shell("coldcell test s.yaml").out, "unmet");
}
