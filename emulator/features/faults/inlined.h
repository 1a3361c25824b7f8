/* The copies that a compiler has made of a function, by inlining or cloning it. */
#ifndef FEATURES_FAULTS_INLINED_H
#define FEATURES_FAULTS_INLINED_H

#include "emulator/features/faults/rules.h"

/* Appends Spans: each copy's first instruction to `entries`, and its code to `ranges`. Either may
 * be NULL. Without debug information there are no copies. */
void inlined_find(const GPtrArray *images, const Symbol *function, GArray *entries, GArray *ranges);

#endif
