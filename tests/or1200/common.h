/* What the tests of the whole OR1200 board share. */
#ifndef TESTS_OR1200_COMMON_H
#define TESTS_OR1200_COMMON_H

#include "memguard_dev/guard.h"
#include "tests/support/program.h"

#define PROBE BUILD_FOLDER "/tests/or1200/or1200-probe.elf"
#define GUEST(name) "'" BUILD_FOLDER "/guest/or1200-" name ".elf'"
/* Where the cells do not matter, this spares making a chip. */
#define RUN "coldcell run --machine or1200 --sram ones "

/* They must pass in every mode, once the probe is ready. Returns the report. */
static inline const char *probe_steps(const char *steps)
{
    write_file("s.yaml", text_of("coldcell: 1\nmachine: or1200\nsram: ones\nfirmware: %s\n"
                                 "sweep: {memguard: [off, paper, hardened]}\n"
                                 "steps:\n- expect: 'ready\\n'\n%s",
                                 PROBE, steps));
    return output_of("coldcell test s.yaml --jobs 1");
}

#endif
