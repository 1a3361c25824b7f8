/* Networks of tests/guests/radio/node.c, timed with their start-up. */
#include <coldcell.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/bench.h"

#define NODE BUILD_FOLDER "/tests/guests/radio/%s-node.elf"
#define SCENARIO BUILD_FOLDER "/tests/bench-radio.yaml"

enum { IS_QUIET = 1, ANSWERS = 2, RELAYS = 4 };

/* As the guest's NodeConfig. */
typedef struct {
    uint8_t address, peer, period_ms, period_s, flags;
} Node;

/* Each of the pair's 50 frames a second is answered, and both are acknowledged. */
static Node chatting(uint32_t index)
{
    return index ? (Node){2, .flags = IS_QUIET | ANSWERS} : (Node){1, 2, 20, .flags = IS_QUIET};
}

/* As in RPL, each sends a reading to its parent now and then, and those below the root relay. */
static Node in_tree(uint32_t index)
{
    return (Node){(uint8_t)(index + 1), (uint8_t)((index + 3) / 4), 0, index ? 4 : 0,
                  IS_QUIET | (index ? RELAYS : 0)};
}

/* The same work for each node, however many there are. */
static Node not_relaying(uint32_t index)
{
    Node node = in_tree(index);

    node.flags = IS_QUIET;
    return node;
}

static void write_text(const char *text)
{
    require(g_file_set_contents(SCENARIO, text, -1, NULL), "writing " SCENARIO);
}

static void write_scenario(const char *const machines[2], uint32_t count, Node (*node_at)(uint32_t),
                           uint32_t seconds)
{
    g_autoptr(GString) text = g_string_new("coldcell: 1\nboards:\n");

    for (uint32_t i = 0; i < count; i++) {
        g_string_append_printf(text, "  n%u: {machine: %s, firmware: '" NODE "'}\n", i,
                               machines[i % 2], machines[i % 2]);
    }
    /* A node hears its parent, its children and their like, so the air is no busier in a larger
     * tree. */
    g_string_append(text, "links:\n- level: none\n");
    for (uint32_t i = 1; i < count; i++) {
        g_string_append_printf(text, "- between: [n%u, n%u]\n", i, (i - 1) / 4);
    }
    g_string_append(text, "setup:\n");
    for (uint32_t i = 0; i < count; i++) {
        const Node node = node_at(i);

        g_string_append_printf(
            text, "- {board: n%u, write: {at: node, bytes: '%02x%02x%02x%02x%02x'}}\n", i,
            node.address, node.peer, node.period_ms, node.period_s, node.flags);
    }
    g_string_append_printf(text, "steps:\n- run: %us\n- {expect: received, within: 1us}\n",
                           seconds);
    write_text(text->str);
}

static double time_scenario(void)
{
    double took[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        took[round] = measure_command(COLDCELL " test '" SCENARIO "'").seconds;
    }
    return median(took);
}

/* The proportional set size, which shares out the pages that processes have in common. */
static double mib_of_descendants(long parent)
{
    g_autofree char *command = g_strdup_printf("sh -c 'pgrep -P %ld coldcell || true'", parent);
    g_autofree char *listed = output_of_command(command);
    double mib = 0;
    long child = 0;

    for (char *at = listed; (child = strtol(at, &at, 10)) > 0;) {
        g_autofree char *path = g_strdup_printf("/proc/%ld/smaps_rollup", child);
        g_autofree char *text = NULL;

        require(g_file_get_contents(path, &text, NULL, NULL), path);
        mib +=
            strtod(strstr(text, "Pss:") + strlen("Pss:"), NULL) / 1024 + mib_of_descendants(child);
    }
    return mib;
}

static double measure_scenarios_memory(void)
{
    ColdcellOptions *options = coldcell_options_new();
    Coldcell *board = NULL;
    double mib = 0;

    g_setenv("COLDCELL_BUNDLE", BUILD_FOLDER, true);
    coldcell_options_set(options, "scenario", SCENARIO);
    if (coldcell_open(options, &board) || coldcell_set_up(board) ||
        coldcell_step(board, "run: 60s")) {
        (void)fprintf(stderr, "failed: %s\n", coldcell_error());
        exit(2);
    }
    mib = mib_of_descendants(getpid());
    coldcell_discard(board);
    coldcell_options_free(options);
    return mib;
}

