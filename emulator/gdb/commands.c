/* The packets that act on the board. A handler gets what follows the packet's name, and is false,
 * having done and said nothing, if that is malformed. */
#include <string.h>

#include "emulator/gdb/stub.h"
#include "emulator/hw/memory.h"
#include "emulator/util/text.h"

enum { SIGNAL_INTERRUPT = 2, SIGNAL_TRAP = 5, SIGNAL_SEGFAULT = 11 }; /* GDB's own numbers */
enum { ESCAPE = '}', ESCAPED_BIT = 0x20, LONGEST_WATCH = 1 << 20 };

static bool is_spent(Cursor cursor)
{
    return cursor.at == cursor.end;
}

/* The first packet that needs the board halts it: a port scan, or noise, does not. */
static Coldcell *attached_board(GdbServer *server)
{
    if (!server->connection.is_attached) {
        server->connection.is_attached = server->has_been_attached = true;
        debug_attach(server->board, true);
    }
    return server->board;
}

static bool answer(GdbServer *server, bool is_done)
{
    gdb_reply(server, is_done ? "OK" : GDB_REFUSED);
    return true;
}

void gdb_report_halt(GdbServer *server, const Halt *halt)
{
    static const char *const watches[] = {
        [TRAP_WRITE] = "watch", [TRAP_READ] = "rwatch", [TRAP_ACCESS] = "awatch"};
    static const uint32_t signals[] = {
        [HALT_REQUESTED] = SIGNAL_INTERRUPT,
        [HALT_TRAPPED] = SIGNAL_TRAP,
        [HALT_WATCHED] = SIGNAL_TRAP,
        [HALT_TROUBLE] = SIGNAL_SEGFAULT,
    };
    g_autoptr(GString) reply = g_string_new(NULL);

    if (*halt->remark) {
        gdb_print(server, halt->remark);
    }
    g_string_printf(reply, "T%02xthread:1;", signals[halt->cause]);
    if (halt->cause == HALT_WATCHED) {
        g_string_append_printf(reply, "%s:%x;", watches[halt->watchpoint.kind],
                               halt->watchpoint.address);
    }
    server->connection.is_running = false;
    gdb_reply(server, reply->str);
}

static bool halt_and_report(GdbServer *server, G_GNUC_UNUSED Cursor rest)
{
    debug_halt(attached_board(server));
    gdb_report_halt(server, &(Halt){.cause = HALT_TRAPPED});
    return true;
}

static const Architecture *architecture(const GdbServer *server)
{
    return architecture_of(client_machine(server->board));
}

/* A stretch of the CPU's words. */
typedef struct {
    uint32_t first, count;
} Words;

static bool take_register(const GdbServer *server, Cursor *rest, Words *words)
{
    const DebugRegister *reg = architecture(server)->registers;
    uint32_t number = 0;

    if (!take_hex(rest, &number)) {
        return false;
    }
    for (words->first = 0; reg->name && number > 0; reg++, number--) {
        words->first += reg->words;
    }
    words->count = reg->words;
    return reg->name != NULL;
}

static bool reply_with_words(GdbServer *server, Words words)
{
    uint32_t registers[ARCHITECTURE_MOST_WORDS];

    debug_registers(attached_board(server), registers);
    for (uint32_t i = words.first; i < words.first + words.count; i++) {
        registers[i] = machine_order(client_machine(server->board), registers[i], 4);
    }
    gdb_reply_hex(server, "", &registers[words.first], words.count * sizeof *registers);
    return true;
}

static bool read_registers(GdbServer *server, Cursor rest)
{
    return is_spent(rest) &&
           reply_with_words(server, (Words){0, architecture_words(architecture(server))});
}

static bool read_register(GdbServer *server, Cursor rest)
{
    Words words;

    return take_register(server, &rest, &words) && is_spent(rest) &&
           reply_with_words(server, words);
}

