#include <math.h>
#include <string.h>

#include "sram_model/allocate.h"
#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/layout.h"
#include "sram_model/analysis/overwritten.h"
#include "sram_model/analysis/survey_state.h"

#define FOREIGN_DISTANCE 0.3 /* readouts of one chip are closer, from -40 to 125 C */

/* Blocks are 1 KiB, as in the paper, but a small dump still needs a few for its intervals. What is
 * left over at the end joins the last. */
static void split_into_blocks(Findings *findings)
{
    uint32_t block_size = 1024;

    while (block_size > WORD_BYTES && findings->size / block_size < 8) {
        block_size /= 2;
    }
    findings->block_count = findings->size / block_size;
    findings->blocks = g_new0(BlockFindings, findings->block_count);
    for (uint32_t i = 0; i < findings->block_count; i++) {
        findings->blocks[i].span =
            (Span){i * block_size,
                   block_size + (i + 1 == findings->block_count) * (findings->size % block_size)};
    }
}

static void device_clear(void *data)
{
    DeviceFindings *device = data;

    g_free(device->name);
    g_free(device->map);
    g_free(device->block_weights);
}

/* With small pages, faults would take a tenth of a fleet's time. */
static uint8_t *allocate_readouts(size_t size)
{
    uint8_t *readouts = g_aligned_alloc(1, size, size >= SRAM_HUGE_PAGE ? SRAM_HUGE_PAGE : 64);

    sram_advise_huge_pages(readouts, size);
    return readouts;
}

Survey *survey_new(uint32_t size, uint32_t offset, uint32_t most_devices)
{
    Survey *survey = g_new0(Survey, 1);
    Findings *findings = survey->findings = g_new0(Findings, 1);

    findings->size = size;
    findings->offset = offset;
    findings->first_readouts = allocate_readouts(((size_t)size * most_devices + 63) / 64 * 64);
    findings->convergence = g_array_new(FALSE, FALSE, sizeof(ConvergencePoint));
    findings->inter.convergence = g_array_new(FALSE, FALSE, sizeof(ConvergencePoint));
    findings->overwritten = g_array_new(FALSE, FALSE, sizeof(Overwritten));
    findings->warnings = g_ptr_array_new_with_free_func(g_free);
    split_into_blocks(findings);
    survey->devices = g_array_new(FALSE, FALSE, sizeof(DeviceFindings));
    g_array_set_clear_func(survey->devices, device_clear);
    survey->block_sums = g_new0(BlockSums, findings->block_count);
    survey->overwritten_count = g_new0(uint16_t, size / WORD_BYTES);
    survey->is_overwritten = g_malloc0(size / WORD_BYTES);
    survey->masks = g_array_new(FALSE, FALSE, sizeof(LayoutCandidate));
    survey->first_readouts = tally_new(size);
    survey->pair_distances =
        g_new(uint16_t, (size_t)findings->block_count * FINDINGS_SAMPLED_PAIRS);
    survey->tally = tally_new(size);
    survey->previous = g_malloc(size);
    survey->is_trivial = g_malloc(size / WORD_BYTES);
    survey->next_device_point = survey->next_readout_point = 2;
    return survey;
}

void findings_free(Findings *findings)
{
    for (uint32_t i = 0; i < findings->device_count; i++) {
        device_clear(&findings->devices[i]);
    }
    g_free(findings->devices);
    g_aligned_free(findings->first_readouts);
    g_free(findings->blocks);
    g_array_unref(findings->convergence);
    g_free(findings->inter.alias);
    g_free(findings->inter.alias_map);
    g_free(findings->inter.pair_bits);
    g_free(findings->inter.correlations);
    g_array_unref(findings->inter.convergence);
    g_array_unref(findings->overwritten);
    g_ptr_array_unref(findings->warnings);
    g_free(findings);
}

void survey_free(Survey *survey)
{
    g_clear_pointer(&survey->findings, findings_free);
    device_clear(&survey->device);
    g_array_unref(survey->devices);
    g_free(survey->block_sums);
    g_free(survey->overwritten_count);
    g_free(survey->is_overwritten);
    g_array_unref(survey->masks);
    tally_free(survey->first_readouts);
    g_free(survey->pair_distances);
    tally_free(survey->tally);
    g_free(survey->previous);
    g_free(survey->is_trivial);
    g_free(survey);
}

