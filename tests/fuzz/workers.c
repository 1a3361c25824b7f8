/* Boards in real workers, which must not die. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "emulator/client/board.h"
#include "emulator/gdb/stub.h"
#include "emulator/util/text.h"
#include "tests/fuzz/targets.h"

typedef struct {
    const char *machine, *engine, *firmware;
    const char *start; /* steps; NULL for none */
    const char *check; /* NULL for none */
    Coldcell *board;
    uint64_t fresh;
} Bench;

static Bench benches[] = {
    {.machine = "m3", "qemu", "bundled:guest/m3-seeds.elf"},
    {.machine = "nrf52840dk", "qemu", "bundled:guest/nrf52840dk-seeds.elf"},
    {.machine = "or1200", "qemu", "bundled:guest/or1200-victim.elf"},
    {.machine = "m3", "unicorn", "bundled:guest/m3-seeds.elf"},
    {.machine = "nrf52840dk", "unicorn", "bundled:guest/nrf52840dk-seeds.elf"},
    {.machine = "hifive1b", "qemu", "bundled:guest/hifive1b-seeds.elf"},
    {.machine = "m3", "qemu", "bundled:tests/guests/threads-freertos.elf", "run: 5ms"},
    {.machine = "m3", "qemu", "bundled:tests/guests/threads-riot.elf", "run: 5ms"},
    {.machine = "m3", "qemu", "bundled:tests/guests/threads-zephyr.elf", "run: 5ms"},
    {.machine = "m3", "qemu", "bundled:guest/m3-seeds.elf", .check = "uninitialised,stack"},
    {.machine = "or1200",
     "qemu",
     "bundled:guest/or1200-victim.elf",
     .check = "uninitialised,stack"},
    {.machine = "hifive1b",
     "qemu",
     "bundled:guest/hifive1b-seeds.elf",
     .check = "uninitialised,stack"},
};

static void require(ColdcellStatus status)
{
    if (status != COLDCELL_OK) {
        g_error("%s", coldcell_error());
    }
}

static Bench *open_bench(Bench *bench)
{
    if (!bench->board) {
        ColdcellOptions *options = coldcell_options_new();

        coldcell_options_set(options, "machine", bench->machine);
        coldcell_options_set(options, "engine", bench->engine);
        if (bench->check) {
            coldcell_options_set(options, "check", bench->check);
        }
        coldcell_options_add_firmware(options, bench->firmware);
        require(coldcell_open(options, &bench->board));
        require(coldcell_step(bench->board, bench->start ? bench->start : "run: 0s"));
        require(coldcell_save(bench->board, &bench->fresh));
        coldcell_options_free(options);
    }
    return bench;
}

static Bench *choose_bench(Reader *input)
{
    return open_bench(&benches[next_number(input, 1) % G_N_ELEMENTS(benches)]);
}

static void put_half(GByteArray *code, uint32_t half)
{
    g_byte_array_append(code, (uint8_t[]){(uint8_t)half, (uint8_t)(half >> 8)}, 2);
}

static void put_or1k(GByteArray *code, uint32_t word)
{
    word = GUINT32_TO_BE(word);
    g_byte_array_append(code, (const uint8_t *)&word, sizeof word);
}

static bool is_riscv(const Machine *machine)
{
    return machine_is_like(machine, "hifive1b");
}

static void put_riscv_store(GByteArray *code, uint32_t address, uint32_t value)
{
    const uint32_t words[] = {
        ((address + 0x800) & ~0xfffU) | 0x1b7,
        address << 20 | 0x18193, /* x3 */
        ((value + 0x800) & ~0xfffU) | 0x237,
        value << 20 | 0x20213, /* x4 */
        0x0041a023,
        0x0001a283, /* [x3] = x4; x5 = [x3] */
    };

    g_byte_array_append(code, (const uint8_t *)words, sizeof words);
}

static void put_constant(GByteArray *code, bool is_thumb, uint32_t number, uint32_t value)
{
    for (uint32_t top = 0; is_thumb && top < 2; top++) { /* MOVW and MOVT */
        const uint32_t half = value >> 16 * top & 0xffff;

        put_half(code, 0xf240 | top << 7 | (half >> 11 & 1) << 10 | half >> 12);
        put_half(code, (half >> 8 & 7) << 12 | number << 8 | (half & 0xff));
    }
    if (!is_thumb) { /* l.movhi and l.ori */
        put_or1k(code, 0x18000000 | number << 21 | value >> 16);
        put_or1k(code, 0xa8000000 | number << 21 | number << 16 | (value & 0xffff));
    }
}

