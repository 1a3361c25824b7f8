/* For audit.c. */
#ifndef RUNNER_AUDIT_FINDINGS_H
#define RUNNER_AUDIT_FINDINGS_H

#include "emulator/runner/audit/audit.h"

extern const Observer findings_observer;

AttackResult *attack_result_new(const ScenarioRun *run, GError **error);
void attack_result_free(AttackResult *attack);

#endif
