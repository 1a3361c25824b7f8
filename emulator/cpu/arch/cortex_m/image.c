/* What a Cortex-M asks of its firmware. */
#include <libelf.h>

#include "emulator/cpu/arch/cortex_m/boot_stub.h"
#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/vectors.h"
#include "emulator/image/fit.h"
#include "emulator/image/formats.h"
#include "emulator/util/error.h"

enum { TAG_CPU_ARCH = 6, TAG_PROFILE = 7, ARCH_V7E_M = 13 };

/* Compilers write the CPU's name, then its architecture and profile, first among the attributes. */
static bool check_attributes(const uint8_t *bytes, size_t size, const Machine *machine,
                             GError **error)
{
    static const char vendor[] = "aeabi";
    const size_t vendor_at = 5;
    const bool is_m4 = machine->cpu.type == &cortex_m4f.type;
    size_t i = vendor_at + sizeof vendor + 5;

    if (size < i || memcmp(bytes + vendor_at, vendor, sizeof vendor) != 0) {
        return true;
    }
    while (i + 1 < size && bytes[i] != TAG_CPU_ARCH && bytes[i] != TAG_PROFILE) {
        i += 2 + strnlen((const char *)bytes + i + 1, size - i - 1);
    }
    for (; i + 1 < size && (bytes[i] == TAG_CPU_ARCH || bytes[i] == TAG_PROFILE); i += 2) {
        if (bytes[i] == TAG_CPU_ARCH ? bytes[i + 1] >= ARCH_V7E_M + is_m4
                                     : bytes[i + 1] == 'A' || bytes[i + 1] == 'R') {
            return bad_input(error,
                             "it is compiled for %s, and %s has a %s; it is firmware "
                             "for another board (as Intel HEX, it would not be checked)",
                             bytes[i + 1] == ARCH_V7E_M ? "a Cortex-M4 or M7"
                                                        : "another kind of Arm",
                             machine->name, machine->devices[0].name);
        }
    }
    return true;
}

/* Debug information has the compiler's options. */
static bool names_option(GBytes *file, const char *option)
{
    return memmem(g_bytes_get_data(file, NULL), g_bytes_get_size(file), option, strlen(option));
}

static bool check_elf(const Image *image, GBytes *file, const Machine *machine, GError **error)
{
    Elf *elf = symbols_elf(image->symbols);

    /* An address that is wrong as well says more about where the firmware is from. */
    if (!image->segments->len || !machine_memory_at(machine, image_segment(image, 0)->address, 1)) {
        return true;
    }
    /* One assembly file that names a larger core, as ChibiOS has, marks the whole program. */
    if (names_option(file, "-mcpu=cortex-m3") && !names_option(file, "-mcpu=cortex-m4")) {
        return true;
    }
    for (Elf_Scn *next = elf_nextscn(elf, NULL); next; next = elf_nextscn(elf, next)) {
        const Elf32_Shdr *section = elf32_getshdr(next);

        if (section->sh_type == SHT_ARM_ATTRIBUTES && section->sh_size) {
            return check_attributes((const uint8_t *)g_bytes_get_data(file, NULL) +
                                        section->sh_offset,
                                    section->sh_size, machine, error);
        }
    }
    return true;
}

/* Unaligned, any four bytes turn up in code and tables. */
static bool has_constant(const Segment *segment, uint32_t constant)
{
    for (size_t at = -segment->address % 4; at + 4 <= segment->bytes->len; at += 4) {
        if (little_endian_32(segment->bytes->data + at) == constant) {
            return true;
        }
    }
    return false;
}

/* Code that is linked for the alias of flash at 0 looks like code for a chip whose flash is there.
 * There, peripherals start on a 4 KiB boundary, so the address of one that does not tells. */
static bool names_own_peripheral(const Image *image, const Machine *machine)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = image_segment(image, i);

        for (const DeviceSpec *dev = machine->devices;
             dev < machine->devices + machine->device_count; dev++) {
            if (dev->base < CPU_PRIVATE_BUS && dev->base & 0x800 &&
                has_constant(segment, dev->base)) {
                return true;
            }
        }
    }
    return false;
}

/* Only all of it or none, so that the segments stay in order and apart. */
static void move_from_alias(Image *image, const Machine *machine)
{
    const guint count = image->segments->len;
    const uint32_t last = count ? image_segment(image, count - 1)->address : 0;

    if (machine_unalias(machine, last) == last || !names_own_peripheral(image, machine)) {
        return;
    }
    for (guint i = 0; i < count; i++) {
        Segment *segment = image_segment(image, i);

        segment->address = machine_unalias(machine, segment->address);
    }
}

