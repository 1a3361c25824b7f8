/* What a plan asks to have checked, from the key `check` and from flags. */
#ifndef FEATURES_INSPECT_CHECKS_H
#define FEATURES_INSPECT_CHECKS_H

#include "emulator/scenario/plan.h"

typedef enum { CHECK_UNINITIALISED, CHECK_STACK, CHECK_SECRETS, CHECK_KINDS } CheckKind;

extern const char *const check_names[CHECK_KINDS + 1]; /* ends with NULL */

typedef enum { BY_VARIABLE, BY_FUNCTION, BY_LINE } SuppressedBy;

typedef struct {
    CheckKind kind;
    SuppressedBy by;
    GPatternSpec *pattern;
} Suppression;

typedef struct {
    uint32_t offset, size; /* in SRAM */
} SramRange;

typedef struct Checks {
    bool wants[CHECK_KINDS];
    bool fails;    /* a trial with findings */
    uint32_t line; /* of the key, or else 1 */
    GArray *puf;   /* of SramRange */
    GArray *suppressions;
} Checks;

/* NULL if none is asked for. */
const Checks *plan_checks(const Plan *plan);

/* Appends those in a file. */
bool suppressions_read(const char *path, GArray *suppressions, GError **error);

#endif
