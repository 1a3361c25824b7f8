/* The cycle counter of the data watchpoint and trace unit (Armv7-M Architecture Reference Manual,
 * C1.8). Whether it stands still while the CPU sleeps depends on the chip, and so on its wires. */
#include "machines/chips/cortex_m/cortex_m.h"

enum { CTRL = 0x0, CYCCNT = 0x4, LAR = 0xfb0, LSR = 0xfb4 };
enum { CTRL_COUNTS = BIT(0), CTRL_STORED = 0x7f1fff, CTRL_FOUR_COMPARATORS = 4 << 28 };

typedef struct {
    uint32_t ctrl;
    uint32_t cycles; /* as of `counted_at` */
    VTime counted_at, period;
} Dwt;

static void count(Device *dev)
{
    Dwt *dwt = device_state(dev);
    const uint64_t cycles = dwt->period ? (device_now(dev) - dwt->counted_at) / dwt->period : 0;
    const bool is_awake =
        !device_input(dev, DWT_IN_SLEEP) || device_input(dev, DWT_IN_CLOCKED_IN_SLEEP);
    const VTime period = dwt->ctrl & CTRL_COUNTS && device_input(dev, DWT_IN_TRACE) && is_awake
                             ? device_input(dev, IN_CLOCK)
                             : 0;

    dwt->cycles += (uint32_t)cycles;
    dwt->counted_at = period == dwt->period ? dwt->counted_at + cycles * period : device_now(dev);
    dwt->period = period;
}

/* A system reset leaves the debug logic alone, but standby takes its power. */
static void dwt_reset(Device *dev, Reset reset)
{
    if (reset.cause == RESET_WAKE) {
        *(Dwt *)device_state(dev) = (Dwt){0};
    }
}

static uint32_t dwt_read(Device *dev, uint32_t offset)
{
    const Dwt *dwt = device_state(dev);

    switch (offset) {
    case CTRL:
        return dwt->ctrl | CTRL_FOUR_COMPARATORS;
    case CYCCNT:
        if (dwt->ctrl & CTRL_COUNTS && !device_input(dev, DWT_IN_TRACE)) {
            device_misused(dev, "CYCCNT stands still until DEMCR.TRCENA is set");
        }
        count(dev);
        return dwt->cycles;
    case LSR: /* it has no lock */
        return 0;
    default:
        return device_read_unmodelled(dev, offset);
    }
}

static void dwt_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    Dwt *dwt = device_state(dev);

    count(dev);
    if (offset == CTRL) {
        dwt->ctrl = merge_bits(dwt->ctrl, value, lanes & CTRL_STORED);
        if (dwt->ctrl & ~(uint32_t)CTRL_COUNTS) {
            device_not_modelled(dev, "sampling, event counters and exception trace");
        }
    } else if (offset == CYCCNT) {
        dwt->cycles = merge_bits(dwt->cycles, value, lanes);
    } else if (offset != LAR) {
        device_write_unmodelled(dev, offset);
    }
    count(dev);
}

static void dwt_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    count(dev);
}

const DeviceType cortex_m_dwt = {
    .summary = "the cycle counter",
    .not_modelled = "other counters, comparators, sampling",
    .registers = "CTRL CYCCNT CPICNT EXCCNT SLEEPCNT LSUCNT FOLDCNT PCSR COMP0 MASK0 FUNCTION0 "
                 "@fb0 LAR LSR",
    .state_size = sizeof(Dwt),
    .inputs = DWT_INPUTS,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .reset = dwt_reset,
    .read = dwt_read,
    .write = dwt_write,
    .input = dwt_input,
};
