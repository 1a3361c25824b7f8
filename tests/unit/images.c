#include <elf.h>

#include "emulator/image/firmware.h"
#include "tests/support/bare_board.h"

static Image *load(const char *name)
{
    GError *error = NULL;
    Image *image =
        scratch(image_read(name, machine_bundled(0), &error), (GDestroyNotify)image_free);

    assert_string_equal(error ? error->message : "", "");
    return image;
}

static const char *refusal(const char *name)
{
    GError *error = NULL;

    assert_null(image_read(name, machine_bundled(0), &error));
    return message_of(&error);
}

static const char *refusal_of_text(const char *text)
{
    write_file("f", text);
    return refusal("f");
}

static const Segment *segment(const Image *image, guint index)
{
    assert_true(index < image->segments->len);
    return &g_array_index(image->segments, Segment, index);
}

static void assert_is_the_probe(const char *name)
{
    const Image *image = load(name);
    size_t size = 0;
    const char *raw = read_file("probe.bin", &size);

    assert_int_equal(image->segments->len, 1);
    assert_int_equal(segment(image, 0)->address, 0x08000000);
    assert_int_equal(segment(image, 0)->bytes->len, size);
    assert_memory_equal(segment(image, 0)->bytes->data, raw, size);
}

TEST(every_format_gives_the_same_bytes)
{
    assert_is_the_probe("probe.elf");
    assert_is_the_probe("probe-stripped.elf");
    assert_is_the_probe("probe.hex");
    assert_is_the_probe("probe.srec");
    assert_is_the_probe("probe.bin");
    assert_is_the_probe("probe.bin@0x08000000");
}

TEST(records_read_as_people_save_them)
{
    for (const char *const *name = (const char *[]){"probe.hex", "probe.srec", NULL}; *name;
         name++) {
        char *lower = scratch(g_ascii_strdown(read_file(*name, NULL), -1), g_free);
        const char *saved = text_of("\xef\xbb\xbf"
                                    "Build 12\r\n\r\n  %s",
                                    g_strchomp(lower));
        size_t size = 0;
        const char *wide =
            scratch(g_convert(saved, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL), g_free);

        write_file("saved", saved);
        assert_is_the_probe("saved");
        write_bytes("saved", wide, size);
        assert_is_the_probe("saved");
    }
}

TEST(hex_takes_every_record_type_and_option_bytes)
{
    const Image *image = NULL;

    write_file("f", ":020000021000EC\n:0400000300000000F9\n:020000041FFFDC\n:02F8020000FF05\n"
                    ":020000040801F1\n:01001000AB44\n:0400000508000001EE\n:00000001FF\n");
    image = load("f");
    assert_int_equal(segment(image, 0)->address, 0x08010010);
    assert_int_equal(segment(image, 1)->address, 0x1ffff802);
    assert_contains(refusal_of_text(":020000021000EC\n:01001000AB44\n:00000001FF\n"),
                    "0x00010010 is outside");
}

TEST(damaged_records_are_refused_by_line)
{
    assert_contains(refusal_of_text(":020000040800F2\n\n:01001000AB45\n:00000001FF\n"),
                    "f:3: wrong checksum");
    assert_contains(refusal_of_text(":020000040800F2\n:01001000AB44\n"),
                    "f:2: there is no end record");
    assert_contains(refusal_of_text(":020000040800F2\n:04001000AB44"),
                    "f:2: the record is not as long");
    assert_contains(refusal_of_text(":020000040800F2\n:01001000AB44\n:01001000AB44\n:00000001FF"),
                    "twice");
    assert_contains(refusal_of_text("S30608000010AB36\nS5030002FA\n"), "f:2: this record counts 2");
    assert_contains(refusal_of_text("S30608000010AB37\n"), "f:1: wrong checksum");
    assert_contains(refusal_of_text("020000040800F2\n:01001000AB44\n:00000001FF\n"),
                    "f:1: the start of this record is garbled");
    assert_contains(refusal_of_text("?30608000010AB36\nS30608000011AB35\nS70508000001F1\n"),
                    "f:1: the start of this record is garbled");
}

