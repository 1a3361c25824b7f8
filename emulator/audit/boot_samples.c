#include "emulator/audit/boot_samples.h"

#include <string.h>

#include "emulator/audit/drafting.h"
#include "emulator/util/error.h"
#include "emulator/util/escape.h"
#include "emulator/util/text.h"
#include "emulator/util/yaml_writer.h"

enum { MOST_LINES = 24, MOST_TEXT = 64 << 10, LONGEST_LITERAL = 40, STORE_BYTES = 512 << 10 };
#define BOOT_NS (UINT64_C(1000000) * BOOT_WATCHED_MS)

char *line_pattern(const char *line, size_t length)
{
    GString *pattern = g_string_new("^");
    uint32_t literals = 0;

    for (size_t at = 0; at < length; literals++) {
        const size_t digits = MIN(strspn(line + at, HEX_DIGITS), length - at);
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

typedef struct {
    GString *text;
    EscapeState escape;
} Capture;

static void on_console(void *context, const char *bytes, size_t size)
{
    Capture *capture = context;

    for (size_t i = 0; i < size && capture->text->len < MOST_TEXT; i++) {
        const uint8_t byte = bytes[i] ? (uint8_t)bytes[i] : 0x7f;

        if (escape_filter(&capture->escape, byte) && byte != '\r') {
            g_string_append_c(capture->text, (char)byte);
        }
    }
}

/* The whole lines that are printed until the boot ends. */
static GStrv capture_boot(AuditBoard *board)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_auto(GStrv) lines = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    Capture capture = {text, ESCAPE_NONE};
    ColdcellStop stop = COLDCELL_STOP_TIME;

    coldcell_on_console(board->handle, on_console, &capture);
    board->boot_has_ended = coldcell_run(board->handle, BOOT_NS, 1, NULL, &stop) != COLDCELL_OK ||
                            stop == COLDCELL_STOP_BOOTS;
    coldcell_on_console(board->handle, NULL, NULL);
    lines = g_strsplit(text->str, "\n", -1);
    for (uint32_t i = 0, count = 0; lines[i] && lines[i + 1] && count < MOST_LINES; i++) {
        if (*lines[i]) {
            g_strv_builder_add(kept, lines[i]);
            count++;
        }
    }
    return g_strv_builder_end(kept);
}

static bool start_cold(const BootSamples *samples, AuditBoard *board, GError **error)
{
    return audit_board_step(board, error, "%s",
                            samples->wakes ? "wait_for: wake" : "power_cycle: 10s");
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
    g_autofree char *start = line_pattern(last, strlen(last));
    g_autofree char *pattern = g_strconcat(start, "$", NULL);
    const uint32_t count = count_matches(pattern, lines);

    return count > 1 ? g_strdup_printf("(?:%s[\\s\\S]*?){%u}", pattern, count)
                     : g_steal_pointer(&pattern);
}

char *capture_ready_pattern(AuditBoard *board, char **other)
{
    g_auto(GStrv) lines = capture_boot(board);
    GString *pattern = g_string_new("^");

    for (char **line = lines; *line; line++) {
        g_autofree char *usual = line_pattern(*line, strlen(*line));

        g_string_append_printf(pattern, "(?!%s\\n)", usual);
    }
    g_free(*other);
    *other = g_string_free(g_string_append(pattern, ".+\\n"), FALSE);
    return *lines ? choose_ready(lines) : NULL;
}

/* The first line that only a soft reset prints; or just its label, which other alarms may share. */
static char *choose_alarm(char **warm, char **cold)
{
    for (; *warm; warm++) {
        const size_t label = strcspn(*warm, ";:");
        g_autofree char *by_label = line_pattern(*warm, label + ((*warm)[label] != '\0'));
        g_autofree char *whole = line_pattern(*warm, strlen(*warm));

        if (count_matches(by_label, cold) == 0) {
            return g_steal_pointer(&by_label);
        }
        if (count_matches(whole, cold) == 0) {
            return g_steal_pointer(&whole);
        }
    }
    return NULL;
}

/* A CPU that sleeps is past the instruction that it last ran. */
static uint32_t find_rest(AuditBoard *board, uint64_t start)
{
    uint64_t pc = 0;

    coldcell_read_register(board->handle, "pc", &pc);
    for (uint32_t back = 0; back <= 4; back += 2) {
        coldcell_restore(board->handle, start);
        if (audit_board_step(board, NULL, "run_to: %u", (uint32_t)pc - back)) {
            return (uint32_t)pc - back;
        }
    }
    return 0;
}

static bool sample_boot(BootSamples *samples, AuditBoard *board, uint32_t boot, GError **error)
{
    g_autofree char *ready = NULL;
    uint64_t start = 0;
    ColdcellStop stop = COLDCELL_STOP_TIME;

    if (!start_cold(samples, board, error) || coldcell_save(board->handle, &start) != COLDCELL_OK) {
        return false;
    }
    samples->ram[boot][STAGE_START] = g_bytes_new(board->ram, board->ram_size);
    samples->lines[boot] = capture_boot(board);
    if (boot == 0) {
        samples->ready = *samples->lines[boot] ? choose_ready(samples->lines[boot]) : NULL;
        samples->rests_at = samples->ready || board->boot_has_ended ? 0 : find_rest(board, start);
    }
    if (!samples->ready && !samples->rests_at) {
        return bad_input(error, "the firmware prints no line in 5 s and does not come to rest, so "
                                "nothing tells when it is ready; is --option console right?");
    }
    ready = samples->ready ? yaml_quote(samples->ready) : g_strdup_printf("%u", samples->rests_at);
    coldcell_restore(board->handle, start);
    if (audit_board_step(board, NULL, "run_to: main")) {
        samples->ram[boot][STAGE_MAIN] = g_bytes_new(board->ram, board->ram_size);
    }
    coldcell_restore(board->handle, start);
    coldcell_run(board->handle, 1, 0, NULL, &stop); /* the boot before may have left text unread */
    if (!audit_board_step(board, error, "%s: %s", samples->ready ? "expect" : "run_to", ready)) {
        return error_within(error, "the firmware's boots end with different output: ");
    }
    samples->ram[boot][STAGE_READY] = g_bytes_new(board->ram, board->ram_size);
    return true;
}

static void read_store(BootSamples *samples, AuditBoard *board)
{
    for (uint32_t i = board->machine->memory_count; i-- > 0;) {
        const MemorySpec *memory = &board->machine->memories[i];

        samples->store = memory->kind == MEMORY_EXTERNAL ? memory : samples->store;
    }
    if (samples->store &&
        audit_board_step(board, NULL, "read: {memory: %s, at: 0, size: %u, into: store}",
                         samples->store->name, MIN(samples->store->size, STORE_BYTES))) {
        samples->stored = audit_board_bytes(board, "store");
    }
}

static bool sample_reset_and_noise(BootSamples *samples, AuditBoard *board, GError **error)
{
    g_auto(GStrv) warm = NULL;
    uint64_t ready = 0;

    if (coldcell_save(board->handle, &ready) != COLDCELL_OK ||
        !audit_board_step(board, error, "reset: pin")) {
        return false;
    }
    warm = capture_boot(board);
    samples->alarm = choose_alarm(warm, samples->lines[0]);
    coldcell_restore(board->handle, ready);
    if (!start_cold(samples, board, error)) {
        return false;
    }
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        const MemorySpec *bank = &board->machine->memories[i];

        if (bank->kind == MEMORY_SRAM) {
            audit_board_step(board, NULL, "write: {at: %u, from: 'noise(%u, %u)'}", bank->base, i,
                             bank->size);
        }
    }
    samples->with_noise = capture_boot(board);
    return true;
}

