/* ST L3G4200D gyroscope. Figures are the datasheet's. */
#include "machines/parts/sensor_chip.h"

enum { WHO_AM_I = 0x0f, CTRL1 = 0x20, CTRL2, CTRL3, CTRL4, CTRL5, REFERENCE, OUT_TEMP, STATUS };
enum {
    OUT_X_L = 0x28,
    OUT_Z_H = 0x2d,
    FIFO_CTRL,
    FIFO_SRC,
    INT1_CFG,
    INT1_SRC,
    INT1_DURATION = 0x38
};
enum { CTRL1_AXES = 7, CTRL1_ACTIVE = 8, CTRL3_SHOWS_READY = 8, CTRL4_BIG_ENDIAN = 0x40 };
enum { CTRL5_FILTERS_OR_FIFO = 0x5f, CTRL5_BOOT = 0x80 };
enum { CELSIUS_AT_ZERO = 25 }; /* assumed: the datasheet gives only the slope */

static VTime period(const uint8_t *registers)
{
    return registers[CTRL1] & CTRL1_ACTIVE && registers[CTRL1] & CTRL1_AXES
               ? vtime_period(100U << (registers[CTRL1] >> 6))
               : 0;
}

static void sample(Device *dev, uint8_t *registers)
{
    static const double dps_per_count[] = {8.75e-3, 17.5e-3, 70e-3, 70e-3};

    for (uint32_t axis = 0; axis < 3; axis++) {
        const double counts = sensor_value(dev, axis) / dps_per_count[registers[CTRL4] >> 4 & 3];

        sensor_put(&registers[OUT_X_L + 2 * axis], sensor_counts(counts, 16), 2,
                   registers[CTRL4] & CTRL4_BIG_ENDIAN);
    }
    sensor_put(&registers[OUT_TEMP], sensor_counts(CELSIUS_AT_ZERO - device_celsius(dev), 8), 1,
               false);
}

static bool shows_ready(const uint8_t *registers)
{
    return registers[CTRL3] & CTRL3_SHOWS_READY;
}

static void written(Device *dev, uint8_t *registers)
{
    registers[CTRL5] &= (uint8_t)~CTRL5_BOOT;
    if (registers[CTRL5] & CTRL5_FILTERS_OR_FIFO) {
        device_not_modelled(dev, "its filters and FIFO");
    }
}

static const SensorModel model = {
    .initial = {[WHO_AM_I] = 0xd3, [CTRL1] = CTRL1_AXES, [FIFO_SRC] = 0x20},
    .writable = REGISTERS_FROM(CTRL1, CTRL5),
    .unmodelled = REGISTERS_FROM(REFERENCE, REFERENCE) | REGISTERS_FROM(FIFO_CTRL, FIFO_CTRL) |
                  REGISTERS_FROM(INT1_CFG, INT1_CFG) | REGISTERS_FROM(INT1_SRC + 1, INT1_DURATION),
    .status = STATUS,
    .status_bits = 15,
    .last_output = OUT_Z_H,
    .period = period,
    .sample = sample,
    .shows_ready = shows_ready,
    .written = written,
};

static const DeviceType l3g4200d = {
    SENSOR_DEVICE,
    .summary = "rotation, in each range and rate, with its data-ready pin",
    .not_modelled = "filters, FIFO, threshold interrupts",
};

const PartType l3g4200d_types[] = {
    {"l3g4200d", &l3g4200d, &model, PART_ON_I2C, .address = 0x68, .least_address = 0x68,
     .most_address = 0x69, .pins = sensor_ready_pin,
     SENSES("rotation", SENSED_ROTATION, "0dps", "0dps", "0dps")},
    {0},
};
