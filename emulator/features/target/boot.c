#include "emulator/features/target/boot.h"

#include <string.h>

#include "emulator/scenario/arguments.h"

#define LONG_CUT (10 * VTIME_SECOND)
/* Firmware may halt after its alarm, so that is looked for this often. */
#define SLICE (200 * VTIME_MS)

enum { LEAST_SEED_BYTES = 4, NONCE_BYTES_COMPARED = 16, SEED_DIGITS_SHOWN = 16 };

typedef struct {
    Session *session;
    const CompiledTarget *compiled;
    const Boot *boot;
    GBytes *values[ASSETS];
    uint64_t troubles_before;
} BootWatch;

bool boot_declare(Plan *plan, const Node *name, Boot *boot, GError **error)
{
    static const char *const others[] = {"alarm", "repeated", "wrong_key", "key_failed"};

    for (uint32_t field = 0; field < BOOT_FIELDS; field++) {
        const ValueType other_type = field == BOOT_REPEATED ? VALUE_TEXT : VALUE_TRUTH;

        if (!argument_field(
                plan, name, field < ASSETS ? asset_names[field] : others[field - ASSETS],
                field < ASSETS ? VALUE_BYTES : other_type, &boot->fields[field], error)) {
            return false;
        }
    }
    return true;
}

bool boot_start_cold(Session *session, const CompiledTarget *compiled)
{
    const bool was_attacked = session->state.marks.is_attacked;
    Outcome outcome = OUTCOME_PAUSED;

    if (compiled->cold_start) {
        const bool has_started = steps_run(session, compiled->cold_start);

        session->state.marks.is_attacked = was_attacked; /* the target's steps are no attacker's */
        return has_started;
    }
    if (!compiled->wakes) {
        board_console_drop_input(session->board);
        return session_power_cycle(session, LONG_CUT);
    }
    outcome = session_wait(session, session_after(session, compiled->within), HAPPENED_WAKE);
    return outcome == OUTCOME_HAPPENED ||
           session_fail_with(session, g_strdup("a wake from standby"), outcome, compiled->within);
}

static void keep(BootWatch *watch, AssetId id, GBytes *value)
{
    g_bytes_unref(watch->values[id]);
    watch->values[id] = value;
}

static bool is_seen_at_start(AssetId id)
{
    return asset_is_cells(id) || id == ASSET_BEST_CELLS || id == ASSET_RAM;
}

static void set_breakpoints(const BootWatch *watch, bool on)
{
    for (AssetId id = 0; id < ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];

        if (asset->has_moment) {
            watch->session->system.engine->set_breakpoint(asset->moment, false);
        }
    }
    for (AssetId id = 0; id < ASSETS && on; id++) {
        const Asset *asset = &watch->compiled->assets[id];
        bool is_needless = !asset->has_moment || watch->values[id];

        for (const Asset *earlier = watch->compiled->assets; earlier < asset; earlier++) {
            is_needless |= earlier->has_moment && earlier->moment == asset->moment;
        }
        if (!is_needless) {
            watch->session->system.engine->set_breakpoint(asset->moment, true);
        }
    }
}

/* Firmware may reset itself on the way, and then the last start is the one that counts. */
static void see_start(BootWatch *watch)
{
    for (AssetId id = 0; id < ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];

        keep(watch, id,
             asset->memory && is_seen_at_start(id) ? asset_cells(asset, watch->session->board)
                                                   : NULL);
    }
    set_breakpoints(watch, true);
}

/* True if that is where the boot is to stop. */
static bool see_moment(BootWatch *watch)
{
    const uint32_t pc = watch->session->board->cpu.place().pc;
    const Asset *until = watch->boot->until;

    for (AssetId id = 0; id < ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];

        if (asset->has_moment && asset->moment == pc) {
            keep(watch, id, asset_peek(asset, &watch->session->system));
        }
    }
    set_breakpoints(watch, true);
    return until && until->has_moment && until->moment == pc;
}

