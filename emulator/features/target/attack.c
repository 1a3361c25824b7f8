#include "emulator/features/target/attack.h"

#include <string.h>

#include "emulator/features/target/compile.h"
#include "emulator/hw/profile.h"
#include "emulator/scenario/arguments.h"

static const char *const physics[] = {PROFILE_PART_NAMES, NULL};

const char *const severity_names[] = {"low", "medium", "high", "critical", NULL};

const Field attack_keys[] = {
    FIELD("threat", field_choice, Attack, threat, "The threat that it tries", FIELD_REQUIRED,
          .choices = threat_ids),
    FIELD("mitigation", field_text, Attack, mitigation, "What would stop it", FIELD_REQUIRED),
    FIELD("assumes", field_text, Attack, assumes, "What the attack assumes, in words"),
    FIELD("finding", field_text, Attack, finding,
          "A description of its harm, in which {NAME} stands for a recorded value"),
    FIELD("otherwise", field_text, Attack, otherwise,
          "The description for a trial that does no harm"),
    FIELD("severity", field_choice, Attack, severity, "The severity of its harm", .initial = "high",
          .choices = severity_names),
    FIELD("cwe", field_count, Attack, cwe, "The CWE number of the weakness that it shows"),
    FIELD("optional", field_truth, Attack, is_optional,
          "If it cannot be mounted, the other attacks decide"),
    FIELD("chance", field_truth, Attack, has_chance, "Whether its trials are random samples"),
    FIELD("rests_on", field_choices, Attack, rests_on,
          "The parts of the SRAM model on which its result depends", FIELD_SEVERAL,
          .choices = physics, .noun = "physics"),
    FIELD("retry", field_node, Attack, retry,
          "Values of the sweep to fix when the attack is retried in the worst case", FIELD_NAMED),
    FIELD("machines", field_node, Attack, machines, "The boards that it is for", FIELD_SEVERAL),
    FIELD("needs", field_node, Attack, needs,
          "What the attack needs: an asset, code, standby, data_flow or NAME=VALUE", FIELD_SEVERAL),
    FIELD("map", field_node, Attack, map,
          "Two axes of the sweep, over which the report maps the results", FIELD_LIST),
    {0},
};

static bool check_need(const Node *need, GError **error)
{
    static const char *const others[] = {"code", "standby", "data_flow", NULL};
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

static bool check_lists(Attack *attack, GError **error)
{
    for (uint32_t i = 0; attack->needs && i < node_list_length(attack->needs); i++) {
        if (!check_need(node_list_item(attack->needs, i), error)) {
            return false;
        }
        attack->is_of_key |= g_str_has_prefix(node_list_item(attack->needs, i)->text->str, "key") ||
                             text_same(node_list_item(attack->needs, i)->text->str, "helper");
    }
    for (uint32_t i = 0; attack->machines && i < node_list_length(attack->machines); i++) {
        if (!machine_find(node_list_item(attack->machines, i)->text->str, error)) {
            return node_blame(attack->machines, error);
        }
    }
    return !attack->map || node_list_length(attack->map) == 2 ||
           node_error(attack->map, error, "a map has two axes of the sweep, as in [heat, off]");
}

static bool check_retry(const Node *retry, const Node *sweep, GError **error)
{
    if (!node_require(retry, NODE_MAP, error) || !node_check_names(retry, error)) {
        return false;
    }
    for (uint32_t pair = 0; pair < node_pairs(retry); pair++) {
        const Node *axis = node_key(retry, pair);

        if (!node_find(sweep, axis->text->str)) {
            return node_error(axis, error, "'%s' is not an axis of the sweep", axis->text->str);
        }
        if (!node_require(node_value(retry, pair), NODE_SCALAR, error)) {
            return false;
        }
    }
    return true;
}

/* An attack is the same at each point, so it takes no parameters. */
bool attack_parse(const Node *node, const Node *sweep, Attack *attack, GError **error)
{
    return fields_read(&plain_source, attack_keys, node, attack, error) &&
           check_lists(attack, error) &&
           (!attack->retry || check_retry(attack->retry, sweep, error));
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
                  ? g_strdelimit(
                        g_strconcat("the firmware has no ",
                                    g_str_has_prefix(need, "seed") && !choices[1] ? "simple " : "",
                                    need, NULL),
                        "_", ' ')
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
        return ATTACK_HAS_NO_OBJECT;
    }
    if (text_same(need, "data_flow")) {
        return ATTACK_CAN_RUN; /* as it can on every CPU so far */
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
            machine_is_like(plan->config.machine, node_list_item(attack->machines, i)->text->str);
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
