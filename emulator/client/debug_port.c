#include "emulator/client/debug_port.h"

#include <string.h>

void debug_attach(Coldcell *board, bool attaches)
{
    client_nudge(board);
    client_tell(board, REQUEST_ATTACH, attaches);
}

void debug_halt(Coldcell *board)
{
    client_ask(board, request_new(REQUEST_HALT), &(Reader){0});
}

void debug_resume(Coldcell *board, bool for_one_instruction)
{
    client_nudge(board);
    client_tell(board, REQUEST_RESUME, for_one_instruction);
}

Halt debug_status(Coldcell *board)
{
    g_autofree char *remark = NULL;
    Halt halt = {0};
    Reader reply;

    client_ask(board, request_new(REQUEST_HALT_CAUSE), &reply);
    halt.cause = (HaltCause)take_number(&reply);
    halt.watchpoint.kind = (TrapKind)take_number(&reply);
    halt.watchpoint.address = (uint32_t)take_number(&reply);
    remark = take_text(&reply);
    g_strlcpy(halt.remark, remark, sizeof halt.remark);
    return halt;
}

bool debug_registers(Coldcell *board, uint32_t registers[ARCHITECTURE_MOST_WORDS])
{
    Reader reply;
    const ColdcellStatus status = client_ask(board, request_new(REQUEST_REGISTERS), &reply);
    const uint32_t words = architecture_words(architecture_of(client_machine(board)));

    for (uint32_t number = 0; number < words; number++) {
        registers[number] = (uint32_t)take_number(&reply);
    }
    return status == COLDCELL_OK;
}

static GByteArray *request_with(RequestKind kind, uint64_t first, uint64_t second)
{
    GByteArray *request = request_new(kind);

    put_number(request, first);
    put_number(request, second);
    return request;
}

bool debug_set_register(Coldcell *board, uint32_t number, uint32_t value)
{
    return client_ask(board, request_with(REQUEST_SET_REGISTER, number, value), &(Reader){0}) ==
           COLDCELL_OK;
}

bool debug_read(Coldcell *board, uint32_t address, uint8_t *bytes, uint32_t size)
{
    Reader reply;

    if (client_ask(board, request_with(REQUEST_READ, address, size), &reply) != COLDCELL_OK) {
        return false;
    }
    memcpy(bytes, take_bytes(&reply, &(size_t){0}), size);
    return true;
}

bool debug_write(Coldcell *board, uint32_t address, const void *bytes, uint32_t size)
{
    GByteArray *request = request_new(REQUEST_WRITE);

    put_number(request, address);
    put_bytes(request, bytes, size);
    return client_ask(board, request, &(Reader){0}) == COLDCELL_OK;
}

void debug_set_trap(Coldcell *board, Trap trap, bool sets)
{
    GByteArray *request = request_with(REQUEST_TRAP, trap.kind, trap.address);

    put_number(request, trap.size);
    put_number(request, sets);
    client_ask(board, request, &(Reader){0});
}
