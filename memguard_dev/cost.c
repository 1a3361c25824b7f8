#include "memguard_dev/cost.h"

#include <math.h>

/* All assumed, and none fitted to the paper's results, which give no cycle counts: a synchronous
 * SRAM with bursts on a 32-bit bus, and AES at a round each cycle. */
enum {
    ACCESS_CYCLES = 1, /* what a load or store adds to its instruction's one */
    WORD_CYCLES = 4,   /* each further word of a burst takes one */
    LINE_CYCLES = WORD_CYCLES + 3,
    AES_CYCLES = 11,
    XOR_CYCLES = 1,
};

/* The cycles for which the CPU waits on a line. A read's pad is made while memory answers, and a
 * write's before the line leaves. The paper's hash runs beside the CPU and never holds it up. The
 * hardened MAC has an AES engine of its own, and its second block must wait for the first. */
static const struct {
    uint64_t read, write;
} line_cycles[MEMGUARD_MODES] = {
    [MEMGUARD_OFF] = {LINE_CYCLES, LINE_CYCLES},
    [MEMGUARD_PAPER] = {AES_CYCLES + XOR_CYCLES, AES_CYCLES + XOR_CYCLES + LINE_CYCLES + 1},
    [MEMGUARD_HARDENED] = {2 * AES_CYCLES + XOR_CYCLES, 2 * AES_CYCLES + XOR_CYCLES + 2},
};

static double hit_rate(uint64_t hits, uint64_t misses)
{
    return hits + misses ? (double)hits / (double)(hits + misses) : NAN;
}

HitRates memguard_hit_rates(const MemguardCounters *counters)
{
    const uint64_t fetches = counters->instructions - counters->uncached_fetches;
    const uint64_t misses = counters->fetch_misses < fetches ? counters->fetch_misses : fetches;

    return (HitRates){
        .fetches = hit_rate(fetches - misses, misses),
        .reads = hit_rate(counters->read_hits, counters->read_misses),
        .writes = hit_rate(counters->write_hits, counters->write_misses),
        .data = hit_rate(counters->read_hits + counters->write_hits,
                         counters->read_misses + counters->write_misses),
    };
}

/* Without a guard, an uncached access moves one word; with one, it moves the whole line. */
static uint64_t waits_for_data(const MemguardCounters *counters, MemguardMode mode)
{
    const uint64_t read = line_cycles[mode].read;
    const uint64_t write = line_cycles[mode].write;

    return (counters->read_misses + counters->write_misses) * read + counters->write_backs * write +
           counters->uncached_reads * (mode == MEMGUARD_OFF ? WORD_CYCLES : read) +
           counters->uncached_writes * (mode == MEMGUARD_OFF ? WORD_CYCLES : read + write);
}

static uint64_t waits_for_code(const MemguardCounters *counters, MemguardMode mode)
{
    const uint64_t read = line_cycles[mode].read;

    return counters->fetch_misses * read +
           counters->uncached_fetches * (mode == MEMGUARD_OFF ? WORD_CYCLES : read);
}

MemguardCycles memguard_cycles(const MemguardCounters *counters, MemguardMode mode)
{
    const uint64_t accesses = counters->read_hits + counters->read_misses + counters->write_hits +
                              counters->write_misses + counters->uncached_reads +
                              counters->uncached_writes;
    const uint64_t data = waits_for_data(counters, MEMGUARD_OFF);
    const uint64_t code = waits_for_code(counters, MEMGUARD_OFF);

    return (MemguardCycles){counters->instructions + accesses * ACCESS_CYCLES + data + code,
                            waits_for_data(counters, mode) - data,
                            waits_for_code(counters, mode) - code};
}

MemguardStorage memguard_storage(MemguardMode mode)
{
    static const struct {
        double stamp, signature;
    } bits[MEMGUARD_MODES] = {[MEMGUARD_PAPER] = {8, 32}, [MEMGUARD_HARDENED] = {64, 64}};

    return (MemguardStorage){bits[mode].stamp / (8 * MEMGUARD_LINE),
                             bits[mode].signature / (8 * MEMGUARD_LINE)};
}
