#include "emulator/features/target/asset.h"

#include <string.h>

#include "emulator/scenario/arguments.h"
#include "emulator/util/quantity.h"

enum { LARGEST_ASSET = 1 << 20, WORD = 4, VECTOR_BYTES = 64 };
enum { PROTECTION_GRAIN = 32 }; /* the least that an MPU guards */

// clang-format off
#define NAMED_ASSETS(EACH)                                                           \
    EACH(SEED, "seed", "The small seed for general use")                             \
    EACH(SECURE_SEED, "secure_seed", "The seed for cryptography")                    \
    EACH(NONCE, "nonce", "Random output that an outsider sees")                      \
    EACH(KEY, "key", "The key")                                                      \
    EACH(IDENTITY, "identity", "A public value that follows from the key")           \
    EACH(MARKER, "marker", "What tells a soft reset from a cold boot")               \
    EACH(HELPER, "helper", "The helper data")                                        \
    EACH(SEED_CELLS, "seed_cells", "The RAM that the small seed is made from")       \
    EACH(SECURE_CELLS, "secure_cells", "The RAM that the secure seed is made from")  \
    EACH(KEY_CELLS, "key_cells", "The RAM that the key is made from")
#define AS_NAME(id, name, meaning) name,
#define AS_KEY(id, name, meaning) KEY(ASSET_##id, name, meaning "; give a symbol, " \
    "ADDRESS:SIZE, a map or none", .example = "none", .fields = asset_keys),

const char *const asset_names[ASSETS + 1] = {
    NAMED_ASSETS(AS_NAME) "best_seed", "best_cells", "ram", "vectors",
};
// clang-format on

enum { AT, SIZE, MEMORY, WHEN, CONSOLE, FORMAT, FRAME, KEYS };

typedef struct {
    uint32_t offset, size;
    GBytes *contained;
} FrameField;

static const Field frame_keys[] = {
    FIELD("offset", field_count, FrameField, offset, "The offset of the field's first byte",
          FIELD_REQUIRED, .most = UINT8_MAX),
    FIELD("size", field_count, FrameField, size, "How many bytes", FIELD_REQUIRED, .least = 1,
          .most = UINT8_MAX),
    FIELD("contains", field_hex, FrameField, contained, "Only frames with these bytes, in hex"),
    {0},
};

static const char *const formats[] = {"hex", "decimal", "text", NULL};

const Field asset_keys[] = {
    KEY(AT, "at", "A symbol, an address or symbol+offset"),
    KEY(SIZE, "size", "How many bytes"),
    KEY(MEMORY, "memory", "An external memory, into which `at` is an offset"),
    KEY(WHEN, "when", "Looks as the CPU gets to this symbol or address", .example = "main"),
    KEY(CONSOLE, "console", "A pattern whose first group it is"),
    KEY(FORMAT, "format", "How it is printed", .choices = formats),
    KEY(FRAME, "frame", "A field of the frames that it sends by radio", .fields = frame_keys),
    {0},
};

const Field asset_list_keys[] = {NAMED_ASSETS(AS_KEY){0}};

bool symbol_is_plain(const Symbol *symbol)
{
    return !symbol->is_ambiguous &&
           g_regex_match_simple("^[A-Za-z_][\\w.]*$", symbol->name, G_REGEX_RAW, 0);
}

static bool take_address(Plan *plan, const Node *node, uint32_t *resolved, uint32_t *size,
                         GError **error)
{
    const Symbol *symbol = NULL;
    Address address;

    if (!argument_address(plan, node, &address, &symbol, error)) {
        return false;
    }
    *resolved = address.offset + (symbol ? symbol->address : 0);
    *size = symbol && symbol->size > address.offset ? symbol->size - address.offset : 0;
    return true;
}

bool argument_code_address(Plan *plan, const Node *node, uint32_t *address, GError **error)
{
    const Machine *machine = plan->config.machine;

    if (!take_address(plan, node, address, &(uint32_t){0}, error)) {
        return false;
    }
    *address &= ~UINT32_C(1);
    return machine_memory_at(machine, machine_unalias(machine, *address), 1) ||
           node_error(node, error, "%s has no memory at 0x%08x", machine->name, *address);
}

static bool take_moment(Plan *plan, const Node *node, Asset *asset, GError **error)
{
    asset->has_moment = !text_same(node->text->str, "ready");
    return !asset->has_moment || argument_code_address(plan, node, &asset->moment, error);
}

