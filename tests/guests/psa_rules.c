/* Policies, key slots and what each back end turns down. */
#include "tests/guests/psa_checks.h"

#define KEY "000102030405060708090a0b0c0d0e0f"

static uint8_t buffer[80];
static size_t size;

static psa_status_t mac_with(psa_key_id_t key, psa_algorithm_t alg)
{
    return psa_mac_compute(key, alg, buffer, 1, buffer, sizeof buffer, &size);
}

static void check_policies(psa_key_location_t location)
{
    const psa_algorithm_t at_least_16 = PSA_ALG_AT_LEAST_THIS_LENGTH_MAC(HMAC, 16);
    const psa_key_attributes_t signer =
        attributes_for(location, PAIR, PSA_KEY_USAGE_SIGN_MESSAGE, PSA_ALG_ECDSA(PSA_ALG_ANY_HASH));
    psa_key_id_t key =
        import(location, PSA_KEY_TYPE_HMAC, PSA_KEY_USAGE_SIGN_MESSAGE, at_least_16, KEY);

    CHECK_OK(mac_with(key, PSA_ALG_TRUNCATED_MAC(HMAC, 20)));
    CHECK(mac_with(key, PSA_ALG_TRUNCATED_MAC(HMAC, 15)) == PSA_ERROR_NOT_PERMITTED);
    CHECK(mac_with(key, at_least_16) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(psa_mac_verify(key, HMAC, buffer, 1, buffer, 32) == PSA_ERROR_NOT_PERMITTED);
    CHECK(psa_export_key(key, buffer, sizeof buffer, &size) == PSA_ERROR_NOT_PERMITTED);
    CHECK(psa_copy_key(key, &signer, &(psa_key_id_t){0}) == PSA_ERROR_NOT_PERMITTED);
    CHECK_OK(psa_destroy_key(key));
    CHECK(mac_with(key, HMAC) == PSA_ERROR_INVALID_HANDLE);

    key = import(location, PSA_KEY_TYPE_AES, PSA_KEY_USAGE_DECRYPT | PSA_KEY_USAGE_EXPORT,
                 PSA_ALG_CTR, KEY);
    CHECK(psa_cipher_encrypt(key, PSA_ALG_CTR, buffer, 16, buffer, 32, &size) ==
          PSA_ERROR_NOT_PERMITTED);
    CHECK(psa_cipher_decrypt(key, PSA_ALG_ECB_NO_PADDING, buffer, 16, buffer, 32, &size) ==
          PSA_ERROR_NOT_PERMITTED);
    CHECK(psa_export_key(key, buffer, sizeof buffer, &size) ==
          (location ? PSA_ERROR_NOT_SUPPORTED : PSA_SUCCESS));
    CHECK_OK(psa_destroy_key(key));

    CHECK_OK(psa_generate_key(&signer, &key));
    CHECK_OK(psa_sign_message(key, ECDSA, buffer, 1, buffer, sizeof buffer, &size));
    CHECK(psa_sign_hash(key, ECDSA, buffer, 32, buffer, sizeof buffer, &size) ==
          PSA_ERROR_NOT_PERMITTED);
    CHECK(psa_sign_message(key, PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256), buffer, 1, buffer,
                           sizeof buffer, &size) == PSA_ERROR_NOT_PERMITTED);
    CHECK_OK(psa_destroy_key(key));
}

/* Each key must still be its own when all slots are full. */
static void check_running_out(psa_key_location_t location)
{
    const psa_key_attributes_t attributes =
        attributes_for(location, PSA_KEY_TYPE_HMAC, SIGNS_AND_VERIFIES, HMAC);
    const size_t room = location ? 2 : 4;
    psa_key_id_t keys[5];
    uint8_t macs[4][PSA_MAC_MAX_SIZE];

    for (uint8_t i = 0; i < room; i++) {
        CHECK_OK(psa_import_key(&attributes, &(uint8_t){(uint8_t)(i + 1)}, 1, &keys[i]));
        CHECK_OK(psa_mac_compute(keys[i], HMAC, NULL, 0, macs[i], PSA_MAC_MAX_SIZE, &size));
    }
    CHECK(psa_import_key(&attributes, buffer, 1, &keys[room]) ==
          (location ? PSA_ERROR_INSUFFICIENT_STORAGE : PSA_ERROR_INSUFFICIENT_MEMORY));
    for (size_t i = 0; i < room; i++) {
        CHECK_OK(psa_mac_verify(keys[i], HMAC, NULL, 0, macs[i], PSA_MAC_MAX_SIZE));
        CHECK(psa_mac_verify(keys[i], HMAC, NULL, 0, macs[(i + 1) % room], PSA_MAC_MAX_SIZE) ==
              PSA_ERROR_INVALID_SIGNATURE);
        CHECK_OK(psa_destroy_key(keys[i]));
    }
}

static void check_operations(psa_key_location_t location)
{
    const psa_key_id_t key = import(location, PSA_KEY_TYPE_HMAC, SIGNS_AND_VERIFIES, HMAC, KEY);
    psa_mac_operation_t first = PSA_MAC_OPERATION_INIT;
    psa_mac_operation_t second = PSA_MAC_OPERATION_INIT;

    CHECK_OK(psa_mac_sign_setup(&first, key, HMAC));
    CHECK_OK(psa_mac_sign_setup(&second, key, HMAC));
    CHECK(psa_mac_update(&first, buffer, 1) == (location ? PSA_ERROR_BAD_STATE : PSA_SUCCESS));
    CHECK_OK(psa_mac_update(&second, buffer, sizeof buffer));
    CHECK_OK(psa_destroy_key(key));
    CHECK(psa_mac_sign_finish(&second, buffer, sizeof buffer, &size) == PSA_ERROR_INVALID_HANDLE);
}

static psa_status_t try_import(psa_key_location_t location, psa_key_type_t type, uint8_t byte,
                               size_t length)
{
    const psa_key_attributes_t attributes = attributes_for(location, type, 0, PSA_ALG_NONE);
    psa_key_id_t key = PSA_KEY_ID_NULL;
    psa_status_t status = PSA_SUCCESS;

    for (size_t i = 0; i < length; i++) {
        buffer[i] = byte;
    }
    status = psa_import_key(&attributes, buffer, length, &key);
    psa_destroy_key(key);
    return status;
}

static void check_imports(psa_key_location_t location)
{
    CHECK(try_import(location, PSA_KEY_TYPE_AES, 1, 17) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(try_import(location, PSA_KEY_TYPE_AES, 1, 32) ==
          (location ? PSA_ERROR_NOT_SUPPORTED : PSA_SUCCESS));
    CHECK(try_import(location, PAIR, 1, 32) == (location ? PSA_ERROR_NOT_SUPPORTED : PSA_SUCCESS));
    CHECK(try_import(location, PUBLIC, 2, 65) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(try_import(7, PSA_KEY_TYPE_AES, 1, 16) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(try_import(0, PAIR, 0, 32) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(try_import(0, PAIR, 0xff, 32) == PSA_ERROR_INVALID_ARGUMENT);
    CHECK(try_import(0, PUBLIC, 4, 65) == PSA_ERROR_INVALID_ARGUMENT);
}

void check_rules(psa_key_location_t location)
{
    check_policies(location);
    check_running_out(location);
    check_operations(location);
    check_imports(location);
}
