#include "emulator/protocol/wire_types.h"

#include <string.h>

#include "emulator/protocol/protocol.h"

static void put_plain(GByteArray *message, const Field *field, const void *value)
{
    put_bytes(message, value, field->size);
}

static void take_plain(Reader *reader, const Field *field, void *value)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(reader, &size);

    memcpy(value, bytes, MIN(size, field->size));
}

const FieldType field_plain = {.put = put_plain, .take = take_plain};

static void put_span(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    const ByteSpan *span = value;

    put_bytes(message, span->data, span->size);
}

static void take_span(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    ByteSpan *span = value;

    span->data = take_bytes(reader, &span->size);
}

const FieldType field_span = {.put = put_span, .take = take_span};

typedef struct {
    ColdcellRegion *items;
    size_t count;
} Regions;

#define REGION(type, member) FIELD(#member, field_##type, ColdcellRegion, member, NULL)
static const Field region_fields[] = {
    REGION(count, kind), REGION(text, name),     REGION(count, offset),
    REGION(count, size), REGION(count, address), {0},
};

static void put_regions(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    const Regions *regions = value;

    put_number(message, regions->count);
    for (size_t i = 0; i < regions->count; i++) {
        fields_put(message, region_fields, &regions->items[i]);
    }
}

static void take_regions(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    const uint64_t count = take_number(reader);
    Regions *regions = value;

    regions->count = MIN(count, reader->left);
    regions->items = g_new0(ColdcellRegion, regions->count);
    for (size_t i = 0; i < regions->count; i++) {
        fields_take(reader, region_fields, &regions->items[i]);
    }
}

static void clear_regions(G_GNUC_UNUSED const Field *field, void *value)
{
    Regions *regions = value;

    while (regions->count > 0) {
        fields_clear(region_fields, &regions->items[--regions->count]);
    }
    g_clear_pointer(&regions->items, g_free);
}

const FieldType field_regions = {.put = put_regions, .take = take_regions, .clear = clear_regions};

static void put_strv(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    char **texts = *(char **const *)value;

    put_texts(message, &(GPtrArray){(void **)texts, texts ? g_strv_length(texts) : 0});
}

static void take_strv(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    GPtrArray *texts = g_ptr_array_new();

    take_texts(reader, texts);
    g_ptr_array_add(texts, NULL);
    *(char ***)value = (char **)g_ptr_array_free(texts, FALSE);
}

static void clear_strv(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((char ***)value, g_strfreev);
}

const FieldType field_strv = {.put = put_strv, .take = take_strv, .clear = clear_strv};

static void put_overrides(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    overrides_put(message, *(Overrides *const *)value);
}

static void take_overrides(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    *(Overrides **)value = overrides_take(reader);
}

static void clear_overrides(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((Overrides **)value, overrides_free);
}

const FieldType field_overrides = {
    .put = put_overrides, .take = take_overrides, .clear = clear_overrides};
