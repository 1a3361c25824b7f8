/* The clock, and our own reset controller: the paper's board has none. */
#include "machines/chips/or1200/or1200.h"

enum { CAUSE = 0x0, REQUEST = 0x4 };

typedef struct {
    uint32_t causes; /* they add up until the guest clears them, or the supply fails */
} SystemControl;

static void system_reset(Device *dev, Reset reset)
{
    static const uint32_t flags[RESET_CAUSES] = {[RESET_POWER_ON] = BIT(0),
                                                 [RESET_BROWN_OUT] = BIT(1),
                                                 [RESET_PIN] = BIT(2),
                                                 [RESET_SOFTWARE] = BIT(3),
                                                 [RESET_WATCHDOG] = BIT(4)};
    SystemControl *system = device_state(dev);

    system->causes |= flags[reset.cause];
    device_output(dev, 0, vtime_period(OR1200_MHZ * UINT64_C(1000000)));
}

static uint32_t system_read(Device *dev, uint32_t offset)
{
    const SystemControl *system = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    return offset == CAUSE ? system->causes : 0;
}

static void system_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    SystemControl *system = device_state(dev);

    if (offset == CAUSE) {
        system->causes &= ~(value & lanes);
    } else if (offset == REQUEST && value & lanes & 1) {
        device_request_reset(dev, RESET_SOFTWARE);
    }
}

const DeviceType or1200_system = {
    .summary = "the cause of reset, and a reset by software; our addition",
    .registers = "CAUSE REQUEST",
    .state_size = sizeof(SystemControl),
    .outputs = 1,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .reset = system_reset,
    .read = system_read,
    .write = system_write,
};
