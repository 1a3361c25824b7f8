#include "emulator/experiments/tamper.h"

#include <string.h>

enum { MOST_PLACES = 2048, LONGER_PLACES = 32, TWINS = 4, MOST_FIELD_BYTES = 48 };

bool tamper_check_target(Plan *plan, const Node *step, GError **error)
{
    return plan_target(plan)->assets[ASSET_HELPER].memory ||
           node_error(step, error, "the target names no helper");
}

static uint8_t *read_helper(const Tampering *tampering)
{
    return g_bytes_unref_to_data(
        asset_cells(tampering->asset, tampering->experiment->session->board), &(size_t){0});
}

Tampering tampering_begin(Experiment *experiment)
{
    Tampering tampering = {experiment, .asset = &experiment->target->assets[ASSET_HELPER]};

    experiment_storage(experiment);
    session_restore(experiment->session, experiment->start);
    tampering.genuine = read_helper(&tampering);
    tampering.forged = read_helper(&tampering);
    return tampering;
}

void tampering_end(Tampering *tampering, Value values[4])
{
    values[0] = value_integer(tampering->tried);
    values[1] = value_integer(tampering->refused);
    values[2] = value_truth(tampering->accepted != NULL);
    values[3] = value_of_text(tampering->accepted ? tampering->accepted : g_strdup(""));
    g_free(tampering->genuine);
    g_free(tampering->forged);
}

/* What the firmware shows of its key, if that is a wrong one; else NULL. */
static GBytes *wrong_key_of(Tampering *tampering, const uint8_t *helper)
{
    Experiment *experiment = tampering->experiment;
    const AssetId key = target_shown_key(experiment->target);

    experiment_restore(experiment, experiment->start, tampering->tried);
    experiment_write(experiment, tampering->asset, helper);
    if (!experiment_cold_boot(experiment) || experiment_value(experiment, BOOT_ALARM)->integer) {
        tampering->refused++;
        return NULL;
    }
    return experiment_value(experiment, BOOT_WRONG_KEY)->integer
               ? g_bytes_ref(experiment_value(experiment, key)->data)
               : NULL;
}

/* A wrong key that the same boot has with genuine helper data is not the attacker's doing. */
void tampering_try(Tampering *tampering, const char *format, ...)
{
    g_autoptr(GBytes) forged = NULL;
    g_autoptr(GBytes) genuine = NULL;
    va_list arguments;

    memset(tampering->experiment->flips, 0, tampering->experiment->ram_size);
    if (!tampering->accepted) {
        tampering->tried++;
        forged = wrong_key_of(tampering, tampering->forged);
        genuine = forged ? wrong_key_of(tampering, tampering->genuine) : NULL;
    }
    if (forged && (!genuine || !g_bytes_equal(forged, genuine))) {
        va_start(arguments, format);
        tampering->accepted = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    memcpy(tampering->forged, tampering->genuine, tampering->asset->size);
}

static bool add_enrolment(Tampering *tampering, uint64_t run)
{
    const Storage *storage = experiment_storage(tampering->experiment);
    g_autofree uint8_t *stored = g_malloc(storage->whole_size);
    const bool is_enrolled = experiment_enrol(tampering->experiment, run, stored);

    for (uint32_t at = 0; is_enrolled && at < MIN(tampering->asset->size, storage->size); at++) {
        tampering->forged[at] ^= stored[at];
    }
    return is_enrolled;
}

bool tampering_add_difference(Tampering *tampering, uint32_t number)
{
    Experiment *experiment = tampering->experiment;
    const Asset *cells = &experiment->target->assets[ASSET_KEY_CELLS];
    const uint32_t start = cells->memory ? experiment_offset(experiment, cells) : 0;
    bool is_added = false;

    experiment->holds_cells = true;
    experiment_choose_twin(experiment, number);
    is_added = add_enrolment(tampering, 0);
    for (uint32_t at = 0; number % 2 && at < experiment->ram_size; at += 7) {
        experiment->flips[at] ^= at - start >= cells->size;
    }
    if (number % 2 == 0) {
        experiment->flips[start + number * cells->size / TAMPER_DIFFERENCES] ^= 1;
    }
    is_added &= add_enrolment(tampering, number % 2);
    experiment->holds_cells = false;
    return is_added;
}

void tampering_invert(Tampering *tampering, uint32_t start, uint32_t length)
{
    for (uint32_t at = start; at < MIN(start + length, tampering->asset->size); at++) {
        tampering->forged[at] ^= UINT8_MAX;
    }
}

/* A code corrects a short run of wrong bytes, so longer ones follow. */
static void invert_runs(Tampering *tampering)
{
    const uint32_t size = tampering->asset->size;

    for (uint32_t length = 1; length <= size; length *= 2) {
        const uint32_t stride = MAX(length, size / (length > 1 ? LONGER_PLACES : MOST_PLACES) +
                                                (length > 1 || size > MOST_PLACES));

        for (uint32_t start = 0; start + length <= size; start += stride) {
            tampering_invert(tampering, start, length);
            tampering_try(tampering, "%u byte%s inverted at offset %u", length,
                          length > 1 ? "s" : "", start);
        }
    }
}

GArray *tampering_fields(const Tampering *tampering, const uint8_t *varies)
{
    const uint8_t *genuine = tampering->genuine;
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (uint32_t at = 0; at < tampering->asset->size && offsets->len < MOST_FIELD_BYTES; at++) {
        const bool is_padding = at >= 4 && memcmp(genuine + at - 4, genuine + at - 3, 4) == 0;

        if (!varies[at] && !is_padding) {
            g_array_append_val(offsets, at);
        }
    }
    return offsets;
}

/* Only some values of a field pass a check of its range. */
static void change_fields(Tampering *tampering, const uint8_t *varies)
{
    g_autoptr(GArray) fields = tampering_fields(tampering, varies);

    for (guint each = 0; each < fields->len; each++) {
        const uint32_t at = g_array_index(fields, uint32_t, each);
        const uint8_t own = tampering->genuine[at];
        const uint8_t values[] = {0, 1, UINT8_MAX, (uint8_t)(own - 1), (uint8_t)(own + 1), own / 2};

        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            tampering->forged[at] = values[i];
            tampering_try(tampering, "the byte at offset %u set to %u", at, values[i]);
        }
    }
}

