/* Power management and resets (section 5.3), and access port protection (section 4.8.2). */
#include "emulator/hw/memory.h"
#include "machines/chips/nrf52/clock.h"
#include "sram_model/keyed_random.h"

enum {
    CONSTLAT = 0x78,
    LOWPWR = 0x7c,

    POFWARN = 0x108,
    SLEEPENTER = 0x114,
    SLEEPEXIT = 0x118,
    USBDETECTED = 0x11c,
    USBREMOVED = 0x120,
    USBPWRRDY = 0x124,

    RESETREAS = 0x400,
    RAMSTATUS = 0x428,
    USBREGSTATUS = 0x438,
    SYSTEMOFF = 0x500,
    POFCON = 0x510,
    GPREGRET = 0x51c,
    GPREGRET2 = 0x520,
    FORCEPROTECT = 0x550,
    PROTECT_DISABLE = 0x558,
    DCDCEN = 0x578,
    DCDCEN0 = 0x580,
    MAINREGSTATUS = 0x640,
    RAM_POWER = 0x900,
    RAM_POWERSET = 0x904,
    RAM_POWERCLR = 0x908,
    BUS_PRIORITY = 0xe00,
};
enum { BUS_PRIORITIES = 14 };
enum { RAM_BLOCKS = 9, RAM_STRIDE = 0x10, RAM_ALL_ON = 0xffff, RETENTION_SHIFT = 16 };
enum { SMALL_BLOCKS = 8, SMALL_SECTIONS = 2, LARGE_SECTIONS = 6, LARGE_SECTION_UNITS = 8 };
enum { PROTECTION_DISABLED = 0x5a };
enum { POF_ENABLED = BIT(0), POF_HYSTERESIS_MV = 50 };
enum { VBUS_DETECTED = BIT(0), USB_SUPPLY_READY = BIT(1), WOKEN_BY_VBUS = BIT(20) };
enum { RESET_TIMER = CLOCK_TIMERS, USB_SUPPLY_TIMER, POWER_TIMERS };
/* A real chip goes on for ever. Here the run ends, and says why. */
enum { MAX_LOCK_UPS_IN_A_ROW = 8 };

#define WAKE_TIME (33 * VTIME_US / 2) /* the specification's, from System OFF to the CPU */
#define USB_SUPPLY_TIME VTIME_MS      /* assumed */
#define LOCK_UP_RESET_TIME VTIME_US   /* assumed */

/* When start-up copies UICR.APPROTECT to the debug port, from power-on, and what it takes for a dip
 * of the core's rail to spoil that. All are assumed: on a bench they vary with the board. */
enum { COPY_EARLIEST_NS = 1080000, COPY_SPREAD_OF_CHIPS_NS = 40000, COPY_JITTER_NS = 2000 };
enum { COPY_LENGTH_NS = 2000, SHORTEST_DIP_NS = 500, COPY_SPOILT_ONE_IN = 4 };

static const NrfRegister registers[] = {
    {.offset = RESETREAS},
    {.offset = HFCLKRUN, .count = 2, .stride = 4},
    {.offset = LFCLKRUN, .count = 3, .stride = 4},
    {.offset = RAMSTATUS},
    {.offset = USBREGSTATUS},
    {.offset = SYSTEMOFF},
    {POFCON, .writable = 0xf1f},
    {LFCLKSRC, .writable = 0x30003},
    {GPREGRET, 0xff, 0, 2, 4},
    {HFXODEBOUNCE, 0xff, .at_reset = 0x10},
    {CTIV, .writable = 0x7f},
    {ERRATUM_192, .writable = UINT32_MAX},
    {FORCEPROTECT, 0, .at_reset = UINT32_MAX},
    {PROTECT_DISABLE, .writable = 0xff},
    {TRACECONFIG, .writable = 0x30003},
    /* Undocumented; radio stacks write them. The last are priorities on the bus. */
    {0x54c, .writable = UINT32_MAX},
    {0x5a0, .writable = UINT32_MAX},
    {BUS_PRIORITY, UINT32_MAX, 0, BUS_PRIORITIES, 4},
    {DCDCEN, 1, 0, 2, DCDCEN0 - DCDCEN},
    {LFRCMODE, .writable = 1},
    {.offset = MAINREGSTATUS},
    {RAM_POWER, UINT32_MAX, RAM_ALL_ON, RAM_BLOCKS, RAM_STRIDE},
    {RAM_POWERSET, 0, 0, RAM_BLOCKS, RAM_STRIDE},
    {RAM_POWERCLR, 0, 0, RAM_BLOCKS, RAM_STRIDE},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_off, is_asleep, is_failing, is_woken_by_vbus;
    bool is_protected_by_uicr; /* as of the last reset */
    bool is_open_by_erase;     /* until a hard reset, or System OFF */
    bool has_missed_copy;      /* of UICR.APPROTECT; until the power goes */
    uint32_t regulator_mv;
    uint32_t lock_ups;
    uint32_t bus_priorities[BUS_PRIORITIES]; /* they lie past the common words */
} NrfPower;