/* Every handler passes over the instruction, so that the program goes on after a fault. */
static void put_handlers(GByteArray *code, const Machine *machine)
{
    enum { VECTORS = 128, HANDLER = 4 * VECTORS, START = HANDLER + 8 };
    static const uint16_t skip[] = {0x9806, 0x3002, 0x9006, 0x4770}; /* the stacked PC += 2 */
    static const uint32_t or1k_skip[] = {0xb7e00020, 0x9fff0004, 0xc000f820, 0x24000000};
    const uint32_t base = machine_memory(machine, MEMORY_FLASH)->base;
    /* mtvec = the fifth of these, which adds 2 to mepc. */
    static const uint32_t riscv_start[] = {0x00000297, 0x01028293, 0x30529073, 0x0140006f,
                                           0x341022f3, 0x00228293, 0x34129073, 0x30200073};

    if (is_riscv(machine)) {
        g_byte_array_append(code, (const uint8_t *)riscv_start, sizeof riscv_start);
        return;
    }
    for (uint32_t i = 0; !machine->cpu.is_big_endian && i < VECTORS; i++) {
        const uint32_t vector = i ? base + (i == 1 ? START : HANDLER) + 1 : 0x20008000;

        g_byte_array_append(code, (const uint8_t *)&vector, sizeof vector);
    }
    if (!machine->cpu.is_big_endian) {
        g_byte_array_append(code, (const uint8_t *)skip, sizeof skip);
    }
    for (uint32_t at = 0; machine->cpu.is_big_endian && at < 0x1000; at += 4) {
        put_or1k(code, at == 0x100                                    ? 0xf00 / 4 /* l.j 0x1000 */
                       : at >= 0x200 && at % 0x100 < sizeof or1k_skip ? or1k_skip[at % 0x100 / 4]
                                                                      : 0x15000000);
    }
}

/* Any instruction, or a store to a device's register. */
static void put_action(GByteArray *code, const Machine *machine, Reader *input)
{
    const bool is_thumb = !machine->cpu.is_big_endian;
    const uint32_t kind = next_number(input, 1);
    const uint32_t word = next_number(input, 4);
    const DeviceSpec *dev = &machine->devices[kind / 2 % machine->device_count];
    const uint32_t offset = kind % 2 ? next_number(input, 2) & 0xffc : 0;

    if (kind % 2 == 0) {
        put_or1k(code, word);
        return;
    }
    if (is_riscv(machine)) {
        put_riscv_store(code, dev->size ? dev->base + offset % dev->size : 0x80000000 + offset,
                        word);
        return;
    }
    put_constant(code, is_thumb, 3,
                 dev->size ? dev->base + offset % dev->size : 0xe000e000 + offset);
    put_constant(code, is_thumb, 4, word);
    put_or1k(code, is_thumb ? 0x1c601d68 : 0xd4032000); /* [r3] = r4, and on Arm r5 = [r3] */
}

void fuzz_guest(const uint8_t *bytes, size_t size)
{
    Reader input = {bytes, size, false};
    const Bench *bench = choose_bench(&input);
    const Machine *machine = client_machine(bench->board);
    const MemoryKind holder = machine->boots_from_copy ? MEMORY_SRAM : MEMORY_FLASH;
    g_autoptr(GByteArray) code = g_byte_array_new();
    g_autofree char *hex = NULL;
    g_autofree char *steps = NULL;

    put_handlers(code, machine);
    while (input.left) {
        put_action(code, machine, &input);
    }
    hex = text_hex(code->data, code->len);
    steps = g_strdup_printf("[write: {at: %u, bytes: %s}%s]", machine_memory(machine, holder)->base,
                            hex, machine->boots_from_copy ? "" : ", reset: pin");
    require(coldcell_step(bench->board, steps));
    coldcell_step(bench->board, "run: 1ms");
    require(coldcell_restore(bench->board, bench->fresh));
}

/* Each damage is two bytes of place, and one of value. */
static void damage(Coldcell *board, uint32_t start, uint32_t span, Reader *input)
{
    while (input->left) {
        const uint32_t address = start + next_number(input, 2) % span;
        const uint8_t value = (uint8_t)next_number(input, 1);

        require(coldcell_write(board, COLDCELL_VIA_ORACLE, address, &value, sizeof value));
    }
}

/* They may fail, but must be sound as steps. */
static void try_steps(const Bench *bench, const char *steps)
{
    if (coldcell_step(bench->board, steps) == COLDCELL_BAD_INPUT) {
        g_error("%s", coldcell_error());
    }
    require(coldcell_restore(bench->board, bench->fresh));
}

/* After a byte that picks the board: any frame for either radio, or damage to a BLE peripheral's
 * program, so that the script's central gets odd answers. */
