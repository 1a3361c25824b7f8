/* The part of coldcell.h that audits a target. */
#include "emulator/audit/describe.h"
#include "emulator/audit/retry.h"
#include "emulator/client/board.h"
#include "emulator/client/testing.h"
#include "emulator/util/bundle.h"
#include "emulator/util/file.h"

static const ColdcellVerdict verdicts[] = {
    [FINDING_NO_OBJECT] = COLDCELL_DOES_NOT_APPLY, [FINDING_RESISTED] = COLDCELL_RESISTED,
    [FINDING_UNDECIDED] = COLDCELL_UNDECIDED,      [FINDING_NOT_TESTED] = COLDCELL_NOT_TESTED,
    [FINDING_VULNERABLE] = COLDCELL_VULNERABLE,
};

typedef struct {
    ColdcellAudit audit;
    GPtrArray *blocks; /* all that it points to */
} OwnedAudit;

static void *own(OwnedAudit *owner, void *block)
{
    g_ptr_array_add(owner->blocks, block);
    return block;
}

static ColdcellAttack *export_attack(OwnedAudit *owner, const AttackResult *result)
{
    ColdcellAttack *attack = own(owner, g_new(ColdcellAttack, 1));

    *attack = (ColdcellAttack){
        .file = own(owner, attack_file(result)),
        .title = own(owner, g_strdup(result->scenario->title)),
        .verdict = verdicts[result->finding],
        .summary = own(owner, describe_attack(result)),
        .trials = result->trials,
        .harmed = result->harmed,
        .replay = result->example_trial
                      ? own(owner, replay_command(result->scenario, result->example_trial))
                      : "",
    };
    return attack;
}

static ColdcellThreat *export_threat(OwnedAudit *owner, const Audit *audit, uint32_t number)
{
    ColdcellThreat *threat = own(owner, g_new(ColdcellThreat, 1));
    const ColdcellAttack **attacks = own(owner, g_new0(void *, audit->attacks->len + 1));

    *threat = (ColdcellThreat){
        .id = own(owner, g_strdup_printf("T%u", number)),
        .title = threat_facts[number].title,
        .verdict = verdicts[audit_verdict(audit, number)],
        .is_accepted = audit_accepts(audit, number),
        .summary = own(owner, describe_threat(audit, number)),
        .attacks = attacks,
    };
    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == number) {
            *attacks++ = export_attack(owner, attack);
        }
    }
    return threat;
}

static ColdcellAudit *export_audit(const Audit *audit)
{
    OwnedAudit *owner = g_new0(OwnedAudit, 1);
    const ColdcellThreat **threats = NULL;

    owner->blocks = g_ptr_array_new_with_free_func(g_free);
    threats = own(owner, g_new0(void *, THREATS + 1));
    for (uint32_t i = 0; i < THREATS; i++) {
        threats[i] = export_threat(owner, audit, i);
    }
    owner->audit =
        (ColdcellAudit){own(owner, g_strdup(audit->title)), verdicts[audit_worst(audit)], threats};
    return &owner->audit;
}

static Audit *prepare(const ColdcellOptions *options, const char *const *threats,
                      const Selection *selection, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);

    if (overrides->target && !drafting_is_firmware(overrides->target)) {
        return audit_prepare(options, threats, selection, error);
    }
    if (overrides->target) {
        g_ptr_array_add(overrides->firmware, g_steal_pointer(&overrides->target));
    }
    settings_remove(overrides->options, "enrol"); /* it is no option of a board */
    overrides_pick_seed(overrides);
    g_free(overrides_guess_machine(overrides));
    return audit_prepare_for_firmware(&OPTIONS_WITH(options, overrides),
                                      settings_get(options->overrides->options, "enrol"), threats,
                                      selection, error);
}

ColdcellStatus coldcell_audit(const ColdcellOptions *options, const char *const *threats,
                              const ColdcellCampaign *campaign, ColdcellAudit **audit)
{
    static const char *const bundled[] = {BUNDLED "scenarios/threats", NULL};
    G_GNUC_UNUSED g_autoptr(FileCache) cache = file_cache_new();
    g_autoptr(Audit) prepared = NULL;
    GError *error = NULL;
    ColdcellCampaign settings;
    Selection selection;

    *audit = NULL;
    if (!options->overrides->target && !options->overrides->firmware->len) {
        error_raise(&error, ERROR_BAD_INPUT, "an audit needs firmware, or the option \"target\"");
    } else if (testing_read_settings(campaign, &settings, &selection, &error)) {
        prepared = prepare(options, threats ? threats : bundled, &selection, &error);
    }
    if (prepared && testing_run(prepared->campaign, &settings, &prepared->listener, &error) &&
        audit_retry(prepared, settings.jobs, &error)) {
        *audit = export_audit(prepared);
        if (!audit_passes(prepared)) {
            error_raise(&error, ERROR_CHECK_FAILED, "%s did not pass its audit", prepared->title);
        }
    }
    return client_status(error);
}

void coldcell_audit_free(ColdcellAudit *audit)
{
    if (audit) {
        g_ptr_array_unref(((OwnedAudit *)audit)->blocks);
        g_free(audit);
    }
}
