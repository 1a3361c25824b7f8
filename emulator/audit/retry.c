#include "emulator/audit/retry.h"

#include "emulator/hw/profile.h"

void retry_free(Retry *retry)
{
    g_clear_pointer(&retry->audit, audit_free);
    g_free(retry->parts);
    g_free(retry->reason);
    g_free(retry);
}

static char *format_parts(uint32_t parts)
{
    static const char *const names[] = {PROFILE_PART_NAMES};
    GString *text = g_string_new(NULL);

    for (uint32_t part = 0; part < PROFILE_PARTS; part++) {
        if (parts >> part & 1) {
            g_string_append_printf(text, "%s%s", text->len ? "," : "", names[part]);
        }
    }
    return g_string_free(text, FALSE);
}

/* Those that the user has put at their worst. More noise would undo the others for this attack. */
static uint32_t settled_parts(const Audit *audit, const AttackResult *attack)
{
    const uint32_t parts = config_worst_parts(audit->config);

    return parts & ~attack->facts->rests_on & BIT(PROFILE_NOISE) ? 0 : parts;
}

/* Those that the attack rests on, have a range, and are not at their worst already. */
static uint32_t parts_in_doubt(const Audit *audit, const AttackResult *attack)
{
    uint32_t parts = attack->facts->rests_on & ~settled_parts(audit, attack);

    for (uint32_t part = 0; part < PROFILE_PARTS; part++) {
        g_autoptr(GPtrArray) uncertain = profile_assumptions(audit->config->profile, BIT(part));

        parts &= uncertain->len ? UINT32_MAX : ~BIT(part);
    }
    return parts;
}

/* A key that is bound to the likely cells would fail on others, which is no attacker's doing. */
static bool is_enrolled_already(const Audit *audit)
{
    return audit->options->state && audit->has_key && !plan_target(audit->board)->enrolment;
}

static const Scenario *scenario_of(const Audit *audit, const AttackResult *attack)
{
    const ScenarioRun *const *run = (const ScenarioRun *const *)audit->campaign->runs->pdata;

    while ((*run)->result != attack->scenario) {
        run++;
    }
    return (*run)->scenario;
}

/* An axis that the user or the target has fixed stays as it is. */
static void narrow_sweep(Settings *parameters, const AttackResult *attack)
{
    for (guint i = 0; i < attack->scenario->axes->len; i++) {
        const SweepAxis *axis = attack->scenario->axes->pdata[i];
        const Node *value = node_find(attack->facts->retry, axis->name);

        if (value && axis->values->len > 1) {
            settings_put(parameters, axis->name, value->text->str);
        }
    }
}

static Audit *prepare(const Audit *audit, const AttackResult *attack, const char *parts,
                      GError **error)
{
    g_autoptr(Overrides) overrides = scenario_own_overrides(scenario_of(audit, attack));

    settings_put(overrides->options, "worst", parts);
    narrow_sweep(overrides->parameters, attack);
    return audit_prepare_again(audit, &OPTIONS_WITH(audit->options, overrides),
                               attack->scenario->path, error);
}

static bool retry_attack(const Audit *audit, AttackResult *attack, uint32_t jobs, GError **error)
{
    const uint32_t doubtful = parts_in_doubt(audit, attack);
    const uint32_t parts = doubtful & ~(is_enrolled_already(audit) ? BIT(PROFILE_CELLS) : 0);
    Retry *retry = NULL;

    if (!doubtful) {
        return true;
    }
    retry = attack->retry = g_new0(Retry, 1);
    retry->parts = format_parts((parts ? parts : doubtful) | settled_parts(audit, attack));
    if (parts) {
        retry->audit = prepare(audit, attack, retry->parts, error);
        if (!retry->audit ||
            !campaign_run(retry->audit->campaign, jobs,
                          (CampaignListener *[]){&retry->audit->listener, NULL}, error)) {
            return false;
        }
        retry->result = retry->audit->attacks->pdata[0];
    }
    retry->finding = MAX(parts ? retry->result->finding : FINDING_RESISTED, FINDING_RESISTED);
    if (parts != doubtful && retry->finding == FINDING_RESISTED) {
        retry->finding = FINDING_NOT_TESTED;
        retry->reason = g_strdup("the stored chip is enrolled already, so its cells cannot change");
    }
    return true;
}

bool audit_retry(Audit *audit, uint32_t jobs, GError **error)
{
    for (guint i = 0; i < audit->attacks->len; i++) {
        AttackResult *attack = audit->attacks->pdata[i];

        if (attack->finding == FINDING_RESISTED &&
            audit_verdict(audit, attack->facts->threat) == FINDING_RESISTED &&
            !retry_attack(audit, attack, jobs, error)) {
            return false;
        }
    }
    return true;
}

Finding threat_at_worst(const Audit *audit, uint32_t threat)
{
    Finding finding = FINDING_RESISTED;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == threat && attack->retry) {
            finding = MAX(finding, attack->retry->finding);
        }
    }
    return finding;
}

uint32_t threat_retries(const Audit *audit, uint32_t threat)
{
    uint32_t count = 0;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        count += attack->facts->threat == threat && attack->retry;
    }
    return count;
}
