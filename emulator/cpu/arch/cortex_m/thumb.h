/* The Thumb decoder. A wide instruction's code has its first half on top. Our own table says what
 * kind of instruction a code is, undefined ones included; Capstone gives operands and text. */
#ifndef CPU_ARCH_CORTEX_M_THUMB_H
#define CPU_ARCH_CORTEX_M_THUMB_H

#include <stdint.h>

enum { THUMB_NOP = 0xbf00, THUMB_JUMP_TO_SELF = 0xe7fe };
#define THUMB_WIDE_NOP UINT32_C(0xf3af8000)

typedef enum {
    THUMB_PLAIN,
    THUMB_IT,
    THUMB_DIVIDE,
    THUMB_UNPRIVILEGED, /* ldrt, strt */
    THUMB_FLOAT,
    THUMB_HINT,
    THUMB_SVC,
    THUMB_BKPT,
    THUMB_SEMIHOSTING,
    THUMB_CPS,
    THUMB_MRS,
    THUMB_MSR,
    THUMB_CLREX,
    THUMB_LDREX,
    THUMB_STREX,
    THUMB_UNDEFINED, /* but defined on other Arms */
    THUMB_UNDEFINED_FLOAT,
    THUMB_COPROCESSOR,
    THUMB_KINDS,
} ThumbKind;

enum {
    THUMB_MAY_JUMP = 1 << 0,
    THUMB_USES_MEMORY = 1 << 1, /* this and the next err toward yes */
    THUMB_MAY_SET_SP = 1 << 2,  /* to a value that is not aligned */
    THUMB_ALIGNED = 1 << 3,     /* its base register must be */
    THUMB_LOADS_PAIR = 1 << 4,
};

typedef struct {
    uint32_t code;
    uint16_t registers; /* a bit for each that it names; r0 to r12 are used in no other way */
    uint8_t kind, flags;
} ThumbInstruction;

/* It lasts until the next call. */
const ThumbInstruction *thumb_decode(uint32_t code);

static inline uint32_t thumb_size(uint32_t first_half)
{
    return first_half >= 0xe800 ? 4 : 2;
}

static inline uint32_t thumb_code_size(uint32_t code)
{
    return code > UINT16_MAX ? 4 : 2;
}

/* Of a wide load or store, or an ldm or stm. */
static inline uint32_t thumb_base_register(uint32_t code)
{
    return thumb_code_size(code) == 2 ? code >> 8 & 7 : code >> 16 & 15;
}

/* With the IT state of an instruction in a block, it has its condition. NULL if Capstone does not
 * know it; else it lasts until the next call. */
const struct cs_insn *thumb_disassemble(uint32_t pc, uint32_t code, uint32_t it_state);
/* As in "ldr r0, [r1]", or "ldrne r0, [r1]". */
char *thumb_format(uint32_t pc, uint32_t code, uint32_t it_state);
/* As objdump lists it, with sl, fp and ip. A new string, or NULL. */
char *thumb_listing(uint32_t pc, uint32_t code);

struct CpuOperation;
void thumb_operation(struct CpuOperation *operation, uint32_t pc, uint32_t code);

#endif
