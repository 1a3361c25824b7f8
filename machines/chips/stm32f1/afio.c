/* Alternate-function I/O (RM0008 sections 9.3 and 9.4): which pins reach EXTI, the timers, the
 * serial ports and the debug port. */
#include <string.h>

#include "machines/chips/stm32f1/pads.h"

enum { EVCR, MAPR, EXTICR1, MAPR2 = 7, REGISTERS };
enum { EVCR_ENABLE = BIT(7), MAPR_SPI1 = BIT(0), MAPR_LSI_TO_TIM5 = BIT(16) };
enum { MAPR_ADC_SHIFT = 17, MAPR_SWJ_SHIFT = 24 };
enum { SWJ_ALL, SWJ_NO_NJTRST, SWJ_ONLY_SWD, SWJ_OFF = 4 };
enum { TIM5 = 4, PIN_DRIVERS = TIMERS + USARTS + SPIS };

/* What SWJ_CFG reads as is undefined; it is assumed to be the setting in force. */
static const uint32_t stored_bits[REGISTERS] = {0xff,   0x71fffff, 0xffff, 0xffff,
                                                0xffff, 0xffff,    0,      0x7e0};

typedef struct {
    uint32_t shift, mask; /* of its field in MAPR */
    uint8_t pads[4][TIMER_PADS];
} PadChoices;

// clang-format off
static const PadChoices pad_choices[PAD_OWNERS] = {
    /*       CH1      CH2      CH3      CH4      CH1N     CH2N     CH3N     ETR      BKIN */
    {6, 3, {{PA + 8,  PA + 9,  PA + 10, PA + 11, PB + 13, PB + 14, PB + 15, PA + 12, PB + 12},
            {PA + 8,  PA + 9,  PA + 10, PA + 11, PA + 7,  PB + 0,  PB + 1,  PA + 12, PA + 6},
            {0},
            {PE + 9,  PE + 11, PE + 13, PE + 14, PE + 8,  PE + 10, PE + 12, PE + 7,  PE + 15}}},
    {8, 3, {{PA + 0,  PA + 1,  PA + 2,  PA + 3,  [PAD_ETR] = PA + 0},
            {PA + 15, PB + 3,  PA + 2,  PA + 3,  [PAD_ETR] = PA + 15},
            {PA + 0,  PA + 1,  PB + 10, PB + 11, [PAD_ETR] = PA + 0},
            {PA + 15, PB + 3,  PB + 10, PB + 11, [PAD_ETR] = PA + 15}}},
    {10, 3, {{PA + 6, PA + 7,  PB + 0,  PB + 1,  [PAD_ETR] = PD + 2},
            {0},
            {PB + 4,  PB + 5,  PB + 0,  PB + 1,  [PAD_ETR] = PD + 2},
            {PC + 6,  PC + 7,  PC + 8,  PC + 9,  [PAD_ETR] = PD + 2}}},
    {12, 1, {{PB + 6, PB + 7,  PB + 8,  PB + 9,  [PAD_ETR] = PE + 0},
            {PD + 12, PD + 13, PD + 14, PD + 15, [PAD_ETR] = PE + 0}}},
    {16, 1, {{PA + 0, PA + 1,  PA + 2,  PA + 3},
            {PA + 0,  PA + 1,  PA + 2}}},
    [7] = {0, 0, {{PC + 6, PC + 7, PC + 8, PC + 9, PA + 7, PB + 0, PB + 1, PA + 0, PA + 6}}},
    /* Each USART's TX and RX. */
    {2, 1, {{PA + 9,  PA + 10}, {PB + 6,  PB + 7}}},
    {3, 1, {{PA + 2,  PA + 3},  {PD + 5,  PD + 6}}},
    {4, 3, {{PB + 10, PB + 11}, {PC + 10, PC + 11}, {0}, {PD + 8, PD + 9}}},
    {0, 0, {{PC + 10, PC + 11}}},
    {0, 0, {{PC + 12, PD + 2}}},
    /* Each SPI's SCK, MOSI, MISO and NSS. */
    {0, 1, {{PA + 5,  PA + 7,  PA + 6,  PA + 4}, {PB + 3, PB + 5, PB + 4, PA + 15}}},
    {0, 0, {{PB + 13, PB + 15, PB + 14, PB + 12}}},
    {0, 0, {{PB + 3,  PB + 5,  PB + 4,  PA + 15}}},
    /* Each I2C's SCL and SDA. */
    {1, 1, {{PB + 6,  PB + 7}, {PB + 8, PB + 9}}},
    {0, 0, {{PB + 10, PB + 11}}},
    /* CAN's TX and RX. */
    {13, 3, {{PA + 12, PA + 11}, {0}, {PB + 9, PB + 8}, {PD + 1, PD + 0}}},
};
// clang-format on

