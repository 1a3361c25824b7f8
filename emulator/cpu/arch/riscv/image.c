/* What a RISC-V chip asks of its firmware. It starts at the start of flash, where a board has a
 * bootloader; an application that comes without one gets a jump in its place. */
#include <elf.h>
#include <string.h>

#include "emulator/cpu/arch/riscv/decode.h"
#include "emulator/cpu/arch/riscv/riscv.h"
#include "emulator/image/fit.h"
#include "emulator/image/signatures.h"
#include "emulator/util/error.h"

/* SiFive's bootloader takes the first 64 KiB. */
enum { APPLICATION_OFFSET = 64 << 10, FOLLOWED = 48 };

/* Stored states hold it, so it cannot change. */
typedef struct {
    uint32_t load_upper, jump, signature;
} BootStub;

static BootStub stub_for(uint32_t entry)
{
    enum { LUI_T0 = 0x2b7, JR_T0 = 0x28067, STUB = 0x62757473 };

    return (BootStub){((entry + 0x800) & ~0xfffU) | LUI_T0, entry << 20 | JR_T0, STUB};
}

static Memory *flash_of(Board *board)
{
    return board_memory(board, machine_memory(board->machine, MEMORY_FLASH));
}

/* 0 if there is no stub. */
static uint32_t entry_of_stub(const Memory *flash)
{
    BootStub found;
    BootStub expected;
    uint32_t entry = 0;

    memcpy(&found, memory_bytes(flash), sizeof found);
    entry = riscv_decode(found.load_upper).immediate + riscv_decode(found.jump).immediate;
    expected = stub_for(entry);
    return memcmp(&found, &expected, sizeof found) == 0 ? entry : 0;
}

static void program_stub(Board *board, const GPtrArray *images)
{
    Memory *flash = flash_of(board);
    const uint32_t entry = images_first_application(images);

    if (entry && memory_is_erased(flash, 0, sizeof(BootStub))) {
        const BootStub stub = stub_for(entry);

        memory_write(flash, 0, &stub, sizeof stub);
    }
}

void riscv_run_boot_stub(Board *board)
{
    if (entry_of_stub(flash_of(board))) {
        board->machine->firmware.replace_bootloader(board, entry_of_stub(flash_of(board)));
    }
}

static bool fetch(const Image *image, uint32_t address, uint32_t *code)
{
    const uint8_t *first = image_bytes_at(image, address, 2);
    const uint8_t *all = first ? image_bytes_at(image, address, riscv_size(*first)) : NULL;

    *code = 0;
    if (all) {
        memcpy(code, all, riscv_size(*first));
    }
    return all != NULL;
}

/* Most halfwords are some instruction, so it takes more than a run of valid ones: start-up code
 * makes an address or reaches a CSR, and uses no memory by a register that it has not set. */
static bool has_start_up_code(const Image *image, uint32_t pc)
{
    uint32_t set = BIT(0);
    uint32_t code = 0;
    bool is_typical = false;

    for (uint32_t count = 0; count < FOLLOWED && fetch(image, pc, &code); count++) {
        const RiscvInstruction decoded = riscv_decode(code);
        const RiscvKind kind = decoded.kind;

        if (kind == RV_ILLEGAL || ((kind == RV_LOAD || kind == RV_STORE || kind == RV_JALR) &&
                                   !(set & BIT(decoded.rs1)))) {
            return false;
        }
        is_typical |=
            riscv_size(code) == 4 && (kind == RV_LUI || kind == RV_AUIPC || kind == RV_CSR);
        if (kind == RV_JALR || kind == RV_MRET || kind == RV_EBREAK ||
            riscv_jumps_to_itself(&decoded)) {
            return is_typical;
        }
        set |= BIT(decoded.rd);
        pc += kind == RV_JAL ? decoded.immediate : riscv_size(code);
    }
    return is_typical && image_holds(image, pc);
}

static bool recognise(const Image *image)
{
    return has_start_up_code(image, image_segment(image, 0)->address);
}

static bool is_where_code_starts(const Image *image, const Machine *machine)
{
    const uint32_t offset =
        image_segment(image, 0)->address - machine_memory(machine, MEMORY_FLASH)->base;

    return offset == 0 || offset == APPLICATION_OFFSET;
}

static bool starts(const Image *image, const Machine *machine)
{
    return is_where_code_starts(image, machine) && (image->symbols || recognise(image));
}

static bool check_raw(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                      GError **error)
{
    return is_placed || (!signature_kind(file) && starts(image, machine)) ||
           fit_refuse_raw(file, "starts with no RISC-V start-up code", error);
}

static bool check_elf(G_GNUC_UNUSED const Image *image, GBytes *file, const Machine *machine,
                      GError **error)
{
    Elf32_Ehdr header;

    memcpy(&header, g_bytes_get_data(file, NULL), sizeof header);
    return !(header.e_flags & EF_RISCV_FLOAT_ABI) ||
           bad_input(error, ": it is built for an FPU, which %s lacks; use -march=rv32imac",
                     machine->name);
}

/* Nothing in raw bytes says where they belong, so they go where the board's programmer puts them.
 */
static bool link_address(G_GNUC_UNUSED GBytes *raw, G_GNUC_UNUSED const Machine *machine,
                         uint32_t *address, G_GNUC_UNUSED GError **error)
{
    *address += APPLICATION_OFFSET;
    return true;
}

static bool fit(Image *image, const Machine *machine, GError **error)
{
    const uint32_t entry = machine_memory(machine, MEMORY_FLASH)->base + APPLICATION_OFFSET;

    if (!fit_in_place(image, machine, error)) {
        return false;
    }
    image->application = image_holds(image, entry) ? entry : 0;
    return true;
}

const ImageRules riscv_images = {
    .elf_machine = EM_RISCV,
    .fit = fit,
    .check_raw = check_raw,
    .starts = starts,
    .check_elf = check_elf,
    .link_address = link_address,
    .recognise = recognise,
    .kind = "firmware for a RISC-V",
    .after_programming = program_stub,
};
