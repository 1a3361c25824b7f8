#include "emulator/audit/first_scenario.h"

#include <inttypes.h>

#include "emulator/audit/drafting.h"
#include "emulator/audit/survey.h"
#include "emulator/util/error.h"
#include "emulator/util/yaml_writer.h"

/* A boot may go straight to standby, and print only when it wakes. */
enum { BOOTS_TO_HEAR = 2 };

static const struct {
    const char *what, *steps;
} starts[] = {
    {"a cold boot", "  - power_cycle: 10s\n"},
    {"a soft reset, which leaves RAM as it was", "  - reset: pin\n"},
    {"a short, cold power cut, which leaves most of it", "  - temperature: -40C\n"
                                                         "  - power_cycle: 1ms\n"},
};

/* A reset loop takes three boots to show. The first start has the longest look. */
enum { BOOTS_TO_STAY_UP = 4, LATER_UP_MS = 200 };

#define GOES_DOWN "the firmware does not stay up for %" PRIu64 " ms"

typedef struct {
    ColdcellOptions *options;
    const char *enroller;
    GPtrArray *notes;
    bool took_advice;
    char *ready; /* a pattern, or NULL */
    uint64_t up_ms;
    GString *steps;
    bool fails;
} Start;

static void on_log(void *context, const char *line)
{
    g_autoptr(GRegex) advice =
        g_regex_new("give --option (console|crystal)=(\\w+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Start *start = context;

    if (g_regex_match(advice, line, 0, &match)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);

        if (!settings_get(start->options->overrides->options, parts[1])) {
            coldcell_options_set(start->options, parts[1], parts[2]);
            g_ptr_array_add(start->notes, g_strdup_printf("going by what the firmware does, the %s "
                                                          "is %s",
                                                          parts[1], parts[2]));
            start->took_advice = true;
        }
    }
}

static bool listen_once(Start *start, GError **error)
{
    g_autofree char *enrolment =
        drafting_enrolment(start->options->overrides, start->enroller, NULL);
    g_auto(Workbench) bench = {0};

    start->took_advice = false;
    g_clear_pointer(&start->ready, g_free);
    if (!workbench_open(&bench, start->options, error) ||
        (enrolment && !workbench_step(&bench, error, "%s  - power_cycle: 10s\n", enrolment))) {
        return false;
    }
    coldcell_on_log(bench.board, on_log, start);
    for (uint32_t boot = 0; boot < BOOTS_TO_HEAR && !start->ready; boot++) {
        ColdcellStats before = {0};
        ColdcellStats after = {0};

        coldcell_stats(bench.board, &before);
        start->ready = survey_hear_ready(&bench);
        coldcell_stats(bench.board, &after);
        if (bench.boot_has_ended) {
            start->up_ms = MAX(start->up_ms, (after.nanoseconds - before.nanoseconds) / 1000000 *
                                                 BOOTS_TO_STAY_UP);
        }
    }
    return true;
}

static char *spell(const Start *start, const char *steps, const char *folder)
{
    g_autofree char *enrolment =
        drafting_enrolment(start->options->overrides, start->enroller, folder);
    GString *text = drafting_start("scenario");

    g_string_append(text, "coldcell: 1\nname: It starts, whatever RAM holds\n");
    drafting_put_board(text, start->options->overrides, folder);
    if (!settings_get(start->options->overrides->options, "chip")) {
        g_string_append(text, "sweep: {chip: 1..3}\n");
    }
    g_string_append_printf(text, "%s%strials: 3\nsteps:\n%s", enrolment ? "setup:\n" : "",
                           enrolment ? enrolment : "", steps);
    return g_string_free(text, FALSE);
}

static bool passes_with(const Start *start, const char *more)
{
    g_autofree char *steps = g_strconcat(start->steps->str, more, NULL);
    g_autofree char *text = spell(start, steps, NULL);
    g_autoptr(ScratchPath) path = scratch_path_new(text, NULL);
    g_autoptr(ColdcellOptions) none = coldcell_options_new();

    return path && coldcell_test(path, none, 0, NULL) == COLDCELL_OK;
}

static char *spell_start(const Start *start, size_t which, const char *expect)
{
    return g_strdup_printf("%s%s  - run: %" PRIu64
                           "ms  # fails on a fault, a reset loop or a spin\n",
                           starts[which].steps, expect, which ? LATER_UP_MS : start->up_ms);
}

/* Firmware may have other things to say after some starts, but it must stay up after each. */
static bool add_start(Start *start, size_t which, const char *expect)
{
    g_autofree char *whole = spell_start(start, which, expect);
    g_autofree char *silent = spell_start(start, which, "");
    g_autofree char *comment = g_strconcat("  #", expect + !!*expect, NULL);
    g_autofree char *commented = spell_start(start, which, comment);
    const bool holds = passes_with(start, whole);
    const bool stays_up = holds || (*expect && passes_with(start, silent));

    g_string_append_printf(start->steps, "  # After %s:\n%s", starts[which].what,
                           holds || !stays_up ? whole : commented);
    if (!holds && stays_up) {
        g_ptr_array_add(start->notes,
                        g_strdup_printf("the firmware does not print as usual after %s; the "
                                        "scenario has that check as a comment",
                                        starts[which].what));
    }
    return stays_up;
}

/* Says why a firmware cannot even stay up. */
static bool explain(const Start *start, GError **error)
{
    g_auto(Workbench) bench = {0};

    if (workbench_open(&bench, start->options, error) &&
        workbench_step(&bench, error, "run: %" PRIu64 "ms", start->up_ms)) {
        return cannot_run(
            error, GOES_DOWN " on every chip; `coldcell run` with --chip 2 or 3 may show why",
            start->up_ms);
    }
    return error_within(error, GOES_DOWN ": ", start->up_ms);
}

static bool add_steps(Start *start, GError **error)
{
    g_autofree char *pattern = start->ready ? yaml_quote(start->ready) : NULL;
    g_autofree char *expect = pattern ? g_strdup_printf("  - expect: %s\n", pattern) : g_strdup("");

    if (!add_start(start, 0, expect)) {
        return explain(start, error);
    }
    if (!pattern) {
        g_ptr_array_add(
            start->notes,
            g_strdup("it prints no line, so the scenario only checks that it stays up"));
    }
    for (size_t i = 1; i < G_N_ELEMENTS(starts) && !start->fails; i++) {
        start->fails = !add_start(start, i, expect);
        if (start->fails) {
            g_ptr_array_add(start->notes,
                            g_strdup_printf("the firmware does not stay up after %s, so the "
                                            "scenario fails; run it to see why",
                                            starts[i].what));
        }
    }
    return true;
}

char *first_scenario(ColdcellOptions *options, const char *enroller, const char *folder,
                     GPtrArray *notes, bool *fails, GError **error)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    Start start = {options,
                   enroller,
                   notes,
                   .took_advice = true,
                   .up_ms = UINT64_C(1000) * WORKBENCH_UP_SECONDS,
                   .steps = steps};
    bool is_sound = true;

    while (is_sound && start.took_advice) {
        is_sound = listen_once(&start, error);
    }
    is_sound = is_sound && add_steps(&start, error);
    g_free(start.ready);
    *fails = start.fails;
    return is_sound ? spell(&start, steps->str, folder) : NULL;
}
