/* coldcell run */
#include <inttypes.h>

#include "emulator/cli/cli.h"
#include "emulator/cli/console.h"
#include "emulator/cli/recording.h"
#include "emulator/client/board.h"
#include "emulator/client/state_folder.h"
#include "emulator/sim/pattern.h"

enum { SLICE_US = 10000 };

typedef struct {
    VTime time, off, think;
    uint64_t boots, power_cycles;
    const char *until;
    bool until_exit, wants_stats, has_runner, is_real_time;
    const char *gdb_port, *control;
    GPtrArray *serials, *steps;
    RecordingFiles recording;
} RunFlags;

static const Field run_flags[] = {
    FIELD("time", field_duration, RunFlags, time, "Stop after this much virtual time",
          .example = "10s"),
    FIELD("boots", field_count, RunFlags, boots,
          "Stop when the Nth boot ends, in a reset or in standby", .least = 1, .most = INT64_MAX),
    FIELD("until", field_text, RunFlags, until,
          "Stop once the console matches; exit 1 if another limit comes first", .example = "REGEX"),
    FIELD("until-exit", field_truth, RunFlags, until_exit,
          "Exit 1 unless the guest exits by semihosting before another limit comes"),
    FIELD("power-cycles", field_count, RunFlags, power_cycles,
          "Run N times, with the power off in between", .initial = "1", .least = 1,
          .most = INT64_MAX),
    FIELD("off", field_duration, RunFlags, off, "How long the power is off", .initial = "1s"),
    FIELD("stats", field_truth, RunFlags, wants_stats,
          "Print instructions, boots, and virtual and host time"),
    FIELD("step", field_texts, RunFlags, steps,
          "Run a scenario step first, as in 'pin: {PC13: high}'; may be repeated",
          .flags = FIELD_SEVERAL, .example = "YAML"),
    FIELD("serial", field_texts, RunFlags, serials,
          "Put the console or a named port on stdio, pty, tcp:PORT or none; may be repeated",
          .flags = FIELD_SEVERAL, .example = "[NAME=]WHERE"),
    FIELD("real-time", field_truth, RunFlags, is_real_time,
          "Keep pace with the wall clock, as on a terminal"),
    FIELD("runner", field_truth, RunFlags, has_runner,
          "Run ahead while the program at the console waits, and stop while it thinks"),
    FIELD("think", field_duration, RunFlags, think,
          "The least host time that a runner gets to answer what the guest prints",
          .initial = "20ms"),
    FIELD("control", field_text, RunFlags, control,
          "Take steps from `coldcell step` on this Unix socket", .example = "SOCKET"),
    FIELD("gdb", field_text, RunFlags, gdb_port,
          "Wait for GDB on this loopback port; 0 picks a free one", .example = "PORT"),
    FLAGS_OF(recording_flags, RunFlags, recording),
    STATE_FLAG,
    {0},
};

static bool has_limit(const RunFlags *run)
{
    return run->time || run->boots || run->until || run->until_exit;
}

static bool check_pattern(const char *source, GError **error)
{
    Pattern *pattern = source ? pattern_new(source, error) : NULL;

    if (pattern) {
        pattern_free(pattern);
    }
    return !source || !*error || error_within(error, "--until: ");
}

static bool check_has_firmware(const ColdcellOptions *options, GError **error)
{
    g_autoptr(StateFolder) stored = NULL;

    if (options->overrides->firmware->len) {
        return true;
    }
    if (!options->state) {
        return bad_input(error, "name a firmware file, or a --state that holds one");
    }
    stored = state_folder_open(options->state, STATE_TO_READ, error);
    return stored != NULL;
}

static bool prepare(Invocation *call, RunFlags *run, GError **error)
{
    for (char **file = call->operands; *file; file++) {
        coldcell_options_add_firmware(call->options, *file);
    }
    return (!cli_is_given(call, "time") || vtime_to_ns(run->time) ||
            bad_input(error, "--time must be more than zero")) &&
           (!cli_is_given(call, "off") || cli_is_given(call, "power-cycles") ||
            bad_input(error, "--off is the time between power cycles; give --power-cycles too")) &&
           (!cli_is_given(call, "think") || run->has_runner ||
            bad_input(error, "--think is the time for a runner's answer; give --runner too")) &&
           (!run->is_real_time || (!has_limit(run) && !run->has_runner) ||
            bad_input(error,
                      "--real-time goes with no limit, such as --time, and not with --runner")) &&
           (!run->until || !run->until_exit ||
            bad_input(error, "give --until or --until-exit, not both")) &&
           check_pattern(run->until, error) && recording_prepare(&run->recording, error) &&
           (run->gdb_port || run->control || check_has_firmware(call->options, error));
}

