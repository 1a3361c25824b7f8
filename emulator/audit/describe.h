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
/* Its finding in whole sentences, or else what it tried, or why it could not. */
char *describe_attack(const AttackResult *attack);
char *describe_retry(const struct Retry *retry);
/* With a capital letter and a full stop. It takes the text. */
char *as_sentence(char *text);
char *attack_file(const AttackResult *attack);
/* The firmware's files, each with its SHA-256. */
GPtrArray *describe_firmware(const Audit *audit);
/* For firmware that has no PUF. */
char *describe_no_puf(const Audit *audit);

/* The code that a finding is about: where the attack saw it, or else where the cells are read. */
CodeSource attack_source(const Audit *audit, const AttackResult *attack);
/* Those of the attacks that decided a threat's verdict, each once. */
GPtrArray *threat_assumptions(const Audit *audit, uint32_t threat);
/* Than `other`, which may be NULL. A flaw of the firmware comes before an equal one of the chip. */
bool attack_is_graver(const AttackResult *attack, const AttackResult *other);
/* The gravest finding of a threat, or NULL. */
const AttackResult *threat_worst_finding(const Audit *audit, uint32_t threat);

#endif