/* All that is left, which must be `size` bytes as hex. */
static bool take_hex_bytes(Cursor rest, void *bytes, size_t size)
{
    g_autoptr(GBytes) given =
        (size_t)(rest.end - rest.at) == 2 * size ? text_unhex(rest.at, 2 * size) : NULL;

    if (!given || g_bytes_get_size(given) != size) {
        return size == 0 && is_spent(rest);
    }
    if (size) {
        memcpy(bytes, g_bytes_get_data(given, NULL), size);
    }
    return true;
}

/* A stack pointer may be there under two names, so only what differs is written. */
static bool write_words(GdbServer *server, Cursor rest, Words words)
{
    uint32_t given[ARCHITECTURE_MOST_WORDS] = {0};
    uint32_t before[ARCHITECTURE_MOST_WORDS];
    bool is_done = false;

    if (!take_hex_bytes(rest, given, words.count * sizeof *given)) {
        return false;
    }
    is_done = debug_registers(attached_board(server), before);
    for (uint32_t i = 0; i < words.count; i++) {
        const uint32_t value = machine_order(client_machine(server->board), given[i], 4);

        is_done &= value == before[words.first + i] ||
                   debug_set_register(server->board, words.first + i, value);
    }
    return answer(server, is_done);
}

static bool write_registers(GdbServer *server, Cursor rest)
{
    return write_words(server, rest, (Words){0, architecture_words(architecture(server))});
}

static bool write_register(GdbServer *server, Cursor rest)
{
    Words words;

    return take_register(server, &rest, &words) && take_word(&rest, "=") &&
           write_words(server, rest, words);
}

static bool read_memory(GdbServer *server, Cursor rest)
{
    uint8_t bytes[GDB_LONGEST_PACKET / 2];
    uint32_t address = 0;
    uint32_t size = 0;

    if (!take_range(&rest, &address, &size) || !is_spent(rest) || size == 0 ||
        size > sizeof bytes) {
        return false;
    }
    if (!debug_read(attached_board(server), address, bytes, size)) {
        return answer(server, false);
    }
    gdb_reply_hex(server, "", bytes, size);
    return true;
}

