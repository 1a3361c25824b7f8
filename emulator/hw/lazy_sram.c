#include "emulator/hw/lazy_sram.h"

#include <glib.h>

enum { BLOCK = 1 << 10 };

enum { PENDING = 1, MAPPED = 2 }; /* the flags of a block */

struct LazySram {
    uint8_t *bytes;
    uint32_t blocks, pending, mapped;
    PowerUp power_up; /* of those that are pending */
    uint8_t flags[];
};

static uint32_t blocks_before(uint32_t offset)
{
    return (offset + BLOCK - 1) / BLOCK;
}

LazySram *lazy_sram_new(uint8_t *bytes, uint32_t size)
{
    const uint32_t blocks = blocks_before(size);
    LazySram *sram = g_malloc0(sizeof *sram + blocks);

    sram->bytes = bytes;
    sram->blocks = blocks;
    return sram;
}

void lazy_sram_free(LazySram *sram)
{
    sram_wear_unref(sram->power_up.wear);
    g_free(sram);
}

static void set_pending(LazySram *sram, uint32_t block, bool is_pending)
{
    sram->pending += is_pending - (sram->flags[block] & (uint32_t)PENDING);
    sram->flags[block] = (uint8_t)((sram->flags[block] & MAPPED) | is_pending);
}

/* Those that have all of `flags`. */
static void sample_blocks(LazySram *sram, uint32_t block, uint32_t end, uint8_t flags)
{
    const PowerUp *power_up = &sram->power_up;

    for (; sram->pending && block < end; block++) {
        const uint32_t first = block;

        for (; block < end && (sram->flags[block] & flags) == flags; block++) {
            set_pending(sram, block, false);
        }
        if (block > first) {
            sram_bank_sample(power_up->bank, &power_up->noise,
                             &(SramConditions){power_up->celsius, power_up->rise_s, power_up->wear},
                             first * BLOCK, (block - first) * BLOCK,
                             sram->bytes + (size_t)first * BLOCK);
        }
    }
    if (!sram->pending) { /* it is 64 times the size of the SRAM */
        g_clear_pointer(&sram->power_up.wear, sram_wear_unref);
    }
}

static bool powers_up(const PowerUp *power_up, uint32_t block)
{
    return power_up->sections == UINT64_MAX ||
           power_up->sections >> (block * BLOCK / power_up->section_size) & 1;
}

void lazy_sram_power_up(LazySram *sram, const PowerUp *power_up)
{
    for (uint32_t block = 0; power_up->sections != UINT64_MAX && block < sram->blocks; block++) {
        if (!powers_up(power_up, block)) {
            sample_blocks(sram, block, block + 1, PENDING);
        }
    }
    sram_wear_ref(power_up->wear);
    sram_wear_unref(sram->power_up.wear);
    sram->power_up = *power_up;
    for (uint32_t block = 0; block < sram->blocks; block++) {
        set_pending(sram, block, powers_up(power_up, block));
    }
    sample_blocks(sram, 0, sram->blocks, PENDING | MAPPED);
}

void lazy_sram_sample(LazySram *sram, uint32_t offset, uint32_t size)
{
    sample_blocks(sram, offset / BLOCK, blocks_before(offset + size), PENDING);
}

void lazy_sram_map(LazySram *sram, uint32_t offset, uint32_t size)
{
    lazy_sram_sample(sram, offset, size);
    for (uint32_t block = offset / BLOCK;
         sram->mapped < sram->blocks && block < blocks_before(offset + size); block++) {
        sram->mapped += !sram->flags[block];
        sram->flags[block] = MAPPED;
    }
}

void lazy_sram_replace(LazySram *sram, uint32_t offset, uint32_t size)
{
    for (uint32_t block = blocks_before(offset); sram->pending && block < (offset + size) / BLOCK;
         block++) {
        set_pending(sram, block, false);
    }
    lazy_sram_sample(sram, offset, size);
}
