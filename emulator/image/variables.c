#include "emulator/image/variables.h"

#include <dwarf.h>

/* Debug information is untrusted, and may loop. */
enum { DEEPEST = 32, MAX_ENTRIES = 1 << 20 };

typedef struct {
    bool is_local;
    uint32_t pc, entry_sp, address;
    uint32_t entries_seen;
    GuestVariable found;
} Search;

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Die named;

    return dwarf_attr_integrate(entry, DW_AT_type, &attribute) &&
           dwarf_formref_die(&attribute, &named) && dwarf_peel_type(&named, type) == 0;
}

static uint32_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size = 0;

    return dwarf_aggregate_size(type, &size) == 0 && size <= UINT32_MAX ? (uint32_t)size : 0;
}

static bool number_in(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;

    return dwarf_attr(entry, name, &attribute) && dwarf_formudata(&attribute, number) == 0;
}

/* The one operation of a location, or NULL. */
static const Dwarf_Op *location_of(Dwarf_Die *entry, unsigned name, uint32_t pc)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;

    return dwarf_attr(entry, name, &attribute) &&
                   dwarf_getlocation_addr(&attribute, pc, &operations, &count, 1) == 1 && count == 1
               ? operations
               : NULL;
}

static bool try_variable(Search *search, Dwarf_Die *entry)
{
    const Dwarf_Op *location = location_of(entry, DW_AT_location, search->pc);
    GuestVariable variable = {0};

    if (!location || location->atom != (search->is_local ? DW_OP_fbreg : DW_OP_addr)) {
        return false;
    }
    variable.start = (uint32_t)location->number + (search->is_local ? search->entry_sp : 0);
    variable.name = dwarf_diename(entry);
    variable.has_type = variable.start <= search->address && type_of(entry, &variable.type);
    variable.size = variable.has_type ? size_of(&variable.type) : 0;
    if (variable.name && search->address - variable.start < variable.size) {
        search->found = variable;
    }
    return search->found.name != NULL;
}

/* Only a frame that is measured from the stack pointer at the call can be searched, as GCC's are.
 */
static bool is_worth_entering(const Search *search, Dwarf_Die *scope, int tag)
{
    const Dwarf_Op *base = NULL;

    if (tag == DW_TAG_namespace || !search->is_local) {
        return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
    }
    if ((tag != DW_TAG_subprogram && tag != DW_TAG_lexical_block &&
         tag != DW_TAG_inlined_subroutine) ||
        dwarf_haspc(scope, search->pc) <= 0) {
        return false;
    }
    base = location_of(scope, DW_AT_frame_base, search->pc);
    return tag != DW_TAG_subprogram || (base && base->atom == DW_OP_call_frame_cfa);
}

static bool search_scope(Search *search, Dwarf_Die *scope, uint32_t depth)
{
    Dwarf_Die entry;

    for (int end = dwarf_child(scope, &entry); !end && search->entries_seen++ < MAX_ENTRIES;
         end = dwarf_siblingof(&entry, &entry)) {
        const int tag = dwarf_tag(&entry);

        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter
                ? try_variable(search, &entry)
                : depth < DEEPEST && is_worth_entering(search, &entry, tag) &&
                      search_scope(search, &entry, depth + 1)) {
            return true;
        }
    }
    return false;
}

/* Trials ask the same again and again, and a search goes through every unit. */
static GuestVariable typed_global(Symbols *symbols, const Symbol *symbol)
{
    GHashTable *known = symbols_notes(symbols);
    const GuestVariable *earlier = g_hash_table_lookup(known, symbol);
    Search search = {.address = symbol->address};
    Dwarf *dwarf = symbols_dwarf(symbols);
    Dwarf_CU *next = NULL;
    Dwarf_Die unit;
    uint8_t type = 0;

    if (earlier) {
        return *earlier;
    }
    while (dwarf && dwarf_get_units(dwarf, next, &next, NULL, &type, &unit, NULL) == 0 &&
           !(type == DW_UT_compile && search_scope(&search, &unit, 0))) {
    }
    if (search.found.start != symbol->address || search.found.size != symbol->size) {
        search.found =
            (GuestVariable){symbol->name, symbol->address, symbol->size, .has_type = false};
    }
    g_hash_table_insert(known, (void *)symbol, g_memdup2(&search.found, sizeof search.found));
    return search.found;
}

