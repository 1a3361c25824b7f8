/* The paper's signatures, made fast for the host; none of this is hardware. It remembers each
 * line's latest hash, and defers signing a line until it could be read, so that many are hashed
 * together. It holds no board state after memguard_settle. */
#ifndef MEMGUARD_SIGNER_H
#define MEMGUARD_SIGNER_H

#include "memguard_dev/guard.h"

typedef struct {
    MemguardLine plain;
    uint32_t mask; /* the start of its pad */
    uint8_t stamp;
} SignedLine;

typedef struct {
    SignedLine line;
    uint32_t hash;
    enum { HASH_UNKNOWN, HASH_DEFERRED, HASH_KNOWN } state;
} LineHash;

enum { SIGNER_MOST_DEFERRED = 4096 };

/* It starts as zeros. */
struct Signer {
    LineHash hashes[MEMGUARD_LINES];
    uint32_t deferred[SIGNER_MOST_DEFERRED];
    uint32_t deferred_count;
};

void signer_sign(const ExternalMemory *memory, uint32_t address, const SignedLine *line);
bool signer_verify(const ExternalMemory *memory, uint32_t address, const SignedLine *line);

#endif
