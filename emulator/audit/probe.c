#include "emulator/audit/probe.h"

#include <string.h>

enum { MOST_PROBES = 20000, LONGEST_GAP = 32, KEY_SLACK = 256 };

/* What a change of RAM has changed. The first ones are a bit for each of these. */
static const char *const outputs[] = {"probe.seed", "probe.secure_seed", "probe.nonce", "probe.key",
                                      "probe.identity"};
enum {
    OUTPUTS = G_N_ELEMENTS(outputs),
    CHANGES_RANDOMNESS = BIT(ASSET_SEED) | BIT(ASSET_SECURE_SEED) | BIT(ASSET_NONCE),
    CHANGES_KEY = BIT(ASSET_KEY) | BIT(ASSET_IDENTITY),
    /* Error correction hides a byte from the key, but not from other RAM or the boot's length. */
    CHANGES_ANYTHING = BIT(OUTPUTS),
};

typedef struct {
    AuditBoard *board;
    uint64_t start; /* a snapshot, before the first instruction */
    uint32_t probes;
    char *baseline[OUTPUTS];
    uint8_t *baseline_ram;
    uint64_t baseline_instructions;
    uint8_t *effects; /* for each byte of RAM */
} Prober;

static uint64_t instructions(const Prober *prober)
{
    ColdcellStats stats = {0};

    coldcell_stats(prober->board->handle, &stats);
    return stats.instructions;
}

static uint8_t effect_of(Prober *prober, Region changed)
{
    AuditBoard *board = prober->board;
    /* This address bypasses any cache and encryption. */
    const uint32_t address =
        ram_address(board->machine, changed.offset) +
        (board->machine->boots_from_copy ? machine_memory(board->machine, MEMORY_SRAM)->alias : 0);
    const size_t end = changed.offset + changed.size;
    uint8_t effect = 0;

    prober->probes++;
    coldcell_restore(board->handle, prober->start);
    /* Not their inverse, which a hash made of XORs can miss. */
    if (!audit_board_step(board, NULL,
                          "- read: {at: %u, size: %u, into: probed}\n"
                          "- write: {at: %u, from: 'probed ^ (noise(%u, %u) | fill(hex(1), %u))'}\n"
                          "- boot: probe",
                          address, changed.size, address, address, changed.size, changed.size)) {
        return CHANGES_ANYTHING;
    }
    for (uint32_t i = 0; i < OUTPUTS; i++) {
        g_autofree char *value = audit_board_text(board, outputs[i]);

        effect = (uint8_t)(effect | (g_str_equal(value, prober->baseline[i]) ? 0 : BIT(i)));
    }
    return effect || instructions(prober) != prober->baseline_instructions ||
                   memcmp(board->ram, prober->baseline_ram, changed.offset) != 0 ||
                   memcmp(board->ram + end, prober->baseline_ram + end, board->ram_size - end) != 0
               ? effect | CHANGES_ANYTHING
               : 0;
}

/* A region is uniform if its two ends, its middle and the whole have the same effect. */
static bool is_uniform(Prober *prober, Region region, uint8_t whole, uint8_t *each)
{
    *each = effect_of(prober, (Region){region.offset, 1});
    return *each && (*each & CHANGES_RANDOMNESS) == (whole & CHANGES_RANDOMNESS) &&
           effect_of(prober, (Region){region.offset + region.size - 1, 1}) == *each &&
           effect_of(prober, (Region){region.offset + region.size / 2, 1}) == *each;
}

static void map_effects(Prober *prober, Region region)
{
    const uint8_t whole =
        region.size && prober->probes < MOST_PROBES ? effect_of(prober, region) : 0;
    const uint32_t half = region.size / 2;
    uint8_t each = whole;

    if (!whole || region.size == 1 ||
        (region.size > 3 && is_uniform(prober, region, whole, &each))) {
        memset(prober->effects + region.offset, each, region.size);
        return;
    }
    map_effects(prober, (Region){region.offset, half});
    map_effects(prober, (Region){region.offset + half, region.size - half});
}

/* The next run of bytes that have one of the `wanted` effects and none of the `unwanted`. */
static Region next_run(const Prober *prober, uint32_t from, uint8_t wanted, uint8_t unwanted)
{
    Region run = {0};

    for (uint32_t at = from;
         at < prober->board->ram_size && (!run.size || at <= run.offset + run.size + LONGEST_GAP);
         at++) {
        if (prober->effects[at] & wanted && !(prober->effects[at] & unwanted)) {
            run.offset = run.size ? run.offset : at;
            run.size = at + 1 - run.offset;
        }
    }
    return run;
}

