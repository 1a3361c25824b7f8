#include "sram_model/analysis/fit.h"

#include <math.h>

#include "sram_model/analysis/clone.h"
#include "sram_model/analysis/simulate.h"

#define MOST_EXPONENT_ERROR 0.1

enum { CHIPS_FOR_A_SPREAD = 10, SIMULATED_CHIPS = 32, MOST_SIMULATED_READOUTS = 1000 };

typedef struct {
    const Findings *findings;
    const float *celsius;
    CellClasses classes;
    ClassBias *biases; /* for each device */
    Fit *fit;
} Fitting;

static bool is_own_chip(const Fitting *fitting, uint32_t device)
{
    return fitting->findings->devices[device].same_chip_as == device;
}

static double pair_distance(const Findings *findings, uint32_t device, uint32_t earlier)
{
    return findings->inter.pair_bits[(size_t)device * findings->device_count + earlier] /
           (8.0 * findings->size);
}

/* Four places are all that dumps can give, and they keep the last bits of libm out of the file. */
static float rounded(double value, double least, double most)
{
    return (float)(round(CLAMP(value, least, most) * 1e4) / 1e4 + 0.0);
}

float fit_three_digits(double positive)
{
    const double unit = pow(10, floor(log10(positive)) - 2);

    return (float)(round(positive / unit) * unit);
}

SramConstant fit_constant(double value, double least, double most, const char *source)
{
    return (SramConstant){rounded(value, least, most), {.text = source}};
}

static double relative_kelvin(double celsius)
{
    return (celsius + 273.15) / 298.15;
}

/* The noise's variance, against that at 25 C. */
static double noise_growth(const SramProfile *profile, double celsius)
{
    return pow(relative_kelvin(celsius), 2.0 * profile->noise_exponent.value);
}

/* Its own part and the temperature's. */
static double mismatch_variance(const SramProfile *profile, double celsius)
{
    return 1 + pow(profile->mismatch_per_kelvin.value * (celsius - 25), 2);
}

/* Its variance, against the mismatch's at the device's temperature; NAN if no noise was seen. */
static double relative_noise(const Fitting *fitting, uint32_t device)
{
    const double distance = fitting->findings->devices[device].clean_distance;

    return distance > 0
               ? 1 / class_correlation(&fitting->classes, &fitting->biases[device], distance) - 1
               : NAN;
}

static double relative_noise_or_modelled(const Fitting *fitting, uint32_t device)
{
    const SramProfile *profile = &fitting->fit->profile;
    const double measured = relative_noise(fitting, device);

    return isnan(measured)
               ? pow(profile->noise.value, 2) * noise_growth(profile, fitting->celsius[device]) /
                     mismatch_variance(profile, fitting->celsius[device])
               : measured;
}

/* A cell's skew is a vector of its mismatch and its temperature's part, and turns as that grows:
 * the correlation between two temperatures is the cosine of the angle. */
static double per_kelvin_from(const Fitting *fitting, uint32_t device, uint32_t earlier)
{
    const double distance = pair_distance(fitting->findings, device, earlier);
    const double cosine =
        class_correlation(&fitting->classes, &fitting->biases[earlier], distance) *
        sqrt((1 + relative_noise_or_modelled(fitting, device)) *
             (1 + relative_noise_or_modelled(fitting, earlier)));
    const double tangent = tan(acos(fmin(cosine, 1)));
    const double a = fitting->celsius[device] - 25;
    const double b = fitting->celsius[earlier] - 25;

    /* The lower root of tangent * (1 + k^2 a b) = k |a - b|. */
    return 2 * tangent / (fabs(a - b) + sqrt(pow(a - b, 2) - 4 * tangent * tangent * a * b));
}

static void fit_temperature(const Fitting *fitting)
{
    Moments slopes = {0};

    for (uint32_t i = 0; i < fitting->findings->device_count; i++) {
        const uint32_t earlier = fitting->findings->devices[i].same_chip_as;

        if (fabsf(fitting->celsius[i] - fitting->celsius[earlier]) >= FIT_LEAST_KELVIN_APART) {
            moments_add(&slopes, per_kelvin_from(fitting, i, earlier));
        }
    }
    if (slopes.count) {
        fitting->fit->profile.mismatch_per_kelvin = fit_constant(
            slopes.mean, 0, 1, "fitted to one chip's distance between two temperatures");
    } else {
        fit_add_undetermined(fitting->fit, "The effect of temperature. It needs one chip at two "
                                           "temperatures, given as DIR@-18C.");
    }
}

static double log_noise(const Fitting *fitting, uint32_t device)
{
    return log(relative_noise(fitting, device) *
               mismatch_variance(&fitting->fit->profile, fitting->celsius[device])) /
           2;
}

