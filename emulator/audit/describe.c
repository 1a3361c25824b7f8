#include "emulator/audit/describe.h"

#include <inttypes.h>

#include "emulator/hw/profile_keys.h"

const ThreatFacts threat_facts[THREATS] = {
    {"Reading the helper data", "helper data", "hardware", "pins and buses", "I",
     "a long offset with full entropy, few repetitions, debiasing"},
    {"Using the debug port", "pattern, seeds, key, marker, helper data", "hardware",
     "pins and buses", "STRIDE", "a closed debug port, read-out and write protection"},
    {"Setting temperature and power", "pattern", "hardware", "environment", "TID",
     "distance detection, a second source of entropy, the temperature sensor"},
    {"Listening, and owning like chips", "pattern, seeds, key", "software", "network", "I",
     "separate generators and cells, short codes"},
    {"Reading RAM through a hole", "pattern, seeds, key, helper data", "software", "network", "I",
     "wiping, forward secrecy, separate cells, the MPU"},
    {"Overwriting through a hole", "marker, helper data", "software", "network", "TRID",
     "the hardware's reset cause, authenticated helper data"},
    {"Controlling the supply by software", "pattern, seeds, key", "software", "network", "TID",
     "the voltage detector, checking the regulator at boot, a second source of entropy"},
};

const char *finding_word(Finding finding)
{
    static const char *const words[] = {"does not apply", "resisted", "undecided", "not tested",
                                        "vulnerable"};

    return words[finding];
}

const char *audit_status_word(const Audit *audit)
{
    static const char *const words[] = {[FINDING_RESISTED] = "passed",
                                        [FINDING_UNDECIDED] = "undecided",
                                        [FINDING_NOT_TESTED] = "failed",
                                        [FINDING_VULNERABLE] = "failed"};

    return words[audit_worst(audit)];
}

char *describe_threat(const Audit *audit, uint32_t threat)
{
    const Finding verdict = audit_verdict(audit, threat);
    uint32_t counts[FINDING_VULNERABLE + 1] = {0};
    const char *reason = NULL;
    uint64_t trials = 0;
    uint32_t tried = 0;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->threat == threat) {
            reason = !reason || (attack->finding == verdict && !counts[verdict]) ? attack->reason
                                                                                 : reason;
            counts[attack->finding]++;
            trials += attack->trials;
            tried += attack->trials > 0;
        }
    }
    if (verdict == FINDING_VULNERABLE) {
        return g_strdup_printf("%u of %u attack%s succeeded", counts[verdict], tried,
                               tried == 1 ? "" : "s");
    }
    if (verdict == FINDING_RESISTED) {
        return g_strdup_printf("%u attack%s, %" PRIu64 " trials, no harm", tried,
                               tried == 1 ? "" : "s", trials);
    }
    return reason ? g_strdup(reason)
                  : g_strdup_printf("there is no such attack on %s", audit->config->machine->name);
}

char *describe_attack(const AttackResult *attack)
{
    const ScenarioResult *scenario = attack->scenario;
    g_autoptr(GString) text = g_string_new(NULL);

    if (attack->reason) {
        return g_strdup(attack->reason);
    }
    g_string_printf(text, "harm in %" PRIu64 " of %" PRIu64 " trials", attack->harmed,
                    attack->trials);
    for (guint i = 0; i < scenario->axes->len; i++) {
        const SweepAxis *axis = scenario->axes->pdata[i];
        const GPtrArray *values = axis->values;

        g_string_append_printf(text, "%s%s %s", i ? " and " : ", over ", axis->name,
                               (const char *)values->pdata[0]);
        for (guint j = values->len > 3 ? values->len - 1 : 1; j < values->len; j++) {
            g_string_append_printf(text, "%s%s", values->len > 3 ? " to " : ", ",
                                   (const char *)values->pdata[j]);
        }
    }
    if (attack->finding == FINDING_RESISTED) {
        g_string_append_printf(
            text, "; with 95 %% confidence, under %.2g %% of this mix of trials do harm",
            100 * attack_bound(attack));
    }
    return text_shown(text->str);
}

char *attack_file(const AttackResult *attack)
{
    g_autofree char *file = g_path_get_basename(attack->scenario->path);

    return text_shown(file);
}

static void add_if_assumed(GPtrArray *lines, const SramOrigin *origin, const char *name,
                           double value, const char *unit)
{
    g_autofree char *line = g_strdup_printf("%s = %g%s: %s", name, value, unit, origin->text);

    if (origin->is_assumed) {
        g_ptr_array_add(lines, text_shown(line));
    }
}

static bool section_counts(const char *name, uint32_t physics)
{
    static const char *const parts[] = {"cells", "retention", "ramp", "aging", NULL};
    const int32_t part = text_choose(name, parts, "", NULL);

    return physics & BIT(part < 0 ? PHYSICS_CELLS : part); /* past use is a part of the bias */
}

GPtrArray *assumed_constants(const SramProfile *profile, uint32_t physics)
{
    static const char *const units[] = {"", " s", " mV", " eV", " bytes"};
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

    for (const ProfileSection *section = profile_sections;
         section < profile_sections + PROFILE_SECTIONS; section++) {
        for (const ProfileKey *key = section->keys;
             key->name && section_counts(section->name, physics); key++) {
            const SramConstant *constant = (const void *)((const char *)profile + key->offset);
            g_autofree char *name = g_strconcat(section->name, ".", key->name, NULL);

            add_if_assumed(lines, &constant->origin, name, constant->value, units[key->unit]);
        }
    }
    for (uint32_t i = 0; i < profile->layout_terms && physics & BIT(PHYSICS_CELLS); i++) {
        add_if_assumed(lines, &profile->layout[i].origin, "layout.amplitude",
                       profile->layout[i].amplitude, "");
    }
    for (uint32_t i = 0; i < profile->worn.count && physics & BIT(PHYSICS_CELLS); i++) {
        add_if_assumed(lines, &profile->worn.region[i].origin, "worn.zeros",
                       profile->worn.region[i].value, "");
    }
    return lines;
}

uint32_t threat_rests_on(const Audit *audit, uint32_t threat, GPtrArray *assumptions)
{
    const Finding verdict = audit_verdict(audit, threat);
    uint32_t physics = 0;

    for (guint i = 0; i < audit->attacks->len && verdict != FINDING_NOT_TESTED; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->threat != threat || attack->finding != verdict) {
            continue;
        }
        physics |= attack->rests_on;
        if (attack->assumes &&
            !g_ptr_array_find_with_equal_func(assumptions, attack->assumes, g_str_equal, NULL)) {
            g_ptr_array_add(assumptions, (char *)attack->assumes);
        }
    }
    return physics;
}
