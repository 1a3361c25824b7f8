/* Making the board that a plan describes. */
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/hw/profile.h"
#include "emulator/hw/stored_state.h"
#include "emulator/util/quantity.h"
#include "emulator/worker/worker.h"

/* Only a hint. Translated code reaches the first 2 GiB with fewer instructions. */
#define LOW_ADDRESS ((void *)0x70000000)

static Worker *paused_worker;

static void on_pause(G_GNUC_UNUSED Session *session)
{
    struct pollfd client = {.fd = WORKER_SOCKET};

    if (poll(&client, 1, 0) > 0) {
        _exit(0);
    }
    worker_flush(paused_worker);
}

static bool start_session(Worker *worker, const Machine *machine, GError **error)
{
    const char *budget = g_getenv("COLDCELL_BUDGET");
    const uint32_t size = machine_sram_size(machine);
    void *sram =
        ftruncate(WORKER_SRAM_FILE, size) == 0
            ? mmap(LOW_ADDRESS, size, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_SRAM_FILE, 0)
            : MAP_FAILED;

    if (sram == MAP_FAILED) {
        return cannot_run(error, "the board's SRAM cannot be mapped");
    }
    worker->session = session_new(machine, &linked_engine, sram);
    worker->session->on_pause = on_pause;
    paused_worker = worker;
    worker->factory = session_save(worker->session);
    /* The engine may have taken these for a main loop that never runs. */
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGHUP, SIG_DFL);
    (void)signal(SIGTERM, SIG_DFL);
    return config_choose_sampler(error) &&
           (!budget ||
            parse_count(budget, 1, UINT64_MAX, &worker->session->system.budget_limit, error) ||
            error_within(error, "COLDCELL_BUDGET: "));
}

bool worker_make_board(Worker *worker, GError **error)
{
    const Plan *plan = worker->plan;
    StoredState stored = {.chip = plan->config.chip};
    Board *board = NULL;

    if (!worker->session && !start_session(worker, plan->config.machine, error)) {
        return false;
    }
    board = worker->session->board;
    worker_dismiss_peers(worker);
    session_restore(worker->session, worker->factory);
    board_configure(board, &plan->config, plan->sram_dump);
    board->used_ports = plan->used_ports;
    if (worker->stored_state && !stored_state_decode(worker->stored_state, &stored, board, error)) {
        return false;
    }
    worker->stored_chip = stored.chip;
    if (stored.chip != plan->config.chip) {
        board_log(board, LOG_NOTICE, (LogKey){worker, 0}, NULL,
                  "the state was made with chip %" G_GUINT64_FORMAT "; chip %" G_GUINT64_FORMAT
                  " has its flash and NOR, but other cells",
                  stored.chip, plan->config.chip);
    }
    if (stored.profile && stored.profile != profile_worst_case(plan->config.profile, 0)) {
        g_autofree char *theirs = text_shown(stored.profile->name);

        board_log(board, LOG_NOTICE, (LogKey){worker, 1}, NULL,
                  "the state was made with the profile '%s'; this one gives the chip other cells",
                  theirs);
    }
    for (const Feature *const *feature = features; *feature; feature++) {
        if ((*feature)->attach) {
            (*feature)->attach(worker->session, plan);
        }
    }
    recording_start(worker->session);
    worker->session->debug_hook = worker->debug_hook;
    if (worker->debug_hook && !worker->session->output) {
        worker->session->output = g_byte_array_new();
    }
    session_program(worker->session, plan->firmware);
    return worker_gather_peers(worker, error);
}
