/* An analog-to-digital converter (RM0008 section 11), with the supply as its reference. */
#include "machines/chips/stm32f1/stm32f1.h"

// clang-format off
typedef enum {
    SR, CR1, CR2, SMPR1, SMPR2, JOFR1, HTR = JOFR1 + 4, LTR, SQR1, SQR2, SQR3, JSQR, JDR1,
    DR = JDR1 + 4, REGISTERS,
} AdcRegister;
// clang-format on
typedef enum { REGULAR, INJECTED, GROUPS } Group;

enum { SR_AWD = BIT(0), SR_EOC = BIT(1), SR_JEOC = BIT(2), SR_JSTRT = BIT(3), SR_STRT = BIT(4) };
enum { CR1_EOCIE = BIT(5), CR1_AWDIE = BIT(6), CR1_JEOCIE = BIT(7), CR1_SCAN = BIT(8) };
enum { CR1_WATCHES_ONE = BIT(9), CR1_JAUTO = BIT(10), CR1_DISCEN = BIT(11), CR1_JDISCEN = BIT(12) };
enum { CR1_JAWDEN = BIT(22), CR1_AWDEN = BIT(23) };
enum { CR2_ADON = BIT(0), CR2_CONT = BIT(1), CR2_CAL = BIT(2), CR2_RSTCAL = BIT(3) };
enum { CR2_DMA = BIT(8), CR2_LEFT = BIT(11), CR2_JSWSTART = BIT(21), CR2_SWSTART = BIT(22) };
enum { CR2_TSVREFE = BIT(23) };
enum { TRIGGER_SWAPPABLE = 6, TRIGGER_SOFTWARE = 7 };
enum { CHANNEL_TEMPERATURE = 16, CHANNEL_REFERENCE = 17, FULL_SCALE = 4095 };
/* Bits for the values of CR1.DUALMOD. */
enum { PAIRS_REGULAR = 0x1de, PAIRS_INJECTED = 0x23a, STAGGERS = 0x39c };

/* The datasheet's typical figures. */
enum { REFERENCE_UV = 1200000, SENSOR_AT_25C_UV = 1430000, SENSOR_UV_PER_KELVIN = -4300 };
enum { CALIBRATION_CYCLES = 83 };
/* Assumed: a pin that nothing drives wanders this far around half the supply. */
enum { FLOATING_SPAN_UV = 100000 };

static const uint32_t writable[REGISTERS] = {
    0,     0xcfffff, 0xfef90f, 0xffffff, 0x3fffffff, 0xfff,      0xfff,    0xfff,
    0xfff, 0xfff,    0xfff,    0xffffff, 0x3fffffff, 0x3fffffff, 0x3fffff,
};

typedef struct {
    uint32_t words[REGISTERS];
    uint32_t rank[GROUPS]; /* of the next conversion */
    uint32_t due[GROUPS];  /* conversions that have been triggered */
    bool has_result;       /* for DMA */
    VTime calibrated_at;
} Stm32Adc;

static uint32_t length_of(const Stm32Adc *adc, Group group)
{
    if (!(adc->words[CR1] & (CR1_SCAN | (group == REGULAR ? CR1_DISCEN : CR1_JDISCEN)))) {
        return 1;
    }
    return (group == REGULAR ? adc->words[SQR1] >> 20 & 15 : adc->words[JSQR] >> 20 & 3) + 1;
}

/* A short injected sequence ends at the last field of JSQR. */
static uint32_t next_channel(const Stm32Adc *adc, Group group)
{
    const uint32_t rank = adc->rank[group];
    const uint32_t jsqr = adc->words[JSQR];

    return (group == REGULAR ? adc->words[SQR3 - rank / 6] >> rank % 6 * 5
                             : jsqr >> (3 - (jsqr >> 20 & 3) + rank) % 4 * 5) &
           31;
}

static bool is_dual(const Stm32Adc *adc, uint32_t modes)
{
    return modes >> (adc->words[CR1] >> 16 & 15) & 1;
}

