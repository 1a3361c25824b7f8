/* A seed is new at each boot; a key is the same at each, and another on another chip. Variables are
 * picked by their names and then held to that, and numbers on the console by that alone. Data flow
 * finds the rest; where it cannot be followed, probing finds the cells. */
#include "emulator/audit/draft.h"

#include <string.h>

#include "emulator/audit/boot_samples.h"
#include "emulator/audit/drafting.h"
#include "emulator/audit/probe.h"
#include "emulator/audit/secret_survey.h"
#include "emulator/audit/target_checks.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"
#include "emulator/util/yaml_writer.h"

enum { LEAST_KEY = 16, LONGEST_ERASED_GAP = 1024 };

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
    bool is_guessed[ASSETS_TO_NAME]; /* a printed number that nothing calls a seed */
    bool is_complete;                /* so what was not found is not there */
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
    if (symbol->is_function || symbol->size < 4 || symbol->size > LARGEST_SECRET ||
        !symbol_is_plain(symbol)) {
        return ASSETS;
    }
    if (strcasestr(symbol->name, "seed")) {
        return symbol->size <= SMALL_SEED ? ASSET_SEED : ASSET_SECURE_SEED;
    }
    if (strcasestr(symbol->name, "marker") || strcasestr(symbol->name, "magic")) {
        return ASSET_MARKER;
    }
    return symbol->size >= LEAST_KEY &&
                   g_regex_match_simple(KEY_NAME_PATTERN, symbol->name, G_REGEX_CASELESS, 0)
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
    return !draft->key && strcasestr(label, "key") ? ASSET_KEY : ASSET_IDENTITY;
}

