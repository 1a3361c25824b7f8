/* The ways to tell of a campaign. Each is written as trials end, and keeps next to nothing. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "emulator/client/campaign.h"
#include "emulator/util/file.h"

typedef struct Report {
    Observer observer;
    const Campaign *campaign;
    const char *program; /* as the user typed it, for replay commands */
    FILE *out;
    void (*begin)(struct Report *report);
    void (*end)(struct Report *report);
    void (*clear)(struct Report *report);
} Report;

enum { REPORT_FAILURES_SHOWN = 3 }; /* in full, for each scenario on a terminal */

#define GOLDEN_RUN_FAILED "the " GOLDEN_RUN " failed, so no fault was tried"

typedef Report *ReportMaker(void);

ReportMaker report_terminal, report_progress, report_json, report_junit, report_csv, report_html;

void report_begin(Report *report, const Campaign *campaign, const char *program, FILE *out);
/* Ends it if the campaign ran to its end, and frees it. */
void report_finish(Report *report, bool is_whole);

/* "passed", "failed", "error" or "undecided". */
const char *counts_word(const Counts *counts);
const char *trial_word(TrialStatus status);
const char *verdict_word(Verdict verdict);

char *describe_counts(const Counts *counts);
char *describe_campaign(const Campaign *campaign);
/* "chip=3 cut=1ms", or "" with no sweep. All of these are safe to show. */
char *describe_point(const Point *point);
char *describe_requirement(const Point *point);
char *describe_replay(const Report *report, const Scenario *scenario, uint64_t number);
/* Several lines, each after `indent`, ending with the command that replays the trial. */
char *describe_failure(const Report *report, const Point *point, uint64_t number,
                       const TrialResult *result, const char *indent);

/* Quoted as needed, and never a formula. */
void csv_put_cell(FILE *out, const char *separator, const char *text);

#endif
