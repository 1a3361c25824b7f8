/* For --option atecc=riot. */
#include "guest/psa/driver.h"

static PsaAtecc chip = PSA_ATECC_AS_RIOT(0x60);

const PsaBackEnd psa_back_ends[] = {
    {PSA_KEY_LOCATION_PRIMARY_SECURE_ELEMENT, &psa_atecc_driver, &chip},
    {0},
};
