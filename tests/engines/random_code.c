#include "tests/engines/random_code.h"

#include <string.h>

enum { VECTORS = 64, FIRST_HANDLER = 0x100, HANDLERS = 8, HANDLER_BYTES = 0x60, MAIN = 0x400 };

typedef struct {
    uint32_t fixed, random;
} Form;

/* Results go to r0 to r3. Addresses come from r4 to r7, which mostly stay good ones. */
static const Form plain[] = {
    {0x0000, 0x0ffb},         /* lsl, lsr */
    {0x1800, 0x07fb},         /* add, sub */
    {0x2000, 0x1bff},         /* with an immediate */
    {0x4000, 0x03fb},         /* data processing */
    {0x4400, 0x027b},         /* high registers */
    {0x4800, 0x033f},         /* literals */
    {0x6020, 0x1fdb},         /* ldr, str and bytes */
    {0x8020, 0x0fdb},         /* halves */
    {0x9000, 0x0b1f},         /* on the stack */
    {0xb000, 0x0087},         /* add sp, sub sp */
    {0xb200, 0x00fb},         /* extensions */
    {0xb401, 0x010e},         /* push */
    {0xbc01, 0x000e},         /* pop */
    {0xc403, 0x0b0c},         /* ldm, stm */
    {0xf0000000, 0x047773ff}, /* logic with a constant */
    {0xeb000000, 0x005773f7}, /* add, adc with a shift */
    {0xfb00f000, 0x00070307}, /* mul */
    {0xfba00100, 0x00470007}, /* umull, umlal */
    {0xfb90f0f0, 0x00270307}, /* sdiv, udiv */
    {0xf8c40000, 0x001330ff}, /* unaligned ldr and str */
    {0xf8a40000, 0x001330ff}, /* and halves */
    {0xf8440d00, 0x001332fc}, /* with write-back */
    {0xf8440e00, 0x0013301f}, /* unprivileged */
    {0xe9c40100, 0x0013001f}, /* ldrd, strd */
    {0xe9d44500, 0x00000003}, /* ldrd over its base */
    {0xf8c80000, 0x001330fc}, /* the NVIC and SCB, through r8 to r11 */
    {0xf8880000, 0x0013303f}, /* the same, in bytes */
};

enum { NVIC_FORMS = 2 };

/* All that computes, with any flags. */
static const Form arithmetic[] = {
    {0x0000, 0x0ffb},         /* lsl, lsr */
    {0x1000, 0x0ffb},         /* asr, add, sub */
    {0x2000, 0x1bff},         /* with an immediate */
    {0x2800, 0x0707},         /* cmp */
    {0x4280, 0x007f},         /* cmp, cmn */
    {0x4000, 0x03fb},         /* data processing */
    {0x201f, 0x0300},         /* a count for it */
    {0xac00, 0x031f},         /* a pointer that is good again */
    {0xba00, 0x007b},         /* rev, rev16 */
    {0xf0000000, 0x041773ff}, /* and, with a constant */
    {0xf1400000, 0x041773ff}, /* adc */
    {0xf1600000, 0x041773ff}, /* sbc */
    {0xf1c00000, 0x041773ff}, /* rsb */
    {0xea000000, 0x007773f7}, /* logic with a shift */
    {0xeba00000, 0x001773f7}, /* sub */
    {0xfa00f000, 0x00770307}, /* shifts by a register */
    {0xf3400000, 0x008723cf}, /* sbfx, ubfx */
    {0xf3600010, 0x000723cf}, /* bfi */
    {0xfab1f081, 0x00000300}, /* clz */
    {0xfb000000, 0x00077317}, /* mla, mls */
    {0xfbc001c0, 0x00070017}, /* smlald */
    {0xfb100000, 0x00073337}, /* smlaxy */
    {0xf3000000, 0x0087731f}, /* ssat, usat */
    {0xfb800100, 0x00670007}, /* long multiplications */
};