static ColdcellStatus run_in_real_time(Coldcell *board, ColdcellStop *stop)
{
    ColdcellStatus status = COLDCELL_OK;
    int64_t due = g_get_monotonic_time();

    do {
        const int64_t now = g_get_monotonic_time();

        if (due > now) {
            g_usleep((gulong)(due - now));
        }
        due = MAX(due, now - G_USEC_PER_SEC) +
              SLICE_US; /* after a pause, it does not race to catch up */
        status = coldcell_run_slice(board, UINT64_C(1000) * SLICE_US, stop);
    } while (status == COLDCELL_OK && *stop == COLDCELL_STOP_TIME);
    return status;
}

static bool check_stop(const RunFlags *run, const Console *console, ColdcellStop stop,
                       GError **error)
{
    static const char *const reasons[] = {
        [COLDCELL_STOP_TIME] = "the time was up",
        [COLDCELL_STOP_BOOTS] = "the last boot ended",
        [COLDCELL_STOP_IDLE] = "the guest went idle, with nothing to wake it",
        [COLDCELL_STOP_EXIT] = "the guest exited",
        [COLDCELL_STOP_HALTED] = "the debugger halted the board",
    };

    if (stop == COLDCELL_STOP_INTERRUPTED) {
        return !has_limit(run) || (console->was_killed && !run->until && !run->until_exit) ||
               cannot_run(error, "interrupted");
    }
    if (run->until && stop != COLDCELL_STOP_MATCH) {
        return check_failed(error, "%s before the console matched '%s'", reasons[stop], run->until);
    }
    if (run->until_exit && stop != COLDCELL_STOP_EXIT) {
        return check_failed(error, "%s before the guest exited", reasons[stop]);
    }
    if (stop == COLDCELL_STOP_IDLE) {
        cli_say("note: %s", reasons[stop]);
    }
    return true;
}

static void run_cycles(const Console *console, const RunFlags *run, GError **error)
{
    const bool is_real_time = !has_limit(run) && !run->has_runner &&
                              (run->is_real_time || console_is_live(console) || console->control);
    Coldcell *board = console->board;
    ColdcellStop stop = COLDCELL_STOP_TIME;

    for (uint64_t cycle = 0; cycle < run->power_cycles && stop != COLDCELL_STOP_INTERRUPTED;
         cycle++) {
        if ((cycle > 0 &&
             !client_succeeded(coldcell_power_cycle(board, vtime_to_ns(run->off)), error)) ||
            !client_succeeded(is_real_time ? run_in_real_time(board, &stop)
                                           : coldcell_run(board, vtime_to_ns(run->time), run->boots,
                                                          run->until, &stop),
                              error) ||
            !check_stop(run, console, stop, error) ||
            (stop == COLDCELL_STOP_INTERRUPTED && !console->was_killed &&
             !client_succeeded(coldcell_check_health(board), error))) {
            return;
        }
    }
}

static void print_stats(Coldcell *board, int64_t started_us)
{
    const char *counters = NULL;
    ColdcellStats stats;

    if (coldcell_stats(board, &stats) == COLDCELL_OK &&
        coldcell_counters(board, &counters) == COLDCELL_OK) {
        g_auto(GStrv) lines = g_strsplit(counters, "\n", -1);

        cli_say("%" PRIu64 " instructions, %" PRIu64
                " boots, %.6f s virtual time, %.6f s host time",
                stats.instructions, stats.boots, (double)stats.nanoseconds / 1e9,
                (double)(g_get_monotonic_time() - started_us) / 1e6);
        for (char **line = lines; *line && **line; line++) {
            cli_say("%s", *line);
        }
    }
}

/* They are printed even if the run has failed, as they may be why. */
static void print_findings(Coldcell *board, GError **error)
{
    const char *text = NULL;
    size_t count = 0;

    if (coldcell_findings(board, &count, &text) == COLDCELL_OK && count > 0) {
        (void)fputs(text, stderr);
        if (!*error) {
            error_raise(error, ERROR_CHECK_FAILED, "%zu finding%s", count, count == 1 ? "" : "s");
        }
    }
}

