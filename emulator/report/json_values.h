/* What the JSON reports share. */
#ifndef REPORT_JSON_VALUES_H
#define REPORT_JSON_VALUES_H

#include <jansson.h>

#include "emulator/util/value.h"

enum { JSON_FORMAT_VERSION = 1 };
/* Twelve digits hide any last-bit difference between maths libraries. */
#define JSON_STYLE (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12))

/* Text that is not UTF-8 gets escapes. */
json_t *json_text(const char *text);
json_t *json_texts(const GPtrArray *texts);
json_t *json_value(const Value *value);
/* Takes the root, and ends the line. */
void json_write(FILE *out, json_t *root, size_t style);

#endif
