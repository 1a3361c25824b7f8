#include "emulator/features/inspect/secrets.h"

#include "emulator/cpu/access.h"
#include "emulator/features/inspect/writers.h"
#include "emulator/puf/secret_search.h"

enum { MAX_COPIES = 64 };

typedef struct {
    Inspector *inspector;
    AssetId id;
    bool is_new_boot;
    SecretCopy copy;
    uint32_t copies; /* that are not suppressed */
} Search;

bool asset_is_secret(AssetId id)
{
    return id == ASSET_SEED || id == ASSET_SECURE_SEED || id == ASSET_KEY || asset_is_cells(id);
}

static void add_copy(Search *search, const char *place, const char *variable, Writer writer)
{
    Inspector *inspector = search->inspector;
    const SecretCopy *copy = &search->copy;
    const CallSite site = writer_site(writer);
    g_autofree char *which = copy->size == g_bytes_get_size(inspector->writers->assets[search->id])
                                 ? g_strdup_printf("all %zu bytes%s", copy->size, copy->form)
                                 : g_strdup_printf("bytes %zu to %zu%s", copy->offset,
                                                   copy->offset + copy->size - 1, copy->form);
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
    if (defect && (search->is_new_boot || !defect->count)) {
        defect->count++;
    }
    search->copies += defect || !asset_is_secret(search->id) || inspector->defects.has_more;
}

static void add_copy_in_sram(Search *search)
{
    const Inspector *inspector = search->inspector;
    const uint32_t address = inspector->sram->base + (uint32_t)search->copy.at;
    const Datum datum = naming_find(inspector->session, &inspector->calls, inspector->pc, address);
    const bool is_spent_stack = !datum.variable.name && !datum.is_on_stack &&
                                address < inspector->calls.sp &&
                                inspector->calls.sp - datum.variable.start <= datum.variable.size;
    g_autofree char *name = naming_datum(inspector->session, &datum, address);
    g_autofree char *place =
        g_strdup_printf("%s (0x%08x)", is_spent_stack ? "RAM below the stack" : name, address);

    add_copy(search, place, datum.variable.name,
             inspector->writers->bytes[search->copy.at + search->copy.length / 2]);
}

static void search_registers(Search *search, const SecretIndex *index)
{
    const Inspector *inspector = search->inspector;
    CpuState cpu;

    inspector->session->system.engine->save(&cpu);
    for (uint64_t left = inspector->instructions->data_registers; left; left &= left - 1) {
        const uint32_t number = (uint32_t)__builtin_ctzll(left);
        const uint32_t word = machine_order(inspector->session->board->machine,
                                            inspector->architecture->get_register(&cpu, number), 4);

        search->copy = (SecretCopy){0};
        if (secret_next_copy(index, (const uint8_t *)&word, sizeof word, &search->copy)) {
            g_autofree char *name =
                instruction_register_name(inspector->session->board->machine, number);

            add_copy(search, name, name, inspector->writers->registers[number]);
        }
    }
}

static void search_assets(Inspector *inspector, bool is_new_boot)
{
    Writers *writers = inspector->writers;
    const Access all = {BY_ORACLE, inspector->sram, .size = inspector->sram->size};
    g_autofree uint8_t *ram = g_malloc(all.size);

    access_unchecked(inspector->session->board, &all, ram); /* which looks into caches too */
    g_ptr_array_unref(writers->copies);
    writers->copies = g_ptr_array_new_with_free_func(g_free);
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_autoptr(SecretIndex) index = secret_index_new(writers->assets[id]);
        Search search = {inspector, id, is_new_boot, .copies = 0};

        if (secret_is_blank(index)) {
            continue;
        }
        writers->has_searched |= asset_is_secret(id);
        while (search.copies < MAX_COPIES &&
               secret_next_copy(index, ram, inspector->sram->size, &search.copy)) {
            add_copy_in_sram(&search);
        }
        search_registers(&search, index);
    }
}

void secrets_search(Inspector *inspector, GBytes *const values[ASSETS])
{
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_bytes_unref(inspector->writers->assets[id]);
        inspector->writers->assets[id] = g_bytes_ref(values[id]);
    }
    search_assets(inspector, true);
}

void secrets_search_again(Inspector *inspector)
{
    if (inspector->writers && inspector->writers->has_searched &&
        inspector->session->board->state.mode == POWER_ON) {
        search_assets(inspector, false);
    }
}