static void bench_network(const char *title, const char *const machines[2], uint32_t count,
                          uint32_t seconds, double goal)
{
    g_autofree char *detail = NULL;
    double took = 0;

    write_scenario(machines, count, count == 2 ? chatting : in_tree, seconds);
    took = time_scenario();
    detail = g_strdup_printf("%u s in %.2f s", seconds, took);
    report(title, seconds / took, AT_LEAST, goal, detail);
}

#define CHAT BUILD_FOLDER "/tests/guests/radio/ble-chat.elf"

#define RENODE_BOARD                                                                               \
    "mach create; machine LoadPlatformDescription @" SOURCE_FOLDER "/tests/bench/nrf52840.repl; "  \
    "sysbus LoadELF @" CHAT "; connector Connect sysbus.radio air; "

/* Exits unless it has done the work. */
static double time_renode(uint32_t seconds)
{
    const double start = seconds_of_children();
    g_autofree char *command = g_strdup_printf(
        "renode --disable-gui --console --plain -e \"emulation CreateBLEMedium 'air'; " RENODE_BOARD
            RENODE_BOARD "logLevel 3; sysbus WriteDoubleWord `sysbus GetSymbolAddress 'asks'` 1; "
        "emulation SetGlobalAdvanceImmediately true; emulation SetGlobalQuantum '0.001'; "
        "emulation RunFor '%u'; sysbus ReadDoubleWord `sysbus GetSymbolAddress 'answers'`; quit\"",
        seconds);
    g_autofree char *said = output_of_command(command);
    const char *answers = g_strrstr(said, "0x");

    if (!answers || strtoul(answers, NULL, 16) < 49UL * seconds) {
        (void)fprintf(stderr, "failed: %s\n", said);
        exit(2);
    }
    return seconds_of_children() - start;
}

static void compare_with_renode(void)
{
    enum { SECONDS = 100, RENODES_SECONDS = 10 };
    g_autofree char *program = g_find_program_in_path("renode");
    g_autofree char *detail = NULL;
    double ours = 0;
    double theirs = 0;

    write_text("coldcell: 1\nmachine: nrf52840dk\nfirmware: '" CHAT "'\nboards: {a: {}, b: {}}\n"
               "steps: [write: {at: asks, bytes: '01'}, run: 100s, read: {at: answers, into: n},\n"
               "        assert: le(n) >= 5000]\n");
    ours = time_scenario() / SECONDS;
    report("two DKs chatting by BLE / real time", 1 / ours, AT_LEAST, 10, "");
    if (!program) {
        (void)puts("skipped: there is no renode on the PATH");
        return;
    }
    theirs = (time_renode(1 + RENODES_SECONDS) - time_renode(1)) / RENODES_SECONDS;
    detail = g_strdup_printf("1 s in %.1f ms, %.0f ms", 1000 * ours, 1000 * theirs);
    report("speed of that / Renode", theirs / ours, AT_LEAST, 5, detail);
}

void bench_radio(void)
{
    static const char *const mixed[] = {"m3", "nrf52840dk"};
    static const char *const kits[] = {"nrf52840dk", "nrf52840dk"};
    g_autofree char *detail = NULL;
    double took[2];

    bench_network("an M3 and a DK chatting / real time", mixed, 2, 30, 10);
    bench_network("two DKs chatting / real time", kits, 2, 30, 10);
    for (uint32_t i = 0; i < 2; i++) {
        write_scenario(mixed, i ? 50 : 10, not_relaying, 120);
        took[i] = time_scenario();
    }
    detail = g_strdup_printf("%.2f s, %.2f s", took[1], took[0]);
    report("time of 50 nodes / 10", took[1] / took[0], AT_MOST, 7.5, detail);
    bench_network("25 mostly idle nodes / real time", mixed, 25, 120, 1);
    report("memory of 25 nodes, MiB", measure_scenarios_memory(), AT_MOST, 1024, "");
    compare_with_renode();
    (void)g_remove(SCENARIO);
}
