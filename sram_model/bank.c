#include "sram_model/bank.h"

#include <math.h>
#include <string.h>

#include "sram_model/allocate.h"
#include "sram_model/cells.h"

_Static_assert(alignof(Plane) <= SRAM_ALIGNMENT, "planes are read as whole vectors");

/* Trials go back and forth between a few conditions. */
enum { CACHED_CONDITIONS = 4 };

typedef struct {
    float celsius, rise_s;
    uint64_t wear_serial;
    uintptr_t wear_address;
    uint64_t last_use;
    CommonPlanes *common; /* NULL until it is first filled */
    RarePlanes *rare;
} PlaneTable;

struct SramBank {
    Cells cells;
    uint64_t uses, uses_at_trim;
    PlaneTable tables[CACHED_CONDITIONS];
};

SramBank *sram_bank_new(const SramProfile *profile, uint64_t chip, SramPlace place)
{
    SramBank *bank = sram_allocate(sizeof *bank);

    *bank = (SramBank){.cells = {profile, chip, place, .blocks = place.size / BLOCK_BYTES}};
    return bank;
}

void sram_bank_free(SramBank *bank)
{
    if (!bank) {
        return;
    }
    for (uint32_t i = 0; i < CACHED_CONDITIONS; i++) {
        sram_release(bank->tables[i].common);
    }
    cells_clear(&bank->cells);
    sram_release(bank);
}

void sram_bank_trim(SramBank *bank)
{
    for (PlaneTable *table = bank->tables; table < bank->tables + CACHED_CONDITIONS; table++) {
        if (table->last_use <= bank->uses_at_trim && table->last_use < bank->uses) {
            sram_release(table->common);
            *table = (PlaneTable){0};
        }
    }
    bank->uses_at_trim = bank->uses;
}

static uint64_t noise_key(const SramBank *bank, RandomPurpose purpose, const SramNoise *noise)
{
    const uint64_t seeded = random_subkey(cells_key(&bank->cells, purpose), noise->seed);

    return random_subkey(random_subkey(seeded, noise->trial), noise->power_up);
}

static const PlaneTable *table_for(SramBank *bank, const SramConditions *conditions)
{
    const uint64_t wear_serial = conditions->wear ? conditions->wear->serial : 0;
    PlaneTable *oldest = &bank->tables[0];
    PlaneTable *outdated = NULL;

    for (PlaneTable *table = bank->tables; table < bank->tables + CACHED_CONDITIONS; table++) {
        if (table->common && table->celsius == conditions->celsius &&
            table->rise_s == conditions->rise_s && table->wear_serial == wear_serial) {
            table->last_use = ++bank->uses;
            return table;
        }
        /* Other wear has taken the place of its own, which can never come back. */
        if (conditions->wear && table->wear_address == (uintptr_t)conditions->wear &&
            table->wear_serial != wear_serial) {
            outdated = table;
        }
        if (table->last_use < oldest->last_use) {
            oldest = table;
        }
    }
    oldest = outdated ? outdated : oldest;
    if (!oldest->common) {
        oldest->common =
            sram_allocate(bank->cells.blocks * (sizeof(CommonPlanes) + sizeof(RarePlanes)));
        oldest->rare = (RarePlanes *)(oldest->common + bank->cells.blocks);
    }
    for (uint32_t block = 0; block < bank->cells.blocks; block++) {
        cells_make_planes(&bank->cells, conditions, block, &oldest->common[block],
                          &oldest->rare[block]);
    }
    oldest->celsius = conditions->celsius;
    oldest->rise_s = conditions->rise_s;
    oldest->wear_serial = wear_serial;
    oldest->wear_address = (uintptr_t)conditions->wear;
    oldest->last_use = ++bank->uses;
    return oldest;
}

void sram_bank_sample(SramBank *bank, const SramNoise *noise, const SramConditions *conditions,
                      uint32_t from, uint32_t size, uint8_t *bytes)
{
    const SramKernel *kernel = sram_kernel();
    const PlaneTable *table = table_for(bank, conditions);
    const uint64_t key = noise_key(bank, RANDOM_POWER_UP_NOISE, noise);

    while (size > 0) {
        const uint32_t block = from / BLOCK_BYTES;
        const uint32_t skipped = from % BLOCK_BYTES;
        const uint32_t taken = size < BLOCK_BYTES - skipped ? size : BLOCK_BYTES - skipped;
        uint8_t part[BLOCK_BYTES];

        kernel->power_up(&table->common[block], &table->rare[block], random_subkey(key, block),
                         (skipped + taken + GROUP_BYTES - 1) / GROUP_BYTES,
                         taken == BLOCK_BYTES ? bytes : part);
        if (taken < BLOCK_BYTES) {
            memcpy(bytes, part + skipped, taken);
        }
        from += taken;
        bytes += taken;
        size -= taken;
    }
}

