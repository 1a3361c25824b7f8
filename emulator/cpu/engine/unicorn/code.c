/* Encodings: Armv7-M Architecture Reference Manual, A5 and A6. */
#include "emulator/cpu/engine/unicorn/code.h"

#include <string.h>

#include "emulator/cpu/engine/unicorn/own_instructions.h"

typedef struct {
    uint32_t mask, value;
} Encoding;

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
                                       memory->bytes,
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
        memcpy(&half, window->memory->bytes + (address - window->base), sizeof half);
    }
    return half;
}

uint32_t code_at_end(uint32_t address)
{
    const uint32_t first = half_at(address);

    return thumb_size(first) == 2 ? first : first << 16 | half_at(address + 2);
}

static bool is_any(uint32_t code, const Encoding *encodings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if ((code & encodings[i].mask) == encodings[i].value) {
            return true;
        }
    }
    return false;
}

bool code_may_jump(uint32_t code)
{
    static const Encoding jumps[] = {
        {0xfffff000, 0xd000},     /* b with a condition */
        {0xfffff800, 0xe000},     /* b */
        {0xffffff00, 0x4700},     /* bx, blx */
        {0xfffffd87, 0x4487},     /* add or mov to pc */
        {0xffffff00, 0xbd00},     /* pop */
        {0xfffff500, 0xb100},     /* cbz, cbnz */
        {0xf8008000, 0xf0008000}, /* b.w, bl */
        {0xfe508000, 0xe8108000}, /* ldm */
        {0xff70f000, 0xf850f000}, /* ldr */
        {0xfff0ffe0, 0xe8d0f000}, /* tbb, tbh */
    };
    static const Encoding lookalikes[] = {
        {0xfffffe00, 0xde00},     /* udf, svc */
        {0xfb80d000, 0xf3808000}, /* msr, mrs, hints, barriers */
    };

    return is_any(code, jumps, G_N_ELEMENTS(jumps)) &&
           !is_any(code, lookalikes, G_N_ELEMENTS(lookalikes));
}

uint32_t code_base_register(uint32_t code)
{
    return thumb_code_size(code) == 2 ? code >> 8 & 7 : code >> 16 & 15;
}

/* To a value whose low bits Unicorn would not clear. It errs toward yes. */
static bool may_set_stack_pointer(uint32_t code)
{
    if (thumb_code_size(code) == 2) {
        return (code & 0xfd87) == 0x4485;
    }
    if ((code & 0xf8008000) == 0xf0008000) { /* a branch */
        return false;
    }
    return (code >> 8 & 15) == CORTEX_M_SP || (code >> 12 & 15) == CORTEX_M_SP ||
           (code & 0xfe502000) == 0xe8102000 || ((code & 0xfe8f0900) == 0xf80d0900 && code % 4);
}

/* Those are undefined, whatever their base. */
static bool has_bad_list(uint32_t code)
{
    if ((code & 0xfe400000) != 0xe8000000) {
        return (code & 0xfffff0ff) == 0xc000;
    }
    return __builtin_popcount(code & UINT16_MAX) < 2 ||
           (code & BIT(21) && code & BIT(code_base_register(code)));
}

static bool needs_aligned_base(uint32_t code)
{
    static const Encoding encodings[] = {
        {0xfffff000, 0xc000},     /* ldm, stm */
        {0xffc00000, 0xe8800000}, /* the same, wide */
        {0xffc00000, 0xe9000000}, /* and downward */
        {0xff400000, 0xe9400000}, /* ldrd, strd */
        {0xff600000, 0xe8600000}, /* the same, post-indexed */
        {0xff800e00, 0xec800a00}, /* vldm, vstm */
        {0xff000e00, 0xed000a00}, /* the same downward, vldr, vstr */
    };
    const uint32_t base = code_base_register(code);

    return base != CORTEX_M_SP && base != CORTEX_M_PC && !has_bad_list(code) &&
           is_any(code, encodings, G_N_ELEMENTS(encodings));
}

static uint32_t traits_of(uint32_t code)
{
    if (own_instructions_include(code)) {
        return TRAIT_OURS;
    }
    return ((code & 0xffffff00) == 0xbf00 && code % 16 ? TRAIT_IT : 0) |
           ((code & 0xec000000) == 0xec000000 && (code >> 24 & 3) != 3 ? TRAIT_FPU : 0) |
           (needs_aligned_base(code) ? TRAIT_ALIGNED : 0) |
           ((code & 0xffd0f0f0) == 0xfb90f0f0 ? TRAIT_DIVIDES : 0) |
           ((code & 0xfe800f00) == 0xf8000e00 && code_base_register(code) != CORTEX_M_PC
                ? TRAIT_UNPRIVILEGED
                : 0) |
           (may_set_stack_pointer(code) ? TRAIT_WATCHED : 0);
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
    enum { LEAST_FORGOTTEN = 1 << 13 }; /* whose translation costs far more than a new start */

    return forgotten_count > MAX(known_count, LEAST_FORGOTTEN);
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