static bool take_place(Plan *plan, const Node **keys, Asset *asset, GError **error)
{
    const char *memory = keys[MEMORY] ? plan_text(plan, keys[MEMORY], error) : NULL;
    const char *size = keys[SIZE] ? plan_text(plan, keys[SIZE], error) : NULL;
    Access range = {0};

    if ((keys[MEMORY] && !memory) || (keys[SIZE] && !size) ||
        !take_address(plan, keys[AT], &range.place, &range.size, error)) {
        return false;
    }
    range.memory = memory ? machine_memory_named(plan->config.machine, memory, error) : NULL;
    if (memory && !range.memory) {
        return node_blame(keys[MEMORY], error);
    }
    if (size && !parse_size(size, &range.size, error)) {
        return node_blame(keys[SIZE], error);
    }
    if (!access_locate(plan->config.machine, &range, error)) {
        return node_blame(keys[AT], error);
    }
    if (!range.memory) {
        return node_error(keys[AT], error, "0x%08x is a register, and not in memory", range.place);
    }
    if (range.size == 0 || range.size > LARGEST_ASSET) {
        return node_error(keys[AT], error, "%s",
                          range.size ? "larger than the limit of 1 MiB"
                                     : "no symbol gives its size; write {at: ..., size: ...}");
    }
    asset->memory = range.memory;
    asset->offset = range.place;
    asset->view = range.view;
    asset->size = range.size;
    return !keys[WHEN] || take_moment(plan, keys[WHEN], asset, error);
}

static bool take_console(Plan *plan, const Node **keys, Asset *asset, GError **error)
{
    return argument_pattern(plan, keys[CONSOLE], &asset->pattern, error) &&
           (!keys[FORMAT] ||
            argument_choice(plan, keys[FORMAT], formats, "format", &asset->format, error));
}

static bool take_frame_field(Plan *plan, const Node *node, Asset *asset, GError **error)
{
    FrameField field = {0};
    g_autofree char *contained = NULL;
    g_autofree char *pattern = NULL;

    if (!plan_read(plan, frame_keys, node, &field, error)) {
        return false;
    }
    contained = field.contained ? text_hex(g_bytes_get_data(field.contained, NULL),
                                           g_bytes_get_size(field.contained))
                                : g_strdup("");
    pattern = g_strdup_printf(">(?=(?:\\w\\w)*%s)\\w{%u}(\\w{%u})\\w*\\n", contained,
                              2 * field.offset, 2 * field.size);
    asset->is_in_frames = true;
    asset->pattern = plan_own(plan, pattern_new(pattern, error), (GDestroyNotify)pattern_free);
    return asset->pattern || node_blame(node, error);
}

/* "symbol", or "0x20000000:32". Two colons are part of a name in C++. */
static bool take_short_form(Plan *plan, const Node *node, Asset *asset, GError **error)
{
    const char *last = strrchr(node->text->str, ':');
    const char *colon = last && last > node->text->str && last[-1] != ':' ? last : NULL;
    g_autoptr(GString) at_text =
        g_string_new_len(node->text->str, colon ? colon - node->text->str : -1);
    g_autoptr(GString) size_text = g_string_new(colon ? colon + 1 : "");
    Node at = *node;
    Node size = *node;
    const Node *keys[KEYS] = {[AT] = &at, [SIZE] = colon ? &size : NULL};

    at.text = at_text;
    size.text = size_text;
    return take_place(plan, keys, asset, error);
}

static bool take_long_form(Plan *plan, const Node *node, AssetId id, Asset *asset, GError **error)
{
    const Node *keys[KEYS] = {0};

    if (!plan_read(plan, asset_keys, node, keys, error)) {
        return false;
    }
    if (keys[FRAME] && node_pairs(node) == 1) {
        return take_frame_field(plan, keys[FRAME], asset, error) &&
               (id < ASSET_MARKER ||
                node_error(node, error, "'%s' is a place in memory", asset_names[id]));
    }
    if (keys[FRAME] || !keys[AT] == !keys[CONSOLE] ||
        (keys[AT] ? keys[FORMAT] != NULL : keys[SIZE] || keys[MEMORY] || keys[WHEN])) {
        return node_error(node, error,
                          "give 'at', with 'size', 'memory' and 'when', or else 'console', with "
                          "'format'; or, for what is sent, only 'frame'");
    }
    if (id >= ASSET_MARKER && (keys[CONSOLE] || keys[WHEN])) {
        return node_error(node, error, "'%s' is a place in memory, with no 'console' or 'when'",
                          asset_names[id]);
    }
    return keys[AT] ? take_place(plan, keys, asset, error) : take_console(plan, keys, asset, error);
}

