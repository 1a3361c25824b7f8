/* The types of field that need to know nothing of boards or scenarios. */
#include <string.h>

#include "emulator/util/field.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

/* The host is little-endian, so a member's bytes are the low ones of a wider number. */
static uint64_t load(const Field *field, const void *value)
{
    uint64_t number = 0;

    memcpy(&number, value, field->size);
    return number;
}

static bool store(const Field *field, void *value, uint64_t number)
{
    memcpy(value, &number, field->size);
    return true;
}

static uint64_t most_of(const Field *field)
{
    if (field->type == &field_truth) {
        return 1;
    }
    if (field->type == &field_choice) {
        return g_strv_length((char **)field->choices) - 1;
    }
    return field->most ? field->most : UINT64_MAX >> (64 - 8 * field->size);
}

static void put_whole(GByteArray *message, const Field *field, const void *value)
{
    put_number(message, load(field, value));
}

static void take_whole(Reader *reader, const Field *field, void *value)
{
    const uint64_t number = take_number(reader);

    reader->failed |= number > most_of(field);
    store(field, value, reader->failed ? 0 : number);
}

static bool parse_truth(const Field *field, const char *text, void *value, GError **error)
{
    const int32_t index =
        text_choose(text, (const char *[]){"false", "true", NULL}, "truth", error);

    return index >= 0 && store(field, value, (uint64_t)index);
}

static bool parse_whole(const Field *field, const char *text, void *value, GError **error)
{
    uint64_t number = 0;

    return parse_count(text, field->least, most_of(field), &number, error) &&
           store(field, value, number);
}

static int32_t choose(const Field *field, const char *word, GError **error)
{
    return text_choose(word, field->choices, field->noun ? field->noun : field->name, error);
}

static bool parse_choice(const Field *field, const char *text, void *value, GError **error)
{
    const int32_t index = choose(field, text, error);

    return index >= 0 && store(field, value, (uint64_t)index);
}

static bool parse_choices(const Field *field, const char *text, void *value, GError **error)
{
    g_auto(GStrv) words = g_strsplit(*text ? text : ",", ",", -1);

    for (char **word = words; *word; word++) {
        const int32_t index = choose(field, g_strstrip(*word), error);

        if (index < 0) {
            return false;
        }
        store(field, value, load(field, value) | UINT64_C(1) << index);
    }
    return true;
}

#define QUANTITY(name, parser, sample)                                                             \
    static bool parse_field_##name(G_GNUC_UNUSED const Field *field, const char *text,             \
                                   void *value, GError **error)                                    \
    {                                                                                              \
        return parser(text, value, error);                                                         \
    }                                                                                              \
    const FieldType field_##name = {sample, .parse = parse_field_##name, .put = put_whole,         \
                                    .take = take_whole}

const FieldType field_truth = {.parse = parse_truth, .put = put_whole, .take = take_whole};
const FieldType field_count = {"N", .parse = parse_whole, .put = put_whole, .take = take_whole};
const FieldType field_choice = {"NAME", .parse = parse_choice, .put = put_whole,
                                .take = take_whole};
const FieldType field_choices = {"LIST", .parse = parse_choices, .put = put_whole,
                                 .take = take_whole};
QUANTITY(duration, parse_duration, "1s");
QUANTITY(size, parse_size, "4KiB");
QUANTITY(millivolts, parse_millivolts, "1.8V");
QUANTITY(temperature, parse_temperature, "25C");

static bool parse_text(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                       G_GNUC_UNUSED GError **error)
{
    *(const char **)value = text;
    return true;
}

static void put_one_text(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    put_text(message, *(char *const *)value);
}

static void take_one_text(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    *(char **)value = take_text(reader);
}

static void clear_text(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((char **)value, g_free);
}

const FieldType field_text = {"TEXT", .parse = parse_text, .put = put_one_text,
                              .take = take_one_text, .clear = clear_text};

static GPtrArray *texts_at(void *value)
{
    GPtrArray **texts = value;

    *texts = *texts ? *texts : g_ptr_array_new_null_terminated(1, g_free, TRUE);
    return *texts;
}

static bool parse_texts(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                        G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(texts_at(value), g_strdup(text));
    return true;
}

static void put_all_texts(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    const GPtrArray *texts = *(GPtrArray *const *)value;

    put_texts(message, texts ? texts : &(GPtrArray){0});
}

static void take_all_texts(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    take_texts(reader, texts_at(value));
}

static void clear_texts(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((GPtrArray **)value, g_ptr_array_unref);
}

const FieldType field_texts = {"TEXT", .parse = parse_texts, .put = put_all_texts,
                               .take = take_all_texts, .clear = clear_texts};

static void put_all_bytes(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    put_blob(message, *(GBytes *const *)value);
}

static void take_all_bytes(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    *(GBytes **)value = take_blob(reader);
}

static void clear_bytes(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((GBytes **)value, g_bytes_unref);
}

const FieldType field_bytes = {.put = put_all_bytes, .take = take_all_bytes, .clear = clear_bytes};

bool field_read_node(G_GNUC_UNUSED FieldSource *source, G_GNUC_UNUSED const Field *field,
                     const Node *node, void *value, G_GNUC_UNUSED GError **error)
{
    *(const Node **)value = node;
    return true;
}

const FieldType field_node = {.read = field_read_node};

static bool read_map(FieldSource *source, const Field *field, const Node *node, void *value,
                     GError **error)
{
    return fields_read(source, field->fields, node, value, error);
}

static void put_map(GByteArray *message, const Field *field, const void *value)
{
    fields_put(message, field->fields, value);
}

static void take_map(Reader *reader, const Field *field, void *value)
{
    fields_take(reader, field->fields, value);
}

static void clear_map(const Field *field, void *value)
{
    fields_clear(field->fields, value);
}

const FieldType field_map = {
    .read = read_map, .put = put_map, .take = take_map, .clear = clear_map};
