/* Snapshots and pruning change how long a campaign takes, and nothing that it finds. */
#include "tests/faults/faulted.h"

#define PICK(choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static const char *const classes[] = {"no_effect", "detected", "crash", "hang", "wrong_output"};

static const char *any_fault(GRand *random, const char *machine, const char *function)
{
    static const char *const kinds[] = {
        "skip",
        "skip, count: 3",
        "skip, lasts: forever",
        "corrupt",
        "corrupt, lasts: forever",
        "glitch, count: 6",
        "flip, register: all",
        "set, register: [r3, r4], lasts: forever",
        "clear, memory: words",
        "flip, memory: constant, lasts: forever",
        "power_cut",
        "brown_out, ramp: 20us, for: 1ms",
        "skip, then: {kind: flip, register: r3, after: 0..9}",
        "skip, then: {kind: power_cut, after: 1..99}",
        "refuse, part: NOR, for: 50us",
    };
    const char *kind = PICK(kinds);

    if (g_str_has_prefix(kind, "refuse")) {
        return g_str_equal(machine, "or1200") ? "{kind: skip, every: 1us}"
                                              : text_of("{kind: %s}", kind);
    }
    return text_of("{kind: %s, %s}", kind,
                   strstr(kind, "all") || strstr(kind, "words") || g_rand_boolean(random)
                       ? text_of("during: %s", function)
                       : text_of("every: %dus", g_rand_int_range(random, 3, 40)));
}

/* All of each result is compared: its counts of instructions and time, records, log and failure. */
TEST(a_trial_from_a_snapshot_equals_the_same_trial_from_the_start)
{
    static const char *const steps[] = {
        "steps:\n- send: wr\n- expect: ;\n- expect: ;\n",
        "steps:\n- send: rw\n- run_to: finished\n- run_to: finished\n- run: 100us\n",
        "steps:\n- send: rww\n- repeat: {times: 3, steps: [{expect: '(?<t>.+);'}]}\n",
        "steps:\n- power_cycle: 1ms\n- send: w\n- expect: stored \\w+\n- expect: ;\n",
        "steps:\n- never: 'xx'\n- call: work\n- send: r\n- expect: ;\n",
    };
    GRand *random = test_random();

    for (uint32_t round = 0; round < 18; round++) {
        const char *machine = fault_machines[round % 3];
        const int sample = g_str_equal(machine, "or1200") ? 20 : 60; /* its trials are slow */
        const char *campaign =
            text_of("%sfaults:\n  check: [{run: 20us}]\n  fail_on: [crash, hang, wrong_output]\n"
                    "  sample: %d\n  inject: [%s, %s]\n",
                    PICK(steps), sample, any_fault(random, machine, "work"),
                    any_fault(random, machine, "sort"));
        json_t *with = run_campaign(machine, campaign);
        json_t *without = run_campaign(machine, text_of("%s  snapshots: false\n", campaign));

        assert_true(json_array_size(with) > 1);
        if (!json_equal(with, without)) {
            fail_msg("on %s:\n%s", machine, campaign);
        }
    }
}

TEST(so_does_a_cut_in_a_write_and_so_does_a_trial_alone_in_a_new_process)
{
    for (const char *const *machine = fault_machines; *machine; machine++) {
        const char *campaign = STORES "  inject: {kind: power_cut, at: writes, cuts: 7}\n";
        json_t *without = run_campaign(*machine, text_of("%s  snapshots: false\n", campaign));
        json_t *with = run_campaign(*machine, campaign);

        assert_true(json_equal(with, without));
        for (size_t i = 1; i < json_array_size(with); i += 3) {
            output_of("coldcell test s.yaml --trial %zu --json r.json || [ $? = 1 ]", i + 1);
            assert_true(json_equal(json_at(read_json("r.json"), "scenarios/0/points/0/trials/0"),
                                   json_array_get(with, i)));
        }
    }
}

/* What a trial came to, and what its fault was but for the moment. */
static char *outcome_of(json_t *trial)
{
    const char *what = fault_text(trial, "what");
    g_autofree char *records = json_dumps(json_at(trial, "records"), 0);

    return g_strdup_printf("%.*s %s %s %lld", (int)strcspn(what, ","), what,
                           fault_text(trial, "class"), records,
                           json_integer_value(json_at(trial, "instructions")));
}

/* Adds each trial's weight, times `sign`, under its outcome. */
static void weigh(GHashTable *weights, json_t *trials, int sign)
{
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_t *trial = json_array_get(trials, i);
        char *outcome = outcome_of(trial);
        const int weight = GPOINTER_TO_INT(g_hash_table_lookup(weights, outcome)) +
                           sign * (int)json_integer_value(json_at(trial, "fault/stands_for"));

        g_hash_table_replace(weights, outcome, GINT_TO_POINTER(weight));
    }
}