bool asset_compile(Plan *plan, const Node *node, AssetId id, Asset *asset, GError **error)
{
    if (!node || text_same(node->text->str, "none")) {
        asset->presence = node ? ASSET_IS_NONE : ASSET_IS_UNNAMED;
        return true;
    }
    *asset = (Asset){.presence = ASSET_IS_NAMED, .node = node};
    if (!(node->kind == NODE_SCALAR ? take_short_form(plan, node, asset, error)
                                    : take_long_form(plan, node, id, asset, error))) {
        return false;
    }
    asset->view = asset_is_cells(id) ? VIEW_OF_CELLS : asset->view;
    return !asset_is_cells(id) || asset->memory->kind == MEMORY_SRAM ||
           node_error(node, error, "cells are in RAM, but this is in %s", asset->memory->name);
}

/* What goes with something that the firmware does not have is not there either. */
static void spread_absence(Asset assets[ASSETS])
{
    static const AssetId follows[][2] = {
        {ASSET_SEED_CELLS, ASSET_SEED}, {ASSET_SECURE_CELLS, ASSET_SECURE_SEED},
        {ASSET_KEY_CELLS, ASSET_KEY},   {ASSET_HELPER, ASSET_KEY},
        {ASSET_IDENTITY, ASSET_KEY},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(follows); i++) {
        if (assets[follows[i][0]].presence == ASSET_IS_UNNAMED &&
            assets[follows[i][1]].presence == ASSET_IS_NONE) {
            assets[follows[i][0]].presence = ASSET_IS_NONE;
        }
    }
}

static void derive(const Machine *machine, Asset assets[ASSETS])
{
    const bool is_secure = assets[ASSET_SECURE_SEED].presence >= assets[ASSET_SEED].presence;
    const bool has_seed = assets[is_secure ? ASSET_SECURE_SEED : ASSET_SEED].node != NULL;
    const bool by_secure_cells =
        has_seed ? is_secure
                 : assets[ASSET_SECURE_CELLS].presence >= assets[ASSET_SEED_CELLS].presence;

    assets[ASSET_BEST_SEED] = assets[is_secure ? ASSET_SECURE_SEED : ASSET_SEED];
    assets[ASSET_BEST_CELLS] = assets[by_secure_cells ? ASSET_SECURE_CELLS : ASSET_SEED_CELLS];
    assets[ASSET_RAM] = (Asset){ASSET_IS_NAMED, .memory = machine_memory(machine, MEMORY_SRAM),
                                .size = machine_sram_size(machine), .view = VIEW_AS_USED};
    assets[ASSET_VECTORS] = (Asset){ASSET_IS_NAMED, .memory = machine_memory(machine, MEMORY_FLASH),
                                    .size = VECTOR_BYTES};
}

static const Node *node_of_setting(Plan *plan, const char *value)
{
    Node *node = plan_own(plan, g_new(Node, 1), g_free);

    *node = (Node){NODE_SCALAR, "--set", 1, 1, .text = plan_string(plan, value)};
    return node;
}

bool assets_compile(Plan *plan, const Node *map, const Settings *set, Asset assets[ASSETS],
                    GError **error)
{
    const Node *nodes[ASSETS_TO_NAME] = {0};

    if (!plan_read(plan, asset_list_keys, map, nodes, error)) {
        return false;
    }
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        const char *value = asset_is_cells(id) ? settings_get(set, asset_names[id]) : NULL;

        if (!asset_compile(plan, value ? node_of_setting(plan, value) : nodes[id], id, &assets[id],
                           error)) {
            return false;
        }
    }
    spread_absence(assets);
    derive(plan->config.machine, assets);
    return true;
}

