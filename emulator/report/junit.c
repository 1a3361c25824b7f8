/* A test suite for each scenario, and a test case for each point of its sweep and for each source
 * line that its faults strike. */
#include <inttypes.h>

#include "emulator/report/faults.h"

enum { FAILURES_LISTED = 10 };

typedef struct {
    Report report;
    GString *cases; /* a suite's counts come before them */
    GString *failures;
    char *first_failure;
    FaultTally *faults; /* of this point */
    uint32_t tests, failed, errors, skipped;
} Junit;

static void G_GNUC_PRINTF(2, 3) append_escaped(GString *text, const char *format, ...)
{
    g_autofree char *escaped = NULL;
    va_list arguments;

    va_start(arguments, format);
    escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(text, escaped);
}

static void begin(Report *report)
{
    (void)fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"coldcell\">\n",
                report->out);
}

static void trial_ends(Observer *self, const Point *point, uint64_t number,
                       const TrialResult *result)
{
    Junit *junit = (Junit *)self;
    g_autofree char *failure = NULL;

    fault_tally_add(&junit->faults, number, result);
    if (result->status == TRIAL_PASSED ||
        counts_total(&point->counts) - point->counts.trials[TRIAL_PASSED] > FAILURES_LISTED) {
        return;
    }
    failure = describe_failure(&junit->report, point, number, result, "");
    g_string_append(junit->failures, failure);
    if (!junit->first_failure) {
        junit->first_failure = g_strdup_printf("expected %s; seen: %s", result->failure.expected,
                                               result->failure.seen);
    }
}

static void add_line_cases(Junit *junit, const Point *point, const char *where)
{
    g_autoptr(GPtrArray) lines = fault_tally_lines(junit->faults);

    for (guint i = 0; i < lines->len; i++) {
        const FaultGroup *line = lines->pdata[i];
        g_autofree char *name = describe_line(&line->place);
        g_autofree char *text = describe_group(line);

        junit->tests++;
        append_escaped(junit->cases, "    <testcase classname=\"%s.%s\" name=\"%s%s%s\">\n",
                       point->run->title, *line->place.function ? line->place.function : "unnamed",
                       where, *where ? ": " : "", name);
        if (line->failed) {
            g_autofree char *replay =
                describe_replay(&junit->report, point->run->scenario, line->first_failed);

            junit->failed++;
            append_escaped(junit->cases, "      <failure message=\"%s\">%s</failure>\n", text,
                           replay);
        } else {
            append_escaped(junit->cases, "      <system-out>%s</system-out>\n", text);
        }
        g_string_append(junit->cases, "    </testcase>\n");
    }
}

static void point_ends(Observer *self, const Point *point)
{
    Junit *junit = (Junit *)self;
    const Counts *counts = &point->counts;
    const uint64_t not_passed = counts_total(counts) - counts->trials[TRIAL_PASSED];
    g_autofree char *where = describe_point(point);
    g_autofree char *requirement = point->requirement ? describe_requirement(point) : g_strdup("");
    g_autofree char *message =
        not_passed ? g_strdup_printf("%" PRIu64 " of %" PRIu64 " trials did not pass: %s",
                                     not_passed, counts_total(counts), junit->first_failure)
                   : g_strdup(requirement);
    const char *element = counts_errors(counts) ? "error" : "failure";

    junit->tests++;
    append_escaped(junit->cases, "    <testcase classname=\"%s\" name=\"%s\">\n", point->run->title,
                   *where ? where : point->run->title);
    if (counts_status(counts) != COLDCELL_OK) {
        *(counts_errors(counts) ? &junit->errors : &junit->failed) += 1;
        append_escaped(junit->cases, "      <%s message=\"%s\">%s%s</%s>\n", element, message,
                       junit->failures->str, requirement, element);
    } else if (counts->undecided || point->count == 0) {
        junit->skipped++;
        append_escaped(junit->cases, "      <skipped message=\"%s\"/>\n",
                       point->count ? message : "no trial in this shard");
    } else if (*requirement) {
        append_escaped(junit->cases, "      <system-out>%s</system-out>\n", requirement);
    }
    g_string_append(junit->cases, "    </testcase>\n");
    if (junit->faults) {
        add_line_cases(junit, point, where);
    }
    g_clear_pointer(&junit->faults, fault_tally_free);
    g_string_truncate(junit->failures, 0);
    g_clear_pointer(&junit->first_failure, g_free);
}

static void scenario_ends(Observer *self, const ScenarioRun *run)
{
    Junit *junit = (Junit *)self;
    g_autoptr(GString) suite = g_string_new(NULL);

    append_escaped(
        suite,
        "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n",
        run->title, junit->tests, junit->failed, junit->errors, junit->skipped);
    g_string_append(suite, junit->cases->str);
    for (guint i = 0; i < run->log->len; i++) {
        append_escaped(suite, i ? "%s\n" : "    <system-err>%s\n",
                       (const char *)run->log->pdata[i]);
    }
    (void)fprintf(junit->report.out, "%s%s  </testsuite>\n", suite->str,
                  run->log->len ? "</system-err>\n" : "");
    g_string_truncate(junit->cases, 0);
    junit->tests = junit->failed = junit->errors = junit->skipped = 0;
}

static void end(Report *report)
{
    (void)fputs("</testsuites>\n", report->out);
}

static void clear(Report *report)
{
    Junit *junit = (Junit *)report;

    g_string_free(junit->cases, TRUE);
    g_string_free(junit->failures, TRUE);
    g_free(junit->first_failure);
    g_clear_pointer(&junit->faults, fault_tally_free);
}

Report *report_junit(void)
{
    Junit *junit = g_new0(Junit, 1);

    junit->report.observer = (Observer){NULL, NULL, trial_ends, point_ends, scenario_ends};
    junit->report.begin = begin;
    junit->report.end = end;
    junit->report.clear = clear;
    junit->cases = g_string_new(NULL);
    junit->failures = g_string_new(NULL);
    return &junit->report;
}
