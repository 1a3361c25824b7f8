/* Shards, merged, are the whole run. */
#include "emulator/result/result.h"
#include "emulator/util/document.h"
#include "tests/support/program.h"

#define RECIPES SOURCE_FOLDER "/docs/recipes"

/* Every type of record, a series, reals that 12 digits do not hold, and some failures. */
static const char varied[] =
    "parameters: {limit: 200}\n"
    "sweep: {chip: 1..2, cut: [2ms, 1s]}\n"
    "trials: 7\n"
    "steps:\n"
    "- power_cycle: ${cut}\n"
    "- read: {at: 0x2000c000, size: 64, into: ram}\n"
    "- expect: '(?<word>rea)dy'\n"
    "- record: {ram: ram, word: word, digits: hex(ram), weight: 1e9 + hw(ram) / 3, odd: 'ram[0] % "
    "2 == 1'}\n"
    "- record: {huge: 0xffffffffffffffff, for_merge: 'true'}\n"
    "- repeat: {times: 2, steps: [{record: {series: 'ram[1]'}}]}\n"
    "- assert: sha256(ram)[0] < ${limit}\n"
    "require: mean(weight - 1e9) > 0.1 and distinct(ram) > 1 and entropy(digits) > 1";

static void run_shards(uint32_t shards, const char *flags)
{
    output_of("rm -f shard-*; for i in $(seq %u); do coldcell test %s --jobs 1 --shard $i/%u "
              "--json shard-$i.json || [ $? = 1 ] || exit; done",
              shards, flags, shards);
}

static void assert_refused(const char *files, const char *why)
{
    Ran ran;

    write_file("all.json", "earlier");
    ran = shell("coldcell merge %s --json all.json", files);
    assert_status(ran, 2);
    assert_contains(ran.err, why);
    assert_string_equal(read_file("all.json", NULL), "earlier");
}

TEST(every_report_of_a_merge_is_that_of_the_whole_run)
{
    static const char reports[] = "--json r.json --junit r.xml --csv r.csv --html r.html; "
                                  "echo status $?; cat r.json r.xml r.csv r.html; rm r.*";
    static const struct {
        uint32_t shards;
        const char *flags;
    } runs[] = {{1, "s.yaml"},
                {3, "s.yaml other.yaml --set limit=150 --seed 5"},
                {4, "s.yaml --trials 2 --firmware probe.elf"},
                {9, "s.yaml --set chip=2"}};

    write_scenario("probe.elf", "steps:\n- expect: ready");
    output_of("mv s.yaml other.yaml");
    write_scenario("probe.elf", varied);
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        const char *whole = output_of("coldcell test %s %s", runs[i].flags, reports);

        assert_contains(whole, "status 1");
        assert_contains(whole, "--trial ");
        run_shards(runs[i].shards, runs[i].flags);
        read_json("shard-1.json");
        assert_string_equal(whole, output_of("mkdir -p away; cd away; coldcell merge "
                                             "$(ls -r ../shard-*.json) %s",
                                             reports));
    }
}

TEST(more_shards_merge_than_files_may_be_open)
{
    write_scenario("probe.elf", "trials: 3\nsteps:\n- run: 1us");
    run_shards(40, "s.yaml");
    assert_string_equal(output_of("coldcell test s.yaml --json -"),
                        output_of("ulimit -n 16; coldcell merge shard-* --json -"));
}

TEST(require_is_judged_over_all_shards)
{
    Ran ran;

    write_scenario("probe.elf", "parameters: {least: 0.9}\ntrials: 30\nsteps:\n"
                                "- record: {held: 'true'}\nrequire: rate(held) > ${least}");
    run_shards(3, "s.yaml");
    assert_contains(read_file("shard-1.json", NULL), "\"verdict\": \"undecided\"");
    assert_contains(output_of("coldcell merge shard-*"), ": met; rate(held) = 30/30");
    run_shards(3, "s.yaml --set least=0.95");
    assert_contains(read_file("shard-1.json", NULL), "\"verdict\": \"undecided\"");
    ran = shell("coldcell merge shard-*");
    assert_status(ran, 1);
    assert_contains(ran.out, "require is unmet at 1 point");
}

