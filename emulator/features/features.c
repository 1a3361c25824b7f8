#include "emulator/scenario/feature.h"

extern const Feature network_feature, inspect_feature;

const Feature *const features[MOST_FEATURES + 1] = {&network_feature, &inspect_feature};