static bool store(GdbServer *server, uint32_t address, const uint8_t *bytes, uint32_t size)
{
    return answer(server, size == 0 || debug_write(attached_board(server), address, bytes, size));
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
    for (*size = 0; !is_spent(rest); rest.at++) {
        const bool is_escaped = *rest.at == ESCAPE;

        rest.at += is_escaped;
        if (is_spent(rest)) {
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

static bool erase_flash(GdbServer *server, Cursor rest)
{
    g_autofree uint8_t *erased = NULL;
    const MemorySpec *memory = NULL;
    uint32_t address = 0;
    uint32_t size = 0;

    if (take_range(&rest, &address, &size) && is_spent(rest) && size) {
        memory = machine_memory_at(client_machine(server->board), address, size);
    }
    if (!memory || memory->kind != MEMORY_FLASH) {
        return false;
    }
    erased = memset(g_malloc(size), MEMORY_ERASED, size);
    return store(server, address, erased, size);
}

/* So that the new firmware starts from its own vector table. */
static bool reset_after_loading(GdbServer *server, Cursor rest)
{
    return is_spent(rest) &&
           answer(server, coldcell_step(attached_board(server), "reset: pin") == COLDCELL_OK);
}

static bool run_anew(GdbServer *server, Cursor rest)
{
    coldcell_step(attached_board(server), "reset: pin");
    return halt_and_report(server, rest);
}

static bool resume(GdbServer *server, bool steps)
{
    debug_resume(attached_board(server), steps);
    server->connection.is_running = true;
    return true;
}

static bool resume_at(GdbServer *server, Cursor rest, bool steps)
{
    uint32_t address = 0;

    if (!is_spent(rest)) {
        if (!take_hex(&rest, &address) || !is_spent(rest)) {
            return false;
        }
        debug_set_register(attached_board(server), architecture(server)->pc, address);
    }
    return resume(server, steps);
}

static bool go_on(GdbServer *server, Cursor rest)
{
    return resume_at(server, rest, false);
}

static bool step(GdbServer *server, Cursor rest)
{
    return resume_at(server, rest, true);
}

/* There are no signals to pass on. */
static bool go_on_with_signal(GdbServer *server, Cursor rest)
{
    return take_hex(&rest, &(uint32_t){0}) && (is_spent(rest) || take_word(&rest, ";")) &&
           go_on(server, rest);
}

/* With one thread, the first action is the one. */
static bool resume_as_told(GdbServer *server, Cursor rest)
{
    const bool steps = take_word(&rest, "s") || take_word(&rest, "S");

    return (steps || take_word(&rest, "c") || take_word(&rest, "C")) && resume(server, steps);
}

static bool take_trap(Cursor rest, Trap *trap)
{
    static const TrapKind kinds[] = {TRAP_BREAK, TRAP_BREAK, TRAP_WRITE, TRAP_READ, TRAP_ACCESS};
    uint32_t type = 0;

    if (!take_hex(&rest, &type) || type >= G_N_ELEMENTS(kinds) || !take_word(&rest, ",") ||
        !take_range(&rest, &trap->address, &trap->size) || !is_spent(rest)) {
        return false;
    }
    trap->kind = kinds[type];
    trap->size = trap->kind == TRAP_BREAK ? 1 : trap->size;
    return trap->size && trap->size <= LONGEST_WATCH &&
           trap->address + (trap->size - 1) >= trap->address;
}

static bool change_trap(GdbServer *server, Cursor rest, bool sets)
{
    GdbConnection *connection = &server->connection;
    uint32_t index = 0;
    Trap trap;

    if (!take_trap(rest, &trap)) {
        return false;
    }
    while (index < connection->trap_count &&
           memcmp(&connection->traps[index], &trap, sizeof trap) != 0) {
        index++;
    }
    if (sets == (index < connection->trap_count) || index == GDB_MOST_TRAPS) {
        return answer(server, !sets || index < GDB_MOST_TRAPS);
    }
    debug_set_trap(attached_board(server), trap, sets);
    connection->trap_count = sets ? connection->trap_count + 1 : connection->trap_count - 1;
    connection->traps[index] = sets ? trap : connection->traps[connection->trap_count];
    return answer(server, true);
}

static bool set_trap(GdbServer *server, Cursor rest)
{
    return change_trap(server, rest, true);
}

static bool clear_trap(GdbServer *server, Cursor rest)
{
    return change_trap(server, rest, false);
}

static bool detach(GdbServer *server, G_GNUC_UNUSED Cursor rest)
{
    attached_board(server);
    gdb_detach(server);
    return answer(server, true);
}

/* Under `target extended-remote`, a kill comes before each `run`, and must not end ours. */
static bool kill_quietly(GdbServer *server, Cursor rest)
{
    server->is_killed = is_spent(rest) && !server->connection.is_extended;
    return is_spent(rest);
}

static bool kill_process(GdbServer *server, Cursor rest)
{
    return take_hex(&rest, &(uint32_t){0}) && kill_quietly(server, rest) && answer(server, true);
}

static bool extend(GdbServer *server, Cursor rest)
{
    server->connection.is_extended |= is_spent(rest);
    return is_spent(rest) && answer(server, true);
}

static bool monitor(GdbServer *server, Cursor rest)
{
    attached_board(server);
    gdb_monitor(server, rest);
    return true;
}

void gdb_obey(GdbServer *server, Cursor packet)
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
        {"c", go_on},
        {"C", go_on_with_signal},
        {"s", step},
        {"vCont;", resume_as_told},
        {"Z", set_trap},
        {"z", clear_trap},
        {"vFlashErase:", erase_flash},
        {"vFlashWrite:", write_flash},
        {"vFlashDone", reset_after_loading},
        {"vRun", run_anew},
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
    gdb_query(server, packet);
}