static bool has_alarmed(const BootWatch *watch)
{
    Pattern *alarm = watch->compiled->alarm;

    return alarm &&
           pattern_search(alarm, watch->session->captured, 0, TEXT_PAUSED).kind == MATCH_FOUND;
}

/* Under attack, a guest that crashes has refused to start. */
static bool has_crashed(const BootWatch *watch)
{
    return watch->session->state.marks.is_attacked &&
           watch->session->system.health.troubles > watch->troubles_before;
}

static Outcome wait_until_ready(BootWatch *watch)
{
    Session *session = watch->session;
    const Transcript *transcript = &session->state.transcript;
    const VTime deadline = session_after(session, watch->compiled->within);
    bool had_alarmed = false;

    see_start(watch);
    for (VTime slice_end = session_after(session, SLICE);;) {
        const Outcome outcome =
            session_wait(session, MIN(slice_end, deadline), HAPPENED_RESET | HAPPENED_WAKE);

        if (outcome == OUTCOME_HAPPENED) {
            see_start(watch);
        } else if (outcome == OUTCOME_BREAKPOINT) {
            if (see_moment(watch)) {
                return OUTCOME_MATCHED;
            }
        } else if (outcome != OUTCOME_TIME_UP || had_alarmed || slice_end >= deadline) {
            return outcome == OUTCOME_TIME_UP && transcript->expected.is_undecided
                       ? session_wait(session, transcript->quiet_at, 0)
                       : outcome;
        } else {
            had_alarmed = has_alarmed(watch) || has_crashed(watch);
            slice_end = session_after(session, MAX(SLICE, watch->compiled->within / 64));
        }
    }
}

/* A guest that has crashed uses nothing that it holds, but what it has sent still counts. */
static bool see_end(BootWatch *watch, bool has_refused)
{
    for (AssetId id = 0; id < ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];
        g_autoptr(GError) error = NULL;

        if (asset->pattern) {
            keep(watch, id,
                 asset_from_console(asset, watch->session->captured, id == ASSET_NONCE, &error));
        } else if (has_refused && id < ASSET_MARKER) {
            keep(watch, id, NULL);
        } else if (asset->memory && !asset->has_moment && !is_seen_at_start(id)) {
            keep(watch, id, asset_peek(asset, &watch->session->system));
        }
        if (error) {
            return node_blame(asset->node, &error) || session_script_error(watch->session, error);
        }
        watch->values[id] = watch->values[id] ? watch->values[id] : g_bytes_new("", 0);
    }
    return true;
}

static bool has_sent_an_asset(const BootWatch *watch)
{
    bool has_sent = false;

    for (AssetId id = 0; id < ASSETS; id++) {
        has_sent |= watch->compiled->assets[id].pattern && g_bytes_get_size(watch->values[id]);
    }
    return has_sent;
}

static const Value *variable(const Session *session, uint32_t index)
{
    static const Value unset = {0};
    const GArray *variables = session->state.variables;

    return index < variables->len ? &g_array_index(variables, Value, index) : &unset;
}

/* Which seeds an earlier boot of this trial had too, in words. */
static Value note_seeds(const BootWatch *watch, bool *repeats_nonce)
{
    const Value *before = variable(watch->session, watch->compiled->seeds_seen);
    g_autoptr(GString) seen = g_string_new("\n");
    g_autoptr(GString) repeated = g_string_new(NULL);

    if (before->data) {
        g_string_overwrite_len(seen, 0, g_bytes_get_data(before->data, NULL),
                               (gssize)g_bytes_get_size(before->data));
    }
    for (AssetId id = ASSET_SEED; id <= ASSET_NONCE; id++) {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(watch->values[id], &size);
        g_autofree char *hex =
            text_hex(bytes, id == ASSET_NONCE ? MIN(size, NONCE_BYTES_COMPARED) : size);
        g_autofree char *line = g_strdup_printf("\n%s %s\n", asset_names[id], hex);

        if (size >= LEAST_SEED_BYTES && strstr(seen->str, line)) {
            *repeats_nonce |= id == ASSET_NONCE;
            g_string_append_printf(repeated, "%s%s %.*s", repeated->len ? ", " : "",
                                   asset_names[id], SEED_DIGITS_SHOWN, hex);
        } else {
            g_string_append(seen, line + 1);
        }
    }
    values_set(watch->session->state.variables, watch->compiled->seeds_seen,
               value_data(VALUE_TEXT, seen->str, seen->len));
    return value_data(VALUE_TEXT, repeated->str, repeated->len);
}