static bool open_chip(AuditBoard *board, const ColdcellOptions *options, const char *enrolment,
                      GError **error)
{
    return audit_board_open(board, options, error) &&
           (!enrolment || audit_board_step(board, error, "%s", enrolment));
}

static void on_log(void *context, const LogRecord *entry)
{
    drafting_note_missing_part(context, entry);
}

bool boot_samples_collect(BootSamples *samples, const ColdcellOptions *options,
                          const char *enrolment, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_auto(AuditBoard) board = {0};
    g_auto(AuditBoard) other = {0};
    uint64_t start = 0;

    samples->missing_parts = g_string_new(NULL);
    if (!open_chip(&board, options, enrolment, error) ||
        coldcell_save(board.handle, &start) != COLDCELL_OK) {
        return false;
    }
    client_on_log_record(board.handle, on_log, samples->missing_parts);
    samples->wakes = audit_board_step(&board, NULL, "wait_for: wake");
    coldcell_restore(board.handle, start);
    read_store(samples, &board);
    for (uint32_t boot = 0; boot < FIRST_CHIP_BOOTS; boot++) {
        if (!sample_boot(samples, &board, boot, error)) {
            return false;
        }
    }
    settings_put(overrides->options, "chip", "1000003");
    return sample_reset_and_noise(samples, &board, error) &&
           open_chip(&other, &OPTIONS_WITH(options, overrides), enrolment, error) &&
           sample_boot(samples, &other, SECOND_CHIP_BOOT, error);
}

void boot_samples_clear(BootSamples *samples)
{
    for (uint32_t boot = 0; boot < SAMPLED_BOOTS; boot++) {
        g_strfreev(samples->lines[boot]);
        for (BootStage stage = 0; stage < BOOT_STAGES; stage++) {
            g_bytes_unref(samples->ram[boot][stage]);
        }
    }
    if (samples->missing_parts) {
        g_string_free(samples->missing_parts, TRUE);
    }
    g_strfreev(samples->with_noise);
    g_bytes_unref(samples->stored);
    g_free(samples->ready);
    g_free(samples->alarm);
}
