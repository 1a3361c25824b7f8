/* The usual mistakes, for teaching: nonces that are only as fresh as RAM, and a number that is
 * erased before it is written. */
#include "guest/sensor/sensor.h"

const SensorConfig sensor_config = {
    .period_ms = 5000,
    .stores_naively = true,
    .puf = {.offset_bytes = 24, .repetitions = 5},
};
const SensorKit sensor_kit = {0};
