/* HMAC-SHA256, whole or truncated. */
#include "guest/psa/layer.h"

enum { SHORTEST_MAC = 4 };

psa_status_t psa_mac_abort(psa_mac_operation_t *operation)
{
    bytes_clear(operation, sizeof *operation);
    return PSA_SUCCESS;
}

/* An operation has only the key's id, so destroying the key ends it. */
static psa_status_t find(const psa_mac_operation_t *operation, PsaKey **key,
                         const PsaBackEnd **back_end)
{
    const psa_status_t status = operation->alg
                                    ? psa_use_key(operation->key,
                                                  operation->verifies ? PSA_KEY_USAGE_VERIFY_MESSAGE
                                                                      : PSA_KEY_USAGE_SIGN_MESSAGE,
                                                  operation->alg, key)
                                    : PSA_ERROR_BAD_STATE;

    if (status) {
        return status;
    }
    *back_end = PSA_BACK_END(*key, hmac_start);
    return *back_end ? PSA_SUCCESS : PSA_ERROR_NOT_SUPPORTED;
}

static psa_status_t check_algorithm(psa_algorithm_t alg, uint32_t type)
{
    const size_t length = PSA_MAC_LENGTH(type, 0, alg);

    if (!PSA_ALG_IS_MAC(alg) || alg == PSA_ALG_AT_LEAST_THIS_LENGTH_MAC(alg, length) ||
        type != (PSA_ALG_IS_HMAC(alg) ? PSA_KEY_TYPE_HMAC : PSA_KEY_TYPE_AES)) {
        return PSA_ERROR_INVALID_ARGUMENT;
    }
    if (!PSA_ALG_IS_HMAC(alg) || PSA_ALG_GET_HASH(alg) != PSA_ALG_SHA_256 ||
        length < SHORTEST_MAC) {
        return PSA_ERROR_NOT_SUPPORTED;
    }
    return length > SHA256_SIZE ? PSA_ERROR_INVALID_ARGUMENT : PSA_SUCCESS;
}

static psa_status_t set_up(psa_mac_operation_t *operation, psa_key_id_t id, psa_algorithm_t alg,
                           bool verifies)
{
    const PsaBackEnd *back_end = NULL;
    PsaKey *key = NULL;
    psa_status_t status = PSA_ERROR_INVALID_ARGUMENT;

    if (operation->alg) {
        return PSA_ERROR_BAD_STATE;
    }
    operation->alg = alg;
    operation->key = id;
    operation->verifies = verifies;
    status = alg ? find(operation, &key, &back_end) : status;
    status = status ? status : check_algorithm(alg, key->attributes.type);
    status =
        status ? status : back_end->driver->hmac_start(back_end->device, key, &operation->state);
    if (status) {
        psa_mac_abort(operation);
    }
    return status;
}

psa_status_t psa_mac_sign_setup(psa_mac_operation_t *operation, psa_key_id_t key,
                                psa_algorithm_t alg)
{
    return set_up(operation, key, alg, false);
}

psa_status_t psa_mac_verify_setup(psa_mac_operation_t *operation, psa_key_id_t key,
                                  psa_algorithm_t alg)
{
    return set_up(operation, key, alg, true);
}

psa_status_t psa_mac_update(psa_mac_operation_t *operation, const uint8_t *input, size_t length)
{
    const PsaBackEnd *back_end = NULL;
    PsaKey *key = NULL;
    psa_status_t status = find(operation, &key, &back_end);

    status = status
                 ? status
                 : back_end->driver->hmac_add(back_end->device, &operation->state, input, length);
    if (status) {
        psa_mac_abort(operation);
    }
    return status;
}

static psa_status_t finish(psa_mac_operation_t *operation, bool verifies, uint8_t *mac,
                           size_t *length)
{
    const PsaBackEnd *back_end = NULL;
    PsaKey *key = NULL;
    psa_status_t status =
        operation->verifies == verifies ? find(operation, &key, &back_end) : PSA_ERROR_BAD_STATE;

    status = status ? status
                    : back_end->driver->hmac_finish(back_end->device, key, &operation->state, mac);
    *length = status ? 0 : PSA_MAC_LENGTH(0, 0, operation->alg);
    psa_mac_abort(operation);
    return status;
}

psa_status_t psa_mac_sign_finish(psa_mac_operation_t *operation, uint8_t *mac, size_t room,
                                 size_t *length)
{
    uint8_t whole[SHA256_SIZE];
    psa_status_t status = finish(operation, false, whole, length);

    if (*length > room) {
        status = PSA_ERROR_BUFFER_TOO_SMALL;
        *length = 0;
    }
    bytes_copy(mac, whole, *length);
    bytes_clear(whole, sizeof whole);
    return status;
}

psa_status_t psa_mac_verify_finish(psa_mac_operation_t *operation, const uint8_t *mac,
                                   size_t length)
{
    uint8_t whole[SHA256_SIZE];
    size_t size = 0;
    psa_status_t status = finish(operation, true, whole, &size);

    if (!status && (length != size || !bytes_equal(mac, whole, size))) {
        status = PSA_ERROR_INVALID_SIGNATURE;
    }
    bytes_clear(whole, sizeof whole);
    return status;
}

static psa_status_t take_all(psa_mac_operation_t *operation, psa_key_id_t key, psa_algorithm_t alg,
                             bool verifies, const uint8_t *input, size_t length)
{
    psa_status_t status = PSA_SUCCESS;

    operation->alg = PSA_ALG_NONE;
    status = set_up(operation, key, alg, verifies);
    return status ? status : psa_mac_update(operation, input, length);
}

psa_status_t psa_mac_compute(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *input,
                             size_t input_length, uint8_t *mac, size_t room, size_t *length)
{
    psa_mac_operation_t operation;
    const psa_status_t status = take_all(&operation, key, alg, false, input, input_length);

    *length = 0;
    return status ? status : psa_mac_sign_finish(&operation, mac, room, length);
}

psa_status_t psa_mac_verify(psa_key_id_t key, psa_algorithm_t alg, const uint8_t *input,
                            size_t input_length, const uint8_t *mac, size_t length)
{
    psa_mac_operation_t operation;
    const psa_status_t status = take_all(&operation, key, alg, true, input, input_length);

    return status ? status : psa_mac_verify_finish(&operation, mac, length);
}