void fuzz_radio(const uint8_t *bytes, size_t size)
{
    enum { LONGEST_FRAME = 125, PROGRAM_START = 0x100, PROGRAM_SIZE = 0xa00 };
    static Bench nodes[] = {
        {.machine = "m3", "qemu", "bundled:tests/guests/radio/m3-node.elf", "expect: ready"},
        {.machine = "nrf52840dk",
         "qemu",
         "bundled:tests/guests/radio/nrf52840dk-node.elf",
         "expect: ready"},
        {.machine = "nrf52840dk",
         "qemu",
         "bundled:tests/guests/radio/ble-peripheral.elf",
         "run: 1ms"}};
    Reader input = {bytes, size, false};
    const Bench *bench = open_bench(&nodes[next_number(&input, 1) % G_N_ELEMENTS(nodes)]);

    if (bench == &nodes[2]) {
        damage(bench->board, PROGRAM_START, PROGRAM_SIZE, &input);
        try_steps(bench, "[{ble_connect: {name: tiny, interval: 10ms}, within: 60ms}, "
                         "{ble_read: fff1, within: 100ms}, {ble_subscribe: fff1, within: 100ms}, "
                         "{ble_write: {uuid: fff1, text: a}, within: 50ms}, {expect_ble: {uuid: "
                         "fff1}, within: 50ms}]");
    } else if (input.left) {
        g_autofree char *hex = text_hex(input.at, MIN(input.left, LONGEST_FRAME));
        g_autofree char *steps = g_strdup_printf(
            "[run: 1ms, send_frame: {channel: 26, bytes: '%s'}, sniff: {for: 10ms, into: frames}]",
            hex);

        try_steps(bench, steps);
    }
}

/* The host's drivers, against a device whose variables are damaged. A first byte picks the step. */
void fuzz_replies(const uint8_t *bytes, size_t size)
{
    static Bench bench = {
        .machine = "m3", "qemu", "bundled:tests/guests/usb/m3-gadget.elf", "expect_usb: any"};
    static const char *const steps[] = {
        "dfu_download: {file: replies.bin}", "dfu_upload: {size: 600}", "usb_copy_to: replies.bin",
        "usb_copy_from: {name: INFO.TXT}",   "hid_send: {bytes: '02'}", "usb_serial: {baud: 9600}"};
    Reader input = {bytes, size, false};
    Coldcell *board = open_bench(&bench)->board;
    g_autofree char *step = g_strdup_printf("[usb: reset, {%s, within: 400ms}]",
                                            steps[next_number(&input, 1) % G_N_ELEMENTS(steps)]);

    g_assert(g_file_set_contents_full("replies.bin", "a short update", -1, G_FILE_SET_CONTENTS_NONE,
                                      0600, NULL));
    damage(board, 0x20000000, 2048, &input);
    try_steps(&bench, step);
}

typedef struct {
    Coldcell *board;
    GdbServer *server;
    int debugger;
    Reader input;
} Debugging;

/* A line is a packet, or with a leading ! just bytes. */
static void send_line(Debugging *debugging)
{
    Reader *input = &debugging->input;
    const uint8_t *end = memchr(input->at, '\n', input->left);
    const size_t length = end ? (size_t)(end - input->at) : input->left;
    g_autoptr(GString) packet = g_string_new_len((const char *)input->at, (gssize)length);
    uint8_t sum = 0;

    for (size_t i = 0; i < length; i++) {
        sum += input->at[i];
    }
    if (*input->at != '!') {
        g_string_append_printf(g_string_prepend_c(packet, '$'), "#%02x", sum);
    }
    send(debugging->debugger, packet->str, packet->len, MSG_NOSIGNAL);
    input->at += length + (end != NULL);
    input->left -= length + (end != NULL);
}

static bool debug_on(void *context, G_GNUC_UNUSED ColdcellInput wanted)
{
    Debugging *debugging = context;
    char answers[1 << 16];

    while (debugging->input.left && !debugging->server->is_killed) {
        send_line(debugging);
        gdb_serve(debugging->server, debugging->board);
        while (recv(debugging->debugger, answers, sizeof answers, 0) > 0) {
        }
    }
    gdb_detach(debugging->server);
    return false;
}

void fuzz_gdb(const uint8_t *bytes, size_t size)
{
    Debugging debugging = {.input = {bytes, size, false}};
    const Bench *bench = choose_bench(&debugging.input);
    g_autofree char *shown = text_printable(bytes, size);
    int ends[2] = {0};

    /* `monitor run` and `supply ... for` take as long as they are told to. */
    if (g_regex_match_simple("[57]2[57]5[46]e|[46]6[46]f[57]2|[57]2[46]1[46]d[57]0", shown,
                             G_REGEX_CASELESS, 0)) {
        return;
    }
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    debugging.board = bench->board;
    debugging.debugger = ends[1];
    debugging.server = g_new(GdbServer, 1);
    *debugging.server = (GdbServer){.listener = -1,
                                    .socket = ends[0],
                                    .packet = g_string_new(NULL),
                                    .last_sent = g_string_new(NULL)};
    coldcell_on_poll(bench->board, debug_on, &debugging);
    coldcell_run(bench->board, 1000, 0, NULL, &(ColdcellStop){0});
    coldcell_on_poll(bench->board, NULL, NULL);
    close(ends[1]);
    gdb_close(debugging.server, COLDCELL_OK);
    require(coldcell_restore(bench->board, bench->fresh));
}
