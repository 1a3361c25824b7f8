#include "emulator/image/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#include "emulator/image/frames.h"
#include "emulator/util/bytes.h"

struct Symbols {
    char *file;
    Elf *elf;
    Dwarf *dwarf;
    bool tried_dwarf;
    GArray *all;
    GArray *marks; /* of where code and data begin, by address */
    GHashTable *by_name, *notes, *address_notes;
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
            .is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
        };

        if (symbol.name && *symbol.name && type <= STT_FUNC && entry.st_shndx != SHN_UNDEF) {
            g_array_append_val(*symbol.name == '$' ? symbols->marks : symbols->all, symbol);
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

static uint32_t name_rank(const Symbol *symbol)
{
    return (symbol->is_weak ? 0U : 2U) + (strcasestr(symbol->name, "default") ? 1U : 0U);
}

/* Start-up files give one handler the name of every interrupt, and often no type of its own. */
static void mark_aliases(const Symbols *symbols)
{
    g_autoptr(GHashTable) best = g_hash_table_new(NULL, NULL);

    for (uint32_t pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < symbols->all->len; i++) {
            Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
            void *const key = GUINT_TO_POINTER(symbol->address);
            Symbol *known = g_hash_table_lookup(best, key);

            if (!symbol->size || symbol->is_function != (pass == 0) ||
                (known ? known->size != symbol->size : pass > 0)) {
                continue;
            }
            if (known && name_rank(symbol) <= name_rank(known)) {
                symbol->is_alias = true;
                continue;
            }
            if (known) {
                known->is_alias = symbol->is_function = true;
            }
            g_hash_table_insert(best, key, symbol);
        }
    }
}

static int by_address(const void *a, const void *b)
{
    return compare_numbers(((const Symbol *)a)->address, ((const Symbol *)b)->address);
}

Symbols *symbols_new(const uint8_t *file, size_t size)
{
    Symbols *symbols = g_new0(Symbols, 1);
    GElf_Shdr header;

    elf_version(EV_CURRENT);
    symbols->file = g_memdup2(file, size);
    symbols->elf = elf_memory(symbols->file, size);
    symbols->all = g_array_new(FALSE, FALSE, sizeof(Symbol));
    symbols->marks = g_array_new(FALSE, FALSE, sizeof(Symbol));
    symbols->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    symbols->notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    symbols->address_notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (Elf_Scn *next = elf_nextscn(symbols->elf, NULL); next;
         next = elf_nextscn(symbols->elf, next)) {
        if (gelf_getshdr(next, &header) && header.sh_type == SHT_SYMTAB) {
            add_table(symbols, next, &header);
            break;
        }
    }
    index_names(symbols);
    mark_aliases(symbols);
    g_array_sort(symbols->marks, by_address);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (symbols) {
        dwarf_end(symbols->dwarf);
        elf_end(symbols->elf);
        g_array_unref(symbols->all);
        g_array_unref(symbols->marks);
        g_hash_table_unref(symbols->by_name);
        g_hash_table_unref(symbols->notes);
        g_hash_table_unref(symbols->address_notes);
        g_free(symbols->file);
        g_free(symbols);
    }
}

Elf *symbols_elf(const Symbols *symbols)
{
    return symbols->elf;
}

GHashTable *symbols_notes(const Symbols *symbols)
{
    return symbols->notes;
}

GHashTable *symbols_address_notes(const Symbols *symbols)
{
    return symbols->address_notes;
}

const Symbol *symbols_find(const Symbols *symbols, const char *name)
{
    return g_hash_table_lookup(symbols->by_name, name);
}

const GArray *symbols_all(const Symbols *symbols)
{
    return symbols->all;
}

void symbols_offer(const Symbols *symbols, Suggestion *suggestion)
{
    for (guint i = 0; i < symbols->all->len; i++) {
        suggestion_offer(suggestion, g_array_index(symbols->all, Symbol, i).name);
    }
}

