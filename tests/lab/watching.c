/* The library's calls for a program that shows a board, and scenarios that have a base. */
#include "tests/support/library.h"

enum { SRAM = 64 << 10, MILLISECOND = 1000000 };

static void close_board(void *board)
{
    coldcell_close(board);
}

static Coldcell *open_board(const char *lab)
{
    ColdcellOptions *options = coldcell_options_new();
    Coldcell *board = NULL;

    coldcell_options_set(options, "scenario", lab);
    assert_ok(coldcell_open(options, &board));
    coldcell_options_free(options);
    assert_ok(coldcell_set_up(scratch(board, close_board)));
    return board;
}

static uint8_t *layer_of(Coldcell *board, ColdcellLayer layer)
{
    uint8_t *cells = scratch(g_malloc(8 * (size_t)SRAM), g_free);

    assert_ok(coldcell_cells(board, layer, 0, SRAM, cells));
    return cells;
}

static double share_of_ones(const uint8_t *bits)
{
    double ones = 0;

    for (uint32_t i = 0; i < SRAM; i++) {
        ones += __builtin_popcount(bits[i]);
    }
    return ones / (8 * SRAM);
}

TEST(a_cut_that_is_watched_fades_by_degrees_and_ends_like_one_that_is_not)
{
    Coldcell *watched = open_board("cold-cut");
    Coldcell *unseen = open_board("cold-cut");
    const char *line = NULL;
    bool is_done = false;
    double lost = -1;
    size_t size = 0;

    assert_ok(coldcell_step(unseen, "[expect: locked, temperature: -40C, power_cycle: 100ms]"));
    assert_ok(coldcell_step(watched, "[expect: locked, temperature: -40C]"));
    assert_ok(coldcell_begin(watched, "power_cycle:   100ms", &line));
    assert_string_equal(line, "power_cycle: 100ms");
    for (uint64_t ms = 10; ms < 100; ms *= 2) {
        const double before = lost;

        assert_ok(coldcell_advance(watched, ms * MILLISECOND, &is_done));
        assert_false(is_done);
        lost = share_of_ones(layer_of(watched, COLDCELL_CELLS_LOST));
        assert_true(lost > before);
    }
    assert_between(lost, 0.01, 0.9999);
    assert_ok(coldcell_advance(watched, UINT32_MAX, &is_done));
    assert_true(is_done);
    assert_memory_equal(coldcell_sram(watched, &size), coldcell_sram(unseen, &size), SRAM);
}

TEST(a_step_as_a_line_finds_its_file_from_any_folder)
{
    Coldcell *board = NULL;
    const char *line = NULL;

    write_file("r.txt", "> 40011234\n< 60451234\n");
    write_scenario("seeds.elf", "steps: [run: 1ms]");
    board = open_board("s.yaml");
    assert_ok(coldcell_begin(board, "broker: {replay: r.txt}", &line));
    assert_contains(line, "/r.txt");
}

TEST(the_chances_foretell_a_power_up)
{
    Coldcell *board = open_board("fingerprint");
    const uint8_t *chances = layer_of(board, COLDCELL_CELLS_CHANCE);
    const uint8_t *values = NULL;
    uint32_t surprises = 0;
    ColdcellCell cell;

    assert_ok(coldcell_step(board, "power_cycle: 1s"));
    values = layer_of(board, COLDCELL_CELLS_VALUE);
    for (uint32_t i = 0; i < 8 * SRAM; i++) {
        surprises += (values[i / 8] >> i % 8 & 1) != (chances[i] >= 128);
    }
    assert_between(surprises / (8.0 * SRAM), 0.01, 0.08);
    assert_ok(coldcell_cell(board, 100003, &cell));
    assert_int_equal(cell.value, values[100003 / 8] >> 100003 % 8 & 1);
    assert_between(256 * cell.chance - chances[100003], -1, 1);
    assert_int_equal(coldcell_cell(board, 8 * SRAM, &cell), COLDCELL_BAD_INPUT);
}

TEST(an_exercise_keeps_its_rules_and_says_its_goal)
{
    Coldcell *board = open_board("soft-reset");
    const ColdcellDescription *about = NULL;

    assert_ok(coldcell_describe(board, &about));
    assert_contains(about->goal, "Make it print the flag.");
    assert_string_equal(about->seed_pattern, "the code was (\\w+)");
    assert_string_equal(about->header, "coldcell: 1\nbase: soft-reset\nsteps:\n");
    assert_int_equal(coldcell_step(board, "power_cycle: 1s"), COLDCELL_BAD_INPUT);
    assert_contains(coldcell_error(), "does not allow 'power_cycle'");
}

TEST(a_scenario_takes_its_board_and_setup_from_its_base_and_may_change_them)
{
    output_of("mkdir sub");
    write_file("sub/base.yaml", "coldcell: 1\nmachine: m3\nfirmware: ../seeds.elf\n"
                                "parameters: {n: 1}\nsetup: [set: {given: '${n}'}]\n"
                                "steps: [assert: false]\n");
    write_file("s.yaml", "coldcell: 1\nbase: sub/base.yaml\nsweep: {n: 2..3}\n"
                         "steps: [expect: seed, assert: 'given == ${n} and given > 1']\n");
    assert_contains(output_of("coldcell test s.yaml"), "2 of 2");
    write_file("sub/base.yaml", "coldcell: 1\nbase: ../s.yaml\n");
    assert_int_equal(shell("coldcell test s.yaml").status, 2);
}
