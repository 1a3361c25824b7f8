/* ST LPS331AP pressure sensor. Figures are the datasheet's. */
#include <string.h>

#include "machines/parts/sensor_chip.h"

enum {
    REF_P_XL = 0x08,
    WHO_AM_I = 0x0f,
    RES_CONF = 0x10,
    CTRL1 = 0x20,
    CTRL2 = 0x21,
    CTRL3 = 0x22
};
enum { INT_CFG = 0x23, STATUS = 0x27, PRESS_OUT_XL = 0x28, PRESS_OUT_H = 0x2a, TEMP_OUT_L = 0x2b };
enum { CTRL1_ACTIVE = 0x80, CTRL2_ONE_SHOT = 1, CTRL2_SWRESET = 4, CTRL2_BOOT = 0x80 };
enum { COUNTS_PER_HPA = 4096, COUNTS_PER_KELVIN = 480 };

#define CELSIUS_AT_ZERO 42.5
#define ONE_SHOT_TIME (40 * VTIME_MS) /* assumed: one period of its fastest rate */

static VTime period(const uint8_t *registers)
{
    static const uint32_t decihertz[] = {0, 10, 70, 125, 250, 70, 125, 250};
    const uint32_t rate = decihertz[registers[CTRL1] >> 4 & 7];

    if (!(registers[CTRL1] & CTRL1_ACTIVE)) {
        return 0;
    }
    return rate ? 10 * vtime_period(rate) : registers[CTRL2] & CTRL2_ONE_SHOT ? ONE_SHOT_TIME : 0;
}

static void sample(Device *dev, uint8_t *registers)
{
    const double celsius = device_celsius(dev);

    sensor_put(&registers[PRESS_OUT_XL], sensor_counts(sensor_value(dev, 0) * COUNTS_PER_HPA, 24),
               3, false);
    sensor_put(&registers[TEMP_OUT_L],
               sensor_counts((celsius - CELSIUS_AT_ZERO) * COUNTS_PER_KELVIN, 16), 2, false);
    registers[CTRL2] &= (uint8_t)~CTRL2_ONE_SHOT;
}

static void written(Device *dev, uint8_t *registers)
{
    const SensorModel *model = part_model(dev);

    registers[CTRL2] &= (uint8_t)~CTRL2_BOOT;
    if (registers[CTRL2] & CTRL2_SWRESET) {
        memcpy(registers, model->initial, SENSOR_REGISTERS);
    }
}

static const SensorModel model = {
    .initial = {[WHO_AM_I] = 0xbb, [RES_CONF] = 0x7a},
    .writable = BIT(RES_CONF) | REGISTERS_FROM(CTRL1, CTRL2),
    .unmodelled = REGISTERS_FROM(REF_P_XL, REF_P_XL + 2) | REGISTERS_FROM(CTRL3, INT_CFG) |
                  REGISTERS_FROM(STATUS - 2, STATUS - 1),
    .status = STATUS,
    .status_bits = 3,
    .last_output = PRESS_OUT_H,
    .period = period,
    .sample = sample,
    .written = written,
};

static const DeviceType lps331ap = {
    SENSOR_DEVICE,
    .summary = "pressure and temperature, at each rate or once",
    .not_modelled = "interrupts, reference pressure",
};

const PartType lps331ap_types[] = {
    {"lps331ap", &lps331ap, &model, PART_ON_I2C, .address = 0x5c, .least_address = 0x5c,
     .most_address = 0x5d, SENSES("pressure", SENSED_PRESSURE, "1013.25hPa")},
    {0},
};
