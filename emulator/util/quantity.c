#include "emulator/util/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "emulator/util/error.h"
#include "emulator/util/text.h"

typedef struct {
    const char *name;
    double scale;
    double offset;
} Unit;

typedef struct {
    const char *what;
    const char *examples;
    const char *range;
    double least, most;
    Unit units[24];
} Dimension;

#define SECOND ((double)VTIME_SECOND)

static const Dimension duration = {
    "a time",
    "500us, 3ms, 10s, 5min, 1h, 7d or 2y",
    "0s to 20y",
    0,
    20.0 * (double)VTIME_YEAR,
    {{"ns", SECOND / 1e9, 0},
     {"us", SECOND / 1e6, 0},
     {"µs", SECOND / 1e6, 0},
     {"μs", SECOND / 1e6, 0},
     {"usec", SECOND / 1e6, 0},
     {"ms", SECOND / 1e3, 0},
     {"msec", SECOND / 1e3, 0},
     {"s", SECOND, 0},
     {"sec", SECOND, 0},
     {"second", SECOND, 0},
     {"min", SECOND * 60, 0},
     {"minute", SECOND * 60, 0},
     {"h", SECOND * 3600, 0},
     {"hour", SECOND * 3600, 0},
     {"d", SECOND * 86400, 0},
     {"day", SECOND * 86400, 0},
     {"y", (double)VTIME_YEAR, 0},
     {"year", (double)VTIME_YEAR, 0}},
};
static const Dimension voltage = {
    "a voltage", "1.8V or 200mV",
    "0V to 6V",  0,
    6000,        {{"V", 1000, 0}, {"volt", 1000, 0}, {"mV", 1, 0}},
};
static const Dimension temperature = {
    "a temperature",
    "25C or -40C",
    "-200C to 200C",
    -200,
    200,
    {{"C", 1, 0}, {"°C", 1, 0}, {"ºC", 1, 0}, {"℃", 1, 0}, {"degC", 1, 0}, {"K", 1, -273.15}},
};
static const Dimension frequency = {
    "a frequency",
    "8MHz or 32.768kHz",
    "1Hz to 1000MHz",
    1,
    1e9,
    {{"Hz", 1, 0}, {"kHz", 1e3, 0}, {"MHz", 1e6, 0}},
};
static const Dimension energy = {
    "an energy", "0.25eV or 50meV", "0eV to 2eV", 0, 2, {{"eV", 1, 0}, {"meV", 1e-3, 0}},
};
// clang-format off
static const Dimension capacitance = {
    "a capacitance", "100nF or 47uF", "0F to 10F", 0, 10,
    {{"F", 1, 0}, {"mF", 1e-3, 0}, {"uF", 1e-6, 0}, {"µF", 1e-6, 0}, {"μF", 1e-6, 0},
     {"nF", 1e-9, 0}, {"pF", 1e-12, 0}},
};
static const Dimension resistance = {
    "a load", "2mA or 10kohm", "0.1ohm to 1000Mohm", 0.1, 1e9,
    {{"ohm", 1, 0}, {"kohm", 1e3, 0}, {"Mohm", 1e6, 0}, {"Ω", 1, 0}, {"kΩ", 1e3, 0}, {"MΩ", 1e6, 0}},
};
static const Dimension current = {
    "a load", "2mA or 10kohm", "1nA to 10A", 1e-9, 10,
    {{"A", 1, 0}, {"mA", 1e-3, 0}, {"uA", 1e-6, 0}, {"µA", 1e-6, 0}, {"μA", 1e-6, 0}, {"nA", 1e-9, 0}},
};
// clang-format on
static const Dimension size = {
    "a size",     "32, 4KiB or 1MiB",
    "1 to 16MiB", 1,
    16 << 20,     {{"", 1, 0}, {"B", 1, 0}, {"KiB", 1 << 10, 0}, {"MiB", 1 << 20, 0}},
};
static const Dimension capacity = {
    "a capacity",     "64MiB or 8GiB",
    "4MiB to 32GiB",  4 << 20,
    32.0 * (1 << 30), {{"MiB", 1 << 20, 0}, {"GiB", 1 << 30, 0}, {"MB", 1e6, 0}, {"GB", 1e9, 0}},
};

