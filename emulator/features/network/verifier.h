/* Checks the signed sensor's registrations and readings. docs/reference/sensor.md has their
 * formats. */
#ifndef FEATURES_NETWORK_VERIFIER_H
#define FEATURES_NETWORK_VERIFIER_H

#include "emulator/features/network/signed.h"

enum { IDENTITY_DIGITS = 32, USUAL_THRESHOLD = 100 };

typedef struct {
    char digits[IDENTITY_DIGITS + 1];
} Identity;

typedef struct {
    GArray *trusted; /* of Identity: devices and groups */
    GArray *devices; /* those that have registered */
    uint64_t threshold;
} Verifier;

typedef enum {
    DECISION_ACCEPTED,
    DECISION_REGISTERED,
    DECISION_MALFORMED,
    DECISION_UNTRUSTED,
    DECISION_FORGED,
    /* A new registration mends these. */
    DECISION_UNREGISTERED,
    DECISION_REPLAYED,
    DECISION_TOO_FAR_AHEAD,
} Decision;

const char *decision_name(Decision decision);

/* What a message says of itself; true only if it is accepted. */
typedef struct {
    Identity identity;
    int64_t sequence;            /* -1 if it has none */
    uint8_t key[P256_PAIR_SIZE]; /* of a registration */
} Claim;

void verifier_init(Verifier *verifier);
void verifier_copy(Verifier *to, const Verifier *from);
void verifier_clear(Verifier *verifier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verifier, verifier_clear)

bool verifier_trust(Verifier *verifier, const char *identity, GError **error);
/* Its registrations and numbers, but not whom it trusts. */
void verifier_forget(Verifier *verifier);
Decision verifier_check(Verifier *verifier, GBytes *payload, Claim *claim);

#endif
