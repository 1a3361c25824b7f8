#include "machines/parts/sensor_chip.h"

#include <math.h>
#include <string.h>

enum { POINTER_ADVANCES = 0x80 };

const PartPin sensor_ready_pin[] = {{"ready", PIN_DRIVES, "High while a sample is unread"}, {0}};

/* While an unread sample is still true, the next would change nothing, and is not taken. */
static void schedule_sample(Device *dev)
{
    const SensorChip *chip = device_state(dev);
    const VTime now = device_now(dev);

    device_schedule(dev, 0,
                    chip->period && (!chip->is_unread || chip->is_stale)
                        ? now + chip->period - (now - chip->started_at) % chip->period
                        : VTIME_NEVER);
}

static void update(Device *dev)
{
    const SensorModel *model = part_model(dev);
    SensorChip *chip = device_state(dev);
    const VTime period = model->period(chip->registers);
    const bool is_ready =
        chip->is_unread && model->shows_ready && model->shows_ready(chip->registers);

    if (period != chip->period) {
        chip->period = period;
        chip->started_at = device_now(dev);
    }
    chip->registers[model->status] = (uint8_t)merge_bits(
        chip->registers[model->status], chip->is_unread ? 0xff : 0, model->status_bits);
    schedule_sample(dev);
    /* Firmware for other boards has its own use for the pin. */
    device_output(dev, SENSOR_OUT_READY,
                  !chip->has_been_addressed ? PIN_FLOATING
                  : is_ready                ? PIN_HIGH
                                            : PIN_LOW);
}

void sensor_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    const SensorModel *model = part_model(dev);
    SensorChip *chip = device_state(dev);

    memcpy(chip->registers, model->initial, SENSOR_REGISTERS);
    update(dev);
}

static void advance_pointer(SensorChip *chip, const SensorModel *model)
{
    if (chip->advances) {
        chip->pointer = chip->pointer && chip->pointer == model->wraps_after
                            ? model->wraps_to
                            : (uint8_t)((chip->pointer + 1) % SENSOR_REGISTERS);
    }
}

static void write_register(Device *dev, uint8_t index, uint8_t byte)
{
    const SensorModel *model = part_model(dev);
    SensorChip *chip = device_state(dev);

    if (model->unmodelled >> index & 1 && byte != model->initial[index]) {
        device_not_modelled(dev, "the effect of register 0x%02x", index);
    }
    if ((model->writable | model->unmodelled) >> index & 1) {
        chip->registers[index] = byte;
        chip->is_stale = true;
    }
    if (model->written) {
        model->written(dev, chip->registers);
    }
}

static bool begin(Device *dev)
{
    ((SensorChip *)device_state(dev))->has_been_addressed = true;
    update(dev);
    return true;
}

static uint8_t peek(const Device *dev)
{
    const SensorChip *chip = device_state(dev);

    return chip->registers[chip->pointer];
}

static void take(Device *dev, uint8_t byte)
{
    const SensorModel *model = part_model(dev);
    SensorChip *chip = device_state(dev);

    if (!chip->transfer.is_reading && chip->transfer.position == 0) {
        chip->pointer = byte % SENSOR_REGISTERS;
        chip->advances = model->always_advances || byte & POINTER_ADVANCES;
        return;
    }
    if (chip->transfer.is_reading) {
        chip->is_unread &= chip->pointer != model->last_output;
    } else {
        write_register(dev, chip->pointer, byte);
    }
    advance_pointer(chip, model);
    update(dev);
}

uint8_t sensor_exchange(Device *dev, uint32_t frame)
{
    static const SerialPart serial = {begin, peek, .take = take};

    return serial_part_exchange(dev, &serial, frame);
}

void sensor_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const SensorModel *model = part_model(dev);
    SensorChip *chip = device_state(dev);

    model->sample(dev, chip->registers);
    chip->is_unread = true;
    chip->is_stale = false;
    update(dev);
}

void sensor_environment(Device *dev)
{
    ((SensorChip *)device_state(dev))->is_stale = true;
    schedule_sample(dev);
}

void sensor_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    if (line >= SENSOR_IN_VALUE) {
        sensor_environment(dev);
    }
}

double sensor_value(const Device *dev, uint32_t axis)
{
    return sensed_value(dev, SENSOR_IN_VALUE + axis);
}

double sensed_value(const Device *dev, uint32_t input)
{
    return (double)(int64_t)device_input(dev, input) / 1e6;
}

double sensed_celsius(const Device *dev, uint32_t input)
{
    return device_input(dev, input) ? sensed_value(dev, input) - KELVIN_AT_0C : device_celsius(dev);
}

int32_t sensor_counts(double value, uint32_t bits)
{
    const double most = BIT(bits - 1) - 1;

    return (int32_t)round(CLAMP(value, -most - 1, most));
}

void sensor_put(uint8_t *registers, int32_t counts, uint32_t size, bool is_big_endian)
{
    for (uint32_t i = 0; i < size; i++) {
        registers[is_big_endian ? size - 1 - i : i] = (uint8_t)((uint32_t)counts >> 8 * i);
    }
}
