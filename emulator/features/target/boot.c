#include "emulator/features/target/boot.h"

#include <string.h>

#include "emulator/features/target/readable.h"
#include "emulator/hw/power.h"
#include "emulator/puf/secret_search.h"
#include "emulator/scenario/arguments.h"

#define LONG_CUT (10 * VTIME_SECOND)
/* Firmware may halt after its alarm, so that is looked for this often. */
#define SLICE (200 * VTIME_MS)

enum { LEAST_SEED_BYTES = 4, NONCE_BYTES_COMPARED = 16, SEED_DIGITS_SHOWN = 16 };
enum { MOST_FRAME_TEXT = 1 << 20, RECENT_FRAME_TEXT = 1024 };
enum { MOST_READS = 6 }; /* after steps of `use`, not counting its last */

typedef struct {
    Session *session;
    const CompiledTarget *compiled;
    const Boot *boot;
    GBytes *values[WATCHED_ASSETS];
    uint64_t troubles_before;
    bool has_signalled_alarm; /* by its address or its pins */
    GArray *breakpoints;      /* that are set */
    GByteArray *readable;
    GString *frames, *frame_bytes; /* that it has sent by radio: as lines of hex, and as they are */
    SessionSnapshot **refreshed;   /* is set each time that the cells come back; or NULL */
} BootWatch;