TEST(missing_doubled_and_mismatched_shards_are_refused)
{
    static const char *const others[][2] = {
        {"s.yaml --seed 2", "another seed"},
        {"s.yaml --trials 1", "other flags"},
        {"s.yaml --firmware seeds.elf", "other firmware"},
        {"edited.yaml", "other scenarios"},
    };

    write_scenario("probe.elf", "trials: 6\nsteps:\n- run: 1ms");
    output_of("sed s/1ms/2ms/ s.yaml >edited.yaml; coldcell test s.yaml --json whole.json; "
              "coldcell test s.yaml --shard 2/3 --json third.json");
    run_shards(4, "s.yaml");
    assert_refused("", "name the JSON file of each shard");
    assert_refused("shard-[134].json", "shard 2/4 is missing");
    assert_refused("shard-2.json", "shards 1/4, 3/4, 4/4 are missing");
    assert_refused("shard-* shard-3.json", "shard 3/4 is given twice");
    assert_refused("shard-[134].json third.json", "third.json is one of 3 shards");
    assert_refused("whole.json", "whole.json: not a shard");
    assert_refused("s.yaml", "s.yaml: not a result");
    assert_refused("absent.json", "absent.json: No such file");
    assert_contains(shell("coldcell merge --json third.json shard-*").err, "third.json is a shard");
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        output_of("coldcell test %s --shard 2/4 --json odd.json", others[i][0]);
        assert_refused("shard-[134].json odd.json", others[i][1]);
    }
    output_of("coldcell merge shard-*");
}

TEST(a_changed_input_file_is_a_mismatch_but_another_folder_is_not)
{
    static const char second[] = "cd there; coldcell test $PWD/s.yaml --shard 2/2 --json ../b.json";

    write_scenario("probe.elf", "sram: cells.bin\ntrials: 2\nsteps:\n- run: 1ms");
    output_of(
        "head -c 65536 /dev/zero >cells.bin; mkdir there; cp probe.elf cells.bin there; "
        "sed 's/$/\\r/' s.yaml >there/s.yaml; coldcell test s.yaml --shard 1/2 --json a.json; "
        "(%s); coldcell merge a.json b.json",
        second);
    assert_string_equal(output_of("coldcell test s.yaml --shard 2/2 --json -"),
                        read_file("b.json", NULL));
    output_of("(echo; head -c 65535 /dev/zero) >there/cells.bin; %s", second);
    assert_refused("a.json b.json", "other input file");
}

TEST(a_merged_replay_command_names_no_folder_of_the_shards_host)
{
    write_scenario("probe.elf", "parameters: {in: a, out: b}\nsteps:\n- assert: 1 == 2");
    assert_contains(
        shell("mkdir d; cp probe.elf d; coldcell test $PWD/s.yaml --firmware $PWD/d/probe.elf "
              "--set in=$PWD/d/a --set 'out=/else/where/b c' --shard 1/1 --json a.json >&2; "
              "coldcell merge a.json")
            .out,
        " test s.yaml --firmware d/probe.elf --set in=d/a --set 'out=b c' --trial 1\n");
}

static const Failure sample = {7, "step", "this", "that", "cpu", &(GPtrArray){0}, &(GPtrArray){0}};

