/* For audit.c. */
#ifndef AUDIT_FINDINGS_H
#define AUDIT_FINDINGS_H

#include "emulator/audit/audit.h"

extern const CampaignListener findings_listener;

void attack_result_free(AttackResult *attack);

#endif
