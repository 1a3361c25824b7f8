/* plant, force_reset and deep_sleep: what an attacker's code can do before the next boot. */
#include <string.h>

#include "emulator/experiments/enrolment.h"
#include "emulator/features/target/readable.h"
#include "emulator/hw/power.h"

typedef enum {
    OVER_ALL,
    OVER_ALL_BUT_KEY,
    OVER_ALL_BUT_SECRETS,
    OVER_CELLS,
    OVER_MARKER,
    OVER_NOTHING
} Extent;

static const char *const extents[] = {
    "all", "all_but_key_cells", "all_but_secrets", "seed_cells", "marker", "nothing", NULL};

typedef enum { REWIND_NOTHING, REWIND_TO_POWER_ON, REWIND_TO_COLD_BOOT } Rewind;

static const char *const rewinds[] = {"nothing", "power_on", "cold_boot", NULL};

/* What outlasts a reset, as it is when such a boot starts. */
typedef struct {
    GArray *registers; /* of RegisterValue; NULL until it is known */
    const Storage *storage;
    uint8_t *stored;
} Baseline;

typedef struct {
    const Plan *plan;
    const Expr *ram;
    Extent extent;
    Rewind rewind;
    Baseline *baseline;
    uint32_t refusal; /* a variable */
} PlantArguments;

static const Field plant_keys[] = {
    FIELD("ram", field_bytes_expression, PlantArguments, ram, "What RAM is to hold",
          FIELD_REQUIRED),
    FIELD("over", field_choice, PlantArguments, extent, "The part that is written",
          .choices = extents),
    FIELD("rewind", field_choice, PlantArguments, rewind,
          "Also sets the registers and the storage that survive a reset to what they held at that "
          "start",
          .choices = rewinds),
    {0},
};

static void baseline_free(Baseline *baseline)
{
    g_clear_pointer(&baseline->registers, g_array_unref);
    g_free(baseline->stored);
    g_free(baseline);
}

static bool parse_plant(Plan *plan, const Node *value, void *arguments, GError **error)
{
    PlantArguments *plant = arguments;

    plant->plan = plan;
    plant->baseline = plan_own(plan, g_new0(Baseline, 1), (GDestroyNotify)baseline_free);
    return require_target(plan, value, error) &&
           (scope_declare(plan->variables, "refusal", VALUE_TEXT, &plant->refusal, error) ||
            node_blame(value, error));
}

static bool is_overwritten(const Asset *assets, Extent extent, const MemorySpec *bank,
                           uint32_t offset)
{
    uint32_t within = 0;

    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        within |=
            assets[id].memory == bank && offset - assets[id].offset < assets[id].size ? BIT(id) : 0;
    }
    switch (extent) {
    case OVER_ALL_BUT_KEY:
        return !(within & BIT(ASSET_KEY_CELLS));
    case OVER_ALL_BUT_SECRETS:
        return !(within & ~BIT(ASSET_MARKER));
    case OVER_CELLS:
        return within & (BIT(ASSET_SEED_CELLS) | BIT(ASSET_SECURE_CELLS) | BIT(ASSET_MARKER));
    case OVER_MARKER:
        return within & BIT(ASSET_MARKER);
    default:
        return extent == OVER_ALL;
    }
}

static void write_as_software(Session *session, Access access, const void *bytes, GError **refusal)
{
    g_autofree uint8_t *copy = g_memdup2(bytes, access.size);
    g_autoptr(GError) error = NULL;

    access.by = BY_SOFTWARE;
    access.writes = true;
    access_what_is_open(&session->system, access, copy, &error);
    *refusal = *refusal ? *refusal : g_steal_pointer(&error);
}

/* The extent changes only where an asset starts or ends. */
static uint32_t next_boundary(const Asset *assets, const MemorySpec *bank, uint32_t offset)
{
    uint32_t next = bank->size;

    for (const Asset *asset = assets; asset < assets + ASSETS_TO_NAME; asset++) {
        const uint32_t edge = asset->offset + (asset->offset > offset ? 0 : asset->size);

        next = asset->memory == bank && edge > offset ? MIN(next, edge) : next;
    }
    return next;
}

