#include "emulator/image/fit.h"

#include <string.h>

#include "emulator/core/error.h"

/* Where the Cortex-M's memory map puts on-chip SRAM, on any chip. */
#define ANY_SRAM_END UINT32_C(0x20100000)

enum { OR1K_RESET_VECTOR = 0x100 };

static const char *origin_hint(uint32_t address)
{
    static const struct {
        uint32_t start, end;
        const char *hint;
    } origins[] = {
        {0x00000000, 0x00100000, "; of our boards, nrf52840dk has flash there"},
        {0x08000000, 0x08080000, "; it looks like m3 firmware"},
        {0x08080000, 0x08200000, "; it looks like firmware for a larger STM32"},
        {0x10001000, 0x10002000, "; it looks like nrf52840dk firmware"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        if (address >= origins[i].start && address < origins[i].end) {
            return origins[i].hint;
        }
    }
    return "";
}

/* The initial stack pointer and the reset handler, if the image has them. */
static bool read_vectors(const Image *image, const Machine *machine, uint32_t vectors[2])
{
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = &g_array_index(image->segments, Segment, i);

        if (segment->address == machine_memory(machine, MEMORY_FLASH)->base &&
            segment->bytes->len >= 8) {
            memcpy(vectors, segment->bytes->data, 8);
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
        const GByteArray *bytes = g_array_index(image->segments, Segment, i).bytes;

        for (const DeviceSpec *dev = machine->devices;
             dev < machine->devices + machine->device_count; dev++) {
            if (dev->base < CPU_PRIVATE_BUS && dev->base & 0x800 &&
                memmem(bytes->data, bytes->len, &dev->base, sizeof dev->base)) {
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

/* OpenRISC starts with an instruction, and any start-up code with one of a few. */
static bool starts_like_or1k(const Image *image)
{
    static const uint8_t opcodes[] = {0x00, 0x01, 0x05, 0x06, 0x27, 0x29,
                                      0x2a, 0x2b, 0x2d, 0x30, 0x38};
    const Segment *first = &g_array_index(image->segments, Segment, 0);
    const uint16_t offset = (uint16_t)(OR1K_RESET_VECTOR - first->address);
    uint32_t word = 0;

    if (first->bytes->len >= offset + sizeof word) {
        memcpy(&word, first->bytes->data + offset, sizeof word);
    }
    return word && memchr(opcodes, (int)(GUINT32_FROM_BE(word) >> 26), sizeof opcodes);
}

bool fit_check_raw(const Image *image, const Machine *machine, bool is_placed, GError **error)
{
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    uint32_t vectors[2] = {0};

    if (!image_holds(image, flash->base)) {
        return true;
    }
    if (machine->cpu.model == CPU_OR1200) {
        return starts_like_or1k(image) ||
               bad_input(error,
                         ": not an ELF, Intel HEX or S-record file, and as a raw image it has no "
                         "OpenRISC start-up code at 0x100; place other data with FILE@ADDRESS");
    }
    if (!read_vectors(image, machine, vectors) || !(vectors[1] & 1) ||
        vectors[0] <= machine_memory(machine, MEMORY_SRAM)->base || vectors[0] > ANY_SRAM_END) {
        return bad_input(error, ": not an ELF, Intel HEX or S-record file, and as a raw image it "
                                "starts with no vector table; place other data with FILE@ADDRESS");
    }
    if (machine_memory_at(machine, vectors[1], 1) != flash &&
        !(image_holds(image, machine_unalias(machine, vectors[1])) &&
          (is_placed || names_own_peripheral(image, machine)))) {
        return bad_input(error, ": its reset handler at 0x%08x is outside %s's flash%s",
                         vectors[1] - 1, machine->name, origin_hint(vectors[1]));
    }
    return true;
}

bool fit_starts(const Image *image, const Machine *machine)
{
    return machine->cpu.model == CPU_OR1200
               ? starts_like_or1k(image)
               : image_holds(image, machine_memory(machine, MEMORY_FLASH)->base) &&
                     fit_check_raw(image, machine, false, NULL);
}

static bool check_stack(const Image *image, const Machine *machine, GError **error)
{
    uint32_t vectors[2] = {0};

    if (read_vectors(image, machine, vectors) &&
        vectors[0] > machine_memory(machine, MEMORY_SRAM)->base && vectors[0] <= ANY_SRAM_END &&
        !machine_memory_at(machine, vectors[0] - 4, 4)) {
        return bad_input(error,
                         ": its stack at 0x%08x is outside %s's SRAM; it is firmware for a "
                         "chip with more",
                         vectors[0], machine->name);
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
            return bad_input(error, ": segment at 0x%08x is outside %s's memory%s",
                             segment->address, machine->name, origin_hint(segment->address));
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
    return check_stack(image, machine, error);
}