static void set_variables(const BootWatch *watch, bool alarm)
{
    const CompiledTarget *compiled = watch->compiled;
    GArray *variables = watch->session->state.variables;
    const uint32_t *fields = watch->boot->fields;
    /* What the firmware shows of its key is the key that it uses. */
    const AssetId key = compiled->assets[ASSET_IDENTITY].node ? ASSET_IDENTITY : ASSET_KEY;
    bool differs = false;
    bool repeats_nonce = false;

    for (AssetId id = 0; id < ASSETS; id++) {
        values_set(variables, fields[id],
                   (Value){.type = VALUE_BYTES, .data = g_bytes_ref(watch->values[id])});
    }
    differs = !g_bytes_equal(watch->values[key],
                             variable(watch->session, compiled->first.fields[key])->data);
    values_set(variables, fields[BOOT_REPEATED], note_seeds(watch, &repeats_nonce));
    /* An alarm does not take back a nonce that has been sent again. */
    values_set(variables, fields[BOOT_ALARM],
               value_truth(alarm && !(repeats_nonce && compiled->assets[ASSET_NONCE].pattern)));
    values_set(variables, fields[BOOT_KEY_FAILED], value_truth(differs));
    values_set(variables, fields[BOOT_WRONG_KEY],
               value_truth(differs && g_bytes_get_size(watch->values[key]) > 0));
}

bool boot_run(Session *session, const CompiledTarget *compiled, const Boot *boot)
{
    BootWatch watch = {session, compiled, boot, {0}, session->system.health.troubles};
    Transcript *transcript = &session->state.transcript;
    g_autoptr(GString) captured = g_string_new(NULL);
    Outcome outcome = OUTCOME_PAUSED;
    bool alarm = false;
    bool has_refused = false;
    bool has_booted = false;

    session_break_line(session);
    transcript_expect(transcript, compiled->ready);
    session->captured = captured;
    outcome = wait_until_ready(&watch);
    set_breakpoints(&watch, false);
    alarm = has_alarmed(&watch);
    if (outcome == OUTCOME_TIME_UP && !alarm && session->state.marks.is_attacked) {
        health_look_ahead(&session->system, ALL_TROUBLES);
    }
    has_refused = outcome != OUTCOME_MATCHED && outcome < OUTCOME_REFUSED && has_crashed(&watch);
    if (outcome == OUTCOME_MATCHED || has_refused || (alarm && outcome < OUTCOME_TROUBLE)) {
        transcript_expect(transcript, NULL);
        has_booted = see_end(&watch, has_refused && !alarm);
    } else {
        session_fail_with(
            session, g_strdup_printf("the console to match '%s'", pattern_source(compiled->ready)),
            outcome, compiled->within);
    }
    if (has_booted) {
        set_variables(&watch, alarm || (has_refused && !has_sent_an_asset(&watch)));
    }
    if (has_booted && !boot->until && compiled->on_boot) {
        compiled->on_boot(session, watch.values);
    }
    session->captured = NULL;
    for (AssetId id = 0; id < ASSETS; id++) {
        g_bytes_unref(watch.values[id]);
    }
    return has_booted;
}
