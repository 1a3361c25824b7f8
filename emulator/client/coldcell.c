#include <poll.h>
#include <sys/mman.h>

#include "emulator/client/campaign.h"
#include "emulator/client/handle.h"
#include "emulator/features/exercise/exercise.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"

enum { INTERRUPT_POLL_MS = 50 };

static _Thread_local char latest_error[2048];

const char *coldcell_error(void)
{
    return latest_error;
}

const char *coldcell_version(void)
{
    return COLDCELL_VERSION;
}

/* Takes the error, if there is one. */
static ColdcellStatus status_of(GError *error)
{
    const ColdcellStatus status = error ? (ColdcellStatus)error->code : COLDCELL_OK;

    if (error) {
        g_strlcpy(latest_error, error->message, sizeof latest_error);
        g_error_free(error);
    }
    return status;
}

static void deliver_output(Coldcell *board, Reader *output)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(output, &size);

    if (size && board->on_console) {
        board->on_console(board->console_context, (const char *)bytes, size);
    }
    while (output->left > 0 && !output->failed) {
        g_autofree char *line = take_text(output);

        if (board->on_log) {
            board->on_log(board->log_context, line);
        } else if (board->early_log->len < LOG_MAX_ENTRIES) {
            g_ptr_array_add(board->early_log, g_steal_pointer(&line));
        }
    }
}

void client_watch_interrupt(Coldcell *board, const volatile sig_atomic_t *interrupted)
{
    board->interrupted = interrupted;
}

/* The signal is sent again and again, as one that comes before the step has begun is lost. */
static bool receive(Coldcell *board, ReplyKind *kind, Reader *reply, GError **error)
{
    Link *link = board->link;
    bool has_come = !board->interrupted;

    while (!has_come && link->process) {
        if (*board->interrupted) {
            kill(link->process, WORKER_INTERRUPT);
        }
        has_come = message_is_waiting(link->socket, &link->inbox) ||
                   poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, INTERRUPT_POLL_MS) > 0;
    }
    return link_receive(link, kind, reply, error);
}

ColdcellStatus client_ask(Coldcell *board, GByteArray *request, Reader *reply)
{
    GError *error = NULL;
    ReplyKind kind = REPLY_DONE;

    link_send(board->link, request);
    while (receive(board, &kind, reply, &error) && kind != REPLY_DONE) {
        if (kind == REPLY_OUTPUT) {
            deliver_output(board, reply);
        } else if (kind == REPLY_EVENTS) {
            client_deliver_events(board, reply);
        }
    }
    if (error) {
        *reply = (Reader){0};
    }
    return status_of(error);
}

ColdcellStatus client_tell(Coldcell *board, RequestKind kind, uint64_t number)
{
    GByteArray *request = request_new(kind);

    put_number(request, number);
    return client_ask(board, request, &(Reader){0});
}

static ColdcellStatus ask_with_text(Coldcell *board, RequestKind kind, const char *text,
                                    Reader *reply)
{
    GByteArray *request = request_new(kind);

    put_text(request, text);
    return client_ask(board, request, reply);
}

const Machine *client_machine(const Coldcell *board)
{
    return board->link->machine;
}

void client_nudge(Coldcell *board)
{
    board->was_nudged = true;
}

bool client_is_nudged(const Coldcell *board)
{
    return board->was_nudged;
}

void client_record(Coldcell *board, Recorder *recorder)
{
    link_record(board->link, recorder);
}

void client_discard(Coldcell *board)
{
    if (!board) {
        return;
    }
    if (board->sram) {
        munmap(board->sram, board->sram_size);
    }
    g_clear_pointer(&board->link, link_free);
    g_clear_pointer(&board->state, state_folder_free);
    g_clear_pointer(&board->described, g_ptr_array_unref);
    g_ptr_array_unref(board->early_log);
    g_free(board->variable);
    g_free(board);
}

static bool configure(const char *path, Overrides *overrides, BoardConfig *config, GError **error)
{
    g_autoptr(GHashTable) images = overrides->target || *path ? image_cache_new() : NULL;
    g_autoptr(Scenario) scenario = NULL;
    g_autoptr(Plan) plan =
        images ? plan_for_opening(path, overrides, images, &scenario, error) : NULL;

    if (plan) {
        *config = plan->config;
    }
    if (scenario && scenario->picked_seed) {
        settings_put(overrides->options, "seed", scenario->picked_seed);
    }
    return images ? plan != NULL : overrides_configure(overrides, config, error);
}

static bool start_worker(Coldcell *board, const char *state, const char *scenario,
                         Overrides *overrides, GError **error)
{
    const char *seed = overrides_pick_seed(overrides);
    char *guess = NULL;
    BoardConfig config;

    if (seed) {
        g_ptr_array_add(board->early_log, g_strconcat("note: the seed is ", seed, NULL));
    }
    if (state) {
        board->state =
            state_folder_open(state, board->is_a_copy ? STATE_TO_READ : STATE_TO_WRITE, error);
        if (!board->state) {
            return false;
        }
        state_folder_suggest(board->state, overrides);
    }
    guess = *scenario ? NULL : overrides_guess_machine(overrides);
    if (guess) {
        g_ptr_array_add(board->early_log, guess);
    }
    if (!configure(scenario, overrides, &config, error)) {
        return false;
    }
    board->sram_size = machine_sram_size(config.machine);
    board->link = link_start(&config, error);
    return board->link != NULL;
}

