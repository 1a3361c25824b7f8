/* Requests to one board's debug port. A halt stops the whole board, and its time. */
#include "emulator/cpu/access.h"
#include "emulator/cpu/architecture.h"
#include "emulator/worker/worker.h"

static const Architecture *architecture(const Worker *worker)
{
    return architecture_of(worker->session->board->machine);
}

static void halt(Worker *worker, HaltCause cause)
{
    worker->halt = cause;
    if (cause) {
        board_console_flush(worker->session->board);
    }
    worker->session->system.last_instruction = UINT64_MAX;
    g_clear_pointer(&worker->trouble, g_free);
}

bool worker_halts_on(Worker *worker, Outcome outcome)
{
    const BoardState *board = &worker->session->board->state;

    if (!board->has_debugger) {
        return false;
    }
    if (outcome == OUTCOME_BREAKPOINT || outcome == OUTCOME_STEPPED) {
        halt(worker, HALT_TRAPPED);
    } else if (outcome == OUTCOME_WATCHPOINT) {
        halt(worker, HALT_WATCHED);
    } else if (outcome == OUTCOME_TROUBLE &&
               (board->now < worker->run_end ||
                worker->session->state.marks.troubled_boot != board->boots)) {
        halt(worker, HALT_TROUBLE);
        worker->trouble = session_describe_outcome(worker->session, outcome, 0);
    }
    return worker->halt != HALT_NONE;
}

/* As probes do, or the guest's own breakpoint instruction could never be passed. */
static bool skip_trap(Worker *worker)
{
    const System *system = &worker->session->system;
    CpuState cpu;

    system->engine->save(&cpu);
    if (worker->halt != HALT_TRAPPED || !architecture(worker)->skip_trap(&cpu, system->board)) {
        return false;
    }
    system->engine->load(&cpu);
    return true;
}

bool worker_attach(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                   G_GNUC_UNUSED GError **error)
{
    const bool attaches = take_number(request);

    session_power_up(worker->session);
    system_attach_debugger(&worker->session->system, attaches);
    skip_trap(worker);
    halt(worker, attaches ? HALT_REQUESTED : HALT_NONE);
    return true;
}

bool worker_halt(Worker *worker, G_GNUC_UNUSED Reader *request, G_GNUC_UNUSED GByteArray *reply,
                 G_GNUC_UNUSED GError **error)
{
    if (!worker->halt) {
        halt(worker, HALT_REQUESTED);
    }
    return true;
}

bool worker_resume(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                   G_GNUC_UNUSED GError **error)
{
    const bool steps = take_number(request);
    const bool has_skipped = skip_trap(worker);

    halt(worker, HALT_NONE);
    if (steps) {
        worker->session->system.last_instruction =
            worker->session->board->state.instructions + !has_skipped;
    }
    return true;
}

bool worker_halt_cause(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                       G_GNUC_UNUSED GError **error)
{
    const Watchpoint *hit = &worker->session->system.hit;
    g_autofree char *cpu = worker->halt && worker->session->board->state.mode != POWER_ON
                               ? session_describe_cpu(worker->session)
                               : NULL;
    g_autofree char *remark = cpu ? g_strconcat("the CPU is ", cpu, NULL) : NULL;

    put_number(reply, worker->halt);
    put_number(reply, !hit->on_read ? TRAP_WRITE : hit->on_write ? TRAP_ACCESS : TRAP_READ);
    put_number(reply, hit->address);
    put_text(reply, worker->trouble ? worker->trouble : remark);
    return true;
}

bool worker_registers(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                      G_GNUC_UNUSED GError **error)
{
    CpuState cpu = {0};

    /* GDB drops a target whose registers it cannot read, and could then not erase it. */
    if (system_debug_port_is_open(worker->session->board, NULL)) {
        worker->session->system.engine->save(&cpu);
    }
    for (uint32_t number = 0; number < architecture_words(architecture(worker)); number++) {
        put_number(reply, architecture(worker)->get_register(&cpu, number));
    }
    return true;
}

bool worker_set_register(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                         GError **error)
{
    const uint64_t number = take_number(request);
    CpuState cpu;

    if (number >= architecture_words(architecture(worker))) {
        return bad_input(error, "there is no such register");
    }
    if (!system_debug_port_is_open(worker->session->board, error)) {
        return false;
    }
    worker->session->system.engine->save(&cpu);
    architecture(worker)->set_register(&cpu, (uint32_t)number, (uint32_t)take_number(request));
    worker->session->system.engine->load(&cpu);
    return true;
}

bool worker_read(Worker *worker, Reader *request, GByteArray *reply, GError **error)
{
    const uint32_t address = (uint32_t)take_number(request);
    const uint32_t size = (uint32_t)take_number(request);
    g_autofree uint8_t *bytes = g_malloc0(size);
    const bool is_done =
        system_access(&worker->session->system,
                      (Access){BY_DEBUGGER, .place = address, .size = size}, bytes, error);

    put_bytes(reply, bytes, size);
    return is_done;
}

bool worker_write(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply, GError **error)
{
    const uint32_t address = (uint32_t)take_number(request);
    size_t size = 0;
    const uint8_t *given = take_bytes(request, &size);
    g_autofree uint8_t *bytes = g_memdup2(given, size);

    return system_access(
        &worker->session->system,
        (Access){BY_DEBUGGER, .place = address, .size = (uint32_t)size, .writes = true}, bytes,
        error);
}

bool worker_trap(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                 G_GNUC_UNUSED GError **error)
{
    const Engine *engine = worker->session->system.engine;
    const TrapKind kind = (TrapKind)take_number(request);
    const uint32_t address = (uint32_t)take_number(request);
    const uint32_t size = (uint32_t)take_number(request);
    const bool sets = take_number(request);

    if (kind == TRAP_BREAK) {
        engine->set_breakpoint(address & ~UINT32_C(1), sets);
    } else {
        engine->set_watchpoint((Watchpoint){address, size, kind != TRAP_WRITE, kind != TRAP_READ},
                               sets);
    }
    return true;
}