typedef struct {
    uint32_t words[REGISTERS];
    uint32_t exti_pins[GPIO_PORTS], drives[GPIO_PORTS];
    uint32_t timer_pins[GPIO_PORTS], timer_levels[GPIO_PORTS]; /* of timers that have a clock */
    uint64_t heeded_pins[GPIO_PORTS];                          /* of EXTI or such a timer */
    bool lsi_is_high;
} Stm32Afio;

static const uint8_t *pads_of(const Stm32Afio *afio, uint32_t owner)
{
    const PadChoices *choices = &pad_choices[owner];

    return choices->pads[afio->words[MAPR] >> choices->shift & choices->mask];
}

static G_NO_INLINE void route_to_exti(Device *dev)
{
    const Stm32Afio *afio = device_state(dev);
    uint64_t levels = 0;

    for (uint32_t port = 0; port < GPIO_PORTS; port++) {
        levels |= device_input(dev, AFIO_IN_PORT + port) & afio->exti_pins[port];
    }
    device_output(dev, AFIO_OUT_EXTI_PINS, levels);
}

static void heed_pins(Stm32Afio *afio)
{
    for (uint32_t port = 0; port < GPIO_PORTS; port++) {
        afio->heeded_pins[port] = afio->exti_pins[port] | afio->timer_pins[port];
    }
}

static const uint64_t *afio_heeded_bits(const Device *dev, uint32_t line)
{
    const Stm32Afio *afio = device_state(dev);

    return line - AFIO_IN_PORT < GPIO_PORTS ? &afio->heeded_pins[line - AFIO_IN_PORT] : NULL;
}

static void choose_exti_pins(Device *dev)
{
    Stm32Afio *afio = device_state(dev);

    for (uint32_t pin = 0; pin < GPIO_PINS; pin++) {
        for (uint32_t port = 0; port < GPIO_PORTS; port++) {
            const bool is_chosen = (afio->words[EXTICR1 + pin / 4] >> pin % 4 * 4 & 15) == port;

            afio->exti_pins[port] =
                merge_bits(afio->exti_pins[port], (uint32_t)is_chosen << pin, BIT(pin));
        }
    }
    heed_pins(afio);
    route_to_exti(dev);
}

static void route_to_timer(Device *dev, uint32_t timer)
{
    static const uint8_t inputs[] = {PAD_CH1,     PAD_CH1 + 1, PAD_CH1 + 2,
                                     PAD_CH1 + 3, PAD_ETR,     PAD_BREAK};
    const Stm32Afio *afio = device_state(dev);
    const uint8_t *pads = pads_of(afio, timer);
    uint64_t high = timer == TIM5 && afio->lsi_is_high ? BIT(PAD_CH1 + 3) : 0;

    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const uint32_t pad = pads[inputs[i]] - 1U;

        if (pads[inputs[i]]) {
            high |= (device_input(dev, AFIO_IN_PORT + pad / GPIO_PINS) >> pad % GPIO_PINS & 1)
                    << inputs[i];
        }
    }
    device_output(dev, AFIO_OUT_TIMER + timer, high);
}

