/* Encodings: Armv7-M Architecture Reference Manual, A5 and A6. */
#include "emulator/cpu/arch/cortex_m/thumb.h"

#include <capstone.h>

#include "emulator/cpu/arch/cortex_m/cortex_m.h"

enum {
    JUMP = THUMB_MAY_JUMP,
    MEMORY = THUMB_USES_MEMORY,
    SETS_SP = THUMB_MAY_SET_SP,
    ALIGNED = THUMB_ALIGNED,
    /* The fields that name registers: three bits from bit 0 and 3, from 6 or from 8; the two of a
     * narrow instruction that reaches them all; a list. */
    LOW = 1 << 8,
    AT_6 = 1 << 9,
    AT_8 = 1 << 10,
    HIGH = 1 << 11,
    LIST = 1 << 12,
    ANY = 1 << 13,
    GOES_ON = 1 << 14, /* else the first row that matches is the last */
};

typedef struct {
    uint32_t mask, value;
    ThumbKind kind;
    uint32_t flags;
} Encoding;

// clang-format off
static const Encoding narrow[] = {
    {0xf800, 0x1800, THUMB_PLAIN,       LOW | AT_6},           /* add, sub */
    {0xe000, 0x2000, THUMB_PLAIN,       AT_8},                 /* with an immediate */
    {0xff00, 0x4700, THUMB_PLAIN,       HIGH | JUMP},          /* bx, blx */
    {0xfd87, 0x4487, THUMB_PLAIN,       HIGH | JUMP},          /* add or mov to pc */
    {0xfd87, 0x4485, THUMB_PLAIN,       HIGH | SETS_SP},       /* and to sp */
    {0xfc00, 0x4400, THUMB_PLAIN,       HIGH},
    {0xf800, 0x4800, THUMB_PLAIN,       AT_8 | MEMORY},        /* literals */
    {0xf000, 0x5000, THUMB_PLAIN,       LOW | AT_6 | MEMORY},  /* loads and stores */
    {0xe000, 0x6000, THUMB_PLAIN,       LOW | MEMORY},         /* with an immediate */
    {0xf000, 0x8000, THUMB_PLAIN,       LOW | MEMORY},
    {0xf000, 0x9000, THUMB_PLAIN,       AT_8 | MEMORY},        /* on the stack */
    {0xf000, 0xa000, THUMB_PLAIN,       AT_8},                 /* adr */
    {0xf500, 0xb100, THUMB_PLAIN,       LOW | JUMP},           /* cbz, cbnz */
    {0xff00, 0xbd00, THUMB_PLAIN,       LIST | MEMORY | JUMP}, /* pop of pc */
    {0xf600, 0xb400, THUMB_PLAIN,       LIST | MEMORY},        /* push, pop */
    {0xffec, 0xb660, THUMB_CPS,         LOW},
    {0xffc0, 0xba80, THUMB_UNDEFINED,   LOW},                  /* hlt */
    {0xffff, 0xbeab, THUMB_SEMIHOSTING, ANY | MEMORY},
    {0xff00, 0xbe00, THUMB_BKPT,        ANY | MEMORY},
    {0xffff, 0xbf10, THUMB_HINT,        0},                    /* yield */
    {0xffef, 0xbf20, THUMB_HINT,        0},                    /* wfe, wfi */
    {0xffff, 0xbf40, THUMB_HINT,        0},                    /* sev */
    {0xff0f, 0xbf00, THUMB_PLAIN,       0},                    /* nop */
    {0xff00, 0xbf00, THUMB_IT,          0},
    {0xf0ff, 0xc000, THUMB_PLAIN,       AT_8 | MEMORY},        /* stm or ldm of nothing */
    {0xf000, 0xc000, THUMB_PLAIN,       AT_8 | LIST | MEMORY | ALIGNED},
    {0xff00, 0xde00, THUMB_PLAIN,       ANY | MEMORY},         /* udf */
    {0xff00, 0xdf00, THUMB_SVC,         ANY | MEMORY},
    {0xf000, 0xd000, THUMB_PLAIN,       JUMP},                 /* b with a condition */
    {0xf800, 0xe000, THUMB_PLAIN,       JUMP},
    {0,      0,      THUMB_PLAIN,       LOW},                  /* other data processing */
};

