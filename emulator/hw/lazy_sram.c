#include "emulator/hw/lazy_sram.h"

#include <glib.h>

enum { BLOCK = 1 << 10 };

enum { WORD_BITS = 64 };

typedef struct {
    uint64_t pending, mapped; /* a bit for each block */
} BlockBits;

struct LazySram {
    uint8_t *bytes;
    uint32_t blocks, words;
    uint32_t pending_words; /* that are not 0 */
    bool is_all_mapped;
    PowerUp power_up; /* of the blocks that are pending */
    BlockBits bits[];
};

static uint32_t blocks_before(uint32_t offset)
{
    return (offset + BLOCK - 1) / BLOCK;
}

LazySram *lazy_sram_new(uint8_t *bytes, uint32_t size)
{
    const uint32_t blocks = blocks_before(size);
    const uint32_t words = (blocks + WORD_BITS - 1) / WORD_BITS;
    LazySram *sram = g_malloc0(sizeof *sram + words * sizeof *sram->bits);

    sram->bytes = bytes;
    sram->blocks = blocks;
    sram->words = words;
    return sram;
}

void lazy_sram_free(LazySram *sram)
{
    sram_wear_unref(sram->power_up.wear);
    g_free(sram);
}

/* The bits of that word for the blocks before `end`. */
static uint64_t bits_before(uint32_t word, uint32_t end)
{
    const uint32_t count = end - MIN(end, word * WORD_BITS);

    return count >= WORD_BITS ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static uint64_t bits_between(uint32_t word, uint32_t first, uint32_t end)
{
    return bits_before(word, end) & ~bits_before(word, first);
}

static void set_pending(LazySram *sram, uint32_t word, uint64_t pending)
{
    sram->pending_words += (uint32_t)((pending != 0) - (sram->bits[word].pending != 0));
    sram->bits[word].pending = pending;
    if (!sram->pending_words) { /* it is 64 times the size of the SRAM */
        g_clear_pointer(&sram->power_up.wear, sram_wear_unref);
    }
}

/* Those that are pending, a run at a time. */
static void sample_blocks(LazySram *sram, uint32_t word, uint64_t wanted)
{
    const PowerUp *power_up = &sram->power_up;

    for (uint64_t left = wanted & sram->bits[word].pending; left;) {
        const uint64_t run = left & ~(left + (left & -left));
        const uint32_t offset = (word * WORD_BITS + (uint32_t)__builtin_ctzll(run)) * BLOCK;

        sram_bank_sample(power_up->bank, &power_up->noise,
                         &(SramConditions){power_up->celsius, power_up->rise_s, power_up->wear},
                         offset, (uint32_t)__builtin_popcountll(run) * BLOCK, sram->bytes + offset);
        left ^= run;
    }
    set_pending(sram, word, sram->bits[word].pending & ~wanted);
}

static uint64_t bits_powering_up(const LazySram *sram, const PowerUp *power_up, uint32_t word)
{
    const uint32_t size = power_up->section_size / BLOCK;
    uint64_t bits = 0;

    if (power_up->sections == UINT64_MAX) {
        return bits_before(word, sram->blocks);
    }
    for (uint64_t left = power_up->sections; left; left &= left - 1) {
        const uint32_t first = (uint32_t)__builtin_ctzll(left) * size;

        bits |= bits_between(word, first, first + size);
    }
    return bits & bits_before(word, sram->blocks);
}

void lazy_sram_power_up(LazySram *sram, const PowerUp *power_up)
{
    for (uint32_t word = 0; word < sram->words; word++) {
        sample_blocks(sram, word, ~bits_powering_up(sram, power_up, word));
        set_pending(sram, word, 0);
    }
    for (uint32_t word = 0; word < sram->words; word++) {
        set_pending(sram, word, bits_powering_up(sram, power_up, word));
    }
    sram->power_up = *power_up;
    sram_wear_ref(power_up->wear);
    for (uint32_t word = 0; word < sram->words; word++) {
        sample_blocks(sram, word, sram->bits[word].mapped);
    }
}

void lazy_sram_sample(LazySram *sram, uint32_t offset, uint32_t size)
{
    const uint32_t end = blocks_before(offset + size);

    for (uint32_t word = offset / BLOCK / WORD_BITS; sram->pending_words && word * WORD_BITS < end;
         word++) {
        sample_blocks(sram, word, bits_between(word, offset / BLOCK, end));
    }
}

void lazy_sram_map(LazySram *sram, uint32_t offset, uint32_t size)
{
    const uint32_t end = blocks_before(offset + size);

    if (sram->is_all_mapped) {
        return;
    }
    lazy_sram_sample(sram, offset, size);
    for (uint32_t word = offset / BLOCK / WORD_BITS; word * WORD_BITS < end; word++) {
        sram->bits[word].mapped |= bits_between(word, offset / BLOCK, end);
    }
    sram->is_all_mapped = offset == 0 && end == sram->blocks;
}

void lazy_sram_replace(LazySram *sram, uint32_t offset, uint32_t size)
{
    const uint32_t end = (offset + size) / BLOCK;

    for (uint32_t word = offset / BLOCK / WORD_BITS; sram->pending_words && word * WORD_BITS < end;
         word++) {
        set_pending(sram, word,
                    sram->bits[word].pending & ~bits_between(word, blocks_before(offset), end));
    }
    lazy_sram_sample(sram, offset, size);
}
