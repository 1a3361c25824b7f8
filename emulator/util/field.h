/* A field is one row of a table: a name, a type, and a place in a struct. Flags, the keys of files
 * and steps, and messages are all such tables. Parsing, sending, help and schemas follow from them.
 */
#ifndef UTIL_FIELD_H
#define UTIL_FIELD_H

#include <jansson.h>

#include "emulator/util/document.h"
#include "emulator/util/message.h"

typedef struct Field Field;

/* Gives the text of a YAML scalar, which must outlive what is read from it. */
typedef struct FieldSource {
    const char *(*text)(struct FieldSource *self, const Node *node, GError **error);
} FieldSource;

/* For files that have no ${parameters}. */
extern FieldSource plain_source;

/* A type has the functions for the places where it can stand, and NULL for the rest. */
typedef struct {
    const char *example;    /* for help and schemas */
    const char *definition; /* in a schema, if it can hold itself */
    bool (*parse)(const Field *field, const char *text, void *value, GError **error);
    /* From YAML, where `parse` of one scalar is not enough. */
    bool (*read)(FieldSource *source, const Field *field, const Node *node, void *value,
                 GError **error);
    void (*put)(GByteArray *message, const Field *field, const void *value);
    void (*take)(Reader *reader, const Field *field, void *value);
    void (*clear)(const Field *field, void *value); /* what `take` has made */
} FieldType;

typedef enum {
    FIELD_REQUIRED = 1 << 0,
    FIELD_SHORTHAND = 1 << 1, /* its value may stand in place of the whole map */
    FIELD_SEVERAL = 1 << 2,   /* one value or a list; a flag may be repeated */
    FIELD_LIST = 1 << 3,      /* always a list */
    FIELD_NAMED = 1 << 4,     /* a map from the user's names to such values */
    FIELD_NESTED = 1 << 5,    /* such a value, or a map of them */
} FieldFlag;

/* A table ends with a row that has no name. */
struct Field {
    const char *name;
    const FieldType *type;
    uint32_t offset, size;
    const char *help;
    uint32_t flags;             /* of FieldFlag */
    const char *initial;        /* as a user would write it; without it, zero */
    const char *example;        /* in place of its type's */
    uint64_t least, most;       /* a `most` of 0 is all that the member holds */
    const char *const *choices; /* ends with NULL */
    const char *noun;           /* for one of those in a message, if not its name */
    const Field *fields;        /* of a map; with an `example`, a scalar may stand for it */
};

/* After the help, a row may set any other member by name. */
#define FIELD(key, kind, Struct, member, ...)                                                      \
    {                                                                                              \
        key, &(kind), offsetof(Struct, member), sizeof(__typeof__(((Struct *)0)->member)),         \
            .help = __VA_ARGS__                                                                    \
    }

/* Members of any width: a bool, a whole number or an enum. A choice is kept as its index, and
 * choices as a bit for each, from a list or from words with commas between. */
extern const FieldType field_truth, field_count, field_choice, field_choices;
extern const FieldType field_duration;    /* VTime */
extern const FieldType field_size;        /* uint32_t, in bytes */
extern const FieldType field_millivolts;  /* uint32_t */
extern const FieldType field_temperature; /* float */
extern const FieldType field_text;        /* char *, which only `take` allocates */
extern const FieldType field_texts;       /* GPtrArray * of them, to which `parse` adds a copy */
extern const FieldType field_bytes;       /* GBytes *, or NULL if empty */
extern const FieldType field_node;        /* const Node *, for its owner to read later */
extern const FieldType field_map;         /* a struct that `fields` describes */

/* That of field_node, for types that differ from it only in a schema. */
bool field_read_node(FieldSource *source, const Field *field, const Node *node, void *value,
                     GError **error);

static inline void *field_in(const Field *field, const void *record)
{
    return (char *)record + field->offset;
}

/* In either letter case. NULL if there is none. */
const Field *field_find(const Field *fields, const char *name);

bool field_parse(const Field *field, const char *text, void *record, GError **error);
void fields_set_initial(const Field *fields, void *record);

/* Errors name the node. A map's keys are read in the order of its table. */
bool field_read(FieldSource *source, const Field *field, const Node *node, void *record,
                GError **error);
bool fields_read(FieldSource *source, const Field *fields, const Node *map, void *record,
                 GError **error);
/* Only that each key is in one of the tables, which end with NULL; none twice, and none missing. */
bool fields_check_keys(const Field *const *tables, const Node *map, GError **error);

void fields_put(GByteArray *message, const Field *fields, const void *record);
void fields_take(Reader *reader, const Field *fields, void *record);
void fields_clear(const Field *fields, void *record);

/* JSON Schema, draft 7. Any value may be a ${parameter}. */
json_t *field_schema(const Field *field);
json_t *fields_schema(const Field *const *tables, const char *help);

#endif
