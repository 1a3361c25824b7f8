/* boot, cold_boot and hijack. */
#include "emulator/features/target/boot.h"
#include "emulator/scenario/steps/arguments.h"

typedef struct {
    const Subject *subject;
    Boot boot;
} BootArguments;

static bool parse_boot(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { INTO, UNTIL, KEYS };
    static const char *const known[] = {"into", "until", NULL};
    const Node *keys[KEYS] = {[INTO] = value->kind == NODE_SCALAR ? value : NULL};
    BootArguments *parsed = arguments;
    uint32_t until = 0;

    parsed->subject = subject_of(plan, value, error);
    if (!parsed->subject || (!keys[INTO] && !node_take_keys(value, known, 1, keys, error)) ||
        (keys[UNTIL] && !argument_choice(plan, keys[UNTIL], asset_names, "asset", &until, error))) {
        return false;
    }
    if (g_str_equal(keys[INTO]->text->str, "first")) {
        return node_error(keys[INTO], error, "'first' is the boot that every trial starts from");
    }
    parsed->boot.until = keys[UNTIL] ? &parsed->subject->assets[until] : NULL;
    return boot_declare(plan, keys[INTO], &parsed->boot, error);
}

static bool run_boot(Session *session, const Step *step)
{
    const BootArguments *parsed = step->arguments;

    return boot_run(session, parsed->subject, &parsed->boot);
}

static bool run_cold_boot(Session *session, const Step *step)
{
    return boot_start_cold(session, ((const BootArguments *)step->arguments)->subject) &&
           run_boot(session, step);
}

static bool parse_hijack(Plan *plan, const Node *value, void *steps, GError **error)
{
    return steps_compile(plan, value, steps, error);
}

/* The attacker's code has the CPU, so none of the firmware's runs. */
static bool run_hijack(Session *session, const Step *step)
{
    bool has_run = false;

    if (!session_begin_attack(session, ATTACK_UNTIL_COLD_BOOT)) {
        return false;
    }
    board_drive(session->board, 0, CPU_IN_STALL, true);
    has_run = steps_run(session, *(GArray *const *)step->arguments);
    board_drive(session->board, 0, CPU_IN_STALL, false);
    return has_run;
}

const StepType step_boot = {"boot", sizeof(BootArguments), parse_boot, run_boot,
                            .needs_power = true};
const StepType step_cold_boot = {"cold_boot", sizeof(BootArguments), parse_boot, run_cold_boot,
                                 .needs_power = true};
const StepType step_hijack = {"hijack",   sizeof(GArray *),    parse_hijack,
                              run_hijack, .needs_power = true, .effect = STEP_ACTS};