/* A straight line through the logs, if enough cells have flipped for its slope to mean anything. */
static void fit_noise_exponent(const Fitting *fitting)
{
    const Findings *findings = fitting->findings;
    double products = 0;
    double squares = 0;
    double precision = 0;

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const uint32_t earlier = findings->devices[i].same_chip_as;
        const double warmer =
            log(relative_kelvin(fitting->celsius[i]) / relative_kelvin(fitting->celsius[earlier]));
        const double noisier = log_noise(fitting, i) - log_noise(fitting, earlier);

        if (!isnan(noisier)) {
            products += warmer * noisier;
            squares += warmer * warmer;
            precision +=
                warmer * warmer * findings->devices[i].clean_distance * 8 * findings->size / 2;
        }
    }
    if (precision > 1 / (MOST_EXPONENT_ERROR * MOST_EXPONENT_ERROR)) {
        fitting->fit->profile.noise_exponent = fit_constant(
            products / squares, -3, 3, "fitted to one chip's noise at two temperatures");
    }
}

static void fit_noise(const Fitting *fitting)
{
    SramProfile *profile = &fitting->fit->profile;
    Moments noise = {0};
    Moments spread = {0};

    for (uint32_t i = 0; i < fitting->findings->device_count; i++) {
        if (is_own_chip(fitting, i)) {
            moments_add(&noise, sqrt(relative_noise(fitting, i) *
                                     mismatch_variance(profile, fitting->celsius[i]) /
                                     noise_growth(profile, fitting->celsius[i])));
            moments_add(&spread, fitting->findings->devices[i].block_noise_variance);
        }
    }
    if (spread.count) {
        profile->noise_log_deviation = fit_constant(sqrt(fmax(spread.mean, 0)), 0, 1,
                                                    "fitted to that distance's spread over blocks");
    } else if (noise.count) {
        fit_add_undetermined(fitting->fit,
                             "How noise differs between blocks. It needs eight clean ones.");
    }
    if (noise.count) {
        /* The profile has the median of a log-normal level; the dumps show its mean. */
        profile->noise =
            fit_constant(noise.mean * exp(-pow(profile->noise_log_deviation.value, 2) / 2), 0.001,
                         10, "fitted to the intra-device distance");
    } else {
        fit_add_undetermined(fitting->fit, "Noise. It needs two readouts of a device.");
    }
}

/* The likeliest deviation, not the unbiased one: only with it do the model's chips have the dumps'
 * mean square bias, and so their distance. What the cells' own draw adds is taken off. */
static double spread_of(const Findings *findings, const Moments *over_chips)
{
    const double by_chance = M_PI / 2 / (8.0 * findings->size);

    return sqrt(fmax(over_chips->squares / (double)over_chips->count - by_chance, 0));
}

static void fit_biases(const Fitting *fitting)
{
    const Findings *findings = fitting->findings;
    Fit *fit = fitting->fit;
    SramProfile *profile = &fit->profile;
    Moments terms[SRAM_MAX_LAYOUT_TERMS + 1] = {0};

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const double scale = sqrt(mismatch_variance(profile, fitting->celsius[i]) *
                                  (1 + relative_noise_or_modelled(fitting, i)));

        for (uint32_t term = 0; is_own_chip(fitting, i) && term <= findings->pattern_count;
             term++) {
            moments_add(&terms[term], scale * fitting->biases[i].term[term]);
        }
    }
    fit->chips = (uint32_t)terms[0].count;
    profile->bias = fit_constant(terms[0].mean, -10, 10, "fitted to the Hamming weight");
    profile->layout_terms = findings->pattern_count;
    for (uint32_t i = 0; i < findings->pattern_count; i++) {
        profile->layout[i] = (SramLayoutTerm){
            findings->patterns[i].mask,
            rounded(terms[i + 1].mean, -10, 10),
            rounded(spread_of(findings, &terms[i + 1]), 0, 10),
            {.text = "fitted to the dumps' spectrum"},
        };
    }
    if (fit->chips == 1) {
        fit_add_undetermined(fit, "How chips differ. Every chip gets this one's layout.");
        return;
    }
    profile->bias_deviation = fit_constant(spread_of(findings, &terms[0]), 0, 10,
                                           "fitted to that weight's spread over chips");
    if (fit->chips < CHIPS_FOR_A_SPREAD) {
        fit_add_undetermined(
            fit, "Exactly how chips differ: spreads from %u chips are uncertain by %.0f %%.",
            fit->chips, 100 / sqrt(2.0 * (fit->chips - 1)));
    }
}

static void apply_clone(const Fitting *fitting, Tally *tally)
{
    Fit *fit = fitting->fit;
    SramProfile *profile = &fit->profile;
    const double noise = sqrt(relative_noise_or_modelled(fitting, 0));

    fit->clone_levels =
        clone_cells(fitting->findings, tally, &fitting->classes, &fitting->biases[0], noise);
    profile->clone = (SramClone){fitting->findings->offset, fitting->findings->size,
                                 fitting->celsius[0], fit->clone_levels};
    profile->noise.value =
        rounded(noise / sqrt(noise_growth(profile, fitting->celsius[0])), 0.001, 10);
    profile->noise_log_deviation =
        (SramConstant){.origin.text = "a clone's cells have their blocks' noise in them"};
    fit_add_undetermined(
        fit,
        "Which cells flip less often than about once in %u power-ups, and which way heat "
        "and cold push each. The clone has as many such cells, but not the same ones.",
        tally->patterns + 1);
}

