/* What an OpenRISC asks of its firmware. Nothing marks a raw image, so its first instructions are
 * followed. Over half of all words have a valid opcode, and it takes a run of them to tell. */
#include <elf.h>
#include <string.h>

#include "emulator/cpu/arch/or1k/or1k.h"
#include "emulator/image/fit.h"
#include "emulator/image/signatures.h"
#include "emulator/util/error.h"

enum { L_J = 0x00, L_JAL = 0x01, L_BF = 0x04, L_NOP = 0x05, L_MOVHI = 0x06 };
enum { L_RFE = 0x09, L_JR = 0x11, L_JALR = 0x12, L_ALU = 0x38 };
enum { RESET_VECTOR = 0x100, FOLLOWED = 32 };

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

/* `may_leave`: it may jump to code that is not in the image. */
static bool has_start_up_code(const Image *image, bool may_leave)
{
    uint32_t pc = (image_segment(image, 0)->address & ~(uint32_t)UINT16_MAX) + RESET_VECTOR;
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

static bool recognise(const Image *image)
{
    return has_start_up_code(image, false);
}

static bool check_raw(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                      GError **error)
{
    return !image_holds(image, machine_memory(machine, MEMORY_FLASH)->base) ||
           (!signature_kind(file) && has_start_up_code(image, is_placed)) ||
           fit_refuse_raw(file, "has no OpenRISC start-up code at 0x100", error);
}

/* An ELF file has said which CPU it is for. */
static bool starts(const Image *image, G_GNUC_UNUSED const Machine *machine)
{
    return image->symbols || recognise(image);
}

/* An image that starts where flash does is one to be copied, like one that is linked for SRAM. */
static bool fit_for_copy(Image *image, const Machine *machine, GError **error)
{
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    const uint32_t reserved = sram->size + sram->size / 8;
    const bool starts_flash = image_segment(image, 0)->address - flash->base <= RESET_VECTOR;

    for (guint i = 0; i < image->segments->len; i++) {
        Segment *segment = image_segment(image, i);
        const MemorySpec *memory = NULL;

        if (starts_flash && segment->address - flash->base < sram->size) {
            segment->address += sram->base - flash->base;
        }
        memory = machine_memory_at(machine, segment->address, segment->bytes->len);
        if (memory != sram && memory != flash) {
            return bad_input(error, ": the %u bytes at 0x%08x are outside %s's SRAM and flash",
                             segment->bytes->len, segment->address, machine->name);
        }
        if (memory == flash && segment->address - flash->base < reserved) {
            return bad_input(error,
                             ": flash at 0x%08x is kept for what is copied to SRAM; anything else "
                             "goes from 0x%08x up",
                             segment->address, flash->base + reserved);
        }
    }
    return true;
}

const ImageRules or1k_images = {
    .elf_machine = EM_OPENRISC,
    .fit = fit_for_copy,
    .check_raw = check_raw,
    .starts = starts,
    .recognise = recognise,
    .kind = "firmware for an OpenRISC",
};
