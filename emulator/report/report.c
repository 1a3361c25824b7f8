#include "emulator/report/report.h"

void report_begin(Report *report, const Campaign *campaign, const char *program, FILE *out)
{
    report->campaign = campaign;
    report->program = program;
    report->out = out;
    if (report->begin) {
        report->begin(report);
    }
}

void report_finish(Report *report, bool is_whole)
{
    if (is_whole && report->end) {
        report->end(report);
    }
    if (report->clear) {
        report->clear(report);
    }
    g_free(report);
}