static void add_check(Fit *fit, FitCheck check)
{
    if (!isnan(check.measured) && !isnan(check.modelled)) {
        fit->checks[fit->check_count++] = check;
    }
}

static void add_figures(Moments sums[4], const ReadoutFigures *figures)
{
    moments_add(&sums[0], figures->weight.value);
    moments_add(&sums[1], figures->distance.value);
    moments_add(&sums[2], figures->min_entropy.value);
    moments_add(&sums[3], figures->stable.value);
}

/* Simulated chips are read as often as the first device, so the figures have the same bias. */
static void check_by_simulation(const Fitting *fitting)
{
    const Findings *findings = fitting->findings;
    Fit *fit = fitting->fit;
    const uint32_t first = findings->convergence->len ? findings->convergence_device : 0;
    const uint32_t readouts = findings->devices[first].readouts;
    g_autoptr(Findings) model = simulate(&(Simulation){
        &fit->profile, .first_chip = 1, .seed = 1, .chips = fit->clone_levels ? 1 : SIMULATED_CHIPS,
        .readouts = MIN(readouts, MOST_SIMULATED_READOUTS), .offset = findings->offset,
        .size = findings->size, .celsius = fitting->celsius[first]});
    const ReadoutFigures *modelled = &model->figures;
    Moments real[4] = {0};
    Moments apart = {0};

    for (uint32_t i = 0; i < findings->device_count; i++) {
        if (findings->devices[i].readouts == readouts &&
            fitting->celsius[i] == fitting->celsius[first]) {
            add_figures(real, &findings->devices[i].figures);
        }
        for (uint32_t j = 0; j < i && is_own_chip(fitting, i); j++) {
            moments_add(&apart, is_own_chip(fitting, j) ? pair_distance(findings, i, j) : NAN);
        }
    }
    add_check(fit, (FitCheck){"Hamming weight", "hamming_weight", moments_mean(&real[0]),
                              modelled->weight.value, true});
    add_check(fit, (FitCheck){"Intra-device distance", "intra_hd", moments_mean(&real[1]),
                              modelled->distance.value, true});
    add_check(fit, (FitCheck){"Intra-device min-entropy", "intra_min_entropy",
                              moments_mean(&real[2]), modelled->min_entropy.value, false});
    add_check(fit, (FitCheck){"Stable cells", "stable_cells", moments_mean(&real[3]),
                              modelled->stable.value, false});
    add_check(fit, (FitCheck){"Inter-device distance", "inter_hd", moments_mean(&apart),
                              model->inter.distance.value, false});
}

/* Dumps show a chip as it is now: its past is in the fitted constants already. */
static SramProfile start_from(const SramProfile *base)
{
    SramProfile profile = *base;
    const SramConstant no_past = {.origin.text = "what wear the chips had is in the bias"};

    profile.past_median_s = profile.past_log_deviation = profile.past_zeros = no_past;
    profile.worn.count = profile.written.count = 0;
    profile.clone = (SramClone){0};
    return profile;
}

static bool shows_sram(const Findings *findings)
{
    bool has_noise = false;
    bool has_pairs = false;

    for (uint32_t i = 0; i < findings->device_count; i++) {
        has_pairs |= findings->devices[i].readouts > 1;
        has_noise |= findings->devices[i].clean_distance > 0;
    }
    return !isnan(findings->devices[0].clean_weight) && has_noise == has_pairs;
}

Fit *fit_profile(const Findings *findings, const float *celsius, const SramProfile *base,
                 Tally *to_clone)
{
    g_autofree ClassBias *biases = g_new(ClassBias, findings->device_count);
    Fitting fitting = {findings, celsius, cell_classes(findings), biases, NULL};

    if (!shows_sram(findings)) {
        return NULL;
    }
    fitting.fit = g_new0(Fit, 1);
    fitting.fit->profile = start_from(base);
    fitting.fit->undetermined = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < findings->device_count; i++) {
        biases[i] = class_bias_fit(&fitting.classes, &findings->devices[i]);
    }
    fit_temperature(&fitting);
    fit_noise_exponent(&fitting);
    fit_noise(&fitting);
    fit_biases(&fitting);
    if (to_clone) {
        apply_clone(&fitting, to_clone);
    }
    fit_add_undetermined(fitting.fit, "Aging, and how much of the bias is wear.");
    check_by_simulation(&fitting);
    return fitting.fit;
}

void fit_free(Fit *fit)
{
    g_ptr_array_unref(fit->undetermined);
    g_free(fit->clone_levels);
    g_free(fit);
}
