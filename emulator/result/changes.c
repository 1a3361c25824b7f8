/* Each struct is a number with a bit for each row that follows. */
#include "emulator/result/changes.h"

#include <string.h>

static bool numbers_are_equal(const void *a, const void *b, size_t size)
{
    return (size == sizeof(uint64_t)   ? memcmp(a, b, sizeof(uint64_t))
            : size == sizeof(uint32_t) ? memcmp(a, b, sizeof(uint32_t))
                                       : memcmp(a, b, size)) == 0;
}

static guint length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

/* If in doubt, it has. */
static bool has_changed(const Field *field, void *const *value, void *const *latest)
{
    if (!field->type->clear) {
        return !numbers_are_equal(value, latest, field->size);
    }
    if (field->type == &field_text) {
        return strcmp(*value ? *value : "", *latest) != 0;
    }
    if (field->type == &field_texts) {
        const guint length = length_of(*value);

        return length != length_of(*latest) ||
               (length && lines_in_common(*value, *latest) < length);
    }
    return field->type == &field_records ? length_of(*value) || length_of(*latest)
                                         : *value || *latest;
}

static void take_row(Reader *reader, const Field *field, void *value)
{
    if (field->type->clear) {
        field->type->clear(field, value);
    }
    field->type->take(reader, field, value);
}

// NOLINTNEXTLINE(misc-no-recursion)
void changes_put(GByteArray *message, const Field *fields, const void *result, void *latest)
{
    uint64_t rows = 0;

    for (uint32_t row = 0; fields[row].name; row++) {
        rows |= (uint64_t)has_changed(&fields[row], field_in(&fields[row], result),
                                      field_in(&fields[row], latest))
                << row;
    }
    put_number(message, rows);
    for (; rows; rows &= rows - 1) {
        const Field *field = &fields[__builtin_ctzll(rows)];
        void *const *value = field_in(field, result);
        void **kept = field_in(field, latest);
        const guint start = message->len;

        if (field->type == &field_struct && *kept) {
            put_number(message, *value != NULL);
            if (*value) {
                changes_put(message, field->fields, *value, *kept);
            } else {
                field->type->clear(field, kept);
            }
        } else {
            field->type->put(message, field, value);
            take_row(&(Reader){.at = message->data + start, .left = message->len - start}, field,
                     kept);
        }
    }
}

void changes_take(Reader *reader, const Field *fields, void *latest) // NOLINT(misc-no-recursion)
{
    uint64_t rows = take_number(reader);

    for (const Field *field = fields; rows && field->name; field++, rows >>= 1) {
        void **kept = field_in(field, latest);

        if (!(rows & 1)) {
            continue;
        }
        if (field->type != &field_struct || !*kept) {
            take_row(reader, field, kept);
        } else if (take_number(reader)) {
            changes_take(reader, field->fields, *kept);
        } else {
            field->type->clear(field, kept);
        }
    }
    reader->failed |= rows != 0;
}
