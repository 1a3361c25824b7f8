/* The things of a firmware that attacks aim at or are judged by, and where each is to be seen. */
#ifndef FEATURES_TARGET_ASSET_H
#define FEATURES_TARGET_ASSET_H

#include "emulator/cpu/access.h"
#include "emulator/scenario/plan.h"
#include "emulator/sim/session.h"

// clang-format off
typedef enum {
    ASSET_SEED, ASSET_SECURE_SEED, ASSET_NONCE, ASSET_KEY, ASSET_IDENTITY, ASSET_MARKER, ASSET_HELPER,
    ASSET_SEED_CELLS, ASSET_SECURE_CELLS, ASSET_KEY_CELLS,
    /* A target names those above. The best are the secure ones, or else the simple ones. */
    ASSET_BEST_SEED, ASSET_BEST_CELLS, ASSET_RAM, ASSET_VECTORS,
    ASSETS,
    ASSETS_TO_NAME = ASSET_BEST_SEED,
    WATCHED_ASSETS = ASSETS + 8, /* with those under `public` */
} AssetId;
// clang-format on

/* Ends with NULL. */
extern const char *const asset_names[ASSETS + 1];

static inline bool asset_is_cells(AssetId id)
{
    return id >= ASSET_SEED_CELLS && id <= ASSET_KEY_CELLS;
}

typedef enum { ASSET_IS_NONE, ASSET_IS_UNNAMED, ASSET_IS_NAMED } Presence;
typedef enum { PRINTED_HEX, PRINTED_DECIMAL, PRINTED_TEXT } AssetFormat;

typedef struct {
    Presence presence;
    const Node *node; /* NULL unless the target names it */

    /* In memory. RAM goes on through the banks that follow. */
    const MemorySpec *memory;
    uint32_t offset, size;
    MemoryView view;
    bool has_moment; /* else it is looked at when the firmware is ready */
    uint32_t moment; /* the address of an instruction */

    /* Or on the console; or in frames that are sent by radio, each of which is a line of hex. */
    Pattern *pattern;
    bool is_in_frames;
    uint32_t format; /* an AssetFormat */
} Asset;

bool asset_compile(Plan *plan, const Node *node, AssetId id, Asset *asset, GError **error);
/* Cells that --set gives win over the target's. */
bool assets_compile(Plan *plan, const Node *map, const Settings *set, Asset assets[ASSETS],
                    GError **error);

/* The target's `public`: one asset, or a list or a map of them. They follow the others. */
bool assets_compile_public(Plan *plan, const Node *node, Asset assets[WATCHED_ASSETS],
                           GError **error);
/* For finding assets: the sizes of a simple seed and of any secret, and what keys are called. */
enum { SMALL_SEED = 8, LARGEST_SECRET = 64 };
#define KEY_NAME_PATTERN "key|secret|_id$"
/* Whether a target can give it by its name. */
bool symbol_is_plain(const Symbol *symbol);

/* A symbol or an address of an instruction. */
bool argument_code_address(Plan *plan, const Node *node, uint32_t *address, GError **error);

static inline bool memory_is_non_volatile(const MemorySpec *memory)
{
    return memory->kind == MEMORY_FLASH || memory->kind == MEMORY_SETTINGS ||
           memory->kind == MEMORY_EXTERNAL;
}

/* Leaves out what a protection refuses. `error` says what that was, or why nothing could be done.
 */
void access_what_is_open(System *system, Access whole, uint8_t *bytes, GError **error);

/* Where an asset in RAM starts, counting through the banks. */
static inline uint32_t asset_ram_offset(const Asset *asset, const Machine *machine)
{
    return machine_sram_offset(machine, asset->memory) + asset->offset;
}

/* The part of an asset in memory that starts `done` bytes into it and lies in one bank. */
typedef struct {
    const MemorySpec *memory;
    uint32_t offset, size;
} AssetPart;

AssetPart asset_part(const Asset *asset, uint32_t done);
/* What the memory's cells hold, and what the firmware would read there. */
GBytes *asset_cells(const Asset *asset, Board *board);
GBytes *asset_peek(const Asset *asset, System *system);
/* The last match in a boot's text, or all of them joined; empty if there is none. */
GBytes *asset_from_console(const Asset *asset, const GString *text, bool takes_all, GError **error);

#endif
