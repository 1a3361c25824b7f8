/* What is done to the board from outside: power_cycle, supply, reset, flash, temperature and age.
 */
#include "emulator/features/exercise/exercise.h"
#include "emulator/features/target/boot.h"
#include "emulator/hw/power.h"
#include "emulator/hw/rails.h"
#include "emulator/scenario/steps/arguments.h"
#include "emulator/util/quantity.h"

static bool drop_unread(Session *session)
{
    board_console_drop_input(session->board);
    return session_drop_console(session);
}

static bool parse_power_cycle(Plan *plan, const Node *value, void *span, GError **error)
{
    return argument_duration(plan, value, span, error) &&
           exercise_permits_cut(plan, value, *(const VTime *)span, error);
}

static bool run_power_cycle(Session *session, const Step *step)
{
    board_console_drop_input(session->board);
    return session_power_cycle(session, *(const VTime *)step->arguments);
}

typedef struct {
    uint32_t mv;
    bool returns;
    VTime held, ramp;
} SupplyArguments;

static bool parse_supply(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { VOLTS, FOR, RAMP, KEYS };
    static const char *const known[] = {"volts", "for", "ramp", NULL};
    const Node *keys[KEYS] = {[VOLTS] = value->kind == NODE_SCALAR ? value : NULL};
    SupplyArguments *supply = arguments;
    const char *volts = NULL;

    if (!keys[VOLTS] && !node_take_keys(value, known, 1, keys, error)) {
        return false;
    }
    volts = plan_text(plan, keys[VOLTS], error);
    supply->returns = keys[FOR] != NULL;
    return volts &&
           (parse_millivolts(volts, &supply->mv, error) || node_blame(keys[VOLTS], error)) &&
           (!keys[FOR] || argument_duration(plan, keys[FOR], &supply->held, error)) &&
           exercise_permits_cut(plan, value, supply->held, error) &&
           (!keys[RAMP] || argument_duration(plan, keys[RAMP], &supply->ramp, error));
}

static bool move_supply(Session *session, uint32_t mv, VTime ramp)
{
    if (mv < session->board->machine->resets_below_mv && !session_check_boot(session)) {
        return false;
    }
    board_set_supply(session->board, mv, ramp);
    return session_pass_time(session, ramp) &&
           (session->board->state.mode != POWER_OFF || drop_unread(session));
}

static bool run_supply(Session *session, const Step *step)
{
    const SupplyArguments *supply = step->arguments;
    uint32_t before = 0;

    /* As the first step, a supply that stays is the first power-up, and may ramp from 0. */
    if (supply->returns) {
        session_power_up(session);
    }
    session->state.marks.has_powered_up = true;
    before = session->board->state.supply.mv;
    return move_supply(session, supply->mv, supply->ramp) &&
           (!supply->returns || (session_pass_time(session, supply->held) &&
                                 move_supply(session, before, supply->ramp)));
}

typedef struct {
    uint32_t cause;
    const Subject *cold; /* whose way it takes, or NULL */
} ResetArguments;

static bool parse_reset(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const causes[] = {"pin", "software", "watchdog", "cold", NULL};
    ResetArguments *reset = arguments;

    if (!argument_choice(plan, value, causes, "reset", &reset->cause, error) ||
        !exercise_permits(plan, value, "reset", causes[reset->cause], error)) {
        return false;
    }
    if (g_str_equal(causes[reset->cause], "cold")) {
        reset->cold = subject_of(plan, value, error);
        return reset->cold != NULL;
    }
    return true;
}

static bool run_reset(Session *session, const Step *step)
{
    static const ResetCause causes[] = {RESET_PIN, RESET_SOFTWARE, RESET_WATCHDOG};
    const ResetArguments *reset = step->arguments;

    if (reset->cold) {
        return boot_start_cold(session, reset->cold);
    }
    if (!session_check_boot(session)) {
        return false;
    }
    board_reset(session->board, causes[reset->cause]);
    return drop_unread(session);
}

typedef struct {
    const GPtrArray *images;
} FlashArguments;

static bool parse_flash(Plan *plan, const Node *value, void *arguments, GError **error)
{
    FlashArguments *flash = arguments;

    flash->images = plan_images(plan, value, error);
    return flash->images != NULL;
}

static bool run_flash(Session *session, const Step *step)
{
    const FlashArguments *flash = step->arguments;

    if (!session_check_boot(session)) {
        return false;
    }
    session_program(session, flash->images);
    board_reset(session->board, RESET_PIN);
    return drop_unread(session);
}

static bool parse_temperature_step(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const char *text = plan_text(plan, value, error);

    return text && (parse_temperature(text, arguments, error) || node_blame(value, error));
}

static bool run_temperature(Session *session, const Step *step)
{
    board_set_temperature(session->board, *(const float *)step->arguments);
    return true;
}

static bool run_age(Session *session, const Step *step)
{
    rails_age(session->board, *(const VTime *)step->arguments);
    return true;
}

const StepType step_power_cycle = {"power_cycle",   sizeof(VTime),       parse_power_cycle,
                                   run_power_cycle, .needs_power = true, .effect = STEP_ACTS};
const StepType step_supply = {"supply", sizeof(SupplyArguments), parse_supply, .run = run_supply,
                              .effect = STEP_ACTS};
const StepType step_reset = {"reset",   sizeof(ResetArguments), parse_reset,
                             run_reset, .needs_power = true,    .effect = STEP_ACTS};
const StepType step_flash = {"flash",   sizeof(FlashArguments), parse_flash,
                             run_flash, .needs_power = true,    .effect = STEP_ACTS};
const StepType step_temperature = {"temperature", sizeof(float), parse_temperature_step,
                                   .run = run_temperature, .effect = STEP_ACTS};
const StepType step_age = {"age",   sizeof(VTime),       argument_duration,
                           run_age, .needs_power = true, .effect = STEP_ACTS};