static uint32_t ram_power(const Device *dev, uint32_t block)
{
    return nrf_get(dev, RAM_POWER + block * RAM_STRIDE);
}

/* A bit for each 4 KiB of RAM, from one half of the RAM[n].POWER registers. */
static uint64_t ram_units(const Device *dev, uint32_t shift)
{
    uint64_t units = 0;

    for (uint32_t block = 0; block < SMALL_BLOCKS; block++) {
        units |= (uint64_t)(ram_power(dev, block) >> shift & 3) << block * SMALL_SECTIONS;
    }
    for (uint32_t section = 0; section < LARGE_SECTIONS; section++) {
        units |= (ram_power(dev, SMALL_BLOCKS) >> (shift + section) & 1 ? UINT64_C(0xff) : 0)
                 << (SMALL_BLOCKS * SMALL_SECTIONS + section * LARGE_SECTION_UNITS);
    }
    return units;
}

static void switch_ram(Device *dev)
{
    const uint64_t retained = ram_units(dev, RETENTION_SHIFT);

    device_switch_sram(dev, ~(ram_units(dev, 0) | retained), retained);
    device_output(dev, POWER_OUT_SRAM_OFF, ~ram_units(dev, 0));
}

static void watch_supply(Device *dev)
{
    NrfPower *power = device_state(dev);
    const uint32_t pofcon = nrf_get(dev, POFCON);
    const bool is_high_voltage = device_option(dev, NRF_OPTION_HIGH_VOLTAGE);
    const uint32_t supply_mv = device_supply_mv(dev);
    const uint32_t vdd_mv = is_high_voltage ? MIN(supply_mv, power->regulator_mv) : supply_mv;
    const uint32_t margin_mv = power->is_failing ? POF_HYSTERESIS_MV : 0;
    const bool was_failing = power->is_failing;

    power->is_failing =
        pofcon & POF_ENABLED && !power->is_off &&
        (vdd_mv < 1300 + (pofcon >> 1 & 15) * 100 + margin_mv ||
         (is_high_voltage && supply_mv < 2700 + (pofcon >> 8 & 15) * 100 + margin_mv));
    device_output(dev, POWER_OUT_VDD_MV, vdd_mv);
    device_output(dev, POWER_OUT_FAILING, power->is_failing);
    if (power->is_failing && !was_failing) {
        nrf_event(dev, POFWARN);
    }
}

/* From revision 3 on, the port is closed unless both the UICR and the firmware open it. */
static bool opens_by_software(const Device *dev)
{
    return device_option(dev, NRF_OPTION_REVISION) >= 3;
}

static void drive_protection(Device *dev)
{
    const NrfPower *power = device_state(dev);
    const bool is_forced = opens_by_software(dev) && nrf_get(dev, FORCEPROTECT) != UINT32_MAX;
    const bool is_closed =
        (power->is_protected_by_uicr && !power->has_missed_copy) ||
        (opens_by_software(dev) && nrf_get(dev, PROTECT_DISABLE) != PROTECTION_DISABLED);

    device_output(dev, POWER_OUT_APPROTECT, is_forced || (is_closed && !power->is_open_by_erase));
}

