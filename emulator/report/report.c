#include "emulator/report/report.h"

void report_free(Report *report)
{
    if (report->clear) {
        report->clear(report);
    }
    g_free(report);
}
