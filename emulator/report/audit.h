/* The ways to tell of an audit, once it has run. */
#ifndef REPORT_AUDIT_H
#define REPORT_AUDIT_H

#include "emulator/audit/audit.h"
#include "emulator/report/page.h"
#include "emulator/report/report.h"

/* `program` is as the user typed it, for replay commands. */
typedef void AuditWriter(const Audit *audit, const char *program, FILE *out);

AuditWriter audit_write_text, audit_write_brief, audit_write_html, audit_write_json,
    audit_write_junit;

/* Takes what copies_find gives. */
void audit_put_copies(Page *page, const GPtrArray *copies, bool lists_public_assets);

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
char *describe_attack_replay(const Audit *audit, const char *program, const AttackResult *attack);
char *attack_file(const AttackResult *attack);

/* Those of the profile, as "name = value: why", for each bit of Physics. */
GPtrArray *assumed_constants(const SramProfile *profile, uint32_t physics);
/* What the attacks that decided a threat's verdict rest on: their Physics, and their own words. */
uint32_t threat_rests_on(const Audit *audit, uint32_t threat, GPtrArray *assumptions);

#endif
