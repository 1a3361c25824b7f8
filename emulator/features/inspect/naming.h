/* Words for the places and variables of the firmware that is loaded. All are safe to show. */
#ifndef FEATURES_INSPECT_NAMING_H
#define FEATURES_INSPECT_NAMING_H

#include "emulator/features/inspect/calls.h"
#include "emulator/image/variables.h"
#include "emulator/sim/session.h"

/* The image that holds the code, or else the latest; NULL with none. */
const Image *naming_image(const Session *session, uint32_t pc);

/* "parse (main.c:12)", or as much of that as is known. */
char *naming_code(const Session *session, uint32_t pc);
/* These two are "" where they are not known. */
char *naming_function(const Session *session, uint32_t pc);
char *naming_line(const Session *session, uint32_t pc);

typedef struct {
    GuestVariable variable;
    bool is_on_stack;
    uint32_t owner; /* then, a place in the function whose frame it is */
} Datum;

/* As the code at `pc` sees it. */
Datum naming_find(const Session *session, const Calls *calls, uint32_t pc, uint32_t address);
/* "config.speed", "length in parse", "the stack of parse" or "RAM". */
char *naming_datum(const Session *session, const Datum *datum, uint32_t address);

#endif