static void write_ram(Session *session, const PlantArguments *plant, const uint8_t *bytes,
                      GError **refusal)
{
    const Asset *assets = plan_target(plant->plan)->assets;
    const Asset *ram = &assets[ASSET_RAM];

    for (uint32_t done = 0; done < ram->size;) {
        const AssetPart part = asset_part(ram, done);
        const uint32_t size = next_boundary(assets, part.memory, part.offset) - part.offset;

        if (is_overwritten(assets, plant->extent, part.memory, part.offset)) {
            write_as_software(session,
                              (Access){.memory = part.memory,
                                       .place = part.memory->base + part.offset,
                                       .size = size,
                                       .view = ram->view},
                              bytes + done, refusal);
        }
        done += size;
    }
}

static void find_baseline(Session *session, const PlantArguments *plant)
{
    Baseline *baseline = plant->baseline;
    Experiment experiment;

    experiment_begin(&experiment, session, plant->plan);
    baseline->storage = experiment_storage(&experiment);
    baseline->stored = g_malloc(baseline->storage->whole_size);
    session_restore(session, experiment.start);
    storage_read(baseline->storage, session->board, baseline->stored);
    (void)(plant->rewind == REWIND_TO_COLD_BOOT
               ? boot_start_cold(session, experiment.target)
               : session_power_cycle(session, board_cold_cut_time(session->board)));
    baseline->registers = registers_peek(session->board);
    experiment_end(&experiment);
}

static GArray *registers_after_reset(Session *session)
{
    const SystemSnapshot before = system_save(&session->system);
    GArray *registers = NULL;

    board_reset(session->board, RESET_SOFTWARE);
    registers = registers_peek(session->board);
    system_restore(&session->system, &before);
    board_snapshot_free(before.board);
    return registers;
}

/* Both lists are in the order of the devices, so the search goes on from `cursor`. */
static const RegisterValue *find_register(const GArray *registers, uint32_t address, guint *cursor)
{
    for (guint tried = 0; tried < registers->len; tried++) {
        const RegisterValue *each = &g_array_index(registers, RegisterValue, *cursor);

        *cursor = (*cursor + 1) % registers->len;
        if (each->address == address) {
            return each;
        }
    }
    return NULL;
}

/* A register that sets or clears the bits of another reads as that does, and so is right once that
 * has been written. Writing it too would undo that. */
static void rewind_registers(Session *session, const GArray *baseline, GError **refusal)
{
    g_autoptr(GArray) kept = registers_after_reset(session);

    for (guint i = 0, cursor = 0; i < kept->len; i++) {
        const RegisterValue *now = &g_array_index(kept, RegisterValue, i);
        const RegisterValue *cold = find_register(baseline, now->address, &cursor);
        const Access access = {BY_SOFTWARE, .place = now->address, .size = 4};
        const uint32_t wanted = cold ? machine_order(session->board->machine, cold->value, 4) : 0;
        uint32_t present = 0;

        if (cold && cold->value != now->value &&
            (!system_access(&session->system, access, (uint8_t *)&present, NULL) ||
             present != wanted)) {
            write_as_software(session, access, &wanted, refusal);
        }
    }
}

static void rewind_state(Session *session, const PlantArguments *plant)
{
    const Baseline *baseline = plant->baseline;
    g_autoptr(GError) refusal = NULL;
    const uint8_t *stored = baseline->stored;

    rewind_registers(session, baseline->registers, &refusal);
    for (guint i = 0; i < baseline->storage->ranges->len; i++) {
        const AssetPart *part = &g_array_index(baseline->storage->ranges, AssetPart, i);
        const Asset *helper = &plan_target(plant->plan)->assets[ASSET_HELPER];

        if (part->memory != helper->memory || part->offset != helper->offset) {
            write_as_software(session,
                              (Access){.memory = part->memory,
                                       .place = part->memory->base + part->offset,
                                       .size = part->size},
                              stored, &refusal);
        }
        stored += part->size;
    }
}

