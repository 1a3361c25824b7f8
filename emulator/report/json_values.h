/* What the JSON reports share. */
#ifndef REPORT_JSON_VALUES_H
#define REPORT_JSON_VALUES_H

#include <jansson.h>

#include "emulator/util/value.h"

enum { JSON_FORMAT_VERSION = 1 };
/* Twelve digits hide any last-bit difference between maths libraries. */
#define JSON_STYLE (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12))

json_t *json_text(const char *text, size_t size);
json_t *json_lines(const GPtrArray *lines);
json_t *json_value(const Value *value);

#endif
