#include "guest/puf/puf.h"

#include "guest/puf/bytes.h"
#include "guest/puf/key.h"
#include "guest/puf/random.h"
#include "guest/supply.h"

#define MARKER UINT32_C(0xc01dce11)
enum { DEK_START = 7919 };
enum { LEAST_PERCENT_ONES = 35, MOST_PERCENT_ONES = 65 };
enum { STACK_BYTES = 3072 }; /* more than puf_init and puf_enrol use */

/* The simple seed gives its cells away, so nothing else may use them. */
PUF_REGION static uint8_t puf_seed_cells[128];
PUF_REGION static uint8_t puf_secure_cells[1024];

NOINIT static volatile uint32_t puf_marker;
NOINIT uint32_t puf_seed;
NOINIT uint8_t puf_secure_seed[SHA256_SIZE];
NOINIT PufStatus puf_status;

/* Knuth's DEK hash. */
static uint32_t dek_hash(uint32_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = (hash << 5 | hash >> 27) ^ ((const uint8_t *)bytes)[i];
    }
    return hash;
}

static bool has_plausible_weight(void)
{
    const uint32_t percent = 100 * bytes_distance(puf_secure_cells, NULL, sizeof puf_secure_cells) /
                             (8 * sizeof puf_secure_cells);

    return percent >= LEAST_PERCENT_ONES && percent <= MOST_PERCENT_ONES;
}

static bool is_in_range(const PufConfig *config)
{
    const BoardEnvironment now = board_environment();

    return now.celsius >= config->coldest_celsius && now.celsius <= config->hottest_celsius &&
           now.supply_mv >= config->least_mv;
}

static PufFreshness judge_boot(const PufConfig *config)
{
    const bool lost_power = board_take_cold_flag();

    if (config->defences & PUF_CHECK_REGULATOR && board_take_dip_flag()) {
        return PUF_DIPPED;
    }
    if (puf_marker == MARKER || (config->defences & PUF_CHECK_RESET_CAUSE && !lost_power)) {
        return PUF_SOFT_RESET;
    }
    if (config->defences & PUF_CHECK_WEIGHT && !has_plausible_weight()) {
        return PUF_IMPLAUSIBLE;
    }
    return config->defences & PUF_CHECK_ENVIRONMENT && !is_in_range(config) ? PUF_OUT_OF_RANGE
                                                                            : PUF_FRESH;
}

static void make_seeds(const uint8_t *noise, size_t noise_size)
{
    Sha256 hash;

    sha256_start(&hash);
    if (puf_status.freshness == PUF_FRESH) {
        puf_status.stale_boots = 0;
        puf_seed = dek_hash(DEK_START, puf_seed_cells, sizeof puf_seed_cells);
        sha256_add(&hash, puf_secure_cells, sizeof puf_secure_cells);
    } else {
        puf_status.stale_boots = puf_marker == MARKER ? puf_status.stale_boots + 1 : 1;
        puf_seed = dek_hash(puf_seed, &puf_status.stale_boots, sizeof puf_status.stale_boots);
        sha256_add(&hash, puf_secure_seed, sizeof puf_secure_seed);
        sha256_add(&hash, &puf_status.stale_boots, sizeof puf_status.stale_boots);
    }
    /* The simple seed gives its share of the noise away too. */
    puf_seed = dek_hash(puf_seed, noise, noise_size ? sizeof puf_seed : 0);
    sha256_add(&hash, noise, noise_size);
    sha256_finish(&hash, puf_secure_seed);
}

void puf_init(const PufConfig *config)
{
    uint8_t noise[sizeof puf_seed + SHA256_SIZE];
    const size_t noise_size =
        config->defences & PUF_MIX_NOISE && board_noise(noise, sizeof noise) ? sizeof noise : 0;

    UNWRITTEN(puf_seed_cells);
    UNWRITTEN(puf_secure_cells);
    puf_status.freshness = judge_boot(config);
    if (config->defences & PUF_MIX_NOISE && !noise_size) {
        puf_status.freshness = PUF_NO_NOISE;
    }
    puf_status.key = PUF_NO_KEY;
    puf_status.errors = 0;
    puf_status.is_aged = false;
    if (puf_status.freshness == PUF_FRESH && config->offset_bytes) {
        key_reconstruct(config);
    }
    make_seeds(noise, noise_size);
    puf_marker = MARKER;
}

/* From the hashed seed, which stays in RAM anyway. */
void puf_scramble(uint8_t *cells, size_t size)
{
    uint32_t state = dek_hash(DEK_START, puf_secure_seed, sizeof puf_secure_seed);

    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        ((volatile uint8_t *)cells)[i] = (uint8_t)(state >> 24);
    }
}

__attribute__((noinline)) static void wipe_stack(void)
{
    uint8_t used[STACK_BYTES];

    bytes_wipe(used, sizeof used);
}

__attribute__((weak)) void board_watch_supply(__attribute__((unused)) void (*on_fall)(void)) {}

static void set_marker(void)
{
    puf_marker = MARKER;
}

void puf_start(const PufConfig *config, PufKeyUser *use_key)
{
    const bool wipes = config->defences & PUF_WIPE;

    if (config->defences & PUF_WATCH_SUPPLY) {
        board_watch_supply(set_marker);
    }
    random_seed(puf_seed, puf_secure_seed);
    if (puf_status.key == PUF_KEY_READY && use_key) {
        use_key(puf_key);
    }
    if (wipes) {
        sha256_labelled('k', puf_secure_seed, puf_secure_seed);
        puf_seed = dek_hash(DEK_START, puf_secure_seed, sizeof puf_seed);
        random_seed_simple(puf_seed); /* its state was the old seed */
        puf_scramble(puf_seed_cells, sizeof puf_seed_cells);
        puf_scramble(puf_secure_cells, sizeof puf_secure_cells);
    }
    if (config->offset_bytes) {
        key_put_away(config);
    }
    if (wipes) {
        wipe_stack();
    }
}
