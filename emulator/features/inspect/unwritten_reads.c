#include "emulator/features/inspect/unwritten_reads.h"

#include "emulator/util/text.h"
#include "sram_model/keyed_random.h"

enum { MAX_READS = 8192, NO_DEFECT = -1 };

typedef struct {
    uint64_t hash;
    uint16_t next; /* with the same place in `latest_read` */
    CallSite site;
    Datum datum;
    uint32_t address; /* of the first */
    uint64_t count;   /* until it is judged */
    bool scans_text;
    bool is_judged, was_used;
    int32_t defect;
} Read;

GArray *reads_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Read));
}

static Read *read_of(const Inspector *inspector, uint16_t origin)
{
    return &g_array_index(inspector->unwritten->reads, Read, origin - 1);
}

static Defect *defect_of(const Inspector *inspector, const Read *read)
{
    return read->defect == NO_DEFECT ? NULL
                                     : &g_array_index(inspector->defects.all, Defect, read->defect);
}

static void judge(Inspector *inspector, Read *read)
{
    g_autofree char *name = naming_datum(inspector->session, &read->datum, read->address);
    g_autofree char *summary = g_strdup_printf("uninitialised: %s (0x%08x)", name, read->address);
    Defect *defect = defects_add(&inspector->defects, inspector->session, inspector->checks,
                                 &(DefectReport){CHECK_UNINITIALISED, &read->site,
                                                 read->datum.variable.name, NULL, summary});

    read->is_judged = true;
    if (defect) {
        read->defect = (int32_t)(defect - (Defect *)inspector->defects.all->data);
        defect->count += read->count;
    }
}

/* C libraries look for a string's end a word at a time, and so read a few bytes past it. */
static bool scans_text(const Inspector *inspector)
{
    static const char *const scanners[] = {"strlen", "strnlen", "strcmp", "strncmp",
                                           "strcpy", "strncpy", "stpcpy", "strcat",
                                           "strchr", "memchr",  NULL};
    g_autofree char *function = naming_function(inspector->session, inspector->pc);

    return g_strv_contains(scanners, function);
}

static uint16_t find_or_add(Inspector *inspector, uint32_t address)
{
    Unwritten *unwritten = inspector->unwritten;
    const uint64_t hash = random_subkey(calls_innermost(&inspector->calls)->hash, inspector->pc);
    uint16_t *latest = &unwritten->latest_read[hash % G_N_ELEMENTS(unwritten->latest_read)];
    Read read = {hash, *latest, .defect = NO_DEFECT};

    for (uint16_t origin = *latest; origin; origin = read_of(inspector, origin)->next) {
        const Read *known = read_of(inspector, origin);

        if (known->hash == hash &&
            address - known->datum.variable.start < known->datum.variable.size) {
            return origin;
        }
    }
    if (unwritten->reads->len == MAX_READS) {
        unwritten->has_too_many_reads = true;
        return 0;
    }
    read.site = site_of(&inspector->calls, inspector->pc);
    read.datum = naming_find(inspector->session, &inspector->calls, inspector->pc, address);
    read.scans_text = scans_text(inspector);
    g_array_append_val(unwritten->reads, read);
    return *latest = (uint16_t)unwritten->reads->len;
}

uint16_t reads_note(Inspector *inspector, uint32_t address, uint32_t whole_size, bool is_alone)
{
    const uint16_t origin = find_or_add(inspector, address);
    Read *read = origin ? read_of(inspector, origin) : NULL;

    if (!read || (read->scans_text && address % 8)) {
        return 0;
    }
    if (read->is_judged) {
        Defect *defect = defect_of(inspector, read);

        if (defect) {
            defect->count++;
        }
        return origin;
    }
    read->address = read->count++ ? read->address : address;
    if (whole_size && is_alone &&
        variable_is_scalar_at(&read->datum.variable, address, whole_size)) {
        read->address = address;
        judge(inspector, read);
    }
    return origin;
}

void reads_send(Inspector *inspector, uint16_t origin, uint32_t address, const Device *by)
{
    const bool is_console = by == inspector->session->board->devices;
    g_autofree char *remark =
        g_strconcat("\nsent by ", is_console ? "the debug console" : by->name, NULL);
    Read own = {.address = address, .count = 1, .defect = NO_DEFECT};
    Read *read = origin ? read_of(inspector, origin) : &own;
    Defect *defect = NULL;

    if (!origin) {
        /* While DMA runs, the CPU may be anywhere. */
        own.site = is_console ? site_of(&inspector->calls, inspector->pc) : own.site;
        own.datum = naming_find(inspector->session, &inspector->calls, inspector->pc, address);
    }
    if (!read->is_judged) {
        judge(inspector, read);
    }
    defect = defect_of(inspector, read);
    if (defect && !defect->remark) {
        defect->remark = text_intern(remark);
    }
}

void reads_use(Inspector *inspector, uint16_t origin)
{
    Read *read = read_of(inspector, origin);
    Defect *defect = NULL;

    if (!read->is_judged) {
        judge(inspector, read);
    }
    defect = defect_of(inspector, read);
    if (defect && !defect->remark && !read->was_used) {
        g_autofree char *here = naming_code(inspector->session, inspector->pc);
        g_autofree char *there = naming_code(inspector->session, read->site.pc);
        g_autofree char *remark = g_strconcat("\nfirst used at ", here, NULL);

        defect->remark = g_str_equal(here, there) ? NULL : text_intern(remark);
    }
    read->was_used = true;
}
