/* From trials to verdicts. An attack has succeeded if a trial records `harm`, and has been resisted
 * only if every trial ran to its end and recorded none. */
#include "emulator/audit/findings.h"

#include <inttypes.h>
#include <math.h>

#include "emulator/util/error.h"

static bool find_axes(AttackResult *attack, GError **error)
{
    const Scenario *scenario = attack->run->scenario;
    const Node *map = scenario->attack.map;
    const Axis *axes = (const Axis *)(const void *)scenario->axes->data;

    if (scenario->axes->len != 2 ||
        !text_same(axes[0].key->text->str, node_item(map, 0)->text->str) ||
        !text_same(axes[1].key->text->str, node_item(map, 1)->text->str)) {
        return node_error(map, error,
                          "a map's rows and columns must be the sweep's two axes, in order");
    }
    attack->rows = &axes[0];
    attack->columns = &axes[1];
    attack->map = g_array_new(FALSE, TRUE, sizeof(MapCell));
    g_array_set_size(attack->map, (guint)scenario->points);
    return true;
}

AttackResult *attack_result_new(const ScenarioRun *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    AttackResult *attack = NULL;

    if (!scenario->keys[KEY_ATTACK]) {
        (void)node_error(scenario->document->root, error,
                         "'attack' is missing, so no audit can use this");
        return NULL;
    }
    attack = g_new0(AttackResult, 1);
    *attack = (AttackResult){
        .run = run,
        .finding = run->fit == ATTACK_HAS_NO_OBJECT ? FINDING_NO_OBJECT : FINDING_NOT_TESTED,
        .reason = run->unfit_reason ? text_shown(run->unfit_reason) : NULL,
        .summaries = g_new0(Summary, run->record_names->len),
        .is_truth = g_new0(bool, run->record_names->len),
    };
    if (run->fit == ATTACK_CAN_RUN && scenario->attack.map && !find_axes(attack, error)) {
        g_clear_pointer(&attack, attack_result_free);
    }
    return attack;
}

void attack_result_free(AttackResult *attack)
{
    g_clear_pointer(&attack->evidence, g_ptr_array_unref);
    g_clear_pointer(&attack->map, g_array_unref);
    g_free(attack->summaries);
    g_free(attack->is_truth);
    g_free(attack->reason);
    g_free(attack);
}

static void scenario_starts(Observer *self, const ScenarioRun *run)
{
    Audit *audit = (Audit *)self;

    for (guint i = 0; i < audit->attacks->len; i++) {
        AttackResult *attack = audit->attacks->pdata[i];

        audit->current = attack->run == run ? attack : audit->current;
    }
}

/* Of a record of that name and type, or UINT32_MAX, which has no samples. */
static uint32_t record_index(const Point *point, const char *name, ValueType type)
{
    const Scope *records = point->plan->records;
    const int32_t index = scope_find(records, name);

    return index >= 0 && g_array_index(records, Variable, index).type == type ? (uint32_t)index
                                                                              : UINT32_MAX;
}

static bool any_is_true(const Records *records, uint32_t index)
{
    bool is_true = false;

    for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
        is_true |= records_get(records, index, sample)->integer != 0;
    }
    return is_true;
}

static void count_ones(Audit *audit, const Records *records, uint32_t index)
{
    size_t size = 0;
    const uint8_t *cells = records_count(records, index)
                               ? g_bytes_get_data(records_get(records, index, 0)->data, &size)
                               : NULL;

    if (size == 0) {
        return;
    }
    g_array_set_size(audit->ones, MAX(audit->ones->len, (guint)(8 * size)));
    for (size_t bit = 0; bit < 8 * size; bit++) {
        g_array_index(audit->ones, uint32_t, bit) += cells[bit / 8] >> bit % 8 & 1;
    }
    audit->cell_samples++;
}

static void add_to_summaries(AttackResult *attack, const Records *records)
{
    for (uint32_t index = 0; index < attack->run->record_names->len; index++) {
        for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
            const Value *value = records_get(records, index, sample);

            attack->is_truth[index] = value->type == VALUE_TRUTH;
            if (!value->data) {
                summary_add(&attack->summaries[index], value_as_real(value));
            }
        }
    }
}

static char *describe_breakage(const TrialResult *result)
{
    const Failure *failure = &result->failure;

    if (result->status == TRIAL_PASSED) {
        return g_strdup("it records no truth named 'harm'");
    }
    return result->status == TRIAL_FAILED
               ? g_strdup_printf("expected %s; seen: %s", failure->expected, failure->seen)
               : g_strdup(failure->seen);
}