bool boot_declare(Plan *plan, const Node *name, Boot *boot, GError **error)
{
    static const struct {
        const char *name;
        ValueType type;
    } others[] = {
        {"alarm", VALUE_TRUTH},      {"repeated", VALUE_TEXT},  {"wrong_key", VALUE_TRUTH},
        {"key_failed", VALUE_TRUTH}, {"is_ready", VALUE_TRUTH}, {"public", VALUE_BYTES},
        {"console", VALUE_BYTES},    {"readable", VALUE_BYTES}, {"outcome", VALUE_TEXT}};

    for (uint32_t field = 0; field < BOOT_FIELDS; field++) {
        if (!argument_field(plan, name,
                            field < ASSETS ? asset_names[field] : others[field - ASSETS].name,
                            field < ASSETS ? VALUE_BYTES : others[field - ASSETS].type,
                            &boot->fields[field], error)) {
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
        return session_power_cycle(session, MAX(LONG_CUT, board_cold_cut_time(session->board)));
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

static void add_breakpoint(const BootWatch *watch, uint32_t address)
{
    for (guint i = 0; i < watch->breakpoints->len; i++) {
        if (g_array_index(watch->breakpoints, uint32_t, i) == address) {
            return;
        }
    }
    g_array_append_val(watch->breakpoints, address);
    watch->session->system.engine->set_breakpoint(address, true);
}

/* At each place that has not been seen yet. */
static void set_breakpoints(const BootWatch *watch, bool on)
{
    const CompiledTarget *compiled = watch->compiled;

    for (guint i = 0; i < watch->breakpoints->len; i++) {
        watch->session->system.engine->set_breakpoint(
            g_array_index(watch->breakpoints, uint32_t, i), false);
    }
    g_array_set_size(watch->breakpoints, 0);
    for (AssetId id = 0; id < WATCHED_ASSETS && on; id++) {
        if (compiled->assets[id].has_moment && !watch->values[id]) {
            add_breakpoint(watch, compiled->assets[id].moment);
        }
    }
    if (on && compiled->ready.has_address) {
        add_breakpoint(watch, compiled->ready.address);
    }
    if (on && compiled->alarm.has_address && !watch->has_signalled_alarm) {
        add_breakpoint(watch, compiled->alarm.address);
    }
}

/* Firmware may reset itself on the way, and then the last start is the one that counts. */
static void see_start(BootWatch *watch)
{
    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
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
    const CompiledTarget *compiled = watch->compiled;
    const uint32_t pc = watch->session->board->cpu.place().pc;
    const Asset *until = watch->boot->until;

    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
        const Asset *asset = &compiled->assets[id];

        if (asset->has_moment && asset->moment == pc) {
            keep(watch, id, asset_peek(asset, &watch->session->system));
        }
    }
    watch->has_signalled_alarm |= compiled->alarm.has_address && compiled->alarm.address == pc;
    set_breakpoints(watch, true);
    return (until && until->has_moment && until->moment == pc) ||
           (compiled->ready.has_address && compiled->ready.address == pc);
}

static bool has_made_secret(const BootWatch *watch)
{
    bool has_made = false;

    for (AssetId id = 0; id < ASSET_MARKER; id++) {
        has_made |= watch->values[id] != NULL;
    }
    return has_made;
}

/* Likewise, after a reset, a wake, the return of a part of RAM or a change of a pin. */
static bool see_event(BootWatch *watch)
{
    const Board *board = watch->session->board;
    const uint32_t happened = board->state.happened;
    const bool are_cells_back =
        happened & (HAPPENED_WAKE | HAPPENED_RAM_BACK) && !has_made_secret(watch);

    if (are_cells_back) {
        values_set(watch->session->state.variables, watch->compiled->refreshes, value_truth(true));
    }
    if (are_cells_back && watch->refreshed) {
        g_clear_pointer(watch->refreshed, session_snapshot_free);
        *watch->refreshed = session_save(watch->session);
    }
    if (happened & (HAPPENED_RESET | HAPPENED_WAKE)) {
        see_start(watch);
        return false;
    }
    for (AssetId id = 0; are_cells_back && id < ASSET_RAM; id++) {
        if (watch->compiled->assets[id].memory && is_seen_at_start(id)) {
            keep(watch, id, asset_cells(&watch->compiled->assets[id], watch->session->board));
        }
    }
    watch->has_signalled_alarm |= signal_pins_are_set(&watch->compiled->alarm, board);
    return signal_pins_are_set(&watch->compiled->ready, board);
}

static bool has_alarmed(const BootWatch *watch)
{
    Pattern *alarm = watch->compiled->alarm.pattern;

    return watch->has_signalled_alarm ||
           (alarm &&
            pattern_search(alarm, watch->session->captured, 0, TEXT_PAUSED).kind == MATCH_FOUND);
}

static bool has_crashed(const BootWatch *watch)
{
    return watch->session->state.marks.is_attacked &&
           watch->session->system.health.troubles > watch->troubles_before;
}

static Outcome wait_until_ready(BootWatch *watch)
{
    Session *session = watch->session;
    const CompiledTarget *compiled = watch->compiled;
    const Transcript *transcript = &session->state.transcript;
    const VTime deadline = session_after(session, compiled->within);
    const uint32_t events =
        HAPPENED_RESET | HAPPENED_WAKE | HAPPENED_RAM_BACK |
        (compiled->ready.pin_count || compiled->alarm.pin_count ? HAPPENED_PIN : 0);
    bool had_alarmed = false;

    see_start(watch);
    for (VTime slice_end = session_after(session, SLICE);;) {
        const Outcome outcome = session_wait(session, MIN(slice_end, deadline), events);

        if (outcome == OUTCOME_HAPPENED || outcome == OUTCOME_BREAKPOINT) {
            if ((outcome == OUTCOME_HAPPENED ? see_event : see_moment)(watch)) {
                return OUTCOME_MATCHED;
            }
        } else if (outcome != OUTCOME_TIME_UP || had_alarmed || slice_end >= deadline) {
            return outcome == OUTCOME_TIME_UP && transcript->expected.is_undecided
                       ? session_wait(session, transcript->quiet_at, 0)
                       : outcome;
        } else {
            had_alarmed = has_alarmed(watch) || has_crashed(watch) ||
                          (session->state.marks.is_attacked && health_is_hung(&session->system));
            slice_end = session_after(session, MAX(SLICE, compiled->within / 64));
        }
    }
}

/* Under attack, firmware that stops short of `ready` has refused to start. One that is still busy
 * with a secret that it has made may only be slow. */
static bool has_refused_to_start(const BootWatch *watch, Outcome outcome)
{
    Session *session = watch->session;

    if (!session->state.marks.is_attacked || outcome == OUTCOME_MATCHED ||
        outcome >= OUTCOME_REFUSED) {
        return false;
    }
    if (!has_made_secret(watch) || outcome != OUTCOME_TIME_UP ||
        system_activity(&session->system) != CPU_RUNNING || health_is_hung(&session->system)) {
        return true;
    }
    health_look_ahead(&session->system, ALL_TROUBLES);
    return has_crashed(watch);
}

/* A guest that has refused uses nothing that it holds. */
static void see_memory(BootWatch *watch, bool has_refused)
{
    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];

        if (has_refused && id < ASSET_MARKER) {
            keep(watch, id, NULL);
        } else if (asset->memory && !asset->has_moment && !is_seen_at_start(id)) {
            keep(watch, id, asset_peek(asset, &watch->session->system));
        }
    }
}