TEST(a_pruned_campaign_has_each_outcome_as_often_as_the_exhaustive_one)
{
    static const char *const kinds[] = {"flip", "set", "clear"};
    GRand *random = test_random();

    for (uint32_t round = 0; round < 6; round++) {
        const char *machine = fault_machines[round % 3];
        const char *campaign = text_of(
            DOES("w") "faults:\n  hang_after: 3000\n  inject:\n"
                      "  - {kind: %s, register: %s, bits: %d, during: work}\n"
                      "  - {kind: %s, memory: words+%d, size: 1, bits: %d, during: work}\n"
                      "  - {kind: flip, register: r3, bits: 1, during: work, lasts: forever}\n",
            round < 3 ? "flip" : PICK(kinds),
            round % 3 == 2 ? "[r1, r3, r9, r11, r13, r17, r19]" : "all",
            g_rand_int_range(random, 0, 32), PICK(kinds), g_rand_int_range(random, 0, 32),
            g_rand_int_range(random, 0, 8));
        json_t *pruned = run_campaign(machine, campaign);
        json_t *all = run_campaign(machine, text_of("%s  prune: false\n", campaign));
        g_autoptr(GHashTable) weights =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        GHashTableIter each;
        void *outcome = NULL;
        void *weight = NULL;

        assert_true(json_array_size(pruned) < json_array_size(all) * 2 / 3);
        assert_true(count_class(all, "wrong_output") > 0);
        for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
            assert_int_equal(count_class(pruned, classes[i]), count_class(all, classes[i]));
        }
        weigh(weights, pruned, 1);
        weigh(weights, all, -1);
        g_hash_table_iter_init(&each, weights);
        while (g_hash_table_iter_next(&each, &outcome, &weight)) {
            if (weight) {
                fail_msg("on %s, '%s' differs:\n%s", machine, (const char *)outcome, campaign);
            }
        }
    }
}

TEST(an_instruction_reads_no_register_that_pruning_takes_it_not_to)
{
    for (uint32_t i = 0; i < 2; i++) {
        const char *out =
            output_of("'" BUILD_FOLDER "/tests/engines/footprints' %s 20000", fault_machines[i]);

        assert_string_equal(text_of("%.13s", out), "overwriting: ");
        assert_true(g_ascii_strtoull(out + strlen("overwriting: "), NULL, 10) > 2000);
    }
}

static size_t count_with(json_t *trials, const char *text)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(trials); i++) {
        count += strstr(fault_text(json_array_get(trials, i), "what"), text) != NULL;
    }
    return count;
}

TEST(one_trial_stands_for_all_bits_and_hits_of_a_register_that_is_overwritten)
{
    static const char *const machines[] = {"m3", "hifive1b"};
    static const char *const registers[] = {"[r2, r3, lr]", "[a4, a5, ra]"};

    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        const char *campaign = text_of(DOES("c") "faults:\n  inject: {kind: flip, register: %s, "
                                                 "bits: 0..2, during: count_to_ten}\n",
                                       registers[i]);
        json_t *pruned = run_campaign(machines[i], campaign);
        json_t *all = run_campaign(machines[i], text_of("%s  prune: false\n", campaign));

        for (size_t k = 0; k < G_N_ELEMENTS(classes); k++) {
            assert_int_equal(count_class(pruned, classes[k]), count_class(all, classes[k]));
        }
        /* Otherwise each site would have a trial for each bit. */
        assert_true(count_with(pruned, "bits 0x1 ") > count_with(pruned, "bits 0x2 "));
    }
}

static void assert_same_without_snapshots(const char *scenario, const char *flags)
{
    for (uint32_t i = 0; i < 2; i++) {
        write_file("s.yaml", text_of("%s  snapshots: %s\n", scenario, i ? "true" : "false"));
        output_of("coldcell test s.yaml --jobs 1 %s --json %u.json || [ $? = 1 ]", flags, i);
    }
    assert_true(json_array_size(json_at(read_json("1.json"), "scenarios/0/points/0/trials")) > 20);
    if (!json_equal(json_at(read_json("0.json"), "scenarios/0/points/0/trials"),
                    json_at(read_json("1.json"), "scenarios/0/points/0/trials"))) {
        fail_msg("with '%s':\n%s", flags, scenario);
    }
}

