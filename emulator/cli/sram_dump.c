/* coldcell sram dump */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/hw/power.h"
#include "emulator/hw/snapshot.h"
#include "emulator/scenario/plan.h"

enum { MOST_DUMPS = 1000000 };

static char *dump_path(const char *folder, uint64_t number)
{
    return g_strdup_printf("%s/%04" PRIu64 ".bin", folder, number);
}

static bool holds_sram(const char *path, const Board *board)
{
    const size_t size = machine_sram_size(board->machine);
    g_autoptr(GBytes) old =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_from_disk(path, size, NULL) : NULL;

    return old && g_bytes_get_size(old) == size &&
           memcmp(g_bytes_get_data(old, NULL), board->own_sram, size) == 0;
}

/* Dump N is what the Nth cold boot of `coldcell run` finds. */
static void power_up(Board *board, const BoardSnapshot *unpowered, uint64_t number)
{
    board_restore(board, unpowered);
    board->state.noise.power_up = number - 1;
    board_set_supply(board, board->machine->nominal_mv, 0);
}

/* All are checked before any is written. One that has the right bytes already is left alone. */
static bool write_dumps(Board *board, const char *folder, uint64_t count, GError **error)
{
    BoardSnapshot *unpowered = board_save(board);
    bool sound = true;

    for (uint64_t number = 1; sound && number <= count; number++) {
        g_autofree char *path = dump_path(folder, number);

        if (!output_check(path, KIND_DUMP, NULL)) {
            power_up(board, unpowered, number);
            sound = holds_sram(path, board) || output_check(path, KIND_DUMP, error);
        }
        sound = sound && guard_check_is_no_input(path, error);
    }
    for (uint64_t number = 1; sound && number <= count; number++) {
        g_autofree char *path = dump_path(folder, number);

        power_up(board, unpowered, number);
        sound = holds_sram(path, board) || output_write(path, KIND_DUMP, board->own_sram,
                                                        machine_sram_size(board->machine), error);
    }
    board_snapshot_free(unpowered);
    return sound;
}

ColdcellStatus command_sram_dump(Invocation *call, GError **error)
{
    static const Usage usage = {
        "--count N --out DIR",
        "Writes raw power-ups of one chip's SRAM as DIR/0001.bin and so on.",
        "Example:\n  coldcell sram dump --chip 7 --temperature -40C --count 100 --out chip7-cold\n",
        .has_board_options = true,
    };
    const char *count_text = NULL;
    const char *folder = NULL;
    const Flag flags[] = {
        {"count", "N", "How many power-ups (default 1)", .value = &count_text},
        {"out", "DIR", "The folder, which is made if need be", .value = &folder},
        {0},
    };
    g_autoptr(GHashTable) images = image_cache_new();
    g_autoptr(Plan) plan = NULL;
    g_autofree char *stale = NULL;
    const char *seed = NULL;
    uint64_t count = 1;
    Board *board = NULL;

    if (!cli_parse(call, &usage, flags, error) ||
        !cli_count("count", count_text, MOST_DUMPS, &count, error) ||
        !config_choose_sampler(error) || !cli_no_operands(call, error) ||
        !(folder || bad_input(error, "--out is missing: name a folder for the dumps"))) {
        return COLDCELL_BAD_INPUT;
    }
    seed = overrides_pick_seed(call->options->overrides);
    plan = plan_for_board(call->options->overrides, images, error);
    if (!plan || !(g_mkdir_with_parents(folder, 0777) == 0 ||
                   bad_input(error, "%s: %s", folder, g_strerror(errno)))) {
        return COLDCELL_BAD_INPUT;
    }
    if (seed) {
        cli_say("note: the seed is %s", seed);
    }
    board = board_new(plan->config.machine, NULL);
    board_configure(board, &plan->config, plan->sram_dump);
    stale = dump_path(folder, count + 1);
    if (write_dumps(board, folder, count, error) && g_file_test(stale, G_FILE_TEST_EXISTS)) {
        cli_say("note: %s and any after it are from an earlier run", stale);
    }
    board_free(board);
    return COLDCELL_OK;
}
