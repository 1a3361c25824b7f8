#include "emulator/image/dump.h"
#include "emulator/image/dump_names.h"
#include "tests/support/cells.h"

enum { SMALL = 512 };

static const uint8_t *cells(uint64_t readout)
{
    return power_up(chip(1, 1024), readout, 25);
}

/* How a tool lists memory. `address` and `number` are for printf. */
typedef struct {
    const char *banner, *address, *number;
    uint32_t number_bytes, row_bytes;
    enum { LITTLE, BIG } order;
    uint32_t base;
    const char *before_text, *after_text; /* NULL: there is no column of characters */
} Listing;

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static char *listed(const Listing *how, const uint8_t *bytes)
{
    GString *text = g_string_new(how->banner);

    for (uint32_t row = 0; row < SMALL; row += how->row_bytes) {
        const uint32_t end = MIN(SMALL, row + how->row_bytes);

        g_string_append_printf(text, how->address, how->base + row);
        for (uint32_t at = row; at < end; at += how->number_bytes) {
            uint32_t number = 0;

            for (uint32_t i = 0; i < how->number_bytes; i++) {
                number =
                    number << 8 | bytes[at + (how->order == BIG ? i : how->number_bytes - 1 - i)];
            }
            g_string_append_printf(text, how->number, number);
        }
        if (how->before_text) {
            g_string_append(text, how->before_text);
            for (uint32_t at = row; at < end; at++) {
                g_string_append_c(text, g_ascii_isprint(bytes[at]) ? (char)bytes[at] : '.');
            }
            g_string_append(text, how->after_text);
        }
        g_string_append_c(text, '\n');
    }
    return scratch(g_string_free(text, FALSE), g_free);
}

static const Listing words = {"main(): This is RIOT!\nCPUID;0x32ffdc053348323630800343\nmemory\n",
                              "", "%08x", 4, .row_bytes = 4};
static const Listing logged = {
    "\x1b[1mSRAM dump, 2024-05-01\x1b[0m\n", "0x%08X:", " 0x%08X", 4, 4, .base = 0x20000000};

static const Dump *read_dump(void)
{
    g_autoptr(GError) error = NULL;
    Dump *dump = dump_read("d", &error);

    if (!dump) {
        fail_msg("%s", error->message);
    }
    return scratch(dump, (GDestroyNotify)dump_free);
}

static const Dump *dump_of(const char *text)
{
    write_file("d", text);
    return read_dump();
}

static void check_readouts(const Dump *dump, guint count)
{
    assert_null(dump->why_not);
    assert_int_equal(dump->readouts->len, count);
    for (guint i = 0; i < count; i++) {
        assert_int_equal(g_bytes_get_size(dump->readouts->pdata[i]), SMALL);
        assert_memory_equal(g_bytes_get_data(dump->readouts->pdata[i], NULL), cells(i + 1), SMALL);
    }
}

static char *replaced(const char *text, const char *old, const char *new)
{
    GString *changed = g_string_new(text);

    g_string_replace(changed, old, new, 0);
    return scratch(g_string_free(changed, FALSE), g_free);
}

