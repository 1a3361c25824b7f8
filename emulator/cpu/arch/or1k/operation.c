/* ORBIS32 and ORFPX32, as the OpenRISC 1000 manual encodes them: their text, and what they do to
 * registers. */
#include "emulator/cpu/arch/or1k/operation.h"

#include <string.h>

#include "emulator/cpu/arch/or1k/or1k.h"

typedef enum { PLAIN, JUMPS, CALLS, BRANCHES, SETS_FLAG, TESTS_FLAG, EXTENDS_SIGN } Trait;

/* Operands: D, A and B are registers; I is signed and K is not; L is a shift and N a target; M and
 * S are the places that are loaded and stored; T is the number that l.mtspr has in two pieces. */
typedef struct {
    uint32_t mask, value;
    const char *name, *operands;
    uint8_t flow, trait;
    uint16_t detail; /* the kind of shift, or the bits that an extension keeps */
} Encoding;

#define OPCODE(number) 0xfc000000, UINT32_C(number) << 26
#define WITH(number, mask, value) 0xfc000000 | (mask), UINT32_C(number) << 26 | (value)
#define COMPARES(name, condition)                                                                  \
    {WITH(0x39, 0x3e00000, (condition) << 21), "l.sf" name, "AB", .trait = SETS_FLAG},             \
    {                                                                                              \
        WITH(0x2f, 0x3e00000, (condition) << 21), "l.sf" name "i", "AI", .trait = SETS_FLAG        \
    }
#define SHIFTS(name, number, kind)                                                                 \
    {WITH(0x38, 0x3cf, (number) << 6 | 8), "l." name, "DAB", .trait = PLAIN},                      \
    {                                                                                              \
        WITH(0x2e, 0xc0, (number) << 6), "l." name "i", "DAL", FLOW_MOVE, .detail = (kind)         \
    }

