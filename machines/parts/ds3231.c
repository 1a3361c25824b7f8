/* Maxim's DS3231 real-time clock. Its registers are brought up to date when
 * something looks at them. */
#include <math.h>
#include <string.h>

#include "emulator/util/error.h"
#include "machines/parts/sensor_chip.h"
#include "machines/parts/serial_part.h"

enum { SECONDS, MINUTES, HOURS, WEEKDAY, DATE, MONTH, YEAR, ALARM_1, ALARM_2 = ALARM_1 + 4 };
enum { CONTROL = 0x0e, STATUS, AGING, TEMPERATURE, REGISTERS = TEMPERATURE + 2, ALARMS = 2 };
enum { HOURS_12 = 0x40, HOURS_PM = 0x20, CENTURY = 0x80, ALARM_ANY = 0x80, ALARM_WEEKDAY = 0x40 };
enum {
    STOPS_ON_BATTERY = 0x80,
    CONVERT = 0x20,
    INTERRUPTS = 4,
    WAS_STOPPED = 0x80,
    ALARM_FLAGS = 3
};
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, FAILS_BELOW_MV = 2300 };
enum { PIN_INT, PINS, IN_TEMPERATURE = PART_IN_PIN + PINS };

typedef struct {
    bool has_battery, is_set;
    uint8_t time[ALARM_1];
} Ds3231Settings;

typedef struct {
    Transfer transfer;
    uint8_t registers[REGISTERS];
    uint8_t pointer;
    bool has_started, is_powered;
    VTime second_began;
} Ds3231;

static uint32_t from_bcd(uint32_t bcd)
{
    return (bcd >> 4) * 10 + (bcd & 15);
}

static uint8_t to_bcd(uint64_t number)
{
    return (uint8_t)(number / 10 << 4 | number % 10);
}

static uint32_t hours_of(uint8_t hours)
{
    return hours & HOURS_12 ? from_bcd(hours & 0x1fU) % 12 + (hours & HOURS_PM ? 12 : 0)
                            : from_bcd(hours & 0x3fU);
}

static uint32_t time_of_day(const uint8_t *time)
{
    return from_bcd(time[SECONDS]) + from_bcd(time[MINUTES]) * MINUTE +
           hours_of(time[HOURS]) * HOUR;
}

/* The chip takes every fourth year for a leap year. */
static void next_day(uint8_t *time)
{
    const uint32_t month = CLAMP(from_bcd(time[MONTH] & 0x1fU), 1, 12);
    const uint32_t year = from_bcd(time[YEAR]);
    const bool ends_month =
        from_bcd(time[DATE]) >=
        g_date_get_days_in_month((GDateMonth)month, (GDateYear)(2000 + year % 4));

    time[WEEKDAY] = (uint8_t)(time[WEEKDAY] % 7 + 1);
    time[DATE] = ends_month ? 1 : to_bcd(from_bcd(time[DATE]) + 1);
    if (ends_month) {
        time[MONTH] = (time[MONTH] & CENTURY) | to_bcd(month % 12 + 1);
    }
    if (ends_month && month == 12) {
        time[YEAR] = to_bcd((year + 1) % 100);
        time[MONTH] ^= year >= 99 ? CENTURY : 0;
    }
}

static void advance(uint8_t *time, uint64_t seconds)
{
    const uint64_t total = time_of_day(time) + seconds;
    const uint64_t hours = total % DAY / HOUR;

    time[SECONDS] = to_bcd(total % MINUTE);
    time[MINUTES] = to_bcd(total % HOUR / MINUTE);
    time[HOURS] = time[HOURS] & HOURS_12
                      ? HOURS_12 | (hours >= 12 ? HOURS_PM : 0) | to_bcd((hours + 11) % 12 + 1)
                      : to_bcd(hours);
    for (uint64_t days = total / DAY; days > 0; days--) {
        next_day(time);
    }
}

/* How far the time is from the next at which the first field that differs could match; or 0. */
static uint32_t skip_toward(const uint8_t *time, const uint8_t *alarm)
{
    const uint32_t now = time_of_day(time);
    const uint8_t day = alarm[WEEKDAY];

    if (!(day & ALARM_ANY) && (day & 0x3f) != time[day & ALARM_WEEKDAY ? WEEKDAY : DATE]) {
        return DAY - now % DAY;
    }
    if (!(alarm[HOURS] & ALARM_ANY) && alarm[HOURS] != time[HOURS]) {
        return HOUR - now % HOUR;
    }
    if (!(alarm[MINUTES] & ALARM_ANY) && alarm[MINUTES] != time[MINUTES]) {
        return MINUTE - now % MINUTE;
    }
    return !(alarm[SECONDS] & ALARM_ANY) && alarm[SECONDS] != time[SECONDS];
}