/* `together` is what the run must change as a whole, or 0. */
static Region longest_run(Prober *prober, uint8_t wanted, uint8_t unwanted, uint8_t together)
{
    Region longest = {0};

    for (Region run = next_run(prober, 0, wanted, unwanted); run.size;
         run = next_run(prober, run.offset + run.size, wanted, unwanted)) {
        if (run.size > longest.size && (!together || effect_of(prober, run) & together)) {
            longest = run;
        }
    }
    return longest;
}

static bool run_baseline(Prober *prober, GError **error)
{
    AuditBoard *board = prober->board;

    if (!audit_board_step(board, error, "reset: cold") ||
        coldcell_save(board->handle, &prober->start) != COLDCELL_OK ||
        !audit_board_step(board, error, "boot: probe")) {
        return false;
    }
    for (uint32_t i = 0; i < OUTPUTS; i++) {
        prober->baseline[i] = audit_board_text(board, outputs[i]);
    }
    prober->baseline_ram = g_memdup2(board->ram, board->ram_size);
    prober->baseline_instructions = instructions(prober);
    return true;
}

/* On a board that copies its image into RAM, the cells lie above that, and in the first bank. */
static Region search_region(const Plan *plan, Region bank)
{
    uint32_t start = bank.offset ? bank.size : 0;

    if (!plan->config.machine->boots_from_copy) {
        return bank;
    }
    for (guint i = 0; i < plan->firmware->len; i++) {
        const GArray *segments = ((const Image *)plan->firmware->pdata[i])->segments;

        for (guint j = 0; j < segments->len; j++) {
            const Segment *segment = &g_array_index(segments, Segment, j);

            if (segment->address < bank.size) {
                start = MAX(start, segment->address + segment->bytes->len);
            }
        }
    }
    return (Region){bank.offset + start, bank.size - start};
}

bool probe_cells(AuditBoard *board, const Plan *plan, Region cells[ASSETS], GError **error)
{
    const CompiledTarget *compiled = plan_target(plan);
    const bool has_seed = compiled->assets[ASSET_BEST_SEED].node != NULL;
    Prober prober = {.board = board};
    uint32_t offset = 0;

    if (!run_baseline(&prober, error)) {
        return false;
    }
    prober.effects = g_malloc0(board->ram_size);
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        if (board->machine->memories[i].kind == MEMORY_SRAM) {
            map_effects(&prober,
                        search_region(plan, (Region){offset, board->machine->memories[i].size}));
            offset += board->machine->memories[i].size;
        }
    }
    cells[ASSET_SEED_CELLS] = longest_run(&prober, BIT(ASSET_SEED), 0, 0);
    cells[ASSET_SECURE_CELLS] =
        longest_run(&prober, has_seed ? BIT(ASSET_SECURE_SEED) : BIT(ASSET_NONCE), 0, 0);
    cells[ASSET_KEY_CELLS] =
        longest_run(&prober, CHANGES_ANYTHING, CHANGES_RANDOMNESS, CHANGES_KEY);
    if (cells[ASSET_KEY_CELLS].size == 0) {
        cells[ASSET_KEY_CELLS] = longest_run(&prober, CHANGES_ANYTHING, 0, CHANGES_KEY);
    }
    for (uint32_t i = 0; i < OUTPUTS; i++) {
        g_free(prober.baseline[i]);
    }
    g_free(prober.baseline_ram);
    g_free(prober.effects);
    return true;
}

bool probe_key_cells(AuditBoard *board, SketchCode *code, GBytes *helper, Region *near)
{
    g_autoptr(GBytes) key = audit_board_bytes(board, "first.key");
    g_autoptr(GBytes) identity = audit_board_bytes(board, "first.identity");
    g_autofree Sketch *sketch = sketch_read(code, helper, NULL);
    const uint32_t from = near->offset - MIN(near->offset, KEY_SLACK);
    const uint32_t to =
        (uint32_t)MIN(near->offset + KEY_SLACK + sketch_cells_size(code), board->ram_size);
    g_autoptr(GBytes) ram =
        sketch && audit_board_step(board, NULL, "set: {probed: 'first.ram[%u:%u]'}", from, to)
            ? audit_board_bytes(board, "probed")
            : NULL;
    uint32_t at = 0;

    if (!ram || !sketch_find_cells(sketch, g_bytes_get_data(ram, NULL), to - from,
                                   g_bytes_get_size(key) ? key : identity, &at)) {
        return false;
    }
    *code = sketch->code;
    *near = (Region){from + at, sketch_cells_size(code)};
    return true;
}
