/* What the checks have found, grouped and counted. */
#ifndef FEATURES_INSPECT_DEFECTS_H
#define FEATURES_INSPECT_DEFECTS_H

#include "emulator/features/inspect/checks.h"
#include "emulator/features/inspect/naming.h"

enum { DEFECTS_MAX = 200, SITE_DEPTH = 12 };

/* An instruction, and the innermost calls that led there. */
typedef struct {
    uint32_t pc; /* 0 is none */
    uint32_t depth;
    struct {
        uint32_t call, exception;
    } callers[SITE_DEPTH];
} CallSite;

CallSite site_of(const Calls *calls, uint32_t pc);

/* Its texts are interned. */
typedef struct {
    CheckKind kind;
    const char *key;
    const char *summary;
    const char *stack;  /* lines, each of which starts with a break */
    const char *remark; /* one such line, or NULL */
    uint64_t count;
} Defect;

typedef struct {
    GArray *all;
    bool has_more; /* than the most */
} Defects;

typedef struct {
    CheckKind kind;
    const CallSite *site;
    const char *variable; /* for suppressions; may be NULL */
    const char
        *group; /* all that tells it from others of its kind; NULL is its variable and site */
    const char *summary;
} DefectReport;

/* Its group, with nothing counted; NULL if it is suppressed or there are too many. It lasts until
 * the next call. */
Defect *defects_add(Defects *defects, const Session *session, const Checks *checks,
                    const DefectReport *report);

/* On several lines. */
char *defect_describe(const Defect *defect);
/* On one, and with no count, so that trials agree. */
char *defect_summarise(const Defect *defect);

#endif