bool assets_compile_public(Plan *plan, const Node *node, Asset assets[WATCHED_ASSETS],
                           GError **error)
{
    const bool has_names = node->kind == NODE_MAP && !node_find(node, "at") &&
                           !node_find(node, "console") && !node_find(node, "frame");
    const uint32_t count = has_names ? node_pairs(node) : node_list_length(node);

    if (count > WATCHED_ASSETS - ASSETS) {
        return node_error(node, error, "more than the limit of %d", WATCHED_ASSETS - ASSETS);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Node *item = has_names ? node_value(node, i) : node_list_item(node, i);
        const int32_t named = text_choose(item->text->str, asset_names, "", NULL);

        if (named == ASSET_NONCE || named == ASSET_IDENTITY || named == ASSET_HELPER) {
            continue; /* public anyway */
        }
        if (!asset_compile(plan, item, ASSET_IDENTITY, &assets[ASSETS + i], error)) {
            return false;
        }
    }
    return true;
}

void access_what_is_open(System *system, Access whole, uint8_t *bytes, GError **error)
{
    if (system_access(system, whole, bytes, error) || (*error)->code != ERROR_CHECK_FAILED) {
        return;
    }
    for (uint32_t done = 0; done < whole.size;) {
        Access piece = whole;

        piece.place += done;
        piece.size = MIN(PROTECTION_GRAIN - piece.place % PROTECTION_GRAIN, whole.size - done);
        system_access(system, piece, bytes + done, NULL);
        done += piece.size;
    }
}

AssetPart asset_part(const Asset *asset, uint32_t done)
{
    AssetPart part = {asset->memory, asset->offset + done, asset->size - done};

    while (part.offset >= part.memory->size) {
        part.offset -= part.memory->size;
        while ((++part.memory)->kind != MEMORY_SRAM) {
        }
    }
    part.size = MIN(part.size, part.memory->size - part.offset);
    return part;
}

GBytes *asset_peek(const Asset *asset, System *system)
{
    uint8_t *bytes = g_malloc0(asset->size);

    system_access(system,
                  (Access){BY_ORACLE, asset->memory, asset->memory->base + asset->offset,
                           .size = asset->size},
                  bytes, NULL);
    return g_bytes_new_take(bytes, asset->size);
}

GBytes *asset_cells(const Asset *asset, Board *board)
{
    uint8_t *bytes = g_malloc(asset->size);

    for (uint32_t done = 0; done < asset->size;) {
        const AssetPart part = asset_part(asset, done);

        access_unchecked(
            board, &(Access){BY_ORACLE, part.memory, part.offset, part.size, .view = asset->view},
            bytes + done);
        done += part.size;
    }
    return g_bytes_new_take(bytes, asset->size);
}

/* A number is as long as a word, or two, however many zeros were left off its front. */
static GBytes *printed_bytes(GBytes *capture, AssetFormat format, GError **error)
{
    const Value text = {.type = VALUE_TEXT, .data = capture};
    size_t length = 0;
    const char *chars = value_chars(&text, &length);
    g_autofree char *digits = g_strndup(chars, length);
    Integer number = 0;

    if (format == PRINTED_TEXT) {
        return g_bytes_ref(capture);
    }
    if (format == PRINTED_HEX && (length <= WORD || length > 2 * WORD + 2 || strchr(digits, ' '))) {
        return value_to_bytes(&(Value){.type = VALUE_HEX, .data = capture}, error);
    }
    if (!value_parse_integer(&text, format == PRINTED_HEX ? 16 : 10, &number, error)) {
        return NULL;
    }
    if (number >= INT32_MIN && number <= UINT32_MAX) {
        return g_bytes_new(&(uint32_t){GUINT32_TO_BE((uint32_t)number)}, WORD);
    }
    return g_bytes_new(&(uint64_t){GUINT64_TO_BE((uint64_t)number)}, sizeof(uint64_t));
}

GBytes *asset_from_console(const Asset *asset, const GString *text, bool takes_all, GError **error)
{
    g_autoptr(GByteArray) captured = g_byte_array_new();
    Match match = pattern_search(asset->pattern, text, 0, TEXT_PAUSED);

    while (match.kind == MATCH_FOUND && match.end > match.start) {
        g_autoptr(GBytes) capture = pattern_first_group(asset->pattern, text);
        g_autoptr(GBytes) bytes = printed_bytes(capture, asset->format, error);

        if (!bytes) {
            return NULL;
        }
        g_byte_array_set_size(captured, takes_all ? captured->len : 0);
        g_byte_array_append(captured, g_bytes_get_data(bytes, NULL),
                            (guint)g_bytes_get_size(bytes));
        match = pattern_search(asset->pattern, text, match.end, TEXT_PAUSED);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&captured));
}