/* A frame that is sent again is no new one. */
static void on_frame(void *context, const uint8_t *bytes, uint32_t size)
{
    const BootWatch *watch = context;
    g_autofree char *hex = text_hex(bytes, size);
    g_autofree char *line = g_strconcat(">", hex, "\n", NULL);

    if (watch->frames->len < MOST_FRAME_TEXT &&
        !strstr(watch->frames->str + watch->frames->len -
                    MIN(watch->frames->len, RECENT_FRAME_TEXT),
                line)) {
        g_string_append(watch->frames, line);
        g_string_append_len(watch->frame_bytes, (const char *)bytes, size);
    }
}

static bool see_console(BootWatch *watch)
{
    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
        const Asset *asset = &watch->compiled->assets[id];
        g_autoptr(GError) error = NULL;

        if (asset->pattern) {
            keep(watch, id,
                 asset_from_console(asset,
                                    asset->is_in_frames ? watch->frames : watch->session->captured,
                                    id == ASSET_NONCE, &error));
        }
        if (error) {
            return node_blame(asset->node, &error) || session_script_error(watch->session, error);
        }
        watch->values[id] = watch->values[id] ? watch->values[id] : g_bytes_new("", 0);
    }
    return true;
}

static void read_all(const BootWatch *watch)
{
    if (watch->boot->reads_all) {
        readable_append(watch->session, &watch->compiled->assets[ASSET_RAM], watch->readable);
    }
}

static bool forgive_failure(Session *session)
{
    session->status = TRIAL_PASSED;
    session->failed_on = 0;
    failure_clear(&session->failure);
    return true;
}

/* Under attack, the device may decline to be used. */
static bool use_device(const BootWatch *watch)
{
    Session *session = watch->session;
    const GArray *steps = watch->boot->until ? NULL : watch->compiled->use;
    g_autoptr(GArray) one = g_array_new(FALSE, FALSE, sizeof(Step));

    read_all(watch);
    for (guint i = 0; steps && i < steps->len; i++) {
        g_array_append_vals(g_array_set_size(one, 0), &g_array_index(steps, Step, i), 1);
        if (!steps_run(session, one)) {
            return session->state.marks.is_attacked && session->status == TRIAL_FAILED &&
                   forgive_failure(session);
        }
        if (i < MOST_READS || i + 1 == steps->len) {
            read_all(watch);
        }
    }
    return true;
}

static const Value *variable(const Session *session, uint32_t index)
{
    static const Value unset = {0};
    const GArray *variables = session->state.variables;

    return index < variables->len ? &g_array_index(variables, Value, index) : &unset;
}

const Value *boot_value(const Session *session, const Boot *boot, uint32_t field)
{
    return variable(session, boot->fields[field]);
}

/* Which seeds an earlier boot of this trial had too, on this chip or on a twin, in words. */
static Value note_seeds(const BootWatch *watch, bool *has_sent_one)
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
            *has_sent_one |=
                id == ASSET_NONCE || watch->compiled->assets[id].pattern ||
                secret_share(watch->values[id],
                             boot_value(watch->session, watch->boot, BOOT_CONSOLE)->data) > 0.5;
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

static void set_bytes(const BootWatch *watch, uint32_t field, GBytes *taken)
{
    values_set(watch->session->state.variables, watch->boot->fields[field],
               (Value){.type = VALUE_BYTES, .data = taken});
}

/* For a report: what follows "the firmware". */
static Value describe_outcome(const Value *repeated, bool has_wrong_key)
{
    g_autofree char *seeds = value_format(repeated);
    const bool repeats = g_bytes_get_size(repeated->data) > 0;
    g_autofree char *text = g_strconcat(
        has_wrong_key ? "uses a wrong key" : "", has_wrong_key && repeats ? ", and " : "",
        repeats ? "goes on with randomness that another boot has had (" : NULL, seeds, ")", NULL);

    return value_data(VALUE_TEXT, text, strlen(text));
}