static const Encoding wide[] = {
    {0xffffffff, THUMB_WIDE_NOP, THUMB_PLAIN, 0},
    {0xfffffff8, 0xf3af8000, THUMB_HINT,      0},
    {0xffffff00, 0xf3ef8f00, THUMB_UNDEFINED, 0},    /* mrs to pc */
    {0xfffff000, 0xf3ef8000, THUMB_MRS,       0},
    {0xfff0f300, 0xf3808000, THUMB_MSR,       0},
    {0xffffffff, 0xf3bf8f2f, THUMB_CLREX,     0},
    {0xfb80d000, 0xf3808000, THUMB_PLAIN,     0},    /* other hints, barriers */
    {0xf800d000, 0xf000c000, THUMB_UNDEFINED, JUMP}, /* blx to Arm code */
    {0xf8008000, 0xf0008000, THUMB_PLAIN,     JUMP}, /* b.w, bl */

    {0x00000f00, 0x00000d00, THUMB_PLAIN, GOES_ON | SETS_SP},          /* sp as a destination */
    {0x0000f000, 0x0000d000, THUMB_PLAIN, GOES_ON | SETS_SP},
    {0xfe502000, 0xe8102000, THUMB_PLAIN, GOES_ON | SETS_SP},          /* ldm of sp */
    {0xfe8f0901, 0xf80d0901, THUMB_PLAIN, GOES_ON | SETS_SP},          /* unaligned write-back */
    {0xfe8f0902, 0xf80d0902, THUMB_PLAIN, GOES_ON | SETS_SP},
    {0xfe508000, 0xe8108000, THUMB_PLAIN, GOES_ON | JUMP},             /* ldm of pc */
    {0xff70f000, 0xf850f000, THUMB_PLAIN, GOES_ON | JUMP},             /* ldr of pc */
    {0xfff0ffe0, 0xe8d0f000, THUMB_PLAIN, GOES_ON | JUMP},             /* tbb, tbh */
    {0xfe400000, 0xe8000000, THUMB_PLAIN, GOES_ON | LIST},             /* ldm, stm */
    {0xfe500000, 0xe8500000, THUMB_PLAIN, GOES_ON | THUMB_LOADS_PAIR}, /* ldrd */
    {0xee000000, 0xe8000000, THUMB_PLAIN, GOES_ON | MEMORY},           /* loads and stores */
    {0xec000000, 0xec000000, THUMB_PLAIN, GOES_ON | MEMORY},           /* may stack the FPU */

    {0xfff00f00, 0xe8500f00, THUMB_LDREX,           0},
    {0xfff00fef, 0xe8d00f4f, THUMB_LDREX,           0},
    {0xfff00000, 0xe8400000, THUMB_STREX,           0},
    {0xfff00fe0, 0xe8c00f40, THUMB_STREX,           0},
    {0xffc00000, 0xe8800000, THUMB_PLAIN,           ALIGNED}, /* ldm, stm */
    {0xffc00000, 0xe9000000, THUMB_PLAIN,           ALIGNED}, /* downward */
    {0xff400000, 0xe9400000, THUMB_PLAIN,           ALIGNED}, /* ldrd, strd */
    {0xff600000, 0xe8600000, THUMB_PLAIN,           ALIGNED}, /* post-indexed */
    {0xff100000, 0xf9000000, THUMB_UNDEFINED,       0},       /* Neon's loads and stores */
    {0xff1f0000, 0xf80f0000, THUMB_UNDEFINED,       0},       /* stores relative to the pc */
    {0xfe8f0000, 0xf80f0000, THUMB_PLAIN,           0},       /* literals */
    {0xfe800f00, 0xf8000e00, THUMB_UNPRIVILEGED,    0},
    {0xffd0f0f0, 0xfb90f0f0, THUMB_DIVIDE,          0},
    {0xfe000e00, 0xfc000a00, THUMB_UNDEFINED_FLOAT, 0},
    {0xff000e00, 0xfe000a00, THUMB_UNDEFINED_FLOAT, 0},
    {0xff000f10, 0xee000b00, THUMB_UNDEFINED_FLOAT, 0},       /* of doubles */
    {0xffc00e00, 0xec000a00, THUMB_UNDEFINED_FLOAT, 0},
    {0xffe00e00, 0xec600a00, THUMB_UNDEFINED_FLOAT, 0},
    {0xffa00e00, 0xeda00a00, THUMB_UNDEFINED_FLOAT, 0},
    {0xff800e00, 0xec800a00, THUMB_FLOAT,           ALIGNED}, /* vldm, vstm */
    {0xff000e00, 0xed000a00, THUMB_FLOAT,           ALIGNED}, /* downward; vldr, vstr */
    {0xfd000e00, 0xec000a00, THUMB_FLOAT,           0},
    {0xee000000, 0xec000000, THUMB_COPROCESSOR,     0},
    {0xef000000, 0xee000000, THUMB_COPROCESSOR,     0},
    {0,          0,          THUMB_PLAIN,           0},
};
// clang-format on

