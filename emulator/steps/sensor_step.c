/* sensor: sets what the board's sensors sense. */
#include "emulator/scenario/arguments.h"

typedef struct {
    bool is_given[MACHINE_MAX_SENSORS];
    int64_t values[MACHINE_MAX_SENSORS][SENSOR_MAX_AXES];
} SensorArguments;

static bool parse_axes(Plan *plan, const Node *node, const Sensor *sensor, int64_t *values,
                       GError **error)
{
    const uint32_t axes = g_strv_length((char **)sensor->initial);

    if (axes > 1 && (node->kind != NODE_LIST || node->items->len != axes)) {
        g_autofree char *example = g_strjoinv(", ", (char **)sensor->initial);

        return node_error(node, error, "'%s' takes x, y and z, as in [%s]", sensor->name, example);
    }
    for (uint32_t axis = 0; axis < axes; axis++) {
        const Node *item = axes > 1 ? node_item(node, axis) : node;
        const char *text = plan_text(plan, item, error);

        if (!text || !parse_sensed(text, sensor->quantity, &values[axis], error)) {
            return text && node_blame(item, error);
        }
    }
    return true;
}

static bool parse_sensor(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Sensor *sensors = plan->config.machine->sensors;
    const char *names[MACHINE_MAX_SENSORS + 1] = {0};
    const Node *keys[MACHINE_MAX_SENSORS] = {0};
    SensorArguments *parsed = arguments;

    for (uint32_t i = 0; sensors[i].name; i++) {
        names[i] = sensors[i].name;
    }
    if (!node_take_keys(value, names, 0, keys, error)) {
        return false;
    }
    for (uint32_t i = 0; names[i]; i++) {
        parsed->is_given[i] = keys[i] != NULL;
        if (keys[i] && !parse_axes(plan, keys[i], &sensors[i], parsed->values[i], error)) {
            return false;
        }
    }
    return true;
}

static bool run_sensor(Session *session, const Step *step)
{
    const SensorArguments *arguments = step->arguments;
    const Sensor *sensors = session->board->machine->sensors;

    for (uint32_t i = 0; sensors[i].name; i++) {
        for (uint32_t axis = 0; arguments->is_given[i] && sensors[i].initial[axis]; axis++) {
            board_drive(session->board, sensors[i].device, sensors[i].input + axis,
                        (uint64_t)arguments->values[i][axis]);
        }
    }
    return true;
}

const StepType sensor_steps[] = {
    {STEP("sensor", field_own, SensorArguments, "Sets what the board's sensors sense",
          FIELD_NAMED | FIELD_SEVERAL),
     .parse = parse_sensor, .run = run_sensor, .effect = STEP_ACTS},
    {.run = NULL},
};