TEST(firmware_for_something_else_is_refused_with_the_reason)
{
    const uint32_t nrf_vectors[] = {0x20040000, 0x000004c1};

    assert_contains(refusal("foreign.elf"),
                    "outside m3's memory; of our boards, nrf52840dk has flash there");
    assert_contains(refusal("probe-m4.elf"), "compiled for a Cortex-M4");
    assert_contains(refusal("probe-large-ram.elf"), "its stack at 0x20018000 is outside");
    assert_contains(refusal("/proc/self/exe"), "it is an ELF file for");
    assert_contains(refusal("probe.bin@0x0807ff00"), "run past the end of m3's flash");
    assert_contains(refusal("probe.elf@0x08000000"), "its own addresses");
    assert_contains(refusal_of_text("int main(void) { return 0; }\n"), "no vector table");
    assert_contains(refusal_of_text(""), "nothing to load");
    assert_contains(refusal("."), "directory");
    write_bytes("f", nrf_vectors, sizeof nrf_vectors);
    assert_contains(refusal("f"), "nrf52840dk");
}

TEST(a_file_for_no_board_is_named_for_what_it_seems_to_be)
{
    static const char *const cases[][2] = {
        {"\xc2\0\x28\0", "a TI COFF file"},   {"MZ\x90\0", "a Windows program"},
        {"\x1f\x8b\x08\0", "a gzip archive"}, {"\x89PNG", "a picture"},
        {"\xe9\x03\x02\x20", "an ESP32"},
    };
    /* At 0x100 is what an OpenRISC would take for a jump. */
    uint8_t bytes[0x1000] = {[0x102] = 0x01, [0x104] = 0x31, 0xc4, 0xf0, 0xff};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_bytes("f", memcpy(bytes, cases[i][0], 4), sizeof bytes);
        assert_null(firmware_machine((const char *[]){"f", NULL}));
        assert_contains(refusal("f"), cases[i][1]);
    }
    assert_contains(refusal_of_text("<!DOCTYPE html>\n"), "a web page");
    assert_contains(refusal_of_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
    assert_contains(refusal_of_text(":080000000C9434000C943E0046\n:00000001FF\n"), "an AVR");
}

TEST(random_bytes_are_firmware_for_no_board)
{
    GRand *random = test_random();
    uint32_t words[1024];

    for (uint32_t round = 0; round < 300; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            words[i] = g_rand_int(random);
        }
        write_bytes("f", words, sizeof words);
        assert_null(firmware_machine((const char *[]){"f", NULL}));
    }
}

TEST(only_an_aligned_constant_marks_code_at_0_as_an_f103s)
{
    uint32_t words[] = {0x20001000, 9, 0xe7fee7fe, 0x00000000, 0x00400108};

    write_bytes("f", words, sizeof words);
    assert_string_equal(firmware_machine((const char *[]){"f", NULL})->name, "nrf52840dk");
    words[4] = GPIOA;
    write_bytes("f", words, sizeof words);
    assert_string_equal(firmware_machine((const char *[]){"f", NULL})->name, "m3");
}

/* One segment, which starts `start` bytes into the file. Code is at 0x100, and data at 0x120. */
typedef struct {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    uint8_t padding[0x100 - sizeof(Elf32_Ehdr) - sizeof(Elf32_Phdr)];
    char code[16], gap[16], data[8];
    Elf32_Shdr sections[3];
} SmallElf;

enum { CODE_ADDRESS = 0x08002000 };

static SmallElf small_elf(uint32_t start, uint32_t data_address)
{
    const uint32_t address = CODE_ADDRESS - (uint32_t)offsetof(SmallElf, code) + start;
    const uint32_t size = (uint32_t)offsetof(SmallElf, sections) - start;

    return (SmallElf){
        {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         ET_EXEC,
         EM_ARM,
         EV_CURRENT,
         .e_phoff = offsetof(SmallElf, segment),
         .e_shoff = offsetof(SmallElf, sections),
         .e_ehsize = sizeof(Elf32_Ehdr),
         sizeof(Elf32_Phdr),
         1,
         sizeof(Elf32_Shdr),
         3},
        {PT_LOAD, start, address, address, size, .p_memsz = size},
        .code = "the code itself",
        .data = "initial",
        .sections = {{0},
                     {0, SHT_PROGBITS, SHF_ALLOC, CODE_ADDRESS, offsetof(SmallElf, code),
                      .sh_size = 16},
                     {0, SHT_PROGBITS, SHF_ALLOC, data_address, offsetof(SmallElf, data),
                      .sh_size = 8}},
    };
}