TEST(each_tools_listing_gives_the_same_bytes_however_it_was_saved)
{
    const Listing listings[] = {
        words,
        logged,
        {"", "", "0x%08x, ", 4, .row_bytes = 32},
        {"", "", "%X ", 1, .row_bytes = 16}, /* an Arduino's print */
        {"", "%04X:", " %2X", 1, .row_bytes = 16},
        {"", "", "%08X ", 1, .row_bytes = 8},
        {"", "0x%x:", " 0x%08x", 1, 1, .base = 0x20000000},
        {"", "Address: 0x%08X, ", "Value: 0x%08X", 4, 4, .base = 0x20000000},
        {"2024\n", "", "%02x", 1, .row_bytes = 30}, /* xxd -p */
        {"", "[12:00:01.250] ", "%08x", 4, .row_bytes = 4},
        {"", "2024-05-01 12:00:01,250 # %08x: ", "%x", 4, 4, .base = 0x20000000},
        {"", "1714564801.250;m3-12;", "%08x", 4, .row_bytes = 4},
        {"", "Address 0x%08x ->", " 0x%08x", 4, 4, .base = 0x20000000},
        {"", "\"0x%08x\",", "\"0x%08x\"", 4, 4, .base = 0x20000000},
        {"Address,Value\n", "%08x,", "%08x", 4, 4, .base = 0x20000000},
        {"", "%08x:", " %04x", 2, 16, BIG, 0, "  ", .after_text = ""},    /* xxd */
        {"", "%08x:", " %08x", 4, 16, BIG, 0, "  ", .after_text = ""},    /* xxd -g4 */
        {"", "%08x:", " %08x", 4, 16, LITTLE, 0, "  ", .after_text = ""}, /* xxd -e */
        {"", "%08x ", " %02x", 1, 16, BIG, 0, "  |", .after_text = "|"},  /* hexdump -C */
        {"", "%07o", " %04x", 2, .row_bytes = 16},                        /* od -x */
        {"(gdb) x/128xw 0x20000000\n", "0x%x <buf<int>+4>:", "\t0x%08x", 4, 16, .base = 0x20000000},
        {"> mdw 0x20000000 128\n", "0x%08x:", " %08x", 4, 32, .base = 0x20000000},
        {"J-Link>mem32 20000000,80\n", "%08X =", " %08X", 4, 16, .base = 0x20000000},
        {"", "0x%08X:", " %08X", 4, 16, LITTLE, 0x20000000, "   |", "|"}, /* nrfjprog */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        const char *text = listed(&listings[i], cells(1));
        size_t size = 0;
        g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);

        check_readouts(dump_of(text), 1);
        assert_int_equal(dump_of(text)->address, listings[i].base);
        check_readouts(dump_of(text_of("\xef\xbb\xbf"
                                       "Board 7\r\n%sDone.",
                                       replaced(text, "\n", " \r\n\r\n"))),
                       1);
        write_bytes("d", wide, size);
        check_readouts(read_dump(), 1);
    }
}

static void check_bytes(const Dump *dump, const void *bytes, size_t size)
{
    assert_null(dump->why_not);
    assert_int_equal(g_bytes_get_size(dump->readouts->pdata[0]), size);
    assert_memory_equal(g_bytes_get_data(dump->readouts->pdata[0], NULL), bytes, size);
}

static const char *refusal_of(const char *text)
{
    GError *error = NULL;

    write_file("d", text);
    assert_null(dump_read("d", &error));
    return message_of(&error);
}

TEST(a_missing_leading_zero_is_restored_wherever_it_is_and_however_rare)
{
    static const uint32_t zeros[][2] = {{0, 1}, {0, 32}, {19, 1}, {SMALL - 4, 4}, {40, 440}};
    static const Listing unpadded[] = {{"", "", "%X", 1, .row_bytes = 1},
                                       {"", "", "%X", 4, .row_bytes = 4},
                                       {"", "%X:", " %X", 4, .row_bytes = 16}};
    uint8_t bytes[SMALL];

    for (size_t i = 0; i < G_N_ELEMENTS(zeros); i++) {
        memcpy(bytes, cells(1), SMALL);
        for (size_t at = 0; at < SMALL; at++) {
            bytes[at] = at - zeros[i][0] < zeros[i][1] ? 0 : bytes[at] | 0x10;
        }
        for (size_t j = 0; j < G_N_ELEMENTS(unpadded); j++) {
            check_bytes(dump_of(listed(&unpadded[j], bytes)), bytes, SMALL);
        }
    }
}

