#include <libelf.h>
#include <string.h>

#include "emulator/image/fit.h"
#include "emulator/image/formats.h"
#include "emulator/util/error.h"

enum { MAX_LOADED_BYTES = 64 << 20, MAX_PROGRAM_HEADERS = 1024 };

typedef struct {
    Image *image;
    const uint8_t *bytes;
    size_t size;
    Elf *elf;
    const Elf32_Phdr *segments;
    size_t segment_count;
    GPtrArray *sections; /* those that have bytes to load, in the order of the file */
    size_t loaded;
} ElfFile;

bool elf_recognise(GBytes *file)
{
    return bytes_start_with(file, ELFMAG);
}

static bool check_within(const ElfFile *file, uint64_t offset, uint64_t size, GError **error)
{
    return offset + size <= file->size ||
           bad_input(
               error,
               "the ELF file is cut short: it has %zu bytes and needs at least %" G_GUINT64_FORMAT,
               file->size, offset + size);
}

static const char *architecture_name(uint16_t machine)
{
    switch (machine) {
    case EM_386:
    case EM_X86_64:
        return "x86";
    case EM_ARM:
        return "Arm";
    case EM_AARCH64:
        return "64-bit Arm";
    case EM_RISCV:
        return "RISC-V";
    case EM_OPENRISC:
        return "OpenRISC";
    case EM_XTENSA:
        return "Xtensa";
    case EM_AVR:
        return "AVR";
    case EM_MSP430:
        return "MSP430";
    case EM_MIPS:
        return "MIPS";
    case EM_PPC:
        return "PowerPC";
    default:
        return "another architecture";
    }
}

/* The fields that are checked before libelf sees the file, in the host's byte order. */
static Elf32_Ehdr read_header(const ElfFile *file)
{
    Elf32_Ehdr header;

    memcpy(&header, file->bytes, sizeof header);
    if (header.e_ident[EI_DATA] == ELFDATA2MSB) {
        header.e_type = GUINT16_FROM_BE(header.e_type);
        header.e_machine = GUINT16_FROM_BE(header.e_machine);
        header.e_phoff = GUINT32_FROM_BE(header.e_phoff);
        header.e_shoff = GUINT32_FROM_BE(header.e_shoff);
        header.e_phnum = GUINT16_FROM_BE(header.e_phnum);
        header.e_shnum = GUINT16_FROM_BE(header.e_shnum);
    }
    return header;
}

static bool check_architecture(const Elf32_Ehdr *header, const Machine *machine, GError **error)
{
    static const char *const orders[] = {"little-endian", "big-endian"};
    const uint16_t wanted = image_rules(machine)->elf_machine;
    const bool is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
    /* A header that misstates its byte order has its architecture backwards. */
    const uint16_t found =
        header->e_machine == GUINT16_SWAP_LE_BE(wanted) ? wanted : header->e_machine;

    if (is_big_endian != machine->cpu.is_big_endian) {
        return bad_input(error,
                         "it is an ELF file for %s in %s byte order, and %s has a 32-bit %s %s",
                         architecture_name(found), orders[is_big_endian], machine->name,
                         orders[!is_big_endian], architecture_name(wanted));
    }
    return (header->e_machine == wanted && header->e_ident[EI_CLASS] == ELFCLASS32) ||
           bad_input(error, "it is an ELF file for %s, and %s has a 32-bit %s %s",
                     architecture_name(header->e_machine), machine->name, orders[is_big_endian],
                     architecture_name(wanted));
}

static bool check_header(const ElfFile *file, const Machine *machine, GError **error)
{
    Elf32_Ehdr header;

    if (!check_within(file, 0, sizeof header, error)) {
        return false;
    }
    header = read_header(file);
    if (!check_architecture(&header, machine, error)) {
        return false;
    }
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
        return bad_input(error, "it is an ELF file but not a linked program; link it first");
    }
    if ((header.e_phoff | header.e_shoff) % 4) {
        return bad_input(error, "the ELF file is damaged: its tables are not aligned");
    }
    if (header.e_phnum > MAX_PROGRAM_HEADERS) {
        return bad_input(error, "it has more than %d program headers", MAX_PROGRAM_HEADERS);
    }
    return check_within(file, header.e_phoff, header.e_phnum * sizeof(Elf32_Phdr), error) &&
           check_within(file, header.e_shoff, header.e_shnum * sizeof(Elf32_Shdr), error);
}

static int by_offset(const void *a, const void *b)
{
    return compare_numbers((*(const Elf32_Shdr *const *)a)->sh_offset,
                           (*(const Elf32_Shdr *const *)b)->sh_offset);
}

static bool list_sections(ElfFile *file, GError **error)
{
    for (Elf_Scn *next = elf_nextscn(file->elf, NULL); next; next = elf_nextscn(file->elf, next)) {
        Elf32_Shdr *section = elf32_getshdr(next);

        if (!section) {
            return bad_input(error, "the ELF file is damaged: %s", elf_errmsg(-1));
        }
        if (section->sh_type == SHT_NOBITS || section->sh_size == 0) {
            continue;
        }
        if (!check_within(file, section->sh_offset, section->sh_size, error)) {
            return false;
        }
        if (section->sh_flags & SHF_ALLOC) {
            g_ptr_array_add(file->sections, section);
        }
    }
    g_ptr_array_sort(file->sections, by_offset);
    return true;
}

