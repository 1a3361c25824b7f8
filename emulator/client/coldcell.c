/* The part of coldcell.h that opens and closes a board. */
#include <sys/mman.h>

#include "emulator/client/handle.h"
#include "emulator/client/options.h"
#include "emulator/client/spare_links.h"
#include "emulator/client/values.h"
#include "emulator/features/exercise/exercise.h"
#include "emulator/scenario/boards.h"
#include "emulator/util/file.h"

enum { LARGEST_TRANSFER = 256 << 20 };

static _Thread_local char latest_error[2048];

const char *coldcell_error(void)
{
    return latest_error;
}

const char *coldcell_version(void)
{
    return COLDCELL_VERSION;
}

uint32_t coldcell_api_version(void)
{
    return COLDCELL_API_VERSION;
}

ColdcellStatus client_status(GError *error)
{
    const ColdcellStatus status = error ? (ColdcellStatus)error->code : COLDCELL_OK;

    if (error) {
        g_strlcpy(latest_error, error->message, sizeof latest_error);
        g_error_free(error);
    }
    return status;
}

bool client_succeeded(ColdcellStatus status, GError **error)
{
    if (status != COLDCELL_OK) {
        error_raise(error, (ErrorKind)status, "%s", coldcell_error());
    }
    return status == COLDCELL_OK;
}

ColdcellStatus client_ask(Coldcell *board, RequestKind kind, const Message *request,
                          Message *answer)
{
    GError *error = NULL;

    board->link->addressee = board->addressee;
    link_ask(board->link, kind, request, answer, &error);
    return client_status(error);
}

ColdcellStatus client_check_size(size_t size)
{
    GError *error = NULL;

    if (size > LARGEST_TRANSFER) {
        error_raise(&error, ERROR_BAD_INPUT, "%zu bytes are more than the limit of 256 MiB", size);
    }
    return client_status(error);
}

const char *client_keep_text(Coldcell *board, char *text)
{
    g_free(board->text);
    board->text = text;
    return text;
}

const Machine *client_machine(const Coldcell *board)
{
    return board->link->machine;
}

bool client_record(Coldcell *board, RecordingListener *recorder, GError **error)
{
    return link_record(board->link, recorder, error);
}

void coldcell_discard(Coldcell *board)
{
    if (!board || board->addressee) {
        return;
    }
    for (uint32_t i = 0; board->names && board->names[i]; i++) {
        if (board->boards[i] != board) {
            board->boards[i]->addressee = 0;
            board->boards[i]->link = NULL;
            coldcell_discard(board->boards[i]);
        }
    }
    g_strfreev(board->names);
    g_free(board->boards);
    if (board->sram) {
        munmap(board->sram, board->sram_size);
    }
    if (board->link) {
        (board->keeps_worker ? spare_links_keep : link_free)(board->link);
    }
    g_clear_pointer(&board->state, state_folder_free);
    g_free(board->dots);
    message_clear(&board->display);
    message_clear(&board->description);
    message_clear(&board->halt);
    g_byte_array_unref(board->console);
    g_ptr_array_unref(board->early_log);
    g_ptr_array_unref(board->step_results);
    g_free(board->text);
    g_free(board);
}

static Coldcell *new_handle(void)
{
    Coldcell *board = g_new0(Coldcell, 1);

    board->opened = board;
    board->early_log = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    board->console = g_byte_array_new();
    board->step_results = exported_values_new();
    return board;
}

static void make_other_handles(Coldcell *board, const Plan *plan)
{
    board->names = g_new0(char *, plan_board_count(plan) + 1);
    board->boards = g_new0(Coldcell *, plan_board_count(plan));
    for (uint32_t i = 0; i < plan_board_count(plan); i++) {
        Coldcell *one = i == plan->board ? board : new_handle();

        board->names[i] = g_strdup(plan_board_name(plan, i));
        board->boards[i] = one;
        one->opened = board;
        one->addressee = one == board ? 0 : i + 1;
        machine_info_fill(&one->info, plan_board(plan, i)->config.machine);
    }
}

const char *const *coldcell_board_names(const Coldcell *board)
{
    static const char *const none[] = {NULL};

    return board->opened->names ? (const char *const *)board->opened->names : none;
}

ColdcellStatus coldcell_board(Coldcell *board, const char *name, Coldcell **named)
{
    GError *error = NULL;
    const int32_t index =
        board->opened->names ? text_choose(name, coldcell_board_names(board), "board", &error) : -1;

    if (!board->opened->names) {
        error_raise(&error, ERROR_BAD_INPUT, "there is one board, and it has no name");
    }
    *named = index < 0 ? NULL : board->opened->boards[index];
    if (*named) {
        (*named)->link = board->link;
    }
    return client_status(error);
}

