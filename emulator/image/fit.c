#include "emulator/image/fit.h"

#include "emulator/image/signatures.h"
#include "emulator/util/error.h"

#define FORMATS "an ELF, Intel HEX, S-record, UF2 or DFU file"

char *fit_origin_hint(const Machine *machine, uint32_t address)
{
    for (uint32_t index = 0; machine_bundled(index); index++) {
        const Machine *other = machine_bundled(index);
        const MemorySpec *memory = machine_memory_at(other, address, 1);

        if (other->mcu != machine->mcu && memory && memory->kind != MEMORY_SRAM) {
            /* Many chips have their flash at 0. */
            return memory->base ? g_strdup_printf("; it looks like %s firmware", other->name)
                                : g_strdup_printf("; of our boards, %s has %s there", other->name,
                                                  memory->name);
        }
    }
    for (const OtherChip *chip = other_chips; chip->name; chip++) {
        if (address >= chip->start && address < chip->end) {
            return g_strconcat("; it looks like firmware for ", chip->name, NULL);
        }
    }
    return g_strdup("");
}

const char *fit_guess_kind(const Image *image)
{
    const Segment *first = image_segment(image, 0);
    g_autoptr(GBytes) start = g_bytes_new_static(first->bytes->data, first->bytes->len);

    for (uint32_t index = 0; machine_bundled(index); index++) {
        const Machine *other = machine_bundled(index);
        const ImageRules *rules = image_rules(other);

        if (rules->recognise && rules->recognise(image)) {
            return rules->kind;
        }
    }
    return signature_guess(start);
}

bool fit_refuse_raw(GBytes *file, const char *lacks, GError **error)
{
    const char *kind = signature_guess(file);
    g_autofree char *seems = kind ? g_strdup_printf("it seems to be %s: ", kind) : g_strdup("");

    return bad_input(error, ": %snot " FORMATS ", and as a raw image it %s; %s", seems, lacks,
                     signature_is_of_archive(file) ? "unpack it, and give the image inside"
                                                   : "data can be placed with FILE@ADDRESS");
}

bool fit_in_place(Image *image, const Machine *machine, GError **error)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = image_segment(image, i);
        const MemorySpec *memory = machine_memory_at(machine, segment->address, 1);

        if (!memory) {
            g_autofree char *hint = fit_origin_hint(machine, segment->address);

            return bad_input(error, ": segment at 0x%08x is outside %s's memory%s",
                             segment->address, machine->name, hint);
        }
        if (!machine_memory_at(machine, segment->address, segment->bytes->len)) {
            return bad_input(error, ": the %u bytes at 0x%08x run past the end of %s's %s",
                             segment->bytes->len, segment->address, machine->name, memory->name);
        }
    }
    for (guint i = image->segments->len; i-- > 0;) {
        const Segment *segment = image_segment(image, i);

        if (machine_memory_at(machine, segment->address, 1)->kind == MEMORY_SRAM) {
            image->bytes_in_sram += segment->bytes->len;
            g_array_remove_index(image->segments, i);
        }
    }
    return image->segments->len > 0 ||
           bad_input(error, ": all of it is linked for SRAM, and %s boots from flash",
                     machine->name);
}