static bool run_plant(Session *session, const Step *step)
{
    const PlantArguments *plant = step->arguments;
    const uint32_t size = plan_target(plant->plan)->assets[ASSET_RAM].size;
    g_autoptr(GBytes) ram = expression_bytes(session, plant->ram);
    g_autoptr(GError) refusal = NULL;

    if (ram && g_bytes_get_size(ram) != size) {
        return script_error(session, "RAM has %u bytes, not %zu", size, g_bytes_get_size(ram));
    }
    if (!ram) {
        return false;
    }
    if (plant->rewind && !plant->baseline->registers) {
        find_baseline(session, plant);
    }
    write_ram(session, plant, g_bytes_get_data(ram, NULL), &refusal);
    if (refusal && refusal->code != ERROR_CHECK_FAILED) {
        return session_fail(session, g_strdup("a write via software"), g_strdup(refusal->message));
    }
    if (plant->rewind) {
        rewind_state(session, plant);
    }
    values_set(session->state.variables, plant->refusal,
               value_of_text(g_strdup(refusal ? refusal->message : "")));
    return true;
}

typedef struct {
    Results results;
    uint32_t way;
} ResetArguments;

static const Field reset_keys[] = {
    INTO_KEY,
    FIELD("way", field_count, ResetArguments, way, "Which of the chip's causes, from 1",
          FIELD_REQUIRED, .least = 1),
    {0},
};

PARSER_OF_RESULTS(parse_force_reset, {"cause", VALUE_TEXT})

/* Past the last cause that the chip has, they start again. */
static bool run_force_reset(Session *session, const Step *step)
{
    static const char *const names[RESET_CAUSES] = {
        [RESET_SOFTWARE] = "a software reset",
        [RESET_WATCHDOG] = "the watchdog",
        [RESET_WINDOW_WATCHDOG] = "the window watchdog",
        [RESET_LOCK_UP] = "a lock-up",
    };
    const ResetArguments *reset = step->arguments;
    ResetCause cause = RESET_POWER_ON;

    for (uint32_t left = (reset->way - 1) % RESET_CAUSES + 1; left;) {
        cause = (cause + 1) % RESET_CAUSES;
        left -= names[cause] && session->board->machine->domains_cleared[cause];
    }
    board_reset(session->board, cause);
    board_console_drop_input(session->board);
    return session_drop_console(session) &&
           results_set(session, &reset->results, (Value[]){value_of_text(g_strdup(names[cause]))});
}

/* The wake stands for any source that the attacker's code has set up, such as an alarm. */
static bool run_deep_sleep(Session *session, const Step *step)
{
    Board *board = session->board;
    const uint64_t boots = board->state.boots;

    device_output(board->devices, CPU_OUT_DEEP_SLEEP, true);
    board_settle(board);
    if (board->state.mode == POWER_STANDBY &&
        session_wait(session, session_after(session, *(const VTime *)step->arguments),
                     HAPPENED_WAKE | HAPPENED_RESET) == OUTCOME_TIME_UP) {
        board_reset(board, RESET_WAKE);
    }
    return board->state.boots > boots ? session_drop_console(session)
                                      : session_fail(session, g_strdup("a standby"),
                                                     g_strdup("the chip is not set for one"));
}

const StepType hijack_steps[] = {
    {STEP("plant", field_map, PlantArguments, "Writes chosen state, as software",
          .fields = plant_keys),
     .parse = parse_plant, .run = run_plant, .needs_power = true, .effect = STEP_ATTACKS},
    {STEP("force_reset", field_map, ResetArguments, "Resets in one of the ways that software can",
          .fields = reset_keys),
     .parse = parse_force_reset, .run = run_force_reset, .needs_power = true,
     .effect = STEP_ATTACKS},
    {STEP("deep_sleep", field_duration, VTime, "Enters the standby that is set up, for that long"),
     .run = run_deep_sleep, .needs_power = true, .effect = STEP_ATTACKS},
    {.run = NULL},
};
