/* A feature adds flags, keys, steps and functions to scenarios, and hooks into compiling and
 * running them. Each lies in a folder of features/, and the core knows it only through this table.
 */
#ifndef SCENARIO_FEATURE_H
#define SCENARIO_FEATURE_H

#include "emulator/util/field.h"

typedef struct Compiler Compiler;
typedef struct Plan Plan;
typedef struct Scenario Scenario;
typedef struct Session Session;

/* Any member may be left out. Hooks are called in the order of `features`. */
typedef struct {
    size_t plan_size;     /* of its own part of each plan; see plan_part */
    const Field *options; /* flags of `run` and `test`, which are parsed into that part */
} Feature;

/* Defined in features/. Ends with NULL. */
extern const Feature *const features[];

enum { MOST_FEATURES = 16 };

#endif
