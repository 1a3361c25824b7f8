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
