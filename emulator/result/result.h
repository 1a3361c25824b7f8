/* The result of one trial. It holds no host time or path, and all its text is safe to show.
 *
 * To add a field, add a member, and a row at the end of its table. A row that has a description is
 * in the JSON report: always if it is FIELD_REQUIRED, and otherwise unless it is empty or zero. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "emulator/result/codec.h"
#include "emulator/util/value.h"
#include "emulator/util/vtime.h"

typedef enum {
    TRIAL_PASSED,
    TRIAL_FAILED,
    TRIAL_SCRIPT_ERROR, /* a step could not be evaluated */
    TRIAL_CRASHED,      /* its worker died */
} TrialStatus;

extern const char *const trial_status_names[]; /* ends with NULL */

/* For each name that is recorded, a GArray of the Values that it got. */
typedef GPtrArray Records;

extern const FieldType field_records;

Records *records_new(void);
void records_assign(Records *to, const Records *from);
Records *records_copy(const Records *records);
void records_add(Records *records, uint32_t index, Value taken);
uint32_t records_count(const Records *records, uint32_t index);
/* A name that was recorded once has that value in every sample. NULL if there is none. */
const Value *records_get(const Records *records, uint32_t index, uint32_t sample);

typedef struct {
    uint32_t line;
    char *step, *expected, *seen;
    char *cpu;
    GPtrArray *console, *stack;
} Failure;

static const Field failure_fields[] = {
    FIELD("line", field_count, Failure, line, "In the scenario", FIELD_REQUIRED),
    FIELD("step", field_text, Failure, step, "Its name", FIELD_REQUIRED),
    FIELD("expected", field_text, Failure, expected, "By the step", FIELD_REQUIRED),
    FIELD("seen", field_text, Failure, seen, "Instead", FIELD_REQUIRED),
    FIELD("cpu", field_text, Failure, cpu, "Where it was", FIELD_REQUIRED),
    FIELD("console", field_texts, Failure, console, "Its last lines", FIELD_REQUIRED),
    FIELD("stack", field_texts, Failure, stack, "The calls that led the CPU there"),
    FIELDS_END(Failure),
};

/* The `step` of a campaign's one trial, if it fails before any fault is tried. */
#define GOLDEN_RUN "golden run"

/* With no line and no console. */
Failure *failure_new(const char *step, const char *expected, const char *seen, const char *cpu);
void failure_clear(Failure *failure);

/* How many at the start of both lists are equal. */
uint32_t lines_in_common(const GPtrArray *a, const GPtrArray *b);

/* A fault's effect, compared with the golden run. */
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

/* The instruction at which a fault was injected. A text is "" where it is not known. */
typedef struct {
    uint32_t address, size, code;
    char *assembly, *function;
    char *source; /* "main.c:12" */
    char *text;   /* of that line */
} FaultPlace;

void fault_place_clear(FaultPlace *place);

static const Field fault_place_fields[] = {
    FIELD("address", field_count, FaultPlace, address, "Of the instruction", FIELD_REQUIRED),
    FIELD("size", field_count, FaultPlace, size, NULL, .most = sizeof(uint32_t)),
    FIELD("code", field_count, FaultPlace, code, NULL),
    FIELD("assembly", field_text, FaultPlace, assembly, NULL),
    FIELD("function", field_text, FaultPlace, function, "That holds it", FIELD_REQUIRED),
    FIELD("source", field_text, FaultPlace, source, "Its file and line", FIELD_REQUIRED),
    FIELD("text", field_text, FaultPlace, text, NULL),
    FIELDS_END(FaultPlace),
};

typedef struct {
    bool erases;
    uint64_t address;
} FaultWrite;

static const Field fault_write_fields[] = {
    FIELD("erases", field_truth, FaultWrite, erases, "Or else it writes", FIELD_REQUIRED),
    FIELD("address", field_count, FaultWrite, address, "Or an offset in a part", FIELD_REQUIRED),
    FIELDS_END(FaultWrite),
};

/* In `what`, after each fault that the run ended too soon for. */
#define FAULT_NOT_REACHED " (not reached)"

