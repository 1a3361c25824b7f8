/* Looking things up among the features. */
#include "emulator/scenario/feature.h"

#include "emulator/hw/config_fields.h"
#include "emulator/scenario/options.h"

void *plan_part(const Plan *plan, const Feature *feature)
{
    size_t index = 0;

    while (features[index] != feature) {
        index++;
    }
    return plan->parts[index];
}

const Function *function_find(const char *name, Suggestion *suggestion)
{
    for (const Feature *const *feature = features; *feature; feature++) {
        for (const Function *each = (*feature)->functions; each && each->name; each++) {
            if (text_same(each->name, name)) {
                return each;
            }
            suggestion_offer(suggestion, each->name);
        }
    }
    return NULL;
}

const Field *const *option_tables(OptionGroup group)
{
    static const Field *const core[][2] = {{board_options}, {health_options}};
    static _Thread_local const Field *of_features[MOST_FEATURES + 1];
    size_t count = 0;

    for (const Feature *const *feature = features; *feature; feature++) {
        of_features[count] = (*feature)->options;
        count += of_features[count] != NULL;
    }
    return group == OPTIONS_FEATURES ? of_features : core[group];
}

const Field *option_find(OptionGroup group, const char *name)
{
    const Field *field = NULL;

    for (const Field *const *table = option_tables(group); *table && !field; table++) {
        field = field_find(*table, name);
    }
    return field;
}
