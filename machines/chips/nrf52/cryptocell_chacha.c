/* The CryptoCell's ChaCha, with 20, 12 or 8 rounds. Nettle offers only the first. */
#include <nettle/memxor.h>
#include <string.h>

#include "machines/chips/nrf52/cryptocell.h"

enum {
    CHACHA_CONTROL = 0x380,
    CHACHA_VERSION = 0x384,
    CHACHA_KEY = 0x388,
    CHACHA_IV = 0x3a8,
    CHACHA_HW_FLAGS = 0x3b4,
    CHACHA_BLOCK_CNT = 0x3b8,
    CHACHA_SW_RESET = 0x3c0,
    CHACHA_POLY1305_KEY = 0x3c4,
    CHACHA_ENDIANNESS = 0x3e4,
    CHACHA_DEBUG = 0x3e8,
};
enum {
    CONTROL_SALSA = BIT(0),
    CONTROL_INIT = BIT(1),
    CONTROL_POLY1305_KEY = BIT(2),
    CONTROL_SHORT_KEY = BIT(3),
    CONTROL_RESET_COUNTER = BIT(9),
    CONTROL_LONG_IV = BIT(10),
};
enum { STATE_WORDS = 16, POLY1305_KEY_SIZE = 32 };

static const CcRegister registers[] = {
    {CHACHA_CONTROL, 1, .kept = 0x63f},
    {CHACHA_VERSION, .count = 1, .at_reset = 1},
    {CHACHA_KEY, 8, UINT32_MAX, .is_write_only = true},
    {CHACHA_IV, 2, .kept = UINT32_MAX},
    {CHACHA_BUSY, .count = 1},
    {CHACHA_HW_FLAGS, .count = 1, .at_reset = 1},
    {CHACHA_BLOCK_CNT, 2, .kept = UINT32_MAX},
    {CHACHA_SW_RESET, 1, .is_write_only = true},
    {CHACHA_POLY1305_KEY, .count = 8},
    {CHACHA_ENDIANNESS, 1, .kept = 0x1f},
    {CHACHA_DEBUG, .count = 1},
    {0},
};

static inline void mix(uint32_t *sum, uint32_t added, uint32_t *rotated, uint32_t bits)
{
    *sum += added;
    *rotated ^= *sum;
    *rotated = *rotated << bits | *rotated >> (32 - bits);
}

/* Odd rounds take the diagonals. */
static void run_round(uint32_t *x, uint32_t slant)
{
    for (uint32_t a = 0; a < 4; a++) {
        const uint32_t b = 4 + (a + slant) % 4;
        const uint32_t c = 8 + (a + 2 * slant) % 4;
        const uint32_t d = 12 + (a + 3 * slant) % 4;

        mix(&x[a], x[b], &x[d], 16);
        mix(&x[c], x[d], &x[b], 12);
        mix(&x[a], x[b], &x[d], 8);
        mix(&x[c], x[d], &x[b], 7);
    }
}

static void next_block(Device *dev, uint32_t stream[STATE_WORDS])
{
    static const uint32_t rounds[] = {20, 12, 8, 20};
    const uint32_t control = cc_get(dev, CHACHA_CONTROL);
    const bool is_short = control & CONTROL_SHORT_KEY;
    uint32_t *counter = cc_word(dev, CHACHA_BLOCK_CNT);
    uint32_t state[STATE_WORDS];

    memcpy(state, is_short ? "expand 16-byte k" : "expand 32-byte k", 16);
    memcpy(state + 4, cc_word(dev, CHACHA_KEY), 16);
    memcpy(state + 8, cc_word(dev, is_short ? CHACHA_KEY : CHACHA_KEY + 16), 16);
    memcpy(state + 12, counter, 8);
    memcpy(state + 14, cc_word(dev, CHACHA_IV), 8);
    memcpy(stream, state, sizeof state);
    for (uint32_t round = 0; round < rounds[control >> 4 & 3]; round++) {
        run_round(stream, round % 2);
    }
    for (uint32_t i = 0; i < STATE_WORDS; i++) {
        stream[i] += state[i];
    }
    counter[1] += ++counter[0] == 0 && !(control & CONTROL_LONG_IV);
}

void cc_chacha_take(Device *dev, CcData data, CcOutput *output)
{
    CcBlock *block = &cc_engines(dev)->chacha_input;
    uint32_t stream[STATE_WORDS];

    if (cc_get(dev, CHACHA_ENDIANNESS)) {
        device_not_modelled(dev, "CHACHA_ENDIANNESS is ignored");
    }
    while (cc_fill_block(block, CC_LONG_BLOCK, &data) || (data.is_last && block->size)) {
        next_block(dev, stream);
        cc_put_output(output, memxor(stream, block->bytes, block->size), block->size);
        block->size = 0;
    }
}

static void start_message(Device *dev, uint32_t control)
{
    uint32_t stream[STATE_WORDS];

    if (control & CONTROL_SALSA) {
        device_misused(dev, "the chip has no Salsa, so this is ChaCha");
    }
    if (control & CONTROL_RESET_COUNTER) {
        memset(cc_word(dev, CHACHA_BLOCK_CNT), 0, control & CONTROL_LONG_IV ? 4 : 8);
    }
    if (control & CONTROL_INIT) {
        cc_engines(dev)->chacha_input.size = 0;
    }
    if (control & CONTROL_POLY1305_KEY && cc_has_clock(dev, CHACHA_CLK, "CHACHA")) {
        next_block(dev, stream);
        memcpy(cc_word(dev, CHACHA_POLY1305_KEY), stream, POLY1305_KEY_SIZE);
    }
}

static void chacha_written(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset == CHACHA_CONTROL) {
        start_message(dev, value);
    } else if (offset == CHACHA_SW_RESET) {
        cc_engines(dev)->chacha_input.size = 0;
        cc_reset_registers(dev, &cc_chacha);
    }
}

const CcEngine cc_chacha = {registers, .written = chacha_written};
