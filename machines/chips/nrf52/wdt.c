/* The watchdog (section 6.36). A software reset or a lock-up does not stop it. */
#include <string.h>

#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, TIMEOUT = 0x100, RUNSTATUS = 0x400, REQSTATUS = 0x404 };
enum { CRV = 0x504, RREN = 0x508, CONFIG = 0x50c, RR = 0x600 };
enum { RUNS_IN_SLEEP = BIT(0), RELOAD_KEY = 0x6e524635, MIN_CRV = 15, CYCLES_OF_GRACE = 2 };

static const NrfRegister registers[] = {
    {RR, 0, 0, 8, 4},
    {.offset = RUNSTATUS},
    {REQSTATUS, 0, .at_reset = 1},
    {CRV, UINT32_MAX, .at_reset = UINT32_MAX},
    {RREN, 0xff, .at_reset = 1},
    {CONFIG, 9, .at_reset = RUNS_IN_SLEEP},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_counting, has_timed_out;
    VTime left, since;
} NrfWdt;

static void count(Device *dev)
{
    NrfWdt *wdt = device_state(dev);

    wdt->left -= wdt->is_counting ? MIN(wdt->left, device_now(dev) - wdt->since) : 0;
    wdt->since = device_now(dev);
}

static void reschedule(Device *dev)
{
    NrfWdt *wdt = device_state(dev);

    wdt->is_counting =
        nrf_get(dev, RUNSTATUS) && (wdt->has_timed_out || nrf_get(dev, CONFIG) & RUNS_IN_SLEEP ||
                                    !device_input(dev, WDT_IN_SLEEP));
    device_schedule(dev, 0, wdt->is_counting ? wdt->since + wdt->left : VTIME_NEVER);
    device_output(dev, WDT_OUT_RUNNING, nrf_get(dev, RUNSTATUS));
}

static void reload(Device *dev)
{
    NrfWdt *wdt = device_state(dev);

    wdt->left = ((uint64_t)MAX(nrf_get(dev, CRV), MIN_CRV) + 1) * LFCLK_PERIOD;
    *nrf_word(dev, REQSTATUS) = nrf_get(dev, RREN);
}

static void wdt_task(Device *dev, G_GNUC_UNUSED uint32_t task)
{
    if (!nrf_get(dev, RUNSTATUS)) {
        *nrf_word(dev, RUNSTATUS) = 1;
        reload(dev);
    }
}

static bool wdt_write(Device *dev, uint32_t offset, uint32_t value)
{
    const NrfWdt *wdt = device_state(dev);
    uint32_t *waiting = nrf_word(dev, REQSTATUS);

    if (!nrf_get(dev, RUNSTATUS)) {
        return false;
    }
    if (offset >= RR && value == RELOAD_KEY && !wdt->has_timed_out &&
        *waiting & BIT((offset - RR) / 4)) {
        *waiting &= ~BIT((offset - RR) / 4);
        if (!*waiting) {
            reload(dev);
        }
    } else if (offset >= CRV && offset <= CONFIG && value != nrf_get(dev, offset)) {
        device_misused(dev, "its settings cannot be changed while it runs");
    }
    return true;
}

/* With its interrupt enabled, the reset waits a little for the handler. */
static void wdt_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    NrfWdt *wdt = device_state(dev);

    if (wdt->has_timed_out || !wdt->common.interrupts) {
        device_notice(dev, "it ran out, and reset the chip");
        device_request_reset(dev, RESET_WATCHDOG);
        return;
    }
    count(dev);
    wdt->has_timed_out = true;
    wdt->left = CYCLES_OF_GRACE * LFCLK_PERIOD;
    nrf_event(dev, TIMEOUT);
    reschedule(dev);
}

static void wdt_reset(Device *dev, Reset reset)
{
    if (reset.cause != RESET_SOFTWARE && reset.cause != RESET_LOCK_UP) {
        memset(device_state(dev), 0, sizeof(NrfWdt));
        nrf_reset(dev, reset);
        reschedule(dev);
    }
}

static void wdt_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    count(dev);
    reschedule(dev);
}

static bool wdt_is_counting_down(const Device *dev)
{
    return ((const NrfWdt *)device_state(dev))->is_counting;
}

const NrfType nrf_wdt = {
    .device =
        {
            NRF_DEVICE(NrfWdt),
            .summary = "the watchdog, its eight reload requests, its interrupt, pausing in sleep",
            .inputs = WDT_INPUTS,
            .outputs = WDT_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .clears_itself = true,
            .reset = wdt_reset,
            .timer = wdt_timer,
            .input = wdt_input,
            .is_counting_down = wdt_is_counting_down,
        },
    .tasks = TASK(START),
    .events = EVENT(TIMEOUT),
    .registers = registers,
    .task = wdt_task,
    .write = wdt_write,
    .catch_up = count,
    .update = reschedule,
};
