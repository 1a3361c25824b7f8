/* Targets and attacks, for tests of the audit. */
#ifndef TESTS_SUPPORT_TARGETS_H
#define TESTS_SUPPORT_TARGETS_H

#include "tests/support/program.h"

#define THREATS_AT "'" SOURCE_FOLDER "/scenarios/threats/'"
#define DEMO_TARGET(name) "'" SOURCE_FOLDER "/scenarios/targets/" name ".yaml'"

/* For tests/guests/audited.c. Its assets start at line 8. */
#define AUDITED(quirks, assets)                                                                    \
    "coldcell: 1\nmachine: m3\nfirmware: " BUILD_FOLDER "/tests/audited.elf\n"                     \
    "cold_boot: [write: {at: quirks, word: " quirks "}, power_cycle: 1s]\n"                        \
    "ready: '^up$'\nalarm: stale\nassets:\n" assets

/* Of one bundled attack: "harm", "none", or all that it printed if it could not tell. */
const char *attack_outcome(const char *attack, const char *arguments);
/* From an audit's JSON, the first letter of each threat's verdict. */
const char *verdicts(const char *path);

#endif
