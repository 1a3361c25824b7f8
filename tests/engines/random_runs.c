/* random-runs-ENGINE MACHINE tame|wild|loops FIRST COUNT LONGEST_BUDGET
 *
 * Runs seeded random programs under random interrupts, and prints a line for the end of each, with
 * what a listener has observed. With a budget of 0 it prints one for each instruction, to find
 * where two engines part. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "emulator/cpu/instruction_set.h"
#include "sram_model/keyed_random.h"
#include "tests/engines/random_code.h"
#include "tests/engines/random_listener.h"

enum { STRETCHES = 24, LONGEST_STRETCH = 40, LONGEST_STRETCH_OF_LOOPS = 600 };
enum { LINES = 38 }; /* the next is the FPU's, which the engine drives */

static struct {
    uint64_t retired, hash;
    uint32_t faults;
} host;

/* Whatever a device sees goes into the hash, the time too. Some accesses move a line. */
static bool on_access(EngineAccess *access, bool is_write)
{
    const uint64_t now = host.retired + access->retired;

    if (access->address - DEVICES >= 0x10000) {
        return false;
    }
    host.hash = random_subkey(random_subkey(host.hash, now << 32 | access->address),
                              is_write ? access->value : access->size);
    access->value = (uint32_t)host.hash >> (32 - 8 * access->size);
    if (host.hash >> 62 == 0) {
        linked_engine.port.input(CPU_IN_IRQ + (uint32_t)(host.hash >> 32) % LINES,
                                 host.hash >> 61 & 1);
    }
    return true;
}

static bool on_read(G_GNUC_UNUSED void *context, EngineAccess *access)
{
    return on_access(access, false);
}

static bool on_write(G_GNUC_UNUSED void *context, EngineAccess *access)
{
    return on_access(access, true);
}

static void on_return(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint64_t retired) {}

static void on_fault(G_GNUC_UNUSED void *context, CodePlace place, uint64_t retired)
{
    host.hash = random_subkey(host.hash, (host.retired + retired) << 32 | place.pc);
    host.faults++;
}

static uint64_t hash_of(const void *bytes, size_t size)
{
    uint64_t hash = 0;

    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t word = 0;

        memcpy(&word, (const uint8_t *)bytes + done, sizeof word);
        hash = random_subkey(hash, word);
    }
    return hash & 0xffffffff;
}

static void print_state(const Board *board, uint32_t seed)
{
    const Memory *sram =
        &board->memories[machine_memory(board->machine, MEMORY_SRAM) - board->machine->memories];
    CpuState state;
    const CortexMState *cpu = cortex_m_state(&state);

    linked_engine.save(&state);
    printf("%u retired=%" PRIu64 " faults=%u", seed, host.retired, host.faults);
    if (cpu->thread.wait == CORTEX_M_LOCKED_UP) { /* which leaves the rest unknown */
        printf(" locked-up\n");
        return;
    }
    for (uint32_t i = 0; i <= CORTEX_M_CONTROL; i++) {
        printf(" %u=%x", i, cortex_m_register(&state, i));
    }
    printf(" wait=%d event=%d exclusive=%" PRIx64 " vtor=%x group=%x scr=%x ccr=%x cfsr=%x hfsr=%x "
           "mmfar=%x bfar=%x fpscr=%x cpacr=%x fpccr=%x fpcar=%x fpdscr=%x",
           cpu->thread.wait, cpu->event, cpu->exclusive_address, cpu->vtor, cpu->prigroup, cpu->scr,
           cpu->ccr, cpu->cfsr, cpu->hfsr, cpu->mmfar, cpu->bfar, cpu->fpu.fpscr, cpu->fpu.cpacr,
           cpu->fpu.fpccr, cpu->fpu.fpcar, cpu->fpu.fpdscr);
    print_observed();
    printf(" code=%x", instruction_fetch((Board *)board, cpu->thread.r[CORTEX_M_PC]).code);
    printf(" s=%" PRIx64 " mpu=%" PRIx64 " nvic=%" PRIx64 " ram=%" PRIx64 " bus=%" PRIx64 "\n",
           hash_of(cpu->fpu.s, sizeof cpu->fpu.s), hash_of(&cpu->mpu, sizeof cpu->mpu),
           hash_of(cpu->exceptions, sizeof cpu->exceptions),
           hash_of(memory_bytes(sram), DATA_BYTES) ^
               hash_of(memory_bytes(sram) + sram->spec->size - 64, 64),
           host.hash & 0xffffffff);
}

