#include "guest/sensor/sensor.h"

const SensorConfig sensor_config = {
    .period_ms = 5000,
    .uses_secure_element = true,
    .puf = {PUF_HARDENED, .offset_bytes = 24, .repetitions = 5, .coldest_celsius = -45,
            .hottest_celsius = 90, .least_mv = 2700},
};
const SensorKit sensor_kit = {0};