/* In seconds, or more than `most` if it does not match by then. The second alarm has no seconds. */
static uint64_t until_alarm(const uint8_t *registers, uint32_t index, uint64_t most)
{
    enum { MOST_SKIPS = 62 + 24 + 60 + 60 };
    uint8_t time[ALARM_1];
    uint8_t alarm[4] = {0};
    uint64_t until = 0;

    memcpy(time, registers, sizeof time);
    memcpy(alarm + index, registers + (index ? ALARM_2 : ALARM_1), sizeof alarm - index);
    for (uint32_t skip = 1, skips = 0; skip && until <= most; skip = skip_toward(time, alarm)) {
        advance(time, skip);
        until = ++skips > 2 * MOST_SKIPS ? UINT64_MAX : until + skip;
    }
    return until;
}

static void catch_up(Device *dev)
{
    Ds3231 *chip = device_state(dev);
    const uint64_t seconds = (device_now(dev) - chip->second_began) / VTIME_SECOND;

    chip->second_began += seconds * VTIME_SECOND;
    if (seconds == 0 || (!chip->is_powered && chip->registers[CONTROL] & STOPS_ON_BATTERY)) {
        return;
    }
    for (uint32_t i = 0; i < ALARMS; i++) {
        chip->registers[STATUS] |=
            (uint8_t)((until_alarm(chip->registers, i, seconds) <= seconds) << i);
    }
    advance(chip->registers, seconds);
}

static void update_pin(Device *dev)
{
    static const VTime half_periods[] = {VTIME_SECOND / 2, VTIME_SECOND / 2048, VTIME_SECOND / 8192,
                                         VTIME_SECOND / 16384};
    const Ds3231 *chip = device_state(dev);
    const uint8_t control = chip->registers[CONTROL];
    const VTime half = half_periods[control >> 3 & 3];
    const uint64_t halves = (device_now(dev) - chip->second_began) / half;
    const bool drives_pin = dev->part->pins && chip->is_powered;
    VTime next = control & INTERRUPTS ? VTIME_NEVER : chip->second_began + (halves + 1) * half;

    for (uint32_t i = 0; i < ALARMS && drives_pin; i++) {
        const uint64_t until =
            control >> i & 1 ? until_alarm(chip->registers, i, UINT32_MAX) : UINT64_MAX;

        if (until <= UINT32_MAX && !(chip->registers[STATUS] >> i & 1)) {
            next = MIN(next, chip->second_began + until * VTIME_SECOND);
        }
    }
    device_schedule(dev, 0, drives_pin ? next : VTIME_NEVER);
    device_output(dev, PIN_INT,
                  drives_pin &&
                          (control & INTERRUPTS ? control & chip->registers[STATUS] & ALARM_FLAGS
                                                : halves % 2 == 0)
                      ? PIN_LOW
                      : PIN_FLOATING);
}

static void ds3231_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    catch_up(dev);
    update_pin(dev);
}

static bool begin(Device *dev)
{
    Ds3231 *chip = device_state(dev);

    catch_up(dev);
    sensor_put(&chip->registers[TEMPERATURE],
               sensor_counts(sensed_celsius(dev, IN_TEMPERATURE) * 4, 10) * 64, 2, true);
    return chip->is_powered;
}

static uint8_t peek(const Device *dev)
{
    const Ds3231 *chip = device_state(dev);

    return chip->registers[chip->pointer];
}

static void write_register(Device *dev, uint8_t byte)
{
    static const uint8_t writable[REGISTERS] = {0x7f, 0x7f, 0x7f, 0x07, 0x3f,
                                                0x9f, 0xff, 0xff, 0xff, 0xff,
                                                0xff, 0xff, 0xff, 0xff, (uint8_t)~CONVERT,
                                                0x08, 0xff};
    Ds3231 *chip = device_state(dev);
    uint8_t *value = &chip->registers[chip->pointer];

    *value = (uint8_t)merge_bits(*value, byte, writable[chip->pointer]);
    if (chip->pointer == STATUS) {
        *value &= byte | (uint8_t) ~(WAS_STOPPED | ALARM_FLAGS);
    } else if (chip->pointer == SECONDS) {
        chip->second_began = device_now(dev);
    } else if (chip->pointer == AGING && byte) {
        device_not_modelled(dev, "the effect of the aging offset");
    }
    update_pin(dev);
}

static void take(Device *dev, uint8_t byte)
{
    Ds3231 *chip = device_state(dev);

    if (!chip->transfer.is_reading && chip->transfer.position == 0) {
        chip->pointer = byte % REGISTERS;
        return;
    }
    if (!chip->transfer.is_reading) {
        write_register(dev, byte);
    }
    chip->pointer = (uint8_t)((chip->pointer + 1) % REGISTERS);
}