static bool configure(Coldcell *board, const char *path, Overrides *overrides, BoardConfig *config,
                      GError **error)
{
    g_autoptr(GHashTable) images =
        overrides->target || overrides->boards || *path ? image_cache_new() : NULL;
    g_autoptr(Scenario) scenario = NULL;
    g_autoptr(Plan) plan =
        images ? plan_for_opening(path, overrides, images, &scenario, error) : NULL;

    if (plan) {
        *config = plan->config;
    }
    if (plan && plan->boards) {
        make_other_handles(board, plan);
    }
    if (scenario && scenario->picked_seed) {
        settings_put(overrides->options, "seed", scenario->picked_seed);
    }
    return images ? plan != NULL : overrides_configure(overrides, config, error);
}

static bool start_worker(Coldcell *board, const ColdcellOptions *options, const char *scenario,
                         Overrides *overrides, GError **error)
{
    const char *state = options->state;
    const char *seed = overrides_pick_seed(overrides);
    g_autofree char *note = seed ? g_strconcat("note: the seed is ", seed, NULL) : NULL;
    g_autofree char *guess = NULL;
    BoardConfig config;

    if (seed) {
        client_log(board, &(LogRecord){note, "seed_chosen", "", ""});
    }
    if (state) {
        board->state =
            state_folder_open(state, board->is_a_copy ? STATE_TO_READ : STATE_TO_WRITE, error);
        if (!board->state) {
            return false;
        }
        state_folder_suggest(board->state, overrides);
    }
    guess = *scenario || overrides->boards ? NULL : overrides_guess_machine(overrides);
    if (guess) {
        client_log(board, &(LogRecord){guess, "machine_guessed", "", ""});
    }
    if (!configure(board, scenario, overrides, &config, error)) {
        return false;
    }
    board->sram_size = machine_sram_size(config.machine);
    machine_info_fill(&board->info, config.machine);
    board->link =
        (options->reuses_worker ? spare_links_start : link_start)(&config, options->parts, error);
    if (board->link) {
        board->link->on_reply = client_deliver;
        board->link->context = board;
    }
    return board->link != NULL;
}

static ColdcellStatus open_board(Coldcell *board, const ColdcellOptions *options)
{
    G_GNUC_UNUSED g_autoptr(FileCache) cache = file_cache_new();
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    GError *error = NULL;
    g_autofree char *scenario =
        options->scenario ? scenario_find(options->scenario, NULL, &error) : g_strdup("");
    Message request = {.scenario = {scenario, .overrides = overrides}};
    void *sram = NULL;

    if (!scenario || !start_worker(board, options, scenario, overrides, &error)) {
        return client_status(error);
    }
    request.scenario.ignores_sram = options->ignores_sram;
    request.scenario.stored_state = board->state ? board->state->bytes : NULL;
    if (!link_ask(board->link, REQUEST_OPEN, &request, NULL, &error)) {
        return client_status(error);
    }
    sram = mmap(NULL, board->sram_size, PROT_READ, MAP_SHARED, board->link->sram_file, 0);
    board->sram = sram == MAP_FAILED ? NULL : sram;
    if (!board->sram) {
        error_raise(&error, ERROR_CANNOT_RUN, "the board's SRAM cannot be mapped");
    } else if (board->state && !board->is_a_copy) {
        state_folder_claim(board->state, &error);
    }
    board->keeps_worker = options->reuses_worker && !error;
    return client_status(error);
}

Coldcell *client_borrow(Link *link)
{
    Coldcell *board = new_handle();

    machine_info_fill(&board->info, link->machine);
    board->link = link;
    link->on_reply = client_deliver;
    link->context = board;
    return board;
}

TrialResult *client_return(Coldcell *board)
{
    TrialResult *trial = board->trial;

    board->link->on_reply = NULL;
    board->link = NULL;
    coldcell_discard(board);
    return trial;
}

static ColdcellStatus new_board(const ColdcellOptions *options, bool is_a_copy, Coldcell **board)
{
    ColdcellStatus status = COLDCELL_OK;

    *board = new_handle();
    (*board)->is_a_copy = is_a_copy;
    status = open_board(*board, options);
    if (status != COLDCELL_OK) {
        g_clear_pointer(board, coldcell_discard);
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
    GError *error = NULL;
    Message state = {0};

    if (!board || board->addressee) {
        return COLDCELL_OK;
    }
    coldcell_stop(board);
    if (board->link->recorder) {
        client_ask(board, REQUEST_END_RECORDING, NULL, NULL);
    }
    if (board->state && link_ask(board->link, REQUEST_SHUT_DOWN, NULL, &state, &error)) {
        g_autoptr(GBytes) bytes = g_bytes_new(state.bytes.data, state.bytes.size);

        state_folder_store(board->state, bytes, &error);
    }
    coldcell_discard(board);
    return client_status(error);
}

const uint8_t *coldcell_sram(const Coldcell *board, size_t *size)
{
    *size = board->sram_size;
    return board->sram;
}
