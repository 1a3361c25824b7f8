/* Campaigns against tests/guests/faulted.c. */
#ifndef TESTS_FAULTS_FAULTED_H
#define TESTS_FAULTS_FAULTED_H

#include "tests/support/program.h"

extern const char *const fault_machines[]; /* ends with NULL */

/* Steps that give the guest a command, and note `total` when it has been carried out. */
#define DOES(command)                                                                              \
    "steps:\n- send: " command "\n- run_to: finished\n"                                            \
    "- read: {at: total, into: bytes}\n- record: {total: bytes}\n"
/* Steps that store 32323232 over 31313131, and a check that either is there. */
#define STORES                                                                                     \
    "- send: '1'\n- expect: ;\nsteps:\n- send: '2'\n- expect: ;\nfaults:\n"                        \
    "  check: [{expect: 'stored (?<v>\\w{8})'}, {record: {v: v}},\n"                               \
    "          {assert: v == '31313131' or v == '32323232'}]\n"

/* Writes s.yaml. `rest` follows a first step of the setup, which waits for the guest to boot. */
void write_campaign(const char *machine, const char *rest);
/* Writes and runs it, and gives its trials. It may pass or fail. */
json_t *run_campaign(const char *machine, const char *rest);

const char *fault_text(json_t *trial, const char *field);
/* Counts faults, and so also those that were pruned. */
int64_t count_class(json_t *trials, const char *class);
/* Trials whose record `name` is that text, in either case. */
int64_t count_records(json_t *trials, const char *name, const char *value);

#endif
