#include "emulator/cli/sram_input.h"

#include <gsl/gsl_errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <string.h>

#include "emulator/image/dump_names.h"
#include "emulator/util/quantity.h"

#define MOST_KEPT_BYTES (UINT32_C(2) << 30) /* a readout of each device */

enum { MOST_NOTES = 20 };

static bool parse_from(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                       GError **error)
{
    return parse_offset(text, value, error);
}

static const FieldType flag_offset = {"OFFSET", .parse = parse_from};

const Field sram_input_flags[] = {
    FIELD("from", flag_offset, SramInput, series.from, "Skip this much at the start of each dump"),
    FIELD("size", field_size, SramInput, series.size, "Use only this much of each dump",
          .example = "SIZE"),
    FIELD("address", field_count, SramInput, address, "The dumps' start address, if they give none",
          .example = "ADDRESS"),
    {0},
};

static void take(DumpSeries *series, const uint8_t *bytes)
{
    SramInput *input = (SramInput *)series;

    if (!input->survey) {
        const uint64_t address = series->address;

        input->survey = survey_new(series->taken_size, dump_sram_offset(address) + series->from,
                                   input->operand_count);
        input->first_address = address + series->from;
    }
    survey_add_readout(input->survey, bytes);
}

static void note_skipped(DumpSeries *series, const char *path, const char *why)
{
    if (++((SramInput *)series)->skipped <= MOST_NOTES) {
        cli_say("note: skipping %s: %s", path, why);
    }
}

/* A folder that has an @ in its real name takes precedence. */
static char *path_of(const char *operand)
{
    const char *at = g_file_test(operand, G_FILE_TEST_EXISTS) ? NULL : strrchr(operand, '@');

    return g_strndup(operand, at ? (size_t)(at - operand) : strlen(operand));
}

static bool read_device(SramInput *input, const char *operand, const char *path, const char *name,
                        GError **error)
{
    const char *at = operand + strlen(path);
    float celsius = input->celsius;
    uint32_t readouts = 0;

    if (*at && !parse_temperature(at + 1, &celsius, error)) {
        return error_within(error, "%s: no such folder, and after the @, ", operand);
    }
    if (!dump_series_read(&input->series, path, &readouts, error)) {
        return false;
    }
    if (readouts > 0) {
        survey_end_device(input->survey, name);
        g_array_append_val(input->temperatures, celsius);
    }
    return true;
}

static bool read_devices(SramInput *input, char **operands, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, input->operand_count + 1);
    g_auto(GStrv) names = NULL;

    for (uint32_t i = 0; operands[i]; i++) {
        paths[i] = path_of(operands[i]);
    }
    names = dump_device_names((const char *const *)paths);
    for (uint32_t i = 0; operands[i]; i++) {
        if (!read_device(input, operands[i], paths[i], names[i], error)) {
            return false;
        }
    }
    if (input->series.stride) {
        cli_say("note: the dumps list %u bytes in each %" PRIu64 ", which are treated as adjacent; "
                "sizes, offsets and layout count only those",
                input->series.sampled, input->series.stride);
    }
    return true;
}

bool sram_input_read(SramInput *input, const Invocation *call, GError **error)
{
    const uint32_t count = g_strv_length(call->operands);
    bool ok = (!input->series.size || input->series.size >= DUMP_LEAST_BYTES ||
               bad_input(error, "--size must be at least %d bytes", DUMP_LEAST_BYTES)) &&
              (count <= SURVEY_MOST_DEVICES ||
               bad_input(error, "more than the limit of %d devices", SURVEY_MOST_DEVICES));

    /* Else glibc gives each file's buffers back, and faults them in again for the next. */
    (void)mallopt(M_TOP_PAD, 32 << 20);
    (void)mallopt(M_MMAP_THRESHOLD, 32 << 20);
    gsl_set_error_handler_off(); /* odd dumps may give NAN, but must not abort */
    if (cli_is_given(call, "address")) {
        input->series.address = input->address;
        input->series.addressed_path = g_strdup("--address puts it");
    }
    input->operand_count = count;
    input->series.most_size = MOST_KEPT_BYTES / count;
    input->series.take = take;
    input->series.on_skip = note_skipped;
    input->temperatures = g_array_new(FALSE, FALSE, sizeof(float));
    ok = ok && read_devices(input, call->operands, error);
    if (input->skipped > MOST_NOTES) {
        cli_say("note: skipping %u more", input->skipped - MOST_NOTES);
    }
    if (ok && input->survey) {
        input->findings = survey_finish(input->survey);
    }
    return ok && (input->findings || bad_input(error, "no SRAM readouts found"));
}

void sram_input_clear(SramInput *input)
{
    dump_series_clear(&input->series);
    g_clear_pointer(&input->survey, survey_free);
    g_clear_pointer(&input->findings, findings_free);
    g_clear_pointer(&input->temperatures, g_array_unref);
}