TEST(bytes_printed_as_signed_chars_or_as_unpadded_bits_are_bytes)
{
    const uint8_t *bytes = cells(1);
    g_autoptr(GString) chars = g_string_new(NULL);
    g_autoptr(GString) bits = g_string_new(NULL);

    for (size_t i = 0; i < SMALL; i++) {
        g_string_append_printf(chars, "%02X\n", (uint32_t)(int8_t)bytes[i]);
        for (guint bit = g_bit_storage(bytes[i]); bit-- > 0;) {
            g_string_append_c(bits, bytes[i] >> bit & 1 ? '1' : '0');
        }
        g_string_append_c(bits, '\n');
    }
    check_readouts(dump_of(chars->str), 1);
    check_readouts(dump_of(bits->str), 1);
}

/* As after a short cut of RAM that was cleared. */
TEST(a_few_ones_among_zeros_are_neither_bits_nor_decimal)
{
    static const Listing listings[] = {{"", "%08X:", " %08X", 4, 32, .base = 0x20002000},
                                       {"", "", "%08x", 4, .row_bytes = 4},
                                       {"", "", "%02x ", 1, .row_bytes = 16}};
    uint8_t bytes[SMALL] = {0x10};

    for (uint32_t ones = 1; ones < SMALL; ones++) {
        for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
            check_bytes(dump_of(listed(&listings[i], bytes)), bytes, SMALL);
        }
        bytes[g_rand_int(test_random()) % SMALL] |= (uint8_t)(1 << g_rand_int(test_random()) % 8);
    }
}

/* A word from each of the first `count` addresses. */
static const char *with_stride(const char *format, int32_t stride, uint32_t count)
{
    const uint8_t *bytes = cells(1);
    g_autoptr(GString) text = g_string_new(NULL);

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t at = (stride < 0 ? SMALL : 0) + i * (uint32_t)stride;
        uint32_t word = 0;

        memcpy(&word, bytes + at, sizeof word);
        g_string_append_printf(text, format, 0x20000000 + at, word);
    }
    return text_of("%s", text->str);
}

TEST(addresses_with_a_stride_give_the_listed_cells_and_are_never_taken_for_cells)
{
    static const char *const formats[] = {"0x%08X: 0x%08X\n", "%08x %08x\n", "%X,%X\n",
                                          "%u %08x\n"};
    const uint8_t *bytes = cells(1);
    uint8_t sampled[64][4];
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(sampled); i++) {
        memcpy(sampled[i], bytes + 16 * i, 4);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const Dump *dump = dump_of(with_stride(formats[i], 16, 64));

        check_bytes(dump, sampled, sizeof sampled);
        assert_int_equal(dump->address, 0x20000000);
        assert_int_equal(dump->stride, 16);
        assert_int_equal(dump->sampled, 4);
        assert_null(dump_read_whole("d", sizeof sampled, &error));
        assert_contains(message_of(&error), "4 bytes in each 16");
        assert_contains(refusal_of(with_stride(formats[i], 1, 64)), "its words overlap");
        assert_contains(refusal_of(with_stride(formats[i], 2, 64)), "d:2: this address does not");
        assert_contains(refusal_of(with_stride(formats[i], -4, 64)), "d:2: this address does not");
    }
    assert_contains(refusal_of(with_stride("%2$08x,%1$08x\n", 4, 64)), "counts like an address");
    assert_contains(refusal_of(replaced(with_stride(formats[1], 16, 64), "20000100 ", "# ")),
                    "d:18: this address does not follow from line 16");
}

static const char *names_of(const char *paths)
{
    g_auto(GStrv) list = g_strsplit(paths, " ", 0);
    g_auto(GStrv) names = dump_device_names((const char *const *)list);

    return scratch(g_strjoinv(", ", names), g_free);
}

