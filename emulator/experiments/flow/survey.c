/* survey: finds a firmware's secrets by how its data flows, with or without symbols. */
#include <string.h>

#include "emulator/experiments/flow/follow.h"
#include "emulator/experiments/flow/roles.h"
#include "emulator/features/inspect/naming.h"
#include "emulator/util/bytes.h"

enum { LEAST_SEED = 4, LEAST_KEY = 8 };
enum { LONGEST_GAP = 128, LONGEST_STORED_GAP = 1024, LEAST_CELLS = 8 };

/* Bytes of one role that are filled between two calls or returns. */
typedef struct {
    uint32_t offset, size; /* in RAM; size 0: none */
    uint32_t when;         /* an instruction that first runs while it is there */
    Lane values[LARGEST_SECRET];
    uint32_t cells; /* a bit for each 32nd of those that are read */
    bool is_static, has_name, is_printed;
} Buffer;

typedef struct {
    Follow follow;
    Roles roles;
    Symbols *symbols; /* or NULL */
    Lane *ram;        /* the value in each byte, as the first run's stores are gone through */
    GArray *buffers[ROLES];
} Survey;

static const Symbol *variable_at(const Survey *survey, uint32_t offset)
{
    return survey->symbols
               ? symbols_object_at(survey->symbols, survey->follow.graph->sram->base + offset,
                                   (uint32_t[2]){0})
               : NULL;
}

static void add_buffer(Survey *survey, const FlowEvent *landmark, uint32_t offset, uint32_t size)
{
    const FlowGraph *graph = survey->follow.graph;
    const Role role = role_of(&survey->roles, survey->ram[offset]);
    const uint32_t address = graph->sram->base + offset;
    const Symbol *variable = variable_at(survey, offset);
    Buffer buffer = {offset, size, landmark->place,
                     .is_static = address < graph->lowest_sp || address >= graph->highest_sp};
    uint32_t printed = 0;

    if (size < (role == ROLE_KEY ? LEAST_KEY : LEAST_SEED) || size > LARGEST_SECRET ||
        (!buffer.is_static && address < landmark->detail)) {
        return;
    }
    for (uint32_t i = 0; i < size; i++) {
        buffer.values[i] = survey->ram[offset + i];
        buffer.cells |= survey->roles.cells[buffer.values[i]];
        printed += survey->follow.values->known[buffer.values[i]];
    }
    buffer.is_printed = 2 * printed > size;
    buffer.has_name = variable && buffer.is_static && variable->size == size &&
                      g_regex_match_simple(role == ROLE_KEY ? KEY_NAME_PATTERN : "seed",
                                           variable->name, G_REGEX_CASELESS, 0);
    g_array_append_val(survey->buffers[role], buffer);
}

/* `written` has the offsets of the stores since the last landmark. */
static void add_buffers(Survey *survey, const FlowEvent *landmark, GArray *written)
{
    uint32_t start = 0;
    uint32_t size = 0;

    g_array_sort(written, compare_words);
    for (guint i = 0; i <= written->len; i++) {
        const uint32_t at = i < written->len ? g_array_index(written, uint32_t, i) : UINT32_MAX;
        const Role role = i < written->len ? role_of(&survey->roles, survey->ram[at]) : ROLE_NONE;

        if (size && at == start + size - 1) {
            continue;
        }
        if (size && (at != start + size || role != role_of(&survey->roles, survey->ram[start]) ||
                     variable_at(survey, at) != variable_at(survey, start))) {
            add_buffer(survey, landmark, start, size);
            size = 0;
        }
        start = size ? start : at;
        size += role != ROLE_NONE;
    }
    g_array_set_size(written, 0);
}

static void find_buffers(Survey *survey)
{
    const GArray *events = survey->follow.graph->events;
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (guint i = 0; i < events->len; i++) {
        const FlowEvent *event = &g_array_index(events, FlowEvent, i);

        if (!event->size) {
            add_buffers(survey, event, written);
        }
        for (uint32_t lane = 0; lane < event->size; lane++) {
            const uint32_t at = event->place + lane;

            survey->ram[at] = survey->follow.values->of[event->detail * LANES + lane];
            if (role_of(&survey->roles, survey->ram[at]) != ROLE_NONE) {
                g_array_append_val(written, at);
            }
        }
    }
}

