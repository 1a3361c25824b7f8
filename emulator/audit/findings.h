/* For audit.c. */
#ifndef AUDIT_FINDINGS_H
#define AUDIT_FINDINGS_H

#include "emulator/audit/audit.h"

extern const Observer findings_observer;

AttackResult *attack_result_new(const ScenarioRun *run, GError **error);
void attack_result_free(AttackResult *attack);

#endif