static void trial_ends(Observer *self, const Point *point, uint64_t number,
                       const TrialResult *result)
{
    Audit *audit = (Audit *)self;
    AttackResult *attack = audit->current;
    const uint32_t harm = record_index(point, "harm", VALUE_TRUTH);
    const bool did_harm = any_is_true(result->records, harm);
    const bool broke =
        !did_harm && (result->status != TRIAL_PASSED || records_count(result->records, harm) == 0);

    if (did_harm ? attack->harmed == 0 : broke && !attack->witness) {
        attack->witness = number;
        attack->witness_point = point->index;
        attack->evidence = did_harm ? records_copy(result->records) : NULL;
        g_free(attack->reason);
        attack->reason = did_harm ? NULL : describe_breakage(result);
    }
    attack->trials++;
    attack->harmed += did_harm;
    attack->broken += broke;
    add_to_summaries(attack, result->records);
    if (attack->map && !broke) {
        MapCell *cell = &g_array_index(attack->map, MapCell, point->index);

        cell->trials++;
        cell->harmed += did_harm;
        cell->key_failures +=
            any_is_true(result->records, record_index(point, "key_failed", VALUE_TRUTH));
        count_ones(audit, result->records, record_index(point, "cells", VALUE_BYTES));
    }
}

static void point_ends(Observer *self, const Point *point)
{
    Audit *audit = (Audit *)self;
    const uint64_t samples = audit->cell_samples;
    double bits = samples > 1 ? 0 : NAN;

    for (guint bit = 0; bit < audit->ones->len; bit++) {
        const uint64_t ones = g_array_index(audit->ones, uint32_t, bit);

        bits += log2((double)samples / (double)MAX(ones, samples - ones));
    }
    audit->current->planned += point->plan->trials;
    if (audit->current->map) {
        g_array_index(audit->current->map, MapCell, point->index).entropy = round(bits);
    }
    g_array_set_size(audit->ones, 0);
    audit->cell_samples = 0;
}

static void scenario_ends(Observer *self, G_GNUC_UNUSED const ScenarioRun *run)
{
    const Audit *audit = (Audit *)self;
    const Selection *selection = &audit->campaign->selection;
    AttackResult *attack = audit->current;
    g_autofree char *first_breakage = attack->reason;

    attack->reason = NULL;
    if (attack->harmed) {
        attack->finding = FINDING_VULNERABLE;
    } else if (attack->broken) {
        attack->reason =
            g_strdup_printf("%" PRIu64 " of %" PRIu64 " trials could not be run; in the first, %s",
                            attack->broken, attack->trials, first_breakage);
    } else if (selection->trial || attack->trials < attack->planned) {
        attack->finding = FINDING_UNDECIDED;
        attack->reason =
            g_strdup_printf("no harm in %" PRIu64 " trial%s, but resisting takes them all",
                            attack->trials, attack->trials == 1 ? "" : "s");
    } else {
        attack->finding = FINDING_RESISTED;
    }
}

const Observer findings_observer = {scenario_starts, NULL, trial_ends, point_ends, scenario_ends};

Finding audit_verdict(const Audit *audit, uint32_t threat)
{
    Finding verdict = FINDING_NO_OBJECT;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->run->scenario->attack.threat == threat) {
            verdict = MAX(verdict, attack->finding);
        }
    }
    return verdict == FINDING_NO_OBJECT ? FINDING_NOT_TESTED : verdict;
}

bool audit_accepts(const Audit *audit, uint32_t threat)
{
    return audit->board->subject->target->accepts[threat] &&
           audit_verdict(audit, threat) == FINDING_VULNERABLE;
}

Finding audit_worst(const Audit *audit)
{
    Finding worst = FINDING_RESISTED;

    for (uint32_t threat = 0; threat < THREATS; threat++) {
        worst = audit_accepts(audit, threat) ? worst : MAX(worst, audit_verdict(audit, threat));
    }
    return worst;
}

bool audit_passes(const Audit *audit)
{
    return audit_worst(audit) <= FINDING_UNDECIDED;
}

double attack_bound(const AttackResult *attack)
{
    return summary_rate_bounds(&(Summary){.count = attack->trials, .sum = (double)attack->harmed})
        .high;
}
