/* Which variable, and which part of it, lies at an address. */
#ifndef IMAGE_VARIABLES_H
#define IMAGE_VARIABLES_H

#include <elfutils/libdw.h>

#include "emulator/image/symbols.h"

typedef struct {
    const char *name;     /* NULL if nothing is known to be there */
    uint32_t start, size; /* without a name, of the gap */
    bool has_type;
    Dwarf_Die type;
} GuestVariable;

GuestVariable variable_global(Symbols *symbols, uint32_t address);
/* Of the function that is at `pc`, and was called with that stack pointer. */
GuestVariable variable_local(Symbols *symbols, uint32_t pc, uint32_t entry_sp, uint32_t address);

/* As in "config.ports[2].speed", or "buffer+12" where its type is not known. */
char *variable_part_name(const GuestVariable *variable, uint32_t address);
/* Whether just those bytes are one number or pointer. Padding, bit-fields, unions and arrays of
 * bytes are not, since a copy may rightly take them along unset. */
bool variable_is_scalar_at(const GuestVariable *variable, uint32_t address, uint32_t size);

#endif
