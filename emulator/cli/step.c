/* coldcell step */
#include "emulator/cli/cli.h"
#include "emulator/cli/control.h"

typedef struct {
    VTime wait;
} StepFlags;

static const Field step_flags[] = {
    FIELD("wait", field_duration, StepFlags, wait, "How long to wait for the run to start",
          .initial = "0s"),
    {0},
};

static ColdcellStatus run_step(Invocation *call, GError **error)
{
    const StepFlags *flags = call->flags;

    if (call->operands[1] || bad_input(error, "give a step too, as in 'reset: pin'")) {
        control_ask(call->operands[0], call->operands + 1, flags->wait, error);
    }
    return COLDCELL_OK;
}

const Command command_step = {
    .name = "step",
    .summary = "Reset, flash or otherwise act on a board that is running",
    .operands = "SOCKET YAML...",
    .if_missing = "name the socket that `coldcell run --control` was given, and a step",
    .description = "Does scenario steps on the board of `coldcell run --control SOCKET`, and "
                   "returns when they\n"
                   "are done. The files that they name are found from that run's folder.",
    .examples = "coldcell step board.sock 'reset: pin'\n"
                "coldcell step board.sock 'power_cycle: 1s' 'pin: {PC13: low}'",
    COMMAND_FLAGS(step_flags, StepFlags),
    .run = run_step,
};