static void note_timer_pins(Device *dev)
{
    Stm32Afio *afio = device_state(dev);

    memset(afio->timer_pins, 0, sizeof afio->timer_pins);
    for (uint32_t timer = 0; timer < TIMERS; timer++) {
        const uint8_t *pads = pads_of(afio, timer);

        for (uint32_t i = 0; device_input(dev, AFIO_IN_TIMER_CLOCK + timer) && i < TIMER_PADS;
             i++) {
            if (pads[i]) {
                afio->timer_pins[(pads[i] - 1) / GPIO_PINS] |= BIT((pads[i] - 1U) % GPIO_PINS);
            }
        }
    }
    heed_pins(afio);
}

static G_NO_INLINE void route_to_timers(Device *dev)
{
    Stm32Afio *afio = device_state(dev);

    for (uint32_t port = 0; port < GPIO_PORTS; port++) {
        afio->timer_levels[port] = (uint32_t)device_input(dev, AFIO_IN_PORT + port);
    }
    for (uint32_t timer = 0; timer < TIMERS; timer++) {
        if (device_input(dev, AFIO_IN_TIMER_CLOCK + timer)) {
            route_to_timer(dev, timer);
        }
    }
}

static void gather_drives(Device *dev)
{
    Stm32Afio *afio = device_state(dev);

    for (uint32_t port = 0; port < GPIO_PORTS; port++) {
        afio->drives[port] = 0;
    }
    for (uint32_t owner = 0; owner < PIN_DRIVERS; owner++) {
        for (uint64_t left = device_input(dev, AFIO_IN_TIMER + owner); left; left &= left - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(left);
            const uint32_t pad = pads_of(afio, owner)[bit % DRIVES_HIGH];

            if (pad) {
                afio->drives[(pad - 1) / GPIO_PINS] |=
                    BIT((pad - 1) % GPIO_PINS + bit / DRIVES_HIGH * DRIVES_HIGH);
            }
        }
    }
}

/* One port's line can lead back here, and change `drives` before the next port's turn. */
static void route_to_pins(Device *dev)
{
    const Stm32Afio *afio = device_state(dev);

    gather_drives(dev);
    for (uint32_t port = 0; port < GPIO_PORTS; port++) {
        device_output(dev, AFIO_OUT_PORT + port, afio->drives[port]);
    }
}

static void pass_lsi(Device *dev)
{
    Stm32Afio *afio = device_state(dev);
    const VTime half =
        afio->words[MAPR] & MAPR_LSI_TO_TIM5 ? device_input(dev, AFIO_IN_LSI) / 2 : 0;
    const uint64_t halves = half ? device_now(dev) / half : 0;

    afio->lsi_is_high = halves % 2;
    device_schedule(dev, 0, half ? (halves + 1) * half : VTIME_NEVER);
    route_to_timers(dev);
}

static void describe_pads(Device *dev)
{
    for (uint32_t owner = 0; owner < PAD_OWNERS; owner++) {
        const uint8_t *pads = pads_of(device_state(dev), owner);
        uint64_t line = 0;

        for (uint32_t signal = 0; signal < MAX_PADS && pads[signal]; signal++) {
            const uint32_t pin = pads[signal] - 1U;
            const uint64_t modes = device_input(dev, AFIO_IN_MODES + pin / GPIO_PINS);

            line |= pad_pack(signal, pads[signal],
                             modes >> pin % GPIO_PINS * PIN_MODE_BITS & (BIT(PIN_MODE_BITS) - 1));
        }
        device_output(dev, AFIO_OUT_PADS + owner, line);
    }
}

