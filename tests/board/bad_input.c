/* Bad input exits 2 with the cause, and changes nothing on disk. */
#include "tests/support/program.h"

static void assert_refused(const char *command, const char *cause)
{
    const char *before = output_of("ls -lAR --full-time");
    const Ran ran = shell("%s", command);

    assert_status(ran, 2);
    assert_contains(ran.err, cause);
    assert_string_equal(before, output_of("ls -lAR --full-time"));
}

TEST(bad_firmware_and_flags_are_refused)
{
    static const char *const cases[][2] = {
        {"cut.elf", "cut.elf: the ELF file is cut short"},
        {"/bin/sh", "it is an ELF file for"},
        {"wrong.hex", "wrong.hex:2: wrong checksum"},
        {"foreign.elf --machine m3", "of our boards, nrf52840dk has flash there"},
        {"missing.elf", "missing.elf: No such file"},
        {"probe.elf probe.hex", "overlap at 0x08000000"},
        {"probe.bin@0x08010000", "nothing is at 0x08000000"},
        {"", "no state is stored there"},
        {"probe.elf --time 10", "--time: '10' needs a unit"},
        {"probe.elf --temperature 25", "--temperature: '25' needs a unit"},
        {"probe.elf --boot 1", "did you mean 'boots'"},
        {"probe.elf --until '('", "--until: bad pattern"},
        {"probe.elf --machine m4", "unknown machine 'm4'"},
        {"probe.elf --option cristal=8MHz", "unknown option 'cristal'"},
        {"probe.elf --sram probe.bin", "all 65536 bytes"},
        {"probe.elf --option flash=100KiB", "is not a flash size of the F103"},
        {"probe.elf --serial com1", "--serial: 'com1' is not stdio, pty or tcp:PORT"},
        {"probe.elf --gdb 70000", "--gdb: '70000' is not a whole number"},
        {"probe.elf --vcd nowhere/x.vcd", "cannot be written"},
        {"probe.elf --log x.log --step 'pin: {PZ1: low}'", "unknown pin 'PZ1'"},
    };

    output_of("head -c 5000 probe.elf >cut.elf; sed '2s/^:10/:10/; 2s/000000/000100/' probe.hex "
              ">wrong.hex");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(text_of("coldcell run --state new %s", cases[i][0]), cases[i][1]);
    }
    assert_refused("coldcell tset", "did you mean 'test'");
    assert_refused("coldcell sram dump --count 0 --out new", "--count");
}

TEST(bad_scenarios_are_refused_with_line_and_column)
{
    static const char *const cases[][2] = {
        {"trails: 5\nsteps:\n- run: 1s",
         "s.yaml:4:1: unknown key 'trails'; did you mean 'trials'?"},
        {"steps:\n  - powercycle: 1s",
         "s.yaml:5:5: unknown step 'powercycle'; did you mean 'power_cycle'?"},
        {"steps:\n- run: 10", "s.yaml:5:8: '10' needs a unit"},
        {"steps:\n- supply: {volt: 1V}", "s.yaml:5:12: unknown key 'volt'; did you mean 'volts'?"},
        {"steps:\n- expect: \"seed\\0x\"", "s.yaml:5:11: only `send` takes a NUL"},
        {"steps:\n- run: ${cut}", "unknown parameter 'cut'"},
        {"sweep: {t: [1s, 2]}\nsteps:\n- run: ${t}", "'2' needs a unit"},
        {"sweep: {chips: 1..3}\nsteps:\n- run: 1s", "did you mean 'chip'"},
        {"steps:\n- run_to: mian", "unknown symbol 'mian'; did you mean 'main'?"},
        {"steps:\n- read: {at: 0x2000fffe, size: 4, into: a}", "run past the end of sram"},
        {"steps:\n- read: {at: kept, into: a}\n- assert: a == 5", "s.yaml:6:11: mismatched types"},
        {"steps:\n- expect: '(a'", "bad pattern"},
        {"steps:\n- run: 1s\n  send: a", "two steps"},
        {"steps:\n- run: 1s\n  within: 1s", "takes no 'within'"},
        {"steps:\n- flash: missing.elf", "s.yaml:5:10: missing.elf: No such file"},
        {"steps:\n- age: 2", "needs a unit"},
        {"steps:\n- read: {at: kept, into: a, via: jtag}", "unknown via 'jtag'"},
        {"steps:\n- pin: {PA16: high}", "s.yaml:5:9: unknown pin 'PA16'; m3 has PA0 to PG15"},
        {"steps:\n- pin: {PA1: 2}", "'2' needs a unit"},
        {"steps:\n- pin: {PA1: 1, pa1: 0}", "given twice"},
        {"steps:\n- expect_pin: PA1", "as in {PA0: ...}"},
        {"steps:\n- sensor: {ligth: 5lx}", "did you mean 'light'"},
        {"steps:\n- sensor: {acceleration: 1g}", "takes x, y and z"},
        {"steps:\n- record: {a: 1}\nrequire: a > 0", "differs by trial"},
        {"steps: [", "not valid YAML"},
        {"name:\xc2\xa0x\nsteps: [run: 1s]", "no-break spaces"},
        {"machine: m3\nsteps:\n- run: 1s", "given twice"},
        {"", "'steps' is missing"},
        {"sweep: {chip: 1..1000, seed: 1..1000}\nsteps:\n- run: 1s", "limit of 100000 points"},
        {"steps:\n- repeat: {times: 99999, steps: [repeat: {times: 99999, steps: [run: 1s]}]}",
         "limit"},
        {"a: &a [1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c "
         "[*b,*b,*b,*b,*b,*b,*b,*b]\n"
         "d: &d [*c,*c,*c,*c,*c,*c,*c,*c]\ne: &e [*d,*d,*d,*d,*d,*d,*d,*d]\nf: "
         "[*e,*e,*e,*e,*e,*e,*e,*e]",
         "counting aliases"},
    };

    write_file("r.json", "an earlier report");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_scenario("probe.elf", cases[i][0]);
        assert_refused("coldcell test s.yaml --json r.json", cases[i][1]);
    }
}

TEST(bad_use_of_test_is_refused)
{
    write_scenario("probe.elf", "parameters: {cut: 1s}\nsteps:\n- run: ${cut}");
    output_of("mkdir empty");
    assert_refused("coldcell test empty", "no scenario");
    assert_refused("coldcell test probe.elf", "not a scenario");
    assert_refused("coldcell test s.yaml --set cutt=1s", "did you mean 'cut'");
    assert_refused("coldcell test s.yaml --trial 2", "there is no trial 2");
    assert_refused("coldcell test s.yaml --shard 0/2", "--shard");
    assert_refused("coldcell test s.yaml --json r.json --csv nowhere/r.csv", "cannot be written");
    assert_refused("coldcell test --json s.yaml s.yaml", "name of an input");
    assert_refused("coldcell test s.yaml s.yaml --vcd x.vcd", "take one trial");
    write_scenario("probe.elf", "sweep: {chip: 1..2}\nsteps:\n- run: 1ms");
    assert_refused("coldcell test s.yaml --chip 5 --set chip=6", "chip is given twice");
}