/* A debugger keeps the core's clock running in sleep. Those consoles stand for one that stays. */
static void drive_core_clock(Device *dev)
{
    const bool has_debugger =
        device_input(dev, POWER_IN_DEBUGGER) || device_option(dev, OPTION_CONSOLE) >= CONSOLE_RTT;

    device_output(dev, POWER_OUT_CORE_STOPPED, device_input(dev, POWER_IN_SLEEP) && !has_debugger);
}

static void load_uicr(Device *dev)
{
    static const uint32_t regulator_mv[] = {1800, 2100, 2400, 2700, 3000, 3300, 1800, 1800};
    NrfPower *power = device_state(dev);
    const uint8_t *uicr = memory_bytes(device_memory(dev, NRF_UICR));

    power->regulator_mv = regulator_mv[uicr[UICR_REGOUT0] & 7];
    power->is_protected_by_uicr =
        uicr[UICR_APPROTECT] != (opens_by_software(dev) ? PROTECTION_DISABLED : MEMORY_ERASED);
    /* Protection that has been asked for since the erase holds from any reset. */
    power->is_open_by_erase &=
        !power->is_protected_by_uicr || uicr[UICR_APPROTECT] == MEMORY_ERASED;
}

static void dip_during_start_up(Device *dev, uint32_t start_ns, uint32_t length_ns)
{
    const uint64_t noise = device_noise(dev);
    const uint64_t chip = random_chip_key(RANDOM_DEVICE_NOISE, device_chip(dev));
    const uint64_t copy_ns = COPY_EARLIEST_NS + random_at(chip, 0) % COPY_SPREAD_OF_CHIPS_NS +
                             random_at(noise, 0) % COPY_JITTER_NS;

    if (length_ns >= SHORTEST_DIP_NS && start_ns < copy_ns + COPY_LENGTH_NS &&
        copy_ns < start_ns + length_ns && random_at(noise, 1) % COPY_SPOILT_ONE_IN == 0) {
        ((NrfPower *)device_state(dev))->has_missed_copy = true;
        device_notice(dev, "a glitch has spoilt the copy of UICR.APPROTECT until the next power "
                           "cycle; its time and chance are assumed");
        drive_protection(dev);
    }
}

static void restore_retained(Device *dev, const NrfCommon *before)
{
    static const uint32_t retained[] = {POFCON, GPREGRET, GPREGRET2, DCDCEN, DCDCEN0};

    for (size_t i = 0; i < G_N_ELEMENTS(retained) + RAM_BLOCKS; i++) {
        const uint32_t offset =
            i < RAM_BLOCKS ? RAM_POWER + (uint32_t)i * RAM_STRIDE : retained[i - RAM_BLOCKS];

        *nrf_word(dev, offset) = before->words[(offset - FIRST_REGISTER) / 4];
    }
}

/* A cable that is in at a reset is detected anew. The regulator starts with the USBD. */
static void follow_usb_supply(Device *dev)
{
    uint32_t *status = nrf_word(dev, USBREGSTATUS);
    const bool has_vbus = device_input(dev, POWER_IN_VBUS);
    const bool had_vbus = *status & VBUS_DETECTED;

    *status = has_vbus ? VBUS_DETECTED : 0;
    device_schedule(dev, USB_SUPPLY_TIMER,
                    has_vbus && device_input(dev, POWER_IN_USBD_ENABLED)
                        ? device_now(dev) + USB_SUPPLY_TIME
                        : VTIME_NEVER);
    if (has_vbus != had_vbus) {
        nrf_event(dev, has_vbus ? USBDETECTED : USBREMOVED);
    }
}