static const Form special[] = {
    {0xb662, 0x0010},                                   /* cpsie, cpsid */
    {0xb661, 0x0010},                                   /* and of faults */
    {0xbf10, 0x0000},                                   /* yield */
    {0xbf20, 0x0010},                                   /* wfe, wfi */
    {0xbf40, 0x0000},                                   /* sev */
    {0xdf00, 0x00ff},                                   /* svc */
    {0xf3ef8000, 0x0000031f},                           /* mrs */
    {0xf3808810, 0x00030003},                           /* msr of the masks */
    {0xf3808814, 0x00030000},                           /* of CONTROL */
    {0xf38c8808, 0x00000001},                           /* of the stack pointers */
    {0xf3808800, 0x00030403},                           /* of the flags */
    {0xe8540f00, 0x00013001},                           /* ldrex */
    {0xe8440200, 0x00011101},                           /* strex */
    {0xe8d40f4f, 0x00003010},                           /* of bytes and halves */
    {0xe8c40f42, 0x00001011}, {0xf3bf8f2f, 0x00000000}, /* clrex */
    {0xf3bf8f4f, 0x00000010},                           /* dsb, dmb */
    {0x46e5, 0x0000},                                   /* mov sp */
    {0xee300a00, 0x004f70e7},                           /* vadd, vsub */
    {0xee200a00, 0x004f70a7},                           /* vmul */
    {0xee000a10, 0x001f3080},                           /* vmov */
    {0xed840a00, 0x0053701f},                           /* vldr, vstr */
    {0xed840b00, 0x0013701f},                           /* of doubles */
    {0xed2d0a04, 0x00007000},                           /* vpush */
    {0xeeb40a40, 0x00007007},                           /* vcmp */
    {0xeef1fa10, 0x00000000},                           /* vmrs to the flags */
    {0xeee10a10, 0x00103000},                           /* vmsr, vmrs */
};

static const Form jumps[] = {
    {0xd000, 0x0707},
    {0xd800, 0x0307}, /* on a condition */
    {0xb100, 0x083b}, /* cbz, cbnz */
    {0xe000, 0x0007}, /* b */
};

static const Form troubles[] = {
    {0xde00, 0x00ff},         /* udf */
    {0xbe00, 0x000f},         /* bkpt */
    {0xbeab, 0x0000},         /* semihosting */
    {0x4700, 0x00f8},         /* bx, blx */
    {0xbd00, 0x000f},         /* pop to pc */
    {0x6800, 0x001b},         /* a load from anywhere */
    {0x6000, 0x001b},         /* a store */
    {0xee000010, 0x001f0f00}, /* other coprocessors */
};

static uint32_t below(GRand *random, size_t limit)
{
    return g_rand_int(random) % (uint32_t)limit;
}

static uint32_t few_bits(GRand *random)
{
    const uint32_t half = g_rand_int(random);

    return half & g_rand_int(random);
}

static uint32_t draw(GRand *random, const Form *forms, size_t count)
{
    const Form *form = &forms[below(random, count)];

    return form->fixed | (g_rand_int(random) & form->random);
}

static uint32_t draw_straight(GRand *random)
{
    return below(random, 4) ? draw(random, plain, G_N_ELEMENTS(plain))
                            : draw(random, special, G_N_ELEMENTS(special));
}

/* None for the FPU: one of those that is undefined may make it active on Unicorn. */
static uint32_t draw_wild(GRand *random)
{
    const uint32_t code =
        below(random, 2) ? below(random, 0xe800) : 0xe8000000 + below(random, 0x18000000);

    return (code & 0xfc000e00) == 0xec000a00 ? draw_wild(random) : code;
}

static uint8_t *put(uint8_t *at, uint32_t code)
{
    const uint32_t halves = thumb_code_size(code) == 4 ? code << 16 | code >> 16 : code;

    memcpy(at, &halves, thumb_code_size(code));
    return at + thumb_code_size(code);
}

static uint8_t *put_it_block(GRand *random, uint8_t *at)
{
    const uint32_t mask = 1 + below(random, 15);

    at = put(at, 0xbf00 | below(random, 14) << 4 | mask);
    for (int left = 4 - __builtin_ctz(mask); left > 0; left--) {
        at = put(at, left == 1 && !below(random, 8) ? 0xe000 : draw_straight(random));
    }
    return at;
}

static void put_stretch(GRand *random, uint8_t *at, const uint8_t *end, bool is_wild)
{
    enum { LONGEST = 18 };

    while (at + LONGEST <= end) {
        const uint32_t kind = below(random, 100);

        if (kind < 12) {
            at = put_it_block(random, at);
        } else if (kind < 16) { /* to land on an instruction, it jumps over narrow ones */
            at = put(at, draw(random, jumps, G_N_ELEMENTS(jumps)));
            for (uint32_t i = 0; i < 8; i++) {
                at = put(at, draw(random, plain, 6));
            }
        } else if (kind < 17) {
            at = put(at, draw(random, troubles, G_N_ELEMENTS(troubles)));
        } else if (kind < 30 && is_wild) {
            at = put(at, draw_wild(random));
        } else {
            at = put(at, draw_straight(random));
        }
    }
    while (at < end) {
        at = put(at, 0xbf00);
    }
}

