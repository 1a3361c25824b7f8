/* What the memory guard costs some programs, beside what the paper found. */
#ifndef REPORT_MEMGUARD_COST_H
#define REPORT_MEMGUARD_COST_H

#include "emulator/report/page.h"
#include "memguard_dev/caches.h"

/* From CACHE_SMALLEST, each twice the last. */
enum { COST_CACHE_SIZES = 4 };

/* A row of the paper's Table 2, which is for a data cache of 1 KiB; in percent. */
typedef struct {
    const char *ours; /* the workload in guest/or1200/bench/ that is most like it */
    const char *name;
    double fetches, reads, writes, overhead;
} PublishedCost;

/* Ends at the first with no name. */
extern const PublishedCost published_costs[];

typedef struct {
    char *name;
    const PublishedCost *published; /* or NULL */
    MemguardCounters runs[COST_CACHE_SIZES][MEMGUARD_MODES];
} ProgramCost;

/* `programs` holds ProgramCost. */
void report_memguard_cost(FILE *out, PageKind kind, const GArray *programs);
void report_memguard_cost_json(FILE *out, const GArray *programs);

#endif
