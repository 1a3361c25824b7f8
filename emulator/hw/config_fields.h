/* The options of every machine, which are flags, and keys of scenarios and targets. QEMU has a
 * FIELD of its own, so config.h cannot have these. */
#ifndef HW_CONFIG_FIELDS_H
#define HW_CONFIG_FIELDS_H

#include "emulator/hw/config.h"
#include "emulator/util/field.h"

extern const Field board_options[], health_options[];

/* Each row of both in turn, `machine` first. NULL just past the last. */
const Field *config_option_at(uint32_t index);
/* NULL if there is none. */
const Field *config_option(const char *name);

#endif
