/* The dials, and the steps that are made from them. */
#include <inttypes.h>
#include <math.h>

#include "emulator/lab/ui.h"

static const char *const off_times[] = {"100us", "1ms",   "2ms", "5ms", "10ms", "20ms", "50ms",
                                        "100ms", "200ms", "1s",  "10s", "1min", "1h"};
static const char *const dips[] = {"50mV",  "100mV", "150mV", "200mV", "250mV",
                                   "300mV", "0.5V",  "1V",    "1.5V",  "2V"};
static const char *const ages[] = {"1d", "30d", "1y", "5y", "10y"};
static const double temperatures[] = {-60, -40, -20, 0, 25, 55, 85, 125};
static const double supplies[] = {0, 0.1, 0.2, 0.5, 1, 1.5, 1.8, 2, 2.4, 2.7, 3, 3.3, 3.6};
static const double speeds[] = {0.0001, 0.001, 0.01, 0.1, 1, 10};

const char *dial_name(DialId id)
{
    static const char *const names[DIALS] = {"Off time", "Dip to", "Supply", "Temp.",
                                             "Age by",   "Chip",   "Speed"};

    return names[id];
}

char *dial_text(const Ui *ui, DialId id)
{
    const Experiment *experiment = ui->experiment;

    switch (id) {
    case DIAL_OFF_TIME:
        return g_strdup(off_times[ui->off_time]);
    case DIAL_DIP:
        return g_strdup(dips[ui->dip]);
    case DIAL_AGE:
        return g_strdup(ages[ui->age]);
    case DIAL_SUPPLY:
        return g_strdup_printf("%g V", experiment->state.supply_mv / 1000.0);
    case DIAL_TEMPERATURE:
        return g_strdup_printf("%g °C", experiment->state.celsius);
    case DIAL_CHIP:
        return g_strdup_printf("%" PRIu64, experiment->description->chip);
    default:
        return experiment->speed < 1 ? g_strdup_printf("1/%g", round(1 / experiment->speed))
                                     : g_strdup_printf("×%g", experiment->speed);
    }
}

static size_t turn_index(size_t index, int32_t notches, size_t count)
{
    return (size_t)CLAMP((int32_t)index + notches, 0, (int32_t)count - 1);
}

/* The next value in a rising list, or `now` if there is none that way. */
static double turn_value(double now, int32_t notches, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double value = values[notches > 0 ? i : count - 1 - i];

        if (notches > 0 ? value > now : value < now) {
            return value;
        }
    }
    return now;
}

void dial_turn(Ui *ui, DialId id, int32_t notches)
{
    Experiment *experiment = ui->experiment;
    const ColdcellState *state = &experiment->state;

    switch (id) {
    case DIAL_OFF_TIME:
        ui->off_time = turn_index(ui->off_time, notches, G_N_ELEMENTS(off_times));
        break;
    case DIAL_DIP:
        ui->dip = turn_index(ui->dip, notches, G_N_ELEMENTS(dips));
        break;
    case DIAL_AGE:
        ui->age = turn_index(ui->age, notches, G_N_ELEMENTS(ages));
        break;
    case DIAL_SUPPLY:
        experiment_do(
            experiment, "supply: %gV",
            turn_value(state->supply_mv / 1000.0, notches, supplies, G_N_ELEMENTS(supplies)));
        break;
    case DIAL_TEMPERATURE:
        experiment_do(
            experiment, "temperature: %gC",
            turn_value(state->celsius, notches, temperatures, G_N_ELEMENTS(temperatures)));
        break;
    case DIAL_CHIP:
        if (notches > 0 || experiment->description->chip > 1) {
            ui_change_chip(ui, notches > 0 ? experiment->description->chip + 1
                                           : experiment->description->chip - 1);
        }
        break;
    default:
        experiment->speed = turn_value(experiment->speed, notches, speeds, G_N_ELEMENTS(speeds));
    }
}

void ui_toggle_power(Ui *ui)
{
    Experiment *experiment = ui->experiment;

    experiment_do(experiment, "supply: %gV",
                  experiment->state.power == COLDCELL_POWER_OFF
                      ? experiment->description->nominal_mv / 1000.0
                      : 0);
}

void ui_cut(Ui *ui)
{
    experiment_do(ui->experiment, "power_cycle: %s", off_times[ui->off_time]);
}

void ui_dip(Ui *ui)
{
    experiment_do(ui->experiment, "supply: {volts: %s, for: %s}", dips[ui->dip],
                  off_times[ui->off_time]);
}

void ui_age(Ui *ui)
{
    experiment_do(ui->experiment, "age: %s", ages[ui->age]);
}

void dials_reset(Ui *ui)
{
    ui->off_time = 4;
    ui->dip = 7;
    ui->age = 2;
}
