/* ST LSM303DLHC: an accelerometer and a magnetometer, each with an address of its own. Figures are
 * the datasheet's. */
#include <math.h>

#include "machines/parts/sensor_chip.h"

enum { WHO_AM_I = 0x0f, CTRL1 = 0x20, CTRL2, CTRL3, CTRL4, CTRL5, CTRL6, REFERENCE, STATUS };
enum { OUT_X_L = 0x28, OUT_Z_H = 0x2d, FIFO_CTRL, FIFO_SRC, INT1_CFG, TIME_WINDOW = 0x3d };
enum { CTRL1_AXES = 7, CTRL1_LOW_POWER = 8, CTRL3_SHOWS_READY = 0x10, CTRL4_BIG_ENDIAN = 0x40 };
enum { CTRL2_FILTERS_DATA = 8, CTRL5_FIFO = 0x40, CTRL5_BOOT = 0x80 };

static VTime acceleration_period(const uint8_t *registers)
{
    static const uint32_t hertz[16] = {0, 1, 10, 25, 50, 100, 200, 400, 1620, 1344};
    const uint32_t rate = registers[CTRL1] >> 4;

    return vtime_period(rate == 9 && registers[CTRL1] & CTRL1_LOW_POWER ? 5376 : hertz[rate]);
}

static void sample_acceleration(Device *dev, uint8_t *registers)
{
    static const double g_per_count[] = {1e-3, 2e-3, 4e-3, 12e-3};

    for (uint32_t axis = 0; axis < 3; axis++) {
        const double counts = sensor_value(dev, axis) / g_per_count[registers[CTRL4] >> 4 & 3];

        sensor_put(&registers[OUT_X_L + 2 * axis], sensor_counts(counts, 12) * 16, 2,
                   registers[CTRL4] & CTRL4_BIG_ENDIAN);
    }
}

static bool acceleration_shows_ready(const uint8_t *registers)
{
    return registers[CTRL3] & CTRL3_SHOWS_READY;
}

static void acceleration_written(Device *dev, uint8_t *registers)
{
    registers[CTRL5] &= (uint8_t)~CTRL5_BOOT;
    if (registers[CTRL2] & CTRL2_FILTERS_DATA || registers[CTRL5] & CTRL5_FIFO) {
        device_not_modelled(dev, "its filter and FIFO");
    }
}

static const SensorModel accelerometer = {
    .initial = {[WHO_AM_I] = 0x33, [CTRL1] = CTRL1_AXES, [FIFO_SRC] = 0x20},
    .writable = REGISTERS_FROM(CTRL1, CTRL6),
    .unmodelled = REGISTERS_FROM(REFERENCE, REFERENCE) | REGISTERS_FROM(FIFO_CTRL, FIFO_CTRL) |
                  REGISTERS_FROM(INT1_CFG, TIME_WINDOW),
    .status = STATUS,
    .status_bits = 15,
    .last_output = OUT_Z_H,
    .period = acceleration_period,
    .sample = sample_acceleration,
    .shows_ready = acceleration_shows_ready,
    .written = acceleration_written,
};

static const DeviceType lsm303dlhc_accelerometer = {
    SENSOR_DEVICE,
    .summary = "acceleration, in each range and rate, with its data-ready pin",
    .not_modelled = "filters, FIFO, threshold and click interrupts",
};

enum { CRA, CRB, MODE, OUT_X_H, OUT_Y_L = 0x08, SR, IRA, IRB, IRC, TEMP_OUT_H = 0x31 };
enum { CRA_TEMPERATURE = 0x80, MODE_SINGLE = 1, MODE_ASLEEP = 2, OVERFLOWED = -4096 };
enum { COUNTS_PER_KELVIN = 8 }; /* from 0 C, which is assumed: the datasheet gives only the slope */

static VTime field_period(const uint8_t *registers)
{
    static const uint32_t centihertz[] = {75, 150, 300, 750, 1500, 3000, 7500, 22000};
    const uint32_t rate = registers[MODE] & MODE_SINGLE ? 7 : registers[CRA] >> 2 & 7;

    return registers[MODE] & MODE_ASLEEP ? 0 : 100 * vtime_period(centihertz[rate]);
}

static void sample_field(Device *dev, uint8_t *registers)
{
    static const uint32_t counts_per_gauss[][2] = {
        {1100, 980}, {1100, 980}, {855, 760}, {670, 600},
        {450, 400},  {400, 355},  {330, 295}, {230, 205},
    };
    static const uint32_t order[] = {0, 2, 1};

    for (uint32_t i = 0; i < 3; i++) {
        const double counts =
            sensor_value(dev, order[i]) * counts_per_gauss[registers[CRB] >> 5][order[i] == 2];

        sensor_put(&registers[OUT_X_H + 2 * i],
                   fabs(counts) < 2048 ? sensor_counts(counts, 12) : OVERFLOWED, 2, true);
    }
    if (registers[CRA] & CRA_TEMPERATURE) {
        sensor_put(&registers[TEMP_OUT_H],
                   sensor_counts(device_celsius(dev) * COUNTS_PER_KELVIN, 12) * 16, 2, true);
    }
    registers[MODE] |= registers[MODE] & MODE_SINGLE ? MODE_ASLEEP : 0;
}

static bool field_shows_ready(G_GNUC_UNUSED const uint8_t *registers)
{
    return true;
}

static const SensorModel magnetometer = {
    .initial = {[CRA] = 0x10, [CRB] = 0x20, [MODE] = 3, [IRA] = 'H', [IRB] = '4', [IRC] = '3'},
    .writable = REGISTERS_FROM(CRA, MODE),
    .always_advances = true,
    .wraps_after = OUT_Y_L,
    .wraps_to = OUT_X_H,
    .status = SR,
    .status_bits = 1,
    .last_output = OUT_Y_L,
    .period = field_period,
    .sample = sample_field,
    .shows_ready = field_shows_ready,
};

static const DeviceType lsm303dlhc_magnetometer = {
    SENSOR_DEVICE,
    .summary = "magnetic field and temperature, in each range and rate, with its data-ready pin",
    .not_modelled = "locking a sample while it is read",
};

/* Assumed: it lies flat, in the Earth's field. */
const PartType lsm303dlhc_types[] = {
    {"lsm303dlhc_accelerometer", &lsm303dlhc_accelerometer, &accelerometer, PART_ON_I2C,
     .address = 0x19, .least_address = 0x19, .most_address = 0x19, .pins = sensor_ready_pin,
     SENSES("acceleration", SENSED_ACCELERATION, "0g", "0g", "1g")},
    {"lsm303dlhc_magnetometer", &lsm303dlhc_magnetometer, &magnetometer, PART_ON_I2C,
     .address = 0x1e, .least_address = 0x1e, .most_address = 0x1e, .pins = sensor_ready_pin,
     SENSES("magnetic_field", SENSED_MAGNETIC_FIELD, "20uT", "0uT", "-42uT")},
    {0},
};
