/* The CPU's fetches, loads and stores, under its MPU. */
#ifndef ENGINE_UNICORN_ACCESSES_H
#define ENGINE_UNICORN_ACCESSES_H

#include "emulator/engine/unicorn/code.h"

typedef enum {
    ACCESS_DONE,
    ACCESS_FORBIDDEN,
    ACCESS_UNANSWERED,
    ACCESS_UNALIGNED,
    ACCESS_WATCHED, /* core.result has the watchpoint */
} AccessResult;

typedef struct {
    bool is_privileged;
    bool is_in_fault; /* at a negative priority, where the MPU may be off */
} AccessRights;

AccessRights accesses_rights(void);

bool accesses_allow(uint32_t address, CortexMUse use, AccessRights rights);
/* Whether the host has the say over that part of a memory: flash that may be barred or have weak
 * cells, or SRAM that is off. */
bool accesses_need_host(const CodeWindow *window, uint32_t address, uint32_t size);
/* Of a whole instruction. */
AccessResult accesses_check_fetch(uint32_t pc);
/* What may keep an instruction from making that load or store. */
AccessResult accesses_check(uint32_t address, uint32_t size, bool is_store, AccessRights rights);

/* These two make an access that has been checked. False is a bus fault. */
bool accesses_load(EngineAccess *access, bool is_privileged);
bool accesses_store(uint32_t address, uint32_t size, uint32_t value, bool is_privileged);
/* Like code, a vector is read with no noise from weak cells. */
bool accesses_load_vector(EngineAccess *access);

#endif