/* A hash's state on its way has not yet taken in all the cells that a later buffer has. */
static bool is_complete(const GArray *buffers, const Buffer *buffer)
{
    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *other = &g_array_index(buffers, Buffer, i);

        if ((other->size <= SMALL_SEED) == (buffer->size <= SMALL_SEED) &&
            other->cells != buffer->cells && (other->cells & buffer->cells) == buffer->cells) {
            return false;
        }
    }
    return true;
}

static uint32_t score(const GArray *buffers, const Buffer *buffer)
{
    return 16U * buffer->has_name + 8U * (buffer->is_static && !buffer->is_printed) +
           4U * is_complete(buffers, buffer) + 2U * !buffer->is_printed + (buffer->size % 16 == 0);
}

/* Of equals, the first is the seed, as later ones are a generator's. The last before any is printed
 * is the key, as earlier ones lead to it. A small seed is easily mistaken, and must be static. */
static Buffer choose(const GArray *buffers, AssetId id)
{
    Buffer best = {0};
    uint32_t best_score = 0;
    bool has_printed = false;

    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *buffer = &g_array_index(buffers, Buffer, i);
        const bool is_small = buffer->size <= SMALL_SEED;
        const uint32_t own =
            (id == ASSET_KEY || is_small == (id == ASSET_SEED)) &&
                    (buffer->is_static || (id != ASSET_SEED && !buffer->is_printed)) &&
                    (buffer->has_name || !buffer->is_printed || id == ASSET_KEY)
                ? 1 + score(buffers, buffer)
                : 0;

        has_printed |= buffer->is_printed;
        if (own > best_score || (own && own == best_score && id == ASSET_KEY && !has_printed)) {
            best = *buffer;
            best_score = own;
        }
    }
    return best;
}

static GArray *samples_of_buffer(const Survey *survey, const Buffer *buffer)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));

    for (uint32_t i = 0; i < buffer->size; i++) {
        g_array_append_vals(samples, flow_sample(survey->follow.graph, buffer->values[i]), 1);
    }
    return samples;
}

typedef struct {
    uint32_t offset, size;
    uint32_t node; /* that first reads them */
} Cells;

static Cells longest_stretch(const uint32_t *readers, uint32_t size)
{
    Cells longest = {0};
    Cells run = {0};

    for (uint32_t at = 0; at < size; at++) {
        if (readers[at]) {
            run = run.size && at <= run.offset + run.size + LONGEST_GAP
                      ? run
                      : (Cells){at, 0, readers[at]};
            run.size = at + 1 - run.offset;
            longest = run.size > longest.size ? run : longest;
        }
    }
    return longest;
}

/* Branches bring in whatever was decided before, so they count only if nothing else leads there. */
static Cells cells_of(Survey *survey, const GArray *samples, const Cells *others)
{
    FlowValues *values = survey->follow.values;
    const FlowGraph *graph = values->graph;
    Cells cells = {0};

    flow_forget(values);
    for (uint32_t has_branches = 0; has_branches < 2 && cells.size < LEAST_CELLS; has_branches++) {
        g_autofree uint32_t *readers = g_new0(uint32_t, graph->sram->size);

        flow_slice(values, samples, has_branches);
        for (Lane lane = graph->count * LANES; lane-- > LANES;) {
            const uint32_t at = graph->nodes[lane / LANES].inputs[lane % LANES];

            if (flow_sample(graph, lane)->origin == FROM_CELL &&
                values->needed_until[values->of[lane]] &&
                !(has_branches && others && at - others->offset < others->size)) {
                readers[at] = lane / LANES;
            }
        }
        cells = longest_stretch(readers, graph->sram->size);
    }
    return cells;
}

