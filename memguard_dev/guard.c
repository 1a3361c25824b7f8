#include "memguard_dev/guard.h"

#include <endian.h>
#include <string.h>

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

static MemguardLine exclusive_or(MemguardLine a, const MemguardLine *b)
{
    for (uint32_t i = 0; i < MEMGUARD_LINE; i++) {
        a.bytes[i] ^= b->bytes[i];
    }
    return a;
}

static MemguardLine encrypt(const struct aes128_ctx *key, MemguardLine block)
{
    aes128_encrypt(key, MEMGUARD_LINE, block.bytes, block.bytes);
    return block;
}

static uint64_t stamp_of(const Memguard *guard, uint32_t address)
{
    const uint64_t writes = guard->writes[address / MEMGUARD_LINE];

    return guard->mode == MEMGUARD_PAPER ? writes % 256 : writes;
}

static MemguardLine seed_of(const Memguard *guard, uint32_t address)
{
    const uint64_t halves[] = {htobe64(address), htobe64(stamp_of(guard, address))};
    MemguardLine seed;

    memcpy(seed.bytes, halves, sizeof seed);
    return seed;
}

/* Its four bytes, in the order in which they are stored. */
static uint32_t folded_hash(Memguard *guard, uint32_t address, const MemguardLine *line)
{
    const uint8_t stamp = (uint8_t)stamp_of(guard, address);
    const uint32_t label = address << 8 | (uint32_t)stamp << 1 | 1;
    KnownHash *known = &guard->known[address / MEMGUARD_LINE % MEMGUARD_KNOWN_HASHES];

    if (known->label != label || memcmp(&known->line, line, sizeof *line) != 0) {
        uint8_t message[sizeof address + sizeof stamp + MEMGUARD_LINE];
        uint32_t digest[3];

        memcpy(message, &(uint32_t){htobe32(address)}, sizeof address);
        message[sizeof address] = stamp;
        memcpy(message + sizeof address + sizeof stamp, line, MEMGUARD_LINE);
        lhash(memguard_lhash, message, sizeof message, (uint8_t *)digest);
        *known = (KnownHash){*line, label, digest[0] ^ digest[1] ^ digest[2]};
    }
    return known->hash;
}

typedef struct {
    MemguardLine seed, pad, plain, cipher;
} Crossing;

/* The paper masks a hash with the start of the data's own pad. Hardened, it is CBC-MAC over seed
 * and ciphertext, which is sound because every message has those two blocks. */
static MemguardLine signature_of(Memguard *guard, uint32_t address, const Crossing *crossing)
{
    MemguardLine hash = {0};

    if (guard->mode == MEMGUARD_HARDENED) {
        return encrypt(&guard->mac_key,
                       exclusive_or(encrypt(&guard->mac_key, crossing->seed), &crossing->cipher));
    }
    memcpy(hash.bytes, &(uint32_t){folded_hash(guard, address, &crossing->plain)}, 4);
    return exclusive_or(hash, &crossing->pad);
}

static uint8_t *slot_of(ExternalMemory memory, uint32_t address)
{
    return memory.signatures + (size_t)address / MEMGUARD_LINE * MEMGUARD_SIGNATURE_SLOT;
}

void memguard_write(Memguard *guard, ExternalMemory memory, uint32_t address,
                    const MemguardLine *line)
{
    Crossing crossing = {.plain = *line, .cipher = *line};

    if (guard->mode != MEMGUARD_OFF) {
        MemguardLine signature;

        guard->writes[address / MEMGUARD_LINE]++;
        crossing.seed = seed_of(guard, address);
        crossing.pad = encrypt(&guard->pad_key, crossing.seed);
        crossing.cipher = exclusive_or(crossing.pad, line);
        signature = signature_of(guard, address, &crossing);
        memcpy(slot_of(memory, address), signature.bytes, guard->mode == MEMGUARD_PAPER ? 4 : 8);
    }
    memcpy(memory.lines + address, &crossing.cipher, MEMGUARD_LINE);
}

bool memguard_read(Memguard *guard, ExternalMemory memory, uint32_t address, MemguardLine *line)
{
    Crossing crossing;
    MemguardLine signature;

    memcpy(&crossing.cipher, memory.lines + address, MEMGUARD_LINE);
    if (guard->mode == MEMGUARD_OFF || !memguard_has_written(guard, address)) {
        *line = guard->mode == MEMGUARD_HARDENED ? (MemguardLine){0} : crossing.cipher;
        return true;
    }
    crossing.seed = seed_of(guard, address);
    crossing.pad = encrypt(&guard->pad_key, crossing.seed);
    *line = crossing.plain = exclusive_or(crossing.pad, &crossing.cipher);
    signature = signature_of(guard, address, &crossing);
    return guard->mode == MEMGUARD_PAPER
               ? memcmp(slot_of(memory, address), signature.bytes, 4) == 0
               : memcmp(slot_of(memory, address), signature.bytes, 8) == 0;
}
