/* The instrumentation trace macrocell (Armv7-M Architecture Reference Manual, C1.7). What its first
 * port is given goes to the console. With console=swo it starts enabled, as a probe leaves it. */
#include "machines/chips/cortex_m/cortex_m.h"

enum {
    STIM0 = 0x0,
    STIM_END = 0x80,
    TER = 0xe00,
    TPR = 0xe40,
    TCR = 0xe80,
    LAR = 0xfb0,
    LSR = 0xfb4
};
enum { STIM_READY = 1, TCR_ENABLE = BIT(0), TCR_STORED = 0x7f031f };

typedef struct {
    uint32_t ter, tpr, tcr;
} Itm;

static void itm_reset(Device *dev, Reset reset)
{
    Itm *itm = device_state(dev);

    if (reset.cause == RESET_WAKE) {
        *itm = (Itm){0};
    }
    if (device_option(dev, OPTION_CONSOLE) == CONSOLE_SWO) {
        itm->tcr |= TCR_ENABLE;
        itm->ter |= BIT(0);
    }
}

static uint32_t itm_read(Device *dev, uint32_t offset)
{
    const Itm *itm = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    switch (offset) {
    case TER:
        return itm->ter;
    case TPR:
        return itm->tpr;
    case TCR:
        if (!itm->tcr && device_console_is_silent(dev)) {
            device_hint(dev, (LogHint){LOG_SILENT_CONSOLE, .value = "swo"},
                        "the guest looks for a trace probe; for its text");
        }
        return itm->tcr;
    case LSR:
        return 0;
    default:
        return offset < STIM_END ? STIM_READY : device_read_unmodelled(dev, offset);
    }
}

static void stimulate(Device *dev, uint32_t port, uint32_t value, uint32_t lanes)
{
    const Itm *itm = device_state(dev);

    if (!(itm->tcr & TCR_ENABLE) || !(itm->ter & BIT(port))) {
        return;
    }
    if (device_input(dev, ITM_IN_PIN_TAKEN)) {
        device_pulse(dev, ITM_OUT_LOST);
        return;
    }
    if (port != 0) {
        device_not_modelled(dev, "where port %u leads; only port 0 is the console", port);
    }
    for (; port == 0 && lanes; lanes >>= 8, value >>= 8) {
        if (lanes & 0xff) {
            device_console_put(dev, (uint8_t)value, device_now(dev));
        }
    }
}

static void itm_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    Itm *itm = device_state(dev);

    if (offset < STIM_END) {
        stimulate(dev, (offset - STIM0) / 4, value, lanes);
    } else if (offset == TER) {
        itm->ter = merge_bits(itm->ter, value, lanes);
    } else if (offset == TPR) {
        itm->tpr = merge_bits(itm->tpr, value, lanes & 15);
    } else if (offset == TCR) {
        itm->tcr = merge_bits(itm->tcr, value, lanes & TCR_STORED);
    } else if (offset != LAR) {
        device_write_unmodelled(dev, offset);
    }
}

const DeviceType cortex_m_itm = {
    .summary = "stimulus port 0, as console output",
    .not_modelled = "other ports, time stamps, the lock, the speed of SWO",
    .registers = "STIM0 @e00 TER @e40 TPR @e80 TCR @fb0 LAR LSR",
    .state_size = sizeof(Itm),
    .inputs = ITM_IN_PIN_TAKEN + 1,
    .outputs = ITM_OUT_LOST + 1,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .reset = itm_reset,
    .read = itm_read,
    .write = itm_write,
};
