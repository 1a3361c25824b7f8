/* A row for each trial, or for each sample of a trial that records in a loop (RFC 4180). */
#include <inttypes.h>
#include <string.h>

#include "emulator/report/report.h"

typedef struct {
    Report report;
    GPtrArray *axes, *records; /* the names in all scenarios */
} Csv;

/* A spreadsheet would take these for formulas. -40C is none. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    if (*text == '-' && g_ascii_isdigit(text[1])) {
        const char *unit = text + 1 + strspn(text + 1, G_CSET_DIGITS ".");

        return unit[strspn(unit, G_CSET_a_2_z G_CSET_A_2_Z)] != '\0';
    }
    return *text && strchr("=+-@", *text);
}

void csv_put_cell(FILE *out, const char *separator, const char *text)
{
    g_autofree char *printable = text_shown(text);
    const bool needs_quotes = strpbrk(printable, ",;\"") != NULL;

    (void)fprintf(out, "%s%s%s", separator, needs_quotes ? "\"" : "",
                  looks_like_formula(printable) ? "'" : "");
    for (const char *at = printable; *at; at++) {
        (void)fwrite(*at == '"' ? "\"\"" : at, 1, *at == '"' ? 2 : 1, out);
    }
    (void)fputs(needs_quotes ? "\"" : "", out);
}

static bool has_name(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static void add_name(GPtrArray *names, char *name)
{
    if (!has_name(names, name)) {
        g_ptr_array_add(names, name);
    }
}

static void run_starts(CampaignListener *self, const RunResult *run)
{
    static const char *const fixed[] = {"scenario", "trial", "sample", "status", NULL};
    Csv *csv = (Csv *)self;
    FILE *out = csv->report.out;

    for (guint i = 0; i < run->scenarios->len; i++) {
        const ScenarioResult *scenario = run->scenarios->pdata[i];

        for (guint axis = 0; axis < scenario->axes->len; axis++) {
            add_name(csv->axes, ((const SweepAxis *)scenario->axes->pdata[axis])->name);
        }
        for (guint record = 0; record < scenario->record_names->len; record++) {
            add_name(csv->records, scenario->record_names->pdata[record]);
        }
    }
    for (const char *const *name = fixed; *name; name++) {
        csv_put_cell(out, name == fixed ? "" : ",", *name);
    }
    for (guint i = 0; i < csv->axes->len; i++) {
        csv_put_cell(out, g_strv_contains(fixed, csv->axes->pdata[i]) ? ",sweep." : ",",
                     csv->axes->pdata[i]);
    }
    for (guint i = 0; i < csv->records->len; i++) {
        const char *name = csv->records->pdata[i];

        csv_put_cell(out,
                     g_strv_contains(fixed, name) || has_name(csv->axes, name) ? ",record." : ",",
                     name);
    }
    (void)fputs("\r\n", out);
}

static void put_record(const Csv *csv, const char *name, const PointResult *point,
                       const TrialResult *trial, uint32_t sample)
{
    const Value *value = records_get(trial->records, point_record_index(point, name), sample);
    g_autofree char *text = value ? value_format(value) : g_strdup("");

    if (value && value->type == VALUE_NUMBER) {
        (void)fprintf(csv->report.out, ",%s", text);
    } else {
        csv_put_cell(csv->report.out, ",", text);
    }
}

static const char *parameter_value(const PointResult *point, const char *name)
{
    for (guint i = 0; i + 1 < point->parameters->len; i += 2) {
        if (text_same(point->parameters->pdata[i], name)) {
            return point->parameters->pdata[i + 1];
        }
    }
    return "";
}

static void trial_ends(CampaignListener *self, const PointResult *point, const TrialResult *trial)
{
    const Csv *csv = (Csv *)self;
    FILE *out = csv->report.out;
    uint32_t samples = 1;

    for (uint32_t index = 0; index < trial->records->len; index++) {
        samples = MAX(samples, records_count(trial->records, index));
    }
    for (uint32_t sample = 0; sample < samples; sample++) {
        csv_put_cell(out, "", point->scenario->title);
        (void)fprintf(out, ",%" PRIu64 ",%u,%s", trial->number, sample + 1,
                      trial_is_failed_golden_run(trial) ? GOLDEN_RUN " failed"
                                                        : trial_status_names[trial->status]);
        for (guint i = 0; i < csv->axes->len; i++) {
            csv_put_cell(out, ",", parameter_value(point, csv->axes->pdata[i]));
        }
        for (guint i = 0; i < csv->records->len; i++) {
            put_record(csv, csv->records->pdata[i], point, trial, sample);
        }
        (void)fputs("\r\n", out);
    }
}

static void clear(Report *report)
{
    g_ptr_array_unref(((Csv *)report)->axes);
    g_ptr_array_unref(((Csv *)report)->records);
}

Report *report_csv(FILE *out)
{
    Csv *csv = g_new0(Csv, 1);

    csv->report = (Report){{.run_starts = run_starts, .trial_ends = trial_ends}, out, clear};
    csv->axes = g_ptr_array_new();
    csv->records = g_ptr_array_new();
    return &csv->report;
}
