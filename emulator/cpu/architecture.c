#include "emulator/cpu/architecture.h"

uint32_t architecture_words(const Architecture *architecture)
{
    uint32_t words = 0;

    for (const DebugRegister *reg = architecture->registers; reg->name; reg++) {
        words += reg->words;
    }
    return words;
}
