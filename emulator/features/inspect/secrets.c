#include "emulator/features/inspect/secrets.h"

#include <string.h>

#include "emulator/features/inspect/writers.h"

/* Among 64 Ki words, one matches some word of a short asset by chance about once in 4,000. */
enum { WORD = 4, LONGEST_FOR_ONE_WORD = 64, SHORTEST_OF_A_LONG_ONE = 12, MAX_COPIES = 64 };

typedef enum { AS_IT_IS, WORDS_SWAPPED, INVERTED, IN_HEX, IN_CAPITAL_HEX, FORMS } Form;

typedef struct {
    Inspector *inspector;
    AssetId id;
    Form form;
    const uint8_t *bytes; /* in that form */
    uint32_t size;
    GHashTable *by_word; /* an offset plus 1 */
    uint32_t copies;     /* that are not suppressed */
} Search;

bool asset_is_secret(AssetId id)
{
    return id == ASSET_SEED || id == ASSET_SECURE_SEED || id == ASSET_KEY || asset_is_cells(id);
}

static GBytes *in_form(GBytes *value, Form form)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(value, &size);
    uint8_t *changed = form >= IN_HEX ? (uint8_t *)text_hex(bytes, size) : g_memdup2(bytes, size);

    size = form >= IN_HEX ? 2 * size : form == WORDS_SWAPPED ? size - size % WORD : size;
    for (size_t i = 0; i < size; i++) {
        changed[i] = form == WORDS_SWAPPED    ? bytes[i ^ (WORD - 1)]
                     : form == INVERTED       ? (uint8_t)~bytes[i]
                     : form == IN_CAPITAL_HEX ? (uint8_t)g_ascii_toupper((char)changed[i])
                                              : changed[i];
    }
    return g_bytes_new_take(changed, size);
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word = 0;

    memcpy(&word, bytes, sizeof word);
    return word;
}

/* RAM is full of words like 0 and -1. */
static bool is_distinctive(const uint8_t *word)
{
    uint32_t repeats = 0;

    for (uint32_t i = 1; i < WORD; i++) {
        repeats += memchr(word, word[i], i) != NULL;
    }
    return repeats < 2;
}

static void add_copy(Search *search, SramRange part, const char *place, const char *variable,
                     Writer writer)
{
    static const char *const forms[FORMS] = {"", ", with words swapped", ", inverted", ", in hex",
                                             ", in hex"};
    Inspector *inspector = search->inspector;
    const uint32_t scale = search->form >= IN_HEX ? 2 : 1;
    const CallSite site = writer_site(writer);
    g_autofree char *which =
        part.size == search->size
            ? g_strdup_printf("all %u bytes%s", part.size / scale, forms[search->form])
            : g_strdup_printf("bytes %u to %u%s", part.offset / scale,
                              (part.offset + part.size - 1) / scale, forms[search->form]);
    g_autofree char *who = writer_describe(inspector->session, writer);
    g_autofree char *summary =
        g_strdup_printf("secret: %s, %s, in %s, written by %s", asset_names[search->id], which,
                        place, writer.pc & 1 ? "the code" : who);
    const char *const texts[COPY_TEXTS] = {asset_names[search->id], which, place, who};
    Defect *defect = NULL;

    for (size_t i = 0; i < COPY_TEXTS; i++) {
        g_ptr_array_add(inspector->writers->copies, g_strdup(texts[i]));
    }
    if (asset_is_secret(search->id)) {
        defect = defects_add(&inspector->defects, inspector->session, inspector->checks,
                             &(DefectReport){CHECK_SECRETS, &site, variable, summary, summary});
    }
    if (defect) {
        defect->count++;
    }
    search->copies += defect || !asset_is_secret(search->id) || inspector->defects.has_more;
}

static bool is_enough(const Search *search, uint32_t at, SramRange part)
{
    if (search->form >= IN_HEX) {
        return part.size >= MIN(search->size, 2U * SHORTEST_OF_A_LONG_ONE);
    }
    return part.size >= MIN(search->size, (uint32_t)SHORTEST_OF_A_LONG_ONE) ||
           (search->size <= LONGEST_FOR_ONE_WORD && (at - part.offset) % WORD == 0);
}

