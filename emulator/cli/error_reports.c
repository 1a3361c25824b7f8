#include "emulator/cli/error_reports.h"

#include <string.h>
#include <unistd.h>

#include "emulator/cli/reports.h"
#include "emulator/report/json_values.h"
#include "emulator/report/page.h"
#include "emulator/util/file_identity.h"

typedef struct {
    const char *path;
    FileKind kind;
    bool has_verdict;
    struct stat status; /* before the command ran */
} EarlierReport;

/* KIND_FOREIGN if the word is no report's flag. One dash is an error, but says what was meant. */
static FileKind kind_named_by(const char *word, const char *command)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *flag = *name == '-' ? name + strspn(name, "-") : "";

    if (g_str_equal(flag, "json")) {
        return g_str_equal(command, "test") ? KIND_SHARD : KIND_JSON;
    }
    if (g_str_equal(flag, "csv")) {
        return g_str_equal(command, "grade") ? KIND_MARKS : KIND_CSV;
    }
    return g_str_equal(flag, "junit")  ? KIND_JUNIT
           : g_str_equal(flag, "html") ? KIND_HTML
                                       : KIND_FOREIGN;
}

static bool is_earlier_report(EarlierReport *report)
{
    if (output_descriptor(report->path) >= 0 || stat(report->path, &report->status) != 0) {
        return false;
    }
    return S_ISREG(report->status.st_mode) && report->status.st_size > 0 &&
           output_check(report->path, report->kind, NULL);
}

static void drop_reports_named(ErrorReports *reports, const char *word)
{
    const char *equals = *word == '-' ? strchr(word, '=') : NULL;
    struct stat named;

    for (guint i = reports->len; i > 0 && stat(equals ? equals + 1 : word, &named) == 0; i--) {
        if (file_is_same(&named, &g_array_index(reports, EarlierReport, i - 1).status)) {
            g_array_remove_index(reports, i - 1);
        }
    }
}

ErrorReports *error_reports_find(char **words)
{
    ErrorReports *reports = g_array_new(FALSE, FALSE, sizeof(EarlierReport));
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    bool are_operands = false;

    for (char **word = words + 1; *word; word++) {
        const char *equals = strchr(*word, '=');
        EarlierReport report = {
            .path = equals ? equals + 1 : word[1],
            .kind = are_operands ? KIND_FOREIGN : kind_named_by(*word, words[0]),
            .has_verdict = !g_str_equal(words[0], "sram") && !g_str_equal(words[0], "memguard"),
        };

        if (report.kind == KIND_FOREIGN || !report.path || g_str_has_prefix(report.path, "--")) {
            are_operands |= g_str_equal(*word, "--");
            g_ptr_array_add(others, *word);
            continue;
        }
        word += !equals;
        if (is_earlier_report(&report)) {
            g_array_append_val(reports, report);
        }
    }
    /* The flags may not have been understood, so any other word may be an input. */
    for (guint i = 0; reports->len && i < others->len; i++) {
        drop_reports_named(reports, others->pdata[i]);
    }
    return reports;
}

static void put_json(FILE *out, const char *message)
{
    json_t *root = json_pack("{s:i, s:[], s:s, s:i, s:i, s:i, s:s}", "coldcell",
                             JSON_FORMAT_VERSION, "scenarios", "status", "error", "passed", 0,
                             "failed", 0, "errors", 1, "error", message);

    json_write(out, root, JSON_STYLE);
}

static void put_junit(FILE *out, const char *message)
{
    g_autofree char *text = g_markup_printf_escaped(
        JUNIT_START
        "  <testsuite name=\"coldcell\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\">\n"
        "    <testcase classname=\"coldcell\" name=\"the run\">\n"
        "      <error message=\"%s\">%s</error>\n"
        "    </testcase>\n  </testsuite>\n</testsuites>\n",
        message, message);

    (void)fputs(text, out);
}

static void put_csv(FILE *out, FileKind kind, const char *message)
{
    csv_put_cell(out,
                 kind == KIND_MARKS ? MARKS_HEADER ",,error,,,,"
                                    : "scenario,trial,sample,status,error\r\n,,,error,",
                 message);
    (void)fputs("\r\n", out);
}

static void put_html(FILE *out, const char *message)
{
    Page *page = page_open(out, PAGE_HTML, "Error: the run has no results");

    page_warning(page, "%s", message);
    page_close(page);
}

static bool replace(const EarlierReport *report, const char *message)
{
    OutputFile file;

    if (!output_open(&file, report->path, report->kind, NULL)) {
        return false;
    }
    if (report->kind == KIND_JUNIT) {
        put_junit(file.stream, message);
    } else if (report->kind == KIND_HTML) {
        put_html(file.stream, message);
    } else if (report->kind == KIND_CSV || report->kind == KIND_MARKS) {
        put_csv(file.stream, report->kind, message);
    } else {
        put_json(file.stream, message);
    }
    return output_commit(&file, NULL);
}

static bool is_unchanged(const EarlierReport *report)
{
    struct stat now;

    return stat(report->path, &now) == 0 && file_is_unchanged(&report->status, &now);
}

/* With a full disk, no report is better than an old verdict. */
static void remove_stale(const EarlierReport *report)
{
    g_autofree char *real = output_real_path(report->path);
    const bool is_gone = report->has_verdict && (unlink(real) == 0 || truncate(real, 0) == 0);

    cli_say(is_gone ? "%s was from an earlier run and could not be replaced, so it is withdrawn"
                    : "%s is from an earlier run, and could not be replaced",
            report->path);
}

void error_reports_write(const ErrorReports *reports, const char *message)
{
    g_autofree char *shown = text_shown(message);

    for (guint i = 0; i < reports->len; i++) {
        const EarlierReport *report = &g_array_index(reports, EarlierReport, i);

        if (is_unchanged(report) && guard_check_is_no_input(report->path, NULL) &&
            !replace(report, shown)) {
            remove_stale(report);
        }
    }
}
