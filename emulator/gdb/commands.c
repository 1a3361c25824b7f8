/* The packets that act on the board. A handler gets what follows the packet's name, and is false,
 * having done and said nothing, if that is malformed. */
#include <string.h>

#include "emulator/gdb/stub.h"
#include "emulator/util/text.h"

enum { SIGNAL_INTERRUPT = 2, SIGNAL_TRAP = 5, SIGNAL_SEGFAULT = 11 }; /* GDB's own numbers */
enum { ESCAPE = '}', ESCAPED_BIT = 0x20, ERASED = 0xff, MOST_REGISTERS = 128 };

static bool at_end(Cursor cursor)
{
    return cursor.at == cursor.end;
}

Coldcell *gdb_board(GdbServer *server)
{
    if (!server->connection.is_attached) {
        server->connection.is_attached = server->has_been_attached = true;
        coldcell_attach(server->board);
    }
    return server->board;
}

static bool answer(GdbServer *server, bool is_done)
{
    gdb_reply(server, is_done ? "OK" : GDB_REFUSED);
    return true;
}

void gdb_report_halt(GdbServer *server, const ColdcellHalt *halt)
{
    static const char *const watches[] = {[COLDCELL_BREAK_WRITE] = "watch",
                                          [COLDCELL_BREAK_READ] = "rwatch",
                                          [COLDCELL_BREAK_ACCESS] = "awatch"};
    static const uint32_t signals[] = {
        [COLDCELL_HALT_REQUESTED] = SIGNAL_INTERRUPT,
        [COLDCELL_HALT_BREAKPOINT] = SIGNAL_TRAP,
        [COLDCELL_HALT_WATCHPOINT] = SIGNAL_TRAP,
        [COLDCELL_HALT_FAULT] = SIGNAL_SEGFAULT,
    };
    g_autoptr(GString) reply = g_string_new(NULL);

    if (*halt->message) {
        gdb_print(server, halt->message);
    }
    g_string_printf(reply, "T%02xthread:%x;", signals[halt->cause], gdb_halted_thread(server));
    if (halt->cause == COLDCELL_HALT_WATCHPOINT) {
        g_string_append_printf(reply, "%s:%x;", watches[halt->watch_kind], halt->watch_address);
    }
    server->connection.is_running = false;
    gdb_reply(server, reply->str);
}

static bool halt_and_report(GdbServer *server, G_GNUC_UNUSED Cursor rest)
{
    coldcell_halt(gdb_board(server));
    gdb_report_halt(server, &(ColdcellHalt){COLDCELL_HALT_BREAKPOINT, .message = ""});
    return true;
}

typedef struct {
    uint32_t first, end;
} RegisterRange;

static RegisterRange all_registers(const GdbServer *server)
{
    RegisterRange range = {0};

    while (coldcell_machine(server->board)->registers[range.end]) {
        range.end++;
    }
    g_assert(range.end <= MOST_REGISTERS);
    return range;
}

static bool take_register(const GdbServer *server, Cursor *rest, RegisterRange *range)
{
    const bool is_valid = take_hex(rest, &range->first) && range->first < all_registers(server).end;

    range->end = range->first + 1;
    return is_valid;
}

uint64_t gdb_guest_order(const GdbServer *server, uint64_t value, uint32_t size)
{
    return coldcell_machine(server->board)->is_big_endian
               ? GUINT64_SWAP_LE_BE(value) >> (64 - 8 * size)
               : value;
}

/* A locked debug port gives zeros: GDB drops a target whose registers it cannot read, and could
 * then not erase it. */