// clang-format off
static const Dimension sensed[] = {
    [SENSED_LIGHT] = {"an illuminance", "300lx", "0lx to 200000lx", 0, 2e5,
                      {{"lx", 1, 0}, {"lux", 1, 0}}},
    [SENSED_PRESSURE] = {"a pressure", "1013hPa", "0hPa to 2000hPa", 0, 2000,
                         {{"hPa", 1, 0}, {"mbar", 1, 0}, {"kPa", 10, 0}, {"Pa", 0.01, 0}}},
    [SENSED_ACCELERATION] = {"an acceleration", "1g or -250mg", "-100g to 100g", -100, 100,
                             {{"g", 1, 0}, {"mg", 1e-3, 0}, {"m/s2", 1 / 9.80665, 0},
                              {"m/s²", 1 / 9.80665, 0}}},
    [SENSED_ROTATION] = {"a rate of turn", "90dps", "-10000dps to 10000dps", -1e4, 1e4,
                         {{"dps", 1, 0}, {"°/s", 1, 0}, {"deg/s", 1, 0}}},
    [SENSED_MAGNETIC_FIELD] = {"a magnetic field", "0.4gauss or 40uT", "-100gauss to 100gauss",
                               -100, 100,
                               {{"gauss", 1, 0}, {"Gs", 1, 0}, {"uT", 0.01, 0}, {"µT", 0.01, 0},
                                {"μT", 0.01, 0}}},
    [SENSED_HUMIDITY] = {"a relative humidity", "45%", "0% to 100%", 0, 100,
                         {{"%", 1, 0}, {"%RH", 1, 0}}},
};
// clang-format on

/* Copies the leading number in C's notation, and returns the rest; NULL if there is none. */
static const char *scan_number(const char *text, GString *number)
{
    size_t digits = 0;

    if (g_str_has_prefix(text, "−") ||
        g_str_has_prefix(text, "–")) { /* as word processors put it */
        g_string_append_c(number, '-');
        text = g_utf8_next_char(text);
    } else if (*text == '-' || *text == '+') {
        g_string_append_c(number, *text++);
    }
    for (bool in_fraction = false;; text++) {
        if (g_ascii_isdigit(*text)) {
            g_string_append_c(number, *text);
            digits++;
        } else if ((*text == '.' || *text == ',') && !in_fraction) {
            g_string_append_c(number, '.');
            in_fraction = true;
        } else {
            return digits ? text : NULL;
        }
    }
}

/* Blanks do not count, and a unit that is a word may be in the plural. */
static bool is_unit(const char *text, const char *name)
{
    g_autoptr(GString) bare = g_string_new(NULL);

    while (*text) {
        if (g_unichar_isspace(g_utf8_get_char_validated(text, -1))) {
            text = g_utf8_next_char(text);
        } else {
            g_string_append_c(bare, *text++);
        }
    }
    if (strlen(name) >= 3 && g_ascii_islower(name[2]) && bare->len == strlen(name) + 1 &&
        g_ascii_tolower(bare->str[bare->len - 1]) == 's') {
        g_string_truncate(bare, bare->len - 1);
    }
    return text_same(bare->str, name);
}

/* A comma before three digits may be a point, or may mark thousands. */
static bool check_comma(const char *text, GError **error)
{
    const char *comma = strchr(text, ',');

    return !comma || strspn(comma + 1, G_CSET_DIGITS) != 3 ||
           bad_input(error, "'%s' is ambiguous; write it with a point or with no comma", text);
}

static bool parse_quantity(const char *text, const Dimension *dimension, double *value,
                           GError **error)
{
    g_autoptr(GString) number = g_string_new(NULL);
    const char *unit = scan_number(text + strspn(text, " "), number);

    if (unit && !check_comma(text, error)) {
        return false;
    }
    for (const Unit *known = dimension->units; unit && known->name; known++) {
        if (is_unit(unit, known->name)) {
            *value = g_ascii_strtod(number->str, NULL) * known->scale + known->offset;
            return (*value >= dimension->least && *value <= dimension->most) ||
                   bad_input(error, "'%s' is out of range; give %s", text, dimension->range);
        }
    }
    if (unit && is_unit(unit, "")) {
        return bad_input(error, "'%s' needs a unit, as in %s", text, dimension->examples);
    }
    return bad_input(error, "'%s' is not %s; write it like %s", text, dimension->what,
                     dimension->examples);
}

static bool parse_whole(const char *text, const Dimension *dimension, uint64_t *whole,
                        GError **error)
{
    double value = 0;

    if (!parse_quantity(text, dimension, &value, error)) {
        return false;
    }
    *whole = (uint64_t)round(value);
    return true;
}

