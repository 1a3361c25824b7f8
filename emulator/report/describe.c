/* Wording that several reports share. */
#include <inttypes.h>

#include "emulator/report/faults.h"
#include "emulator/util/quantity.h"

const char *counts_word(const Counts *counts)
{
    if (counts_errors(counts)) {
        return "error";
    }
    if (counts_status(counts) != COLDCELL_OK) {
        return "failed";
    }
    return counts->undecided || counts_total(counts) == 0 ? "undecided" : "passed";
}

const char *trial_word(TrialStatus status)
{
    static const char *const words[] = {"passed", "failed", "error", "error"};

    return words[status];
}

const char *verdict_word(Verdict verdict)
{
    static const char *const words[] = {"met", "unmet", "undecided"};

    return words[verdict];
}

char *describe_counts(const Counts *counts)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%" PRIu64 " of %" PRIu64 " trial%s passed", counts->trials[TRIAL_PASSED],
                    counts_total(counts), counts_total(counts) == 1 ? "" : "s");
    if (counts_errors(counts)) {
        g_string_append_printf(text, ", %" PRIu64 " could not be run", counts_errors(counts));
    }
    if (counts->failed_golden_runs) {
        g_string_append(text, "; " GOLDEN_RUN_FAILED);
    }
    if (counts->cut_short) {
        g_string_append(text, "; --trials has left faults untried");
    }
    return g_string_free(text, FALSE);
}

char *describe_campaign(const Campaign *campaign)
{
    const Counts *counts = &campaign->counts;
    const guint scenarios = campaign->runs->len;
    g_autofree char *trials = describe_counts(counts);
    GString *text = g_string_new(NULL);
    guint alike = 0;

    for (guint i = 0; i < scenarios; i++) {
        const ScenarioRun *run = campaign->runs->pdata[i];

        alike += g_str_equal(counts_word(&run->counts), counts_word(counts));
    }
    if (alike < scenarios) {
        g_string_printf(text, "%u of ", alike);
    }
    g_string_append_printf(text, "%u scenario%s %s: %s", scenarios, scenarios == 1 ? "" : "s",
                           counts_errors(counts) ? "with errors" : counts_word(counts), trials);
    if (counts->unmet) {
        g_string_append_printf(text, "; require is unmet at %" PRIu64 " point%s", counts->unmet,
                               counts->unmet == 1 ? "" : "s");
    }
    return g_string_free(text, FALSE);
}

char *describe_point(const Point *point)
{
    const Scenario *scenario = point->run->scenario;
    g_autoptr(GString) text = g_string_new(NULL);

    for (uint32_t axis = 0; axis < scenario->axes->len; axis++) {
        g_string_append_printf(text, "%s%s=%s", axis ? " " : "",
                               g_array_index(scenario->axes, Axis, axis).key->text->str,
                               scenario_axis_value(scenario, axis, point->index));
    }
    return text_printable(text->str, text->len);
}

char *describe_requirement(const Point *point)
{
    g_autofree char *source = g_strchomp(g_strdup(point->plan->requirement_text));
    g_autofree char *shown = text_shown(source);

    return g_strdup_printf("require %s: %s; %s", shown, verdict_word(point->verdict),
                           point->evidence);
}

char *describe_replay(const Report *report, const Scenario *scenario, uint64_t number)
{
    const StateFolder *state = report->campaign->state;
    g_autoptr(Overrides) overrides = overrides_copy(scenario->overrides);
    g_autofree char *program = shell_word(report->program);
    g_autofree char *path = shell_word(scenario->document->path);
    g_autofree char *folder = state ? shell_word(state->path) : NULL;
    g_autofree char *flags = NULL;
    g_autofree char *command = NULL;

    /* A --set that was meant for another scenario of the campaign would now be refused. */
    for (guint i = overrides->parameters->len; i > 0; i -= 2) {
        const char *name = overrides->parameters->pdata[i - 2];

        if (!scenario_has_setting(scenario, name, &(Spelling){.wrong = name})) {
            g_ptr_array_remove_range(overrides->parameters, i - 2, 2);
        }
    }
    flags = overrides_spell(overrides);
    command = g_strdup_printf("%s test %s%s%s%s --trial %" PRIu64, program, path, flags,
                              folder ? " --state " : "", folder ? folder : "", number);
    return text_shown(command);
}

char *describe_failure(const Report *report, const Point *point, uint64_t number,
                       const TrialResult *result, const char *indent)
{
    const Scenario *scenario = point->run->scenario;
    const Failure *failure = &result->failure;
    g_autofree char *path = text_shown(scenario->document->path);
    g_autofree char *replay = describe_replay(report, scenario, number);
    g_autofree char *where = describe_point(point);
    GString *text = g_string_new(NULL);

    g_string_append_printf(text, "%s%s:%u: trial %" PRIu64 "%s%s%s: %s%s%s, at %s\n", indent, path,
                           failure->line, number, *where ? " (" : "", where, *where ? ")" : "",
                           failure->step, *failure->step ? " " : "",
                           result->status == TRIAL_FAILED ? "failed" : "could not be run",
                           format_duration(result->time).text);
    if (result->fault) {
        g_autofree char *fault = describe_fault(result->fault);

        g_string_append_printf(text, "%s  fault:    %s\n", indent, fault);
    }
    if (trial_is_failed_golden_run(result)) {
        g_string_append_printf(text, "%s  fault:    none; no fault was tried\n", indent);
    }
    g_string_append_printf(text, "%s  expected: %s\n", indent, failure->expected);
    g_string_append_printf(text, "%s  seen:     %s\n", indent, failure->seen);
    g_string_append_printf(text, "%s  CPU:      %s\n", indent, failure->cpu);
    for (guint i = 0; i < result->log->len; i++) {
        g_string_append_printf(text, "%s  %-9s %s\n", indent,
                               i ? "" : "log:", (const char *)result->log->pdata[i]);
    }
    for (guint i = 0; i < failure->console->len; i++) {
        g_string_append_printf(text, "%s  %-9s | %s\n", indent,
                               i ? "" : "console:", (const char *)failure->console->pdata[i]);
    }
    if (failure->console->len == 0) {
        g_string_append_printf(text, "%s  console:  nothing\n", indent);
    }
    g_string_append_printf(text, "%s  replay:   %s\n", indent, replay);
    return g_string_free(text, FALSE);
}
