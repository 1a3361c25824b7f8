#ifndef FEATURES_FAULTS_FAULT_TEXT_H
#define FEATURES_FAULTS_FAULT_TEXT_H

#include "emulator/features/faults/injection.h"

/* Replaces `text` with what the trial injects, as in "skip, hit 2". So many faults have struck. */
void format_trial(GString *text, const FaultTrial *trial, uint32_t struck, const Plan *plan);

#endif