uint8_t *survey_map(const Survey *survey, Tally *tally)
{
    const uint32_t *ones = tally_ones(tally);
    uint8_t *map = g_malloc(findings_mapped_cells(survey->findings));

    for (uint32_t cell = 0; cell < findings_mapped_cells(survey->findings); cell++) {
        map[cell] = (uint8_t)lround(255.0 * ones[cell] / tally->patterns);
    }
    return map;
}

void survey_add_point(GArray *curve, Tally *tally)
{
    if (!curve->len ||
        g_array_index(curve, ConvergencePoint, curve->len - 1).count < tally->patterns) {
        const ConvergencePoint point = {tally->patterns,
                                        tally_means(tally, 0, tally->size).min_entropy};

        g_array_append_val(curve, point);
    }
}

static void compare_with_previous(Survey *survey, const uint8_t *bytes, const uint8_t *previous)
{
    const Findings *findings = survey->findings;
    double distance = 0;

    for (size_t i = 0; i < findings->block_count; i++) {
        const Span block = findings->blocks[i].span;
        const uint32_t bits = bits_differing(bytes + block.from, previous + block.from, block.size);

        distance += bits / (8.0 * findings->size);
        if (survey->pairs < FINDINGS_SAMPLED_PAIRS) {
            survey->pair_distances[i * FINDINGS_SAMPLED_PAIRS + survey->pairs] = (uint16_t)bits;
        }
    }
    survey->pairs += survey->pairs < FINDINGS_SAMPLED_PAIRS;
    moments_add(&survey->step_distances, distance);
    survey->device.repeated_readouts += distance == 0;
    survey->device.foreign_readouts += distance > FOREIGN_DISTANCE;
}

static bool is_convergence_device(const Survey *survey)
{
    return survey->findings->convergence_device == survey->devices->len;
}

void survey_add_readout(Survey *survey, const uint8_t *bytes)
{
    DeviceFindings *device = &survey->device;
    const uint32_t size = survey->findings->size;
    const double weight = share_differing(bytes, NULL, size);

    if (device->readouts++ == 0) {
        device->first_readout = memcpy(
            survey->findings->first_readouts + (size_t)survey->devices->len * size, bytes, size);
        device->first_weight = weight;
        tally_reset(survey->tally);
        memset(survey->is_trivial, 0, size / WORD_BYTES);
        survey->readout_weights = survey->step_distances = (Moments){0};
    } else {
        compare_with_previous(survey, bytes,
                              device->readouts == 2 ? device->first_readout : survey->previous);
        if (device->readouts == 2) {
            tally_add(survey->tally, device->first_readout);
        }
        tally_add(survey->tally, bytes);
        memcpy(survey->previous, bytes, size);
    }
    moments_add(&survey->readout_weights, weight);
    overwritten_flag_trivial(bytes, size, survey->is_trivial);
    if (is_convergence_device(survey) && device->readouts == survey->next_readout_point) {
        survey_add_point(survey->findings->convergence, survey->tally);
        survey->next_readout_point = tally_next_sample_size(device->readouts);
    }
}

Tally *survey_last_tally(Survey *survey)
{
    const GArray *ended = survey->devices;

    if (survey->tally->patterns == 0) {
        tally_add(survey->tally,
                  survey->device.readouts
                      ? survey->device.first_readout
                      : g_array_index(ended, DeviceFindings, ended->len - 1).first_readout);
    }
    return survey->tally;
}

void survey_end_device(Survey *survey, const char *name)
{
    Findings *findings = survey->findings;
    DeviceFindings *device = &survey->device;

    device->name = g_strdup(name);
    device->same_chip_as = survey->devices->len;
    survey_measure_device(survey);
    if (is_convergence_device(survey) && device->readouts > 1) {
        survey_add_point(findings->convergence, survey->tally);
    } else if (is_convergence_device(survey)) {
        findings->convergence_device++;
    }
    findings->readouts += device->readouts;
    tally_add(survey->first_readouts, device->first_readout);
    if (survey->first_readouts->patterns == survey->next_device_point) {
        survey_add_point(findings->inter.convergence, survey->first_readouts);
        survey->next_device_point = tally_next_sample_size(survey->next_device_point);
    }
    g_array_append_vals(survey->devices, device, 1);
    *device = (DeviceFindings){0};
}