TEST(a_devices_name_says_which_chip_it_is_and_no_more_of_its_path)
{
    assert_string_equal(names_of("/data/a /data/b/ /other/c"), "a, b, c");
    assert_string_equal(names_of("/d/a/25C /d/b/25C"), "a/25C, b/25C");
    assert_string_equal(names_of("/d/a/25C /d/b/N15 /d/c/-40C"), "a/25C, b/N15, c/-40C");
    assert_string_equal(names_of("/d/a/hot /d/a/cold /d/b/hot"), "a/hot, a/cold, b/hot");
    assert_string_equal(names_of("/d/a/25C/1 /d/b/25C/1"), "a/25C/1, b/25C/1");
    assert_string_equal(names_of("/d/a /d/./a /"), "a, a (2), /");
}

static char *as_bits(const uint8_t *bytes, const char *between, uint32_t row_bits)
{
    GString *text = g_string_new(NULL);

    for (uint32_t i = 0; i < 8 * SMALL; i++) {
        g_string_append_printf(text, "%u%s", cell(bytes, i ^ 7),
                               (i + 1) % row_bits ? between : "\n");
    }
    return scratch(g_string_free(text, FALSE), g_free);
}

TEST(bits_are_read_highest_first_in_rows_of_any_length)
{
    check_readouts(dump_of(as_bits(cells(1), "", 8 * SMALL)), 1);
    check_readouts(dump_of(as_bits(cells(1), "", 8)), 1);
    check_readouts(dump_of(as_bits(cells(1), "", 1)), 1);
    check_readouts(dump_of(as_bits(cells(1), ", ", 100)), 1);
}

TEST(a_log_may_hold_several_readouts)
{
    check_readouts(dump_of(text_of("%s\n%s", listed(&words, cells(1)), listed(&words, cells(2)))),
                   2);
    check_readouts(dump_of(text_of("%s%s", listed(&logged, cells(1)), listed(&logged, cells(2)))),
                   2);
}

static const Listing plain_bytes = {"", "", "%02x ", 1, .row_bytes = 16};

TEST(readouts_with_only_a_comment_or_a_line_end_between_them_are_told_apart)
{
    const char *first = listed(&plain_bytes, cells(1));
    const char *second = listed(&plain_bytes, cells(2));
    const char *log = text_of("# boot 1\n%s# boot 2\n%s", first, second);

    check_readouts(dump_of(log), 2);
    check_readouts(dump_of(replaced(log, "\n", "\n\n")), 2);
    check_readouts(dump_of(text_of("%s\n%s", first, second)), 2);
    check_readouts(
        dump_of(text_of("%s\n%s\n", replaced(first, "\n", ""), replaced(second, "\n", ""))), 2);
    check_readouts(dump_of(text_of("%.*s# bank 2\n%s", 16 * 49, first, first + (size_t)16 * 49)),
                   1);
    assert_contains(refusal_of(text_of("%s# boot 3\n%.*s", log, 16 * 49, first)),
                    "readouts of 512 bytes, and one is cut short");
}

TEST(a_log_is_text_and_cleared_ram_is_raw_however_many_nuls_they_have)
{
    const char *log = listed(&plain_bytes, cells(1));
    char padded[8192] = "A string in RAM that is otherwise cleared";

    write_bytes("d", padded, sizeof padded);
    check_bytes(read_dump(), padded, sizeof padded);
    g_strlcpy(padded, log, sizeof padded);
    write_bytes("d", padded, sizeof padded);
    check_readouts(read_dump(), 1);
}

TEST(a_star_repeats_the_row_before_it)
{
    const Dump *dump = dump_of("0000000 a1b2 0000 0000 0000 0000 0000 0000 0000\n"
                               "0000010 0000 0000 0000 0000 0000 0000 0000 ffee\n*\n"
                               "0000040 0000 0000 0000 0000 0000 0000 0000 00cd\n"
                               "0000050 0000 0000 0000 0000 0000 0000 0000 00ab\n*\n0000080\n");
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(dump->readouts->pdata[0], &size);

    assert_int_equal(size, 0x80);
    assert_int_equal(bytes[0x3f], 0xff);
    assert_int_equal(bytes[0x7e], 0xab);
}