DEFINE_EXCHANGE(ds3231, begin, peek, .take = take)

static void ds3231_environment(Device *dev)
{
    const Ds3231Settings *settings = part_settings(dev);
    Ds3231 *chip = device_state(dev);
    const bool is_powered = device_supply_mv(dev) >= FAILS_BELOW_MV;

    if (is_powered == chip->is_powered) {
        return;
    }
    catch_up(dev);
    if (is_powered && !(chip->has_started && settings->has_battery)) {
        const bool is_set = settings->is_set && !chip->has_started;

        *chip = (Ds3231){.registers = {[WEEKDAY] = 1, 1, 1, [CONTROL] = 0x1c, is_set ? 0x08 : 0x88},
                         .has_started = true,
                         .second_began = device_now(dev)};
        if (is_set) {
            memcpy(chip->registers, settings->time, sizeof settings->time);
        }
    } else if (!is_powered && chip->registers[CONTROL] & STOPS_ON_BATTERY) {
        chip->registers[STATUS] |= WAS_STOPPED;
    }
    chip->is_powered = is_powered;
    chip->transfer.is_open = false;
    update_pin(dev);
}

static const DeviceType ds3231 = {
    .summary = "real-time clock with a battery: calendar, alarms, square wave, temperature",
    .not_modelled = "drift and its correction, the 32 kHz pin, the time that a conversion takes",
    .state_size = sizeof(Ds3231),
    .inputs = IN_TEMPERATURE + 1,
    .outputs = PINS,
    .timers = 1,
    .timer = ds3231_timer,
    .environment = ds3231_environment,
    .exchange = ds3231_exchange,
    .finish = catch_up,
};

static void store(const Device *dev, GByteArray *out)
{
    const Ds3231 *chip = device_state(dev);

    if (chip->has_started) {
        put_bytes(out, chip->registers, TEMPERATURE);
        put_number(out, (device_now(dev) - chip->second_began) % VTIME_SECOND);
    }
}

/* The second that it was in may have begun before time 0; the difference is right all the same. */
static bool load(Device *dev, const uint8_t *bytes, size_t size)
{
    Ds3231 *chip = device_state(dev);
    Reader stored = {bytes, size, false};
    const uint8_t *registers = take_bytes(&stored, &size);
    const VTime into_second = take_number(&stored);

    if (stored.failed || stored.left || size != TEMPERATURE || into_second >= VTIME_SECOND) {
        return false;
    }
    *chip = (Ds3231){.has_started = true, .second_began = device_now(dev) - into_second};
    memcpy(chip->registers, registers, size);
    return true;
}

static bool parse_time(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                       GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    const int32_t year = time ? g_date_time_get_year(time) - 2000 : -1;

    if (year < 0 || year > 99) {
        return bad_input(error,
                         "'%s' is not a time from 2000 to 2099; write it like "
                         "2024-02-28 23:59:50",
                         text);
    }
    const int32_t fields[] = {g_date_time_get_second(time),
                              g_date_time_get_minute(time),
                              g_date_time_get_hour(time),
                              g_date_time_get_day_of_week(time),
                              g_date_time_get_day_of_month(time),
                              g_date_time_get_month(time),
                              year};

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        ((uint8_t *)value)[i] = to_bcd((uint64_t)fields[i]);
    }
    return true;
}

static bool prepare(PartSpec *part, G_GNUC_UNUSED GError **error)
{
    ((Ds3231Settings *)part->settings)->is_set = node_find(part->node, "time") != NULL;
    return true;
}

static const FieldType field_time = {"2024-02-28 23:59:50", .parse = parse_time};

static const Field properties[] = {
    FIELD("time", field_time, Ds3231Settings, time, "What it shows at the first power-up"),
    FIELD("battery", field_truth, Ds3231Settings, has_battery, "Whether it outlasts a power cut",
          .initial = "true"),
    {0},
};

const PartType ds3231_types[] = {
    {"ds3231", &ds3231, NULL, PART_ON_I2C, 0x68, 0x68, 0x68,
     .pins = (const PartPin[]){{"int", PIN_OPEN_DRAIN | PIN_PULLED_UP, "Its alarms or square wave"},
                               {0}},
     .sensors =
         (const Sensor[]){{"temperature", SENSED_TEMPERATURE, .input = IN_TEMPERATURE, {"board"}},
                          {0}},
     .properties = properties, .settings_size = sizeof(Ds3231Settings), .prepare = prepare,
     .store = store, .load = load},
    {0},
};
