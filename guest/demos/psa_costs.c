/* The calls that "Usable Security for an IoT OS" times, each followed by lap(), on the first back
 * end. scenarios/psa/costs.yaml holds the stopwatch. */
#include "guest/psa/driver.h"
#include "guest/psa/puf.h"

#define HMAC PSA_ALG_HMAC(PSA_ALG_SHA_256)
#define ECDSA PSA_ALG_ECDSA(PSA_ALG_SHA_256)

static const PufConfig config = {.defences = PUF_PAPER};
static const uint8_t secret[32] = "thirty-two bytes of a demo's key";
static const uint8_t message[127] = "A reading from a sensor";

/* From psa/whole.ld. */
extern const uint8_t psa_layer_start[], psa_layer_end[];

uint32_t layer_bytes;
volatile psa_status_t failure;

void lap(psa_status_t status);

__attribute__((noinline)) void lap(psa_status_t status)
{
    failure = failure ? failure : status;
}

void before_startup(void)
{
    puf_init(&config);
}

static psa_key_attributes_t attributes_for(psa_key_type_t type, psa_key_usage_t usage,
                                           psa_algorithm_t alg)
{
    return (psa_key_attributes_t){.lifetime = psa_back_ends[0].location << 8,
                                  .usage = usage,
                                  .alg = alg,
                                  .type = type,
                                  .bits = PSA_KEY_TYPE_IS_KEY_PAIR(type) ? 256 : 0};
}

int main(void)
{
    const psa_key_attributes_t hmac =
        attributes_for(PSA_KEY_TYPE_HMAC, PSA_KEY_USAGE_SIGN_MESSAGE, HMAC);
    const psa_key_attributes_t aes =
        attributes_for(PSA_KEY_TYPE_AES, PSA_KEY_USAGE_ENCRYPT, PSA_ALG_CBC_NO_PADDING);
    const psa_key_attributes_t pair = attributes_for(
        PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1), PSA_KEY_USAGE_SIGN_HASH, ECDSA);
    const psa_key_attributes_t public = attributes_for(
        PSA_KEY_TYPE_ECC_PUBLIC_KEY(PSA_ECC_FAMILY_SECP_R1), PSA_KEY_USAGE_VERIFY_HASH, ECDSA);
    uint8_t hash[PSA_HASH_MAX_SIZE];
    uint8_t point[PSA_EXPORT_PUBLIC_KEY_MAX_SIZE];
    uint8_t out[PSA_SIGNATURE_MAX_SIZE];
    psa_key_id_t keys[4];
    size_t size = 0;

    layer_bytes = (uintptr_t)psa_layer_end - (uintptr_t)psa_layer_start;
    psa_puf_start(&config);
    failure = psa_crypto_init();
    lap(psa_hash_compute(PSA_ALG_SHA_256, message, sizeof message, hash, sizeof hash, &size));
    lap(psa_generate_random(out, 16));
    lap(psa_generate_random(out, 32));
    lap(psa_import_key(&hmac, secret, 32, &keys[0]));
    lap(psa_mac_compute(keys[0], HMAC, message, 32, out, sizeof out, &size));
    lap(psa_import_key(&aes, secret, 16, &keys[1]));
    lap(psa_cipher_encrypt(keys[1], PSA_ALG_CBC_NO_PADDING, message, 32, out, sizeof out, &size));
    lap(psa_generate_key(&pair, &keys[2]));
    lap(psa_sign_hash(keys[2], ECDSA, hash, sizeof hash, out, sizeof out, &size));
    lap(psa_export_public_key(keys[2], point, sizeof point, &size));
    lap(psa_import_key(&public, point, sizeof point, &keys[3]));
    lap(psa_verify_hash(keys[3], ECDSA, hash, sizeof hash, out, sizeof out));
    lap(PSA_SUCCESS);
    return 0;
}