void sram_bank_power_up(SramBank *bank, const SramNoise *noise, const SramConditions *conditions,
                        uint8_t *bytes)
{
    sram_bank_sample(bank, noise, conditions, 0, bank->cells.place.size, bytes);
}

void sram_power_up_once(const SramProfile *profile, uint64_t chip, SramPlace place,
                        const SramNoise *noise, const SramConditions *conditions, uint8_t *bytes)
{
    SramBank bank = {
        .cells = {profile, chip, place, place.size / BLOCK_BYTES, .is_used_once = true}};
    const uint64_t key = noise_key(&bank, RANDOM_POWER_UP_NOISE, noise);
    CommonPlanes common;
    RarePlanes rare;

    for (uint32_t block = 0; block < bank.cells.blocks; block++) {
        cells_make_planes(&bank.cells, conditions, block, &common, &rare);
        sram_kernel()->power_up(&common, &rare, random_subkey(key, block), BLOCK_GROUPS,
                                bytes + (size_t)block * BLOCK_BYTES);
    }
}

SramWear *sram_bank_use_typically(SramBank *bank, const SramWear *wear, double seconds)
{
    /* No run's seed is this large, and the chip ages alike whatever the seed. */
    const SramNoise noise = {.seed = UINT64_MAX,
                             .power_up = wear ? (uint64_t)fmin(wear->stress_s, 0x1p63) : 0};
    const SramProfile *profile = bank->cells.profile;
    const SramPlace *place = &bank->cells.place;
    const uint32_t zeroed = (uint32_t)profile->typical_zeroed_bytes.value;
    uint8_t *held = sram_allocate(place->size);
    SramWear *next = NULL;

    sram_bank_power_up(bank, &noise, &(SramConditions){.celsius = 25, .wear = wear}, held);
    if (zeroed > place->offset) {
        memset(held, 0,
               zeroed - place->offset < place->size ? zeroed - place->offset : place->size);
    }
    next = sram_wear_after(wear, profile, &(SramUse){0, seconds, seconds}, held, place->size);
    sram_release(held);
    return next;
}

void sram_bank_decay(const SramBank *bank, const SramNoise *noise, const SramLoss *loss,
                     const uint8_t *fresh, uint8_t *bytes)
{
    const SramKernel *kernel = sram_kernel();
    const uint64_t cell_key = cells_key(&bank->cells, RANDOM_CELL_RETENTION);
    const uint64_t jitter_key = noise_key(bank, RANDOM_RETENTION_JITTER, noise);

    for (size_t block = 0; block < bank->cells.blocks; block++) {
        kernel->decay(loss, random_subkey(cell_key, block), random_subkey(jitter_key, block),
                      fresh + block * BLOCK_BYTES, bytes + block * BLOCK_BYTES);
    }
}

static uint32_t plane_bit(const Plane *plane, uint32_t cell)
{
    return plane->words[cell % GROUP_CELLS / 32] >> cell % 32 & 1;
}

double sram_bank_probability(SramBank *bank, const SramConditions *conditions, uint32_t cell)
{
    const PlaneTable *table = table_for(bank, conditions);
    const uint32_t block = cell / BLOCK_CELLS;
    const uint32_t group = cell / GROUP_CELLS % BLOCK_GROUPS;
    const Plane *common = table->common[block].group[group];
    const Plane *rare = table->rare[block].group[group];
    uint32_t fraction = 0;

    for (uint32_t plane = 1; plane < PLANES; plane++) {
        fraction =
            fraction << 1 |
            plane_bit(plane < COMMON_PLANES ? &common[plane] : &rare[plane - COMMON_PLANES], cell);
    }
    return plane_bit(&common[0], cell) ? 1.0 - fraction / 4294967296.0 : fraction / 4294967296.0;
}

void sram_bank_chances(SramBank *bank, const SramConditions *conditions, uint32_t from,
                       uint32_t size, uint8_t *chances)
{
    const PlaneTable *table = table_for(bank, conditions);

    for (uint32_t cell = 8 * from; cell < 8 * (from + size); cell++) {
        const Plane *planes =
            table->common[cell / BLOCK_CELLS].group[cell / GROUP_CELLS % BLOCK_GROUPS];
        uint32_t other = 0;

        for (uint32_t plane = 1; plane < 8; plane++) {
            other = other << 1 | plane_bit(&planes[plane], cell);
        }
        *chances++ = (uint8_t)(plane_bit(&planes[0], cell) ? 255 - other : other);
    }
}

void sram_bank_drifts(SramBank *bank, const SramWear *wear, uint32_t from, uint32_t size,
                      float *drifts)
{
    float of_block[BLOCK_CELLS] = {0};

    for (uint32_t cell = 8 * from; cell < 8 * (from + size); cell++) {
        if (wear && (cell == 8 * from || cell % BLOCK_CELLS == 0)) {
            cells_drift(&bank->cells, wear, cell / BLOCK_CELLS, of_block);
        }
        *drifts++ = of_block[sampler_order(cell % BLOCK_CELLS)];
    }
}
