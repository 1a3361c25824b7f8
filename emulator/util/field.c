#include "emulator/util/field.h"

#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { MOST_KEYS = 64 };

static const char *plain_text(G_GNUC_UNUSED FieldSource *self, const Node *node, GError **error)
{
    return node_text(node, error);
}

FieldSource plain_source = {plain_text};

const Field *field_find(const Field *fields, const char *name)
{
    for (; fields && fields->name; fields++) {
        if (text_same(fields->name, name)) {
            return fields;
        }
    }
    return NULL;
}

bool field_parse(const Field *field, const char *text, void *record, GError **error)
{
    return field->type->parse(field, text, field_in(field, record), error);
}

void fields_set_initial(const Field *fields, void *record)
{
    for (; fields->name; fields++) {
        if (fields->initial) {
            field_parse(fields, fields->initial, record, NULL);
        }
    }
}

bool field_read(FieldSource *source, const Field *field, const Node *node, void *record,
                GError **error)
{
    const bool is_list = field->flags & (FIELD_SEVERAL | FIELD_LIST) && node->kind == NODE_LIST;

    if (field->type->read) {
        return field->type->read(source, field, node, field_in(field, record), error);
    }
    for (uint32_t i = 0; i < (is_list ? node->items->len : 1); i++) {
        const Node *item = is_list ? node_item(node, i) : node;
        const char *text = source->text(source, item, error);

        if (!text || !field_parse(field, text, record, error)) {
            return text && node_blame(item, error);
        }
    }
    return true;
}

bool fields_check_keys(const Field *const *tables, const Node *map, GError **error)
{
    const char *names[MOST_KEYS + 1] = {0};
    const Node *values[MOST_KEYS] = {0};
    uint32_t count = 0;

    for (const Field *const *table = tables; *table; table++) {
        for (const Field *field = *table; field->name; field++) {
            g_assert(count < MOST_KEYS);
            names[count++] = field->name;
        }
    }
    if (!node_take_keys(map, names, 0, values, error)) {
        return false;
    }
    for (; *tables; tables++) {
        for (const Field *field = *tables; field->name; field++) {
            if (field->flags & FIELD_REQUIRED && !node_find(map, field->name)) {
                return node_error(map, error, "'%s' is missing", field->name);
            }
        }
    }
    return true;
}

bool fields_read(FieldSource *source, const Field *fields, const Node *map, void *record,
                 GError **error)
{
    fields_set_initial(fields, record);
    for (const Field *field = fields; map->kind != NODE_MAP && field->name; field++) {
        if (field->flags & FIELD_SHORTHAND &&
            (map->kind == NODE_SCALAR || field->flags & FIELD_SEVERAL)) {
            return field_read(source, field, map, record, error);
        }
    }
    if (!fields_check_keys((const Field *[]){fields, NULL}, map, error)) {
        return false;
    }
    for (; fields->name; fields++) {
        const Node *value = node_find(map, fields->name);

        if (value && !field_read(source, fields, value, record, error)) {
            return false;
        }
    }
    return true;
}

void fields_put(GByteArray *message, const Field *fields, const void *record)
{
    for (; fields->name; fields++) {
        fields->type->put(message, fields, field_in(fields, record));
    }
}

void fields_take(Reader *reader, const Field *fields, void *record)
{
    for (; fields->name; fields++) {
        fields->type->take(reader, fields, field_in(fields, record));
    }
}

void fields_clear(const Field *fields, void *record)
{
    for (; fields->name; fields++) {
        if (fields->type->clear) {
            fields->type->clear(fields, field_in(fields, record));
        }
    }
}