static void write_npy(const char *type, const char *order, const char *shape, const void *data,
                      size_t size)
{
    const char *header =
        text_of("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type, order, shape);
    g_autoptr(GByteArray) file = g_byte_array_new();

    g_byte_array_append(file, (const uint8_t *)"\x93NUMPY\1\0", 8);
    g_byte_array_append(file, (const uint8_t[]){(uint8_t)strlen(header), 0}, 2);
    g_byte_array_append(file, (const uint8_t *)header, (guint)strlen(header));
    g_byte_array_append(file, data, (guint)size);
    write_bytes("d", file->data, file->len);
}

TEST(numpy_arrays_of_bits_bytes_and_words_are_read_by_what_they_hold)
{
    const uint8_t *bytes = cells(1);
    const uint8_t *second = cells(2);
    uint8_t two[2][SMALL];
    uint8_t by_column[SMALL][2];
    double bits[8 * SMALL];
    int64_t wide[SMALL];
    uint8_t swapped[SMALL];
    GError *error = NULL;

    for (uint32_t i = 0; i < 8 * SMALL; i++) {
        bits[i] = cell(bytes, i ^ 7);
        wide[i / 8] = two[0][i / 8] = by_column[i / 8][0] = swapped[i / 8 ^ 3] = bytes[i / 8];
        two[1][i / 8] = by_column[i / 8][1] = second[i / 8];
    }
    write_npy("|u1", "False", "4, 128", bytes, SMALL);
    check_readouts(read_dump(), 1);
    write_npy("<f8", "False", "4096,", bits, sizeof bits);
    check_readouts(read_dump(), 1);
    write_npy("<i8", "False", "512,", wide, sizeof wide);
    check_readouts(read_dump(), 1);
    for (uint32_t i = 0; i < SMALL; i++) {
        wide[i] -= wide[i] > INT8_MAX ? 256 : 0;
    }
    write_npy("<i8", "False", "512,", wide, sizeof wide);
    check_readouts(read_dump(), 1);
    write_npy("|i1", "False", "4,", "\1\xff\xff\1", 4);
    assert_null(dump_read("d", &error));
    assert_contains(message_of(&error), "only -1 and 1");
    write_npy(">u4", "False", "128,", swapped, SMALL);
    check_readouts(read_dump(), 1);
    write_npy("|u1", "False", "2, 512", two, sizeof two);
    check_readouts(read_dump(), 2);
    write_npy("|u1", "True", "2, 512", by_column, sizeof by_column);
    check_readouts(read_dump(), 2);
    write_npy("|u1", "False", "512,", bytes, SMALL - 1);
    assert_null(dump_read("d", &error));
    assert_contains(message_of(&error), "d: its shape needs 512 bytes, but 511 follow");
}

TEST(a_cut_or_garbled_dump_is_refused_at_its_line)
{
    const char *plain = listed(&words, cells(1));
    const char *addressed = listed(&logged, cells(1));
    const char *const cases[][2] = {
        {text_of("%.*s", (int)strlen(plain) - 4, plain), "d:131: this line is cut short"},
        {text_of("%.*s", (int)strlen(addressed) - 4, addressed), "d:129: this line is cut short"},
        {text_of("%s%.*s", plain, (int)strlen(plain) - 18, plain),
         "d:135: the readout from here to line 260 has 504 bytes"},
        {text_of("%.*s?%s", 200, plain, plain + 201), "one is cut short, or a line is garbled"},
        {replaced(addressed, "0x20000100:", "lost"),
         "d:67: this address does not follow from line 65"},
        {text_of("%s1", as_bits(cells(1), "", 64)), "in the middle of a byte"},
        {":020000042000DA\n:10000000ECFB2C7DD48576E9DC8EC561027120D9AC\n",
         "there is no end record"},
        {replaced(plain, "memory\n", "memory\n0\n0\n"), "d:5: this line is cut short"},
        {replaced(addressed, "0x20000000: 0x", "0x20000000: ?x"), "d:2: this line is cut short"},
        {text_of("a1 b2 c3 d4 ?5 f6\n%s",
                 listed(&(Listing){"", "", "%02x ", 1, .row_bytes = 16}, cells(1))),
         "d:1: this line is cut short"},
        {text_of("SRAM: %s", listed(&plain_bytes, cells(1))), "d:1: the numbers after this text"},
        {replaced(plain, "memory\n", "ram[] = {"), "d:3: the numbers after this text"},
        {text_of("Data %s", listed(&(Listing){"", "", "%02x", 1, .row_bytes = 32}, cells(1))),
         "d:1: the numbers after this text"},
        {text_of("%s*\n", listed(&plain_bytes, cells(1))), "d:33: with no addresses, *"},
        {"\x80\x81\x01", "it has 3 bytes"},
    };
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("d", cases[i][0]);
        assert_null(dump_read("d", &error));
        assert_contains(message_of(&error), cases[i][1]);
    }
}