static uint32_t draw_for_loop(GRand *random)
{
    if (!below(random, 32)) {
        return draw_straight(random);
    }
    if (!below(random, 64)) {
        return draw_wild(random);
    }
    return below(random, 3) ? draw(random, arithmetic, G_N_ELEMENTS(arithmetic))
                            : draw(random, plain, G_N_ELEMENTS(plain) - NVIC_FORMS);
}

/* Jumps go to the starts of cells. The result is its end. */
static uint8_t *put_cell(GRand *random, uint8_t *at, const uint8_t *function)
{
    enum { CELL_BYTES = 32 };
    uint8_t *end = at + CELL_BYTES;
    const uint32_t kind = below(random, 8);
    const uint32_t mask = 1 + below(random, 15);
    const uint32_t cells = (below(random, 6) - 4) * CELL_BYTES / 2;

    if (below(random, 2)) {
        at = put(at, 0xbf00 | below(random, 14) << 4 | mask);
    }
    for (uint32_t i = 0; i < 4 || at + 8 <= end; i++) {
        at = put(at, draw_for_loop(random));
    }
    while (at + 4 < end) {
        at = put(at, draw(random, arithmetic, 7));
    }
    if (kind == 0 && function) { /* bl */
        const uint32_t halves = (uint32_t)(function - end) / 2;

        put(at, 0xf400f800 | (halves >> 11 & 0x3ff) << 16 | (halves & 0x7ff));
    } else {
        at = put(at, draw(random, arithmetic, 7));
        put(at, kind < 6 && function ? 0xd000 | below(random, 14) << 8 | ((cells - 1) & 0xff)
                                     : THUMB_NOP);
    }
    return end;
}

/* After a few functions, which it starts by jumping over, and cells that no jump leaves. */
static void put_loops(GRand *random, uint8_t *start, const uint8_t *end)
{
    enum { FUNCTIONS = 4, STRAIGHT_CELLS = 4 };
    const uint8_t *functions[FUNCTIONS];
    uint8_t *at = start + 2;

    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        functions[i] = at;
        at = put(put_cell(random, at, NULL), 0x4770);
    }
    put(start, 0xe000 | (uint32_t)(at - start - 4) / 2);
    start = at;
    for (uint32_t i = 0; at + 128 <= end; i++) {
        const bool may_jump = i >= STRAIGHT_CELLS && at + 192 <= end;

        at = put_cell(random, at, may_jump ? functions[below(random, FUNCTIONS)] : NULL);
    }
    put(at, 0xf7ffb800 | ((uint32_t)(start - at - 4) / 2 & 0x7ff)); /* b.w */
}

/* It returns past what may have faulted, and out of any IT block. */
static void put_fault_handler(uint8_t *at)
{
    static const uint32_t code[] = {
        0xf01e0f04, 0xbf0c, 0xf3ef8008, 0xf3ef8009, /* r0 = the frame */
        0x6981,     0x880a, 0x0ad2,     0x2a1d,     0xbf28, 0x3102, 0x3102, 0x6181, /* its pc */
        0xf04f7180, 0x7f02, 0x4311,     0x61c1,                                     /* its xPSR */
        0x4770,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(code); i++) {
        at = put(at, code[i]);
    }
}

void random_code(GRand *random, uint32_t base, CodeKind kind, uint8_t code[CODE_BYTES])
{
    const bool is_wild = kind == CODE_WILD;
    uint32_t vectors[VECTORS] = {DATA + DATA_BYTES - 1024, base + MAIN + 1};

    for (uint32_t i = CORTEX_M_NMI; i < VECTORS; i++) {
        const uint32_t handler =
            cortex_m_is_fault(i) && below(random, 8) ? 0 : 1 + below(random, HANDLERS - 1);

        vectors[i] = base + FIRST_HANDLER + handler * HANDLER_BYTES + (below(random, 200) != 0);
    }
    memcpy(code, vectors, sizeof vectors);
    put_fault_handler(code + FIRST_HANDLER);
    for (size_t i = 1; i < HANDLERS; i++) {
        uint8_t *start = code + FIRST_HANDLER + i * HANDLER_BYTES;
        uint8_t *end = start + 8 + 2 * (size_t)below(random, 20);

        put_stretch(random, start, end, is_wild);
        put(below(random, 16) ? end : put(end, 0xf08e0e00 | below(random, 32)),
            0x4770); /* eor lr */
    }
    if (kind == CODE_LOOPS) {
        put_loops(random, code + MAIN, code + CODE_BYTES);
    } else {
        put_stretch(random, code + MAIN, code + CODE_BYTES, is_wild);
    }
}

