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

/* The paper masks its hash with the start of the data's own pad. */
static SignedLine to_be_signed(const Memguard *guard, uint32_t address, const MemguardLine *plain,
                               const MemguardLine *pad)
{
    SignedLine line = {*plain, .stamp = (uint8_t)stamp_of(guard, address)};

    memcpy(&line.mask, pad, sizeof line.mask);
    return line;
}

/* CBC-MAC over seed and ciphertext, which is sound because every message has those two blocks. */
static MemguardLine mac_of(const Memguard *guard, uint32_t address, const MemguardLine *cipher)
{
    return encrypt(&guard->mac_key,
                   exclusive_or(encrypt(&guard->mac_key, seed_of(guard, address)), cipher));
}

void memguard_write(Memguard *guard, const ExternalMemory *memory, uint32_t address,
                    const MemguardLine *line)
{
    MemguardLine pad;
    MemguardLine cipher;

    if (guard->mode == MEMGUARD_OFF) {
        memcpy(memory->lines + address, line, MEMGUARD_LINE);
        return;
    }
    guard->writes[address / MEMGUARD_LINE]++;
    pad = encrypt(&guard->pad_key, seed_of(guard, address));
    cipher = exclusive_or(pad, line);
    memcpy(memory->lines + address, &cipher, MEMGUARD_LINE);
    if (guard->mode == MEMGUARD_PAPER) {
        const SignedLine signed_line = to_be_signed(guard, address, line, &pad);

        signer_sign(memory, address, &signed_line);
    } else {
        const MemguardLine mac = mac_of(guard, address, &cipher);

        memcpy(memguard_slot(memory, address), &mac, MEMGUARD_SIGNATURE_SLOT);
    }
}

bool memguard_read(const Memguard *guard, const ExternalMemory *memory, uint32_t address,
                   MemguardLine *line)
{
    MemguardLine cipher;
    MemguardLine pad;
    MemguardLine mac;

    memcpy(&cipher, memory->lines + address, MEMGUARD_LINE);
    if (guard->mode == MEMGUARD_OFF || !memguard_has_written(guard, address)) {
        *line = guard->mode == MEMGUARD_HARDENED ? (MemguardLine){0} : cipher;
        return true;
    }
    pad = encrypt(&guard->pad_key, seed_of(guard, address));
    *line = exclusive_or(pad, &cipher);
    if (guard->mode == MEMGUARD_PAPER) {
        const SignedLine signed_line = to_be_signed(guard, address, line, &pad);

        return signer_verify(memory, address, &signed_line);
    }
    mac = mac_of(guard, address, &cipher);
    return memcmp(memguard_slot(memory, address), &mac, MEMGUARD_SIGNATURE_SLOT) == 0;
}