static void remap(Device *dev)
{
    static const uint32_t kept_in_a[] = {0xe000, 0xe000, 0x6000, [SWJ_OFF] = 0};
    static const uint32_t kept_in_b[] = {0x18, 0x08, 0, [SWJ_OFF] = 0};
    const uint32_t mapr = ((const Stm32Afio *)device_state(dev))->words[MAPR];
    const uint32_t swj = mapr >> MAPR_SWJ_SHIFT;

    device_output(dev, AFIO_OUT_DEBUG_PORT_OFF, swj == SWJ_OFF);
    device_output(dev, AFIO_OUT_DEBUG_PINS_A, kept_in_a[swj]);
    device_output(dev, AFIO_OUT_DEBUG_PINS_B, kept_in_b[swj]);
    device_output(dev, AFIO_OUT_ADC_REMAPS, mapr >> MAPR_ADC_SHIFT & 15);
    device_output(dev, AFIO_OUT_SPI1_REMAPPED, (mapr & MAPR_SPI1) != 0);
    note_timer_pins(dev);
    describe_pads(dev);
    route_to_pins(dev);
    pass_lsi(dev);
}

static void afio_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Afio *afio = device_state(dev);

    afio->exti_pins[0] = BIT(GPIO_PINS) - 1;
    heed_pins(afio);
    remap(dev);
    route_to_exti(dev);
}

/* Other values of SWJ_CFG have no effect; ST's libraries write 7 with each remap. */
static uint32_t with_valid_swj(uint32_t old, uint32_t mapr)
{
    const uint32_t swj = mapr >> MAPR_SWJ_SHIFT & 7;

    return swj <= SWJ_ONLY_SWD || swj == SWJ_OFF ? mapr
                                                 : merge_bits(mapr, old, 7 << MAPR_SWJ_SHIFT);
}

static uint32_t afio_read(Device *dev, uint32_t offset)
{
    const Stm32Afio *afio = device_state(dev);

    return offset / 4 < REGISTERS ? afio->words[offset / 4] : device_read_unmodelled(dev, offset);
}

static void afio_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Afio *afio = device_state(dev);

    if (offset / 4 >= REGISTERS) {
        device_write_unmodelled(dev, offset);
        return;
    }
    value = offset / 4 == MAPR ? with_valid_swj(afio->words[MAPR], value) : value;
    afio->words[offset / 4] = value & stored_bits[offset / 4];
    if (offset / 4 == MAPR) {
        remap(dev);
    } else if (offset / 4 == EVCR && value & EVCR_ENABLE) {
        device_not_modelled(dev, "the event output");
    }
    choose_exti_pins(dev);
}

static void afio_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    pass_lsi(dev);
}

static void follow_port(Device *dev, uint32_t port)
{
    const Stm32Afio *afio = device_state(dev);

    if (afio->exti_pins[port]) {
        route_to_exti(dev);
    }
    if ((device_input(dev, AFIO_IN_PORT + port) ^ afio->timer_levels[port]) &
        afio->timer_pins[port]) {
        route_to_timers(dev);
    }
}

static void afio_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    if (line - AFIO_IN_PORT < GPIO_PORTS) {
        follow_port(dev, line - AFIO_IN_PORT);
    } else if (line >= AFIO_IN_MODES) {
        describe_pads(dev);
    } else if (line == AFIO_IN_LSI) {
        pass_lsi(dev);
    } else if (line >= AFIO_IN_TIMER_CLOCK) {
        note_timer_pins(dev);
        route_to_timers(dev);
    } else if (line >= AFIO_IN_TIMER) {
        route_to_pins(dev);
    }
}

const DeviceType stm32_afio = {
    .summary = "remaps of timers, serial ports and ADC triggers; EXTI's and the debug port's pins",
    .not_modelled = "the event output",
    .registers = "EVCR MAPR EXTICR1 EXTICR2 EXTICR3 EXTICR4 - MAPR2",
    .state_size = sizeof(Stm32Afio),
    .inputs = AFIO_INPUTS,
    .outputs = AFIO_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = afio_reset,
    .read = afio_read,
    .write = afio_write,
    .timer = afio_timer,
    .input = afio_input,
    .heeded_bits = afio_heeded_bits,
};