static char *place_as_yaml(const Survey *survey, uint32_t offset, uint32_t size, uint32_t when)
{
    const uint32_t address = survey->follow.graph->sram->base + offset;
    const Symbol *variable = variable_at(survey, offset);
    const Symbol *function = survey->symbols ? symbols_function_at(survey->symbols, when) : NULL;
    const bool is_variable = variable && variable->address == address && variable->size == size &&
                             symbol_is_plain(variable);
    g_autofree char *at = is_variable ? g_strconcat("at: ", variable->name, NULL)
                                      : g_strdup_printf("at: 0x%08x, size: %u", address, size);

    if (!when) {
        return size ? g_strdup_printf("{%s}", at) : g_strdup("");
    }
    if (!function || !symbol_is_plain(function)) {
        return g_strdup_printf("{%s, when: 0x%08x}", at, when);
    }
    return g_strdup_printf(when == function->address ? "{%s, when: %s}" : "{%s, when: %s+%u}", at,
                           function->name, when - function->address);
}

/* A word that is read before it is written, and ends up holding a constant other than a wipe's. */
static char *find_marker(const Survey *survey)
{
    const FlowGraph *graph = survey->follow.graph;
    const uint8_t *ram = g_bytes_get_data(survey->roles.ram_when_ready, NULL);

    for (uint32_t number = 1; number < graph->count; number++) {
        const FlowNode *node = &graph->nodes[number];
        const uint32_t at = node->inputs[0];

        if (node->lanes[0].origin == FROM_CELL && node->lanes[LANES - 1].origin == FROM_CELL &&
            !flow_site(graph, number)->diverges &&
            flow_site(graph, number)->first == flow_site(graph, number)->last &&
            !(survey->ram[at] | survey->ram[at + 1] | survey->ram[at + 2] | survey->ram[at + 3]) &&
            (ram[at] != node->lanes[0].first || ram[at + 1] != node->lanes[1].first) &&
            memcmp(ram + at, ram + at + 1, LANES - 1) != 0) {
            return place_as_yaml(survey, at, LANES, 0);
        }
    }
    return g_strdup("");
}

/* The largest part of the storage, with those near it. */
static char *find_helper(const Survey *survey)
{
    const GArray *ranges = survey->follow.storage->ranges;
    AssetPart whole = {0};

    for (guint i = 0; i < ranges->len; i++) {
        whole = g_array_index(ranges, AssetPart, i).size > whole.size
                    ? g_array_index(ranges, AssetPart, i)
                    : whole;
    }
    for (guint i = 0; i < ranges->len; i++) {
        const AssetPart *part = &g_array_index(ranges, AssetPart, i);
        const uint32_t start = MIN(part->offset, whole.offset);
        const uint32_t size = MAX(part->offset + part->size, whole.offset + whole.size) - start;

        if (part->memory == whole.memory && size <= whole.size + part->size + LONGEST_STORED_GAP) {
            whole = (AssetPart){whole.memory, start, size};
        }
    }
    if (!whole.memory) {
        return g_strdup("");
    }
    return whole.memory->kind == MEMORY_EXTERNAL
               ? g_strdup_printf("{memory: %s, at: %u, size: %u}", whole.memory->name, whole.offset,
                                 whole.size)
               : g_strdup_printf("{at: 0x%08x, size: %u}", whole.memory->base + whole.offset,
                                 whole.size);
}

/* In the order of the step's results. */
enum { OF_SEED, OF_SECURE_SEED, OF_KEY, SECRETS };
enum { MARKER = 2 * SECRETS, HELPER, DEVICES, USES_CELLS, SEED_PLACE, KEY_PLACE = SEED_PLACE + 3 };