GuestVariable variable_global(Symbols *symbols, uint32_t address)
{
    uint32_t range[2] = {0};
    const Symbol *symbol = symbols_object_at(symbols, address, range);

    return symbol ? typed_global(symbols, symbol)
                  : (GuestVariable){.start = range[0], .size = range[1] - range[0]};
}

GuestVariable variable_local(Symbols *symbols, uint32_t pc, uint32_t entry_sp, uint32_t address)
{
    Search search = {true, pc, entry_sp, address,
                     .found = {.start = address & ~UINT32_C(3), .size = 4}};
    Dwarf_Die unit;

    if (symbols_unit_at(symbols, pc, &unit)) {
        search_scope(&search, &unit, 0);
    }
    return search.found;
}

typedef struct {
    Dwarf_Die type;
    uint32_t offset;
    bool is_lone_byte_of_array;
    GString *name; /* or NULL */
} Part;

static bool enter_element(Part *part)
{
    Dwarf_Die dimension;
    Dwarf_Die element;
    uint32_t stride = size_of(&part->type);

    if (!type_of(&part->type, &element) || size_of(&element) == 0) {
        return false;
    }
    for (int end = dwarf_child(&part->type, &dimension), depth = 0; !end && depth < DEEPEST;
         end = dwarf_siblingof(&dimension, &dimension), depth++) {
        Dwarf_Word count = 0;

        if (!number_in(&dimension, DW_AT_count, &count) &&
            number_in(&dimension, DW_AT_upper_bound, &count)) {
            count++;
        }
        if (count == 0 || count > stride) {
            return false;
        }
        stride /= (uint32_t)count;
        if (part->name) {
            g_string_append_printf(part->name, "[%u]", part->offset / stride);
        }
        part->offset %= stride;
    }
    part->type = element;
    part->is_lone_byte_of_array = size_of(&element) == 1;
    return true;
}

static bool enter_member(Part *part)
{
    Dwarf_Die member;
    Dwarf_Die type;

    for (int end = dwarf_child(&part->type, &member), seen = 0; !end && seen < MAX_ENTRIES;
         end = dwarf_siblingof(&member, &member), seen++) {
        Dwarf_Word start = 0;

        if (!dwarf_hasattr(&member, DW_AT_bit_size) &&
            number_in(&member, DW_AT_data_member_location, &start) && type_of(&member, &type) &&
            part->offset - start < size_of(&type)) {
            if (part->name && dwarf_diename(&member)) {
                g_string_append_printf(part->name, ".%s", dwarf_diename(&member));
            }
            part->offset -= (uint32_t)start;
            part->type = type;
            return true;
        }
    }
    return false;
}

/* Goes as far in as the type says; true if that is a scalar. */
static bool descend(Part *part)
{
    for (uint32_t depth = 0; depth < DEEPEST; depth++) {
        const int tag = dwarf_tag(&part->type);

        if (tag == DW_TAG_base_type || tag == DW_TAG_pointer_type ||
            tag == DW_TAG_enumeration_type) {
            return true;
        }
        if (!(tag == DW_TAG_array_type
                  ? enter_element(part)
                  : (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                        enter_member(part))) {
            return false;
        }
    }
    return false;
}

char *variable_part_name(const GuestVariable *variable, uint32_t address)
{
    Part part = {variable->type, address - variable->start, .name = g_string_new(variable->name)};

    if (variable->has_type) {
        descend(&part);
    }
    if (part.offset) {
        g_string_append_printf(part.name, "+%u", part.offset);
    }
    return g_string_free(part.name, FALSE);
}

bool variable_is_scalar_at(const GuestVariable *variable, uint32_t address, uint32_t size)
{
    Part part = {variable->type, address - variable->start, .name = NULL};

    if (!variable->has_type) {
        return variable->name && part.offset == 0 && variable->size == size;
    }
    return descend(&part) && !part.is_lone_byte_of_array &&
           ((part.offset == 0 && size_of(&part.type) == size) ||
            (size == 4 && size_of(&part.type) == 8));
}