/* Firmware may take a blank store, or a blank tag, for that of a new device. */
static void blank_out(Tampering *tampering, const uint8_t *varies)
{
    const uint32_t size = tampering->asset->size;

    for (uint32_t fill = 0; fill <= UINT8_MAX; fill += UINT8_MAX) {
        memset(tampering->forged, (int)fill, size);
        tampering_try(tampering, "all of it set to 0x%02x", fill);
        for (uint32_t at = 0; at < size; at++) {
            tampering->forged[at] = varies[at] ? (uint8_t)fill : tampering->forged[at];
        }
        tampering_try(tampering, "all that is the chip's own set to 0x%02x", fill);
    }
}

static bool parse_tamper(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {TAMPER_RESULTS, {0}};

    return experiment_declare(plan, value, fields, arguments, error) &&
           tamper_check_target(plan, value, error);
}

static bool run_tamper(Session *session, const Step *step)
{
    const Results *results = step->arguments;
    Experiment experiment;
    Tampering tampering;
    g_autofree uint8_t *varies = NULL;
    Value values[MOST_RESULTS];

    experiment_begin(&experiment, session, results->plan);
    tampering = tampering_begin(&experiment);
    varies = g_malloc0(tampering.asset->size);
    for (uint32_t twin = 0; twin < TWINS; twin++) {
        memset(tampering.forged, 0, tampering.asset->size);
        experiment_choose_twin(&experiment, twin);
        if (add_enrolment(&tampering, twin)) {
            for (uint32_t at = 0; at < tampering.asset->size; at++) {
                varies[at] |= tampering.forged[at] ^ tampering.genuine[at];
            }
        }
        tampering_try(&tampering, "another chip's in its place");
    }
    change_fields(&tampering, varies);
    blank_out(&tampering, varies);
    for (uint32_t number = 0; number < TAMPER_DIFFERENCES; number++) {
        tampering_add_difference(&tampering, number);
        tampering_try(&tampering, "the difference of two enrolments of another chip added");
    }
    invert_runs(&tampering);
    tampering_end(&tampering, values);
    experiment_end(&experiment);
    return results_set(session, results, values);
}

const StepType tamper_steps[] = {
    {STEP("tamper", field_map, Results, "Changes each part of the helper data in turn",
          .fields = into_keys),
     .parse = parse_tamper, .run = run_tamper, .needs_power = true},
    {.run = NULL},
};