/* Of the four places where a wide instruction can name a register, some may hold a constant. */
static uint32_t wide_registers_of(uint32_t code)
{
    static const struct {
        uint32_t mask, value;
        uint32_t fields;
    } layouts[] = {
        {0xfb708000, 0xf2400000, 0x00f00}, /* movw, movt */
        {0xf8008000, 0xf0000000, 0xf0f00}, /* data processing, with a constant */
        {0xfb80d000, 0xf3808000, 0xf0f00}, /* msr, mrs, hints */
        {0xf8008000, 0xf0008000, 0},       /* branches */
        {0xfe000000, 0xea000000, 0xf0f0f}, /* data processing, with a shift */
        {0xfe400000, 0xe8000000, 0xf0000}, /* ldm, stm */
        {0xff400000, 0xe9400000, 0xfff00}, /* ldrd, strd */
        {0xfe800fc0, 0xf8000000, 0xff00f}, /* loads and stores, with a register's offset */
        {0xfe000000, 0xf8000000, 0xff000}, /* and with a constant */
        {0, 0, 0xfff0f},
    };
    size_t row = 0;
    uint32_t registers = 0;

    while ((code & layouts[row].mask) != layouts[row].value) {
        row++;
    }
    for (uint32_t shift = 0; shift <= 16; shift += 4) {
        registers |= layouts[row].fields >> shift & 1 ? BIT(code >> shift & 15) : 0;
    }
    return registers;
}

static uint32_t registers_of(uint32_t code, uint32_t flags)
{
    if (thumb_code_size(code) == 4) {
        return wide_registers_of(code) | (flags & LIST ? code : 0);
    }
    return (flags & LOW ? BIT(code & 7) | BIT(code >> 3 & 7) : 0) |
           (flags & AT_6 ? BIT(code >> 6 & 7) : 0) | (flags & AT_8 ? BIT(code >> 8 & 7) : 0) |
           (flags & HIGH ? BIT(code >> 3 & 15) | BIT((code & 7) | (code >> 4 & 8)) : 0) |
           (flags & LIST ? code & 0xff : 0) | (flags & ANY ? UINT16_MAX : 0);
}

/* The stack pointer and pc are aligned already, and a bad list is undefined whatever its base. */
static bool is_exempt_from_alignment(uint32_t code, uint32_t flags)
{
    const uint32_t base = thumb_base_register(code);

    return base == CORTEX_M_SP || base == CORTEX_M_PC ||
           (thumb_code_size(code) == 4 && flags & LIST &&
            (__builtin_popcount(code & UINT16_MAX) < 2 || (code & BIT(21) && code & BIT(base))));
}