/* `from` and `end` are offsets in the file. */
static bool load(const ElfFile *file, const Elf32_Phdr *segment, uint32_t from, uint32_t end,
                 GError **error)
{
    return from >= end ||
           image_add_bytes(file->image, (uint64_t)segment->p_paddr + from - segment->p_offset,
                           file->bytes + from, end - from, error);
}

static bool load_unless_padding(const ElfFile *file, const Elf32_Phdr *segment, uint32_t from,
                                uint32_t end, GError **error)
{
    return from >= end || memcmp(file->bytes + from, file->bytes + from + 1, end - from - 1) == 0 ||
           load(file, segment, from, end, error);
}

/* GNU ld rounds a segment down to a page. That may take in the file's own headers and the zeros
 * after them, which would land on a bootloader, or outside flash. */
static uint32_t after_headers(const ElfFile *file, uint32_t from, uint32_t end)
{
    const Elf32_Ehdr header = read_header(file);
    const size_t table_end = header.e_phoff + header.e_phnum * sizeof(Elf32_Phdr);
    size_t at = header.e_phoff <= sizeof header ? table_end : sizeof header;

    if (from >= at) {
        return from;
    }
    while (at + 4 <= end && little_endian_32(file->bytes + at) == 0) {
        at += 4;
    }
    return (uint32_t)MIN(at, end);
}

static bool lies_in(const Elf32_Shdr *section, const Elf32_Phdr *segment)
{
    return section->sh_offset - segment->p_offset < segment->p_filesz;
}

/* A segment's bytes go to its physical address. Where it only spans sections that each have their
 * own place, the padding between those is left out, as objcopy leaves it out of a HEX file: another
 * image may belong there. Keil's segments are not like that: they also hold the first values of
 * data whose section has an address in RAM. */
static bool load_segment(ElfFile *file, const Elf32_Phdr *segment, GError **error)
{
    const uint32_t end = segment->p_offset + segment->p_filesz;
    uint32_t first_section = end;
    uint32_t at = 0;
    bool is_whole = !elf_nextscn(file->elf, NULL);

    for (guint i = 0; i < file->sections->len; i++) {
        const Elf32_Shdr *section = file->sections->pdata[i];

        if (lies_in(section, segment)) {
            first_section = MIN(first_section, section->sh_offset);
            is_whole |=
                section->sh_addr - segment->p_vaddr != section->sh_offset - segment->p_offset;
        }
    }
    at = after_headers(file, segment->p_offset, first_section);
    if (is_whole) {
        return load(file, segment, at, end, error);
    }
    for (guint i = 0; i < file->sections->len; i++) {
        const Elf32_Shdr *section = file->sections->pdata[i];
        const uint32_t section_end = MIN(section->sh_offset + section->sh_size, end);

        if (!lies_in(section, segment)) {
            continue;
        }
        if (!load_unless_padding(file, segment, at, section->sh_offset, error) ||
            !load(file, segment, MAX(at, section->sh_offset), section_end, error)) {
            return false;
        }
        at = MAX(at, section_end);
    }
    return load_unless_padding(file, segment, at, end, error);
}

static bool load_segments(ElfFile *file, GError **error)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf32_Phdr *segment = &file->segments[i];

        if (segment->p_type != PT_LOAD || segment->p_filesz == 0) {
            continue;
        }
        file->loaded += segment->p_filesz;
        if (file->loaded > MAX_LOADED_BYTES) {
            return bad_input(error, "it has more than %d MiB to load", MAX_LOADED_BYTES >> 20);
        }
        if (!check_within(file, segment->p_offset, segment->p_filesz, error) ||
            !load_segment(file, segment, error)) {
            return false;
        }
    }
    return true;
}

static bool read_file(ElfFile *file, const Machine *machine, GError **error)
{
    if (!check_header(file, machine, error)) {
        return false;
    }
    file->image->symbols = symbols_new(file->bytes, file->size);
    file->elf = symbols_elf(file->image->symbols);
    file->segments = file->elf ? elf32_getphdr(file->elf) : NULL;
    if (!file->segments || elf_getphdrnum(file->elf, &file->segment_count) != 0) {
        return bad_input(error, "the ELF file is damaged: it has no program headers");
    }
    return list_sections(file, error) && load_segments(file, error);
}

bool elf_read(Image *image, GBytes *bytes, const Machine *machine, GError **error)
{
    const ImageRules *rules = image_rules(machine);
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    ElfFile file = {.image = image, .sections = sections};

    file.bytes = g_bytes_get_data(bytes, &file.size);
    return (read_file(&file, machine, error) &&
            (!rules->check_elf || rules->check_elf(image, bytes, machine, error))) ||
           error_within(error, ": ");
}