static void find_secrets(Survey *survey, Value *results)
{
    static const AssetId ids[SECRETS] = {ASSET_SEED, ASSET_SECURE_SEED, ASSET_KEY};
    const CompiledTarget *target = survey->follow.experiment.target;
    Cells cells[SECRETS] = {0};
    bool is_named[SECRETS] = {false};

    for (uint32_t i = 0; i < SECRETS; i++) {
        const Buffer buffer = choose(survey->buffers[i == OF_KEY ? ROLE_KEY : ROLE_SEED], ids[i]);
        const AssetId shown = target->assets[ids[i]].node                   ? ids[i]
                              : buffer.size                                 ? ASSETS
                              : i == OF_KEY                                 ? ASSET_IDENTITY
                              : i == OF_SECURE_SEED && !cells[OF_SEED].size ? ASSET_NONCE
                                                                            : ASSETS;
        g_autoptr(GArray) samples = shown == ASSETS ? samples_of_buffer(survey, &buffer)
                                                    : g_array_ref(survey->follow.samples[shown]);

        cells[i] = cells_of(survey, samples, i ? &cells[i - 1] : NULL);
        is_named[i] = buffer.has_name;
        results[i] = value_of_text(place_as_yaml(survey, buffer.offset, buffer.size, buffer.when));
        results[SECRETS + i] = value_of_text(
            cells[i].size
                ? g_strdup_printf("0x%08x:%u", survey->follow.graph->sram->base + cells[i].offset,
                                  cells[i].size)
                : g_strdup(""));
    }
    /* A word that comes from the secure seed's own cells is only some part of a generator. */
    if (!is_named[OF_SEED] && cells[OF_SECURE_SEED].size &&
        cells[OF_SEED].offset == cells[OF_SECURE_SEED].offset) {
        value_clear(&results[OF_SEED]);
        results[OF_SEED] = value_of_text(g_strdup(""));
    }
    follow_place(&survey->follow, cells[cells[OF_SECURE_SEED].size ? OF_SECURE_SEED : OF_SEED].node,
                 results + SEED_PLACE);
    follow_place(&survey->follow, cells[OF_KEY].node, results + KEY_PLACE);
}

static void analyse(Survey *survey, Value *results)
{
    const Follow *follow = &survey->follow;
    const Image *image = naming_image(follow->experiment.session,
                                      flow_site(follow->graph, follow->graph->count - 1)->pc);

    survey->symbols = image ? image->symbols : NULL;
    survey->ram = g_new0(Lane, follow->graph->sram->size);
    for (Role role = 0; role < ROLES; role++) {
        survey->buffers[role] = g_array_new(FALSE, FALSE, sizeof(Buffer));
    }
    find_buffers(survey);
    find_secrets(survey, results);
    results[MARKER] = value_of_text(find_marker(survey));
    results[HELPER] = value_of_text(find_helper(survey));
    results[DEVICES] = value_of_text(roles_noisy_devices(&survey->roles));
    results[USES_CELLS] = value_truth(roles_use_cells(&survey->roles));
    for (Role role = 0; role < ROLES; role++) {
        g_array_unref(survey->buffers[role]);
    }
    g_free(survey->ram);
}

PARSER_OF_RESULTS(parse_survey, {"seed", VALUE_TEXT}, {"secure_seed", VALUE_TEXT},
                  {"key", VALUE_TEXT}, {"seed_cells", VALUE_TEXT}, {"secure_cells", VALUE_TEXT},
                  {"key_cells", VALUE_TEXT}, {"marker", VALUE_TEXT}, {"helper", VALUE_TEXT},
                  {"noisy_devices", VALUE_TEXT}, {"uses_cells", VALUE_TRUTH},
                  {"seed_place", VALUE_TEXT}, {"seed_file", VALUE_TEXT},
                  {"seed_line", VALUE_NUMBER}, {"key_place", VALUE_TEXT}, {"key_file", VALUE_TEXT},
                  {"key_line", VALUE_NUMBER})

static bool run_survey(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    Survey survey = {.symbols = NULL};
    Value values[MOST_RESULTS] = {0};

    follow_begin(&survey.follow, session, results->plan);
    if (roles_find(&survey.roles, &survey.follow)) {
        analyse(&survey, values);
    }
    roles_clear(&survey.roles);
    return follow_conclude(&survey.follow, results, values);
}

const StepType survey_steps[] = {
    {STEP("survey", field_map, Results, "Finds the firmware's secrets by its data flow",
          .fields = into_keys),
     .parse = parse_survey, .run = run_survey, .needs_power = true},
    {.run = NULL},
};
