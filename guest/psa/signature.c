/* ECDSA on P-256, of SHA-256 hashes. */
#include "guest/psa/layer.h"

static psa_status_t find(psa_key_id_t id, psa_key_usage_t usage, psa_algorithm_t alg,
                         size_t hash_length, PsaKey **key)
{
    const bool signs = usage & (PSA_KEY_USAGE_SIGN_HASH | PSA_KEY_USAGE_SIGN_MESSAGE);
    const bool is_of_hash = usage & (PSA_KEY_USAGE_SIGN_HASH | PSA_KEY_USAGE_VERIFY_HASH);
    const psa_algorithm_t hash = PSA_ALG_GET_HASH(alg);
    const psa_status_t status = psa_use_key(id, usage, alg, key);

    if (status) {
        return status;
    }
    if (!PSA_ALG_IS_SIGN(alg) || hash == PSA_ALG_ANY_HASH || (!hash && !is_of_hash) ||
        (signs && (*key)->attributes.type != P256_KEY_PAIR)) {
        return PSA_ERROR_INVALID_ARGUMENT;
    }
    if (!PSA_ALG_IS_ECDSA(alg) || (hash != PSA_ALG_SHA_256 && alg != PSA_ALG_ECDSA_ANY) ||
        !PSA_KEY_TYPE_IS_ECC((*key)->attributes.type)) {
        return PSA_ERROR_NOT_SUPPORTED;
    }
    return hash_length == SHA256_SIZE ? PSA_SUCCESS
           : hash                     ? PSA_ERROR_INVALID_ARGUMENT
                                      : PSA_ERROR_NOT_SUPPORTED;
}

static psa_status_t sign(psa_key_id_t id, psa_key_usage_t usage, psa_algorithm_t alg,
                         const uint8_t *hash, size_t hash_length, uint8_t *signature, size_t room,
                         size_t *length)
{
    PsaKey *key = NULL;
    psa_status_t status = find(id, usage, alg, hash_length, &key);
    const PsaBackEnd *back_end = status ? NULL : PSA_BACK_END(key, sign);

    if (!status) {
        status = !back_end ? PSA_ERROR_NOT_SUPPORTED
                 : room < PSA_SIGNATURE_MAX_SIZE
                     ? PSA_ERROR_BUFFER_TOO_SMALL
                     : back_end->driver->sign(back_end->device, key, alg, hash, signature);
    }
    *length = status ? 0 : PSA_SIGNATURE_MAX_SIZE;
    return status;
}

static psa_status_t verify(psa_key_id_t id, psa_key_usage_t usage, psa_algorithm_t alg,
                           const uint8_t *hash, size_t hash_length, const uint8_t *signature,
                           size_t length)
{
    PsaKey *key = NULL;
    const psa_status_t status = find(id, usage, alg, hash_length, &key);
    const PsaBackEnd *back_end = status ? NULL : PSA_BACK_END(key, verify);

    if (!back_end) {
        return status ? status : PSA_ERROR_NOT_SUPPORTED;
    }
    return length == PSA_SIGNATURE_MAX_SIZE
               ? back_end->driver->verify(back_end->device, key, hash, signature)
               : PSA_ERROR_INVALID_SIGNATURE;
}

psa_status_t psa_sign_hash(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *hash,
                           size_t hash_length, uint8_t *signature, size_t room, size_t *length)
{
    return sign(key, PSA_KEY_USAGE_SIGN_HASH, alg, hash, hash_length, signature, room, length);
}

psa_status_t psa_verify_hash(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *hash,
                             size_t hash_length, const uint8_t *signature, size_t length)
{
    return verify(key, PSA_KEY_USAGE_VERIFY_HASH, alg, hash, hash_length, signature, length);
}

psa_status_t psa_sign_message(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *input,
                              size_t input_length, uint8_t *signature, size_t room, size_t *length)
{
    uint8_t hash[SHA256_SIZE];
    const psa_status_t status =
        psa_hash_compute(PSA_ALG_SHA_256, input, input_length, hash, sizeof hash, length);

    return status ? status
                  : sign(key, PSA_KEY_USAGE_SIGN_MESSAGE, alg, hash, sizeof hash, signature, room,
                         length);
}

psa_status_t psa_verify_message(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *input,
                                size_t input_length, const uint8_t *signature, size_t length)
{
    uint8_t hash[SHA256_SIZE];
    size_t size = 0;
    const psa_status_t status =
        psa_hash_compute(PSA_ALG_SHA_256, input, input_length, hash, sizeof hash, &size);

    return status ? status
                  : verify(key, PSA_KEY_USAGE_VERIFY_MESSAGE, alg, hash, size, signature, length);
}
