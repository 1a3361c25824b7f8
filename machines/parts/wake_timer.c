/* Nothing on the chip keeps time in System OFF. This stands for the external timer with which a
 * product would wake it. */
#include "machines/parts/wake_timer.h"

static void wake_timer_input(Device *dev, G_GNUC_UNUSED uint32_t line, uint64_t is_off)
{
    const VTime delay = device_option(dev, dev->variant);

    device_schedule(dev, 0, is_off && delay ? vtime_add(device_now(dev), delay) : VTIME_NEVER);
    device_output(dev, WAKE_TIMER_OUT_BUTTON, PIN_FLOATING);
}

static void wake_timer_expire(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    device_output(dev, WAKE_TIMER_OUT_BUTTON, PIN_LOW);
}

const DeviceType wake_timer = {
    .summary = "with the option wake_timer, presses Button 1 after that long in System OFF",
    .inputs = WAKE_TIMER_IN_SYSTEM_OFF + 1,
    .outputs = 1,
    .timers = 1,
    .timer = wake_timer_expire,
    .input = wake_timer_input,
};