static bool reply_with_registers(GdbServer *server, RegisterRange range)
{
    const ColdcellMachine *machine = coldcell_machine(server->board);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const Thread *thread = gdb_selected_thread(server);
    uint64_t values[MOST_REGISTERS];

    coldcell_read_registers(gdb_board(server), values, range.end);
    if (thread) {
        thread_read_registers(server->board, thread, values, range.end);
    }
    for (uint32_t i = range.first; i < range.end; i++) {
        values[i] = gdb_guest_order(server, values[i], machine->registers[i]->bits / 8);
        g_byte_array_append(bytes, (uint8_t *)&values[i], machine->registers[i]->bits / 8);
    }
    gdb_reply_hex(server, "", bytes->data, bytes->len);
    return true;
}

static bool read_registers(GdbServer *server, Cursor rest)
{
    return at_end(rest) && reply_with_registers(server, all_registers(server));
}

static bool read_register(GdbServer *server, Cursor rest)
{
    RegisterRange range;

    return take_register(server, &rest, &range) && at_end(rest) &&
           reply_with_registers(server, range);
}

/* All that is left, which must be `size` bytes as hex. */
static bool take_hex_bytes(Cursor rest, void *bytes, size_t size)
{
    g_autoptr(GBytes) given =
        (size_t)(rest.end - rest.at) == 2 * size ? text_unhex(rest.at, 2 * size) : NULL;

    if (!given || g_bytes_get_size(given) != size) {
        return size == 0 && at_end(rest);
    }
    if (size) {
        memcpy(bytes, g_bytes_get_data(given, NULL), size);
    }
    return true;
}

/* A stack pointer may be there under two names, so only what differs is written. */
static bool store_registers(GdbServer *server, Cursor rest, RegisterRange range)
{
    const ColdcellMachine *machine = coldcell_machine(server->board);
    const Thread *thread = gdb_selected_thread(server);
    uint64_t given[MOST_REGISTERS] = {0};
    uint64_t before[MOST_REGISTERS];
    bool is_done = true;

    for (uint32_t i = range.first; i < range.end; i++) {
        const uint32_t size = machine->registers[i]->bits / 8;
        const Cursor digits = {rest.at, rest.at + MIN(2 * (ptrdiff_t)size, rest.end - rest.at)};

        if (!take_hex_bytes(digits, &given[i], size)) {
            return false;
        }
        rest.at = digits.end;
    }
    if (!at_end(rest)) {
        return false;
    }
    coldcell_read_registers(gdb_board(server), before, range.end);
    if (thread) {
        thread_read_registers(server->board, thread, before, range.end);
    }
    for (uint32_t i = range.first; i < range.end; i++) {
        const uint64_t value = gdb_guest_order(server, given[i], machine->registers[i]->bits / 8);

        is_done &= value == before[i] ||
                   (thread ? thread_write_register(server->board, thread, i, value)
                           : coldcell_write_register(server->board, machine->registers[i]->name,
                                                     value) == COLDCELL_OK);
    }
    return answer(server, is_done);
}

static bool write_registers(GdbServer *server, Cursor rest)
{
    return store_registers(server, rest, all_registers(server));
}

static bool write_register(GdbServer *server, Cursor rest)
{
    RegisterRange range;

    return take_register(server, &rest, &range) && take_word(&rest, "=") &&
           store_registers(server, rest, range);
}

static bool read_memory(GdbServer *server, Cursor rest)
{
    uint8_t bytes[GDB_LONGEST_PACKET / 2];
    uint32_t address = 0;
    uint32_t size = 0;

    if (!take_range(&rest, &address, &size) || !at_end(rest) || size == 0 || size > sizeof bytes) {
        return false;
    }
    if (coldcell_read(gdb_board(server), COLDCELL_VIA_DEBUG, address, bytes, size) != COLDCELL_OK) {
        return answer(server, false);
    }
    gdb_reply_hex(server, "", bytes, size);
    return true;
}

static bool store(GdbServer *server, uint32_t address, const uint8_t *bytes, uint32_t size)
{
    return answer(server, size == 0 || coldcell_write(gdb_board(server), COLDCELL_VIA_DEBUG,
                                                      address, bytes, size) == COLDCELL_OK);
}

