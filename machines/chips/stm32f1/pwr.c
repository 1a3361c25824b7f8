/* Power control (RM0008 section 5).
 *
 * It can be read with its bus clock off, as the paper's firmware does on real boards. It then keeps
 * no setting; that its flags can still be cleared is assumed. */
#include "machines/chips/stm32f1/stm32f1.h"

enum { CR = 0x0, CSR = 0x4 };
enum { CR_PDDS = BIT(1), CR_CWUF = BIT(2), CR_CSBF = BIT(3), CR_PVDE = BIT(4), CR_DBP = BIT(8) };
enum { CR_STORED = 0x1f3 };
enum { CSR_WUF = BIT(0), CSR_SBF = BIT(1), CSR_PVDO = BIT(2), CSR_EWUP = BIT(8) };
/* The detector's lowest level, its step for each value of PLS, and its hysteresis: the datasheet's
 * typical figures. */
enum { PVD_FALLING_MV = 2080, PVD_STEP_MV = 100, PVD_HYSTERESIS_MV = 100 };

#define WAKE_FROM_STANDBY_TIME (50 * VTIME_US) /* datasheet, typical */

typedef struct {
    uint32_t cr;
    uint32_t csr; /* SBF outlives every reset but the supply's: it tells of a cold boot */
    bool in_standby, ignores_stop;
} Stm32Pwr;

static void detect_voltage(Device *dev)
{
    Stm32Pwr *pwr = device_state(dev);
    const uint32_t threshold = PVD_FALLING_MV + (pwr->cr >> 5 & 7) * PVD_STEP_MV +
                               (pwr->csr & CSR_PVDO ? PVD_HYSTERESIS_MV : 0);
    const bool is_low = pwr->cr & CR_PVDE && device_supply_mv(dev) < threshold;

    pwr->csr = merge_bits(pwr->csr, is_low ? CSR_PVDO : 0, CSR_PVDO);
    device_output(dev, PWR_OUT_LOW_VOLTAGE, is_low);
}

static void pwr_reset(Device *dev, Reset reset)
{
    Stm32Pwr *pwr = device_state(dev);

    pwr->cr = 0;
    if (reset.cause != RESET_LOCAL) {
        pwr->in_standby = pwr->ignores_stop = false;
        pwr->csr &= reset.cause == RESET_WAKE ? UINT32_MAX : ~(uint32_t)(CSR_EWUP | CSR_WUF);
        device_schedule(dev, 0, VTIME_NEVER);
    }
    device_output(dev, PWR_OUT_STOP, false);
    device_output(dev, PWR_OUT_BACKUP_WRITABLE, false);
    detect_voltage(dev);
}

static void raise_wake_flag(Device *dev)
{
    Stm32Pwr *pwr = device_state(dev);

    pwr->csr |= CSR_WUF;
    if (pwr->in_standby) {
        pwr->in_standby = false;
        device_schedule(dev, 0, device_now(dev) + WAKE_FROM_STANDBY_TIME);
    }
}

static void enter_standby(Device *dev)
{
    Stm32Pwr *pwr = device_state(dev);

    pwr->csr |= CSR_SBF;
    pwr->in_standby = true;
    device_request_standby(dev, device_input(dev, PWR_IN_DEBUG_STANDBY));
    if (pwr->csr & CSR_WUF) {
        device_misused(dev, "Standby is entered with WUF still set, so the chip wakes at once");
        raise_wake_flag(dev);
    }
}

/* The CPU is woken from a timer, once it has finished going to sleep. */
static void ignore_stop(Device *dev)
{
    Stm32Pwr *pwr = device_state(dev);

    device_notice(dev, "Stop is not entered, as %s is still set",
                  device_input(dev, PWR_IN_ALARM_FLAG) ? "the RTC's ALRF" : "a bit of EXTI_PR");
    pwr->ignores_stop = true;
    device_schedule(dev, 0, device_now(dev));
}

static void enter_deep_sleep(Device *dev)
{
    const bool is_standby = ((const Stm32Pwr *)device_state(dev))->cr & CR_PDDS;

    if (!is_standby &&
        (device_input(dev, PWR_IN_EXTI_PENDING) || device_input(dev, PWR_IN_ALARM_FLAG))) {
        ignore_stop(dev);
    } else if (device_input(dev, is_standby ? PWR_IN_STANDBY_RESETS : PWR_IN_STOP_RESETS)) {
        device_request_reset(dev, RESET_LOW_POWER);
    } else if (is_standby) {
        enter_standby(dev);
    } else {
        device_output(dev, PWR_OUT_STOP, true);
    }
}

static uint32_t pwr_read(Device *dev, uint32_t offset)
{
    const Stm32Pwr *pwr = device_state(dev);

    if (offset > CSR) {
        return device_read_unmodelled(dev, offset);
    }
    device_steady_until(dev, VTIME_NEVER);
    return offset == CR ? pwr->cr : pwr->csr;
}

static uint32_t setting_after(Device *dev, uint32_t old, uint32_t written)
{
    if (device_input(dev, PWR_IN_BUS_CLOCK)) {
        return written;
    }
    if (written != old) {
        device_misused(dev, "its settings do not change while its clock is off");
    }
    return old;
}

static void pwr_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Pwr *pwr = device_state(dev);

    switch (offset) {
    case CR:
        pwr->cr = setting_after(dev, pwr->cr, value & CR_STORED);
        pwr->csr &= ~((value & CR_CWUF ? CSR_WUF : 0U) | (value & CR_CSBF ? CSR_SBF : 0U));
        device_output(dev, PWR_OUT_BACKUP_WRITABLE, (pwr->cr & CR_DBP) != 0);
        detect_voltage(dev);
        break;
    case CSR:
        value = setting_after(dev, pwr->csr & CSR_EWUP, value & CSR_EWUP);
        if (value & ~pwr->csr & CSR_EWUP && device_input(dev, PWR_IN_WAKE_PIN) == PIN_HIGH) {
            raise_wake_flag(dev);
        }
        pwr->csr = merge_bits(pwr->csr, value, CSR_EWUP);
        break;
    default:
        device_write_unmodelled(dev, offset);
    }
}

static void pwr_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    Stm32Pwr *pwr = device_state(dev);

    if (pwr->ignores_stop) {
        pwr->ignores_stop = false;
        device_pulse(dev, PWR_OUT_STOP_IGNORED);
    } else {
        device_request_reset(dev, RESET_WAKE);
    }
}

static void pwr_input(Device *dev, uint32_t line, uint64_t value)
{
    const Stm32Pwr *pwr = device_state(dev);

    if (line == PWR_IN_DEEP_SLEEP && value) {
        enter_deep_sleep(dev);
    } else if (line == PWR_IN_DEEP_SLEEP) {
        device_output(dev, PWR_OUT_STOP, false);
    } else if ((line == PWR_IN_ALARM && value) ||
               (line == PWR_IN_WAKE_PIN && value == PIN_HIGH && pwr->csr & CSR_EWUP)) {
        raise_wake_flag(dev);
    }
}

const DeviceType stm32_pwr = {
    .summary =
        "Stop, Standby and their wake-up sources, the voltage detector, backup write protection",
    .not_modelled = "the regulator's low-power mode",
    .registers = "CR CSR",
    .state_size = sizeof(Stm32Pwr),
    .inputs = PWR_INPUTS,
    .outputs = PWR_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .reset = pwr_reset,
    .read = pwr_read,
    .write = pwr_write,
    .timer = pwr_timer,
    .input = pwr_input,
    .environment = detect_voltage,
};
