/* `age`, --age and --profile, and wear in --state. */
#include <math.h>

#include "emulator/hw/stored_state.h"
#include "tests/support/program.h"

#define SEEDS "coldcell run seeds.elf --boots 2 "

static double number_in(const char *file, const char *path)
{
    return json_number_value(json_at(read_json(file), path));
}

TEST(anti_aging_works_in_a_scenario)
{
    output_of("coldcell test '" SOURCE_FOLDER
              "/scenarios/examples/anti-aging.yaml' --firmware seeds.elf");
}

TEST(age_wears_ram_as_the_firmware_left_it_and_takes_no_time)
{
    write_scenario("probe.elf",
                   "trials: 4\nsteps:\n- expect: ready\n"
                   "- read: {at: 0x20004000, size: 32KiB, into: before}\n"
                   "- write: {at: 0x20004000, from: before ^ before}\n"
                   "- temperature: 125C\n- age: 20y\n- age: 20y\n- temperature: 25C\n"
                   "- read: {at: 0x20004000, size: 32KiB, into: held}\n- assert: hw(held) == 0\n"
                   "- power_cycle: 1s\n- read: {at: 0x20004000, size: 32KiB, into: after}\n"
                   "- assert: hw(after) - hw(before) > 0.04 and hw(after) - hw(before) < 0.06\n"
                   "- record: {digest: sha256(after)}\n");
    output_of("coldcell test s.yaml --jobs 1 --json 1.json && COLDCELL_SAMPLER=plain "
              "coldcell test s.yaml --jobs 2 --json 2.json && cmp 1.json 2.json");
}

TEST(the_option_age_is_typical_use)
{
    output_of("coldcell sram dump --count 8 --out new && coldcell sram dump --count 8 --age 5y "
              "--out old");
    output_of("coldcell sram analyze new old --size 26KiB --json start.json && "
              "coldcell sram analyze new old --from 27KiB --json rest.json");
    assert_between(number_in("start.json", "devices/1/hamming_weight") -
                       number_in("start.json", "devices/0/hamming_weight"),
                   0.012, 0.016);
    assert_between(number_in("rest.json", "devices/1/intra_hd") /
                       number_in("rest.json", "devices/0/intra_hd"),
                   1.2, 1.4);
}

TEST(wear_is_stored_for_each_chip_and_age_is_not_added_twice)
{
    const char *aged = output_of("coldcell run seeds.elf --boots 8 --age 10y | tail -n 2");
    const char *unworn = output_of("coldcell run seeds.elf --boots 4 --chip 2 | tail -n 2");
    Ran ran;

    assert_string_not_equal(aged, output_of("coldcell run seeds.elf --boots 8 | tail -n 2"));
    output_of(SEEDS "--age 10y --state s");
    assert_string_equal(unworn, output_of(SEEDS "--state s --chip 2 | tail -n 2"));
    output_of(SEEDS "--age 10y --state s");
    assert_string_equal(aged, output_of(SEEDS "--state s | tail -n 2"));
    ran = shell(SEEDS "--age 1y --state s");
    assert_contains(ran.err, "wear cannot be undone");
}

TEST(a_long_run_leaves_its_wear_in_the_state)
{
    write_file("s.yaml", "coldcell: 1\nmachine: m3\nsteps:\n"
                         "- read: {at: 0x20004000, size: 32KiB, into: first}\n- power_cycle: 1s\n"
                         "- read: {at: 0x20004000, size: 32KiB, into: second}\n"
                         "- assert: hd(first, second) > 0.064\n");
    output_of("printf '\\0\\4\\0\\40\\11\\0\\0\\10\\376\\347' >idle.bin && "
              "coldcell run idle.bin --time 1s --state new && coldcell run idle.bin --time 5y "
              "--state old");
    output_of("coldcell test s.yaml --state old");
    assert_int_equal(shell("coldcell test s.yaml --state new").status, 1);
}

/* That chip held zeros for five years. */
TEST(worn_cells_of_format_1_open)
{
    write_file("s.yaml", "coldcell: 1\nmachine: m3\nsteps:\n"
                         "- read: {at: 0x20004000, size: 32KiB, into: ram}\n"
                         "- assert: hw(ram) > 0.52\n");
    output_of("cp -r '" SOURCE_FOLDER "/tests/stored/state-1-worn' old; "
              "coldcell test s.yaml --state old");
    output_of("coldcell run seeds.elf --boots 1 --state new");
    assert_int_equal(shell("coldcell test s.yaml --state new").status, 1);
}

/* Stores the wear under a sound checksum, and runs a board from it. */
static Ran run_worn(double powered_s, double stress_s, double recent_weight, float cells)
{
    const Machine *machine = machine_find("m3", NULL);
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    Board *worn = scratch(board_new(machine, NULL), (GDestroyNotify)board_free);
    SramWear *wear = sram_wear_new(sram->size);
    g_autoptr(GBytes) file = NULL;

    wear->stress_s = stress_s;
    wear->recent_weight = recent_weight;
    for (size_t i = 0; i < (size_t)sram->size * 8 * 2; i++) {
        wear->cells[i] = cells;
    }
    worn->config.chip = 1;
    worn->wear[sram - machine->memories] = wear;
    worn->state.rails[sram - machine->memories].unsampled.powered_s = powered_s;
    file = stored_state_encode(worn, 1, NULL);
    output_of("mkdir -p s");
    write_bytes("s/board.state", g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    return shell(SEEDS "--state s --age 1y");
}

TEST(the_most_wear_runs_and_more_is_damage)
{
    const Ran refused[] = {run_worn(1e170, 1, 1, 1), run_worn(1, 1e300, 1, 1), run_worn(1, 1, 5, 1),
                           run_worn(1, 1, 1, NAN), run_worn(1, 1, 1, -1e30F)};

    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        assert_status(refused[i], 2);
        assert_contains(refused[i].err, "damaged: the wear of chip 1");
    }
    assert_int_equal(run_worn(1e18, 1e60, 1, -1).status, 0);
}

TEST(a_scenario_names_a_profile_beside_it_and_a_sourced_constant_needs_no_note)
{
    Ran ran;

    output_of("mkdir sub");
    write_file("sub/slow.yaml", "coldcell_profile: 1\nname: slow\n"
                                "retention: {median_time: {value: 10s, source: measured}}\n");
    write_file("sub/s.yaml",
               "coldcell: 1\nmachine: m3\nfirmware: ../seeds.elf\nprofile: slow.yaml\nsteps:\n"
               "- write: {at: 0x20004000, bytes: c01dce11c01dce11}\n- power_cycle: 1s\n"
               "- read: {at: 0x20004000, size: 8, into: kept}\n"
               "- assert: kept == 'c01dce11c01dce11'\n");
    assert_lacks(output_of("coldcell test sub/s.yaml 2>&1"), "assumed");
    assert_int_equal(shell("coldcell test sub/s.yaml --profile nrf52840").status, 1);
    assert_contains(
        output_of("sed -i s/1s/100us/ sub/s.yaml; coldcell test sub/s.yaml --profile m3 2>&1"),
        "assumed in profile 'm3'");
    ran = shell("rm sub/slow.yaml; coldcell test sub/s.yaml");
    assert_status(ran, 2);
    assert_contains(ran.err, "sub/s.yaml:4:10: sub/slow.yaml: No such file");
}
