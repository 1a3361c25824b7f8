#include "emulator/features/faults/inlined.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MOST_NESTED = 200 };

typedef struct {
    const Symbol *function;
    GArray *entries, *ranges;
} Search;

static bool is_copy(Dwarf_Die *die, const Symbol *function)
{
    Dwarf_Attribute attribute;
    const char *name = NULL;

    if (dwarf_tag(die) != DW_TAG_inlined_subroutine && dwarf_tag(die) != DW_TAG_subprogram) {
        return false;
    }
    name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return g_strcmp0(name ? name : dwarf_diename(die), function->name) == 0 &&
           (!function->is_global || dwarf_hasattr_integrate(die, DW_AT_external));
}

static void add_copy(const Search *search, Dwarf_Die *die)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Addr entry = 0;

    if (dwarf_entrypc(die, &entry) != 0 && dwarf_ranges(die, 0, &base, &entry, &end) <= 0) {
        return;
    }
    if (search->entries && !spans_find(search->entries, (uint32_t)entry)) {
        g_array_append_vals(search->entries, &(Span){entry, entry}, 1);
    }
    for (ptrdiff_t next = 0;
         search->ranges && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start < end) {
            g_array_append_vals(search->ranges, &(Span){start, end - 1}, 1);
        }
    }
}

static void search_children(const Search *search, Dwarf_Die *parent, uint32_t depth)
{
    Dwarf_Die die;

    for (bool exists = depth < MOST_NESTED && dwarf_child(parent, &die) == 0; exists;
         exists = dwarf_siblingof(&die, &die) == 0) {
        Dwarf_Addr start = 1;

        /* A function that the linker has discarded is left at address 0. */
        if (dwarf_lowpc(&die, &start) == 0 && !start) {
            continue;
        }
        if (is_copy(&die, search->function)) {
            add_copy(search, &die);
        }
        search_children(search, &die, depth + 1);
    }
}

void inlined_find(const GPtrArray *images, const Symbol *function, GArray *entries, GArray *ranges)
{
    for (guint i = 0; function->is_function && i < images->len; i++) {
        Symbols *symbols = ((const Image *)images->pdata[i])->symbols;
        Dwarf *dwarf = symbols && symbols_find(symbols, function->name) == function
                           ? symbols_dwarf(symbols)
                           : NULL;
        Dwarf_CU *next = NULL;
        Dwarf_Die unit;
        uint8_t type = 0;

        while (dwarf && dwarf_get_units(dwarf, next, &next, NULL, &type, &unit, NULL) == 0) {
            if (type == DW_UT_compile) {
                search_children(&(Search){function, entries, ranges}, &unit, 0);
            }
        }
    }
}