static void convert_next(Device *dev)
{
    static const uint32_t cycles[] = {14, 20, 26, 41, 54, 68, 84, 252};
    const Stm32Adc *adc = device_state(dev);
    const Group group = adc->due[INJECTED] ? INJECTED : REGULAR;
    const uint32_t channel = MIN(next_channel(adc, group), CHANNEL_REFERENCE);
    const uint32_t sampling = adc->words[SMPR2 - channel / 10] >> channel % 10 * 3 & 7;
    const VTime cycle = device_input(dev, IN_CLOCK);
    /* A slave's result must be there when its master's is. */
    const VTime lead = dev->variant == 2;

    device_schedule(dev, 0,
                    adc->due[group] && cycle ? device_now(dev) + cycles[sampling] * cycle - lead
                                             : VTIME_NEVER);
}

static void drive_requests(Device *dev)
{
    const Stm32Adc *adc = device_state(dev);
    const uint32_t cr1 = adc->words[CR1];
    const uint32_t enabled = (cr1 & CR1_AWDIE ? SR_AWD : 0U) | (cr1 & CR1_EOCIE ? SR_EOC : 0U) |
                             (cr1 & CR1_JEOCIE ? SR_JEOC : 0U);

    device_output(dev, ADC_OUT_IRQ,
                  adc->words[SR] & enabled || device_input(dev, ADC_IN_SLAVE_IRQ));
    device_output(dev, ADC_OUT_DMA, adc->has_result);
}

static void start(Device *dev, Group group)
{
    Stm32Adc *adc = device_state(dev);
    const uint32_t cr1 = adc->words[CR1];
    const uint32_t length = length_of(adc, group);

    if (!(adc->words[CR2] & CR2_ADON) || adc->due[group]) {
        return;
    }
    adc->rank[group] = adc->rank[group] < length ? adc->rank[group] : 0;
    adc->due[group] = length - adc->rank[group];
    if (cr1 & (group == REGULAR ? CR1_DISCEN : CR1_JDISCEN)) {
        adc->due[group] = MIN(adc->due[group], group == REGULAR ? (cr1 >> 13 & 7) + 1 : 1);
    }
    adc->words[SR] |= group == REGULAR ? SR_STRT : SR_JSTRT;
    if (is_dual(adc, group == REGULAR ? PAIRS_REGULAR : PAIRS_INJECTED)) {
        device_pulse(dev, ADC_OUT_REGULAR + group);
    }
    if (group == INJECTED || !adc->due[INJECTED]) {
        convert_next(dev);
    }
}

static int64_t microvolts(Device *dev, uint32_t channel)
{
    const Stm32Adc *adc = device_state(dev);
    const int64_t supply = INT64_C(1000) * device_supply_mv(dev);
    const uint64_t pin = channel < ADC_PINS ? device_input(dev, ADC_IN_PIN + channel) : PIN_LOW;

    if (channel == CHANNEL_TEMPERATURE || channel == CHANNEL_REFERENCE) {
        if (dev->variant == 1 && adc->words[CR2] & CR2_TSVREFE) {
            return channel == CHANNEL_REFERENCE
                       ? REFERENCE_UV
                       : SENSOR_AT_25C_UV +
                             (int64_t)((device_celsius(dev) - 25) * (float)SENSOR_UV_PER_KELVIN);
        }
        device_misused(dev, "channel %u needs ADC1, with CR2.TSVREFE set", channel);
    }
    if (pin == PIN_FLOATING) {
        device_notice(dev, "channel %u floats, and reads as noise; a `pin` step gives it a voltage",
                      channel);
        return (supply - FLOATING_SPAN_UV) / 2 + (int64_t)(device_noise(dev) % FLOATING_SPAN_UV);
    }
    return pin >= PIN_VOLTAGE ? (int64_t)(pin - PIN_VOLTAGE) * 1000 : pin == PIN_HIGH ? supply : 0;
}

