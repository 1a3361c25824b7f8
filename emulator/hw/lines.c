/* Signals between devices, and the CPU as the end of some of them. */
#include "emulator/hw/board.h"
#include "emulator/hw/power.h"

static inline void hear(Device *target, uint32_t input, uint64_t value)
{
    if (input == IN_RESET && value) {
        device_clear_domains(target, (Reset){RESET_LOCAL, DOMAIN_CORE});
    } else if (target->type->input) {
        target->type->input(target, input, value);
    }
}

void board_drive(Board *board, uint32_t device, uint32_t input, uint64_t value)
{
    Device *target = &board->devices[device];

    if (value != target->inputs[input]) {
        target->inputs[input] = value;
        hear(target, input, value);
    }
}

static const uint64_t *heeded_bits(const Device *target, uint32_t input)
{
    static const uint64_t all = UINT64_MAX;
    static const uint64_t none = 0;
    const DeviceType *type = target->type;
    const uint64_t *own = type->heeded_bits ? type->heeded_bits(target, input) : NULL;

    return own ? own : type->input || input == IN_RESET ? &all : &none;
}

/* Backwards, so that the wires of one output end up in the table's order. */
void board_connect_devices(Board *board)
{
    const Machine *machine = board->machine;
    uint32_t outputs = 0;
    Connection *unused = NULL;

    for (uint32_t i = 0; i < machine->device_count; i++) {
        outputs += board->devices[i].type->outputs;
    }
    unused = board->connections = g_new0(Connection, outputs + machine->wire_count);
    for (uint32_t i = 0; i < machine->device_count; i++) {
        board->devices[i].outputs = unused;
        unused += board->devices[i].type->outputs;
    }
    for (uint32_t i = machine->wire_count; i-- > 0;) {
        const Wire *wire = &machine->wires[i];
        Device *target = &board->devices[wire->to];
        Connection *first = &board->devices[wire->from].outputs[wire->output];

        g_assert(wire->output < board->devices[wire->from].type->outputs);
        g_assert(wire->input < MAX(target->type->inputs, IN_FIRST));
        target->is_clocked |= wire->input == IN_CLOCK;
        *unused = *first;
        *first = (Connection){&target->inputs[wire->input], heeded_bits(target, wire->input),
                              first->value ? unused : NULL, target, wire->input};
        unused += first->next != NULL;
    }
}

void connection_drive(const Connection *connection, uint64_t value)
{
    if (connection->target->board->is_peeking) {
        return;
    }
    for (; connection; connection = connection->next) {
        const uint64_t changed = *connection->value ^ value;

        *connection->value = value;
        if (changed & *connection->heeded) {
            hear(connection->target, connection->input, value);
        }
    }
}

void device_pulse(Device *dev, uint32_t line)
{
    device_output(dev, line, 1);
    device_output(dev, line, 0);
}

static bool part_fails(BoardState *state)
{
    PartFault *fault = &state->part_fault;

    state->happened |= HAPPENED_FRAME;
    if (++fault->frames == fault->first_frame) {
        fault->until = vtime_add(state->now, fault->length);
        return true;
    }
    return state->now < fault->until;
}

bool device_frame_fails(Device *dev)
{
    BoardState *state = &dev->board->state;

    return dev == &dev->board->devices[state->part_fault.device] && part_fails(state);
}

Device *device_wired_to(const Device *dev, uint32_t line)
{
    return dev->outputs[line].target;
}

uint8_t device_deliver(Device *part, uint32_t frame)
{
    return device_frame_fails(part) ? part->board->state.part_fault.answer
                                    : part->type->exchange(part, frame);
}

uint8_t device_peek(Device *part, uint32_t frame)
{
    const Board *board = part->board;
    const PartFault *fault = &board->state.part_fault;

    return part == &board->devices[fault->device] &&
                   (fault->frames + 1 == fault->first_frame || board->state.now < fault->until)
               ? fault->answer
               : part->type->exchange(part, frame);
}

uint8_t device_exchange(Device *dev, uint32_t line, uint32_t frame)
{
    uint8_t answer = BUS_QUIET;

    for (const Connection *each = &dev->outputs[line]; each && each->target; each = each->next) {
        answer &= device_deliver(each->target, frame);
    }
    return answer;
}

static void cpu_input(Device *dev, uint32_t line, uint64_t value)
{
    Board *board = dev->board;
    const CpuSpec *cpu = &board->machine->cpu;

    if (line >= CPU_IN_EVENT) {
        board->cpu.input(line, value != 0);
        return;
    }
    board->has_new_map = true;
    board->state.instruction_time =
        (device_input(dev, CPU_IN_STALL) ? 0 : device_input(dev, IN_CLOCK)) *
        (cpu->sixteenths_per_instruction +
         cpu->sixteenths_per_wait_state * device_input(dev, CPU_IN_WAIT_STATES)) /
        16;
}

const DeviceType cpu_device = {
    .summary = "instructions, interrupts, faults, sleep and wake-up events",
    .not_modelled = "exact cycle counts",
    .inputs = CPU_IN_IRQ + CPU_MAX_INTERRUPTS,
    .outputs = CPU_OUTPUTS,
    .input = cpu_input,
};