typedef struct {
    FaultClass class;
    char *what;
    FaultPlace place;
    uint64_t stands_for, sampled_from;
    uint32_t golden_lines; /* so many at the start of its log are the golden run's too */
    /* Each may be NULL. */
    FaultPlace *caller;
    FaultWrite *write;
    GPtrArray *stack;
    uint64_t left_out;
} FaultResult;

static const Field fault_result_fields[] = {
    FIELD("class", field_choice, FaultResult, class, "Its effect", FIELD_REQUIRED,
          .choices = fault_class_names),
    FIELD("what", field_text, FaultResult, what, "What was injected", FIELD_REQUIRED),
    FIELD("address", field_count, FaultResult, place.address, "Of the instruction", FIELD_REQUIRED),
    FIELD("size", field_count, FaultResult, place.size, NULL, .most = sizeof(uint32_t)),
    FIELD("code", field_count, FaultResult, place.code, NULL),
    FIELD("function", field_text, FaultResult, place.function, "That holds it", FIELD_REQUIRED),
    FIELD("source", field_text, FaultResult, place.source, "Its file and line", FIELD_REQUIRED),
    FIELD("text", field_text, FaultResult, place.text, NULL),
    FIELD("stands_for", field_count, FaultResult, stands_for,
          "Faults: itself, and those pruned as equivalent", FIELD_REQUIRED),
    FIELD("sampled_from", field_count, FaultResult, sampled_from, "Trials, if it is of a sample"),
    FIELD("golden_lines", field_count, FaultResult, golden_lines, NULL),
    FIELD("assembly", field_text, FaultResult, place.assembly, NULL),
    FIELD("caller", field_struct, FaultResult, caller, "The user's own code that led there",
          .fields = fault_place_fields),
    FIELD("write", field_struct, FaultResult, write, "That it struck in",
          .fields = fault_write_fields),
    FIELD("stack", field_texts, FaultResult, stack,
          "The calls that led there, if the trial failed"),
    FIELD("left_out", field_count, FaultResult, left_out,
          "Trials that were not run, since their first fault is this one's and succeeds alone"),
    FIELDS_END(FaultResult),
};

typedef struct {
    uint64_t number; /* which the client sets */
    TrialStatus status;
    uint64_t instructions, boots;
    VTime time;
    Records *records;
    FaultResult *fault;
    GPtrArray *log;
    Failure *failure;
} TrialResult;

static const Field trial_result_fields[] = {
    FIELD("trial", field_count, TrialResult, number, "From 1, across the sweep", FIELD_REQUIRED),
    FIELD("status", field_choice, TrialResult, status, "How it ended", FIELD_REQUIRED,
          .choices = trial_status_names),
    FIELD("instructions", field_count, TrialResult, instructions, "With the setup", FIELD_REQUIRED),
    FIELD("boots", field_count, TrialResult, boots, "With the setup", FIELD_REQUIRED),
    FIELD("virtual_ns", field_duration, TrialResult, time, "With the setup", FIELD_REQUIRED),
    FIELD("records", field_records, TrialResult, records, "From `record` steps", FIELD_REQUIRED),
    FIELD("fault", field_struct, TrialResult, fault, "In a fault campaign",
          .fields = fault_result_fields),
    FIELD("log", field_texts, TrialResult, log, "The board's warnings and notes"),
    FIELD("failure", field_struct, TrialResult, failure, "Unless it passed",
          .fields = failure_fields),
    FIELDS_END(TrialResult),
};

/* What reports group it by. */
static inline const FaultPlace *fault_own_place(const FaultResult *fault)
{
    return fault->caller ? fault->caller : &fault->place;
}

bool trial_is_failed_golden_run(const TrialResult *result);

void trial_result_put(GByteArray *message, const TrialResult *result);
/* A damaged message gives a crashed trial, and sets `reader->failed`. */
TrialResult *trial_result_take(Reader *reader);
/* The same for a result that has been read from it, which this takes. */
TrialResult *trial_result_check(TrialResult *result, Reader *reader);
TrialResult *trial_result_crashed(const char *why);
void trial_result_free(TrialResult *result);

#endif
