/* The instructions that touch state which Unicorn does not have, or does not show. */
#ifndef ENGINE_UNICORN_OWN_INSTRUCTIONS_H
#define ENGINE_UNICORN_OWN_INSTRUCTIONS_H

#include <stdbool.h>

#include "emulator/cpu/arch/cortex_m/thumb.h"

bool own_instructions_include(ThumbKind kind);
/* Runs and counts the one at the pc. */
void own_instructions_run(uint32_t code);

#endif
