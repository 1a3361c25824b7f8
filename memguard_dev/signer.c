#include "memguard_dev/signer.h"

#include <endian.h>
#include <string.h>

enum { ADDRESS_BYTES = 4, MESSAGE_BYTES = ADDRESS_BYTES + 1 + MEMGUARD_LINE, DIGEST_WORDS = 3 };

static LineHash *hash_of(const ExternalMemory *memory, uint32_t address)
{
    return &memory->signer->hashes[address / MEMGUARD_LINE];
}

static void compute_hashes(const ExternalMemory *memory, const uint32_t *addresses, uint32_t count)
{
    uint8_t messages[LHASH_BATCH][MESSAGE_BYTES];
    uint32_t digests[LHASH_BATCH][DIGEST_WORDS];

    for (uint32_t i = 0; i < count; i++) {
        const SignedLine *line = &hash_of(memory, addresses[i])->line;

        memcpy(messages[i], &(uint32_t){htobe32(addresses[i])}, ADDRESS_BYTES);
        messages[i][ADDRESS_BYTES] = line->stamp;
        memcpy(&messages[i][ADDRESS_BYTES + 1], &line->plain, MEMGUARD_LINE);
    }
    lhash_many(memguard_lhash,
               &(LhashBatch){(uint8_t *)messages, MESSAGE_BYTES, count, (uint8_t *)digests});
    for (uint32_t i = 0; i < count; i++) {
        hash_of(memory, addresses[i])->hash = digests[i][0] ^ digests[i][1] ^ digests[i][2];
        hash_of(memory, addresses[i])->state = HASH_KNOWN;
    }
}

static void store_signature(const ExternalMemory *memory, uint32_t address)
{
    const LineHash *known = hash_of(memory, address);

    memcpy(memguard_slot(memory, address), &(uint32_t){known->hash ^ known->line.mask}, 4);
}

void memguard_settle(const ExternalMemory *memory)
{
    Signer *signer = memory->signer;

    for (uint32_t done = 0; done < signer->deferred_count; done += LHASH_BATCH) {
        const uint32_t left = signer->deferred_count - done;

        compute_hashes(memory, &signer->deferred[done], left < LHASH_BATCH ? left : LHASH_BATCH);
    }
    for (uint32_t i = 0; i < signer->deferred_count; i++) {
        store_signature(memory, signer->deferred[i]);
    }
    signer->deferred_count = 0;
}

static bool is_hash_of(const LineHash *known, const SignedLine *line)
{
    return known->state != HASH_UNKNOWN && known->line.stamp == line->stamp &&
           memcmp(&known->line.plain, &line->plain, MEMGUARD_LINE) == 0;
}

void signer_sign(const ExternalMemory *memory, uint32_t address, const SignedLine *line)
{
    Signer *signer = memory->signer;
    LineHash *known = hash_of(memory, address);
    const bool is_known = known->state == HASH_KNOWN && is_hash_of(known, line);

    known->line = *line;
    if (is_known) {
        store_signature(memory, address);
    } else if (known->state != HASH_DEFERRED) {
        known->state = HASH_DEFERRED;
        signer->deferred[signer->deferred_count++] = address;
    }
    if (signer->deferred_count == SIGNER_MOST_DEFERRED) {
        memguard_settle(memory);
    }
}

bool signer_verify(const ExternalMemory *memory, uint32_t address, const SignedLine *line)
{
    LineHash *known = hash_of(memory, address);

    if (!is_hash_of(known, line)) {
        memguard_settle(memory);
        known->line = *line;
        compute_hashes(memory, &address, 1);
    }
    /* Nobody can have touched a signature that is deferred. */
    return known->state == HASH_DEFERRED ||
           memcmp(memguard_slot(memory, address), &(uint32_t){known->hash ^ line->mask}, 4) == 0;
}
