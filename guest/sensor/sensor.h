/* A sensor that signs its readings. Its builds differ only in what is declared here. */
#ifndef GUEST_SENSOR_SENSOR_H
#define GUEST_SENSOR_SENSOR_H

#include "guest/psa/crypto.h"
#include "guest/puf/puf.h"

enum { SENSOR_KEY_BYTES = 64, SENSOR_MOST_IN_KIT = 4 };

/* A factory, or a scenario, can change these in flash. */
typedef struct {
    uint32_t period_ms;
    uint32_t has_deterministic_nonces;
    uint32_t stores_naively;
    uint32_t uses_secure_element;
    PufConfig puf;
} SensorConfig;

/* The public keys of a group, this sensor's among them. */
typedef struct {
    uint32_t members;
    uint8_t keys[SENSOR_MOST_IN_KIT][SENSOR_KEY_BYTES];
} SensorKit;

extern const SensorConfig sensor_config;
extern const SensorKit sensor_kit;

/* A P-256 key that signs with that algorithm. Returns what is wrong, or NULL. */
const char *sensor_open_key(psa_algorithm_t algorithm, psa_key_id_t *key);

#endif