// clang-format off
static const Encoding encodings[] = {
    {OPCODE(0x00),              "l.j",      "N",   .trait = PLAIN},
    {OPCODE(0x01),              "l.jal",    "N",   .trait = CALLS},
    {OPCODE(0x03),              "l.bnf",    "N",   .trait = BRANCHES},
    {OPCODE(0x04),              "l.bf",     "N",   .trait = BRANCHES},
    {OPCODE(0x05),              "l.nop",    "K",   .trait = PLAIN},
    {WITH(0x06, 0x10000, 0),    "l.movhi",  "DK",  .trait = PLAIN},
    {OPCODE(0x06),              "l.macrc",  "D",   .trait = PLAIN},
    {0xffff0000, 0x20000000,    "l.sys",    "K",   .trait = PLAIN},
    {0xffff0000, 0x21000000,    "l.trap",   "K",   .trait = PLAIN},
    {0xffffffff, 0x22000000,    "l.msync",  "",    .trait = PLAIN},
    {0xffffffff, 0x22800000,    "l.psync",  "",    .trait = PLAIN},
    {0xffffffff, 0x23000000,    "l.csync",  "",    .trait = PLAIN},
    {OPCODE(0x09),              "l.rfe",    "",    .trait = PLAIN},
    {OPCODE(0x11),              "l.jr",     "B",   .trait = JUMPS},
    {OPCODE(0x12),              "l.jalr",   "B",   .trait = CALLS},
    {OPCODE(0x13),              "l.maci",   "AI",  .trait = PLAIN},
    {OPCODE(0x21),              "l.lwz",    "DM",  .flow = FLOW_LOAD},
    {OPCODE(0x22),              "l.lws",    "DM",  .flow = FLOW_LOAD},
    {OPCODE(0x23),              "l.lbz",    "DM",  .flow = FLOW_LOAD},
    {OPCODE(0x24),              "l.lbs",    "DM",  FLOW_LOAD, .trait = EXTENDS_SIGN},
    {OPCODE(0x25),              "l.lhz",    "DM",  .flow = FLOW_LOAD},
    {OPCODE(0x26),              "l.lhs",    "DM",  FLOW_LOAD, .trait = EXTENDS_SIGN},
    {OPCODE(0x27),              "l.addi",   "DAI", .trait = PLAIN},
    {OPCODE(0x28),              "l.addic",  "DAI", .trait = PLAIN},
    {OPCODE(0x29),              "l.andi",   "DAK", .flow = FLOW_AND},
    {OPCODE(0x2a),              "l.ori",    "DAK", .flow = FLOW_OR},
    {OPCODE(0x2b),              "l.xori",   "DAI", .trait = PLAIN},
    {OPCODE(0x2c),              "l.muli",   "DAI", .trait = PLAIN},
    {OPCODE(0x2d),              "l.mfspr",  "DAK", .trait = PLAIN},
    {OPCODE(0x30),              "l.mtspr",  "ABT", .trait = PLAIN},
    {WITH(0x31, 0xf, 1),        "l.mac",    "AB",  .trait = PLAIN},
    {WITH(0x31, 0xf, 2),        "l.msb",    "AB",  .trait = PLAIN},
    {WITH(0x32, 0xff, 0),       "lf.add.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 1),       "lf.sub.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 2),       "lf.mul.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 3),       "lf.div.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 4),       "lf.itof.s", "DA", .trait = PLAIN},
    {WITH(0x32, 0xff, 5),       "lf.ftoi.s", "DA", .trait = PLAIN},
    {WITH(0x32, 0xff, 6),       "lf.rem.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 7),       "lf.madd.s", "DAB", .trait = PLAIN},
    {WITH(0x32, 0xff, 8),       "lf.sfeq.s", "AB", .trait = SETS_FLAG},
    {WITH(0x32, 0xff, 9),       "lf.sfne.s", "AB", .trait = SETS_FLAG},
    {WITH(0x32, 0xff, 10),      "lf.sfgt.s", "AB", .trait = SETS_FLAG},
    {WITH(0x32, 0xff, 11),      "lf.sfge.s", "AB", .trait = SETS_FLAG},
    {WITH(0x32, 0xff, 12),      "lf.sflt.s", "AB", .trait = SETS_FLAG},
    {WITH(0x32, 0xff, 13),      "lf.sfle.s", "AB", .trait = SETS_FLAG},
    {OPCODE(0x35),              "l.sw",     "SB",  .flow = FLOW_STORE},
    {OPCODE(0x36),              "l.sb",     "SB",  .flow = FLOW_STORE},
    {OPCODE(0x37),              "l.sh",     "SB",  .flow = FLOW_STORE},
    {WITH(0x38, 0x30f, 0x000),  "l.add",    "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x001),  "l.addc",   "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x002),  "l.sub",    "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x003),  "l.and",    "DAB", .flow = FLOW_AND},
    {WITH(0x38, 0x30f, 0x004),  "l.or",     "DAB", .flow = FLOW_OR},
    {WITH(0x38, 0x30f, 0x005),  "l.xor",    "DAB", .trait = PLAIN},
    {WITH(0x38, 0x3cf, 0x00c),  "l.exths",  "DA",  FLOW_EXTRACT, EXTENDS_SIGN, UINT16_MAX},
    {WITH(0x38, 0x3cf, 0x04c),  "l.extbs",  "DA",  FLOW_EXTRACT, EXTENDS_SIGN, UINT8_MAX},
    {WITH(0x38, 0x3cf, 0x08c),  "l.exthz",  "DA",  FLOW_EXTRACT, PLAIN, UINT16_MAX},
    {WITH(0x38, 0x3cf, 0x0cc),  "l.extbz",  "DA",  FLOW_EXTRACT, PLAIN, UINT8_MAX},
    {WITH(0x38, 0x3cf, 0x00d),  "l.extws",  "DA",  .flow = FLOW_MOVE},
    {WITH(0x38, 0x3cf, 0x04d),  "l.extwz",  "DA",  .flow = FLOW_MOVE},
    {WITH(0x38, 0x30f, 0x00e),  "l.cmov",   "DAB", .trait = TESTS_FLAG},
    {WITH(0x38, 0x30f, 0x00f),  "l.ff1",    "DA",  .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x10f),  "l.fl1",    "DA",  .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x306),  "l.mul",    "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x309),  "l.div",    "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x30a),  "l.divu",   "DAB", .trait = PLAIN},
    {WITH(0x38, 0x30f, 0x30b),  "l.mulu",   "DAB", .trait = PLAIN},
    SHIFTS("sll", 0, SHIFT_LEFT), SHIFTS("srl", 1, SHIFT_RIGHT),
    SHIFTS("sra", 2, SHIFT_ARITHMETIC), SHIFTS("ror", 3, SHIFT_ROTATE),
    COMPARES("eq", 0), COMPARES("ne", 1), COMPARES("gtu", 2), COMPARES("geu", 3),
    COMPARES("ltu", 4), COMPARES("leu", 5), COMPARES("gts", 10), COMPARES("ges", 11),
    COMPARES("lts", 12), COMPARES("les", 13),
    {0, 0, NULL, "", .trait = PLAIN},
};
// clang-format on

static const Encoding *encoding_of(uint32_t code)
{
    const Encoding *row = encodings;

    while ((code & row->mask) != row->value) {
        row++;
    }
    return row;
}

static uint32_t register_in(uint32_t code, char letter)
{
    return code >> (letter == 'D' ? 21 : letter == 'B' ? 11 : 16) & 31;
}

uint32_t or1k_jump_target(uint32_t pc, uint32_t code)
{
    return pc + 4 * (((code & 0x3ffffff) ^ 0x2000000) - 0x2000000);
}

