#include "emulator/engine/unicorn/code.h"

#include <string.h>

#include "emulator/engine/unicorn/own_instructions.h"

CodeWindow code_windows[1 << (32 - CODE_WINDOW_BITS)];
static const Memory *flash;
/* Of the instructions that Unicorn has translated. */
static uint64_t known_count, forgotten_count;

static void open_window(CodeWindow window, uint32_t base)
{
    g_assert(base % BIT(CODE_WINDOW_BITS) == 0 && window.size <= BIT(CODE_WINDOW_BITS));
    window.base = base;
    code_windows[base >> CODE_WINDOW_BITS] = window;
}

void code_start(void)
{
    for (uint32_t i = 0; i < core.board->machine->memory_count; i++) {
        const Memory *memory = &core.board->memories[i];
        const MemorySpec *spec = memory->spec;

        if (spec->kind == MEMORY_SRAM || spec->kind == MEMORY_FLASH) {
            const CodeWindow window = {0,
                                       spec->size,
                                       memory,
                                       memory_bytes(memory),
                                       g_malloc0(spec->size / 2),
                                       g_new0(bool, spec->size / CODE_PAGE)};

            open_window(window, spec->base);
            if (spec->has_alias) {
                open_window(window, spec->alias);
            }
            flash = spec->kind == MEMORY_FLASH && !flash ? memory : flash;
        }
    }
}

const Memory *code_flash(void)
{
    return flash;
}

static uint32_t half_at(uint32_t address)
{
    const CodeWindow *window = code_window(address);
    uint16_t half = 0;

    if (window) {
        memcpy(&half, memory_bytes(window->memory) + (address - window->base), sizeof half);
    }
    return half;
}

uint32_t code_at_end(uint32_t address)
{
    const uint32_t first = half_at(address);

    return thumb_size(first) == 2 ? first : first << 16 | half_at(address + 2);
}

static uint32_t traits_of(uint32_t code)
{
    static const uint8_t by_kind[THUMB_KINDS] = {
        [THUMB_IT] = TRAIT_IT,
        [THUMB_FLOAT] = TRAIT_FPU,
        [THUMB_DIVIDE] = TRAIT_DIVIDES,
        [THUMB_UNPRIVILEGED] = TRAIT_UNPRIVILEGED,
    };
    const ThumbInstruction *decoded = thumb_decode(code);

    if (own_instructions_include(decoded->kind)) {
        return TRAIT_OURS;
    }
    return by_kind[decoded->kind] | (decoded->flags & THUMB_ALIGNED ? TRAIT_ALIGNED : 0) |
           (decoded->flags & THUMB_MAY_SET_SP ? TRAIT_WATCHED : 0);
}

static bool has_breakpoint_at_any_alias(uint32_t address)
{
    for (guint i = 0; i < core.breakpoints->len; i++) {
        if ((g_array_index(core.breakpoints, uint32_t, i) - address) % BIT(CODE_WINDOW_BITS) == 0) {
            return true;
        }
    }
    return false;
}

uint32_t code_learn_traits(uint32_t address)
{
    const CodeWindow *window = code_window(address);
    const uint32_t offset = address - window->base;
    uint8_t *traits = &window->traits[offset / 2];

    known_count++;
    *traits = (uint8_t)(TRAIT_KNOWN | traits_of(code_at(address)) |
                        (has_breakpoint_at_any_alias(address) ? TRAIT_WATCHED : 0));
    /* Unicorn has translated ahead, as far as an instruction that leaves the page. */
    window->pages_known[offset / CODE_PAGE] = true;
    window->pages_known[MIN(offset + 2, window->size - 1) / CODE_PAGE] = true;
    return *traits;
}

static void forget_traits(uint8_t *traits, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        known_count -= traits[i] != 0;
        forgotten_count += traits[i] != 0;
        traits[i] = 0;
    }
}

bool code_is_mostly_forgotten(void)
{
    enum { MIN_FORGOTTEN = 1 << 13 }; /* whose translation costs far more than a new start */

    return forgotten_count > MAX(known_count, MIN_FORGOTTEN);
}

void code_forget_all(void)
{
    for (const CodeWindow *window = code_windows;
         window < code_windows + G_N_ELEMENTS(code_windows); window++) {
        code_forget(window, 0, window->size);
    }
    forgotten_count = 0;
}

bool code_forget(const CodeWindow *window, uint32_t offset, uint32_t size)
{
    bool has_run = false;

    for (uint32_t start = offset, end = 0; start < offset + size; start = end) {
        /* A wide instruction may start one half before. */
        const uint32_t first_half = MAX(start / 2, 1) - 1;
        bool *is_known = &window->pages_known[start / CODE_PAGE];

        end = MIN((start / CODE_PAGE + 1) * CODE_PAGE, offset + size);
        if (*is_known) {
            forget_traits(&window->traits[first_half], (end + 1) / 2 - first_half);
            *is_known = end - start < CODE_PAGE;
            has_run = true;
        }
    }
    return has_run;
}
