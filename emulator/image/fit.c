#include "emulator/image/fit.h"

#include <string.h>

#include "emulator/image/file_kind.h"
#include "emulator/image/formats.h"
#include "emulator/image/or1k_start.h"
#include "emulator/image/vectors.h"
#include "emulator/util/error.h"

#define FORMATS "an ELF, Intel HEX, S-record, UF2 or DFU file"

/* Whose firmware it may be, as the end of a message. */
static char *origin_hint(const Machine *machine, uint32_t address)
{
    static const struct {
        uint32_t start, end;
        const char *chip;
    } others[] = {
        {0x08080000, 0x08200000, "a larger STM32"},
        {0x10000000, 0x10001000, "an RP2040 or a PSoC"},
        {0x60000000, 0x60800000, "an i.MX RT"},
    };

    for (const Machine *const *other = machines; *other; other++) {
        const MemorySpec *memory = machine_memory_at(*other, address, 1);

        if (*other != machine && memory && memory->kind != MEMORY_SRAM) {
            /* Many chips have their flash at 0. */
            return memory->base ? g_strdup_printf("; it looks like %s firmware", (*other)->name)
                                : g_strdup_printf("; of our boards, %s has %s there",
                                                  (*other)->name, memory->name);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (address >= others[i].start && address < others[i].end) {
            return g_strconcat("; it looks like firmware for ", others[i].chip, NULL);
        }
    }
    return g_strdup("");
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
 * The nRF's peripherals all start on a 4 KiB boundary, so the address of one that does not tells.
 */
static bool names_own_peripheral(const Image *image, const Machine *machine)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = &g_array_index(image->segments, Segment, i);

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
    const uint32_t last = count ? g_array_index(image->segments, Segment, count - 1).address : 0;

    if (machine_unalias(machine, last) == last || !names_own_peripheral(image, machine)) {
        return;
    }
    for (guint i = 0; i < count; i++) {
        Segment *segment = &g_array_index(image->segments, Segment, i);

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

static bool refuse_raw(GBytes *file, const char *lacks, GError **error)
{
    const char *kind = file_kind_guess(file);
    g_autofree char *seems = kind ? g_strdup_printf("it seems to be %s: ", kind) : g_strdup("");

    return bad_input(error, ": %snot " FORMATS ", and as a raw image it %s; %s", seems, lacks,
                     kind && strstr(kind, "archive") ? "unpack it, and give the image inside"
                                                     : "data can be placed with FILE@ADDRESS");
}

static bool check_start(const Image *image, const Machine *machine, bool is_placed, Vectors vectors,
                        GError **error)
{
    g_autofree char *hint = origin_hint(machine, vectors.reset);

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

bool fit_check_raw(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                   GError **error)
{
    Vectors vectors;

    if (!holds_start_of_flash(image, machine)) {
        return true;
    }
    if (machine->cpu.model == CPU_OR1200) {
        return (!file_kind(file) && starts_like_or1k(image, is_placed)) ||
               refuse_raw(file, "has no OpenRISC start-up code at 0x100", error);
    }
    return starts_with_table(image, machine, &vectors)
               ? check_start(image, machine, is_placed, vectors, error)
               : refuse_raw(file, "starts with no vector table", error);
}

/* One wrong vector is a mistake in the firmware, which should be seen to fail. */
bool fit_check_cpu(const Image *image, const Machine *machine, GError **error)
{
    const Segment *first = &g_array_index(image->segments, Segment, 0);
    g_autoptr(GBytes) start = g_bytes_new_static(first->bytes->data, first->bytes->len);
    const char *kind = NULL;
    Vectors vectors;

    if (machine->cpu.model == CPU_OR1200 ||
        machine_unalias(machine, first->address) != machine_memory(machine, MEMORY_FLASH)->base ||
        !vectors_at(image, first->address, &vectors) ||
        (vectors.stack & vectors.reset) == UINT32_MAX ||
        vectors_stack_is_plausible(vectors.stack) || image_holds(image, vectors.reset)) {
        return true;
    }
    kind = starts_like_or1k(image, false) ? "firmware for an OpenRISC" : file_kind_guess(start);
    return bad_input(error, ": it starts with no vector table, and seems to be %s",
                     kind ? kind : "firmware for another kind of CPU");
}

bool fit_starts(const Image *image, const Machine *machine)
{
    Vectors vectors;

    if (machine->cpu.model == CPU_OR1200) {
        /* An ELF file has said which CPU it is for. */
        return image->symbols || starts_like_or1k(image, false);
    }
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

/* An image that starts where flash does is one to be copied, like one that is linked for SRAM. */
static bool fit_for_copy(Image *image, const Machine *machine, GError **error)
{
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    const uint32_t reserved = sram->size + sram->size / 8;
    const bool starts_flash =
        g_array_index(image->segments, Segment, 0).address - flash->base <= OR1K_RESET_VECTOR;

    for (guint i = 0; i < image->segments->len; i++) {
        Segment *segment = &g_array_index(image->segments, Segment, i);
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

bool fit_check(Image *image, const Machine *machine, GError **error)
{
    if (machine->boots_from_copy) {
        return fit_for_copy(image, machine, error);
    }
    move_from_alias(image, machine);
    for (guint i = 0; i < image->segments->len;) {
        const Segment *segment = &g_array_index(image->segments, Segment, i);
        const MemorySpec *memory = machine_memory_at(machine, segment->address, 1);

        if (!memory) {
            g_autofree char *hint = origin_hint(machine, segment->address);

            return bad_input(error, ": segment at 0x%08x is outside %s's memory%s",
                             segment->address, machine->name, hint);
        }
        if (!machine_memory_at(machine, segment->address, segment->bytes->len)) {
            return bad_input(error, ": the %u bytes at 0x%08x run past the end of %s's %s",
                             segment->bytes->len, segment->address, machine->name, memory->name);
        }
        if (memory->kind == MEMORY_SRAM) {
            image->bytes_in_sram += segment->bytes->len;
            g_array_remove_index(image->segments, i);
        } else {
            i++;
        }
    }
    if (image->segments->len == 0) {
        return bad_input(error, ": all of it is linked for SRAM, and %s boots from flash",
                         machine->name);
    }
    image->application = holds_start_of_flash(image, machine) ? 0 : vectors_find(image, machine);
    return check_stack(image, machine, error);
}
