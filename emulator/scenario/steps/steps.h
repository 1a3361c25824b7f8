/* The steps of a scenario. Each kind is one small parser and one small runner, in a table. */
#ifndef SCENARIO_STEPS_STEPS_H
#define SCENARIO_STEPS_STEPS_H

#include "emulator/scenario/plan.h"
#include "emulator/sim/verdict.h"
#include "emulator/util/error.h"

typedef struct Step Step;

typedef enum {
    STEP_OBSERVES,
    STEP_ACTS,    /* on the guest, which may reset in answer; in an attack, it is the attacker's */
    STEP_ATTACKS, /* in any scenario */
} StepEffect;

typedef struct {
    const char *name;
    size_t arguments_size;
    bool (*parse)(Plan *plan, const Node *value, void *arguments, GError **error);
    /* False if the trial has ended. */
    bool (*run)(Session *session, const Step *step);
    bool needs_power;
    bool waits; /* so it takes `within` */
    StepEffect effect;
} StepType;

struct Step {
    const StepType *type;
    uint32_t line;
    VTime within;
    bool is_attack;
    const void *arguments;
};

extern const StepType step_run, step_run_to, step_wait_for, step_expect, step_never, step_send,
    step_power_cycle, step_supply, step_reset, step_flash, step_temperature, step_age, step_read,
    step_write, step_call, step_assert, step_record, step_repeat, step_pin, step_expect_pin,
    step_read_pin, step_sensor, step_read_time;
extern const StepType step_erase;
extern const StepType step_set, step_if, step_boot, step_cold_boot, step_hijack, step_fleet,
    step_decode, step_search_key;
extern const StepType step_i2c_record, step_i2c_change, step_i2c_drop, step_i2c_release,
    step_i2c_replay;
extern const StepType step_broker, step_expect_coap, step_send_coap;

/* A list of steps. The plan owns the result. */
bool steps_compile(Plan *plan, const Node *list, GArray **steps, GError **error);
bool steps_run(Session *session, const GArray *steps);

#endif
