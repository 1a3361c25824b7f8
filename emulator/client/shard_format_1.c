/* Reads the entries of a shard of format 1 as today's results. */
#include "emulator/client/shard.h"
#include "emulator/cpu/instruction_set.h"

/* Format 1 has the named rows, in this order, with no count before them. */
#define TAKE_ROWS(reader, fields, result, ...)                                                     \
    take_rows(reader, fields, result, (const char *[]){__VA_ARGS__, NULL})

static void *take_rows(Reader *reader, const Field *fields, void *result, const char *const *names)
{
    for (; *names; names++) {
        const Field *field = field_find(fields, *names);

        if (field->type->clear) {
            field->type->clear(field, field_in(field, result));
        }
        field->type->take(reader, field, field_in(field, result));
    }
    return result;
}

static void add_flag(GPtrArray *words, const char *flag, const char *name, const char *value)
{
    g_ptr_array_add(words, g_strconcat("--", flag, NULL));
    if (value) {
        g_ptr_array_add(words, name ? g_strconcat(name, "=", value, NULL) : g_strdup(value));
    }
}

static void add_board_option(ScenarioResult *scenario, const char *name, const char *value)
{
    static const char *const flags[] = {"machine", "chip", "seed",   "temperature", "age",
                                        "profile", "sram", "engine", "allow",       NULL};

    if (text_same(name, "strict") && text_same(value, "true")) {
        add_flag(scenario->replay, "strict", NULL, NULL);
    } else if (text_choose(name, flags, "", NULL) >= 0) {
        add_flag(scenario->replay, name, NULL, value);
    } else {
        add_flag(scenario->replay, "option", name, value);
    }
}

/* The command line is stored as lists of settings, each but the last with names and values in turn.
 */
static void take_command_line(Reader *reader, ScenarioResult *scenario)
{
    enum { OPTIONS, PARAMETERS, NETWORK, CHECKS, FIRMWARE, LISTS };
    static const uint32_t order[] = {OPTIONS, NETWORK, CHECKS, PARAMETERS};
    GPtrArray *lists[LISTS];

    for (uint32_t list = 0; list < LISTS; list++) {
        lists[list] = g_ptr_array_new_with_free_func(g_free);
        take_texts(reader, lists[list]);
    }
    g_autofree char *target = take_text(reader);
    const bool has_random_seed = take_number(reader);

    g_ptr_array_add(scenario->replay, g_strdup(scenario->path));
    if (*target) {
        add_flag(scenario->replay, "target", NULL, target);
    }
    for (guint i = 0; i < lists[FIRMWARE]->len; i++) {
        add_flag(scenario->replay, "firmware", NULL, lists[FIRMWARE]->pdata[i]);
    }
    for (const uint32_t *list = order; list < order + G_N_ELEMENTS(order); list++) {
        for (guint i = 0; i + 1 < lists[*list]->len; i += 2) {
            const char *name = lists[*list]->pdata[i];
            const char *value = lists[*list]->pdata[i + 1];

            if (*list == OPTIONS) {
                add_board_option(scenario, name, value);
            } else {
                add_flag(scenario->replay, *list == PARAMETERS ? "set" : name,
                         *list == PARAMETERS ? name : NULL, value);
            }
            if (*list == OPTIONS && has_random_seed && text_same(name, "seed")) {
                g_free(scenario->random_seed);
                scenario->random_seed = g_strdup(value);
            }
        }
    }
    for (uint32_t list = 0; list < LISTS; list++) {
        g_ptr_array_unref(lists[list]);
    }
}

static ScenarioResult *take_scenario(Reader *reader, const char *state)
{
    ScenarioResult *scenario = result_new(scenario_result_fields);

    TAKE_ROWS(reader, scenario_result_fields, scenario, "path", "title", "record_names");
    take_command_line(reader, scenario);
    if (*state) {
        add_flag(scenario->replay, "state", NULL, state);
    }
    TAKE_ROWS(reader, scenario_result_fields, scenario, "require_line");
    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_ptr_array_add(scenario->axes, TAKE_ROWS(reader, sweep_axis_fields,
                                                  result_new(sweep_axis_fields), "name", "values"));
    }
    return scenario;
}

RunResult *format_1_take_run(Reader *reader)
{
    RunResult *run = TAKE_ROWS(reader, run_result_fields, result_new(run_result_fields), "cap");
    g_autofree char *state = take_text(reader);

    run->skipped_attacks = take_number(reader);
    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_ptr_array_add(run->scenarios, take_scenario(reader, state));
    }
    return run;
}

PointResult *format_1_take_point(Reader *reader)
{
    PointResult *point = TAKE_ROWS(reader, point_result_fields, result_new(point_result_fields),
                                   "machine", "chip", "seed", "planned", "parameters");

    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_ptr_array_add(point->records,
                        TAKE_ROWS(reader, record_summary_fields, result_new(record_summary_fields),
                                  "name", "type", "is_series"));
    }
    return TAKE_ROWS(reader, point_result_fields, point, "requirement");
}

static void add_assembly(Reader *reader, FaultPlace *place, const Machine *machine)
{
    reader->failed |= !machine;
    if (machine) {
        g_free(place->assembly);
        place->assembly =
            instruction_listing(machine, (Instruction){place->address, place->size, place->code});
    }
}

TrialResult *format_1_take_trial(Reader *reader, const PointResult *point)
{
    const uint64_t number = take_number(reader);
    g_autofree char *crash = take_number(reader) ? take_text(reader) : NULL;
    TrialResult *trial = crash ? trial_result_crashed(crash) : result_new(trial_result_fields);

    trial->number = number;
    if (crash) {
        return trial;
    }
    TAKE_ROWS(reader, trial_result_fields, trial, "status", "instructions", "boots", "virtual_ns",
              "records", "log");
    if (trial->status != TRIAL_PASSED) {
        trial->failure = TAKE_ROWS(reader, failure_fields, result_new(failure_fields), "line",
                                   "step", "expected", "seen", "cpu", "console");
    }
    if (take_number(reader)) {
        trial->fault = TAKE_ROWS(reader, fault_result_fields, result_new(fault_result_fields),
                                 "class", "what", "address", "size", "code", "function", "source",
                                 "text", "stands_for", "sampled_from", "golden_lines");
        add_assembly(reader, &trial->fault->place, machine_find(point->machine, NULL));
    }
    return trial;
}