TEST(other_files_are_not_taken_for_dumps)
{
    static const char *const strays[] = {
        "Board 7, dead beef cafe.\nMeasured on 2024-05-01 at 12:00: 15 readouts.\n",
        "time,temp\n1714564801,25\n1714564802,26\n1714564803,25\n1714564804,24\n1714564805,24\n",
        "5c395ac617b65694414abb459a7b421f54dae25ff3f43d7974ecfa5faf0ce902  0001.bin\n",
        "#!/bin/sh\nopenocd -c 'dump_image 1.bin 0x20000000 0x10000'\n",
        "\xe6\xb5\x8b\xe9\x87\x8f\xe8\xae\xb0\xe5\xbd\x95\xe6\xb5\x8b\xe9\x87\x8f\xe8\xae\xb0\n",
        "\x89PNG\r\n\x1a\n\xff\xfe\xfd\xfc\xfb\xfa\xf9\xf8\xf7\xf6\xf5",
        "MATLAB 5.0 MAT-file\xff\xfe\xfd\xfc\xfb\xfa\xf9\xf8\xf7\xf6\xf5",
        "",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(strays); i++) {
        assert_non_null(dump_of(strays[i])->why_not);
    }
}

TEST(cells_that_start_like_text_are_still_raw)
{
    static const char *const starts[] = {"\xff\xfe", "\xef\xbb\xbf", ":10000000EC", "S00300",
                                         "A string in .data\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        uint8_t *bytes = power_up(chip(1, 1024), 1, 25);

        write_bytes("d", memcpy(bytes, starts[i], strlen(starts[i])), SMALL);
        assert_memory_equal(g_bytes_get_data(read_dump()->readouts->pdata[0], NULL), bytes, SMALL);
    }
}

/* The sanitizers are the other half of this. */
TEST(a_damaged_listing_gives_an_error_or_readouts_of_one_size)
{
    GRand *random = test_random();
    const Listing xxd = {"", "%08x:", " %04x", 2, 16, BIG, 0, "  ", .after_text = ""};
    const char *const texts[] = {listed(&words, cells(1)), listed(&logged, cells(1)),
                                 listed(&xxd, cells(1))};
    static const char noise[] = "0123456789abcdefx \t\n:=*|<>[];#,.\xc2\xa0\x1b";

    for (uint32_t round = 0; round < 600; round++) {
        g_autofree char *text = g_strdup(texts[round % 3]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Dump) dump = NULL;
        const int32_t length = (int32_t)strlen(text);

        for (uint32_t change = 0; change <= round / 3; change++) {
            text[g_rand_int_range(random, 0, length)] =
                noise[g_rand_int_range(random, 0, sizeof noise - 1)];
        }
        write_bytes("d", text, (size_t)g_rand_int_range(random, length / 2, length));
        dump = dump_read("d", &error);
        assert_true(dump ? !error && !dump->why_not == (dump->readouts->len > 0)
                         : g_str_has_prefix(error->message, "d:"));
    }
}