/* A dump of cells is new at each boot too, but only in a few bits. */
static bool looks_random(GBytes *const values[SAMPLED_BOOTS])
{
    const size_t size = g_bytes_get_size(values[0]);
    uint64_t distance = 0;

    for (uint32_t boot = 1; boot < FIRST_CHIP_BOOTS; boot++) {
        distance +=
            bytes_distance(g_bytes_get_data(values[0], NULL), g_bytes_get_data(values[boot], NULL),
                           MIN(size, g_bytes_get_size(values[boot])));
    }
    return size <= SMALL_SEED || distance > 2 * size * (FIRST_CHIP_BOOTS - 1);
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
    if (variability_of(values) == VARIES_BY_BOOT && looks_random(values)) {
        id = g_bytes_get_size(values[0]) <= SMALL_SEED ? ASSET_SEED : ASSET_SECURE_SEED;
        id = count > 1 || strcasestr(label, "nonce") ||
                     (draft->assets[id] && !strcasestr(label, "seed"))
                 ? ASSET_NONCE
                 : id;
    } else if (variability_of(values) == VARIES_BY_CHIP && !g_bytes_equal(values[0], with_noise)) {
        id = classify_chip_constant(draft, label, values[0]);
    }
    if (id != ASSETS && !draft->assets[id] && !g_str_has_suffix(label, ".*")) {
        draft->assets[id] = g_strdup_printf("{console: %s}", quoted);
        draft->is_guessed[id] = id < ASSET_NONCE && !strcasestr(label, "seed");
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

static char *helper_in_store(const Draft *draft)
{
    return g_strdup_printf("{memory: %s, at: %u, size: %u}", draft->samples.store->name,
                           draft->helper.offset, draft->helper.size);
}

/* Tries each code, the longest first. */
static void find_code(Draft *draft, AuditBoard *board, Region *cells)
{
    g_autoptr(GBytes) helper = audit_board_bytes(board, "first.helper");

    for (uint32_t each = 2 * (SKETCH_MOST_OFFSET / 3) * (SKETCH_MOST_REPETITIONS / 2);
         each-- > 0;) {
        SketchCode code = {.offset_bytes = 3 + 3 * (each / 2 % (SKETCH_MOST_OFFSET / 3)),
                           .repetitions = 3 + 2 * (each / 2 / (SKETCH_MOST_OFFSET / 3)),
                           .is_debiased = each % 2};

        if (probe_key_cells(board, &code, helper, cells)) {
            draft->code = g_strdup_printf("code: {offset: %u, repetitions: %u, generator: %s%s}\n",
                                          code.offset_bytes, code.repetitions,
                                          code.generator ? code.generator->name : "secure",
                                          code.is_debiased ? ", debiased: true" : "");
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
        } else if (draft->is_complete) {
            g_string_append_printf(text, "  %s: none\n", asset_names[id]);
        } else if (!asset_is_cells(id)) {
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", asset_names[id]);
        }
    }
    g_string_append(text, text->len == start ? "  {}\n" : "");
    if (missing->len) {
        g_string_append_printf(text,
                               "  # Not found: %s.\n  # Name each, or say `none` of one that the "
                               "firmware does not have.\n  # Until then, the audit reports the "
                               "attacks on it as `not tested`.\n",
                               missing->str);
    }
}

static char *draft_to_yaml(const Draft *draft, const char *folder)
{
    GString *text = drafting_start("target");
    g_autofree char *ready = draft->samples.ready
                                 ? yaml_quote(draft->samples.ready)
                                 : g_strdup_printf("{at: 0x%08x}", draft->samples.rests_at);
    const GPtrArray *names = draft->options->overrides->firmware;
    g_autofree char *file = names->len ? g_path_get_basename(names->pdata[names->len - 1]) : NULL;
    g_autofree char *name = file ? yaml_quote(file) : NULL;
    g_autofree char *alarm = draft->samples.alarm ? yaml_quote(draft->samples.alarm) : NULL;

    g_string_append(text, "# A draft, from watching the firmware boot. Check it: verdicts rest on "
                          "it.\ncoldcell: 1\n");
    g_string_append_printf(text, name ? "name: %s\n" : "%s", name ? name : "");
    drafting_put_board(text, draft->options->overrides, folder);
    if (draft->samples.missing_parts->len) {
        g_string_append_printf(text,
                               "# The firmware looked for these parts, and nothing answered, so "
                               "`ready` may be an error\n"
                               "# and secrets may have been missed. Put them in a board file, and "
                               "draft again with --machine.\n%s",
                               draft->samples.missing_parts->str);
    }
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

/* Each experiment takes a target, so it gets the draft so far. */
typedef struct {
    TempFile *file;
    ColdcellOptions options;
} Stage;

static bool stage_open(Stage *stage, const Draft *draft, GError **error)
{
    g_autofree char *so_far = draft_to_yaml(draft, NULL);

    stage->options = OPTIONS_WITH(draft->options, overrides_copy(draft->options->overrides));
    stage->file = temp_file_new(so_far, error);
    stage->options.overrides->target = g_strdup(stage->file);
    return stage->file != NULL;
}

static void stage_close(Stage *stage)
{
    g_clear_pointer(&stage->file, temp_file_free);
    g_clear_pointer(&stage->options.overrides, overrides_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stage, stage_close)

static void set_asset(Draft *draft, AssetId id, char *taken)
{
    g_free(draft->assets[id]);
    draft->assets[id] = taken;
}

/* A random number that is printed is a nonce, once the seed is found behind it. */
static void take_survey(Draft *draft, SecretSurvey *survey)
{
    const bool has_seed = survey->assets[ASSET_SEED] || survey->assets[ASSET_SECURE_SEED];

    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        if (draft->is_guessed[id] && has_seed) {
            set_asset(draft, draft->assets[ASSET_NONCE] ? id : ASSET_NONCE,
                      g_steal_pointer(&draft->assets[id]));
        }
        if (!survey->uses_cells) {
            set_asset(draft, id, NULL);
        } else if (!draft->assets[id]) {
            draft->assets[id] = g_steal_pointer(&survey->assets[id]);
        }
    }
    if (!draft->assets[ASSET_SEED]) {
        set_asset(draft, ASSET_SEED_CELLS, NULL);
    }
    if (!draft->assets[ASSET_KEY_CELLS] && !draft->assets[ASSET_KEY]) {
        set_asset(draft, ASSET_IDENTITY, NULL);
        set_asset(draft, ASSET_HELPER, NULL);
    }
    draft->is_complete = !survey->uses_cells || draft->assets[ASSET_SEED_CELLS] ||
                         draft->assets[ASSET_SECURE_CELLS] || draft->assets[ASSET_KEY_CELLS];
}

static bool follow_data_flow(Draft *draft, bool *is_followed, GError **error)
{
    g_auto(Stage) stage = {0};
    g_auto(SecretSurvey) survey = {0};

    if (!stage_open(&stage, draft, error)) {
        return false;
    }
    survey = secret_survey_make(&stage.options);
    *is_followed = survey.is_made;
    if (survey.is_made) {
        take_survey(draft, &survey);
    }
    return true;
}

/* The cells, unless they are known; and then the code, if it is one that T0 knows. */
static bool probe(Draft *draft, bool has_cells, GError **error)
{
    g_auto(Stage) stage = {0};
    g_autoptr(Plan) plan =
        stage_open(&stage, draft, error)
            ? plan_for_board(stage.options.overrides, draft->plan->compiler.images, error)
            : NULL;
    g_auto(AuditBoard) board = {0};
    Region cells[ASSETS] = {0};
    const Asset *assets = plan ? plan_target(plan)->assets : NULL;

    if (!plan || !audit_board_open(&board, &stage.options, error) ||
        (!has_cells && !probe_cells(&board, plan, cells, error))) {
        return error_within(error, "the draft does not fit the firmware: ");
    }
    if (assets[ASSET_KEY_CELLS].memory) {
        cells[ASSET_KEY_CELLS] = region_of_asset(board.machine, &assets[ASSET_KEY_CELLS]);
    }
    if (cells[ASSET_KEY_CELLS].size && assets[ASSET_HELPER].memory) {
        find_code(draft, &board, &cells[ASSET_KEY_CELLS]);
    }
    for (AssetId id = ASSET_SEED_CELLS; id <= ASSET_KEY_CELLS; id++) {
        if (cells[id].size) {
            set_asset(draft, id, region_format(board.machine, cells[id]));
        }
    }
    if (draft->assets[ASSET_MARKER] && !marker_matters(&board)) {
        set_asset(draft, ASSET_MARKER, NULL);
    }
    return true;
}

char *draft_target(const ColdcellOptions *options, const char *enroller, const char *folder,
                   GError **error)
{
    g_autoptr(GHashTable) images = image_cache_new();
    g_autoptr(Plan) plan = plan_for_board(options->overrides, images, error);
    g_autofree char *enrolment = drafting_enrolment(options->overrides, enroller, NULL);
    Draft draft = {options, enroller, plan, .code = NULL};
    char *text = NULL;
    bool is_followed = false;

    if (plan && boot_samples_collect(&draft.samples, options, enrolment, error)) {
        find_variables(&draft, "puf");
        find_variables(&draft, "");
        find_numbers(&draft);
        find_helper(&draft);
        draft.assets[ASSET_HELPER] = draft.helper.size ? helper_in_store(&draft) : NULL;
        text = follow_data_flow(&draft, &is_followed, error) && probe(&draft, is_followed, error)
                   ? draft_to_yaml(&draft, folder)
                   : NULL;
    }
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_free(draft.assets[id]);
    }
    boot_samples_clear(&draft.samples);
    g_bytes_unref(draft.key);
    g_free(draft.code);
    return text;
}
