#include "emulator/audit/audit_board.h"

#include <string.h>

#include "emulator/client/board.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

bool audit_board_open(AuditBoard *board, const ColdcellOptions *options, GError **error)
{
    if (!client_succeeded(client_open_copy(options, &board->handle), error)) {
        return false;
    }
    board->machine = client_machine(board->handle);
    board->ram = coldcell_sram(board->handle, &board->ram_size);
    return true;
}

void audit_board_close(AuditBoard *board)
{
    g_clear_pointer(&board->handle, coldcell_discard);
}

bool audit_board_step(AuditBoard *board, GError **error, const char *format, ...)
{
    g_autofree char *yaml = NULL;
    va_list arguments;

    va_start(arguments, format);
    yaml = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return client_succeeded(coldcell_step(board->handle, yaml), error);
}

bool audit_board_stays_up(AuditBoard *board, GError **error)
{
    g_autoptr(GError) reason = NULL;
    uint64_t ready = 0;

    coldcell_save(board->handle, &ready);
    if (!audit_board_step(board, &reason, "run: %us", MIN_UPTIME_SECONDS)) {
        return cannot_run(error, "the firmware does not stay up once it is ready: %s",
                          reason->message);
    }
    coldcell_restore(board->handle, ready);
    return true;
}

char *audit_board_text(AuditBoard *board, const char *name)
{
    const char *value = NULL;

    return g_strdup(coldcell_variable(board->handle, name, &value) == COLDCELL_OK ? value : "");
}

GBytes *audit_board_bytes(AuditBoard *board, const char *name)
{
    g_autofree char *hex = audit_board_text(board, name);
    GBytes *bytes = text_unhex(hex, strlen(hex));

    return bytes ? bytes : g_bytes_new("", 0);
}

char *region_format(const Machine *machine, Region region)
{
    return region.size
               ? g_strdup_printf("0x%08x:%u", ram_address(machine, region.offset), region.size)
               : NULL;
}

Region region_parse(const Machine *machine, const char *text)
{
    Region region = {0};
    char *colon = NULL;

    if (text &&
        ram_offset(machine, (uint32_t)g_ascii_strtoull(text, &colon, 16), 1, &region.offset)) {
        region.size = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
    }
    return region;
}

Region region_of_asset(const Machine *machine, const Asset *asset)
{
    return (Region){asset_ram_offset(asset, machine), asset->size};
}

uint32_t ram_address(const Machine *machine, uint32_t offset)
{
    const MemorySpec *bank = machine->memories;

    for (; bank->kind != MEMORY_SRAM || offset >= bank->size; bank++) {
        offset -= bank->kind == MEMORY_SRAM ? bank->size : 0;
    }
    return bank->base + offset;
}

bool ram_offset(const Machine *machine, uint32_t address, uint32_t size, uint32_t *offset)
{
    const uint32_t real = machine_unalias(machine, address);
    const MemorySpec *bank = machine_memory_at(machine, real, size);

    if (!bank || bank->kind != MEMORY_SRAM) {
        return false;
    }
    *offset = machine_sram_offset(machine, bank) + real - bank->base;
    return true;
}
