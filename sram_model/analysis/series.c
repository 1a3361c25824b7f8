#include "sram_model/analysis/series.h"

#include <math.h>
#include <string.h>

#include "sram_model/analysis/overwritten.h"

#define MOST_KELVIN_APART 10.0F
/* Other chips are nearer to 0.5, and no known ramp gets this far. */
#define OTHER_CHIP_DISTANCE 0.4
#define MOST_LOST 1.2 /* 1, and room for chips that differ in weight */

typedef struct {
    double to_held, weight, to_device, to_previous;
} Readout;

static void clear_point(void *point)
{
    g_free(((SeriesPoint *)point)->name);
}

Series *series_new(const Findings *findings, const float *celsius, SeriesBench bench)
{
    Series *series = g_new(Series, 1);

    *series = (Series){
        findings,
        celsius,
        bench,
        .points = g_array_new(FALSE, FALSE, sizeof(SeriesPoint)),
        .clean = memset(g_malloc(findings->size), 0xff, findings->size),
        .figures = g_array_new(FALSE, FALSE, sizeof(Readout)),
        .previous = g_malloc(findings->size),
    };
    g_array_set_clear_func(series->points, clear_point);
    overwritten_blank(findings, series->clean);
    for (uint32_t i = 0; i < findings->size; i++) {
        series->cells += series->clean[i] ? 8 : 0;
    }
    return series;
}

void series_free(Series *series)
{
    g_array_unref(series->points);
    g_array_unref(series->figures);
    g_free(series->clean);
    g_free(series->previous);
    g_free(series);
}

/* To `other`, or without it to `byte` everywhere. */
static double clean_distance(const Series *series, const uint8_t *bytes, const uint8_t *other,
                             uint8_t byte)
{
    uint32_t bits = 0;

    for (uint32_t i = 0; i < series->findings->size; i++) {
        bits +=
            (uint32_t)__builtin_popcount((bytes[i] ^ (other ? other[i] : byte)) & series->clean[i]);
    }
    return bits / series->cells;
}

/* The count of devices if none is that chip at that temperature. */
static uint32_t nearest_device(const Series *series, float celsius, const uint8_t *bytes)
{
    const Findings *findings = series->findings;
    uint32_t nearest = findings->device_count;
    double least = OTHER_CHIP_DISTANCE;

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const double distance =
            clean_distance(series, bytes, findings->devices[i].first_readout, 0);

        if (distance < least && fabsf(series->celsius[i] - celsius) < MOST_KELVIN_APART) {
            nearest = i;
            least = distance;
        }
    }
    return nearest;
}

void series_add_readout(Series *series, const SeriesConditions *conditions, const uint8_t *bytes)
{
    const Findings *findings = series->findings;
    const bool is_first = series->figures->len == 0;
    Readout readout = {
        .to_held = clean_distance(series, bytes, NULL, series->bench.held),
        .weight = clean_distance(series, bytes, NULL, 0),
        .to_device = NAN,
        .to_previous = is_first ? NAN : clean_distance(series, bytes, series->previous, 0),
    };

    if (is_first) {
        series->device = conditions->rise_s > 0 ? nearest_device(series, conditions->celsius, bytes)
                                                : findings->device_count;
    }
    if (series->device < findings->device_count) {
        readout.to_device =
            clean_distance(series, bytes, findings->devices[series->device].first_readout, 0);
    }
    g_array_append_val(series->figures, readout);
    memcpy(series->previous, bytes, findings->size);
}

/* A lost cell shows only if it powers up as the opposite of what it held. */
static double share_that_shows(const Series *series)
{
    Moments distance = {0};

    for (uint32_t i = 0; i < series->findings->device_count; i++) {
        moments_add(&distance, clean_distance(series, series->findings->devices[i].first_readout,
                                              NULL, series->bench.held));
    }
    return distance.mean;
}

const char *series_end_point(Series *series, const SeriesConditions *conditions, const char *name)
{
    const uint32_t count = series->figures->len;
    g_autofree double *to_held = g_new(double, count);
    Moments weight = {0};
    Moments to_device = {0};
    Moments to_previous = {0};
    SeriesPoint point = {.conditions = *conditions, .device = series->device, .modelled = NAN};
    bool has_stranger = false;

    for (uint32_t i = 0; i < count; i++) {
        const Readout *readout = &g_array_index(series->figures, Readout, i);

        to_held[i] = readout->to_held;
        moments_add(&weight, readout->weight);
        moments_add(&to_device, readout->to_device);
        moments_add(&to_previous, readout->to_previous);
        has_stranger |= !(readout->to_device < OTHER_CHIP_DISTANCE);
    }
    g_array_set_size(series->figures, 0);
    point.weight = moments_mean(&weight);
    point.distance_to_device = moments_mean(&to_device);
    point.distance = moments_mean(&to_previous);
    point.lost =
        conditions->cut_s > 0 ? box_of(to_held, count).median / share_that_shows(series) : NAN;
    if (series->cells == 0) {
        return "all of RAM is overwritten in the ordinary power-ups";
    }
    if (conditions->rise_s > 0 && has_stranger) {
        return "a ramp needs ordinary power-ups of the same chip, within 10 K of its temperature, "
               "and no other DIR has those for all its readouts";
    }
    if (conditions->cut_s > 0 && !(point.lost < MOST_LOST)) {
        return "its readouts are further from what RAM held than a power-up is; give --held, the "
               "byte that was written before the cut";
    }
    point.lost = conditions->cut_s > 0 ? fmin(point.lost, 1) : NAN;
    point.name = g_strdup(name);
    g_array_append_val(series->points, point);
    return NULL;
}
