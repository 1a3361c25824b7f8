/* Requests for what a board is, and for its state. */
#include <string.h>

#include "emulator/features/exercise/exercise.h"
#include "emulator/features/target/compile.h"
#include "emulator/hw/part_view.h"
#include "emulator/hw/signals.h"
#include "emulator/worker/events.h"
#include "emulator/worker/step_yaml.h"

void worker_keep_source(Worker *worker, const Overrides *overrides)
{
    const Scenario *scenario = worker->scenario;
    const Node *steps = scenario ? scenario_key(scenario, "steps") : NULL;

    worker->header = header_to_yaml(worker->plan, scenario, overrides);
    worker->own_steps = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (uint32_t i = 0; steps && i < node_list_length(steps); i++) {
        g_ptr_array_add(worker->own_steps, step_to_yaml(worker->plan, node_list_item(steps, i)));
    }
}

static void add_region(GArray *regions, Board *board, ColdcellRegion region)
{
    const MemorySpec *bank = machine_memory_at(board->machine, region.address, 1);

    if (bank && bank->kind == MEMORY_SRAM && region.size > 0) {
        region.offset = machine_sram_offset(board->machine, bank) + region.address - bank->base;
        region.size = MIN(region.size, machine_sram_size(board->machine) - region.offset);
        g_array_append_val(regions, region);
    }
}

static void add_symbols(GArray *regions, Board *board, const Image *image)
{
    const GArray *symbols = image->symbols ? symbols_all(image->symbols) : NULL;

    for (guint i = 0; symbols && i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);

        if (!symbol->is_function) {
            add_region(regions, board,
                       (ColdcellRegion){COLDCELL_SYMBOL, symbol->name, 0, symbol->size,
                                        machine_unalias(board->machine, symbol->address)});
        }
    }
}

static void add_regions(GArray *regions, const Worker *worker)
{
    Board *board = worker->session->board;
    const GPtrArray *images = worker->session->state.loaded;
    const CompiledTarget *compiled = plan_target(worker->plan);

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        const MemorySpec *spec = board->memories[i].spec;

        if (spec->kind == MEMORY_SRAM) {
            add_region(regions, board,
                       (ColdcellRegion){COLDCELL_BANK, spec->name, 0, spec->size, spec->base});
        }
    }
    for (guint i = 0; i < images->len; i++) {
        add_symbols(regions, board, images->pdata[i]);
    }
    for (AssetId id = 0; compiled && id < ASSETS_TO_NAME; id++) {
        const Asset *asset = &compiled->assets[id];

        if (asset->presence == ASSET_IS_NAMED && asset->memory &&
            asset->memory->kind == MEMORY_SRAM) {
            add_region(regions, board,
                       (ColdcellRegion){COLDCELL_ASSET, asset_names[id], 0, asset->size,
                                        asset->memory->base + asset->offset});
        }
    }
}

static char *title_of(const Worker *worker)
{
    const Scenario *scenario = worker->scenario;
    const GPtrArray *firmware = worker->plan->firmware;

    if (scenario) {
        return scenario_title(scenario->base && !scenario_key(scenario, "name") ? scenario->base
                                                                                : scenario);
    }
    if (plan_target(worker->plan)) {
        return target_title(plan_target(worker->plan)->target);
    }
    return firmware->len ? g_path_get_basename(((const Image *)firmware->pdata[0])->path) : NULL;
}

/* Of the parts of that type: a bit for each that is on. `names` may be NULL. */
static uint32_t list_parts(const Board *board, const char *type, const char **names)
{
    const Machine *machine = board->machine;
    uint32_t count = 0;
    uint32_t on = 0;

    for (const PartSpec *part = machine->parts; part < machine->parts + machine->part_count;
         part++) {
        if (strcmp(part->type->name, type) == 0) {
            if (names) {
                names[count] = part->name;
            }
            on |= part->type->view->get(&board->devices[part->device], 0) << count++;
        }
    }
    return on;
}

bool worker_describe(Worker *worker, G_GNUC_UNUSED const Message *request,
                     G_GNUC_UNUSED GError **error)
{
    const Plan *plan = worker->plan;
    const Machine *machine = plan->config.machine;
    const Node *exercise = worker->scenario ? scenario_key(worker->scenario, "exercise") : NULL;
    const Node *seeds =
        exercise && exercise->kind == NODE_MAP ? node_find(exercise, "seeds") : NULL;
    g_autofree char *title = title_of(worker);
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(ColdcellRegion));
    const char *displays[MACHINE_MAX_PARTS + 1] = {0};
    const char *leds[MACHINE_MAX_PARTS + 1] = {0};
    const char *buttons[MACHINE_MAX_PARTS + 1] = {0};

    list_parts(worker->session->board, "led", leds);
    list_parts(worker->session->board, "button", buttons);

    add_regions(regions, worker);
    for (uint32_t i = 0; board_display(worker->session->board, i); i++) {
        displays[i] = board_display(worker->session->board, i)->part->name;
    }
    return worker_answer(
        worker,
        &(Message){
            .description = {
                .machine = machine->name,
                .title = title,
                .goal = plan_exercise(plan) ? plan_exercise(plan)->goal : NULL,
                .header = worker->header,
                .steps = worker->own_steps ? (const char *const *)worker->own_steps->pdata
                                           : (const char *const[]){NULL},
                .leds = machine->leds,
                .buttons = machine->buttons,
                .displays = displays,
                .led_parts = leds,
                .button_parts = buttons,
                .regions = (const void *)regions->data,
                .region_count = regions->len,
                .chip = plan->config.chip,
                .nominal_mv = machine->nominal_mv,
                .resets_below_mv = machine->resets_below_mv,
                .has_memory_bus = machine_memory(machine, MEMORY_SRAM)->is_off_chip,
                .seed_pattern = seeds && seeds->kind == NODE_SCALAR ? seeds->text->str : NULL,
            }});
}

static uint32_t low_pins(const Board *board, const char *const *names)
{
    uint32_t low = 0;
    Pin pin;

    for (uint32_t i = 0; names[i] && machine_find_pin(board->machine, names[i], &pin, NULL); i++) {
        low |= (uint32_t)(board_pin_level(board, pin) == PIN_LOW) << i;
    }
    return low;
}

bool worker_state(Worker *worker, G_GNUC_UNUSED const Message *request,
                  G_GNUC_UNUSED GError **error)
{
    static const ColdcellPower powers[] = {[POWER_OFF] = COLDCELL_POWER_OFF,
                                           [POWER_STANDBY] = COLDCELL_POWER_STANDBY,
                                           [POWER_ON] = COLDCELL_POWER_ON};
    const Board *board = worker->session->board;
    const BoardState *now = &board->state;
    ColdcellState state = {
        {now->instructions, now->boots_run, vtime_to_ns(now->now)},
        powers[now->mode],
        now->supply.mv,
        now->celsius,
        now->mode == POWER_OFF ? 0 : low_pins(board, board->machine->leds),
        .buttons = low_pins(board, board->machine->buttons),
    };

    state.leds |= list_parts(board, "led", NULL) << g_strv_length((char **)board->machine->leds);
    state.buttons |= list_parts(board, "button", NULL)
                     << g_strv_length((char **)board->machine->buttons);
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        state.wear_version += board->wear[i] ? board->wear[i]->serial : 0;
    }
    return worker_answer(worker, &(Message){.state = state});
}
