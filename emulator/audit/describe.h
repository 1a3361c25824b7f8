/* Wording that the reports of an audit share. */
#ifndef AUDIT_DESCRIBE_H
#define AUDIT_DESCRIBE_H

#include "emulator/audit/audit.h"

/* Table III of "PUF for the Commons". */
typedef struct {
    const char *title, *assets, *attacker, *surface, *stride, *mitigation;
} ThreatFacts;

extern const ThreatFacts threat_facts[THREATS];

const char *finding_word(Finding finding);
const char *audit_status_word(const Audit *audit);
/* All of these are safe to show. */
char *describe_threat(const Audit *audit, uint32_t threat);
char *describe_attack(const AttackResult *attack);
char *attack_file(const AttackResult *attack);

/* Those of the profile, as "name = value: why", for each bit of Physics. */
GPtrArray *assumed_constants(const SramProfile *profile, uint32_t physics);
/* What the attacks that decided a threat's verdict rest on: their Physics, and their own words. */
uint32_t threat_rests_on(const Audit *audit, uint32_t threat, GPtrArray *assumptions);

#endif
