/* The paper's signatures, made fast for the host; none of this is hardware. It remembers each
 * line's latest hash, and puts off signing a line until someone could look, so that many are hashed
 * together. It holds no state of the board's once it has settled. */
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
    enum { HASH_UNKNOWN, HASH_PUT_OFF, HASH_KNOWN } state;
} LineHash;

enum { SIGNER_MOST_PUT_OFF = 4096 };

/* It starts as zeros. */
struct Signer {
    LineHash hashes[MEMGUARD_LINES];
    uint32_t put_off[SIGNER_MOST_PUT_OFF];
    uint32_t put_off_count;
};

void signer_sign(const ExternalMemory *memory, uint32_t address, const SignedLine *line);
bool signer_verify(const ExternalMemory *memory, uint32_t address, const SignedLine *line);

#endif
