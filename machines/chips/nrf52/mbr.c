/* What Nordic's master boot record would do, for firmware that is programmed without one. */
#include "emulator/hw/board.h"
#include "machines/chips/nrf52/nrf52.h"

/* It keeps the address that it forwards interrupts to in the first word of RAM. A SoftDevice starts
 * its application only if it finds its own address there. */
const char *nrf_replace_bootloader(Board *board, uint32_t table)
{
    if (table != NRF_SOFTDEVICE) {
        return "a SoftDevice or bootloader";
    }
    memory_write(&board->memories[NRF_SRAM], 0, &table, sizeof table);
    return "a master boot record or bootloader";
}