/* A dump of flash from a board that lacked its bootloader has erased bytes there. */
static bool holds_start_of_flash(const Image *image, const Machine *machine)
{
    const uint32_t base = machine_memory(machine, MEMORY_FLASH)->base;
    Vectors vectors = {0};

    return image_holds(image, base) &&
           !(vectors_at(image, base, &vectors) && (vectors.stack & vectors.reset) == UINT32_MAX &&
             vectors_find(image, machine));
}

static bool check_start(const Image *image, const Machine *machine, bool is_placed, Vectors vectors,
                        GError **error)
{
    g_autofree char *hint = fit_origin_hint(machine, vectors.reset);

    return machine_memory_at(machine, vectors.reset, 1) == machine_memory(machine, MEMORY_FLASH) ||
           (image_holds(image, machine_unalias(machine, vectors.reset)) &&
            (is_placed || names_own_peripheral(image, machine))) ||
           bad_input(error, ": its reset handler at 0x%08x is outside %s's flash%s",
                     vectors.reset - 1, machine->name, hint);
}

static bool starts_with_table(const Image *image, const Machine *machine, Vectors *vectors)
{
    return vectors_at(image, machine_memory(machine, MEMORY_FLASH)->base, vectors) &&
           vectors_stack_is_plausible(vectors->stack) && vectors->reset & 1;
}

static bool check_raw(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                      GError **error)
{
    Vectors vectors;

    if (!holds_start_of_flash(image, machine)) {
        return true;
    }
    return starts_with_table(image, machine, &vectors)
               ? check_start(image, machine, is_placed, vectors, error)
               : fit_refuse_raw(file, "starts with no vector table", error);
}

/* One wrong vector is a mistake in the firmware, which should be seen to fail. */
static bool check_cpu(const Image *image, const Machine *machine, GError **error)
{
    const uint32_t first = image_segment(image, 0)->address;
    const char *kind = NULL;
    Vectors vectors;

    if (machine_unalias(machine, first) != machine_memory(machine, MEMORY_FLASH)->base ||
        !vectors_at(image, first, &vectors) || (vectors.stack & vectors.reset) == UINT32_MAX ||
        vectors_stack_is_plausible(vectors.stack) || image_holds(image, vectors.reset)) {
        return true;
    }
    kind = fit_guess_kind(image);
    return bad_input(error, ": it starts with no vector table, and seems to be %s",
                     kind ? kind : "firmware for another kind of CPU");
}

static bool starts(const Image *image, const Machine *machine)
{
    Vectors vectors;

    return image->application || (starts_with_table(image, machine, &vectors) &&
                                  check_start(image, machine, false, vectors, NULL));
}

static bool check_stack(const Image *image, const Machine *machine, GError **error)
{
    const uint32_t base = machine_memory(machine, MEMORY_FLASH)->base;
    Vectors vectors;

    if (vectors_at(image, image->application ? image->application : base, &vectors) &&
        vectors_stack_is_plausible(vectors.stack) &&
        !machine_memory_at(machine, vectors.stack - 4, 4)) {
        return bad_input(error,
                         ": its stack at 0x%08x is outside %s's SRAM; it is firmware for a "
                         "chip with more",
                         vectors.stack, machine->name);
    }
    return true;
}

static bool may_be_program(GBytes *raw)
{
    return g_bytes_get_size(raw) >= sizeof(Vectors) &&
           vectors_stack_is_plausible(little_endian_32(g_bytes_get_data(raw, NULL)));
}

static bool fit(Image *image, const Machine *machine, GError **error)
{
    move_from_alias(image, machine);
    if (!fit_in_place(image, machine, error)) {
        return false;
    }
    image->application = holds_start_of_flash(image, machine) ? 0 : vectors_find(image, machine);
    return check_stack(image, machine, error);
}

const ImageRules cortex_m_images = {
    .elf_machine = EM_ARM,
    .fit = fit,
    .check_raw = check_raw,
    .starts = starts,
    .check_elf = check_elf,
    .check_cpu = check_cpu,
    .link_address = vectors_link_address,
    .may_be_program = may_be_program,
    .after_programming = boot_stub_program,
};
