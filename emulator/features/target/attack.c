#include "emulator/features/target/attack.h"

#include <string.h>

#include "emulator/features/target/compile.h"
#include "emulator/scenario/arguments.h"

static const char *const physics[] = {"cells", "retention", "ramp", "aging", NULL};

enum { THREAT, MITIGATION, ASSUMES, RESTS_ON, MACHINES, NEEDS, MAP, KEYS };

const Field attack_keys[] = {
    KEY(THREAT, "threat", "The threat that it tries", FIELD_REQUIRED, .choices = threat_ids),
    KEY(MITIGATION, "mitigation", "What would stop it", FIELD_REQUIRED),
    KEY(ASSUMES, "assumes", "What it takes for granted, in words"),
    KEY(RESTS_ON, "rests_on", "Physics that it rests on", FIELD_SEVERAL, .choices = physics),
    KEY(MACHINES, "machines", "The boards that it is for", FIELD_SEVERAL),
    KEY(NEEDS, "needs", "An asset, code, standby or NAME=VALUE", FIELD_SEVERAL),
    KEY(MAP, "map", "Two axes of the sweep", FIELD_LIST),
    {0},
};

static bool check_need(const Node *need, GError **error)
{
    static const char *const others[] = {"code", "standby", NULL};
    g_auto(GStrv) choices = g_strsplit(need->text->str, " or ", -1);

    if (!node_require(need, NODE_SCALAR, error)) {
        return false;
    }
    if (strchr(need->text->str, '=') || text_choose(need->text->str, others, "", NULL) >= 0) {
        return true;
    }
    for (char **choice = choices; *choice; choice++) {
        if (text_choose(*choice, asset_names, "asset", error) < 0) {
            return node_blame(need, error);
        }
    }
    return true;
}

static bool check_lists(Attack *attack, const Node *rests_on, GError **error)
{
    for (uint32_t i = 0; rests_on && i < node_list_length(rests_on); i++) {
        const int32_t part =
            text_choose(node_list_item(rests_on, i)->text->str, physics, "physics", error);

        if (part < 0) {
            return node_blame(rests_on, error);
        }
        attack->rests_on |= BIT(part);
    }
    for (uint32_t i = 0; attack->needs && i < node_list_length(attack->needs); i++) {
        if (!check_need(node_list_item(attack->needs, i), error)) {
            return false;
        }
    }
    for (uint32_t i = 0; attack->machines && i < node_list_length(attack->machines); i++) {
        if (!machine_find(node_list_item(attack->machines, i)->text->str, error)) {
            return node_blame(attack->machines, error);
        }
    }
    return !attack->map || node_list_length(attack->map) == 2 ||
           node_error(attack->map, error, "a map has two axes of the sweep, as in [heat, off]");
}

bool attack_parse(const Node *node, Attack *attack, GError **error)
{
    const Node *keys[KEYS] = {0};
    int32_t threat = 0;

    if (!fields_read(NULL, attack_keys, node, keys, error) ||
        !node_require(keys[MITIGATION], NODE_SCALAR, error)) {
        return false;
    }
    threat = text_choose(keys[THREAT]->text->str, threat_ids, "threat", error);
    *attack = (Attack){
        .threat = (uint32_t)MAX(threat, 0),
        .mitigation = keys[MITIGATION]->text->str,
        .assumes = keys[ASSUMES] ? keys[ASSUMES]->text->str : NULL,
        .machines = keys[MACHINES],
        .needs = keys[NEEDS],
        .map = keys[MAP],
    };
    return threat < 0 ? node_blame(keys[THREAT], error)
                      : check_lists(attack, keys[RESTS_ON], error);
}

static bool has_option(const BoardConfig *config, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    BoardConfig wanted = *config;

    return config_set(&wanted, parts[0], parts[1], NULL) &&
           memcmp(wanted.options, config->options, sizeof wanted.options) == 0;
}

static AttackFit fit_of_assets(const CompiledTarget *compiled, const char *need, char **reason)
{
    g_auto(GStrv) choices = g_strsplit(need, " or ", -1);
    Presence best = ASSET_IS_NONE;

    for (char **choice = choices; *choice; choice++) {
        best = MAX(best, compiled->assets[text_choose(*choice, asset_names, "", NULL)].presence);
    }
    if (best == ASSET_IS_NAMED) {
        return ATTACK_CAN_RUN;
    }
    *reason = best == ASSET_IS_NONE
                  ? g_strdup_printf("the target says that it has no %s", need)
                  : g_strdup_printf("the target names no %s under 'assets'", need);
    return best == ASSET_IS_NONE ? ATTACK_HAS_NO_OBJECT : ATTACK_LACKS;
}

static AttackFit fit_of_need(const Plan *plan, const char *need, char **reason)
{
    if (strchr(need, '=')) {
        if (has_option(&plan->config, need)) {
            return ATTACK_CAN_RUN;
        }
        *reason = g_strdup_printf("the board lacks the option %s", need);
        return ATTACK_LACKS;
    }
    if (text_same(need, "code")) {
        *reason = plan_target(plan)->has_code ? NULL : g_strdup("the target gives no 'code'");
        return *reason ? ATTACK_LACKS : ATTACK_CAN_RUN;
    }
    if (text_same(need, "standby")) {
        *reason = plan_target(plan)->wakes ? NULL : g_strdup("its cold boots are not wakes");
        return *reason ? ATTACK_HAS_NO_OBJECT : ATTACK_CAN_RUN;
    }
    return fit_of_assets(plan_target(plan), need, reason);
}

AttackFit attack_fit(const Attack *attack, const Plan *plan, char **reason)
{
    AttackFit worst = ATTACK_CAN_RUN;
    bool is_for_it = !attack->machines;

    for (uint32_t i = 0; attack->machines && i < node_list_length(attack->machines); i++) {
        is_for_it |=
            text_same(node_list_item(attack->machines, i)->text->str, plan->config.machine->name);
    }
    *reason = is_for_it ? NULL : g_strdup_printf("it is not for %s", plan->config.machine->name);
    for (uint32_t i = 0; is_for_it && attack->needs && i < node_list_length(attack->needs); i++) {
        g_autofree char *why = NULL;
        const AttackFit fit = fit_of_need(plan, node_list_item(attack->needs, i)->text->str, &why);

        if (fit > worst) {
            worst = fit;
            g_free(*reason);
            *reason = g_steal_pointer(&why);
        }
    }
    return is_for_it ? worst : ATTACK_IS_FOREIGN;
}
