/* The steps of a scenario. Each kind is a row in one of a feature's tables. */
#ifndef SCENARIO_STEPS_H
#define SCENARIO_STEPS_H

#include "emulator/scenario/feature.h"
#include "emulator/sim/verdict.h"
#include "emulator/util/error.h"

#define STEP_USUAL_WAIT (10 * VTIME_SECOND)

typedef struct Step Step;

typedef enum {
    STEP_OBSERVES,
    STEP_ACTS,    /* on the guest, which may reset in answer; in an attack, it is the attacker's */
    STEP_ATTACKS, /* in any scenario */
} StepEffect;

/* A table ends with a row that has no name. */
struct StepType {
    Field value; /* is read into the arguments, which start as zeros */
    /* Then does what that field cannot say; or NULL. */
    bool (*parse)(Plan *plan, const Node *value, void *arguments, GError **error);
    /* False if the trial has ended. */
    bool (*run)(Session *session, const Step *step);
    bool needs_power;
    bool waits;        /* so it takes `within` */
    bool takes_port;   /* then its arguments start with a SerialPort, which `parse` finds set */
    bool is_of_script; /* and of no one board, if there are several */
    StepEffect effect;
};

/* After the help, it may set any other member of the field by name. */
#define STEP(key, kind, Arguments, ...)                                                            \
    .value = {key, &(kind), 0, sizeof(Arguments), .help = __VA_ARGS__}

struct Step {
    const StepType *type;
    uint32_t line;
    VTime within;
    WrittenTime written_time; /* its `within`, or its value if that is a time */
    bool is_attack;
    uint32_t board, number; /* see Boards */
    const void *arguments;
};

/* What a step may have beside its name. */
extern const Field step_within, step_port, step_board;

/* Of all features in turn; NULL just past the last. */
const StepType *step_type_at(uint32_t index);

/* A list of steps. The plan owns the result. */
bool steps_compile(Plan *plan, const Node *list, GArray **steps, GError **error);
/* On this session's own board. */
bool step_run_here(Session *session, const Step *step);
bool steps_run(Session *session, const GArray *steps);

#endif
