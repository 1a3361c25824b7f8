/* For --option atecc=riot,riot@0x66. */
#include "guest/psa/driver.h"

enum { FIRST_VENDOR_LOCATION = 0x800000 };

static PsaAtecc chips[] = {PSA_ATECC_AS_RIOT(0x60), PSA_ATECC_AS_RIOT(0x66)};

const PsaBackEnd psa_back_ends[] = {
    {PSA_KEY_LOCATION_LOCAL_STORAGE, &psa_software_driver, NULL},
    {PSA_KEY_LOCATION_PRIMARY_SECURE_ELEMENT, &psa_atecc_driver, &chips[0]},
    {FIRST_VENDOR_LOCATION, &psa_atecc_driver, &chips[1]},
    {0},
};