static void append_operand(GString *text, char letter, uint32_t pc, uint32_t code)
{
    const uint32_t in_pieces = (code >> 10 & 0xf800) | (code & 0x7ff);

    if (letter == 'M' || letter == 'S') {
        g_string_append_printf(text, "%d(r%u)", (int16_t)(letter == 'M' ? code : in_pieces),
                               register_in(code, 'A'));
    } else if (strchr("DAB", letter)) {
        g_string_append_printf(text, "r%u", register_in(code, letter));
    } else if (letter == 'I') {
        g_string_append_printf(text, "%d", (int16_t)code);
    } else if (letter == 'N') {
        g_string_append_printf(text, "0x%x", or1k_jump_target(pc, code));
    } else {
        g_string_append_printf(text, "0x%x",
                               letter == 'T' ? in_pieces : code & (letter == 'L' ? 0x3f : 0xffff));
    }
}

char *or1k_format(uint32_t pc, uint32_t code, G_GNUC_UNUSED uint32_t block)
{
    const Encoding *row = encoding_of(code);
    GString *text = NULL;

    if (!row->name) {
        return g_strdup_printf(".word 0x%08x", code);
    }
    text = g_string_new(row->name);
    for (const char *letter = row->operands; *letter; letter++) {
        append_operand(g_string_append_c(text, letter == row->operands ? ' ' : ','), *letter, pc,
                       code);
    }
    return g_string_free(text, FALSE);
}

/* 0 if it has none of those operands; r0 holds nothing. */
static uint32_t named_register(const Encoding *row, uint32_t code, const char *letters)
{
    return strpbrk(row->operands, letters) ? register_in(code, *letters) : 0;
}

/* An addition or an OR of nothing is a move. */
static bool is_move(const Encoding *row, uint32_t code, uint32_t a, uint32_t b)
{
    if (row->flow != FLOW_OR && !g_str_equal(row->name, "l.add") &&
        !g_str_equal(row->name, "l.addi")) {
        return false;
    }
    return strchr(row->operands, 'B') ? !a != !b || (a == b && row->flow == FLOW_OR)
                                      : !(code & 0xffff);
}

static void describe_flow(CpuOperation *operation, const Encoding *row, uint32_t a, uint32_t b)
{
    if (row->name && is_move(row, operation->code, a, b)) {
        operation->flow = FLOW_MOVE;
        operation->operand = register_unless_zero(a | b);
    } else if (row->flow == FLOW_LOAD) {
        operation->moved = operation->writes;
    } else if (row->flow == FLOW_STORE) {
        operation->uses = BIT(a) & ~BIT(0);
        operation->to = (uint8_t)b;
        operation->moved = BIT(b);
    } else if (row->flow == FLOW_AND || row->flow == FLOW_OR) {
        operation->from = (uint8_t)a;
        operation->operand = register_unless_zero(b);
        operation->constant = strchr(row->operands, 'K') ? operation->code & 0xffff : 0;
    } else if (row->flow != FLOW_COMPUTED) {
        operation->operand = register_unless_zero(a);
        operation->constant = row->detail;
    }
    if (strchr(row->operands, 'L')) {
        operation->shift = operation->code & 31;
        operation->shift_kind = (uint8_t)row->detail;
    }
    if (operation->flow > FLOW_STORE) {
        operation->uses = 0;
    }
}

void or1k_operation(CpuOperation *operation, uint32_t pc, uint32_t code)
{
    const Encoding *row = encoding_of(code);
    const uint32_t d = row->trait == CALLS ? OR1K_LINK : named_register(row, code, "D");
    const uint32_t a = named_register(row, code, "AMS");
    const uint32_t b = named_register(row, code, "B");
    const uint32_t sources = (BIT(a) | BIT(b)) & ~BIT(0);

    *operation = (CpuOperation){
        .pc = pc | 1,
        .code = code,
        .uses = sources,
        .writes = BIT(d) & ~BIT(0),
        .flags_used = row->trait == BRANCHES || row->trait == TESTS_FLAG,
        .size = 4,
        .flow = row->flow,
        .to = register_unless_zero(d),
        .from = NO_REGISTER,
        .operand = NO_REGISTER,
        .is_signed = row->trait == EXTENDS_SIGN,
        .sets_flags = row->trait == SETS_FLAG,
        .branches_on_condition = row->trait == BRANCHES,
        /* An address is loaded in two halves, and the second is an l.ori. */
        .switches_stack =
            d == OR1K_SP && (a != OR1K_SP || row->flow == FLOW_OR || row->flow == FLOW_LOAD),
        .is_notable = d == OR1K_SP,
        .delays = row->trait == CALLS   ? DELAYS_CALL
                  : row->trait == JUMPS ? DELAYS_RETURN
                                        : DELAYS_NOTHING,
    };
    describe_flow(operation, row, a, b);
    if (code == (OR1K_NOP | OR1K_NOP_PUT) || code == (OR1K_NOP | OR1K_NOP_REPORT)) {
        operation->uses = BIT(OR1K_ARGUMENT);
    }
}
