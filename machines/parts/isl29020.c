/* Intersil ISL29020 light sensor. Figures are the datasheet's. */
#include "machines/parts/sensor_chip.h"

enum { COMMAND, DATA_LOW, DATA_HIGH };
enum { ENABLE = 0x80, CONTINUOUS = 0x40, INFRARED = 0x20, EXTERNAL_TIMING = 0x10 };

#define TIME_FOR_16_BITS (100 * VTIME_MS)

static uint32_t resolution(const uint8_t *registers)
{
    return 16 - 4 * (registers[COMMAND] >> 2 & 3U);
}

static VTime period(const uint8_t *registers)
{
    return registers[COMMAND] & ENABLE ? TIME_FOR_16_BITS >> (16 - resolution(registers)) : 0;
}

static void sample(Device *dev, uint8_t *registers)
{
    const uint32_t range_lx = 1000U << 2 * (registers[COMMAND] & 3);
    const uint32_t bits = resolution(registers);

    sensor_put(&registers[DATA_LOW],
               sensor_counts(sensor_value(dev, 0) / range_lx * BIT(bits), bits + 1), 2, false);
    registers[COMMAND] &= registers[COMMAND] & CONTINUOUS ? 0xff : (uint8_t)~ENABLE;
}

static void written(Device *dev, uint8_t *registers)
{
    if (registers[COMMAND] & (INFRARED | EXTERNAL_TIMING)) {
        device_not_modelled(dev, "infrared and external timing");
    }
}

static const SensorModel model = {
    .writable = BIT(COMMAND),
    .always_advances = true,
    .wraps_after = DATA_HIGH,
    .last_output = DATA_HIGH,
    .period = period,
    .sample = sample,
    .written = written,
};

static const DeviceType isl29020 = {
    SENSOR_DEVICE,
    .summary = "light, in each range and resolution",
    .not_modelled = "infrared, external timing",
};

/* Assumed: it is in a lit room. */
const PartType isl29020_types[] = {
    {"isl29020", &isl29020, &model, PART_ON_I2C, .address = 0x44, .least_address = 0x44,
     .most_address = 0x45, SENSES("light", SENSED_LIGHT, "300lx")},
    {0},
};
