#include "emulator/util/text.h"

#include "emulator/util/document.h"
#include "emulator/util/yaml_writer.h"
#include "tests/support/testing.h"

static const char *const awkward[] = {
    "",      " ",    "-",        "- a",       "-40C", "---",      "a: b",      "a #b",
    "a, b]", "it's", "\"\\d+\"", " a ",       "*a",   "a\nb",     "a\n\n b\n", "\t\r\x1b",
    "25 °C", "😀",    "${}",      "a\xc2\x85", "a  b", "a\u2028b", "\ufeff"};

/* As an item of a flow list, and as a value of a block map. */
static void check_reads_back(const char *yaml, const char *text, size_t size)
{
    g_autoptr(Document) document =
        document_parse("y", text_of("list: [%s, end]\nvalue: %s\n", yaml, yaml), NULL);

    assert_lacks(yaml, "\n");
    assert_non_null(document);
    const Node *nodes[] = {node_item(node_find(document->root, "list"), 0),
                           node_find(document->root, "value")};

    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        assert_false(nodes[i]->is_absent);
        assert_int_equal(nodes[i]->text->len, size);
        assert_memory_equal(nodes[i]->text->str, text, size);
    }
}

static const char *scalar_of(const char *text, size_t size)
{
    GString *out = g_string_new(NULL);

    yaml_append_scalar(out, text, size);
    return scratch(g_string_free(out, FALSE), g_free);
}

TEST(any_text_is_written_as_one_line_of_yaml_that_reads_back_the_same)
{
    for (size_t i = 0; i < G_N_ELEMENTS(awkward); i++) {
        const size_t size = strlen(awkward[i]);

        check_reads_back(scratch(yaml_quote(awkward[i]), g_free), awkward[i], size);
        check_reads_back(scalar_of(awkward[i], size), awkward[i], size);
    }
    check_reads_back(scalar_of("a\0b", 3), "a\0b", 3);
}

TEST(a_placeholder_is_escaped_and_a_stray_byte_is_replaced)
{
    assert_string_equal(scratch(yaml_quote("${a} \xff"), g_free), "'$${a} \ufffd'");
    assert_string_equal(scalar_of("${a} \xff", 6), "\"$${a} \ufffd\"");
    assert_string_equal(scalar_of("-40C", 4), "-40C");
}

/* Statistical detectors take such short files for UTF-16, Latin-2 or a DOS code page. */
TEST(a_short_file_with_one_micro_sign_reads_the_same_in_each_encoding)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE", "LATIN1"};

    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        size_t size = 0;
        char *saved = g_convert("run: 5µs\r\n", -1, encodings[i], "UTF-8", NULL, &size, NULL);
        g_autoptr(GBytes) file = g_bytes_new_take(saved, size);

        assert_string_equal(scratch(text_decode(file), g_free), "run: 5µs\n");
    }
}
