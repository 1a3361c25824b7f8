/* A probe for SEGGER's Real Time Transfer: it polls the first ring buffers of a control block in
 * the guest's RAM, and passes their bytes to and from the console. */
#ifndef CPU_RTT_H
#define CPU_RTT_H

#include "emulator/hw/board.h"

#define RTT_SYMBOL "_SEGGER_RTT"

typedef struct {
    uint32_t block; /* where the firmware's symbol puts it, or where it was last found; or 0 */
    VTime due;      /* the next poll, or VTIME_NEVER */
} RttProbe;

/* With console=rtt it also searches for the block. */
static inline bool rtt_is_in_use(const RttProbe *probe, const Board *board)
{
    return probe->block || board->config.options[OPTION_CONSOLE] == CONSOLE_RTT;
}

void rtt_poll(RttProbe *probe, Board *board);
/* Polls if that is due, and plans the next poll if there may be data by then. */
void rtt_service(RttProbe *probe, Board *board, bool cpu_runs);
/* Says so if the console is silent, and a block that nobody polls is in RAM. */
void rtt_log_unread(const RttProbe *probe, Board *board);

#endif
