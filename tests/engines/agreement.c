/* The two engines give the same results, to the instruction. */
#include "tests/engines/marked_lines.h"

static char **random_runs(const char *engine, const char *regions, const char *what,
                          uint32_t longest_budget)
{
    return scratch(
        g_strsplit(output_of("COLDCELL_REGIONS=%s '" ENGINES_FOLDER "/random-runs-%s' %s %u",
                             regions, engine, what, longest_budget),
                   "\n", -1),
        (GDestroyNotify)g_strfreev);
}

/* Each engine has its runs cut in other places. */
static void assert_same_ends(const char *machine, const char *kind, uint32_t count)
{
    const char *what = text_of("%s %s 1 %u", machine, kind, count);
    char **qemu = random_runs("qemu", "never", what, 1000);
    char **in_regions = random_runs("qemu", "always", what, 999);
    char **unicorn = random_runs("unicorn", "", what, 7);
    uint32_t compared_whole = 0;

    assert_int_equal(g_strv_length(qemu), count + 1);
    assert_int_equal(g_strv_length(in_regions), count + 1);
    assert_int_equal(g_strv_length(unicorn), count + 1);
    for (uint32_t i = 0; i < count; i++) {
        assert_string_equal(qemu[i], in_regions[i]);
        if (!strstr(unicorn[i], "refused")) {
            assert_string_equal(qemu[i], unicorn[i]);
            compared_whole += !strstr(qemu[i], "locked-up");
        }
    }
    assert_true(compared_whole > count / 3);
}

TEST(random_instructions_and_interrupts_end_in_the_same_state)
{
    assert_same_ends("m3", "tame", 1000);
    assert_same_ends("nrf52840dk", "tame", 1000);
}

TEST(so_do_random_encodings)
{
    assert_same_ends("m3", "wild", 500);
    assert_same_ends("nrf52840dk", "wild", 500);
}

TEST(and_random_loops)
{
    assert_same_ends("m3", "loops", 200);
    assert_same_ends("nrf52840dk", "loops", 200);
}

static char **files(const char *patterns)
{
    return scratch(
        g_strsplit(output_of("cd '" SOURCE_FOLDER "'; ls -d %s | sed \"s|^|$PWD/|\"", patterns),
                   "\n", -1),
        (GDestroyNotify)g_strfreev);
}

static Ran run_on(const char *engine, const char *arguments, bool has_journal)
{
    return shell("coldcell test %s --jobs 1 --engine %s --json %s.json %s", arguments, engine,
                 engine, has_journal ? text_of("--trial 1 --log %s.log", engine) : "");
}

/* The JSON has each trial's verdict, records, log, instructions and time. The journal has each line
 * of the console, with its time. False for an attack that does not fit its target. */
static bool assert_same_results(const char *arguments, bool has_journal)
{
    const Ran qemu = run_on("qemu", arguments, has_journal);
    Ran differences;

    if (qemu.status == 2 && strstr(qemu.err, "this attack cannot be run")) {
        return false;
    }
    assert_in_range(qemu.status, 0, 1);
    assert_int_equal(run_on("unicorn", arguments, has_journal).status, qemu.status);
    /* What a shard keeps for merging names its engine. */
    output_of("sed -i '/^\"for_merge\"/,$d' qemu.json unicorn.json");
    differences =
        shell("diff qemu.json unicorn.json%s", has_journal ? " && diff qemu.log unicorn.log" : "");
    if (differences.status != 0) {
        fail_msg("%s: %.600s", arguments, differences.out);
    }
    return true;
}

static const char *flags_for(const char *path, const char *text)
{
    if (strstr(text, "bundled:") || strstr(text, "\ntarget:") || strstr(text, "\nbase:")) {
        return "";
    }
    return strstr(path, SOURCE_FOLDER "/tests/") ? "--firmware probe.elf" : "--firmware seeds.elf";
}

/* Of a sweep, every third point. */
TEST(the_arm_scenarios_give_the_same_console_and_results)
{
    char **paths =
        files("scenarios/*/*.yaml scenarios/labs/solutions/[!hm]*.yaml tests/scenarios/*.yaml");
    uint32_t compared = 0;

    for (uint32_t i = 0; *paths[i]; i++) {
        const char *text = read_file(paths[i], NULL);
        const char *arguments = text_of("'%s' %s", paths[i], flags_for(paths[i], text));

        /* Left out: the OR1200's, since Unicorn has no OpenRISC. Attacks and targets come below. */
        if (strstr(text, "\nmachine: or1200") || strstr(text, "\nattack:") ||
            strstr(text, "\nassets:") || strstr(text, "\nexercise:")) {
            continue;
        }
        assert_same_results(arguments, true);
        /* Only these can have more points than the one that has just run, or faults. */
        if (strstr(text, "\nsweep:") || strstr(text, "\nfaults:") || strstr(text, "\nbase:")) {
            assert_same_results(text_of("%s --trials %d %s", arguments,
                                        strstr(text, "\nfaults:") ? 40 : 1,
                                        strstr(text, "\nsweep:") ? "--shard 1/3" : ""),
                                false);
        }
        compared++;
    }
    assert_true(compared >= 40);
}

TEST(so_does_each_attack_on_each_of_our_arm_targets)
{
    char **targets = files("scenarios/targets/m3-* scenarios/targets/nrf52840dk-*");
    char **attacks = files("scenarios/threats/*.yaml");
    uint32_t compared = 0;

    for (char **target = targets; **target; target++) {
        for (char **attack = attacks; **attack; attack++) {
            /* The search runs on the host, whatever the engine. */
            const char *budget = strstr(*attack, "key-search") || strstr(*attack, "to-key")
                                     ? "--set guesses=1000000"
                                     : "";

            compared += assert_same_results(
                text_of("'%s' --target '%s' %s", *attack, *target, budget), true);
        }
    }
    assert_true(compared >= 80);
}