static Estimate mean_over_devices(const Findings *findings, size_t field)
{
    const Estimate *only = &(Estimate){NAN, NAN, NAN};
    Moments values = {0};

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const Estimate *own =
            (const Estimate *)((const char *)&findings->devices[i].figures + field);

        moments_add(&values, own->value);
        only = isnan(own->value) ? only : own;
    }
    return values.count < 2
               ? *only
               : estimate_share(values.mean, uncertainty_of_mean(&values), (Uncertainty){0});
}

static void summarize_readouts(Survey *survey)
{
    Findings *findings = survey->findings;

    findings->figures = (ReadoutFigures){
        mean_over_devices(findings, offsetof(ReadoutFigures, weight)),
        mean_over_devices(findings, offsetof(ReadoutFigures, distance)),
        mean_over_devices(findings, offsetof(ReadoutFigures, min_entropy)),
        mean_over_devices(findings, offsetof(ReadoutFigures, stable)),
    };
    findings->worst_block_distance = NAN;
    for (uint32_t i = 0; i < findings->device_count; i++) {
        findings->worst_block_distance =
            fmax(findings->worst_block_distance, findings->devices[i].worst_block_distance);
    }
    for (size_t i = 0; i < findings->block_count; i++) {
        BlockFindings *block = &findings->blocks[i];
        double distances[FINDINGS_SAMPLED_PAIRS];

        for (uint32_t pair = 0; pair < survey->pairs; pair++) {
            distances[pair] = survey->pair_distances[i * FINDINGS_SAMPLED_PAIRS + pair] /
                              (8.0 * block->span.size);
        }
        block->intra_box = box_of(distances, survey->pairs);
        block->weight = moments_mean(&survey->block_sums[i].weight);
        block->intra_distance = moments_mean(&survey->block_sums[i].distance);
        block->intra_min_entropy = moments_mean(&survey->block_sums[i].min_entropy);
        block->inter_distance = block->inter_min_entropy = NAN;
    }
}

/* An overwritten run may by chance run on for a word or two in a few devices of many; those are
 * dropped. */
static bool is_overwritten(const Survey *survey, uint32_t word)
{
    const uint32_t near = 8;
    const uint32_t words = survey->findings->size / WORD_BYTES;
    const uint32_t count = survey->overwritten_count[word];

    for (uint32_t i = word - MIN(word, near); count && i < MIN(words, word + near + 1); i++) {
        if (survey->overwritten_count[i] > 4 * count) {
            return false;
        }
    }
    return count > 0;
}

static void gather_overwritten(Survey *survey)
{
    Findings *findings = survey->findings;
    GArray *spans = findings->overwritten;
    const uint32_t block_size = findings->blocks[0].span.size;

    for (uint32_t word = 0; word < findings->size / WORD_BYTES; word++) {
        const uint32_t at = word * WORD_BYTES;
        Overwritten *last = NULL;

        survey->is_overwritten[word] = is_overwritten(survey, word);
        if (!survey->is_overwritten[word]) {
            continue;
        }
        if (word == 0 || !survey->is_overwritten[word - 1]) {
            g_array_append_vals(spans, &(Overwritten){.span.from = at}, 1);
        }
        last = &g_array_index(spans, Overwritten, spans->len - 1);
        last->span.size += WORD_BYTES;
        last->devices = MAX(last->devices, survey->overwritten_count[word]);
        findings->blocks[MIN(at / block_size, findings->block_count - 1)].is_overwritten = true;
    }
}

Findings *survey_finish(Survey *survey)
{
    Findings *findings = survey->findings;

    survey_last_tally(survey); /* while it can still find the last device */
    findings->device_count = survey->devices->len;
    findings->devices = g_array_steal(survey->devices, NULL);
    summarize_readouts(survey);
    if (findings->device_count > 1) {
        survey_compare_devices(survey);
    }
    gather_overwritten(survey);
    if (findings->device_count > 1) {
        layout_search(findings, survey->first_readouts, survey->is_overwritten, survey->masks);
    }
    layout_measure(findings, survey->masks);
    survey_warn(findings);
    return g_steal_pointer(&survey->findings);
}