bool parse_duration(const char *text, VTime *span, GError **error)
{
    return parse_whole(text, &duration, span, error);
}

bool parse_millivolts(const char *text, uint32_t *millivolts, GError **error)
{
    uint64_t value = 0;
    const bool parsed = parse_whole(text, &voltage, &value, error);

    *millivolts = (uint32_t)value;
    return parsed;
}

bool parse_temperature(const char *text, float *celsius, GError **error)
{
    double value = 0;

    if (!parse_quantity(text, &temperature, &value, error)) {
        return false;
    }
    *celsius = (float)value;
    return true;
}

bool parse_hertz(const char *text, uint64_t *hertz, GError **error)
{
    return parse_whole(text, &frequency, hertz, error);
}

bool parse_electronvolts(const char *text, double *electronvolts, GError **error)
{
    return parse_quantity(text, &energy, electronvolts, error);
}

bool parse_farads(const char *text, double *farads, GError **error)
{
    return parse_quantity(text, &capacitance, farads, error);
}

bool parse_load(const char *text, uint32_t supply_mv, double *ohms, GError **error)
{
    double amperes = 0;

    if (!strpbrk(text, "Aa")) {
        return parse_quantity(text, &resistance, ohms, error);
    }
    if (!parse_quantity(text, &current, &amperes, error)) {
        return false;
    }
    *ohms = supply_mv / 1000.0 / amperes;
    return true;
}

bool parse_real(const char *text, double least, double most, double *value, GError **error)
{
    g_autoptr(GString) number = g_string_new(NULL);
    const char *rest = scan_number(text + strspn(text, " "), number);
    char *end = NULL;

    *value = g_ascii_strtod(g_string_append(number, rest ? rest : "")->str, &end);
    if (!rest || *end || (*rest && g_ascii_tolower(*rest) != 'e')) {
        return bad_input(error, "'%s' is not a plain number; write it like 0.25 or 1e-6", text);
    }
    if (fabs(*value) >= 1 && !check_comma(text, error)) {
        return false;
    }
    return (*value >= least && *value <= most) ||
           bad_input(error, "'%s' is out of range; give %g to %g", text, least, most);
}

static bool parse_bytes(const char *text, const Dimension *dimension, uint32_t *bytes,
                        GError **error)
{
    uint64_t value = 0;
    const bool parsed = g_ascii_strncasecmp(text, "0x", 2) == 0
                            ? parse_count(text, (uint64_t)dimension->least,
                                          (uint64_t)dimension->most, &value, error)
                            : parse_whole(text, dimension, &value, error);

    *bytes = (uint32_t)value;
    return parsed;
}

bool parse_offset(const char *text, uint32_t *bytes, GError **error)
{
    Dimension offset = size;

    offset.least = 0;
    offset.range = "0 to 16MiB";
    return parse_bytes(text, &offset, bytes, error);
}

bool parse_size(const char *text, uint32_t *bytes, GError **error)
{
    return parse_bytes(text, &size, bytes, error);
}

bool parse_capacity(const char *text, uint64_t *bytes, GError **error)
{
    return parse_whole(text, &capacity, bytes, error);
}

bool parse_sensed(const char *text, Sensed quantity, int64_t *millionths, GError **error)
{
    double value = 0;
    bool parsed = true;

    if (quantity != SENSED_TEMPERATURE) {
        parsed = parse_quantity(text, &sensed[quantity], &value, error);
    } else if (!text_same(text, "board")) {
        parsed = parse_quantity(text, &temperature, &value, error);
        value += KELVIN_AT_0C;
    }
    *millionths = parsed ? (int64_t)round(value * 1e6) : 0;
    return parsed;
}

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, GError **error)
{
    const bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    guint64 value = 0;

    if (!g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, least, most, &value,
                                    NULL)) {
        return bad_input(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                         least, most);
    }
    *count = value;
    return true;
}

DurationText format_duration(VTime span)
{
    const double seconds = vtime_seconds(span);
    const bool in_seconds = span >= VTIME_SECOND || span == 0;
    const bool in_ms = span >= VTIME_MS;
    char number[24];
    DurationText result;

    g_ascii_formatd(number, sizeof number, seconds < 1e5 ? "%.6g" : "%.0f",
                    seconds * (in_seconds ? 1
                               : in_ms    ? 1e3
                                          : 1e6));
    g_snprintf(result.text, sizeof result.text, "%s%s", number,
               in_seconds ? "s"
               : in_ms    ? "ms"
                          : "us");
    return result;
}
