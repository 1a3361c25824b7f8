/* What a Thumb instruction may touch, and which registers it overwrites. Encodings: Armv7-M
 * Architecture Reference Manual, A5.2 and A5.3. */
#include "emulator/cpu/arch/cortex_m/thumb_footprint.h"

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"

/* Fields that name a register, by their lowest bit. They have three bits in a narrow instruction,
 * and four in a wide one. */
enum { AT_0 = 1, AT_3 = 1 << 3, AT_6 = 1 << 6, AT_8 = 1 << 8, AT_12 = 1 << 12, AT_16 = 1 << 16 };
enum { LIST = 1 << 20 };

typedef struct {
    uint32_t mask, value;
    uint32_t writes, reads;
} Operands;

// clang-format off
static const Operands narrow[] = {
    {0xfc00, 0x1800, AT_0, AT_3 | AT_6}, /* add, sub */
    {0xe000, 0x0000, AT_0, AT_3},        /* with an immediate; shifts */
    {0xf800, 0x2000, AT_8, 0},           /* mov */
    {0xffc0, 0x4240, AT_0, AT_3},        /* neg */
    {0xffc0, 0x43c0, AT_0, AT_3},        /* mvn */
    {0xf800, 0x4800, AT_8, 0},           /* ldr of a literal */
    {0xfe00, 0x5600, AT_0, AT_3 | AT_6}, /* ldrsb */
    {0xf800, 0x5800, AT_0, AT_3 | AT_6}, /* other loads with a register's offset */
    {0xe800, 0x6800, AT_0, AT_3},        /* ldr, ldrb */
    {0xf800, 0x8800, AT_0, AT_3},        /* ldrh */
    {0xf800, 0x9800, AT_8, 0},           /* ldr from the stack */
    {0xf000, 0xa000, AT_8, 0},           /* adr; add to sp */
    {0xff00, 0xb200, AT_0, AT_3},        /* sxth, sxtb, uxth, uxtb */
    {0xff00, 0xba00, AT_0, AT_3},        /* rev */
    {0xfe00, 0xbc00, LIST, 0},           /* pop */
    {0xf800, 0xc800, LIST, AT_8},        /* ldm */
    {0},
};

static const Operands wide[] = {
    {0xfbf08000, 0xf2400000, AT_8,         0},                    /* movw */
    {0xfbf08000, 0xf2c00000, 0,            0},                    /* movt */
    {0xfbf08000, 0xf3600000, 0,            0},                    /* bfi, bfc */
    {0xf8008000, 0xf0000000, AT_8,         AT_16},                /* others with a constant */
    {0xfe000000, 0xea000000, AT_8,         AT_16 | AT_0},         /* with a shifted register */
    {0xff00f000, 0xfa00f000, AT_8,         AT_16 | AT_0},         /* shifts, extensions, clz */
    {0xfff000e0, 0xfb000000, AT_8,         AT_16 | AT_12 | AT_0}, /* mul, mla, mls */
    {0xffd0f0f0, 0xfb90f0f0, AT_8,         AT_16 | AT_0},         /* sdiv, udiv */
    {0xffd000f0, 0xfb800000, AT_12 | AT_8, AT_16 | AT_0},         /* smull, umull */
    {0xfe900fc0, 0xf8100000, AT_12,        AT_16 | AT_0},         /* loads at a register's offset */
    {0xfe100000, 0xf8100000, AT_12,        AT_16},                /* and at a constant */
    {0xff500000, 0xe9500000, AT_12 | AT_8, AT_16},                /* ldrd */
    {0xffd00000, 0xe8900000, LIST,         AT_16},                /* ldm, pop */
    {0},
};
// clang-format on

static uint32_t registers_in(uint32_t code, uint32_t fields)
{
    const bool is_wide = thumb_code_size(code) == 4;
    uint32_t registers = fields & LIST ? code & (is_wide ? UINT16_MAX : UINT8_MAX) : 0;

    for (fields &= ~(uint32_t)LIST; fields; fields &= fields - 1) {
        registers |= BIT(code >> __builtin_ctz(fields) & (is_wide ? 15 : 7));
    }
    return registers;
}

static uint32_t overwritten_by(uint32_t code)
{
    const uint32_t general = BIT(CORTEX_M_SP) - 1;
    const Operands *row = thumb_code_size(code) == 2 ? narrow : wide;

    if ((code & 0xf800d000) == 0xf000d000) { /* bl */
        return BIT(CORTEX_M_LR);
    }
    if (code >> 8 == 0x46) { /* mov, of any two */
        return BIT((code & 7) | (code >> 4 & 8)) & ~BIT(code >> 3 & 15) & general;
    }
    while ((code & row->mask) != row->value) {
        row++;
    }
    return registers_in(code, row->writes) & ~registers_in(code, row->reads) & general;
}

Footprint thumb_footprint(Instruction instruction)
{
    const uint32_t code = instruction.code;
    const ThumbInstruction decoded = *thumb_decode(code);
    const bool is_usual =
        (decoded.kind == THUMB_PLAIN || decoded.kind == THUMB_IT || decoded.kind == THUMB_DIVIDE) &&
        code != THUMB_JUMP_TO_SELF;
    /* Many of these use sp or lr without naming it, and so do the checks and the log. */
    const bool may_use_stack = !is_usual || decoded.flags & (THUMB_USES_MEMORY | THUMB_MAY_JUMP) ||
                               code >> 11 == 0x15 || code >> 8 == 0xb0; /* sums with sp */
    /* The pc as a wide instruction's result, or as a base that is written back, is unpredictable.
     * An engine may jump. */
    const uint32_t results = AT_8 | AT_12 | (decoded.flags & THUMB_USES_MEMORY ? AT_16 : 0);
    const bool may_jump = decoded.flags & THUMB_MAY_JUMP ||
                          (instruction.size == 4 && registers_in(code, results) & BIT(CORTEX_M_PC));
    const Course course = may_jump ? COURSE_MAY_JUMP : COURSE_GOES_ON;

    return (Footprint){
        .registers = decoded.registers | UINT64_MAX << (may_use_stack ? CORTEX_M_SP : CORTEX_M_PC),
        .memory = decoded.flags & THUMB_USES_MEMORY,
        .course = is_usual ? course : COURSE_UNUSUAL,
        .overwritten = is_usual ? overwritten_by(code) : 0,
    };
}