static uint32_t random_pointer(GRand *random, const Machine *machine)
{
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    const uint32_t offset =
        below(random, DATA_BYTES / 2) & (below(random, 16) ? ~UINT32_C(3) : UINT32_MAX);

    switch (below(random, 16)) {
    case 0:
    case 1:
        return DEVICES + offset;
    case 2:
        return sram->base + sram->size - 4 * below(random, 8);
    case 3:
        return machine_memory(machine, MEMORY_FLASH)->base + offset;
    default:
        return DATA + 1024 + offset;
    }
}

static void randomise_mpu(GRand *random, CortexMMpu *mpu)
{
    mpu->control = CORTEX_M_MPU_ENABLED | (below(random, 8) ? CORTEX_M_MPU_DEFAULT_MAP : 0) |
                   below(random, 2) * CORTEX_M_MPU_IN_FAULTS;
    mpu->regions[0].attributes = below(random, 8) ? 0x0300003f : 0; /* all, for everyone */
    for (uint32_t i = 1; i < CORTEX_M_MPU_REGIONS; i++) {
        const uint32_t bits = 5 + below(random, 6);

        mpu->regions[i].base = (i == 1 ? 0 : DATA) + (below(random, DATA_BYTES) >> bits << bits);
        mpu->regions[i].attributes =
            (g_rand_int(random) & (bits >= 8 ? 0x1700ff01 : 0x17000001)) | (bits - 1) << 1;
    }
}

void random_state(GRand *random, const Machine *machine, CortexMState *cpu)
{
    static const uint32_t control_space[] = {0xe000e100, 0xe000e200, 0xe000e400, 0xe000ed00,
                                             0xe000e280, 0xe000ef00, 0xe000ed00, 0xe000ed80};

    for (uint32_t i = 0; i < 4; i++) {
        cpu->thread.r[i] = g_rand_int(random) >> below(random, 32);
        cpu->thread.r[4 + i] = random_pointer(random, machine);
        cpu->thread.r[8 + i] = control_space[below(random, G_N_ELEMENTS(control_space))];
    }
    cpu->thread.r[12] = below(random, 8) ? DATA + 2048 + below(random, 2048)
                                         : random_pointer(random, machine) | DATA;
    cpu->thread.xpsr |= g_rand_int(random) & 0xf8000000;
    cpu->other_sp = DATA + DATA_BYTES - 2048 - 4 * below(random, 4);
    cpu->control = below(random, 4) & (below(random, 4) ? CORTEX_M_CONTROL_PROCESS_STACK : 3);
    cpu->prigroup = below(random, 8);
    cpu->scr = few_bits(random) & 0x16;
    cpu->ccr ^= few_bits(random) & 0x21b;
    for (uint32_t i = CORTEX_M_MEMORY_FAULT; i < VECTORS; i++) {
        if (i <= CORTEX_M_USAGE_FAULT || i == CORTEX_M_SVCALL || i >= CORTEX_M_PENDSV) {
            cpu->exceptions[i].priority =
                (int16_t)(below(random, 256) & 0xff00U >> machine->cpu.priority_bits);
            cpu->exceptions[i].enabled |= below(random, 4) != 0;
        }
    }
    if (machine->cpu.type->has_fpu) {
        cpu->fpu.cpacr = below(random, 8) ? 0xf00000 : 0x500000 * below(random, 2);
        cpu->fpu.fpccr ^= few_bits(random) & 0xc0000000;
        for (uint32_t i = 0; i < G_N_ELEMENTS(cpu->fpu.s); i++) {
            cpu->fpu.s[i] = g_rand_int(random);
        }
    }
    if (machine->cpu.has_mpu && below(random, 2)) {
        randomise_mpu(random, &cpu->mpu);
    }
}