static void add_copy_in_sram(Search *search, uint32_t at, SramRange part)
{
    const Inspector *inspector = search->inspector;
    const uint32_t address = inspector->sram->base + at;
    const Datum datum = naming_find(inspector->session, &inspector->calls, inspector->pc, address);
    const bool is_spent_stack = !datum.variable.name && !datum.is_on_stack &&
                                address < inspector->calls.sp &&
                                inspector->calls.sp - datum.variable.start <= datum.variable.size;
    g_autofree char *name = naming_datum(inspector->session, &datum, address);
    g_autofree char *place =
        g_strdup_printf("%s (0x%08x)", is_spent_stack ? "RAM below the stack" : name, address);

    add_copy(search, part, place, datum.variable.name,
             inspector->writers->bytes[at + part.size / 2]);
}

static void search_sram(Search *search)
{
    const Inspector *inspector = search->inspector;
    const uint8_t *ram = board_memory(inspector->session->board, inspector->sram)->bytes;
    const uint32_t end = inspector->sram->size;

    for (uint32_t at = 0; at + WORD <= end && search->copies < MAX_COPIES; at++) {
        const uint32_t found = GPOINTER_TO_UINT(
            g_hash_table_lookup(search->by_word, GUINT_TO_POINTER(word_at(ram + at))));
        SramRange part = {found - 1, 0};
        uint32_t start = at;

        while (found && start && part.offset && ram[start - 1] == search->bytes[part.offset - 1]) {
            start--;
            part.offset--;
        }
        while (found && start + part.size < end && part.offset + part.size < search->size &&
               ram[start + part.size] == search->bytes[part.offset + part.size]) {
            part.size++;
        }
        if (found && is_enough(search, start, part)) {
            add_copy_in_sram(search, start, part);
            at = start + part.size - 1;
        }
    }
}

static void search_registers(Search *search)
{
    const Inspector *inspector = search->inspector;
    CpuState cpu;

    inspector->session->system.engine->save(&cpu);
    for (uint64_t left = inspector->instructions->data_registers; left; left &= left - 1) {
        const uint32_t number = (uint32_t)__builtin_ctzll(left);
        const uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(
            search->by_word,
            GUINT_TO_POINTER(inspector->architecture->get_register(&cpu, number))));

        if (found) {
            g_autofree char *name = inspector->instructions->register_name(number);

            add_copy(search, (SramRange){found - 1, WORD}, name, name,
                     search->inspector->writers->registers[number]);
        }
    }
}

static void search_form(Search *search, GBytes *value)
{
    g_autoptr(GBytes) formed = in_form(value, search->form);
    g_autoptr(GHashTable) by_word = g_hash_table_new(NULL, NULL);

    search->bytes = g_bytes_get_data(formed, NULL);
    search->size = (uint32_t)g_bytes_get_size(formed);
    search->by_word = by_word;
    for (uint32_t offset = search->size - WORD + 1; offset-- > 0;) {
        if (is_distinctive(search->bytes + offset)) {
            g_hash_table_insert(by_word, GUINT_TO_POINTER(word_at(search->bytes + offset)),
                                GUINT_TO_POINTER(offset + 1));
        }
    }
    search->inspector->writers->has_searched |=
        asset_is_secret(search->id) && search->form == AS_IT_IS && g_hash_table_size(by_word) > 0;
    search_sram(search);
    if (search->form < IN_HEX) {
        search_registers(search);
    }
}

void secrets_search(Inspector *inspector, GBytes *const values[ASSETS])
{
    g_ptr_array_unref(inspector->writers->copies);
    inspector->writers->copies = g_ptr_array_new_with_free_func(g_free);
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        Search search = {inspector, id, .copies = 0};

        for (; search.form < FORMS && g_bytes_get_size(values[id]) >= WORD; search.form++) {
            search_form(&search, values[id]);
        }
    }
}
