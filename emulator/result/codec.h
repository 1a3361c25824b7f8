/* The one codec of results, for worker messages, checkpoints and shards. A struct is sent as the
 * number of rows in its field table, and then each row. Rows that the sender did not have are read
 * as empty, so stored shards stay readable as long as new rows go at the end of a table. */
#ifndef RESULT_CODEC_H
#define RESULT_CODEC_H

#include "emulator/util/field.h"

/* The last row of a result's table. */
#define FIELDS_END(Struct)                                                                         \
    {                                                                                              \
        .size = sizeof(Struct)                                                                     \
    }

extern const FieldType field_struct;  /* a pointer to one that `fields` describes, or NULL */
extern const FieldType field_structs; /* a GPtrArray * of such pointers */

/* A flag, beside those of FieldFlag, for text that may hold paths. It is sent without the host's
 * folders, and need not be printable. */
enum { FIELD_HAS_PATHS = 1 << 16 };

void result_put(GByteArray *message, const Field *fields, const void *result);
/* Always a whole struct; `reader->failed` says whether it is valid. */
void *result_take(Reader *reader, const Field *fields);
/* One whose texts and lists are empty. */
void *result_new(const Field *fields);
/* Of members that have no row, nothing is freed. */
void result_free(const Field *fields, void *result);

/* Whether its other text, and that of the structs that it points to, is safe to show. */
bool result_is_printable(const Field *fields, const void *result);
bool text_is_printable(const char *text);

#endif
