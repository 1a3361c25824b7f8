/* What one trial came to. It holds no host time or path, and all its text is safe to show. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "emulator/util/message.h"
#include "emulator/util/value.h"
#include "emulator/util/vtime.h"

typedef enum {
    TRIAL_PASSED,
    TRIAL_FAILED,
    TRIAL_SCRIPT_ERROR, /* a step could not be worked out */
    TRIAL_CRASHED,      /* its worker died */
} TrialStatus;

/* For each name that is recorded, a GArray of the Values that it got. */
typedef GPtrArray Records;

Records *records_new(void);
Records *records_copy(const Records *records);
void records_add(Records *records, uint32_t index, Value taken);
uint32_t records_count(const Records *records, uint32_t index);
/* A name that was recorded once has that value in every sample. NULL if there is none. */
const Value *records_get(const Records *records, uint32_t index, uint32_t sample);

typedef struct {
    uint32_t line;
    char *step, *expected, *seen;
    char *cpu;
    GPtrArray *console; /* its last lines */
} Failure;

/* The `step` of a campaign's one trial, if it fails before any fault is tried. */
#define GOLDEN_RUN "golden run"

void failure_clear(Failure *failure);

/* Beside the golden run. */
typedef enum {
    CLASS_NO_EFFECT,
    CLASS_DETECTED,
    CLASS_CRASH,
    CLASS_HANG,
    CLASS_WRONG_OUTPUT,
    CLASS_GOAL,
    FAULT_CLASSES,
} FaultClass;

extern const char *const fault_class_names[FAULT_CLASSES + 1]; /* ends with NULL */

/* The instruction that a fault struck at. A text is "" where it is not known. */
typedef struct {
    uint32_t address, size, code;
    char *function;
    char *source; /* "main.c:12" */
    char *text;   /* of that line */
} FaultPlace;

void fault_place_clear(FaultPlace *place);

typedef struct {
    FaultClass class;
    char *what;
    FaultPlace place;
    uint64_t stands_for;   /* faults: itself, and those pruned as its equals */
    uint64_t sampled_from; /* trials; 0 unless it is one of a sample */
    uint32_t golden_lines; /* so many at the start of its log are the golden run's too */
} FaultResult;

typedef struct {
    TrialStatus status;
    uint64_t instructions, boots;
    VTime time;
    Records *records;
    GPtrArray *log;
    Failure failure;    /* unless it passed */
    FaultResult *fault; /* or NULL */
} TrialResult;

bool trial_is_failed_golden_run(const TrialResult *result);

void trial_result_put(GByteArray *message, const TrialResult *result);
TrialResult *trial_result_take(Reader *reader);
TrialResult *trial_result_crashed(const char *why);
void trial_result_free(TrialResult *result);

#endif