static void power_reset(Device *dev, Reset reset)
{
    static const uint32_t reasons[RESET_CAUSES] = {
        [RESET_PIN] = BIT(0),     [RESET_WATCHDOG] = BIT(1), [RESET_SOFTWARE] = BIT(2),
        [RESET_LOCK_UP] = BIT(3), [RESET_WAKE] = BIT(16),
    };
    NrfPower *power = device_state(dev);
    const NrfPower before = *power;
    const uint32_t old_reasons = reset.domains & DOMAIN_BACKUP ? 0 : nrf_get(dev, RESETREAS);
    const bool is_hard = reset.domains & DOMAIN_RETAINED;

    *power = (NrfPower){
        .is_off = before.is_off && reset.cause == RESET_LOCAL && !is_hard,
        .is_open_by_erase = before.is_open_by_erase && !is_hard && !before.is_off,
        .has_missed_copy = before.has_missed_copy && !(reset.domains & DOMAIN_BACKUP),
        .lock_ups = reset.cause == RESET_LOCK_UP ? before.lock_ups + 1 : 0,
    };
    for (uint32_t timer = 0; timer < (power->is_off ? CLOCK_TIMERS : POWER_TIMERS); timer++) {
        device_schedule(dev, timer, VTIME_NEVER);
    }
    nrf_reset(dev, reset);
    if (!is_hard) {
        restore_retained(dev, &before.common);
    }
    *nrf_word(dev, RESETREAS) =
        old_reasons | (reset.cause == RESET_WAKE && before.is_woken_by_vbus ? WOKEN_BY_VBUS
                                                                            : reasons[reset.cause]);
    follow_usb_supply(dev);
    load_uicr(dev);
    drive_protection(dev);
    switch_ram(dev);
    watch_supply(dev);
    nrf_clock_drive(dev);
    device_output(dev, POWER_OUT_SYSTEM_OFF, power->is_off);
}

static bool detects(const Device *dev)
{
    return device_input(dev, POWER_IN_DETECT) || device_input(dev, POWER_IN_DETECT + 1);
}

static void enter_system_off(Device *dev)
{
    ((NrfPower *)device_state(dev))->is_off = true;
    device_request_standby(dev, false);
    if (detects(dev)) {
        device_misused(dev,
                       "System OFF is entered while a pin is sensed, so the chip wakes at once");
        device_schedule(dev, RESET_TIMER, device_now(dev) + WAKE_TIME);
    }
}

static uint32_t ram_status(const Device *dev)
{
    const uint64_t units = ram_units(dev, 0);
    uint32_t status = 0;

    for (uint32_t pair = 0; pair < 4; pair++) {
        status |= units >> 4 * pair & 15 ? BIT(pair) : 0;
    }
    return status;
}

static uint32_t *bus_priority(Device *dev, uint32_t offset)
{
    return &((NrfPower *)device_state(dev))->bus_priorities[(offset - BUS_PRIORITY) / 4];
}

static uint32_t power_read(Device *dev, uint32_t offset)
{
    if (offset >= BUS_PRIORITY) {
        return *bus_priority(dev, offset);
    }
    switch (offset) {
    case RAMSTATUS:
        return ram_status(dev);
    case MAINREGSTATUS:
        return (uint32_t)device_option(dev, NRF_OPTION_HIGH_VOLTAGE);
    case LFRCMODE:
        return nrf_get(dev, offset) * 0x10001;
    default:
        return nrf_get(dev, offset >= RAM_POWER ? offset & ~(RAM_STRIDE - 1U) : offset);
    }
}

static void write_ram_power(Device *dev, uint32_t offset, uint32_t value)
{
    uint32_t *word = nrf_word(dev, offset & ~(RAM_STRIDE - 1U));
    const uint32_t which = RAM_POWER + offset % RAM_STRIDE;

    *word = which == RAM_POWER ? value : which == RAM_POWERSET ? *word | value : *word & ~value;
    switch_ram(dev);
}

static bool power_write(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset >= BUS_PRIORITY) {
        *bus_priority(dev, offset) = value;
    } else if (offset >= RAM_POWER) {
        write_ram_power(dev, offset, value);
    } else if (offset == RESETREAS) {
        *nrf_word(dev, offset) &= ~value;
    } else if (offset == SYSTEMOFF && value & 1) {
        enter_system_off(dev);
    } else if (offset == FORCEPROTECT) {
        *nrf_word(dev, offset) &= value | ~UINT32_C(0xff);
    }
    return offset >= RAM_POWER;
}

