/* A seed is new at each boot; a key is the same at each, and another on another chip. Variables are
 * picked by their names and then held to that; numbers on the console are picked by that alone. */
#include "emulator/audit/draft.h"

#include <string.h>

#include "emulator/audit/boot_samples.h"
#include "emulator/audit/drafting.h"
#include "emulator/audit/probe.h"
#include "emulator/util/error.h"
#include "emulator/util/yaml_writer.h"

enum { SMALL_SEED = 8, LEAST_KEY = 16, LARGEST_SECRET = 64, LONGEST_ERASED_GAP = 1024 };

typedef enum { VARIES_SOMETIMES, VARIES_BY_BOOT, VARIES_BY_CHIP, VARIES_NEVER } Variability;

typedef struct {
    const ColdcellOptions *options;
    const char *enroller;
    const Plan *plan;
    BootSamples samples;
    char *assets[ASSETS_TO_NAME]; /* as YAML */
    GBytes *key;
    Region helper;
    char *code;
} Draft;

static Variability variability_of(GBytes *const values[SAMPLED_BOOTS])
{
    uint32_t repeats = 0;

    for (uint32_t boot = 1; boot < FIRST_CHIP_BOOTS; boot++) {
        repeats += (uint32_t)g_bytes_equal(values[0], values[boot]);
    }
    if (repeats == FIRST_CHIP_BOOTS - 1) {
        return g_bytes_equal(values[0], values[SECOND_CHIP_BOOT]) ? VARIES_NEVER : VARIES_BY_CHIP;
    }
    return repeats ? VARIES_SOMETIMES : VARIES_BY_BOOT;
}

static void free_values(GBytes *values[SAMPLED_BOOTS])
{
    for (uint32_t boot = 0; boot < SAMPLED_BOOTS; boot++) {
        g_bytes_unref(values[boot]);
    }
}

static AssetId asset_by_name(const Symbol *symbol)
{
    if (symbol->is_function || symbol->is_ambiguous || symbol->size < 4 ||
        symbol->size > LARGEST_SECRET ||
        !g_regex_match_simple("^[A-Za-z_][\\w.]*$", symbol->name, G_REGEX_RAW, 0)) {
        return ASSETS;
    }
    if (strcasestr(symbol->name, "seed")) {
        return symbol->size <= SMALL_SEED ? ASSET_SEED : ASSET_SECURE_SEED;
    }
    if (strcasestr(symbol->name, "marker") || strcasestr(symbol->name, "magic")) {
        return ASSET_MARKER;
    }
    return symbol->size >= LEAST_KEY &&
                   g_regex_match_simple("key|secret|_id$", symbol->name, G_REGEX_CASELESS, 0)
               ? ASSET_KEY
               : ASSETS;
}

static void try_variable(Draft *draft, const Symbol *symbol, BootStage stage)
{
    static const Variability expected[] = {[ASSET_SEED] = VARIES_BY_BOOT,
                                           [ASSET_SECURE_SEED] = VARIES_BY_BOOT,
                                           [ASSET_KEY] = VARIES_BY_CHIP,
                                           [ASSET_MARKER] = VARIES_NEVER};
    const AssetId id = asset_by_name(symbol);
    GBytes *values[SAMPLED_BOOTS] = {0};
    uint32_t offset = 0;
    bool is_written = true;

    if (id == ASSETS || draft->assets[id] || (id == ASSET_MARKER && stage != STAGE_READY) ||
        !ram_offset(draft->plan->config.machine, symbol->address, symbol->size, &offset)) {
        return;
    }
    for (uint32_t boot = 0; boot < SAMPLED_BOOTS && is_written; boot++) {
        GBytes *const *ram = draft->samples.ram[boot];
        g_autoptr(GBytes) at_start = g_bytes_new_from_bytes(ram[STAGE_START], offset, symbol->size);

        values[boot] = ram[stage] ? g_bytes_new_from_bytes(ram[stage], offset, symbol->size) : NULL;
        is_written = values[boot] && !g_bytes_equal(values[boot], at_start);
    }
    if (is_written && variability_of(values) == expected[id]) {
        draft->assets[id] =
            g_strdup_printf(stage == STAGE_MAIN ? "{at: %s, when: main}" : "%s", symbol->name);
        draft->key = id == ASSET_KEY ? g_bytes_ref(values[0]) : draft->key;
    }
    free_values(values);
}

static void find_variables(Draft *draft, const char *part_of_name)
{
    const GPtrArray *images = draft->plan->firmware;

    for (BootStage stage = STAGE_MAIN; stage < BOOT_STAGES; stage++) {
        for (guint i = images->len; i-- > 0;) {
            const Symbols *symbols = ((const Image *)images->pdata[i])->symbols;

            for (guint j = 0; symbols && j < symbols_all(symbols)->len; j++) {
                const Symbol *symbol = &g_array_index(symbols_all(symbols), Symbol, j);

                if (strcasestr(symbol->name, part_of_name)) {
                    try_variable(draft, symbol, stage);
                }
            }
        }
    }
}

