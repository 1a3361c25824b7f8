/* Seeds and a key from the way SRAM powers up, after "PUF for the Commons".
 *
 * Call puf_init from before_startup, while the cells are untouched, and puf_start before anything
 * that an attacker can talk to. */
#ifndef GUEST_PUF_PUF_H
#define GUEST_PUF_PUF_H

#include "guest/board.h"
#include "guest/puf/extractor.h"

/* A marker in RAM always tells of a soft reset. These add to it. */
typedef enum {
    PUF_CHECK_RESET_CAUSE = 1 << 0, /* the hardware must say that SRAM lost power */
    PUF_WIPE = 1 << 1,              /* puf_start leaves no pattern, seed or key in RAM */
    /* The paper's design ends here. */
    PUF_CHECK_DISTANCE = 1 << 2, /* cells that held their inverse must be back at their pattern */
    PUF_CHECK_WEIGHT = 1 << 3,   /* the seed's cells must be about half ones */
    PUF_CHECK_ENVIRONMENT = 1 << 4, /* the temperature and the supply must be in range */
    PUF_MIX_NOISE = 1 << 5,         /* a second source of entropy goes into the seeds */
    PUF_DEBIAS = 1 << 6,            /* the helper data leaks nothing of the cells' bias */
    PUF_AUTHENTICATE = 1 << 7,      /* changed helper data, or a wrong key, gives no key */
    PUF_CHECK_REGULATOR = 1 << 8,   /* software must not have dipped the supply */
    PUF_WATCH_SUPPLY = 1 << 9,      /* a falling supply puts the marker back, so a dip looks warm */

    PUF_PAPER = PUF_CHECK_RESET_CAUSE | PUF_WIPE,
    PUF_HARDENED = 0x3ff,
} PufDefence;

typedef struct {
    uint32_t defences;
    uint8_t
        offset_bytes;    /* a multiple of 3, up to 24; with 0 there is no key, and no helper data */
    uint8_t repetitions; /* odd, up to 13; up to 5 with PUF_DEBIAS and 24 bytes */
    int8_t coldest_celsius, hottest_celsius;
    uint16_t least_mv;
    /* With more of its cells wrong than this, in thousandths, the chip counts as aged; 0 is never.
     * puf_start then holds the inverse of the key's pattern for `rest_ms`, which undoes wear. */
    uint16_t aged_errors;
    uint32_t rest_ms;
} PufConfig;

/* Unless it is PUF_FRESH there is no key, and the seeds come from the last ones, under a counter.
 */
typedef enum {
    PUF_FRESH,
    PUF_SOFT_RESET,
    PUF_RETENTION, /* the power was away, but not for long enough */
    PUF_IMPLAUSIBLE,
    PUF_OUT_OF_RANGE,
    PUF_DIPPED,
    PUF_NO_NOISE,
} PufFreshness;

typedef enum { PUF_NO_KEY, PUF_KEY_READY, PUF_NOT_ENROLLED, PUF_KEY_REJECTED } PufKeyState;

typedef struct {
    PufFreshness freshness;
    PufKeyState key;
    uint32_t stale_boots; /* since the last fresh one */
    uint32_t errors;      /* of the key's cells, in thousandths */
    bool is_aged;
} PufStatus;

extern PufStatus puf_status;

/* Until puf_start, which hashes both if it wipes. */
extern uint32_t puf_seed; /* for general use */
extern uint8_t puf_secure_seed[SHA256_SIZE];

void puf_init(const PufConfig *config);

/* Seeds the generators in random.h, and lends the key to `use_key` if there is one. */
typedef void PufKeyUser(const uint8_t key[SHA256_SIZE]);
void puf_start(const PufConfig *config, PufKeyUser *use_key);

/* Stores helper data, in place of any before, so it belongs in firmware for a trusted place. Call
 * it between the two above. `offset` is NULL for one from the secure seed. False unless the boot
 * was fresh and the cells suffice. */
bool puf_enrol(const PufConfig *config, const uint8_t *offset);

#endif
