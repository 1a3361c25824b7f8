#include "emulator/features/faults/places.h"

#include <string.h>

#include "emulator/image/plain_names.h"
#include "emulator/util/document.h"

enum { LONGEST_LINE = 160 };

struct Places {
    const char *sources;
    GHashTable *by_key, *paths;
    GHashTable *files; /* their lines, by name */
};

static void place_free(void *place)
{
    fault_place_clear(&((Place *)place)->named);
    g_free(((Place *)place)->overwritten);
    g_free(place);
}

static guint hash_trace(const void *key)
{
    const Backtrace *trace = key;
    guint hash = 0;

    for (uint32_t i = 0; i < trace->count; i++) {
        hash = hash * 31 + trace->frames[i].address;
    }
    return hash;
}

static gboolean traces_are_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Backtrace)) == 0;
}

static void path_free(void *data)
{
    CallPath *path = data;

    g_ptr_array_unref(path->lines);
    result_free(fault_place_fields, path->caller);
    g_free(path);
}

Places *places_new(const char *sources)
{
    Places *places = g_new0(Places, 1);

    places->sources = sources;
    places->by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, place_free);
    places->paths = g_hash_table_new_full(hash_trace, traces_are_equal, NULL, path_free);
    places->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    return places;
}

void places_free(Places *places)
{
    g_hash_table_unref(places->by_key);
    g_hash_table_unref(places->paths);
    g_hash_table_unref(places->files);
    g_free(places);
}

/* The firmware gives only a file's name, so it reaches nothing outside the user's folder. */
static char *source_text(Places *places, const char *source)
{
    const char *colon = strrchr(source, ':');
    const uint64_t number = g_ascii_strtoull(colon + 1, NULL, 10);
    g_autofree char *name = g_strndup(source, (size_t)(colon - source));
    char **lines = g_hash_table_lookup(places->files, name);
    g_autofree char *line = NULL;

    if (!lines) {
        g_autofree char *path = g_build_filename(places->sources, name, NULL);
        g_autofree char *text = *name != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                    ? document_read_text(path, "a source file", NULL)
                                    : NULL;

        lines = g_strsplit(text ? text : "", "\n", -1);
        g_hash_table_insert(places->files, g_steal_pointer(&name), lines);
    }
    line = g_strstrip(g_strdup(number && number <= g_strv_length(lines) ? lines[number - 1] : ""));
    return text_printable(g_strdelimit(line, "\t", ' '), MIN(strlen(line), LONGEST_LINE));
}

static char *shown_name(const Symbol *function)
{
    g_autofree char *name = plain_name(function ? function->name : "");

    return text_shown(name);
}

static FaultPlace name_place(Places *places, const GPtrArray *images, Instruction instruction)
{
    const Symbol *function = NULL;
    g_autofree char *source = NULL;

    for (guint i = images->len; !function && i-- > 0;) {
        Symbols *symbols = ((const Image *)images->pdata[i])->symbols;

        function = symbols ? symbols_function_at(symbols, instruction.address) : NULL;
        source = function ? symbols_source_line(symbols, instruction.address) : NULL;
    }
    return (FaultPlace){
        .address = instruction.address,
        .size = instruction.size,
        .code = instruction.code,
        .function = shown_name(function),
        .source = text_shown(source ? source : ""),
        .text = source && places->sources ? source_text(places, source) : g_strdup(""),
    };
}

Place *places_find(Places *places, const Session *session, Instruction instruction)
{
    const uint64_t key = (uint64_t)instruction.code << 32 | instruction.address;
    Place *place = g_hash_table_lookup(places->by_key, &key);

    if (!place) {
        place = g_new0(Place, 1);
        place->key = key;
        place->named = name_place(places, session->state.loaded, instruction);
        place->named.assembly = instruction_listing(session->board->machine, instruction);
        g_hash_table_insert(places->by_key, &place->key, place);
    }
    return place;
}

static FaultPlace *name_caller(Places *places, const Session *session, const Backtrace *trace)
{
    uint32_t address = 0;
    const SourcePlace *own = backtrace_own_caller(session, trace, &address);
    const FrameInfo *leaf =
        own ? frame_places(session->state.loaded, trace->frames->address) : NULL;
    const Instruction call = instruction_fetch(session->board, address);
    g_autofree char *source = own ? source_place_line(own) : NULL;

    if (!own || (leaf && own == leaf->places)) {
        return NULL;
    }
    return g_memdup2(
        &(FaultPlace){address, call.size, call.code,
                      instruction_listing(session->board->machine, call), text_shown(own->function),
                      text_shown(source),
                      *source && places->sources ? source_text(places, source) : g_strdup("")},
        sizeof(FaultPlace));
}

const CallPath *places_find_path(Places *places, const Session *session, uint32_t pc)
{
    Backtrace trace = session_backtrace(session);
    CallPath *path = NULL;

    /* The CPU may have gone on to the next instruction, which is as deep in the stack. */
    if (trace.frames->address - pc <= sizeof(uint32_t)) {
        trace.frames->address = pc;
    }
    path = g_hash_table_lookup(places->paths, &trace);
    if (!path) {
        path = g_new(CallPath, 1);
        *path = (CallPath){trace, backtrace_describe(session, &trace),
                           name_caller(places, session, &trace)};
        g_hash_table_insert(places->paths, &path->trace, path);
    }
    return path;
}