/* The number in the first line that matches; empty if none does. */
static GBytes *number_in(const GRegex *pattern, char **lines, uint32_t *count)
{
    GBytes *first = NULL;

    for (*count = 0; *lines; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *digits =
            g_regex_match(pattern, *lines, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

        *count += digits != NULL;
        first = first || !digits ? first : text_unhex(digits, strlen(digits));
    }
    return first ? first : g_bytes_new("", 0);
}

static AssetId classify_chip_constant(const Draft *draft, const char *label, GBytes *value)
{
    if (g_bytes_get_size(value) < LEAST_KEY || (draft->key && g_bytes_equal(value, draft->key))) {
        return ASSETS;
    }
    if (draft->key) {
        g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, draft->key);
        g_autofree char *hex = text_hex(g_bytes_get_data(value, NULL), g_bytes_get_size(value));

        return g_str_has_prefix(hash, hex) ? ASSET_IDENTITY : ASSETS;
    }
    return strcasestr(label, "key") ? ASSET_KEY : ASSET_IDENTITY;
}

static void try_number(Draft *draft, const char *line, size_t start)
{
    g_autofree char *label = line_pattern(line, start);
    g_autofree char *source = g_strconcat(label, "([0-9a-fA-F]+)", NULL);
    g_autoptr(GRegex) pattern = g_regex_new(source, G_REGEX_RAW, 0, NULL);
    g_autofree char *quoted = yaml_quote(source);
    GBytes *values[SAMPLED_BOOTS] = {0};
    uint32_t count = 0;
    g_autoptr(GBytes) with_noise = number_in(pattern, draft->samples.with_noise, &count);
    AssetId id = ASSETS;

    for (uint32_t boot = SAMPLED_BOOTS; boot-- > 0;) {
        values[boot] = number_in(pattern, draft->samples.lines[boot], &count);
    }
    if (variability_of(values) == VARIES_BY_BOOT) {
        id = g_bytes_get_size(values[0]) <= SMALL_SEED ? ASSET_SEED : ASSET_SECURE_SEED;
        id = count > 1 || strcasestr(label, "nonce") ? ASSET_NONCE : id;
    } else if (variability_of(values) == VARIES_BY_CHIP && !g_bytes_equal(values[0], with_noise)) {
        id = classify_chip_constant(draft, label, values[0]);
    }
    if (id != ASSETS && !draft->assets[id] && !g_str_has_suffix(label, ".*")) {
        draft->assets[id] = g_strdup_printf("{console: %s}", quoted);
    }
    free_values(values);
}

/* Those on the console that are long enough to be seeds or keys. */
static void find_numbers(Draft *draft)
{
    g_autoptr(GRegex) long_hex =
        g_regex_new("(?:(?<=0x)|\\b)[0-9a-fA-F]{8,}\\b", G_REGEX_RAW, 0, NULL);

    for (char **line = draft->samples.lines[0]; *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        gint start = 0;

        g_regex_match(long_hex, *line, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_match_info_fetch_pos(match, 0, &start, NULL);
            try_number(draft, *line, (size_t)start);
        }
    }
}

/* The longest region of the store that has been written. */
static void find_helper(Draft *draft)
{
    size_t size = 0;
    const uint8_t *bytes =
        draft->samples.stored ? g_bytes_get_data(draft->samples.stored, &size) : NULL;
    Region run = {0};

    for (uint32_t at = 0; at < size; at++) {
        if (bytes[at] != 0xff) {
            run.offset =
                run.size && at < run.offset + run.size + LONGEST_ERASED_GAP ? run.offset : at & ~3U;
            run.size = (at | 3) + 1 - run.offset;
            draft->helper = run.size > draft->helper.size ? run : draft->helper;
        }
    }
    if (!draft->assets[ASSET_KEY] && !draft->assets[ASSET_IDENTITY]) {
        draft->helper.size = 0;
    }
}

/* Tries each code, the longest first. */
static void find_code(Draft *draft, AuditBoard *board, Region *cells)
{
    GBytes *stored = draft->samples.stored;
    g_autoptr(GBytes) helper =
        g_bytes_new_from_bytes(stored, draft->helper.offset, draft->helper.size);

    for (uint32_t each = 2 * (SKETCH_MOST_OFFSET / 3) * (SKETCH_MOST_REPETITIONS / 2);
         each-- > 0;) {
        SketchCode code = {.offset_bytes = 3 + 3 * (each / 2 % (SKETCH_MOST_OFFSET / 3)),
                           .repetitions = 3 + 2 * (each / 2 / (SKETCH_MOST_OFFSET / 3)),
                           .is_debiased = each % 2};

        if (probe_key_cells(board, &code, helper, cells)) {
            draft->code = g_strdup_printf(
                "code: {offset: %u, repetitions: %u, generator: %s%s}\n%s", code.offset_bytes,
                code.repetitions, code.generator ? code.generator->name : "secure",
                code.is_debiased ? ", debiased: true" : "",
                code.generator ? ""
                               : "# The offset's generator is not one that is recognised. If its "
                                 "seed has 32 bits, say other32.\n");
            draft->helper.size = code.is_debiased ? draft->helper.size : sketch_helper_size(&code);
            return;
        }
    }
}

