#include "emulator/cpu/architecture.h"

const Architecture *architecture_of(const Machine *machine)
{
    static const Architecture *const architectures[] = {
        [CPU_OR1200] = &or1200_architecture,
        [CPU_CORTEX_M3] = &cortex_m3_architecture,
        [CPU_CORTEX_M4F] = &cortex_m4f_architecture,
    };

    return architectures[machine->cpu.model];
}

uint32_t architecture_words(const Architecture *architecture)
{
    uint32_t words = 0;

    for (const DebugRegister *reg = architecture->registers; reg->name; reg++) {
        words += reg->words;
    }
    return words;
}
