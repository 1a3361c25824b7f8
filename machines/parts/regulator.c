/* A regulator that software can dip, on I2C. It is made up, to stand for the voltage scaling that
 * low-power boards have; every figure is assumed.
 *
 * Writing two bytes, a level and a time, starts a dip. Reading one says whether there has been a
 * dip since the last read. It is fed from before the supply that it makes, so it outlasts its own
 * dips. */
#include "machines/parts/regulator.h"

#include "machines/parts/i2c.h"

enum { MV_PER_COUNT = 20 };
enum { LEVEL, MILLISECONDS, COMMAND_BYTES };

#define EDGE_TIME (10 * VTIME_US)

typedef struct {
    bool is_selected, is_read_from;
    uint8_t command[COMMAND_BYTES];
    uint32_t received;
    bool is_dipping, has_dipped;
    uint32_t usual_mv;
} Regulator;

static void start_dip(Device *dev)
{
    Regulator *regulator = device_state(dev);

    regulator->usual_mv = regulator->is_dipping ? regulator->usual_mv : device_supply_mv(dev);
    regulator->is_dipping = regulator->has_dipped = true;
    /* It cannot go all the way down, which is how it tells a real cut. */
    device_ramp_supply(dev,
                       MIN(MAX(regulator->command[LEVEL], 1U) * MV_PER_COUNT, regulator->usual_mv),
                       EDGE_TIME);
    device_schedule(dev, 0,
                    device_now(dev) + EDGE_TIME + regulator->command[MILLISECONDS] * VTIME_MS);
}

static uint8_t regulator_exchange(Device *dev, uint32_t frame)
{
    Regulator *regulator = device_state(dev);
    const I2cFrame kind = i2c_frame_kind(frame);
    const bool has_dipped = regulator->has_dipped;

    if (kind == I2C_ADDRESS) {
        regulator->is_selected =
            device_option(dev, dev->variant) && (frame & 0xff) >> 1 == REGULATOR_ADDRESS;
        regulator->is_read_from = frame & 1;
        regulator->received = 0;
    } else if (kind == I2C_STOP) {
        if (regulator->is_selected && regulator->received == COMMAND_BYTES) {
            start_dip(dev);
        }
        regulator->is_selected = false;
    } else if (regulator->is_selected && regulator->is_read_from) {
        regulator->has_dipped = regulator->is_dipping;
        return has_dipped;
    } else if (regulator->is_selected) {
        regulator->is_selected = regulator->received < COMMAND_BYTES;
        regulator->command[regulator->received++ % COMMAND_BYTES] = (uint8_t)frame;
    }
    return regulator->is_selected ? I2C_ACK : BUS_QUIET;
}

static void regulator_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    Regulator *regulator = device_state(dev);

    regulator->is_dipping = false;
    device_ramp_supply(dev, regulator->usual_mv, EDGE_TIME);
}

static void regulator_environment(Device *dev)
{
    if (device_supply_mv(dev) == 0) {
        *(Regulator *)device_state(dev) = (Regulator){0};
        device_schedule(dev, 0, VTIME_NEVER);
    }
}

const DeviceType software_regulator = {
    .summary = "made up, and there only with regulator=software: dips the supply on command",
    .state_size = sizeof(Regulator),
    .inputs = REGULATOR_IN_BUS + 1,
    .timers = 1,
    .timer = regulator_timer,
    .environment = regulator_environment,
    .exchange = regulator_exchange,
};
