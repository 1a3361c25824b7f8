#include "emulator/image/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

struct Symbols {
    char *file;
    Elf *elf;
    Dwarf *dwarf;
    bool tried_dwarf;
    GArray *all;
    GHashTable *by_name;
};

static void add_table(Symbols *symbols, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;

    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const uint32_t type = GELF_ST_TYPE(entry.st_info);
        const Symbol symbol = {
            .name = elf_strptr(symbols->elf, header->sh_link, entry.st_name),
            .address = (uint32_t)entry.st_value & (type == STT_FUNC ? ~UINT32_C(1) : UINT32_MAX),
            .size = (uint32_t)entry.st_size,
            .is_function = type == STT_FUNC,
            .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
        };

        /* Names that start with $ only mark where code and data begin. */
        if (symbol.name && *symbol.name && *symbol.name != '$' && type <= STT_FUNC &&
            entry.st_shndx != SHN_UNDEF) {
            g_array_append_val(symbols->all, symbol);
        }
    }
}

static void index_names(Symbols *symbols)
{
    for (guint i = 0; i < symbols->all->len; i++) {
        Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
        Symbol *known = g_hash_table_lookup(symbols->by_name, symbol->name);

        if (!known || symbol->is_global) {
            g_hash_table_insert(symbols->by_name, (char *)symbol->name, symbol);
        } else if (!known->is_global && known->address != symbol->address) {
            known->is_ambiguous = true;
        }
    }
}

Symbols *symbols_new(const uint8_t *file, size_t size)
{
    Symbols *symbols = g_new0(Symbols, 1);
    GElf_Shdr header;

    elf_version(EV_CURRENT);
    symbols->file = g_memdup2(file, size);
    symbols->elf = elf_memory(symbols->file, size);
    symbols->all = g_array_new(FALSE, FALSE, sizeof(Symbol));
    symbols->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (Elf_Scn *next = elf_nextscn(symbols->elf, NULL); next;
         next = elf_nextscn(symbols->elf, next)) {
        if (gelf_getshdr(next, &header) && header.sh_type == SHT_SYMTAB) {
            add_table(symbols, next, &header);
            break;
        }
    }
    index_names(symbols);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (symbols) {
        dwarf_end(symbols->dwarf);
        elf_end(symbols->elf);
        g_array_unref(symbols->all);
        g_hash_table_unref(symbols->by_name);
        g_free(symbols->file);
        g_free(symbols);
    }
}

Elf *symbols_elf(const Symbols *symbols)
{
    return symbols->elf;
}

const Symbol *symbols_find(const Symbols *symbols, const char *name)
{
    return g_hash_table_lookup(symbols->by_name, name);
}

const GArray *symbols_all(const Symbols *symbols)
{
    return symbols->all;
}

void symbols_offer(const Symbols *symbols, Spelling *spelling)
{
    for (guint i = 0; i < symbols->all->len; i++) {
        spelling_offer(spelling, g_array_index(symbols->all, Symbol, i).name);
    }
}

const Symbol *symbols_function_at(const Symbols *symbols, uint32_t address)
{
    for (guint i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);

        if (symbol->is_function && address - symbol->address < symbol->size) {
            return symbol;
        }
    }
    return NULL;
}

const Symbol *symbols_before(const Symbols *symbols, uint32_t address)
{
    const Symbol *nearest = NULL;

    for (guint i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);

        if (symbol->address <= address && (!nearest || symbol->address > nearest->address)) {
            nearest = symbol;
        }
    }
    return nearest;
}

/* libdw would open the host file that such a section names. */
static bool points_to_another_file(Elf *elf)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *next = elf_nextscn(elf, NULL); next; next = elf_nextscn(elf, next)) {
        const char *name =
            gelf_getshdr(next, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (name && (strstr(name, "debugaltlink") || strstr(name, "debug_sup"))) {
            return true;
        }
    }
    return false;
}

/* Not every compiler writes the table of address ranges that dwarf_addrdie needs. The search leaves
 * out skeleton units, whose ranges libdw would look for in another file too. */
static Dwarf_Line *find_line(Dwarf *dwarf, uint32_t address)
{
    Dwarf_Die unit;
    Dwarf_CU *next = NULL;
    uint8_t type = 0;

    if (dwarf_addrdie(dwarf, address, &unit)) {
        return dwarf_getsrc_die(&unit, address);
    }
    while (dwarf_get_units(dwarf, next, &next, NULL, &type, &unit, NULL) == 0) {
        if (type == DW_UT_compile && dwarf_haspc(&unit, address) > 0) {
            return dwarf_getsrc_die(&unit, address);
        }
    }
    return NULL;
}

char *symbols_source_line(Symbols *symbols, uint32_t address)
{
    Dwarf_Line *line = NULL;
    const char *path = NULL;
    int number = 0;

    if (!symbols->tried_dwarf) {
        symbols->tried_dwarf = true;
        symbols->dwarf = points_to_another_file(symbols->elf)
                             ? NULL
                             : dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL);
    }
    line = symbols->dwarf ? find_line(symbols->dwarf, address) : NULL;
    path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!path || dwarf_lineno(line, &number) != 0) {
        return NULL;
    }
    while (strpbrk(path, "/\\")) {
        path = strpbrk(path, "/\\") + 1;
    }
    return g_strdup_printf("%s:%d", path, number);
}
