#include "emulator/client/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "emulator/client/shard.h"
#include "emulator/util/error.h"

static const char magic[16] = "coldcell resume";

struct Checkpoint {
    char *path;
    FILE *in, *out;
    uint64_t in_left; /* bytes of what was there at the start */
    uint64_t count;
    GByteArray *entry;

    /* Entries that were added in order form a rising sequence. The few others are kept in memory.
     */
    TrialId last_in_sequence, next_id;
    TrialResult *next;
    GHashTable *out_of_order;
};

static bool is_before(TrialId a, TrialId b)
{
    return a.scenario != b.scenario ? a.scenario < b.scenario : a.number < b.number;
}

static guint id_hash(const void *id)
{
    return (guint)((const TrialId *)id)->number;
}

static gboolean id_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(TrialId)) == 0;
}

static void write_entry(Checkpoint *checkpoint)
{
    GByteArray *entry = checkpoint->entry;
    const uint32_t frame[] = {GUINT32_TO_LE(entry->len),
                              GUINT32_TO_LE((uint32_t)crc32(0, entry->data, entry->len))};

    (void)fwrite(frame, sizeof frame, 1, checkpoint->out);
    (void)fwrite(entry->data, 1, entry->len, checkpoint->out);
}

/* False at the end, which is also where a killed run left an entry half written. */
static bool read_entry(Checkpoint *checkpoint, Reader *reader)
{
    GByteArray *entry = checkpoint->entry;
    uint32_t frame[2];

    if (checkpoint->in_left < sizeof frame || fread(frame, sizeof frame, 1, checkpoint->in) != 1 ||
        GUINT32_FROM_LE(frame[0]) > MIN(checkpoint->in_left - sizeof frame, LARGEST_ENTRY)) {
        return false;
    }
    g_byte_array_set_size(entry, GUINT32_FROM_LE(frame[0]));
    if (entry->len == 0 || fread(entry->data, 1, entry->len, checkpoint->in) != entry->len ||
        crc32(0, entry->data, entry->len) != GUINT32_FROM_LE(frame[1])) {
        return false;
    }
    checkpoint->in_left -= sizeof frame + entry->len;
    *reader = (Reader){.at = entry->data, .left = entry->len};
    return true;
}

/* Returns whether it is one of the sequence. */
static bool take_id(Reader *entry, TrialId *id)
{
    id->scenario = take_number(entry);
    id->number = take_number(entry);
    return take_number(entry);
}

static void read_next(Checkpoint *checkpoint)
{
    Reader entry;

    checkpoint->next = NULL;
    while (!checkpoint->next && read_entry(checkpoint, &entry)) {
        if (take_id(&entry, &checkpoint->next_id)) {
            checkpoint->next = trial_result_take(&entry);
        }
    }
}

/* Leaves `in` at the first trial, and cuts off a damaged tail. */
static bool scan(Checkpoint *checkpoint)
{
    const off_t start = ftello(checkpoint->in);
    const uint64_t size = checkpoint->in_left;
    Reader entry;
    TrialId id;

    for (; read_entry(checkpoint, &entry); checkpoint->count++) {
        if (take_id(&entry, &id)) {
            checkpoint->last_in_sequence = id;
        } else {
            g_hash_table_insert(checkpoint->out_of_order, g_memdup2(&id, sizeof id),
                                trial_result_take(&entry));
        }
    }
    checkpoint->in_left = size - checkpoint->in_left;
    return ftruncate(fileno(checkpoint->out), start + (off_t)checkpoint->in_left) == 0 &&
           fseeko(checkpoint->in, start, SEEK_SET) == 0;
}

static bool start_over(Checkpoint *checkpoint, const Inputs *inputs, const Selection *selection)
{
    checkpoint->in_left = 0;
    g_byte_array_set_size(checkpoint->entry, 0);
    put_number(checkpoint->entry, RESULT_FORMAT);
    put_number(checkpoint->entry, selection->shard);
    put_number(checkpoint->entry, selection->shards);
    inputs_put(checkpoint->entry, inputs);
    if (ftruncate(fileno(checkpoint->out), 0) != 0) {
        return false;
    }
    (void)fwrite(magic, sizeof magic, 1, checkpoint->out);
    write_entry(checkpoint);
    return fflush(checkpoint->out) == 0;
}

static const char *difference_of(Reader *head, const Inputs *inputs, const Selection *selection)
{
    if (take_number(head) != RESULT_FORMAT) {
        return "another version of coldcell";
    }
    if (take_number(head) != selection->shard || take_number(head) != selection->shards) {
        return "another --shard";
    }
    const Inputs theirs = inputs_take(head);

    return inputs_difference(inputs, &theirs);
}