static uint32_t sample(Device *dev, Group group)
{
    Stm32Adc *adc = device_state(dev);
    const uint32_t cr1 = adc->words[CR1];
    const uint32_t channel = next_channel(adc, group);
    const int64_t supply = INT64_C(1000) * MAX(device_supply_mv(dev), 1);
    const int64_t steps = (microvolts(dev, channel) * (FULL_SCALE + 1) + supply / 2) / supply;
    const uint32_t code = (uint32_t)CLAMP(steps, 0, FULL_SCALE);

    if (cr1 & (group == REGULAR ? CR1_AWDEN : CR1_JAWDEN) &&
        (!(cr1 & CR1_WATCHES_ONE) || channel == (cr1 & 31)) &&
        (code > adc->words[HTR] || code < adc->words[LTR])) {
        adc->words[SR] |= SR_AWD;
    }
    return code;
}

static void end_sequence(Device *dev, Group group)
{
    Stm32Adc *adc = device_state(dev);
    const bool injects = adc->words[CR1] & CR1_JAUTO;

    adc->rank[group] = 0;
    adc->words[SR] |= SR_EOC | (group == INJECTED ? SR_JEOC : 0U);
    if (group == REGULAR && injects) {
        start(dev, INJECTED);
    } else if (adc->words[CR2] & CR2_CONT && (group == REGULAR || injects)) {
        start(dev, REGULAR);
    }
}

static void adc_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    Stm32Adc *adc = device_state(dev);
    const Group group = adc->due[INJECTED] ? INJECTED : REGULAR;
    const uint32_t code = sample(dev, group);
    const uint32_t rank = adc->rank[group]++;
    const bool aligns_left = adc->words[CR2] & CR2_LEFT;

    if (group == REGULAR) {
        adc->words[DR] = code << (aligns_left ? 4 : 0);
        adc->has_result = adc->words[CR2] & CR2_DMA;
        device_output(dev, ADC_OUT_DATA, adc->words[DR]);
    } else {
        adc->words[JDR1 + rank] =
            (code - adc->words[JOFR1 + rank]) << (aligns_left ? 3 : 0) & 0xffff;
    }
    if (--adc->due[group] == 0 && rank + 1 >= length_of(adc, group)) {
        end_sequence(dev, group);
    }
    convert_next(dev);
    drive_requests(dev);
}

static void adc_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Adc *adc = device_state(dev);

    adc->words[HTR] = FULL_SCALE;
    drive_requests(dev);
}

static void end_calibration(Device *dev)
{
    Stm32Adc *adc = device_state(dev);

    if (device_now(dev) >= adc->calibrated_at) {
        adc->words[CR2] &= ~(uint32_t)(CR2_CAL | CR2_RSTCAL);
    }
}

static uint32_t adc_read(Device *dev, uint32_t offset)
{
    Stm32Adc *adc = device_state(dev);
    const AdcRegister which = offset / 4;

    if (which >= REGISTERS) {
        return device_read_unmodelled(dev, offset);
    }
    if (which == DR) {
        adc->words[SR] &= ~(uint32_t)SR_EOC;
        adc->has_result = false;
        drive_requests(dev);
        return adc->words[DR] |
               (is_dual(adc, PAIRS_REGULAR) ? (uint32_t)device_input(dev, ADC_IN_SLAVE_DATA) << 16
                                            : 0);
    }
    end_calibration(dev);
    device_steady_until(dev,
                        device_now(dev) < adc->calibrated_at ? adc->calibrated_at : VTIME_NEVER);
    return adc->words[which];
}

/* The chosen trigger's number, or ADC_TRIGGERS if triggers are off. */
static uint32_t chosen_trigger(const Device *dev, Group group)
{
    const uint32_t field =
        ((const Stm32Adc *)device_state(dev))->words[CR2] >> (group == REGULAR ? 17 : 12);

    return field & 8 ? field & 7 : ADC_TRIGGERS;
}

