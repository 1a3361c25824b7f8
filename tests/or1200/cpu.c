/* The OR1200 and its caches, under real code. */
#include "tests/or1200/common.h"

TEST(a_dirty_line_reaches_memory_only_when_it_is_written_back)
{
    probe_steps("- read: {at: scratch, via: bus, into: before}\n"
                "- call: {function: store, args: [scratch, 0x11223344]}\n"
                "- read: {at: scratch, via: bus, into: held}\n"
                "- read: {at: scratch, size: 4, into: seen}\n"
                "- assert: held == before and seen == '11223344'\n"
                "- call: {function: set_spr, args: [0x1804, scratch]}\n"
                "- read: {at: scratch, size: 4, via: bus, into: written}\n"
                "- assert: written != before[0:4]\n"
                "- assert: (written == seen) == ('${memguard}' == 'off')\n"
                "- call: {function: load, args: [0x80100000], into: raw}\n"
                "- assert: raw == be(written)\n"
                "- call: {function: store, args: [scratch, 5]}\n"
                "- call: {function: set_spr, args: [0x1803, scratch]}\n"
                "- call: {function: load, args: [scratch], into: after_invalidating}\n"
                "- assert: after_invalidating == 0x11223344\n"
                "- call: {function: store, args: [scratch, 6]}\n"
                "- call: {function: load, args: [0x101000]}\n"
                "- call: {function: set_spr, args: [0x1803, scratch]}\n"
                "- call: {function: load, args: [scratch], into: after_eviction}\n"
                "- assert: after_eviction == 6\n");
}

TEST(new_code_runs_only_after_both_caches_have_been_told)
{
    /* l.jr r9, and l.ori r11, r0, N in its delay slot. */
    probe_steps("- write: {at: scratch, bytes: 44004800a9600001}\n"
                "- &call {call: {function: scratch, into: result}}\n"
                "- call: {function: store, args: [scratch+4, 0xa9600002]}\n"
                "- &forget {call: {function: set_spr, args: [0x2002, scratch]}}\n"
                "- *call\n- assert: result == 1\n"
                "- call: {function: set_spr, args: [0x1802, scratch]}\n"
                "- *call\n- assert: result == 1\n"
                "- *forget\n- *call\n- assert: result == 2\n");
}

TEST(a_cache_that_is_not_invalidated_is_a_guest_error_and_atomics_are_illegal)
{
    /* l.ori r1, r0, SM | DCE; l.mtspr r0, r1, SR; l.swa 0(r0), r0; l.nop 0xc */
    static const uint32_t code[] = {0xa8200009, 0xc0000811, 0xcc000000, 0x1500000c};
    uint32_t image[0x40 + G_N_ELEMENTS(code)] = {0};
    const char *log = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(code); i++) {
        image[0x40 + i] = GUINT32_TO_BE(code[i]);
    }
    write_bytes("a.bin", image, sizeof image);
    log = shell(RUN "a.bin --time 1ms").err;
    assert_contains(log, "a cache is turned on before each of its lines is invalidated");
    assert_contains(log, "illegal instruction");
    assert_lacks(shell(RUN PROBE " --time 1ms").err, "guest error");
}

TEST(a_failed_trial_has_a_backtrace_through_the_encrypted_stack)
{
    write_file("s.yaml", "coldcell: 1\nmachine: or1200\nsram: ones\nfirmware: " BUILD_FOLDER
                         "/tests/or1200/bench-quicksort.elf\noptions: {memguard: hardened}\n"
                         "steps: [run: 3ms, assert: 1 == 2]\n");
    assert_true(g_regex_match_simple("from workload .quicksort.c:\\d+.\\s+from main .main.c:\\d+",
                                     shell("coldcell test s.yaml").out, 0, 0));
}

TEST(picsr_holds_an_interrupt_until_software_clears_it)
{
    probe_steps("- send: a\n- expect: A\n"
                "- &read {call: {function: get_spr, args: [0x4802], into: pending}}\n"
                "- assert: pending == 4\n"
                "- call: {function: set_spr, args: [0x4802, 0]}\n"
                "- *read\n- assert: pending == 0\n");
}

TEST(the_configuration_registers_follow_the_options)
{
    probe_steps("- call: {function: get_spr, args: [5], into: data}\n"
                "- call: {function: get_spr, args: [6], into: code}\n"
                "- assert: data == 0x6740 and code == 0x640\n");
    assert_contains(shell("coldcell test s.yaml --option dcache=1KiB").out, "data = 0x6730");
}