static ColdcellStatus open_board(Coldcell *board, const ColdcellOptions *options)
{
    G_GNUC_UNUSED g_autoptr(FileCache) cache = file_cache_new();
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    GError *error = NULL;
    g_autofree char *scenario =
        options->scenario ? exercise_find(options->scenario, NULL, &error) : g_strdup("");
    GByteArray *request = NULL;
    ColdcellStatus status = COLDCELL_OK;
    void *sram = NULL;

    if (!scenario || !start_worker(board, options->state, scenario, overrides, &error)) {
        return status_of(error);
    }
    request = request_new(REQUEST_OPEN);
    overrides_put(request, overrides);
    put_blob(request, board->state ? board->state->bytes : NULL);
    put_text(request, scenario);
    status = client_ask(board, request, &(Reader){0});
    if (status != COLDCELL_OK) {
        return status;
    }
    sram = mmap(NULL, board->sram_size, PROT_READ, MAP_SHARED, board->link->sram_file, 0);
    board->sram = sram == MAP_FAILED ? NULL : sram;
    if (!board->sram) {
        error_raise(&error, ERROR_CANNOT_RUN, "the board's SRAM cannot be mapped");
    } else if (board->state && !board->is_a_copy) {
        state_folder_claim(board->state, &error);
    }
    return status_of(error);
}

static ColdcellStatus new_board(const ColdcellOptions *options, bool is_a_copy, Coldcell **board)
{
    ColdcellStatus status = COLDCELL_OK;

    *board = g_new0(Coldcell, 1);
    (*board)->early_log = g_ptr_array_new_with_free_func(g_free);
    (*board)->is_a_copy = is_a_copy;
    status = open_board(*board, options);
    if (status != COLDCELL_OK) {
        g_clear_pointer(board, client_discard);
    }
    return status;
}

ColdcellStatus coldcell_open(const ColdcellOptions *options, Coldcell **board)
{
    return new_board(options, false, board);
}

ColdcellStatus client_open_copy(const ColdcellOptions *options, Coldcell **board)
{
    return new_board(options, true, board);
}

ColdcellStatus coldcell_close(Coldcell *board)
{
    ColdcellStatus status = COLDCELL_OK;
    GError *error = NULL;
    Reader reply;

    if (!board) {
        return status;
    }
    coldcell_stop(board);
    if (board->link->recorder) {
        client_ask(board, request_new(REQUEST_END_RECORDING), &reply);
    }
    if (board->state) {
        status = client_ask(board, request_new(REQUEST_SHUT_DOWN), &reply);
        if (status == COLDCELL_OK) {
            g_autoptr(GBytes) bytes = take_blob(&reply);

            state_folder_store(board->state, bytes, &error);
            status = status_of(error);
        }
    }
    client_discard(board);
    return status;
}

void coldcell_on_console(Coldcell *board, void (*callback)(void *, const char *, size_t),
                         void *context)
{
    board->on_console = callback;
    board->console_context = context;
}

void coldcell_on_log(Coldcell *board, void (*callback)(void *, const char *), void *context)
{
    board->on_log = callback;
    board->log_context = context;
    for (guint i = 0; callback && i < board->early_log->len; i++) {
        callback(context, board->early_log->pdata[i]);
    }
    g_ptr_array_set_size(board->early_log, 0);
}

void coldcell_on_poll(Coldcell *board, bool (*callback)(void *, ColdcellInput), void *context)
{
    board->on_poll = callback;
    board->poll_context = context;
}

/* Turns a pause into a stop, if the program wants that or has nothing to wake the guest with. */
static uint64_t poll_program(Coldcell *board, uint64_t pause)
{
    board->was_nudged = false;
    if (board->on_poll &&
        !board->on_poll(board->poll_context, (ColdcellInput)(pause - RUN_HAS_INPUT))) {
        return COLDCELL_STOP_INTERRUPTED;
    }
    return pause == RUN_NEEDS_INPUT && !board->was_nudged ? COLDCELL_STOP_IDLE : pause;
}

static ColdcellStatus run(Coldcell *board, uint64_t nanoseconds, uint64_t boots, const char *until,
                          bool goes_on, ColdcellStop *stop)
{
    GByteArray *request = request_new(REQUEST_BEGIN_RUN);
    ColdcellStatus status = COLDCELL_OK;
    uint64_t progress = 0;
    Reader reply;

    put_number(request, vtime_from_ns(nanoseconds));
    put_number(request, boots);
    put_text(request, until);
    put_number(request, goes_on);
    status = client_ask(board, request, &reply);
    progress = take_number(&reply);
    while (status == COLDCELL_OK && progress >= RUN_HAS_INPUT) {
        progress = poll_program(board, progress);
        if (progress >= RUN_HAS_INPUT) {
            status = client_ask(board, request_new(REQUEST_RUN), &reply);
            progress = take_number(&reply);
        }
    }
    if (stop) {
        *stop = status == COLDCELL_OK ? (ColdcellStop)progress : COLDCELL_STOP_INTERRUPTED;
    }
    return status;
}

