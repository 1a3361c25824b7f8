#include "emulator/audit/survey.h"

#include <string.h>

#include "emulator/sim/transcript.h"
#include "emulator/util/error.h"
#include "emulator/util/yaml_writer.h"

enum { MOST_LINES = 24, MOST_TEXT = 64 << 10, LONGEST_LITERAL = 40, STORE_BYTES = 512 << 10 };
#define BOOT_NS UINT64_C(5000000000)

const GRegex *survey_secrets(void)
{
    static GRegex *secrets;

    if (!secrets) {
        secrets = g_regex_new("(?:(?<=0x)|\\b)[0-9a-fA-F]{8,}\\b", G_REGEX_RAW, 0, NULL);
    }
    return secrets;
}

char *survey_line_pattern(const char *line, size_t length)
{
    GString *pattern = g_string_new("^");
    uint32_t literals = 0;

    for (size_t at = 0; at < length; literals++) {
        const size_t digits = MIN(strspn(line + at, "0123456789abcdefABCDEF"), length - at);
        const bool starts_word = at == 0 || !g_ascii_isalnum(line[at - 1]) || line[at - 1] == 'x';
        const bool is_number = digits && starts_word &&
                               (at + digits == length || !g_ascii_isalnum(line[at + digits])) &&
                               (digits >= 8 || strcspn(line + at, G_CSET_DIGITS) < digits);

        if (literals == LONGEST_LITERAL) {
            return g_string_free(g_string_append(pattern, ".*"), FALSE);
        }
        if (is_number) {
            g_string_append(pattern, "\\w+");
        } else if (g_ascii_isprint(line[at])) {
            g_string_append(pattern, strchr("\\^$.|?*+()[]{}", line[at]) ? "\\" : "");
            g_string_append_c(pattern, line[at]);
        } else {
            g_string_append_c(pattern, '.');
        }
        at += is_number ? digits : 1;
    }
    return g_string_free(pattern, FALSE);
}

static void on_console(void *transcript, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && ((Transcript *)transcript)->text->len < MOST_TEXT; i++) {
        transcript_put(transcript, bytes[i] ? (uint8_t)bytes[i] : 0x7f, 0);
    }
}

/* The whole lines that are printed until the boot ends. */
static GStrv hear_boot(Workbench *bench)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_auto(GStrv) lines = NULL;
    Transcript transcript;
    ColdcellStop stop = COLDCELL_STOP_TIME;

    transcript_init(&transcript);
    coldcell_on_console(bench->board, on_console, &transcript);
    bench->boot_has_ended = coldcell_run(bench->board, BOOT_NS, 1, NULL, &stop) != COLDCELL_OK ||
                            stop == COLDCELL_STOP_BOOTS;
    coldcell_on_console(bench->board, NULL, NULL);
    lines = g_strsplit(transcript.text->str, "\n", -1);
    for (uint32_t i = 0, count = 0; lines[i] && lines[i + 1] && count < MOST_LINES; i++) {
        if (*lines[i]) {
            g_strv_builder_add(kept, lines[i]);
            count++;
        }
    }
    transcript_clear(&transcript);
    return g_strv_builder_end(kept);
}

static bool start_cold(const BootSurvey *survey, Workbench *bench, GError **error)
{
    return workbench_step(bench, error, "%s",
                          survey->wakes ? "wait_for: wake" : "power_cycle: 10s");
}

static uint32_t count_matches(const char *pattern, char **lines)
{
    uint32_t count = 0;

    for (; *lines; lines++) {
        count += (uint32_t)g_regex_match_simple(pattern, *lines, G_REGEX_RAW, 0);
    }
    return count;
}

/* The last line; or, if it is one of several alike, the last of those. */
static char *choose_ready(char **lines)
{
    const char *last = lines[g_strv_length(lines) - 1];
    g_autofree char *start = survey_line_pattern(last, strlen(last));
    g_autofree char *pattern = g_strconcat(start, "$", NULL);
    const uint32_t count = count_matches(pattern, lines);

    return count > 1 ? g_strdup_printf("(?:%s[\\s\\S]*?){%u}", pattern, count)
                     : g_steal_pointer(&pattern);
}

char *survey_hear_ready(Workbench *bench)
{
    g_auto(GStrv) lines = hear_boot(bench);

    return *lines ? choose_ready(lines) : NULL;
}

/* The first line that only a soft reset prints; or just its label, which other alarms may share. */
static char *choose_alarm(char **warm, char **cold)
{
    for (; *warm; warm++) {
        const size_t label = strcspn(*warm, ";:");
        g_autofree char *by_label = survey_line_pattern(*warm, label + ((*warm)[label] != '\0'));
        g_autofree char *whole = survey_line_pattern(*warm, strlen(*warm));

        if (count_matches(by_label, cold) == 0) {
            return g_steal_pointer(&by_label);
        }
        if (count_matches(whole, cold) == 0) {
            return g_steal_pointer(&whole);
        }
    }
    return NULL;
}

