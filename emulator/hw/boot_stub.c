#include "emulator/hw/boot_stub.h"

#include <string.h>

/* A vector table with no handlers, which has its own data in two reserved entries. Stored states
 * hold it, so it cannot change. */
typedef struct {
    uint32_t stack, reset; /* the application's, for code that jumps to the bootloader */
    uint32_t faults[5];
    uint32_t signature, table;
} BootStub;

#define SIGNATURE UINT32_C(0x62757473) /* "stub" */

static const MemorySpec *flash_of(const Board *board)
{
    return machine_memory(board->machine, MEMORY_FLASH);
}

uint32_t boot_stub_vector_table(const Board *board)
{
    const MemorySpec *flash = flash_of(board);
    BootStub stub;

    memcpy(&stub, board->memories[flash - board->machine->memories].bytes, sizeof stub);
    return stub.signature == SIGNATURE && stub.table - flash->base < flash->size ? stub.table : 0;
}

void boot_stub_program(Board *board, uint32_t table)
{
    Memory *flash = board_memory(board, flash_of(board));
    BootStub stub = {.signature = SIGNATURE, .table = table};

    if (memory_is_erased(flash, 0, sizeof stub) || boot_stub_vector_table(board)) {
        memcpy(&stub, flash->bytes + (table - flash->spec->base), offsetof(BootStub, faults));
        memset(stub.faults, MEMORY_ERASED, sizeof stub.faults);
        memory_write(flash, 0, &stub, sizeof stub);
    }
}

static void log_what_is_missing(Board *board)
{
    const uint32_t table = boot_stub_vector_table(board);
    const FirmwareSpec *spec = &board->machine->firmware;
    const char *missing = table == spec->softdevice_address ? "a master boot record or bootloader"
                                                            : spec->below_application;

    if (table) {
        board_log(board, LOG_NOTICE, (LogKey){spec, table}, &(CodePlace){0},
                  "%s is missing at 0x%08x, so the firmware starts from its own vector table at "
                  "0x%08x",
                  missing ? missing : "a bootloader", flash_of(board)->base, table);
    }
}

void boot_stub_run(Board *board)
{
    const uint32_t softdevice = board->machine->firmware.softdevice_address;

    /* Nordic's master boot record keeps the address that it forwards interrupts to in the first
     * word of RAM. A SoftDevice starts its application only if it finds its own address there. */
    if (softdevice && boot_stub_vector_table(board) == softdevice) {
        memory_write(board_memory(board, machine_memory(board->machine, MEMORY_SRAM)), 0,
                     &softdevice, sizeof softdevice);
    }
    log_what_is_missing(board);
}
