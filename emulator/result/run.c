#include "emulator/result/run.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/util/text.h"

uint64_t counts_errors(const Counts *counts)
{
    return counts->trials[TRIAL_SCRIPT_ERROR] + counts->trials[TRIAL_CRASHED];
}

uint64_t counts_total(const Counts *counts)
{
    return counts->trials[TRIAL_PASSED] + counts->trials[TRIAL_FAILED] + counts_errors(counts);
}

ColdcellStatus counts_status(const Counts *counts)
{
    if (counts->trials[TRIAL_CRASHED]) {
        return COLDCELL_CANNOT_RUN;
    }
    if (counts->trials[TRIAL_SCRIPT_ERROR]) {
        return COLDCELL_BAD_INPUT;
    }
    return counts->trials[TRIAL_FAILED] || counts->unmet || counts->unreached
               ? COLDCELL_CHECK_FAILED
               : COLDCELL_OK;
}

void summary_add(Summary *summary, double value)
{
    const double step = value - summary->mean;

    summary->least = summary->count && summary->least < value ? summary->least : value;
    summary->most = summary->count && summary->most > value ? summary->most : value;
    summary->count++;
    summary->sum += value;
    summary->mean += step / (double)summary->count;
    summary->squares += step * (value - summary->mean);
}

void summary_add_samples(Summary *summary, const Records *records, uint32_t index)
{
    for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
        const Value *value = records_get(records, index, sample);

        if (!value->data) {
            summary_add(summary, value_as_real(value));
        }
    }
}

void scenario_result_attach(ScenarioResult *scenario, RunResult *run)
{
    scenario->run = run;
    scenario->log = g_ptr_array_new_with_free_func(g_free);
}

void scenario_result_free(ScenarioResult *scenario)
{
    g_clear_pointer(&scenario->log, g_ptr_array_unref);
    result_free(scenario_result_fields, scenario);
}

uint64_t run_result_selected(const RunResult *run)
{
    uint64_t trials = 0;

    for (guint i = 0; i < run->scenarios->len; i++) {
        trials += ((const ScenarioResult *)run->scenarios->pdata[i])->selected;
    }
    return trials;
}

void run_result_free(RunResult *run)
{
    g_ptr_array_set_free_func(run->scenarios, (GDestroyNotify)scenario_result_free);
    g_ptr_array_set_size(run->scenarios, 0);
    result_free(run_result_fields, run);
}

static const GPtrArray *values_of(const ScenarioResult *scenario, uint32_t axis)
{
    return ((const SweepAxis *)scenario->axes->pdata[axis])->values;
}

uint64_t scenario_result_points(const ScenarioResult *scenario)
{
    uint64_t points = 1;

    for (uint32_t axis = 0; axis < scenario->axes->len; axis++) {
        points *= values_of(scenario, axis)->len;
        points = points > UINT32_MAX ? 0 : points;
    }
    return points;
}

uint32_t sweep_index(const ScenarioResult *scenario, uint32_t axis, uint64_t point)
{
    for (uint32_t later = axis + 1; later < scenario->axes->len; later++) {
        point /= values_of(scenario, later)->len;
    }
    return (uint32_t)(point % values_of(scenario, axis)->len);
}

const char *sweep_value(const ScenarioResult *scenario, uint32_t axis, uint64_t point)
{
    return values_of(scenario, axis)->pdata[sweep_index(scenario, axis, point)];
}

static void append_word(GString *command, const char *word)
{
    g_autofree char *quoted = shell_word(word);

    g_string_append_printf(command, "%s ", quoted);
}

char *replay_command(const ScenarioResult *scenario, uint64_t number)
{
    g_autoptr(GString) command = g_string_new(NULL);

    append_word(command, scenario->run->program ? scenario->run->program : "coldcell");
    append_word(command, "test");
    for (guint i = 0; i < scenario->replay->len; i++) {
        append_word(command, scenario->replay->pdata[i]);
    }
    g_string_append_printf(command, "--trial %" PRIu64, number);
    return text_shown(command->str);
}

uint32_t point_record_index(const PointResult *point, const char *name)
{
    for (uint32_t index = 0; index < point->records->len; index++) {
        if (g_str_equal(((const RecordSummary *)point->records->pdata[index])->name, name)) {
            return index;
        }
    }
    return UINT32_MAX;
}