/* False if the run is over. */
static bool run_for(const Board *board, uint32_t seed, uint64_t count, uint64_t longest)
{
    for (const uint64_t end = host.retired + count;
         host.retired < end && linked_engine.activity() <= CPU_PARKED;) {
        const EngineResult result = linked_engine.run(MIN(end - host.retired, MAX(longest, 1)));

        host.retired += result.retired;
        if (result.stop == ENGINE_REFUSED) {
            printf("%u refused: %s\n", seed, result.refused);
            return false;
        }
        host.hash =
            result.stop == ENGINE_BUDGET ? host.hash : random_subkey(host.hash, result.stop);
        if (longest == 0) {
            print_state(board, seed);
        }
    }
    return true;
}

static void run_program(Board *board, uint32_t seed, CodeKind kind, uint64_t longest)
{
    static const uint32_t lines[] = {CPU_IN_TICK, CPU_IN_EVENT};
    Memory *flash = board_memory(board, machine_memory(board->machine, MEMORY_FLASH));
    Memory *sram = board_memory(board, machine_memory(board->machine, MEMORY_SRAM));
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const uint32_t stretch = kind == CODE_LOOPS ? LONGEST_STRETCH_OF_LOOPS : LONGEST_STRETCH;
    uint8_t code[CODE_BYTES] = {0};
    CpuState cpu;

    random_code(random, flash->spec->base, kind, code);
    memory_write(flash, 0, code, sizeof code);
    memset(memory_bytes(sram), 0, sram->spec->size);
    for (uint32_t i = 0; i < DATA_BYTES; i++) {
        memory_bytes(sram)[i] = (uint8_t)random_at(seed, i);
    }
    memory_changed(sram, 0, sram->spec->size);
    linked_engine.port.reset();
    linked_engine.save(&cpu);
    random_state(random, board->machine, cortex_m_state(&cpu));
    linked_engine.load(&cpu);
    memset(&host, 0, sizeof host);
    listen_at_random(board, seed, &host.retired);
    for (uint32_t i = 0; i < STRETCHES; i++) {
        const uint32_t line = g_rand_int(random) % (LINES + G_N_ELEMENTS(lines));

        if (!run_for(board, seed, g_rand_int(random) % stretch, longest)) {
            return;
        }
        linked_engine.port.input(line < LINES ? CPU_IN_IRQ + line : lines[line - LINES], true);
        if (line < LINES && g_rand_int(random) % 16) {
            linked_engine.port.input(CPU_IN_IRQ + line, false);
        }
    }
    print_state(board, seed);
}

int main(int count, char **words)
{
    const Machine *machine = count == 6 ? machine_find(words[1], NULL) : NULL;
    Board *board =
        machine ? board_new(machine, g_aligned_alloc0(1, machine_sram_size(machine), 4096)) : NULL;
    uint64_t numbers[3] = {0};

    if (!board) {
        return 2;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        numbers[i] = g_ascii_strtoull(words[3 + i], NULL, 10);
    }
    linked_engine.start(board, &(EngineHost){NULL, on_read, on_write, on_fault, on_return, NULL});
    board->cpu = linked_engine.port;
    for (uint64_t seed = numbers[0]; seed < numbers[0] + numbers[1]; seed++) {
        run_program(board, (uint32_t)seed,
                    g_str_equal(words[2], "wild")    ? CODE_WILD
                    : g_str_equal(words[2], "loops") ? CODE_LOOPS
                                                     : CODE_TAME,
                    numbers[2]);
    }
    _exit(fflush(stdout) != 0); /* an engine cannot be taken down */
}
