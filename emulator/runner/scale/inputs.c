#include "emulator/runner/scale/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/core/file.h"

static GHashTable *files_read; /* path to digest */

/* An ELF file names the folder that it was built in, so only what it loads counts. */
static void note_file(const char *path, GBytes *bytes)
{
    static const char elf[] = {0x7f, 'E', 'L', 'F'};
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = NULL;

    if (g_hash_table_contains(files_read, path) ||
        (size >= sizeof elf && memcmp(data, elf, sizeof elf) == 0)) {
        return;
    }
    text = text_decode(bytes);
    g_hash_table_insert(files_read, g_strdup(path),
                        text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)
                             : g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes));
}

void inputs_begin(void)
{
    files_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    file_listen(note_file);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Of the facts as a set, which it empties. */
static void digest_facts(GPtrArray *facts, uint8_t digest[INPUT_DIGEST_SIZE])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    g_ptr_array_sort(facts, by_text);
    for (guint i = 0; i < facts->len; i++) {
        if (i == 0 || !g_str_equal(facts->pdata[i], facts->pdata[i - 1])) {
            g_checksum_update(checksum, facts->pdata[i], (gssize)strlen(facts->pdata[i]) + 1);
        }
    }
    g_checksum_get_digest(checksum, digest, &(size_t){INPUT_DIGEST_SIZE});
    g_ptr_array_set_size(facts, 0);
}

static void add_settings(GPtrArray *facts, guint run, const char *kind, const Settings *settings)
{
    for (guint i = 0; i + 1 < settings->len; i += 2) {
        const char *value = settings->pdata[i + 1];
        const char *slash = strrchr(value, '/');
        const bool is_path = slash && g_file_test(value, G_FILE_TEST_EXISTS);

        g_ptr_array_add(facts,
                        g_strdup_printf("%u %s %s=%s", run, kind, (const char *)settings->pdata[i],
                                        is_path ? slash + 1 : value));
    }
}

static void add_flags(GPtrArray *facts, const Campaign *campaign)
{
    g_ptr_array_add(facts, g_strdup_printf("%" PRIu64 " %" PRIu64, campaign->selection.cap,
                                           campaign->selection.trial));
    for (guint i = 0; i < campaign->runs->len; i++) {
        const Overrides *overrides = ((ScenarioRun *)campaign->runs->pdata[i])->scenario->overrides;

        add_settings(facts, i, "option", overrides->options);
        add_settings(facts, i, "parameter", overrides->parameters);
        add_settings(facts, i, "network", overrides->network);
    }
}

static char *digest_image(const Image *image)
{
    const GArray *symbols = image->symbols ? symbols_all(image->symbols) : NULL;
    g_autoptr(GByteArray) all = g_byte_array_new();

    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = &g_array_index(image->segments, Segment, i);

        put_number(all, segment->address);
        put_bytes(all, segment->bytes->data, segment->bytes->len);
    }
    for (guint i = 0; symbols && i < symbols->len; i++) {
        put_text(all, g_array_index(symbols, Symbol, i).name);
        put_number(all, g_array_index(symbols, Symbol, i).address);
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, all->data, all->len);
}

Inputs inputs_end(const Campaign *campaign)
{
    g_autoptr(GHashTable) files = g_steal_pointer(&files_read);
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func(g_free);
    Inputs inputs = {0};
    GHashTableIter each;
    void *value = NULL;

    file_listen(NULL);
    if (!campaign) {
        return inputs;
    }
    g_ptr_array_add(facts, g_strdup(coldcell_version()));
    digest_facts(facts, inputs.digests[INPUT_VERSION]);
    for (guint i = 0; i < campaign->runs->len; i++) {
        const Scenario *scenario = ((ScenarioRun *)campaign->runs->pdata[i])->scenario;

        g_ptr_array_add(facts, g_strdup_printf("%u %s", i, scenario->text));
    }
    digest_facts(facts, inputs.digests[INPUT_SCENARIOS]);
    add_flags(facts, campaign);
    digest_facts(facts, inputs.digests[INPUT_FLAGS]);
    for (g_hash_table_iter_init(&each, campaign->images);
         g_hash_table_iter_next(&each, NULL, &value);) {
        g_ptr_array_add(facts, digest_image(value));
    }
    digest_facts(facts, inputs.digests[INPUT_FIRMWARE]);
    for (g_hash_table_iter_init(&each, files); g_hash_table_iter_next(&each, NULL, &value);) {
        g_ptr_array_add(facts, g_strdup(value));
    }
    digest_facts(facts, inputs.digests[INPUT_FILES]);
    return inputs;
}

const char *inputs_difference(const Inputs *a, const Inputs *b)
{
    static const char *const names[INPUT_KINDS] = {
        "another version of coldcell", "other scenarios",
        "another seed, or other flags (--set, --trials, board options)", "other firmware",
        "another target, state, profile or other input file"};

    for (InputKind kind = 0; kind < INPUT_KINDS; kind++) {
        if (memcmp(a->digests[kind], b->digests[kind], INPUT_DIGEST_SIZE) != 0) {
            return names[kind];
        }
    }
    return NULL;
}

void inputs_put(GByteArray *message, const Inputs *inputs)
{
    put_bytes(message, inputs, sizeof *inputs);
}

Inputs inputs_take(Reader *reader)
{
    Inputs inputs = {0};
    size_t size = 0;
    const uint8_t *bytes = take_bytes(reader, &size);

    memcpy(&inputs, bytes, MIN(size, sizeof inputs));
    return inputs;
}