static void assert_loads_in_one_piece(const SmallElf *elf)
{
    const Image *image = NULL;

    write_bytes("f", elf, sizeof *elf);
    image = load("f");
    assert_int_equal(image->segments->len, 1);
    assert_int_equal(segment(image, 0)->address, CODE_ADDRESS);
    assert_int_equal(segment(image, 0)->bytes->len, 40);
    assert_memory_equal(segment(image, 0)->bytes->data, (const char *)elf + 0x100, 40);
}

TEST(keils_segment_takes_the_first_values_of_data_into_flash)
{
    SmallElf elf = small_elf(0x100, RAM);

    assert_loads_in_one_piece(&elf);
    elf.sections[2].sh_type = SHT_NOBITS;
    assert_loads_in_one_piece(&elf);
}

TEST(headers_and_padding_in_a_segment_stay_out_of_flash)
{
    SmallElf elf = small_elf(0, CODE_ADDRESS + 0x20);
    const Image *image = NULL;

    write_bytes("f", &elf, sizeof elf);
    image = load("f");
    assert_int_equal(image->segments->len, 2);
    assert_int_equal(segment(image, 0)->address, CODE_ADDRESS);
    assert_int_equal(segment(image, 0)->bytes->len, 16);
    assert_int_equal(segment(image, 1)->address, CODE_ADDRESS + 0x20);
    elf.header.e_shoff = elf.header.e_shnum = 0;
    assert_loads_in_one_piece(&elf);
}

TEST(an_elf_file_cut_anywhere_is_refused)
{
    size_t size = 0;
    const char *whole = read_file("probe.elf", &size);

    for (size_t length = SELFMAG; length < size; length += length / 3 + 1) {
        write_bytes("cut.elf", whole, length);
        assert_contains(refusal("cut.elf"), "cut short");
    }
}

TEST(a_damaged_file_loads_or_gets_an_error)
{
    GRand *random = test_random();

    for (uint32_t round = 0; round < 600; round++) {
        size_t size = 0;
        char *bytes = read_file(round % 3 ? "probe.elf" : "probe.srec", &size);
        GError *error = NULL;
        Image *image = NULL;

        for (uint32_t i = 0; i < 4; i++) {
            const size_t near_an_end = g_rand_int(random) % (round % 2 ? 200 : 900);

            bytes[round % 2 ? near_an_end : size - 1 - near_an_end] = (char)g_rand_int(random);
        }
        write_bytes("f", bytes, size);
        image = scratch(image_read("f", machine_bundled(0), &error), (GDestroyNotify)image_free);
        assert_true(image ? image->segments->len > 0 : *message_of(&error) == 'f');
        if (image && image->symbols) {
            g_free(symbols_source_line(image->symbols, 0x08000200));
        }
    }
}

TEST(programming_erases_only_the_pages_that_it_covers)
{
    ImageCache *cache = scratch(image_cache_new(), (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    g_autoptr(GPtrArray) images = NULL;
    GError *error = NULL;
    Memory *flash = NULL;

    power_up_board();
    flash = board_memory(board, machine_memory(board->machine, MEMORY_FLASH));
    memset(memory_bytes(flash), 0, flash->spec->size);
    write_file("four", "abcd");
    assert_null(firmware_read(cache, (const char *[]){"four@0x08000800", "four@0x08000803", NULL},
                              machine_bundled(0), &error));
    assert_contains(message_of(&error), "overlap at 0x08000803");
    images = firmware_read(cache, (const char *[]){"four@0x08000800", "four@0x08000808", NULL},
                           machine_bundled(0), NULL);
    firmware_program(board, images, loaded);
    assert_memory_equal(memory_bytes(flash) + 0x7ff,
                        "\0abcd\xff\xff\xff\xff"
                        "abcd\xff",
                        14);
    assert_memory_equal(memory_bytes(flash) + 0xfff, "\xff\0", 2);
}
