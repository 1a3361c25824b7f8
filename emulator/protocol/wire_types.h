/* The types of field that only messages have. */
#ifndef PROTOCOL_WIRE_TYPES_H
#define PROTOCOL_WIRE_TYPES_H

#include "emulator/util/field.h"

extern const FieldType field_plain;     /* a member without pointers, byte for byte */
extern const FieldType field_span;      /* a pointer to bytes, and their size right after it */
extern const FieldType field_regions;   /* likewise, to ColdcellRegions */
extern const FieldType field_strv;      /* char **, ending with NULL */
extern const FieldType field_overrides; /* Overrides * */

#endif
