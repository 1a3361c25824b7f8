/* What a hand-in cannot do to its teacher, and the marks that come of a folder. */
#include "tests/support/program.h"

#define SOLUTION SOURCE_FOLDER "/scenarios/labs/solutions/soft-reset.yaml"
#define ANSWERED "  - set: {answer: \"'00'\"}\n"

static const char *hand_in(const char *keys, const char *steps, const char *flags)
{
    Ran ran;

    write_file("in.yaml", text_of("coldcell: 1\nbase: soft-reset\n%ssteps:\n%s", keys, steps));
    ran = shell("coldcell grade in.yaml --seed 1 %s", flags);
    assert_status(ran, 1);
    assert_lacks(ran.out, "teacher's own");
    assert_lacks(ran.err, "teacher's own");
    return ran.out;
}

TEST(a_folder_gives_a_row_for_each_file_and_the_same_rows_again)
{
    const char *command = "coldcell grade in --lab soft-reset --seed 7 --chips 2 --csv marks.csv";
    const char *marks = NULL;

    output_of("mkdir in; cp '" SOLUTION "' in/a.yaml; echo 'steps: [' >in/c.yaml; "
              "sed 's/reset: pin/run: 1ms/' in/a.yaml >in/b.yaml; "
              "sed 's/$/\\r/;1s/^/\\xef\\xbb\\xbf/' in/a.yaml >in/d.YML");
    assert_contains(shell("%s", command).out, "2 of 4 passed");
    marks = read_file("marks.csv", NULL);
    assert_contains(marks, "file,lab,mark,chips_passed,chips,seed,reason\r\n"
                           "in/a.yaml,soft-reset,passed,2,2,7,\r\n"
                           "in/b.yaml,soft-reset,failed,0,2,7,");
    assert_contains(marks, "in/c.yaml,soft-reset,refused,0,2,7,");
    assert_contains(marks, "in/d.YML,soft-reset,passed,2,2,7,");
    assert_int_equal(shell("%s", command).status, 1);
    assert_string_equal(read_file("marks.csv", NULL), marks);
}

TEST(a_file_name_is_no_formula_and_no_escape_code)
{
    const Ran ran =
        shell("cp '" SOLUTION "' $'=1+1\\e[2J.yaml'; coldcell grade =* --chips 1 --csv m.csv");

    assert_status(ran, 0);
    assert_lacks(ran.out, "\033");
    assert_lacks(read_file("m.csv", NULL), "\n=");
    assert_lacks(read_file("m.csv", NULL), "\n\"=");
}

TEST(without_a_seed_each_run_has_other_chips)
{
    const char *command = "coldcell grade '" SOLUTION "' --chips 1";

    assert_string_not_equal(output_of("%s", command), output_of("%s", command));
}

TEST(only_the_steps_are_taken)
{
    write_file("private", "teacher's own");
    assert_contains(hand_in("firmware: private\nprofile: private\ntarget: private\nstate: made\n"
                            "parameters: {secret: 1}\nsetup: [set: {flag: \"'00'\"}]\n"
                            "exercise: {goal: x, allows: [], check: [assert: true]}\n",
                            "  - set: {answer: 'noise(1, 16)'}\n", ""),
                    "the check expected");
    assert_false(g_file_test("made", G_FILE_TEST_EXISTS));
}

TEST(no_step_names_a_file_or_is_the_oracle_however_it_is_wrapped)
{
    static const char *const steps[] = {
        "flash: private",
        "repeat: {times: 1, steps: [flash: private]}",
        "if: {that: true, steps: [run: 1ms], else: [read: {at: code, into: x}]}",
        "read: {at: code, via: oracle, into: x}",
        "read: {at: code, via: debug, into: x}",
        "write: {at: code, word: 0}",
        "reset: software",
        "call: {function: main}",
    };

    write_file("private", "teacher's own");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        assert_contains(hand_in("", text_of("  - %s\n" ANSWERED, steps[i]), ""), "does not allow");
    }
}

TEST(the_labs_variables_and_parameters_are_out_of_reach)
{
    assert_contains(hand_in("", "  - set: {answer: flag}\n", ""), "refused");
    assert_contains(hand_in("", "  - set: {answer: 'noise(${secret}, 16)'}\n", ""), "refused");
    assert_contains(hand_in("", "  - set: {flag: \"fill('00', 16)\", answer: flag}\n", ""),
                    "the check expected");
}

TEST(a_base_or_a_link_does_not_lead_to_the_teachers_files)
{
    Ran ran;

    write_file("private.yaml", "teacher's own: [");
    write_file("based.yaml", "coldcell: 1\nbase: ./private.yaml\nsteps:\n" ANSWERED);
    ran = shell("ln -s '" SOLUTION "' link.yaml; mkfifo pipe.yaml; "
                "coldcell grade based.yaml link.yaml pipe.yaml");
    assert_contains(ran.out, "refused  based.yaml:2:");
    assert_contains(ran.out, "link.yaml: a hand-in is a plain file");
    assert_contains(ran.out, "pipe.yaml: a hand-in is a plain file");
    assert_lacks(ran.out, "teacher's own");
}

TEST(a_hand_in_that_would_never_end_is_stopped)
{
    assert_contains(
        hand_in("", "  - repeat: {times: 100000000, steps: [reset: pin, run: 1s]}\n" ANSWERED,
                "--seconds 1"),
        "stopped: a chip gets 1 s");
}

TEST(a_cut_is_no_shorter_than_the_lab_allows)
{
    assert_contains(hand_in("", "  - power_cycle: 1ms\n" ANSWERED, "--lab cold-cut"),
                    "lasts for 10ms at least");
    assert_contains(
        hand_in("", "  - supply: 0V\n  - supply: 3.3V\n" ANSWERED, "--lab undervolting"),
        "at least");
}

TEST(a_teachers_own_exercise_is_used_and_its_mistakes_are_not_the_students)
{
    const char *exercise = "coldcell: 1\nmachine: m3\nfirmware: seeds.elf\nexercise:\n"
                           "  goal: Say 0.\n  answer: a number\n  allows: [%s]\n"
                           "  check: [assert: answer == 0]\n";
    Ran ran;

    write_file("in.yaml", "steps: [set: {answer: 0}]\n");
    write_file("own.yaml", text_of(exercise, "send"));
    assert_contains(output_of("coldcell grade in.yaml --lab own.yaml"), "1 of 1 passed");
    write_file("own.yaml", text_of(exercise, "flash"));
    ran = shell("coldcell grade in.yaml --lab own.yaml");
    assert_status(ran, 2);
    assert_contains(ran.err, "own.yaml:7:");
}
