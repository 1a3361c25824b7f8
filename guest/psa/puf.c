#include "guest/psa/puf.h"

#include "guest/psa/layer.h"
#include "guest/puf/random.h"

static uint8_t psa_secret[SHA256_SIZE];
static bool has_secret, has_entropy;

static void keep_secret(const uint8_t key[SHA256_SIZE])
{
    sha256_labelled('p', key, psa_secret);
    has_secret = true;
}

/* After any boot but a fresh one, an attacker may know the seeds, or have seen them before. */
static bool reseed_from_noise(void)
{
    uint8_t noise[SHA256_SIZE];
    uint8_t seed[SHA256_SIZE];
    const bool has_noise = board_noise(noise, sizeof noise);

    random_secure(seed, sizeof seed);
    if (has_noise) {
        bytes_xor(seed, noise, sizeof seed);
        random_seed(random_simple(), seed);
    }
    bytes_clear(noise, sizeof noise);
    bytes_clear(seed, sizeof seed);
    return has_noise;
}

void psa_puf_start(const PufConfig *config)
{
    puf_start(config, keep_secret);
    has_entropy = puf_status.freshness == PUF_FRESH || reseed_from_noise();
}

const uint8_t *psa_device_secret(void)
{
    return has_secret ? psa_secret : NULL;
}

psa_status_t psa_generate_random(uint8_t *output, size_t size)
{
    if (!psa_is_started || !has_entropy) {
        return psa_is_started ? PSA_ERROR_INSUFFICIENT_ENTROPY : PSA_ERROR_BAD_STATE;
    }
    random_secure(output, size);
    return PSA_SUCCESS;
}

typedef struct {
    psa_key_attributes_t attributes;
    uint32_t blocks_drawn;
    const char *label;
} Derivation;

/* The policy is hashed too, so an exportable key never equals one that is not. */
static psa_status_t draw_derived(void *context, uint8_t *bytes, size_t size)
{
    Derivation *derivation = context;
    uint8_t block[SHA256_SIZE];
    Sha256 hash;

    for (size_t done = 0; done < size; done += sizeof block, derivation->blocks_drawn++) {
        psa_hmac_start(&hash, psa_secret, sizeof psa_secret);
        sha256_add(&hash, "d", 1);
        sha256_add(&hash, derivation, offsetof(Derivation, label));
        for (const char *letter = derivation->label; *letter; letter++) {
            sha256_add(&hash, letter, 1);
        }
        psa_hmac_finish(&hash, psa_secret, sizeof psa_secret, block);
        bytes_copy(bytes + done, block, size - done < sizeof block ? size - done : sizeof block);
    }
    bytes_clear(block, sizeof block);
    return PSA_SUCCESS;
}

psa_status_t psa_derive_device_key(const psa_key_attributes_t *attributes, const char *label,
                                   psa_key_id_t *key)
{
    Derivation derivation = {*attributes, .label = label};

    *key = PSA_KEY_ID_NULL;
    if (!has_secret || psa_is_persistent(attributes)) {
        return has_secret ? PSA_ERROR_INVALID_ARGUMENT : PSA_ERROR_BAD_STATE;
    }
    return psa_key_from_source(attributes, draw_derived, &derivation, key);
}