static void write_cr2(Device *dev, uint32_t value)
{
    Stm32Adc *adc = device_state(dev);
    uint32_t before = 0;

    end_calibration(dev);
    before = adc->words[CR2];
    adc->words[CR2] =
        (value | (before & (CR2_CAL | CR2_RSTCAL))) & ~(uint32_t)(CR2_SWSTART | CR2_JSWSTART);
    if (value & ~before & (CR2_CAL | CR2_RSTCAL)) {
        adc->calibrated_at = device_now(dev) + (value & CR2_CAL ? CALIBRATION_CYCLES : 1) *
                                                   device_input(dev, IN_CLOCK);
    }
    adc->has_result &= value & CR2_ADON && value & CR2_DMA;
    if (!(value & CR2_ADON)) {
        adc->due[REGULAR] = adc->due[INJECTED] = adc->rank[REGULAR] = adc->rank[INJECTED] = 0;
        convert_next(dev);
    }
    /* Setting ADON again starts a conversion, but only if no other bit changes. */
    if (value == before ||
        (value & CR2_SWSTART && chosen_trigger(dev, REGULAR) == TRIGGER_SOFTWARE)) {
        start(dev, REGULAR);
    } else if (value & CR2_SWSTART) {
        device_misused(dev, "SWSTART does nothing unless EXTTRIG is set and EXTSEL is 7");
    }
    if (value & CR2_JSWSTART && chosen_trigger(dev, INJECTED) == TRIGGER_SOFTWARE) {
        start(dev, INJECTED);
    }
}

static void adc_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Adc *adc = device_state(dev);
    const AdcRegister which = offset / 4;

    if (which >= REGISTERS) {
        device_write_unmodelled(dev, offset);
    } else if (which == SR) {
        adc->words[SR] &= value;
    } else if (which == CR2) {
        write_cr2(dev, value & writable[CR2]);
    } else {
        adc->words[which] = merge_bits(adc->words[which], value, writable[which]);
    }
    if (which == CR1 && is_dual(adc, STAGGERS)) {
        device_not_modelled(dev, "interleaved and alternate dual modes; both convert at once");
    }
    drive_requests(dev);
}

static void on_trigger(Device *dev, Group group, uint32_t number)
{
    const uint32_t remap = 2 * (dev->variant - 1) + (group == REGULAR);
    const bool is_swapped = device_input(dev, ADC_IN_REMAPS) >> remap & 1;
    const uint32_t chosen = chosen_trigger(dev, group);

    if (chosen != TRIGGER_SOFTWARE &&
        number == chosen + (chosen == TRIGGER_SWAPPABLE && is_swapped)) {
        start(dev, group);
    }
}

static void adc_input(Device *dev, uint32_t line, uint64_t value)
{
    if (line == IN_CLOCK) {
        convert_next(dev);
    } else if (line == ADC_IN_SLAVE_IRQ) {
        drive_requests(dev);
    } else if (value && line >= ADC_IN_REGULAR && line < ADC_IN_MASTER_REGULAR) {
        on_trigger(dev, (line - ADC_IN_REGULAR) / ADC_TRIGGERS,
                   (line - ADC_IN_REGULAR) % ADC_TRIGGERS);
    } else if (value && (line == ADC_IN_MASTER_REGULAR || line == ADC_IN_MASTER_INJECTED)) {
        start(dev, line - ADC_IN_MASTER_REGULAR);
    }
}

/* A pin counts only when it is sampled. */
static const uint64_t *adc_heeded_bits(G_GNUC_UNUSED const Device *dev, uint32_t line)
{
    static const uint64_t none = 0;

    return line - ADC_IN_PIN < ADC_PINS ? &none : NULL;
}

const DeviceType stm32_adc = {
    .summary = "regular and injected sequences, triggers, watchdog, DMA, temperature and reference",
    .not_modelled = "errors and noise, the stagger of interleaved and alternate dual modes",
    .registers = "SR CR1 CR2 SMPR1 SMPR2 JOFR1 JOFR2 JOFR3 JOFR4 HTR LTR SQR1 SQR2 SQR3 JSQR JDR1 "
                 "JDR2 JDR3 JDR4 DR",
    .state_size = sizeof(Stm32Adc),
    .inputs = ADC_INPUTS,
    .outputs = ADC_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = adc_reset,
    .read = adc_read,
    .write = adc_write,
    .timer = adc_timer,
    .input = adc_input,
    .heeded_bits = adc_heeded_bits,
};
