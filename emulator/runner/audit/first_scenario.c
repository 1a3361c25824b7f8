#include "emulator/runner/audit/first_scenario.h"

#include "emulator/core/error.h"
#include "emulator/runner/audit/drafting.h"
#include "emulator/runner/audit/survey.h"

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

/* Long enough for a spin on a register to be cut short. */
#define UP_SECONDS "2"
#define STAYS_UP "  - run: " UP_SECONDS "s  # fails on a lock-up or a crash\n"
#define GOES_DOWN "the firmware does not stay up for " UP_SECONDS " s"

typedef struct {
    ColdcellOptions *options;
    const char *enroller;
    GPtrArray *notes;
    bool took_advice;
    char *ready; /* a pattern, or NULL */
    GString *steps;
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
        start->ready = survey_hear_ready(&bench);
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

static bool add_start(Start *start, size_t which, const char *check)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    bool holds = false;

    g_string_printf(steps, "%s%s", starts[which].steps, check);
    holds = passes_with(start, steps->str);
    if (!holds) {
        g_string_replace(steps, "\n  - ", "\n  # - ", 0);
        g_string_insert(steps, 2, "# ");
        g_ptr_array_add(start->notes,
                        g_strdup_printf("the firmware does not start as usual after %s; the "
                                        "scenario has those steps as a comment",
                                        starts[which].what));
    }
    g_string_append_printf(start->steps, "  # After %s%s\n%s", starts[which].what,
                           holds ? ":" : ", this failed; take the #s away to see why:", steps->str);
    return holds;
}

/* Says why a firmware cannot even stay up. */
static bool explain(const Start *start, GError **error)
{
    g_auto(Workbench) bench = {0};

    if (workbench_open(&bench, start->options, error) && workbench_step(&bench, error, STAYS_UP)) {
        return cannot_run(error, GOES_DOWN
                          " on every chip; `coldcell run` with --chip 2 or 3 may show why");
    }
    return error_within(error, GOES_DOWN ": ");
}

static bool add_steps(Start *start, GError **error)
{
    g_autofree char *pattern = start->ready ? yaml_quote(start->ready) : NULL;
    g_autofree char *expect = pattern ? g_strdup_printf("  - expect: %s\n", pattern) : NULL;
    const char *check = expect;

    if (!expect || !add_start(start, 0, expect)) {
        check = STAYS_UP;
        if (!add_start(start, 0, check)) {
            return explain(start, error);
        }
        g_ptr_array_add(start->notes, g_strdup("it prints no line that every boot shares, so the "
                                               "scenario only checks that it stays up"));
    }
    for (size_t i = 1; i < G_N_ELEMENTS(starts); i++) {
        add_start(start, i, check);
    }
    return true;
}

char *first_scenario(ColdcellOptions *options, const char *enroller, const char *folder,
                     GPtrArray *notes, GError **error)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    Start start = {options, enroller, notes, .took_advice = true, .steps = steps};
    bool is_sound = true;

    while (is_sound && start.took_advice) {
        is_sound = listen_once(&start, error);
    }
    is_sound = is_sound && add_steps(&start, error);
    g_free(start.ready);
    return is_sound ? spell(&start, steps->str, folder) : NULL;
}
