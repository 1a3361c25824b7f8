#include "emulator/audit/target_checks.h"

#include <string.h>

#include "emulator/audit/probe.h"
#include "emulator/util/error.h"

static bool is_true(AuditBoard *board, const char *variable)
{
    g_autofree char *text = audit_board_text(board, variable);

    return g_str_equal(text, "true");
}

/* A wrong key may be refused, and then never shows. */
static uint32_t assets_fed_by(const CompiledTarget *target, AuditBoard *board, AssetId cells)
{
    uint32_t fed = 0;

    for (AssetId id = 0; id <= ASSET_IDENTITY; id++) {
        if (target->assets[id].node &&
            audit_board_step(board, NULL, "influence: {of: %s, on: %s, into: tried}",
                             asset_names[cells], asset_names[id]) &&
            (is_true(board, "tried.changes") ||
             (cells == ASSET_KEY_CELLS && id >= ASSET_KEY && is_true(board, "tried.refuses")))) {
            fed |= BIT(id);
        }
    }
    return fed;
}

static bool overlaps(Region a, Region b)
{
    return b.offset < a.offset + a.size && a.offset < b.offset + b.size;
}

/* Where the data flow bears the target out, it is the experiment that may be at fault, and each
 * attack's own control decides. */
static bool check_cells(const CompiledTarget *target, const Machine *machine, AssetId cells,
                        uint32_t fed, Region found, GError **error)
{
    static const uint32_t purposes[] = {BIT(ASSET_SEED), BIT(ASSET_SECURE_SEED),
                                        BIT(ASSET_KEY) | BIT(ASSET_IDENTITY)};
    const Asset *asset = &target->assets[cells];
    g_autofree char *place = region_format(machine, found);
    uint32_t named = 0;
    uint32_t purpose = purposes[cells - ASSET_SEED_CELLS];

    for (AssetId id = 0; id <= ASSET_IDENTITY; id++) {
        named |= target->assets[id].node ? BIT(id) : 0;
    }
    purpose = purpose & named || cells != ASSET_SECURE_CELLS ? purpose : BIT(ASSET_NONCE);
    if (purpose & named && !(purpose & fed) && !overlaps(region_of_asset(machine, asset), found)) {
        return node_error(asset->node, error, "changing '%s' does not change '%s'%s%s",
                          asset_names[cells], asset_names[__builtin_ctz(purpose & named)],
                          place ? ", which comes from " : "", place ? place : "");
    }
    return cells != ASSET_KEY_CELLS || found.size < 2 * asset->size ||
           node_error(asset->node, error, "the key comes from more cells than these: %s", place);
}

typedef struct {
    GBytes *ram;
    uint64_t instructions;
    uint64_t printed; /* a hash */
} Aftermath;

static void hash_console(void *hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *(uint64_t *)hash = *(uint64_t *)hash * 31 + (uint8_t)bytes[i];
    }
}

static Aftermath aftermath_of(AuditBoard *board, uint64_t start, const char *marker)
{
    ColdcellStats stats = {0};
    uint64_t printed = 0;

    coldcell_restore(board->handle, start);
    coldcell_on_console(board->handle, hash_console, &printed);
    audit_board_step(board, NULL, "- write: {asset: marker, from: %s}\n- run: 300ms", marker);
    coldcell_on_console(board->handle, NULL, NULL);
    coldcell_stats(board->handle, &stats);
    audit_board_step(board, NULL, "write: {asset: marker, from: first.marker}");
    return (Aftermath){g_bytes_new(board->ram, board->ram_size), stats.instructions, printed};
}

bool marker_matters(AuditBoard *board)
{
    static const char *const resets[] = {"reset: software", "reset: cold"};
    uint64_t ready = 0;
    bool matters = false;

    coldcell_save(board->handle, &ready);
    for (size_t i = 0; i < G_N_ELEMENTS(resets) && !matters; i++) {
        uint64_t start = 0;
        Aftermath with;
        Aftermath without;

        audit_board_step(board, NULL, "%s", resets[i]);
        coldcell_save(board->handle, &start);
        with = aftermath_of(board, start, "first.marker");
        without = aftermath_of(board, start, "invert(first.marker)");
        matters = with.instructions != without.instructions || with.printed != without.printed ||
                  !g_bytes_equal(with.ram, without.ram);
        g_bytes_unref(with.ram);
        g_bytes_unref(without.ram);
        coldcell_restore(board->handle, ready);
    }
    return matters;
}

static bool check_code(const CompiledTarget *target, AuditBoard *board, GError **error)
{
    const Asset *cells = &target->assets[ASSET_KEY_CELLS];
    const Node *node = target->target->keys[TARGET_CODE];
    g_autoptr(GBytes) helper = audit_board_bytes(board, "first.helper");
    SketchCode code = target->code;
    Region near;

    if (!target->has_code || !cells->memory || !target->assets[ASSET_HELPER].memory ||
        !(target->assets[ASSET_KEY].node || target->assets[ASSET_IDENTITY].node)) {
        return true;
    }
    near = region_of_asset(board->machine, cells);
    if (!probe_key_cells(board, &code, helper, &near)) {
        return node_error(node, error,
                          "this code does not give the firmware's key from its helper data and "
                          "cells; 'code' is only a hint, and can be left out");
    }
    return !target->code.generator || code.generator || code.offset_bytes <= 3 ||
           node_error(node, error, "%s does not make this offset; is the generator 'other32'?",
                      target->code.generator->name);
}

/* `none` would make whole threats pass as not applying. */
static bool check_absences(const CompiledTarget *target, const SecretSurvey *survey, GError **error)
{
    const Node *map = target->target->keys[TARGET_ASSETS];
    const Asset *assets = target->assets;
    const bool has_key = survey->assets[ASSET_KEY_CELLS] && survey->assets[ASSET_HELPER];
    const char *seed =
        survey->assets[survey->assets[ASSET_SECURE_SEED] ? ASSET_SECURE_SEED : ASSET_SEED];

    if (has_key &&
        (assets[ASSET_HELPER].presence == ASSET_IS_NONE ||
         MAX(assets[ASSET_KEY].presence, assets[ASSET_IDENTITY].presence) == ASSET_IS_NONE)) {
        return node_error(map, error,
                          "the firmware makes a key from the cells at %s, with helper data at %s, "
                          "so neither is 'none'",
                          survey->assets[ASSET_KEY_CELLS], survey->assets[ASSET_HELPER]);
    }
    return !seed || assets[ASSET_KEY].node || assets[ASSET_IDENTITY].node ||
           assets[ASSET_BEST_SEED].presence != ASSET_IS_NONE ||
           assets[ASSET_NONCE].presence != ASSET_IS_NONE ||
           node_error(map, error, "the firmware has a seed at %s, so not every seed is 'none'",
                      seed);
}

bool target_check(const CompiledTarget *target, AuditBoard *board, const SecretSurvey *survey,
                  uint32_t feeds[ASSETS_TO_NAME], GError **error)
{
    const Asset *marker = &target->assets[ASSET_MARKER];

    for (AssetId id = ASSET_SEED_CELLS; id <= ASSET_KEY_CELLS; id++) {
        feeds[id] = target->assets[id].memory ? assets_fed_by(target, board, id) : 0;
        if (target->assets[id].memory &&
            !check_cells(target, board->machine, id, feeds[id], survey->cells[id], error)) {
            return false;
        }
    }
    return check_absences(target, survey, error) && check_code(target, board, error) &&
           (!marker->memory || marker_matters(board) ||
            node_error(marker->node, error,
                       "the firmware boots in just the same way whatever 'marker' holds"));
}