TEST(bad_accesses_raise_their_exceptions_and_are_logged)
{
    const char *report = probe_steps(
        "- call: {function: load, args: [0x200000]}\n"
        "- &vector {read: {at: last_vector, into: vector}}\n"
        "- &address {read: {at: last_address, into: address}}\n"
        "- assert: be(vector) == 2 and address == '00200000'\n"
        "- call: {function: store, args: [scratch+2, 0]}\n- *vector\n- *address\n"
        "- assert: be(vector) == 6 and address == '00100002'\n"
        "- call: {function: load, args: [0xc0014000]}\n- *vector\n- assert: be(vector) == 2\n"
        "- call: {function: get_spr, args: [0x3800]}\n"
        "- call: {function: divide, args: [0x80000000, 0xffffffff], into: quotient}\n"
        "- assert: quotient == 0x80000000\n");

    assert_contains(report, "bus error from an access that nothing answers (address 0x00200000)");
    assert_contains(report, "alignment exception (address 0x00100002), at store+");
    assert_contains(report, "SPR+0xe000");
}

TEST(the_data_mmu_maps_misses_and_refuses)
{
    probe_steps("- write: {at: scratch, word: 77}\n"
                "- &load {call: {function: load_mapped, args: [0x40002000], into: value}}\n"
                "- &vector {read: {at: last_vector, into: vector}}\n- assert: be(vector) == 9\n"
                "- call: {function: set_spr, args: [0xa01, 0x40002001]}\n"
                "- *load\n- *vector\n- assert: be(vector) == 3\n"
                "- call: {function: set_spr, args: [0xa81, 0x100100]}\n"
                "- *load\n- assert: value == 77\n");
}

TEST(ticks_wake_the_cpu_on_time_and_the_console_goes_both_ways)
{
    probe_steps("- call: {function: set_spr, args: [0x5000, 0x60000000 + 100000]}\n"
                "- call: {function: set_spr, args: [17, 0x1b]}\n"
                "- run: 100.5ms\n- read: {at: ticks, into: ticks}\n- assert: be(ticks) == 100\n"
                "- send: hello\n- expect: HELLO\n"
                "- call: {function: weigh, args: [1, 2, 3, 4, 5, 6, 7, 8], into: weight}\n"
                "- assert: weight == 87654321\n");
}

TEST(a_reset_loses_dirty_lines_and_when_hardened_all_that_was_guarded)
{
    probe_steps("- write: {at: scratch, word: 1}\n- write: {at: kept, word: 3}\n"
                "- call: {function: store, args: [scratch, 2]}\n"
                "- reset: pin\n- expect: ready\n"
                "- call: {function: load, args: [scratch], into: guarded}\n"
                "- call: {function: load, args: [kept], into: uncached}\n"
                "- assert: guarded == int('${memguard}' != 'hardened') and uncached == 3\n");
}

TEST(only_the_hardened_mode_has_a_new_key_at_each_boot)
{
    probe_steps("- read: {at: 0x100, size: 16, via: bus, into: first}\n- power_cycle: 1s\n"
                "- read: {at: 0x100, size: 16, via: bus, into: second}\n"
                "- assert: (first != second) == ('${memguard}' == 'hardened')\n");
}

TEST(changed_code_is_a_violation_and_a_changed_handler_a_lock_up)
{
    Ran ran = shell(RUN "'" PROBE "' --option memguard=hardened --time 1ms "
                        "--step 'write: {at: main, word: 0, via: bus}' "
                        "--step 'write: {at: 0x200, word: 0, via: bus}' --step 'expect: ready'");

    assert_status(ran, 1);
    assert_contains(ran.err, "a line that fails verification");
    assert_contains(ran.err, "locked up");
    ran = shell(
        RUN GUEST("victim") " --option memguard=paper --until 'alarm;memory' --time 1s "
                            "--step 'write: {memory: signatures, at: 0x80, word: 0, via: bus}'");
    assert_status(ran, 0);
}

