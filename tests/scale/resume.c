/* An interrupted campaign goes on where it stopped. */
#include <stdlib.h>

#include "tests/support/program.h"

enum { TRIALS = 200 };

/* Small points make small batches, so the workers cannot run ahead to the end. */
static const char scenario[] = "sweep: {chip: 1..25}\ntrials: 8\nsteps:\n"
                               "- read: {at: 0x2000c000, size: 2KiB, into: ram}\n"
                               "- record: {ram: ram}\n"
                               "require: distinct(ram) > 1";

/* Its CSV fills a pipe that is read only in part, so the signal always comes in mid-run. */
static Ran interrupt(const char *signal, const char *flags)
{
    return shell("rm -f pipe; mkfifo pipe; set -m; coldcell test s.yaml --csv pipe %s >&2 & "
                 "exec 3<pipe; head -n 20 <&3 >seen.csv; kill -%s $!; cat <&3 >>seen.csv; wait $!",
                 flags, signal);
}

/* With no worker that lives, only what was kept can pass. */
static long count_kept(const char *flags)
{
    write_file("coldcell-worker-qemu-arm", "#!/bin/sh\nexit 1\n");
    return strtol(output_of("chmod +x coldcell-worker-*; COLDCELL_BUNDLE=$PWD coldcell test s.yaml "
                            "%s --csv - | grep -c ,passed, || true",
                            flags),
                  NULL, 10);
}

TEST(ctrl_c_loses_no_finished_trial_and_the_same_command_finishes_the_run)
{
    const char *whole = NULL;
    long kept = 0;
    Ran ran;

    write_scenario("probe.elf", scenario);
    whole = output_of("coldcell test s.yaml --json -");
    ran = interrupt("INT", "--jobs 3 --json r.json");
    assert_status(ran, 3);
    assert_string_equal(output_of("ls r.*"), "r.json.resume\n");
    kept = count_kept("--resume r.json.resume");
    assert_in_range(kept, strtol(output_of("grep -c ,passed, seen.csv"), NULL, 10), TRIALS - 1);
    assert_contains(ran.err, text_of("%ld finished trials are kept", kept));

    ran = shell("coldcell test s.yaml --jobs 2 --json r.json");
    assert_status(ran, 0);
    assert_contains(ran.err, text_of("resuming: %ld finished trials", kept));
    assert_string_equal(whole, read_file("r.json", NULL));
    assert_string_equal(output_of("ls r.*"), "r.json\n");
}

TEST(a_shard_survives_being_stopped_killed_and_cut_short)
{
    const char *whole = NULL;
    long kept = 0;

    write_scenario("probe.elf", scenario);
    whole = output_of("coldcell test s.yaml --shard 2/2 --json -");
    interrupt("KILL", "--jobs 1 --shard 2/2 --resume kept");
    kept = count_kept("--shard 2/2 --resume kept");
    assert_in_range(kept, 10, TRIALS / 2 - 1);
    output_of("truncate -s -100 kept");
    assert_int_equal(count_kept("--shard 2/2 --resume kept"), kept - 1);
    interrupt("TERM", "--jobs 2 --shard 2/2 --resume kept");
    assert_in_range(count_kept("--shard 2/2 --resume kept"), kept - 1, TRIALS / 2);
    assert_string_equal(whole,
                        output_of("coldcell test s.yaml --shard 2/2 --resume kept --json -"));
}

TEST(a_killed_worker_costs_one_trial_which_the_next_run_tries_again)
{
    static const char command[] = "chmod +x coldcell-worker-*; COLDCELL_BUNDLE=$PWD "
                                  "coldcell test s.yaml --jobs 1 --json r.json";
    Ran ran;

    write_scenario("probe.elf", scenario);
    write_file("coldcell-worker-qemu-arm",
               "#!/bin/sh\necho $$ >worker\nexec '" BUILD_FOLDER "/coldcell-worker-qemu-arm'\n");
    ran = shell("mkfifo pipe; %s --csv pipe & exec 3<pipe; head -n 20 <&3 >/dev/null; "
                "kill -KILL $(cat worker); cat <&3 >/dev/null; wait $!",
                command);
    assert_status(ran, 3);
    assert_contains(ran.out, "the worker died of signal 9");
    assert_contains(ran.out, "199 of 200 trials passed, 1 could not be run");
    ran = shell("%s", command);
    assert_status(ran, 0);
    assert_contains(ran.err, "resuming: 199 finished trials");
    assert_string_equal(output_of("coldcell test s.yaml --json -"), read_file("r.json", NULL));
}

TEST(a_checkpoint_serves_only_the_run_that_made_it)
{
    static const char *const refused[][2] = {
        {"--resume r.json.resume --seed 2", "it is from a run with another seed"},
        {"--resume r.json.resume --shard 1/2", "another --shard"},
        {"--resume r.json.resume --firmware seeds.elf", "other firmware"},
        {"--resume s.yaml", "s.yaml is the name of an input"},
        {"--resume absent/file", "cannot be written"},
        {"--resume x.json --json x.json", "a file of its own"},
    };
    const char *before = NULL;
    Ran ran;

    write_scenario("probe.elf", scenario);
    interrupt("INT", "--json r.json");
    before = output_of("ls; cksum r.json.resume s.yaml");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        ran = shell("coldcell test s.yaml %s", refused[i][0]);
        assert_status(ran, 2);
        assert_contains(ran.err, refused[i][1]);
    }
    assert_contains(shell("flock r.json.resume coldcell test s.yaml --resume r.json.resume").err,
                    "another run is using it");
    assert_string_equal(before, output_of("ls; cksum r.json.resume s.yaml"));

    output_of("coldcell test s.yaml --seed 2 --json r.json");
    assert_string_equal(output_of("coldcell test s.yaml --seed 2 --json -"),
                        read_file("r.json", NULL));
}

TEST(the_checkpoint_stays_if_the_only_copy_of_the_results_was_lost)
{
    write_scenario("probe.elf", "trials: 3\nsteps:\n- run: 1us");
    assert_contains(shell("coldcell test s.yaml --resume kept >/dev/full").err,
                    "3 finished trials are kept");
    assert_contains(shell("coldcell test s.yaml --resume kept").err, "resuming: 3");
    assert_false(g_file_test("kept", G_FILE_TEST_EXISTS));
}
