/* A trace as it travels to the client, which writes the lines. That is a tenth of their size, since
 * each text is sent once and then named by its slot. A record is a row of 32-bit words. */
#ifndef FEATURES_INSPECT_TRACE_RECORDS_H
#define FEATURES_INSPECT_TRACE_RECORDS_H

#include <stdint.h>

/* The first word has the kind in its lowest byte, and a slot above that. */
typedef enum {
    RECORD_INSTRUCTION, /* adds 1 to the count */
    RECORD_SKIPPED,     /* so does this */
    RECORD_ACCESS,      /* the address, the value, and the size plus RECORD_IS_STORE */
    RECORD_CALL,        /* the indent, and the slot of the words that come before the place */
    RECORD_COUNT,       /* the low word and the high one; it has no line */
    RECORD_TEXT,        /* a length, and the slot's new bytes; it has no line either */
} TraceRecord;

enum { RECORD_SLOT_SHIFT = 8, RECORD_IS_STORE = 8, TRACE_SLOTS = (1 << 17) + 3 };
enum { TRACE_DEEPEST_INDENT = 32 };

#endif
