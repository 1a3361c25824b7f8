/* docs/reports.md has the fields. The outer lists are written by hand, so that trials can stream.
 */
#include <string.h>

#include "emulator/report/faults.h"
#include "emulator/report/json_values.h"
#include "emulator/report/report.h"

typedef struct {
    Report report;
    bool list_is_empty;
} Json;

/* Each of these takes the object. */
static void open_list(Json *json, json_t *head, const char *name, const char *indent)
{
    (void)fprintf(json->report.out, "%s%s{", json->list_is_empty ? "" : ",", indent);
    json_dumpf(head, json->report.out, JSON_STYLE | JSON_EMBED);
    (void)fprintf(json->report.out, ", \"%s\": [", name);
    json->list_is_empty = true;
    json_decref(head);
}

static void end_list(Json *json, json_t *tail, const char *indent)
{
    (void)fprintf(json->report.out, "%s], ", indent);
    json_dumpf(tail, json->report.out, JSON_STYLE | JSON_EMBED);
    json->list_is_empty = false;
    json_decref(tail);
}

static void close_list(Json *json, json_t *tail, const char *indent)
{
    end_list(json, tail, indent);
    (void)fputc('}', json->report.out);
}

static json_t *json_counts(const Counts *counts)
{
    return json_pack("{s:s, s:I, s:I, s:I}", "status", counts_word(counts), "passed",
                     (json_int_t)counts->trials[TRIAL_PASSED], "failed",
                     (json_int_t)counts->trials[TRIAL_FAILED], "errors",
                     (json_int_t)counts_errors(counts));
}

static void begin(Report *report)
{
    const Selection *selection = &report->campaign->selection;
    json_t *head = json_pack("{s:i}", "coldcell", JSON_FORMAT_VERSION);

    if (selection->shards) {
        json_object_set_new(
            head, "shard",
            json_pack("[I, I]", (json_int_t)selection->shard, (json_int_t)selection->shards));
    }
    open_list((Json *)report, head, "scenarios", "");
}

static void scenario_starts(Observer *self, const ScenarioRun *run)
{
    g_autofree char *file = g_path_get_basename(run->scenario->document->path);

    open_list((Json *)self,
              json_pack("{s:s, s:o}", "name", run->title, "file", json_text(file, strlen(file))),
              "points", "\n ");
}

/* A value may be a file, whose folder is the host's business. */
static json_t *json_setting(const char *value)
{
    const char *shown = strchr(value, '/') ? strrchr(value, '/') + 1 : value;
    gint64 number = 0;

    return (*value != '0' || !value[1]) &&
                   g_ascii_string_to_signed(value, 10, INT64_MIN, INT64_MAX, &number, NULL)
               ? json_integer(number)
               : json_text(shown, strlen(shown));
}

static void point_starts(Observer *self, const Point *point)
{
    const Settings *parameters = point->plan->parameters;
    const BoardConfig *config = &point->plan->config;
    json_t *settings = json_object();

    for (guint i = 0; i + 1 < parameters->len; i += 2) {
        json_object_set_new(settings, parameters->pdata[i], json_setting(parameters->pdata[i + 1]));
    }
    open_list((Json *)self,
              json_pack("{s:o, s:s, s:I, s:I, s:I}", "parameters", settings, "machine",
                        config->machine->name, "chip", (json_int_t)config->chip, "seed",
                        (json_int_t)config->seed, "planned", (json_int_t)point->plan->trials),
              "trials", "\n  ");
}

static json_t *json_records(const Plan *plan, const Records *records)
{
    json_t *object = json_object();

    for (uint32_t index = 0; index < plan->records->len; index++) {
        json_t *samples = json_array();

        for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
            json_array_append_new(samples, json_value(records_get(records, index, sample)));
        }
        if (json_array_size(samples)) {
            json_object_set(
                object, g_array_index(plan->records, Variable, index).name,
                g_array_index(plan->is_series, bool, index) ? samples : json_array_get(samples, 0));
        }
        json_decref(samples);
    }
    return object;
}

static void trial_ends(Observer *self, const Point *point, uint64_t number,
                       const TrialResult *result)
{
    Json *json = (Json *)self;
    const Failure *failure = &result->failure;
    json_t *trial = json_pack("{s:I, s:s, s:I, s:I, s:I, s:o}", "trial", (json_int_t)number,
                              "status", trial_word(result->status), "instructions",
                              (json_int_t)result->instructions, "boots", (json_int_t)result->boots,
                              "virtual_ns", (json_int_t)vtime_to_ns(result->time), "records",
                              json_records(point->plan, result->records));

    if (result->fault) {
        json_object_set_new(trial, "fault", json_fault(result->fault));
    }
    if (result->log->len) {
        json_object_set_new(trial, "log", json_lines(result->log));
    }
    if (result->status != TRIAL_PASSED) {
        json_object_set_new(trial, "failure",
                            json_pack("{s:I, s:s, s:s, s:s, s:s, s:o}", "line",
                                      (json_int_t)failure->line, "step", failure->step, "expected",
                                      failure->expected, "seen", failure->seen, "cpu", failure->cpu,
                                      "console", json_lines(failure->console)));
    }
    (void)fputs(json->list_is_empty ? "\n   " : ",\n   ", json->report.out);
    json_dumpf(trial, json->report.out, JSON_STYLE);
    json->list_is_empty = false;
    json_decref(trial);
}

static json_t *json_summary(const Summary *summary, ValueType type)
{
    if (type == VALUE_TRUTH) {
        return json_pack("{s:I, s:I, s:f}", "samples", (json_int_t)summary->count, "true",
                         (json_int_t)summary->sum, "rate", summary->sum / (double)summary->count);
    }
    return json_pack("{s:I, s:f, s:f, s:f}", "samples", (json_int_t)summary->count, "mean",
                     summary->mean, "min", summary->least, "max", summary->most);
}

static void point_ends(Observer *self, const Point *point)
{
    const Plan *plan = point->plan;
    json_t *tail = json_counts(&point->counts);
    json_t *summaries = json_object();

    for (uint32_t index = 0; index < plan->records->len; index++) {
        const Variable *record = &g_array_index(plan->records, Variable, index);

        if (point->summaries[index].count) {
            json_object_set_new(summaries, record->name,
                                json_summary(&point->summaries[index], record->type));
        }
    }
    json_object_set_new(tail, "summary", summaries);
    if (point->requirement) {
        json_object_set_new(
            tail, "require",
            json_pack("{s:o, s:s, s:s}", "expression",
                      json_text(plan->requirement_text, strlen(plan->requirement_text)), "verdict",
                      verdict_word(point->verdict), "evidence", point->evidence));
    }
    close_list((Json *)self, tail, "\n  ");
}

static void scenario_ends(Observer *self, const ScenarioRun *run)
{
    close_list((Json *)self, json_counts(&run->counts), "\n ");
}

/* A shard goes on with what its ShardWriter adds. */
static void end(Report *report)
{
    end_list((Json *)report, json_counts(&report->campaign->counts), "\n");
    (void)fputs(report->campaign->selection.shards ? "" : "}\n", report->out);
}

Report *report_json(void)
{
    Json *json = g_new0(Json, 1);

    json->report.observer =
        (Observer){scenario_starts, point_starts, trial_ends, point_ends, scenario_ends};
    json->report.begin = begin;
    json->report.end = end;
    json->list_is_empty = true;
    return &json->report;
}
