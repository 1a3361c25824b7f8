/* The independent watchdog (RM0008 section 19). Its counter is outside the core's power domain, so
 * it runs on through Stop, Standby and the wake from it. */
#include "machines/chips/stm32f1/stm32f1.h"

enum { KR = 0x0, PR = 0x4, RLR = 0x8, SR = 0xc };
enum { KEY_UNLOCK = 0x5555, KEY_RELOAD = 0xaaaa, KEY_START = 0xcccc };
enum { FULL_COUNT = 0xfff, CLOCKS_PER_UPDATE = 5 };
typedef enum { PRESCALER, RELOAD, SETTINGS } Setting;

typedef struct {
    bool is_running, is_unlocked;
    uint32_t settings[SETTINGS];
    VTime updated_at[SETTINGS];
    uint32_t first_count; /* FULL_COUNT, unless it is reloaded before it starts */
    VTime expires_at;
} Stm32Iwdg;

static VTime count_time(const Stm32Iwdg *iwdg)
{
    return vtime_period(LSI_HZ) << (MIN(iwdg->settings[PRESCALER], 6) + 2);
}

static void count_down(Device *dev, uint64_t counts)
{
    Stm32Iwdg *iwdg = device_state(dev);

    iwdg->expires_at = device_now(dev) + counts * count_time(iwdg);
    device_schedule(dev, 0, iwdg->is_running ? iwdg->expires_at : VTIME_NEVER);
    device_output(dev, IWDG_OUT_RUNNING, iwdg->is_running);
}

static void iwdg_reset(Device *dev, Reset reset)
{
    Stm32Iwdg *iwdg = device_state(dev);

    iwdg->is_unlocked = false;
    if (reset.domains & DOMAIN_RETAINED ||
        (reset.cause != RESET_LOCAL && reset.cause != RESET_WAKE)) {
        *iwdg = (Stm32Iwdg){
            .is_running = reset.cause != RESET_LOCAL && device_input(dev, IWDG_IN_HARDWARE_START),
            .settings[RELOAD] = FULL_COUNT,
            .first_count = FULL_COUNT,
        };
        count_down(dev, FULL_COUNT + 1);
    }
}

static uint32_t iwdg_read(Device *dev, uint32_t offset)
{
    const Stm32Iwdg *iwdg = device_state(dev);
    VTime next_change = VTIME_NEVER;
    uint32_t updating = 0;

    if (offset != SR) {
        return offset > SR    ? device_read_unmodelled(dev, offset)
               : offset == KR ? 0
                              : iwdg->settings[offset == RLR];
    }
    for (Setting i = 0; i < SETTINGS; i++) {
        if (device_now(dev) < iwdg->updated_at[i]) {
            updating |= BIT(i);
            next_change = MIN(next_change, iwdg->updated_at[i]);
        }
    }
    device_steady_until(dev, next_change);
    return updating;
}

static void write_key(Device *dev, uint32_t key)
{
    Stm32Iwdg *iwdg = device_state(dev);

    iwdg->is_unlocked = key == KEY_UNLOCK;
    if (key == KEY_RELOAD) {
        iwdg->first_count = iwdg->settings[RELOAD];
        count_down(dev, iwdg->settings[RELOAD] + 1);
    } else if (key == KEY_START && !iwdg->is_running) {
        iwdg->is_running = true;
        count_down(dev, iwdg->first_count + 1);
    }
}

static void write_setting(Device *dev, Setting which, uint32_t value)
{
    Stm32Iwdg *iwdg = device_state(dev);
    const uint64_t counts_left =
        (iwdg->expires_at - device_now(dev) + count_time(iwdg) - 1) / count_time(iwdg);

    if (!iwdg->is_unlocked) {
        device_misused(dev, "PR and RLR take writes only after 0x5555 is written to KR");
        return;
    }
    iwdg->settings[which] = value & (which == RELOAD ? FULL_COUNT : 7);
    iwdg->updated_at[which] = device_now(dev) + CLOCKS_PER_UPDATE * vtime_period(LSI_HZ);
    if (which == PRESCALER && iwdg->is_running && iwdg->expires_at > device_now(dev)) {
        count_down(dev, counts_left);
    }
}

static void iwdg_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    if (offset == KR) {
        write_key(dev, value & 0xffff);
    } else if (offset < SR) {
        write_setting(dev, offset == RLR ? RELOAD : PRESCALER, value);
    } else if (offset > SR) {
        device_write_unmodelled(dev, offset);
    }
}

static void iwdg_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    device_notice(dev, "it ran out, and reset the chip");
    device_request_reset(dev, RESET_WATCHDOG);
}

static bool iwdg_is_counting_down(const Device *dev)
{
    return ((const Stm32Iwdg *)device_state(dev))->is_running;
}

const DeviceType stm32_iwdg = {
    .summary = "the independent watchdog, which runs on in Stop and Standby",
    .not_modelled = "the spread of its clock, which is 40 kHz here and 30 to 60 on real chips",
    .registers = "KR PR RLR SR",
    .state_size = sizeof(Stm32Iwdg),
    .inputs = IWDG_IN_HARDWARE_START + 1,
    .outputs = 1,
    .timers = 1,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .reset = iwdg_reset,
    .read = iwdg_read,
    .write = iwdg_write,
    .timer = iwdg_timer,
    .is_counting_down = iwdg_is_counting_down,
};