const Symbol *symbols_function_at(const Symbols *symbols, uint32_t address)
{
    for (guint i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);

        if (address - symbol->address < symbol->size && symbol->is_function && !symbol->is_alias) {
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

        if (symbol->address <= address &&
            (!nearest || symbol->address > nearest->address ||
             (symbol->address == nearest->address && name_rank(symbol) > name_rank(nearest)))) {
            nearest = symbol;
        }
    }
    return nearest;
}

const Symbol *symbols_object_at(const Symbols *symbols, uint32_t address, uint32_t range[2])
{
    const Symbol *found = NULL;

    range[0] = 0;
    range[1] = UINT32_MAX;
    for (guint i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
        const uint32_t edges[] = {symbol->address, symbol->address + symbol->size};

        if (symbol->is_function || symbol->size == 0) {
            continue;
        }
        for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
            range[0] = edges[edge] <= address ? MAX(range[0], edges[edge]) : range[0];
            range[1] = edges[edge] > address ? MIN(range[1], edges[edge]) : range[1];
        }
        if (address - symbol->address < symbol->size && (!found || symbol->size < found->size)) {
            found = symbol;
        }
    }
    return found;
}

/* Other sections may be room for the stack itself. */
Symbol symbols_data_below(const Symbols *symbols, uint32_t limit)
{
    static const char *const of_variables[] = {".data", ".bss", ".noinit", "datas", "bss", NULL};
    Symbol found = {0};
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(symbols->elf, &names);
    for (Elf_Scn *next = elf_nextscn(symbols->elf, NULL); next;
         next = elf_nextscn(symbols->elf, next)) {
        const char *name =
            gelf_getshdr(next, &header) ? elf_strptr(symbols->elf, names, header.sh_name) : NULL;

        if (name && g_strv_contains(of_variables, name) && header.sh_size &&
            header.sh_addr >= found.address && header.sh_addr + header.sh_size <= limit) {
            found = (Symbol){name, (uint32_t)header.sh_addr, .size = (uint32_t)header.sh_size};
        }
    }
    return found;
}

bool symbols_mark_data(const Symbols *symbols, uint32_t address)
{
    guint low = 0;

    for (guint high = symbols->marks->len; low < high;) {
        const guint middle = (low + high) / 2;

        if (g_array_index(symbols->marks, Symbol, middle).address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 && g_array_index(symbols->marks, Symbol, low - 1).name[1] == 'd';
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

/* libdw reads unwinding tables only for the CPUs that it knows. Of RISC-V it assumes no more than
 * that a frame starts at a register, which the tables then name. */
static void relabel_openrisc(Elf *elf)
{
    Elf32_Ehdr *header = elf32_getehdr(elf);

    if (header && header->e_machine == EM_OPENRISC) {
        header->e_machine = EM_RISCV;
    }
}

Dwarf *symbols_dwarf(Symbols *symbols)
{
    if (!symbols->tried_dwarf) {
        relabel_openrisc(symbols->elf);
        symbols->tried_dwarf = true;
        symbols->dwarf = points_to_another_file(symbols->elf)
                             ? NULL
                             : dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL);
    }
    return symbols->dwarf;
}

/* Not every compiler writes the table of address ranges that dwarf_addrdie needs. The search leaves
 * out skeleton units, whose ranges libdw would look for in another file too. */
bool symbols_unit_at(Symbols *symbols, uint32_t address, void *unit)
{
    Dwarf *dwarf = symbols_dwarf(symbols);
    Dwarf_CU *next = NULL;
    uint8_t type = 0;

    if (!dwarf || dwarf_addrdie(dwarf, address, unit)) {
        return dwarf != NULL;
    }
    while (dwarf_get_units(dwarf, next, &next, NULL, &type, unit, NULL) == 0) {
        if (type == DW_UT_compile && dwarf_haspc(unit, address) > 0) {
            return true;
        }
    }
    return false;
}

char *symbols_source_line(Symbols *symbols, uint32_t address)
{
    Dwarf_Die unit;
    Dwarf_Line *line =
        symbols_unit_at(symbols, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    const char *path = NULL;
    int number = 0;

    path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!path || dwarf_lineno(line, &number) != 0) {
        return NULL;
    }
    return source_place_line(&(SourcePlace){.path = path, .line = (uint32_t)number});
}
