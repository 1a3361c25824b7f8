/* Getting a target's chip ready to be attacked, and finding out if the target is wrong. */
#include <string.h>

#include "emulator/features/target/boot.h"
#include "emulator/hw/power.h"
#include "emulator/scenario/steps.h"

enum { LEAST_SECRET_BYTES = 4 };

/* Makes a failure the target's mistake. */
static bool blame(Session *session, const Node *node, const char *what)
{
    Failure *failure = &session->failure;
    g_autofree char *path = text_shown(node->path);
    g_autofree char *seen = failure->seen;

    if (session->status == TRIAL_FAILED || failure->step) {
        failure->seen = g_strdup_printf("%s:%u: %s: expected %s; seen: %s", path,
                                        failure->step ? failure->line : node->line, what,
                                        failure->expected, seen);
    } else {
        failure->seen = g_steal_pointer(&seen);
    }
    g_free(failure->step);
    g_free(failure->expected);
    failure->step = g_strdup("target");
    failure->expected = g_strdup("the firmware to do as its target says");
    failure->line = 1;
    session->status = TRIAL_SCRIPT_ERROR;
    return false;
}

static bool is_uniform(GBytes *value)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(value, &size);

    return memcmp(bytes, bytes + 1, size - 1) == 0;
}

static GBytes *first_value(const Session *session, const CompiledTarget *compiled, AssetId id)
{
    return boot_value(session, &compiled->first, id)->data;
}

static bool is_as_powered_up(const Session *session, const CompiledTarget *compiled, AssetId id)
{
    const Asset *asset = &compiled->assets[id];
    const uint8_t *ram = g_bytes_get_data(first_value(session, compiled, ASSET_RAM), NULL);

    return asset->memory && asset->memory->kind == MEMORY_SRAM &&
           memcmp(ram + asset_ram_offset(asset, session->board->machine),
                  g_bytes_get_data(first_value(session, compiled, id), NULL), asset->size) == 0;
}

/* An asset that is looked for in the wrong place, or at the wrong time, would skew every verdict.
 */
static const char *doubt_about(const Session *session, const CompiledTarget *compiled, AssetId id)
{
    const Asset *asset = &compiled->assets[id];
    GBytes *value = first_value(session, compiled, id);
    const size_t size = g_bytes_get_size(value);

    if (size == 0) {
        return asset->is_in_frames
                   ? "is in no frame by the time that the firmware is ready and has been used"
               : asset->pattern
                   ? "is not printed by the time that the firmware is ready and has been used"
                   : "is never seen: the CPU does not pass 'when' before it is ready";
    }
    if (id != ASSET_MARKER && size < LEAST_SECRET_BYTES) {
        return "has fewer than 4 bytes, which are too few to tell a repeat from chance";
    }
    if (id != ASSET_MARKER && is_uniform(value) && session->board->config.sram == SRAM_PHYSICS) {
        return id == ASSET_HELPER ? "is blank; does the target need steps under 'enrol'?"
                                  : "holds one byte over and over; if it is wiped by then, or made "
                                    "later, say 'when' it is there";
    }
    return size >= LEAST_SECRET_BYTES && is_as_powered_up(session, compiled, id)
               ? "is still as RAM powered up, so the firmware has not written it"
               : NULL;
}

static bool check_first_boot(Session *session, const CompiledTarget *compiled)
{
    g_autoptr(GError) error = NULL;
    const Node *blamed = compiled->target->keys[TARGET_ALARM];

    if (boot_value(session, &compiled->first, BOOT_ALARM)->integer) {
        (void)node_error(blamed, &error,
                         "the alarm is raised by a cold boot that nobody attacks; are 'enrol' and "
                         "'cold_boot' right?");
    }
    for (AssetId id = 0; id < ASSET_SEED_CELLS && !error; id++) {
        const char *doubt = compiled->assets[id].node ? doubt_about(session, compiled, id) : NULL;

        if (doubt) {
            blamed = compiled->assets[id].node;
            (void)node_error(blamed, &error, "'%s' %s", asset_names[id], doubt);
        }
    }
    return !error || session_script_error(session, error) || blame(session, blamed, "");
}

bool target_install(Session *session, const Plan *plan)
{
    const CompiledTarget *compiled = plan_target(plan);

    if (compiled->enrolment) {
        g_array_set_size(session->state.transcript.forbidden, 0);
        session->state.marks.is_attacked = false;
        session_program(session, plan->firmware);
        board_reset(session->board, RESET_PIN);
    }
    session_power_up(session);
    return boot_start_cold(session, compiled);
}

bool target_prepare(Session *session, const Plan *plan)
{
    const CompiledTarget *compiled = plan_target(plan);
    const Node *const *keys = compiled->target->keys;

    target_note_board(session, plan, false);
    if (compiled->enrolment &&
        (!steps_run(session, compiled->enrolment) || !session_finish(session))) {
        return blame(session, keys[TARGET_ENROL], "enrolment failed");
    }
    if (!target_install(session, plan)) {
        return blame(session, keys[TARGET_COLD_BOOT] ? keys[TARGET_COLD_BOOT] : keys[TARGET_READY],
                     "there is no cold boot");
    }
    if (!boot_run(session, compiled, &compiled->first)) {
        return blame(session, keys[TARGET_READY],
                     session->failure.step ? "'use' failed" : "the firmware never gets ready");
    }
    if (!session_check_health(session)) {
        return blame(session, keys[TARGET_READY], "the firmware is ready, but not healthy");
    }
    target_note_board(session, plan, true);
    return check_first_boot(session, compiled);
}