static bool open_ports(Console *console, RunFlags *run, uint16_t *gdb_port, GError **error)
{
    if (!console_open(console, run->serials, error)) {
        return error_within(error, "--serial: ");
    }
    console->has_runner = run->has_runner;
    console->think_us = (int64_t)(vtime_to_ns(run->think) / 1000);
    console->control = run->control ? control_listen(run->control, error) : NULL;
    if (run->control && !console->control) {
        return error_within(error, "--control: ");
    }
    console->gdb = run->gdb_port ? gdb_listen(run->gdb_port, gdb_port, error) : NULL;
    return run->gdb_port && !console->gdb ? error_within(error, "--gdb: ")
                                          : recording_open(&run->recording, error);
}

static bool run_first_steps(Coldcell *board, const GPtrArray *steps, GError **error)
{
    for (guint i = 0; steps && i < steps->len; i++) {
        if (!client_succeeded(coldcell_step(board, steps->pdata[i]), error)) {
            return error_within(error, "--step '%s': ", (const char *)steps->pdata[i]);
        }
    }
    return true;
}

static void run_board(Console *console, const ColdcellOptions *options, RunFlags *run,
                      uint16_t gdb_port, GError **error)
{
    if (recording_is_wanted(&run->recording) &&
        !client_record(console->board, &run->recording.recorder, error)) {
        return;
    }
    if (console->gdb) {
        cli_say("waiting for GDB on 127.0.0.1:%u", gdb_port);
    }
    console_begin(console);
    if (console->control && !console->gdb && !run->steps && !options->overrides->firmware->len &&
        !options->state) {
        console_wait_for_step(console);
    }
    if (run_first_steps(console->board, run->steps, error)) {
        run_cycles(console, run, error);
    }
}

static ColdcellStatus run_firmware(Invocation *call, GError **error)
{
    const int64_t started_us = g_get_monotonic_time();
    RunFlags *run = call->flags;
    Coldcell *board = NULL;
    Console console = {0};
    uint16_t gdb_port = 0;
    bool is_kept = true;

    call->options->ignores_sram = true;
    if (prepare(call, run, error) && open_ports(&console, run, &gdb_port, error) &&
        client_succeeded(coldcell_open(call->options, &board), error) &&
        (console_attach(&console, board, error) || error_within(error, "--serial: "))) {
        cli_catch_interrupts();
        coldcell_set_interrupt_flag(board, &cli_interrupted);
        run_board(&console, call->options, run, gdb_port, error);
        print_findings(board, error);
        if (run->wants_stats) {
            print_stats(board, started_us);
        }
    }
    if (*error && (*error)->code == ERROR_BAD_INPUT) {
        coldcell_discard(board);
    } else if (coldcell_close(board) != COLDCELL_OK) {
        cli_say("the state is not saved: %s", coldcell_error());
        is_kept = false;
    }
    if (!*error) {
        recording_commit(&run->recording, error);
    }
    is_kept &= recording_close(&run->recording, !*error || (*error)->code != ERROR_BAD_INPUT);
    console_close(&console);
    if (console.gdb) {
        gdb_close(console.gdb, *error ? (ColdcellStatus)(*error)->code : COLDCELL_OK);
    }
    return is_kept ? COLDCELL_OK : COLDCELL_CANNOT_RUN;
}

const Command command_run = {
    .name = "run",
    .summary = "Boot firmware, with its console on stdin and stdout",
    .operands = "FIRMWARE...",
    .description =
        "Boots firmware (ELF, Intel HEX, S-record, UF2, DFU, or raw as FILE[@ADDRESS]). Its\n"
        "console is on stdin and stdout; everything else goes to stderr.",
    .examples =
        "coldcell run app.elf --boots 3\n"
        "coldcell run app.elf --until 'seed;\\w+' --power-cycles 5 --off 1ms --temperature -40C",
    COMMAND_FLAGS(run_flags, RunFlags),
    .option_groups = BIT(OPTIONS_BOARD) | BIT(OPTIONS_HEALTH) | BIT(OPTIONS_FEATURES),
    .run = run_firmware,
};
