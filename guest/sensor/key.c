/* The PUF enrols itself at its first cold boot. An attacker who makes it do so again gets only an
 * identity that nobody trusts. */
#include "guest/psa/puf.h"
#include "guest/sensor/sensor.h"

enum { KEY_BITS = 256, STORED_KEY = 1 };

/* The chip makes its key once. The PUF's key guards the record of which slot has it. */
static psa_status_t open_in_secure_element(psa_key_attributes_t *attributes, psa_key_id_t *key)
{
    psa_status_t status = PSA_SUCCESS;

    psa_set_key_lifetime(attributes,
                         PSA_KEY_LIFETIME_FROM_PERSISTENCE_AND_LOCATION(
                             PSA_KEY_PERSISTENCE_DEFAULT, PSA_KEY_LOCATION_PRIMARY_SECURE_ELEMENT));
    psa_set_key_id(attributes, STORED_KEY);
    status = psa_generate_key(attributes, key);
    *key = STORED_KEY;
    return status == PSA_ERROR_ALREADY_EXISTS ? PSA_SUCCESS : status;
}

const char *sensor_open_key(psa_algorithm_t algorithm, psa_key_id_t *key)
{
    psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
    psa_status_t status = PSA_SUCCESS;

    psa_set_key_type(&attributes, PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
    psa_set_key_bits(&attributes, KEY_BITS);
    psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_SIGN_MESSAGE);
    psa_set_key_algorithm(&attributes, algorithm);
    if (puf_status.key == PUF_NOT_ENROLLED) {
        puf_enrol(&sensor_config.puf, NULL);
    }
    psa_puf_start(&sensor_config.puf);
    if (puf_status.freshness != PUF_FRESH) {
        return "not a cold boot";
    }
    status = psa_crypto_init();
    if (status == PSA_SUCCESS) {
        status = sensor_config.uses_secure_element
                     ? open_in_secure_element(&attributes, key)
                     : psa_derive_device_key(&attributes, "sensor", key);
    }
    return status == PSA_SUCCESS ? NULL : "no key";
}
