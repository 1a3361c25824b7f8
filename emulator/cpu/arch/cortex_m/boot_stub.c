#include "emulator/cpu/arch/cortex_m/boot_stub.h"

#include <string.h>

#include "emulator/image/image.h"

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

    memcpy(&stub, memory_bytes(&board->memories[flash - board->machine->memories]), sizeof stub);
    return stub.signature == SIGNATURE && stub.table - flash->base < flash->size ? stub.table : 0;
}

/* The lowest application starts, as it would from a master boot record. One that is programmed
 * later takes its place, but not that of a radio stack, which passes the boot on. */
void boot_stub_program(Board *board, const GPtrArray *images)
{
    Memory *flash = board_memory(board, flash_of(board));
    const uint32_t earlier = boot_stub_vector_table(board);
    BootStub stub = {.signature = SIGNATURE, .table = images_first_application(images)};

    if (!stub.table || !(earlier || memory_is_erased(flash, 0, sizeof stub))) {
        return;
    }
    if (earlier && earlier == board->machine->firmware.radio_stack_address) {
        stub.table = earlier;
    }
    memcpy(&stub, memory_bytes(flash) + (stub.table - flash->spec->base),
           offsetof(BootStub, faults));
    memset(stub.faults, MEMORY_ERASED, sizeof stub.faults);
    memory_write(flash, 0, &stub, sizeof stub);
}

void boot_stub_run(Board *board)
{
    const uint32_t table = boot_stub_vector_table(board);
    const FirmwareSpec *spec = &board->machine->firmware;

    if (table) {
        board_log(board, LOG_NOTICE, (LogKey){spec, table}, &(CodePlace){0},
                  "%s is missing at 0x%08x, so the firmware starts from its own vector table at "
                  "0x%08x",
                  spec->replace_bootloader ? spec->replace_bootloader(board, table)
                                           : "a bootloader",
                  flash_of(board)->base, table);
    }
}
