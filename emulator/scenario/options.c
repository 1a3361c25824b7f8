#include "emulator/scenario/options.h"

#include "emulator/hw/config_fields.h"
#include "emulator/scenario/feature.h"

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
