/* A board's debug port, for use within its poll callback. After a false, coldcell_error says why.
 */
#ifndef CLIENT_DEBUG_PORT_H
#define CLIENT_DEBUG_PORT_H

#include "emulator/client/board.h"
#include "emulator/cpu/architecture.h"

typedef struct {
    TrapKind kind;
    uint32_t address, size;
} Trap;

typedef struct {
    HaltCause cause;
    Trap watchpoint;
    char remark[512]; /* safe to show; may be empty */
} Halt;

/* Attaching halts the board, and detaching lets it go on. */
void debug_attach(Coldcell *board, bool attaches);
void debug_halt(Coldcell *board);
void debug_resume(Coldcell *board, bool for_one_instruction);
Halt debug_status(Coldcell *board);

bool debug_registers(Coldcell *board, uint32_t registers[ARCHITECTURE_MOST_WORDS]);
bool debug_set_register(Coldcell *board, uint32_t number, uint32_t value);
/* Flash is written as a programmer would, unless it is protected. */
bool debug_read(Coldcell *board, uint32_t address, uint8_t *bytes, uint32_t size);
bool debug_write(Coldcell *board, uint32_t address, const void *bytes, uint32_t size);
void debug_set_trap(Coldcell *board, Trap trap, bool sets);

#endif