static bool write_hex(GdbServer *server, Cursor rest)
{
    uint8_t bytes[GDB_LONGEST_PACKET / 2];
    uint32_t address = 0;
    uint32_t size = 0;

    return take_range(&rest, &address, &size) && take_word(&rest, ":") && size <= sizeof bytes &&
           take_hex_bytes(rest, bytes, size) && store(server, address, bytes, size);
}

static bool take_binary(Cursor rest, uint8_t bytes[GDB_LONGEST_PACKET], uint32_t *size)
{
    for (*size = 0; !at_end(rest); rest.at++) {
        const bool is_escaped = *rest.at == ESCAPE;

        rest.at += is_escaped;
        if (at_end(rest)) {
            return false;
        }
        bytes[(*size)++] = (uint8_t)(*rest.at ^ (is_escaped ? ESCAPED_BIT : 0));
    }
    return true;
}

static bool write_binary(GdbServer *server, Cursor rest)
{
    uint8_t bytes[GDB_LONGEST_PACKET];
    uint32_t address = 0;
    uint32_t announced = 0;
    uint32_t size = 0;

    return take_range(&rest, &address, &announced) && take_word(&rest, ":") &&
           take_binary(rest, bytes, &size) && size == announced &&
           store(server, address, bytes, size);
}

static bool write_flash(GdbServer *server, Cursor rest)
{
    uint8_t bytes[GDB_LONGEST_PACKET];
    uint32_t address = 0;
    uint32_t size = 0;

    return take_hex(&rest, &address) && take_word(&rest, ":") && take_binary(rest, bytes, &size) &&
           store(server, address, bytes, size);
}

ColdcellStatus gdb_erase(GdbServer *server, uint32_t address, uint32_t size)
{
    g_autofree uint8_t *erased = memset(g_malloc(size), ERASED, size);

    return coldcell_write(gdb_board(server), COLDCELL_VIA_DEBUG, address, erased, size);
}

static bool erase_flash(GdbServer *server, Cursor rest)
{
    const ColdcellMemory *flash = gdb_flash(server);
    uint32_t address = 0;
    uint32_t size = 0;

    if (!take_range(&rest, &address, &size) || !at_end(rest) || size == 0 ||
        address < flash->address || (uint64_t)address - flash->address + size > flash->size) {
        return false;
    }
    return answer(server, gdb_erase(server, address, size) == COLDCELL_OK);
}

/* So that the new firmware starts from its own vector table. */
static bool reset_after_loading(GdbServer *server, Cursor rest)
{
    return at_end(rest) && answer(server, gdb_reset(server));
}

static bool restart(GdbServer *server, Cursor rest)
{
    gdb_reset(server);
    return halt_and_report(server, rest);
}

static bool resume(GdbServer *server, bool steps, uint32_t thread)
{
    gdb_note_resume(server, steps, thread);
    /* GDB steps over its own breakpoints. */
    coldcell_resume(gdb_board(server),
                    COLDCELL_RESUME_RETRIGGER | (steps ? COLDCELL_RESUME_SINGLE_STEP : 0));
    server->connection.is_running = true;
    return true;
}

static bool resume_at(GdbServer *server, Cursor rest, bool steps)
{
    uint32_t address = 0;

    if (!at_end(rest)) {
        if (!take_hex(&rest, &address) || !at_end(rest)) {
            return false;
        }
        coldcell_write_register(gdb_board(server), "pc", address);
    }
    return resume(server, steps, 0);
}

static bool resume_running(GdbServer *server, Cursor rest)
{
    return resume_at(server, rest, false);
}

static bool step(GdbServer *server, Cursor rest)
{
    return resume_at(server, rest, true);
}

/* There are no signals to pass on. */
static bool resume_with_signal(GdbServer *server, Cursor rest)
{
    return take_hex(&rest, &(uint32_t){0}) && (at_end(rest) || take_word(&rest, ";")) &&
           resume_running(server, rest);
}

