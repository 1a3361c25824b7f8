#include "emulator/experiments/experiment.h"

#include <string.h>

#include "emulator/features/target/attack.h"
#include "emulator/hw/rails.h"
#include "emulator/puf/basis.h"
#include "sram_model/keyed_random.h"

enum { MOST_HELD = 64 };

const Field into_keys[] = {INTO_KEY, {0}};

bool experiment_declare(Plan *plan, const Node *step, const ResultField *fields, Results *results,
                        GError **error)
{
    return require_target(plan, step, error) && results_declare(plan, fields, results, error);
}

bool results_set_unless(const char *obstacle, Session *session, const Results *results,
                        Value *values)
{
    return results_set(session, results, values) &&
           (!obstacle || session_fail(session, g_strdup(EXPECTED_EXPERIMENT), g_strdup(obstacle)));
}

uint32_t experiment_offset(const Experiment *experiment, const Asset *asset)
{
    return asset_ram_offset(asset, experiment->session->board->machine);
}

static void power_up(CellSource *self, uint32_t memory, uint8_t *bytes)
{
    Experiment *experiment = (Experiment *)self;
    Board *board = experiment->session->board;
    const MemorySpec *bank = &board->machine->memories[memory];
    SramNoise noise = board->state.noise;
    void *name = GSIZE_TO_POINTER(noise.power_up * MACHINE_MAX_MEMORIES + memory);
    const uint8_t *held =
        experiment->holds_cells ? g_hash_table_lookup(experiment->held, name) : NULL;

    noise.trial = experiment->holds_cells ? experiment_random(experiment, 0, 0) : noise.trial;
    if (held) {
        memcpy(bytes, held, bank->size);
    } else {
        rails_power_up_values(board, memory, &noise, bytes);
    }
    if (!held && experiment->holds_cells && g_hash_table_size(experiment->held) < MOST_HELD) {
        g_hash_table_insert(experiment->held, name, g_memdup2(bytes, bank->size));
    }
    vector_add((void *)bytes,
               (const void *)(experiment->flips + machine_sram_offset(board->machine, bank)),
               words_for(bank->size));
}

void experiment_begin(Experiment *experiment, Session *session, const Plan *plan)
{
    const SramNoise *noise = &session->board->state.noise;
    const uint32_t size = machine_sram_size(session->board->machine);

    *experiment = (Experiment){
        {power_up},
        session->board->cell_source,
        session,
        plan,
        plan_target(plan),
        session_save(session),
        random_subkey(random_subkey(noise->seed, noise->trial), session->board->config.chip),
        size,
        g_malloc0(size),
        .held = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    session->board->cell_source = &experiment->source;
}

void experiment_end(Experiment *experiment)
{
    if (!experiment->start) {
        return;
    }
    experiment->session->board->cell_source = experiment->outer;
    session_restore(experiment->session, experiment->start);
    experiment->session->board->state.has_drawn_noise = true;
    g_clear_pointer(&experiment->start, session_snapshot_free);
    g_clear_pointer(&experiment->before_enrolment, session_snapshot_free);
    g_clear_pointer(&experiment->enrolment, g_array_unref);
    g_hash_table_unref(experiment->held);
    g_free(experiment->flips);
}

uint64_t experiment_random(const Experiment *experiment, uint64_t stream, uint64_t index)
{
    return random_at(random_subkey(experiment->key, stream), index);
}

void experiment_restore(Experiment *experiment, const SessionSnapshot *snapshot, uint64_t run)
{
    session_restore(experiment->session, snapshot);
    experiment->session->board->state.noise.trial = experiment_random(experiment, 0, run);
}

const Value *experiment_value(const Experiment *experiment, uint32_t field)
{
    return boot_value(experiment->session, &experiment->target->scratch, field);
}

/* An alarm does not take back a nonce that is sent. */
static bool boot_is_accepted(const Session *session, const Boot *boot)
{
    return !boot_value(session, boot, BOOT_ALARM)->integer ||
           g_bytes_get_size(boot_value(session, boot, ASSET_NONCE)->data) > 0;
}

void experiment_mark_attacked(const Experiment *experiment)
{
    experiment->session->state.marks.is_attacked = true;
    experiment->session->state.marks.attack_span = ATTACK_FOR_GOOD;
}

bool experiment_boot(Experiment *experiment)
{
    Session *session = experiment->session;
    const Boot *boot = &experiment->target->scratch;

    experiment_mark_attacked(experiment);
    return boot_run(session, experiment->target, boot) && boot_is_accepted(session, boot);
}

bool experiment_fresh_cells(Experiment *experiment)
{
    if (!boot_start_cold(experiment->session, experiment->target)) {
        return false;
    }
    boot_reach_cells(experiment->session, experiment->target);
    return true;
}

bool experiment_cold_boot(Experiment *experiment)
{
    return boot_start_cold(experiment->session, experiment->target) && experiment_boot(experiment);
}

AssetId target_randomness(const CompiledTarget *target)
{
    if (target->assets[ASSET_NONCE].node) {
        return ASSET_NONCE;
    }
    return target->assets[ASSET_BEST_SEED].node ? ASSET_BEST_SEED : ASSETS;
}

AssetId target_key(const CompiledTarget *target)
{
    if (target->assets[ASSET_KEY].node) {
        return ASSET_KEY;
    }
    return target->assets[ASSET_IDENTITY].node ? ASSET_IDENTITY : ASSETS;
}

void experiment_write(const Experiment *experiment, const Asset *asset, const void *bytes)
{
    for (uint32_t done = 0; done < asset->size;) {
        const AssetPart part = asset_part(asset, done);

        access_unchecked(
            experiment->session->board,
            &(Access){BY_ORACLE, part.memory, part.offset, part.size, true, asset->view},
            (uint8_t *)bytes + done);
        done += part.size;
    }
}
