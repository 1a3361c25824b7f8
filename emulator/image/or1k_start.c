/* Nothing marks an OpenRISC image, so its first instructions are followed. Over half of all words
 * have a valid opcode, and it takes a run of them to tell. */
#include "emulator/image/or1k_start.h"

#include <string.h>

enum { L_J = 0x00, L_JAL = 0x01, L_BF = 0x04, L_NOP = 0x05, L_MOVHI = 0x06 };
enum { L_RFE = 0x09, L_JR = 0x11, L_JALR = 0x12, L_ALU = 0x38 };
enum { FOLLOWED = 32 };

/* A bit for each opcode of ORBIS32 and ORFPX32. */
#define VALID_OPCODES UINT64_C(0x03effffe080e037b)

static bool is_valid(uint32_t word)
{
    const uint32_t opcode = word >> 26;

    switch (opcode) {
    case L_NOP:
        return word >> 16 == 0x1500;
    case L_MOVHI:
        return !(word & 0x001e0000);
    case L_RFE:
        return word == (uint32_t)L_RFE << 26;
    case L_JR:
    case L_JALR:
        return !(word & 0x03ff07ff);
    case L_ALU:
        return !(word & 0x430);
    default:
        return VALID_OPCODES >> opcode & 1;
    }
}

static bool has_delay_slot(uint32_t word)
{
    return word >> 26 <= L_BF || word >> 26 == L_JR || word >> 26 == L_JALR;
}

/* Start-up code jumps, or gives a register a value. */
static bool can_be_first(uint32_t word)
{
    static const uint8_t opcodes[] = {L_J,  L_JAL, L_NOP, L_MOVHI, 0x27, 0x29,
                                      0x2a, 0x2b,  0x2d,  0x30,    L_ALU};

    return word && memchr(opcodes, (int)(word >> 26), sizeof opcodes);
}

static bool fetch(const Image *image, uint32_t address, uint32_t *word)
{
    const uint8_t *bytes = image_bytes_at(image, address, sizeof *word);

    if (bytes) {
        memcpy(word, bytes, sizeof *word);
        *word = GUINT32_FROM_BE(*word);
    }
    return bytes != NULL;
}

bool starts_like_or1k(const Image *image, bool may_leave)
{
    uint32_t pc = (g_array_index(image->segments, Segment, 0).address & ~(uint32_t)UINT16_MAX) +
                  OR1K_RESET_VECTOR;
    uint32_t word = 0;

    if (!fetch(image, pc, &word) || !can_be_first(word)) {
        return false;
    }
    for (uint32_t count = 0; count < FOLLOWED; count++) {
        uint32_t slot = 0;

        if (!fetch(image, pc, &word)) {
            return may_leave;
        }
        if (!is_valid(word) ||
            (has_delay_slot(word) &&
             (!fetch(image, pc + 4, &slot) || !is_valid(slot) || has_delay_slot(slot)))) {
            return false;
        }
        /* l.nop 1 and l.nop 0xc exit. */
        if (word >> 26 == L_JR || word >> 26 == L_RFE || word == 0x15000001 || word == 0x1500000c) {
            return true;
        }
        pc += word >> 26 <= L_JAL ? (uint32_t)((int32_t)(word << 6) / 16) : 4;
    }
    return true;
}