/* All threads run or none does, so the first action is the one. */
static bool resume_with_action(GdbServer *server, Cursor rest)
{
    const bool steps = take_word(&rest, "s") || take_word(&rest, "S");
    uint32_t thread = 0;

    if (!steps && !take_word(&rest, "c") && !take_word(&rest, "C")) {
        return false;
    }
    take_hex(&rest, &(uint32_t){0});
    return resume(server, steps, take_word(&rest, ":") && take_hex(&rest, &thread) ? thread : 0);
}

static bool change_breakpoint(GdbServer *server, Cursor rest, bool adds)
{
    static const ColdcellBreakKind kinds[] = {COLDCELL_BREAK_EXECUTE, COLDCELL_BREAK_EXECUTE,
                                              COLDCELL_BREAK_WRITE, COLDCELL_BREAK_READ,
                                              COLDCELL_BREAK_ACCESS};
    ColdcellStatus status = COLDCELL_OK;
    uint32_t type = 0;
    uint32_t address = 0;
    uint32_t size = 0;

    if (!take_hex(&rest, &type) || type >= G_N_ELEMENTS(kinds) || !take_word(&rest, ",") ||
        !take_range(&rest, &address, &size) || !at_end(rest)) {
        return false;
    }
    status = (adds ? coldcell_add_breakpoint
                   : coldcell_remove_breakpoint)(gdb_board(server), kinds[type], address, size);
    return status != COLDCELL_BAD_INPUT && answer(server, status == COLDCELL_OK);
}

static bool add_breakpoint(GdbServer *server, Cursor rest)
{
    return change_breakpoint(server, rest, true);
}

static bool remove_breakpoint(GdbServer *server, Cursor rest)
{
    return change_breakpoint(server, rest, false);
}

static bool detach(GdbServer *server, G_GNUC_UNUSED Cursor rest)
{
    gdb_board(server);
    gdb_detach(server);
    return answer(server, true);
}

/* Under `target extended-remote`, a kill comes before each `run`, and must not end ours. */
static bool kill_quietly(GdbServer *server, Cursor rest)
{
    server->is_killed = at_end(rest) && !server->connection.is_extended;
    return at_end(rest);
}

static bool kill_process(GdbServer *server, Cursor rest)
{
    return take_hex(&rest, &(uint32_t){0}) && kill_quietly(server, rest) && answer(server, true);
}

static bool extend(GdbServer *server, Cursor rest)
{
    server->connection.is_extended |= at_end(rest);
    return at_end(rest) && answer(server, true);
}

static bool monitor(GdbServer *server, Cursor rest)
{
    gdb_board(server);
    gdb_monitor(server, rest);
    return true;
}

void gdb_dispatch(GdbServer *server, Cursor packet)
{
    static const struct {
        const char *name;
        bool (*handle)(GdbServer *server, Cursor rest);
    } commands[] = {
        {"?", halt_and_report},
        {"g", read_registers},
        {"G", write_registers},
        {"p", read_register},
        {"P", write_register},
        {"m", read_memory},
        {"M", write_hex},
        {"X", write_binary},
        {"c", resume_running},
        {"C", resume_with_signal},
        {"s", step},
        {"vCont;", resume_with_action},
        {"Z", add_breakpoint},
        {"z", remove_breakpoint},
        {"vFlashErase:", erase_flash},
        {"vFlashWrite:", write_flash},
        {"vFlashDone", reset_after_loading},
        {"vRun", restart},
        {"vAttach;", halt_and_report},
        {"D", detach},
        {"k", kill_quietly},
        {"vKill;", kill_process},
        {"!", extend},
        {"qRcmd,", monitor},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (take_word(&packet, commands[i].name)) {
            if (!commands[i].handle(server, packet)) {
                gdb_reply(server, GDB_MALFORMED);
            }
            return;
        }
    }
    if (!gdb_thread_packet(server, packet)) {
        gdb_query(server, packet);
    }
}