TEST(rows_that_an_older_table_lacked_are_empty_and_those_of_a_newer_one_are_refused)
{
    const Field older[] = {failure_fields[0], failure_fields[1], FIELDS_END(Failure)};
    GByteArray *message = scratch(g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    Failure *taken = NULL;
    Reader reader;

    result_put(message, older, &sample);
    result_put(message, failure_fields, &sample);
    reader = (Reader){.at = message->data, .left = message->len};
    taken = result_take(&reader, failure_fields);
    assert_false(reader.failed);
    assert_int_equal(taken->line, 7);
    assert_string_equal(taken->step, "step");
    assert_string_equal(taken->expected, "");
    assert_int_equal(taken->console->len, 0);
    result_free(failure_fields, taken);
    result_free(older, result_take(&reader, older));
    assert_true(reader.failed);
}

TEST(a_trial_that_is_cut_short_anywhere_is_an_error_and_never_a_pass)
{
    TrialResult *sent = scratch(result_new(trial_result_fields), (GDestroyNotify)trial_result_free);
    GByteArray *message = scratch(g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);

    records_add(sent->records, 0, value_real(0.1));
    trial_result_put(message, sent);
    for (size_t size = 0; size <= message->len; size++) {
        TrialResult *taken = trial_result_take(&(Reader){.at = message->data, .left = size});

        assert_int_equal(taken->status, size < message->len ? TRIAL_CRASHED : TRIAL_PASSED);
        trial_result_free(taken);
    }
}

TEST(an_escape_code_anywhere_in_a_trial_is_found)
{
    TrialResult *trial = scratch(trial_result_crashed("why"), (GDestroyNotify)trial_result_free);

    assert_true(result_is_printable(trial_result_fields, trial));
    *trial->failure->seen = '\033';
    assert_false(result_is_printable(trial_result_fields, trial));
    *trial->failure->seen = 'w';
    g_ptr_array_add(trial->log, g_strdup("\033[2J"));
    assert_false(result_is_printable(trial_result_fields, trial));
}

TEST(a_shard_may_be_saved_anew_but_not_changed)
{
    const char *whole = NULL;
    size_t size = 0;
    char *shard = NULL;

    write_scenario("probe.elf", "trials: 6\nsteps:\n- run: 1ms");
    whole = output_of("coldcell test s.yaml --json -");
    run_shards(2, "s.yaml");
    assert_string_equal(
        whole, output_of("(printf '\\xef\\xbb\\xbf\\n'; sed 's/$/\\r/; s/, /,\\n\\t/g' "
                         "shard-2.json) | coldcell merge shard-1.json /dev/stdin --json -"));
    output_of("grep -v '\"trial\": 4' shard-2.json >bad.json");
    assert_refused("shard-1.json bad.json", "bad.json: damaged, or changed");
    shard = read_file("shard-2.json", &size);
    for (uint32_t round = 0; round < 20; round++) {
        /* The last few bytes hold nothing. */
        const int32_t at = g_rand_int_range(test_random(), 0, (int32_t)size - 10);
        const char before = shard[at];

        write_bytes("bad.json", shard, (size_t)at);
        assert_refused("shard-1.json bad.json", "bad.json: ");
        shard[at] = before == 'x' ? 'y' : 'x';
        write_bytes("bad.json", shard, size);
        shard[at] = before;
        assert_refused("shard-1.json bad.json", "bad.json: ");
    }
}

TEST(a_crash_in_a_shard_is_an_error_of_the_merge)
{
    Ran ran;

    write_scenario("probe.elf", "trials: 4\nsteps:\n- expect: ready");
    write_file("coldcell-worker-qemu-arm", "#!/bin/sh\nmkdir once 2>/dev/null && kill -KILL $$\n"
                                           "exec '" BUILD_FOLDER "/coldcell-worker-qemu-arm'\n");
    ran = shell(
        "chmod +x coldcell-worker-*; for i in 2 1; do COLDCELL_BUNDLE=$PWD coldcell test "
        "s.yaml --jobs 1 --shard $i/2 --json $i.json; done >&2; coldcell merge 1.json 2.json");
    assert_status(ran, 3);
    assert_contains(ran.out, "trial 2: could not be run");
    assert_contains(ran.out, "the worker died of signal 9");
    assert_contains(ran.out, "3 of 4 trials passed, 1 could not be run");
}

TEST(one_job_two_jobs_and_four_shards_under_gnu_parallel_agree)
{
    const char *one = NULL;
    Ran ran;

    write_scenario("probe.elf", varied);
    one = shell("coldcell test s.yaml --jobs 1 --json -").out;
    assert_contains(one, "\"trial\": 28");
    assert_string_equal(one, shell("coldcell test s.yaml --jobs 2 --json -").out);
    ran = shell("HOME=$PWD '" RECIPES "/parallel.sh' 4 'the shards' s.yaml");
    assert_status(ran, 1);
    assert_string_equal(one, read_file("the shards/all.json", NULL));
}

static const char *script_of(const Document *pipeline, const char *job)
{
    return node_find(node_find(pipeline->root, job), "script")->text->str;
}

TEST(the_scripts_of_the_ci_matrix_give_the_whole_run)
{
    g_autoptr(Document) pipeline =
        document_parse("ci", read_file(RECIPES "/gitlab-shards.yml", NULL), NULL);
    Ran ran;

    write_scenario("probe.elf", varied);
    for (uint32_t node = 1; node <= 4; node++) {
        output_of("SCENARIOS=s.yaml CI_NODE_INDEX=%u CI_NODE_TOTAL=4; %s", node,
                  script_of(pipeline, "shard"));
    }
    ran = shell("%s", script_of(pipeline, "merge"));
    assert_status(ran, 1);
    assert_string_equal(shell("coldcell test s.yaml --json -").out, read_file("all.json", NULL));
}
