/* A test suite for each scenario, and a test case for each point of its sweep and for each source
 * line at which faults are injected. */
#include <inttypes.h>

#include "emulator/report/faults.h"

enum { FAILURES_LISTED = 10 };

typedef struct {
    Report report;
    GString *cases; /* a suite's counts come before them */
    GString *failures;
    char *first_failure;
    FaultTally *faults; /* of this point */
    GHashTable *uses;   /* of each name so far */
    char *suite;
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

/* CI services show only one of the cases that share a class and a name. */
static char *unique_name(Junit *junit, const char *class, const char *name)
{
    g_autofree char *key = g_strconcat(class, "\n", name, NULL);
    const guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(junit->uses, key)) + 1;
    g_autofree char *numbered = g_strdup_printf("%s (%u)", name, uses);

    g_hash_table_insert(junit->uses, g_steal_pointer(&key), GUINT_TO_POINTER(uses));
    return uses == 1 ? g_strdup(name) : unique_name(junit, class, numbered);
}

static void open_case(Junit *junit, const char *class, const char *name)
{
    g_autofree char *unique = unique_name(junit, class, name);

    junit->tests++;
    append_escaped(junit->cases, "    <testcase classname=\"%s\" name=\"%s\">\n", class, unique);
}

static void scenario_starts(CampaignListener *self, const ScenarioResult *scenario)
{
    Junit *junit = (Junit *)self;

    g_free(junit->suite);
    junit->suite = unique_name(junit, "\n", scenario->title);
}

static void run_starts(CampaignListener *self, G_GNUC_UNUSED const RunResult *run)
{
    (void)fputs(JUNIT_START, ((Report *)self)->out);
}

static void trial_ends(CampaignListener *self, const PointResult *point, const TrialResult *trial)
{
    Junit *junit = (Junit *)self;
    g_autofree char *failure = NULL;

    fault_tally_add(&junit->faults, trial);
    if (trial->status == TRIAL_PASSED ||
        counts_total(&point->counts) - point->counts.trials[TRIAL_PASSED] > FAILURES_LISTED) {
        return;
    }
    failure = describe_failure(point, trial, "");
    g_string_append(junit->failures, failure);
    if (!junit->first_failure) {
        junit->first_failure = g_strdup_printf("expected %s; seen: %s", trial->failure->expected,
                                               trial->failure->seen);
    }
}

static void add_line_cases(Junit *junit, const PointResult *point, const char *where)
{
    g_autoptr(GPtrArray) lines = fault_tally_lines(junit->faults);

    for (guint i = 0; i < lines->len; i++) {
        const FaultGroup *line = lines->pdata[i];
        g_autofree char *place = describe_line(&line->place);
        g_autofree char *name = g_strconcat(where, *where ? ": " : "", place, NULL);
        g_autofree char *class = g_strconcat(
            junit->suite, ".", *line->place.function ? line->place.function : "unnamed", NULL);
        g_autofree char *text = describe_group(line);

        open_case(junit, class, name);
        if (line->failed) {
            g_autofree char *replay = replay_command(point->scenario, line->first_failed);

            junit->failed++;
            append_escaped(junit->cases, "      <failure message=\"%s\">%s</failure>\n", text,
                           replay);
        } else if (point->counts.cut_short) {
            junit->skipped++;
            append_escaped(junit->cases, "      <skipped message=\"%s\"/>\n", text);
        } else {
            append_escaped(junit->cases, "      <system-out>%s</system-out>\n", text);
        }
        g_string_append(junit->cases, "    </testcase>\n");
    }
}

static char *describe_outcome(const Junit *junit, const Counts *counts, const char *requirement)
{
    const uint64_t not_passed = counts_total(counts) - counts->trials[TRIAL_PASSED];

    if (counts->failed_golden_runs) {
        return g_strconcat(GOLDEN_RUN_FAILED ": ", junit->first_failure, NULL);
    }
    if (not_passed) {
        return g_strdup_printf("%" PRIu64 " of %" PRIu64 " trials did not pass: %s", not_passed,
                               counts_total(counts), junit->first_failure);
    }
    return (counts->cut_short || counts->unreached) && !counts->unmet ? describe_counts(counts)
                                                                      : g_strdup(requirement);
}

static void point_ends(CampaignListener *self, const PointResult *point)
{
    Junit *junit = (Junit *)self;
    const Counts *counts = &point->counts;
    g_autofree char *where = describe_point(point);
    g_autofree char *requirement = *point->requirement ? describe_requirement(point) : g_strdup("");
    g_autofree char *message = describe_outcome(junit, counts, requirement);
    const char *element = counts_errors(counts) ? "error" : "failure";

    open_case(junit, junit->suite, *where ? where : junit->suite);
    if (counts_status(counts) != COLDCELL_OK) {
        *(counts_errors(counts) ? &junit->errors : &junit->failed) += 1;
        append_escaped(junit->cases, "      <%s message=\"%s\">%s%s</%s>\n", element, message,
                       junit->failures->str, requirement, element);
    } else if (counts->undecided || point->selected == 0) {
        junit->skipped++;
        append_escaped(junit->cases, "      <skipped message=\"%s\"/>\n",
                       point->selected ? message : "no trial in this shard");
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

static void scenario_ends(CampaignListener *self, const ScenarioResult *scenario)
{
    Junit *junit = (Junit *)self;
    g_autoptr(GString) suite = g_string_new(NULL);

    append_escaped(
        suite,
        "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n",
        junit->suite, junit->tests, junit->failed, junit->errors, junit->skipped);
    g_string_append(suite, junit->cases->str);
    for (guint i = 0; i < scenario->log->len; i++) {
        append_escaped(suite, i ? "%s\n" : "    <system-err>%s\n",
                       (const char *)scenario->log->pdata[i]);
    }
    (void)fprintf(junit->report.out, "%s%s  </testsuite>\n", suite->str,
                  scenario->log->len ? "</system-err>\n" : "");
    g_string_truncate(junit->cases, 0);
    junit->tests = junit->failed = junit->errors = junit->skipped = 0;
}

static void run_ends(CampaignListener *self, G_GNUC_UNUSED const RunResult *run)
{
    (void)fputs("</testsuites>\n", ((Report *)self)->out);
}

static void clear(Report *report)
{
    Junit *junit = (Junit *)report;

    g_string_free(junit->cases, TRUE);
    g_string_free(junit->failures, TRUE);
    g_free(junit->first_failure);
    g_free(junit->suite);
    g_hash_table_unref(junit->uses);
    g_clear_pointer(&junit->faults, fault_tally_free);
}

Report *report_junit(FILE *out)
{
    Junit *junit = g_new0(Junit, 1);

    junit->report = (Report){{.run_starts = run_starts,
                              .scenario_starts = scenario_starts,
                              .trial_ends = trial_ends,
                              .point_ends = point_ends,
                              .scenario_ends = scenario_ends,
                              .run_ends = run_ends},
                             out,
                             clear};
    junit->cases = g_string_new(NULL);
    junit->failures = g_string_new(NULL);
    junit->uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return &junit->report;
}