/* A VLDM or VSTM of no register, or of more than there are. */
static bool has_bad_float_list(uint32_t code)
{
    const bool is_double = code & BIT(8);
    const uint32_t words = code & (is_double ? 0xfe : 0xff);
    const uint32_t high = code >> 22 & 1;
    const uint32_t first = (code >> 11 & 0x1e) + (is_double ? 32 * high : high);

    return (code & 0xfe000e00) == 0xec000a00 && (code & (BIT(24) | BIT(21))) != BIT(24) &&
           code & (BIT(24) | BIT(23)) && (words == 0 || first + words > 32);
}

static ThumbInstruction decode(uint32_t code)
{
    const Encoding *row = thumb_code_size(code) == 2 ? narrow : wide;
    uint32_t flags = 0;

    for (;; row++) {
        if ((code & row->mask) == row->value) {
            flags |= row->flags;
            if (!(row->flags & GOES_ON)) {
                break;
            }
        }
    }
    if (is_exempt_from_alignment(code, flags)) {
        flags &= ~(uint32_t)ALIGNED;
    }
    return (ThumbInstruction){
        code, (uint16_t)registers_of(code, flags),
        (uint8_t)(has_bad_float_list(code) ? THUMB_UNDEFINED_FLOAT : row->kind), (uint8_t)flags};
}

const ThumbInstruction *thumb_decode(uint32_t code)
{
    enum { CACHE_BITS = 10 };
    /* Only code 0 has slot 0 and matches it while it is empty, so that one starts out filled. */
    static ThumbInstruction cache[1 << CACHE_BITS] = {{.registers = 1}};
    ThumbInstruction *slot = &cache[code * UINT32_C(0x9e3779b1) >> (32 - CACHE_BITS)];

    if (slot->code != code) {
        *slot = decode(code);
    }
    return slot;
}

static const cs_insn *disassemble(uint32_t pc, uint32_t code, uint32_t it_state,
                                  cs_opt_value syntax)
{
    static csh capstone;
    static cs_insn *decoded;
    static size_t count;
    const uint32_t size = thumb_code_size(code);
    /* In a block, it follows an IT of its own. */
    const uint16_t halves[] = {(uint16_t)(0xbf08 | (it_state & 0xf0)),
                               (uint16_t)(size == 4 ? code >> 16 : code), (uint16_t)code};
    const uint32_t before = it_state != 0;

    if (!capstone) {
        cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS, &capstone);
        cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
    }
    cs_free(g_steal_pointer(&decoded), count);
    cs_option(capstone, CS_OPT_SYNTAX, syntax);
    count = cs_disasm(capstone, (const uint8_t *)&halves[1 - before], size + 2 * before,
                      pc - 2 * before, 1 + before, &decoded);
    return count > before ? &decoded[before] : NULL;
}

const cs_insn *thumb_disassemble(uint32_t pc, uint32_t code, uint32_t it_state)
{
    return disassemble(pc, code, it_state, CS_OPT_SYNTAX_NOREGNAME);
}

char *thumb_format(uint32_t pc, uint32_t code, uint32_t it_state)
{
    const cs_insn *decoded = thumb_disassemble(pc, code, it_state);

    return decoded ? g_strchomp(g_strconcat(decoded->mnemonic, " ", decoded->op_str, NULL))
                   : g_strdup_printf(".inst 0x%x", code);
}

char *thumb_listing(uint32_t pc, uint32_t code)
{
    const cs_insn *decoded = disassemble(pc, code, 0, CS_OPT_SYNTAX_DEFAULT);

    return decoded ? g_strconcat(decoded->mnemonic, " ", decoded->op_str, NULL) : NULL;
}