static void power_update(Device *dev)
{
    watch_supply(dev);
    drive_protection(dev);
}

static void power_task(Device *dev, uint32_t task)
{
    if (task <= CTSTOP) {
        nrf_clock_task(dev, task);
    }
}

static bool is_about_to_reset(const Device *dev)
{
    const NrfPower *power = device_state(dev);

    return device_input(dev, POWER_IN_LOCKED_UP) && !device_input(dev, POWER_IN_DEBUGGER) &&
           power->lock_ups + 1 < MAX_LOCK_UPS_IN_A_ROW;
}

static void power_timer(Device *dev, uint32_t timer)
{
    if (timer == RESET_TIMER) {
        device_request_reset(dev,
                             ((NrfPower *)device_state(dev))->is_off ? RESET_WAKE : RESET_LOCK_UP);
    } else if (timer == USB_SUPPLY_TIMER) {
        *nrf_word(dev, USBREGSTATUS) |= USB_SUPPLY_READY;
        nrf_event(dev, USBPWRRDY);
    } else {
        nrf_clock_timer(dev, timer);
    }
}

static void power_input(Device *dev, uint32_t line, uint64_t value)
{
    NrfPower *power = device_state(dev);

    drive_core_clock(dev);
    if (line == POWER_IN_SLEEP && power->is_asleep != value) {
        power->is_asleep = value;
        nrf_event(dev, value ? SLEEPENTER : SLEEPEXIT);
    } else if ((line == POWER_IN_LOCKED_UP || line == POWER_IN_DEBUGGER) &&
               is_about_to_reset(dev)) {
        device_schedule(dev, RESET_TIMER, device_now(dev) + LOCK_UP_RESET_TIME);
    } else if (line == POWER_IN_ERASE_ALL && value) {
        power->is_open_by_erase = true;
        *nrf_word(dev, FORCEPROTECT) = UINT32_MAX;
        drive_protection(dev);
    } else if (line == POWER_IN_START_UP_DIP && value) {
        dip_during_start_up(dev, (uint32_t)(value >> 32), (uint32_t)value);
    } else if (line == POWER_IN_RESET_PIN && value) {
        device_request_reset(dev, RESET_PIN);
    } else if (line == POWER_IN_NEEDS_LFCLK || line == POWER_IN_RESET_PIN) {
        nrf_clock_drive(dev);
    } else if ((line - POWER_IN_DETECT < GPIO_PORTS || line == POWER_IN_VBUS) && value &&
               power->is_off) {
        power->is_woken_by_vbus = line == POWER_IN_VBUS;
        device_schedule(dev, RESET_TIMER, device_now(dev) + WAKE_TIME);
    } else if (line == POWER_IN_VBUS || line == POWER_IN_USBD_ENABLED) {
        follow_usb_supply(dev);
    }
}

const NrfType nrf_power = {
    .device =
        {
            NRF_DEVICE(NrfPower),
            .summary = "reset reasons, System OFF, RAM sections, the power-fail comparator, "
                       "REGOUT0, the USB supply, APPROTECT and its copy at start-up, CLOCK",
            .not_modelled = "waking by LPCOMP, NFC or a debugger, the System OFF "
                            "that a debugger has emulated, clock drift",
            .inputs = POWER_INPUTS,
            .outputs = POWER_OUTPUTS,
            .timers = POWER_TIMERS,
            .domains = DOMAIN_CORE | DOMAIN_RETAINED | DOMAIN_BACKUP,
            .clears_itself = true,
            .reset = power_reset,
            .timer = power_timer,
            .input = power_input,
            .environment = watch_supply,
            .is_counting_down = is_about_to_reset,
        },
    .tasks = (2 * TASK(CTSTOP) - 1) | TASK(CONSTLAT) | TASK(LOWPWR),
    .events = 2 * EVENT(CTSTOPPED) - 1,
    .registers = registers,
    .task = power_task,
    .read = power_read,
    .write = power_write,
    .update = power_update,
};