/* Mostly instructions that can go on, with small offsets and special registers that matter. */
static uint32_t some_instruction(GRand *random)
{
    static const uint8_t opcodes[] = {0x03, 0x04, 0x06, 0x1b, 0x21, 0x21, 0x24, 0x26, 0x27, 0x27,
                                      0x2a, 0x2f, 0x31, 0x32, 0x33, 0x35, 0x35, 0x36, 0x37, 0x38};
    static const uint32_t sprs[] = {16, 17, 18, 20, 0x1802, 0x1803, 0x1804, 0x2002, 0x5001};
    const uint32_t opcode = opcodes[g_rand_int(random) % sizeof opcodes];
    const uint32_t spr = sprs[g_rand_int(random) % G_N_ELEMENTS(sprs)];
    const uint32_t roll = g_rand_int(random) % 40;
    const uint32_t bits = g_rand_int(random);

    if (roll == 0) {
        return bits;
    }
    if (roll == 1) {
        return 0xb4000000 | (bits & 0x03e00000) | spr;
    }
    if (roll == 2) {
        return 0xc0000000 | spr >> 11 << 21 | (bits & 0xf800) | (spr & 0x7ff);
    }
    if (opcode <= 0x04) {
        return opcode << 26 | ((bits % 40 - 8) & 0x03ffffff);
    }
    /* A store lands from 0x2000 to 0x3fff, in the code itself. */
    return opcode << 26 | (opcode >= 0x33 && opcode <= 0x37 ? 0x00800000 | (bits & 0x0060fffc)
                           : opcode <= 0x26                 ? bits & 0x03e03ffc
                           : opcode >= 0x31                 ? bits & 0x03fff807
                                                            : bits & 0x03ffffff);
}

/* Every vector sets the timer going, and goes on at a place and with caches that the time picks. */
static void write_chaos(const char *path, GRand *random)
{
    static const uint32_t handler[] = {
        0x18000000, 0x1bc06000, 0xabde0fff, 0xc140f000, /* r0 = 0; TTMR = 0x60000fff */
        0xb7c05001,                                     /* r30 = TTCR */
        0xa7be0018, 0xabbd0003, 0xc000e840,             /* ESR = r30 & 0x18 | 3 */
        0xbbde0002, 0xa7de1ffc, 0xabde2000, 0xc000f020, /* EPCR = r30 << 2 & 0x1ffc | 0x2000 */
        0x24000000,
    };
    uint32_t words[0x1000];

    for (uint32_t i = 0; i < G_N_ELEMENTS(words); i++) {
        words[i] = GUINT32_TO_BE(i >= 0x800 ? some_instruction(random)
                                            : handler[i % 64 % G_N_ELEMENTS(handler)]);
    }
    write_bytes(path, words, sizeof words);
}

TEST(random_code_does_the_same_under_any_budget_and_in_any_order)
{
    GRand *random = test_random();
    const char *expected = NULL;

    for (uint32_t i = 1; i <= 8; i++) {
        write_chaos(text_of("%u.bin", i), random);
    }
    write_file("s.yaml",
               "coldcell: 1\nmachine: or1200\nsram: ones\nfirmware: ${image}.bin\n"
               "sweep: {image: 1..8, memguard: [off, paper], dcache: [1KiB, 8KiB]}\nsteps:\n"
               "- run: 300us\n- write: {at: 0x2400, word: 0, via: bus}\n- run: 300us\n"
               "- read: {at: 0, size: 32KiB, via: bus, into: ram}\n"
               "- read: {at: 0x80200000, size: 16KiB, into: signatures}\n"
               "- read: {at: 0xc0030040, size: 88, into: counters}\n"
               "- record: {ram: sha256(ram + signatures), counters: counters}\n");
    expected = shell("coldcell test s.yaml --json - --jobs 1").out;
    assert_contains(expected, "\"counters\"");
    assert_string_equal(expected, shell("coldcell test s.yaml --json - --jobs 3").out);
    assert_string_equal(expected, shell("COLDCELL_BUDGET=1 coldcell test s.yaml --json -").out);
    assert_string_equal(expected, shell("COLDCELL_BUDGET=7 coldcell test s.yaml --json -").out);
}

TEST(skipping_idle_loops_changes_no_count)
{
    const char *command =
        RUN GUEST("victim") " --time 3ms --stats --step 'send: \"open\\n\"' 2>&1 | "
                            "sed 's/, [0-9.]* s host time//'";
    const char *skipping = output_of("%s", command);

    assert_contains(skipping, "locked");
    assert_string_equal(skipping, output_of("COLDCELL_BUDGET=1 %s", command));
}
