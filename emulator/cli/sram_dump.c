/* coldcell sram dump */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/hw/power.h"
#include "emulator/hw/snapshot.h"
#include "emulator/report/progress.h"
#include "emulator/scenario/plan.h"

typedef struct {
    uint64_t count;
    const char *folder;
} DumpFlags;

static const Field dump_flags[] = {
    FIELD("count", field_count, DumpFlags, count, "How many power-ups", .initial = "1", .least = 1,
          .most = 1000000),
    FIELD("out", field_text, DumpFlags, folder, "The folder, which is created if needed",
          .flags = FIELD_REQUIRED, .example = "DIR"),
    {0},
};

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
           memcmp(g_bytes_get_data(old, NULL), board_sram(board), size) == 0;
}

/* Dump N is what the Nth cold boot of `coldcell run` finds. */
static void power_up(Board *board, const BoardSnapshot *unpowered, uint64_t number)
{
    board_restore(board, unpowered);
    board->state.noise.power_up = number - 1;
    board_set_supply(board, board->machine->nominal_mv, 0);
}

/* All are checked before any is written. One that has the right bytes already is left alone. */
static bool write_dumps(Board *board, FileKind kind, const char *folder, uint64_t count,
                        GError **error)
{
    BoardSnapshot *unpowered = board_save(board);
    bool ok = true;

    progress_begin("checking the dumps that are there");
    for (uint64_t number = 1; ok && number <= count; number++) {
        g_autofree char *path = dump_path(folder, number);

        if (!output_check(path, kind, NULL)) {
            power_up(board, unpowered, number);
            ok = holds_sram(path, board) || output_check(path, kind, error);
        }
        ok = ok && guard_check_is_no_input(path, error);
    }
    progress_begin("writing dumps");
    for (uint64_t number = 1; ok && number <= count; number++) {
        g_autofree char *path = dump_path(folder, number);

        progress_set((double)(number - 1) / (double)count, "%" PRIu64 "/%" PRIu64 " dumps written",
                     number - 1, count);
        power_up(board, unpowered, number);
        ok = holds_sram(path, board) ||
             output_write(path, kind, board_sram(board), machine_sram_size(board->machine), error);
    }
    board_snapshot_free(unpowered);
    return ok;
}

static ColdcellStatus dump_sram(Invocation *call, GError **error)
{
    const DumpFlags *flags = call->flags;
    const char *folder = flags->folder;
    g_autoptr(GHashTable) images = image_cache_new();
    g_autoptr(Plan) plan = NULL;
    g_autofree char *stale = NULL;
    const char *seed = NULL;
    Board *board = NULL;

    if (!config_choose_sampler(error)) {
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
    stale = dump_path(folder, flags->count + 1);
    if (write_dumps(board, plan->config.profile->clone.size ? KIND_CLONE_DUMP : KIND_DUMP, folder,
                    flags->count, error) &&
        g_file_test(stale, G_FILE_TEST_EXISTS)) {
        cli_say("note: %s and any after it are from an earlier run", stale);
    }
    board_free(board);
    return COLDCELL_OK;
}

const Command command_sram_dump = {
    .name = "sram dump",
    .summary = "Write raw power-ups of a chip's SRAM",
    .description = "Writes raw power-ups of one chip's SRAM as DIR/0001.bin and so on.",
    .examples = "coldcell sram dump --chip 7 --temperature -40C --count 100 --out chip7-cold",
    COMMAND_FLAGS(dump_flags, DumpFlags),
    .option_groups = BIT(OPTIONS_BOARD),
    .run = dump_sram,
};