static bool watch_boot(BootSurvey *survey, Workbench *bench, uint32_t boot, GError **error)
{
    g_autofree char *ready = NULL;
    uint64_t start = 0;
    ColdcellStop stop = COLDCELL_STOP_TIME;

    if (!start_cold(survey, bench, error) || coldcell_save(bench->board, &start) != COLDCELL_OK) {
        return false;
    }
    survey->ram[boot][MOMENT_START] = g_bytes_new(bench->ram, bench->ram_size);
    survey->lines[boot] = hear_boot(bench);
    if (!*survey->lines[boot]) {
        return bad_input(error, "the firmware prints no line in 5 s, so nothing tells when it is "
                                "ready; is --option console right?");
    }
    survey->ready = survey->ready ? survey->ready : choose_ready(survey->lines[boot]);
    ready = yaml_quote(survey->ready);
    coldcell_restore(bench->board, start);
    if (workbench_step(bench, NULL, "run_to: main")) {
        survey->ram[boot][MOMENT_MAIN] = g_bytes_new(bench->ram, bench->ram_size);
    }
    coldcell_restore(bench->board, start);
    coldcell_run(bench->board, 1, 0, NULL, &stop); /* the boot before may have left text unread */
    if (!workbench_step(bench, error, "expect: %s", ready)) {
        return error_within(error, "the firmware's boots do not end alike: ");
    }
    survey->ram[boot][MOMENT_READY] = g_bytes_new(bench->ram, bench->ram_size);
    return true;
}

static void read_store(BootSurvey *survey, Workbench *bench)
{
    for (uint32_t i = bench->machine->memory_count; i-- > 0;) {
        const MemorySpec *memory = &bench->machine->memories[i];

        survey->store = memory->kind == MEMORY_EXTERNAL ? memory : survey->store;
    }
    if (survey->store &&
        workbench_step(bench, NULL, "read: {memory: %s, at: 0, size: %u, into: store}",
                       survey->store->name, MIN(survey->store->size, STORE_BYTES))) {
        survey->stored = workbench_bytes(bench, "store");
    }
}

static bool disturb(BootSurvey *survey, Workbench *bench, GError **error)
{
    g_auto(GStrv) warm = NULL;
    uint64_t ready = 0;

    if (coldcell_save(bench->board, &ready) != COLDCELL_OK ||
        !workbench_step(bench, error, "reset: pin")) {
        return false;
    }
    warm = hear_boot(bench);
    survey->alarm = choose_alarm(warm, survey->lines[0]);
    coldcell_restore(bench->board, ready);
    if (!start_cold(survey, bench, error)) {
        return false;
    }
    for (uint32_t i = 0; i < bench->machine->memory_count; i++) {
        const MemorySpec *bank = &bench->machine->memories[i];

        if (bank->kind == MEMORY_SRAM) {
            workbench_step(bench, NULL, "write: {at: %u, from: 'noise(%u, %u)'}", bank->base, i,
                           bank->size);
        }
    }
    survey->on_foreign_ram = hear_boot(bench);
    return true;
}

static bool open_chip(Workbench *bench, const ColdcellOptions *options, const char *enrolment,
                      GError **error)
{
    return workbench_open(bench, options, error) &&
           (!enrolment || workbench_step(bench, error, "%s", enrolment));
}

bool survey_boots(BootSurvey *survey, const ColdcellOptions *options, const char *enrolment,
                  GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_auto(Workbench) bench = {0};
    g_auto(Workbench) other = {0};
    uint64_t start = 0;

    if (!open_chip(&bench, options, enrolment, error) ||
        coldcell_save(bench.board, &start) != COLDCELL_OK) {
        return false;
    }
    survey->wakes = workbench_step(&bench, NULL, "wait_for: wake");
    coldcell_restore(bench.board, start);
    read_store(survey, &bench);
    for (uint32_t boot = 0; boot < SURVEY_OWN_BOOTS; boot++) {
        if (!watch_boot(survey, &bench, boot, error)) {
            return false;
        }
    }
    settings_put(overrides->options, "chip", "1000003");
    return disturb(survey, &bench, error) &&
           open_chip(&other, &(ColdcellOptions){overrides, .state = options->state}, enrolment,
                     error) &&
           watch_boot(survey, &other, SURVEY_OTHER_CHIP, error);
}

void boot_survey_clear(BootSurvey *survey)
{
    for (uint32_t boot = 0; boot < SURVEY_BOOTS; boot++) {
        g_strfreev(survey->lines[boot]);
        for (Moment moment = 0; moment < MOMENTS; moment++) {
            g_bytes_unref(survey->ram[boot][moment]);
        }
    }
    g_strfreev(survey->on_foreign_ram);
    g_bytes_unref(survey->stored);
    g_free(survey->ready);
    g_free(survey->alarm);
}