ColdcellStatus coldcell_run(Coldcell *board, uint64_t nanoseconds, uint64_t boots,
                            const char *until, ColdcellStop *stop)
{
    return run(board, nanoseconds, boots, until, false, stop);
}

ColdcellStatus client_run_on(Coldcell *board, uint64_t nanoseconds, ColdcellStop *stop)
{
    return run(board, nanoseconds, 0, NULL, true, stop);
}

ColdcellStatus client_judge(Coldcell *board)
{
    return client_ask(board, request_new(REQUEST_JUDGE), &(Reader){0});
}

ColdcellStatus coldcell_send(Coldcell *board, const void *bytes, size_t size)
{
    GByteArray *request = request_new(REQUEST_SEND);

    board->was_nudged |= size > 0;
    put_bytes(request, bytes, size);
    return client_ask(board, request, &(Reader){0});
}

ColdcellStatus coldcell_power_cycle(Coldcell *board, uint64_t nanoseconds)
{
    return client_tell(board, REQUEST_POWER_CYCLE, vtime_from_ns(nanoseconds));
}

ColdcellStatus coldcell_step(Coldcell *board, const char *yaml)
{
    return ask_with_text(board, REQUEST_STEPS, yaml, &(Reader){0});
}

ColdcellStatus client_ask_for_text(Coldcell *board, RequestKind kind, const char *text,
                                   const char **answer)
{
    Reader reply;
    const ColdcellStatus status = ask_with_text(board, kind, text, &reply);

    g_free(board->variable);
    *answer = board->variable = take_text(&reply);
    return status;
}

ColdcellStatus coldcell_variable(Coldcell *board, const char *name, const char **value)
{
    return client_ask_for_text(board, REQUEST_VARIABLE, name, value);
}

const uint8_t *coldcell_sram(const Coldcell *board, size_t *size)
{
    *size = board->sram_size;
    return board->sram;
}

ColdcellStatus coldcell_save(Coldcell *board, uint64_t *snapshot)
{
    Reader reply;
    const ColdcellStatus status = client_ask(board, request_new(REQUEST_SAVE), &reply);

    *snapshot = take_number(&reply);
    return status;
}

ColdcellStatus coldcell_restore(Coldcell *board, uint64_t snapshot)
{
    return client_tell(board, REQUEST_RESTORE, snapshot);
}

ColdcellStatus coldcell_forget(Coldcell *board, uint64_t snapshot)
{
    return client_tell(board, REQUEST_FORGET, snapshot);
}

ColdcellStatus coldcell_stats(Coldcell *board, ColdcellStats *stats)
{
    Reader reply;
    const ColdcellStatus status = client_ask(board, request_new(REQUEST_STATS), &reply);

    stats->instructions = take_number(&reply);
    stats->boots = take_number(&reply);
    stats->nanoseconds = vtime_to_ns(take_number(&reply));
    return status;
}

ColdcellStatus coldcell_findings(Coldcell *board, size_t *count, const char **text)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    GString *lines = g_string_new(NULL);
    Reader reply;
    const ColdcellStatus status = client_ask(board, request_new(REQUEST_FINDINGS), &reply);

    take_texts(&reply, findings);
    for (guint i = 0; i < findings->len; i++) {
        g_string_append_printf(lines, "%s\n", (const char *)findings->pdata[i]);
    }
    g_free(board->variable);
    *text = board->variable = g_string_free(lines, FALSE);
    *count = findings->len;
    return status;
}

char *client_summary(Coldcell *board)
{
    Reader reply;

    client_ask(board, request_new(REQUEST_STATS), &reply);
    for (size_t i = 0; i < sizeof(ColdcellStats) / sizeof(uint64_t); i++) {
        take_number(&reply);
    }
    return take_text(&reply);
}

ColdcellStatus coldcell_test(const char *scenario, const ColdcellOptions *options, uint32_t jobs,
                             ColdcellTally *tally)
{
    G_GNUC_UNUSED g_autoptr(FileCache) cache = file_cache_new();
    GError *error = NULL;
    g_autoptr(Campaign) campaign =
        campaign_prepare((const char *[]){scenario, NULL}, options, &(Selection){0}, &error);
    Counts counts = {0};

    if (campaign && campaign_run(campaign, jobs, (CampaignListener *[]){NULL}, &error)) {
        counts = campaign->result->counts;
        if (counts_status(&counts) != COLDCELL_OK) {
            error_raise(&error, (ErrorKind)counts_status(&counts), "%s did not pass", scenario);
        }
    }
    if (tally) {
        *tally = (ColdcellTally){counts.trials[TRIAL_PASSED], counts.trials[TRIAL_FAILED],
                                 counts_errors(&counts), counts.unmet};
    }
    return status_of(error);
}