/* Neighbouring faults often lead to the same state, long before the guest has answered. */
TEST(a_trial_that_meets_an_earlier_one_ends_as_it_would_by_itself)
{
    static const char *const faults[] = {
        "{kind: skip, during: work}",
        "{kind: flip, register: [r2, r3], bits: [0, 9], during: work}",
        "{kind: set, memory: words+4, size: 1, bits: 1, during: work}",
        "{kind: skip, in: sort, hit: 3, then: {kind: skip, after: 0..3}}",
        /* For a long while, these differ only in RAM, or only in a register. */
        "{kind: flip, memory: words, size: 1, in: churn, hit: 1}",
        "{kind: flip, register: all, bits: 1..2, in: churn, hit: 1}",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        assert_same_without_snapshots(
            text_of("coldcell: 1\nmachine: %s\nfirmware: '" BUILD_FOLDER
                    "/tests/faults/%s-faulted.elf'\nsetup: [expect: 'stored .*\\n']\n"
                    "steps: [send: %c, {expect: '(?<t>.+);', within: 20ms}, record: {t: t}]\n"
                    "faults:\n  goal: '^0+;'\n  inject: %s\n",
                    fault_machines[i % 2], fault_machines[i % 2],
                    strstr(faults[i], "churn") ? 'b' : 'w', faults[i]),
            "");
    }
}

/* Without snapshots, the golden run goes an instruction at a time. */
TEST(a_survey_by_blocks_finds_the_same_moments_around_exceptions)
{
    static const char *const engines[] = {"--engine qemu", "--engine unicorn"};

    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        assert_same_without_snapshots(
            "coldcell: 1\nmachine: m3\nfirmware: '" BUILD_FOLDER "/tests/guests/probe.elf'\n"
            "setup: [expect: ready]\n"
            "steps: [call: fault_from_running_off_the_end, call: base_after_half_an_ldrd,\n"
            "        call: {function: fault_from_unaligned_load, args: [0x208]}]\n"
            "faults:\n  inject: {kind: clear, register: [r0, r3, pc], bits: 26}\n",
            engines[i]);
        assert_same_without_snapshots(
            "coldcell: 1\nmachine: m3\nfirmware: '" BUILD_FOLDER "/tests/faults/m3-faulted.elf'\n"
            "setup: [expect: 'stored .*\\n', send: w, run_to: work]\nsteps: [run_to: finished]\n"
            "faults:\n  inject: [skip, {kind: clear, memory: ticks, size: 1, bits: 0}]\n",
            engines[i]);
    }
}

/* Its first fault, and with `is_whole` the rest too. */
static const char *name_of(json_t *trial, bool is_whole)
{
    const char *what = fault_text(trial, "what");

    return text_of("%lld %.*s", json_integer_value(json_at(trial, "fault/address")),
                   (int)(is_whole ? strlen(what) : strcspn(what, ";")), what);
}

static int64_t fault_number(json_t *trial, const char *field)
{
    return json_integer_value(json_object_get(json_at(trial, "fault"), field));
}

/* The pairs that a trial stands for come just before it. */
TEST(pairs_are_pruned_only_if_the_second_comes_too_late_or_the_first_succeeds_alone)
{
    static const char *const campaign =
        "steps: [send: c, run_to: finished, {expect: ;, within: 20ms}]\n"
        "faults:\n  goal: '0B;'\n  inject: {kind: flip, register: r3, bits: 0, in: count_to_ten, "
        "hit: 9..10, then: {kind: skip, after: %s}}\n%s";
    static const char *const spans[] = {"0..15", "100000..100015"};
    json_t *singles = NULL;
    int64_t left_out = 0;
    int64_t too_late = 0;

    for (size_t i = G_N_ELEMENTS(spans); i-- > 0;) {
        json_t *all = run_campaign("m3", text_of(campaign, spans[i], "  prune: false\n"));
        json_t *pruned = run_campaign("m3", text_of(campaign, spans[i], ""));
        size_t next = 0;

        singles = singles ? singles : all;
        for (size_t k = 0; k < json_array_size(pruned); k++) {
            json_t *trial = json_array_get(pruned, k);
            const int64_t stands_for = fault_number(trial, "stands_for");
            size_t own = next;

            if (fault_number(trial, "left_out")) {
                assert_string_equal(fault_text(json_array_get(singles, next), "class"), "goal");
                assert_string_equal(fault_text(trial, "class"), "goal");
            }
            left_out += fault_number(trial, "left_out");
            too_late += stands_for - 1;
            next += (size_t)(fault_number(trial, "left_out") + stands_for);
            while (!g_str_equal(name_of(trial, true), name_of(json_array_get(all, own), true))) {
                assert_true(++own < next);
            }
            for (size_t same = own + 1 - (size_t)stands_for; same <= own; same++) {
                json_t *other = json_array_get(all, same);

                assert_string_equal(name_of(trial, false), name_of(other, false));
                assert_string_equal(fault_text(trial, "class"), fault_text(other, "class"));
                assert_true(json_equal(json_at(trial, "virtual_ns"), json_at(other, "virtual_ns")));
            }
        }
        assert_int_equal(next, json_array_size(all));
    }
    assert_true(left_out > 0 && too_late > 0);
    assert_contains(shell("coldcell test s.yaml").out,
                    text_of("besides %lld whose first succeeds alone", (long long)left_out));
}
