/* External interrupts and events (RM0008 section 10.2). */
#include "machines/chips/stm32f1/stm32f1.h"

typedef enum { IMR, EMR, RTSR, FTSR, SWIER, PR, REGISTERS } ExtiRegister;
enum { LOW_VOLTAGE_LINE = 16, ALARM_LINE = 17, USB_LINE = 18, ALL_LINES = 0x7ffff };

typedef struct {
    uint32_t words[REGISTERS];
    uint32_t levels;   /* which may be out of date for lines that have no trigger */
    uint64_t triggers; /* on either edge */
} Stm32Exti;

static void drive_interrupts(Device *dev)
{
    static const uint32_t lines_of[EXTI_OUT_EVENT] = {
        BIT(0),          BIT(1),        BIT(2), BIT(3),
        BIT(4),          0x3e0,         0xfc00, BIT(LOW_VOLTAGE_LINE),
        BIT(ALARM_LINE), BIT(USB_LINE),
    };
    const Stm32Exti *exti = device_state(dev);

    for (uint32_t output = 0; output < EXTI_OUT_EVENT; output++) {
        device_output(dev, output, (exti->words[PR] & exti->words[IMR] & lines_of[output]) != 0);
    }
    device_output(dev, EXTI_OUT_PENDING, exti->words[PR] != 0);
}

static void trigger(Device *dev, uint32_t lines)
{
    Stm32Exti *exti = device_state(dev);

    exti->words[PR] |= lines & exti->words[IMR];
    if (lines & exti->words[EMR]) {
        device_pulse(dev, EXTI_OUT_EVENT);
    }
    if (lines & exti->words[EMR] & BIT(11)) {
        device_pulse(dev, EXTI_OUT_EVENT_11);
    }
    if (lines & exti->words[EMR] & BIT(15)) {
        device_pulse(dev, EXTI_OUT_EVENT_15);
    }
    drive_interrupts(dev);
}

static uint32_t line_levels(const Device *dev)
{
    return (uint32_t)(device_input(dev, EXTI_IN_PINS) |
                      device_input(dev, EXTI_IN_LOW_VOLTAGE) << LOW_VOLTAGE_LINE |
                      device_input(dev, EXTI_IN_ALARM) << ALARM_LINE |
                      device_input(dev, EXTI_IN_USB) << USB_LINE);
}

static void exti_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Exti *exti = device_state(dev);

    exti->levels = line_levels(dev);
    drive_interrupts(dev);
}

static uint32_t exti_read(Device *dev, uint32_t offset)
{
    const Stm32Exti *exti = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    return offset / 4 < REGISTERS ? exti->words[offset / 4] : device_read_unmodelled(dev, offset);
}

static void exti_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Exti *exti = device_state(dev);
    const uint32_t raised_by_software = offset / 4 == SWIER ? value & ~exti->words[SWIER] : 0;

    if (offset / 4 == PR) {
        exti->words[PR] &= ~value;
        exti->words[SWIER] &= ~value;
    } else if (offset / 4 < REGISTERS) {
        exti->words[offset / 4] = value & ALL_LINES;
        exti->triggers = exti->words[RTSR] | exti->words[FTSR];
        exti->levels = line_levels(dev);
    } else {
        device_write_unmodelled(dev, offset);
    }
    trigger(dev, raised_by_software);
}

static void exti_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    Stm32Exti *exti = device_state(dev);
    const uint32_t levels = line_levels(dev);
    const uint32_t edges =
        (levels ^ exti->levels) & ((levels & exti->words[RTSR]) | (~levels & exti->words[FTSR]));

    exti->levels = levels;
    if (edges) {
        trigger(dev, edges);
    }
}

static const uint64_t *exti_heeded_bits(const Device *dev, uint32_t line)
{
    return line == EXTI_IN_PINS ? &((const Stm32Exti *)device_state(dev))->triggers : NULL;
}

const DeviceType stm32_exti = {
    .summary =
        "interrupts and events from pins, the voltage detector, the RTC's alarm, USB and software",
    .registers = "IMR EMR RTSR FTSR SWIER PR",
    .state_size = sizeof(Stm32Exti),
    .inputs = EXTI_INPUTS,
    .outputs = EXTI_OUTPUTS,
    .domains = DOMAIN_CORE,
    .reset = exti_reset,
    .read = exti_read,
    .write = exti_write,
    .input = exti_input,
    .heeded_bits = exti_heeded_bits,
};