static bool open_file(Checkpoint *checkpoint, GError **error)
{
    const int file =
        open(checkpoint->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    struct stat status;
    char start[sizeof magic];

    checkpoint->out = file >= 0 ? fdopen(file, "ab") : NULL;
    checkpoint->in = checkpoint->out ? fopen(checkpoint->path, "rbe") : NULL;
    if (!checkpoint->in) {
        return bad_input(error, "cannot be written: %s", g_strerror(errno));
    }
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return bad_input(error, "another run is using it");
    }
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_size && (fread(start, sizeof start, 1, checkpoint->in) != 1 ||
                            memcmp(start, magic, sizeof magic) != 0))) {
        return bad_input(error, "not a checkpoint; --resume takes a file of its own, new at first");
    }
    checkpoint->in_left = status.st_size ? (uint64_t)status.st_size - sizeof magic : 0;
    return true;
}

static bool load(Checkpoint *checkpoint, const Inputs *inputs, const Selection *selection,
                 OtherRun other_run, GError **error)
{
    Reader head;
    const bool has_head = read_entry(checkpoint, &head);
    const char *difference = has_head ? difference_of(&head, inputs, selection) : NULL;

    if (difference && other_run == OTHER_RUN_IS_REFUSED) {
        return bad_input(error, "it is from a run with %s; remove it to start over", difference);
    }
    if (!(has_head && !difference ? scan(checkpoint) : start_over(checkpoint, inputs, selection))) {
        return cannot_run(error, "cannot be written: %s", g_strerror(errno));
    }
    read_next(checkpoint);
    return true;
}

static void checkpoint_free(Checkpoint *checkpoint)
{
    g_clear_pointer(&checkpoint->in, fclose);
    g_clear_pointer(&checkpoint->out, fclose);
    g_clear_pointer(&checkpoint->next, trial_result_free);
    g_hash_table_unref(checkpoint->out_of_order);
    g_byte_array_unref(checkpoint->entry);
    g_free(checkpoint->path);
    g_free(checkpoint);
}

Checkpoint *checkpoint_open(const char *path, const Inputs *inputs, const Selection *selection,
                            OtherRun other_run, GError **error)
{
    Checkpoint *checkpoint = g_new0(Checkpoint, 1);

    checkpoint->path = g_strdup(path);
    checkpoint->entry = g_byte_array_new();
    checkpoint->out_of_order =
        g_hash_table_new_full(id_hash, id_equal, g_free, (GDestroyNotify)trial_result_free);
    if (!open_file(checkpoint, error) || !load(checkpoint, inputs, selection, other_run, error)) {
        g_prefix_error(error, "%s: ", path);
        g_clear_pointer(&checkpoint, checkpoint_free);
    }
    return checkpoint;
}

void checkpoint_close(Checkpoint *checkpoint, bool is_needed)
{
    if (!is_needed || checkpoint->count == 0) {
        unlink(checkpoint->path);
    }
    checkpoint_free(checkpoint);
}

uint64_t checkpoint_count(const Checkpoint *checkpoint)
{
    return checkpoint->count;
}

bool checkpoint_has(const Checkpoint *checkpoint, TrialId trial)
{
    return (checkpoint->next && id_equal(&checkpoint->next_id, &trial)) ||
           g_hash_table_contains(checkpoint->out_of_order, &trial);
}

TrialResult *checkpoint_take(Checkpoint *checkpoint, TrialId trial)
{
    g_autofree void *key = NULL;
    void *result = NULL;

    if (!g_hash_table_steal_extended(checkpoint->out_of_order, &trial, &key, &result)) {
        result = checkpoint->next;
        read_next(checkpoint);
    }
    return result;
}

void checkpoint_add(Checkpoint *checkpoint, TrialId trial, const TrialResult *result,
                    bool is_in_order)
{
    const bool is_in_sequence = is_in_order && is_before(checkpoint->last_in_sequence, trial);

    if (result->status == TRIAL_CRASHED) {
        return;
    }
    checkpoint->last_in_sequence = is_in_sequence ? trial : checkpoint->last_in_sequence;
    checkpoint->count++;
    g_byte_array_set_size(checkpoint->entry, 0);
    put_number(checkpoint->entry, trial.scenario);
    put_number(checkpoint->entry, trial.number);
    put_number(checkpoint->entry, is_in_sequence);
    trial_result_put(checkpoint->entry, result);
    write_entry(checkpoint);
}

bool checkpoint_flush(Checkpoint *checkpoint, GError **error)
{
    return (fflush(checkpoint->out) == 0 && !ferror(checkpoint->out)) ||
           cannot_run(error, "%s: cannot be written: %s", checkpoint->path, g_strerror(errno));
}