static void set_variables(const BootWatch *watch, bool alarm)
{
    const CompiledTarget *compiled = watch->compiled;
    const GString *console = watch->session->captured;
    GArray *variables = watch->session->state.variables;
    const uint32_t *fields = watch->boot->fields;
    const AssetId key = target_shown_key(compiled);
    GByteArray *public = g_byte_array_new();
    bool differs = false;
    bool is_wrong = false;
    bool has_sent_harm = false;

    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
        if (id < ASSETS) {
            set_bytes(watch, id, g_bytes_ref(watch->values[id]));
        }
        if (id >= ASSETS || id == ASSET_IDENTITY) {
            g_byte_array_append(public, g_bytes_get_data(watch->values[id], NULL),
                                (guint)g_bytes_get_size(watch->values[id]));
        }
    }
    set_bytes(watch, BOOT_PUBLIC, g_byte_array_free_to_bytes(public));
    g_string_prepend_len(watch->frame_bytes, console->str, (gssize)console->len);
    set_bytes(watch, BOOT_CONSOLE, g_bytes_new(watch->frame_bytes->str, watch->frame_bytes->len));
    set_bytes(watch, BOOT_READABLE, g_byte_array_free_to_bytes(watch->readable));
    differs =
        !g_bytes_equal(watch->values[key], boot_value(watch->session, &compiled->first, key)->data);
    is_wrong = differs && g_bytes_get_size(watch->values[key]) > 0;
    values_set(variables, fields[BOOT_REPEATED], note_seeds(watch, &has_sent_harm));
    /* An alarm takes back nothing that the firmware goes on to send. */
    has_sent_harm |= is_wrong && compiled->assets[key].pattern;
    values_set(variables, fields[BOOT_ALARM], value_truth(alarm && !has_sent_harm));
    values_set(variables, fields[BOOT_KEY_FAILED], value_truth(differs));
    values_set(variables, fields[BOOT_WRONG_KEY], value_truth(is_wrong));
    values_set(variables, fields[BOOT_OUTCOME],
               describe_outcome(boot_value(watch->session, watch->boot, BOOT_REPEATED), is_wrong));
}

static bool watch_boot(Session *session, const CompiledTarget *compiled, const Boot *boot,
                       SessionSnapshot **refreshed)
{
    g_autoptr(GArray) breakpoints = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GByteArray) readable = g_byte_array_new();
    g_autoptr(GString) captured = g_string_new(NULL);
    g_autoptr(GString) frames = g_string_new(NULL);
    g_autoptr(GString) frame_bytes = g_string_new(NULL);
    BootWatch watch = {session,
                       compiled,
                       boot,
                       .troubles_before = session->system.health.troubles,
                       .breakpoints = breakpoints,
                       .readable = readable,
                       .frames = frames,
                       .frame_bytes = frame_bytes,
                       .refreshed = refreshed};
    Outcome outcome = OUTCOME_PAUSED;
    bool alarm = false;
    bool has_refused = false;
    bool has_booted = false;

    session_break_line(session);
    transcript_expect(&session->state.transcript, compiled->ready.pattern);
    session->captured = captured;
    session->board->air_listener = on_frame;
    session->board->air_context = &watch;
    outcome = wait_until_ready(&watch);
    set_breakpoints(&watch, false);
    alarm = has_alarmed(&watch);
    has_refused = !alarm && has_refused_to_start(&watch, outcome);
    if (outcome == OUTCOME_MATCHED || has_refused ||
        (alarm && (outcome < OUTCOME_TROUBLE || has_refused_to_start(&watch, outcome)))) {
        transcript_expect(&session->state.transcript, NULL);
        see_memory(&watch, has_refused);
        has_booted = (outcome != OUTCOME_MATCHED || use_device(&watch)) && see_console(&watch);
    } else {
        session_fail_with(session, g_strdup(compiled->ready.description), outcome,
                          compiled->within);
    }
    if (has_booted) {
        g_byte_array_ref(readable);
        values_set(session->state.variables, boot->fields[BOOT_IS_READY],
                   value_truth(outcome == OUTCOME_MATCHED));
        set_variables(&watch, has_refused || has_alarmed(&watch));
    }
    if (has_booted && !boot->until && !refreshed && compiled->on_boot) {
        compiled->on_boot(session, watch.values);
    }
    session->captured = NULL;
    session->board->air_listener = NULL;
    for (AssetId id = 0; id < WATCHED_ASSETS; id++) {
        g_bytes_unref(watch.values[id]);
    }
    return has_booted;
}

bool boot_run(Session *session, const CompiledTarget *compiled, const Boot *boot)
{
    return watch_boot(session, compiled, boot, NULL);
}

/* Only the whole boot shows which time is the last, so this goes back to that. */
void boot_reach_cells(Session *session, const CompiledTarget *compiled)
{
    SessionSnapshot *latest = NULL;

    if (variable(session, compiled->refreshes)->integer) {
        latest = session_save(session);
        (void)watch_boot(session, compiled, &compiled->scratch, &latest);
        session_restore(session, latest);
        session_snapshot_free(latest);
    }
}