static void put_assets(GString *text, const Draft *draft)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    const gsize start = g_string_append(text, "assets:\n")->len;

    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        if (draft->assets[id]) {
            g_string_append_printf(text, "  %s: %s\n", asset_names[id], draft->assets[id]);
        } else if (id == ASSET_HELPER && draft->helper.size) {
            g_string_append_printf(text, "  helper: {memory: %s, at: %u, size: %u}\n",
                                   draft->samples.store->name, draft->helper.offset,
                                   draft->helper.size);
        } else if (!asset_is_cells(id)) {
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", asset_names[id]);
        }
    }
    g_string_append(text, text->len == start ? "  {}\n" : "");
    if (missing->len) {
        g_string_append_printf(text,
                               "  # Not found: %s.\n  # Name each, or say `none` of one that the "
                               "firmware does not have.\n",
                               missing->str);
    }
}

static char *draft_to_yaml(const Draft *draft, const char *folder)
{
    GString *text = drafting_start("target");
    g_autofree char *ready = yaml_quote(draft->samples.ready);
    g_autofree char *alarm = draft->samples.alarm ? yaml_quote(draft->samples.alarm) : NULL;

    g_string_append(text, "# A draft, from watching the firmware boot. Check it: verdicts rest on "
                          "it.\ncoldcell: 1\n");
    drafting_put_board(text, draft->options->overrides, folder);
    if (draft->enroller) {
        drafting_put_enroller(g_string_append(text, "enrol:\n"), draft->enroller, folder);
    }
    g_string_append_printf(text, "cold_boot: %s\nready: %s\n",
                           draft->samples.wakes ? "wake" : "power_cycle", ready);
    g_string_append_printf(
        text,
        alarm ? "alarm: %s\n" : "# There is no alarm: a soft reset prints nothing of its own.%s\n",
        alarm ? alarm : "");
    put_assets(text, draft);
    return g_string_free(g_string_append(text, draft->code ? draft->code : ""), FALSE);
}

static bool probe_with(Draft *draft, char *target, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(draft->options->overrides);
    g_autoptr(Plan) plan = NULL;
    g_auto(AuditBoard) board = {0};
    Region cells[ASSETS] = {0};

    overrides->target = g_strdup(target);
    plan = plan_for_board(overrides, draft->plan->compiler.images, error);
    if (!plan ||
        !audit_board_open(&board, &(ColdcellOptions){overrides, .state = draft->options->state},
                          error) ||
        !probe_cells(&board, plan, cells, error)) {
        return error_within(error, "the draft does not fit the firmware: ");
    }
    if (cells[ASSET_KEY_CELLS].size && draft->helper.size) {
        find_code(draft, &board, &cells[ASSET_KEY_CELLS]);
    }
    for (AssetId id = ASSET_SEED_CELLS; id <= ASSET_KEY_CELLS; id++) {
        draft->assets[id] =
            cells[id].size
                ? g_strdup_printf("{at: 0x%08x, size: %u}",
                                  ram_address(board.machine, cells[id].offset), cells[id].size)
                : NULL;
    }
    return true;
}

/* Probing takes a target, so it gets the draft so far. */
static bool find_cells(Draft *draft, GError **error)
{
    g_autofree char *so_far = draft_to_yaml(draft, NULL);
    g_autoptr(TempFile) path = temp_file_new(so_far, error);

    return path && probe_with(draft, path, error);
}

char *draft_target(const ColdcellOptions *options, const char *enroller, const char *folder,
                   GError **error)
{
    g_autoptr(GHashTable) images = image_cache_new();
    g_autoptr(Plan) plan = plan_for_board(options->overrides, images, error);
    g_autofree char *enrolment = drafting_enrolment(options->overrides, enroller, NULL);
    Draft draft = {options, enroller, plan, .code = NULL};
    char *text = NULL;

    if (plan && boot_samples_collect(&draft.samples, options, enrolment, error)) {
        find_variables(&draft, "puf");
        find_variables(&draft, "");
        find_numbers(&draft);
        find_helper(&draft);
        text = find_cells(&draft, error) ? draft_to_yaml(&draft, folder) : NULL;
    }
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_free(draft.assets[id]);
    }
    boot_samples_clear(&draft.samples);
    g_bytes_unref(draft.key);
    g_free(draft.code);
    return text;
}
