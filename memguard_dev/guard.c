#include "memguard_dev/guard.h"

#include <endian.h>
#include <string.h>

#include "memguard_dev/signer.h"

const char *const memguard_mode_names[] = {"off", "paper", "hardened", NULL};
const LhashVariant memguard_lhash = {96, 128, 32, 32};

void memguard_start(Memguard *guard, MemguardMode mode, const uint8_t key[MEMGUARD_KEY])
{
    guard->mode = mode;
    aes128_set_encrypt_key(&guard->pad_key, key);
    aes128_set_encrypt_key(&guard->mac_key, key + AES128_KEY_SIZE);
}

void memguard_forget(Memguard *guard)
{
    if (guard->mode != MEMGUARD_OFF) {
        memset(guard->writes, 0, sizeof guard->writes);
    }
}

/* As one vector, so that the host never has to piece a block together from smaller stores. */
typedef uint64_t Block __attribute__((vector_size(MEMGUARD_LINE)));

static Block block_at(const void *bytes)
{
    Block block;

    memcpy(&block, bytes, sizeof block);
    return block;
}

static Block encrypt(const struct aes128_ctx *key, Block block)
{
    aes128_encrypt(key, sizeof block, (uint8_t *)&block, (const uint8_t *)&block);
    return block;
}

static uint64_t stamp_of(const Memguard *guard, uint32_t address)
{
    const uint64_t writes = guard->writes[address / MEMGUARD_LINE];

    return guard->mode == MEMGUARD_PAPER ? writes % 256 : writes;
}

static Block seed_of(const Memguard *guard, uint32_t address)
{
    return (Block){htobe64(address), htobe64(stamp_of(guard, address))};
}

/* The paper masks its hash with the start of the data's own pad. */
static SignedLine signed_line_of(const Memguard *guard, uint32_t address, Block plain, Block pad)
{
    SignedLine line = {.stamp = (uint8_t)stamp_of(guard, address)};

    memcpy(&line.plain, &plain, sizeof line.plain);
    memcpy(&line.mask, &pad, sizeof line.mask);
    return line;
}

/* CBC-MAC over seed and ciphertext, which is sound because every message has those two blocks. */
static uint64_t mac_of(const Memguard *guard, uint32_t address, Block cipher)
{
    return encrypt(&guard->mac_key, encrypt(&guard->mac_key, seed_of(guard, address)) ^ cipher)[0];
}

void memguard_write(Memguard *guard, const ExternalMemory *memory, uint32_t address,
                    const MemguardLine *line)
{
    Block pad;
    Block cipher;

    if (guard->mode == MEMGUARD_OFF) {
        memcpy(memory->lines + address, line, MEMGUARD_LINE);
        return;
    }
    guard->writes[address / MEMGUARD_LINE]++;
    pad = encrypt(&guard->pad_key, seed_of(guard, address));
    cipher = pad ^ block_at(line);
    memcpy(memory->lines + address, &cipher, MEMGUARD_LINE);
    if (guard->mode == MEMGUARD_PAPER) {
        const SignedLine signed_line = signed_line_of(guard, address, block_at(line), pad);

        signer_sign(memory, address, &signed_line);
    } else {
        const uint64_t mac = mac_of(guard, address, cipher);

        memcpy(memguard_slot(memory, address), &mac, sizeof mac);
    }
}

bool memguard_read(const Memguard *guard, const ExternalMemory *memory, uint32_t address,
                   MemguardLine *line)
{
    const Block cipher = block_at(memory->lines + address);
    Block pad;
    Block plain = guard->mode == MEMGUARD_HARDENED ? (Block){0} : cipher;
    uint64_t mac = 0;

    if (guard->mode == MEMGUARD_OFF || !memguard_has_written(guard, address)) {
        memcpy(line, &plain, sizeof *line);
        return true;
    }
    pad = encrypt(&guard->pad_key, seed_of(guard, address));
    plain = pad ^ cipher;
    memcpy(line, &plain, sizeof *line);
    if (guard->mode == MEMGUARD_PAPER) {
        const SignedLine signed_line = signed_line_of(guard, address, plain, pad);

        return signer_verify(memory, address, &signed_line);
    }
    mac = mac_of(guard, address, cipher);
    return memcmp(memguard_slot(memory, address), &mac, sizeof mac) == 0;
}
