/* AES-128 in CBC mode over 8 KiB, a byte at a time (FIPS 197). */
#include "guest/or1200/bench/bench.h"

enum { BLOCK = 16, AES_ROUNDS = 10 };

static uint8_t sbox[256], round_keys[BLOCK * (AES_ROUNDS + 1)], text[8192];

static uint8_t twice(uint32_t byte)
{
    return (uint8_t)(byte << 1 ^ (byte & 0x80 ? 0x1b : 0));
}

/* The powers of 3 give each inverse. */
static void make_sbox(void)
{
    uint8_t powers[256];

    powers[0] = 1;
    for (uint32_t i = 1; i < 256; i++) {
        powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    }
    sbox[0] = 0x63;
    for (uint32_t i = 0; i < 255; i++) {
        const uint32_t inverse = powers[255 - i];
        const uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;

        sbox[powers[i]] = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    }
}

static void expand_key(void)
{
    uint8_t constant = 1;

    for (uint32_t i = 0; i < sizeof round_keys; i++) {
        if (i < BLOCK) {
            round_keys[i] = (uint8_t)next_random();
        } else if (i % BLOCK < 4) {
            round_keys[i] = round_keys[i - BLOCK] ^ sbox[round_keys[i - i % 4 - 4 + (i + 1) % 4]] ^
                            (i % 4 ? 0 : constant);
            constant = i % 4 ? constant : twice(constant);
        } else {
            round_keys[i] = round_keys[i - BLOCK] ^ round_keys[i - 4];
        }
    }
}

static void encrypt(uint8_t *block)
{
    for (uint32_t round = 0; round < AES_ROUNDS; round++) {
        uint8_t shifted[BLOCK];

        for (uint32_t i = 0; i < BLOCK; i++) {
            shifted[i] = sbox[block[5 * i % BLOCK] ^ round_keys[BLOCK * round + 5 * i % BLOCK]];
        }
        for (uint32_t i = 0; i < BLOCK; i++) {
            const uint8_t *column = &shifted[i - i % 4];

            block[i] = round == AES_ROUNDS - 1
                           ? shifted[i] ^ round_keys[BLOCK * AES_ROUNDS + i]
                           : shifted[i] ^ column[0] ^ column[1] ^ column[2] ^ column[3] ^
                                 twice((uint32_t)shifted[i] ^ column[(i + 1) % 4]);
        }
    }
}

uint32_t workload(void)
{
    make_sbox();
    expand_key();
    for (uint32_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)(next_random() ^ (i < BLOCK ? 0U : text[i - BLOCK]));
        if (i % BLOCK == BLOCK - 1) {
            encrypt(&text[i + 1 - BLOCK]);
        }
    }
    return (uint32_t)text[sizeof text - 1] << 16 | (uint32_t)text[sizeof text - 2] << 8 |
           text[sizeof text - 3];
}
