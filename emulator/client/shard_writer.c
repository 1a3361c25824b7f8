#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "emulator/client/requirement.h"
#include "emulator/client/shard.h"
#include "emulator/util/error.h"

enum { BLOCK_SIZE = 32 << 10 }; /* merging holds one for each shard */

void shard_digest_add(GChecksum *digest, const char *text, size_t size)
{
    uint8_t kept[1024];
    size_t count = 0;

    for (size_t i = 0; i < size; i++) {
        kept[count] = (uint8_t)text[i];
        count += kept[count] > ' ';
        if (count == sizeof kept || i + 1 == size) {
            g_checksum_update(digest, kept, (gssize)count);
            count = 0;
        }
    }
}

static ssize_t write_and_digest(void *context, const char *text, size_t size)
{
    ShardWriter *writer = context;

    shard_digest_add(writer->digest, text, size);
    return (ssize_t)fwrite(text, 1, size, writer->out);
}

static void write_block(ShardWriter *writer)
{
    const uint32_t size = GUINT32_TO_LE(writer->block->len);
    uLongf packed_size = compressBound(writer->block->len);
    g_autofree uint8_t *packed = g_malloc(sizeof size + packed_size);
    g_autofree char *text = NULL;

    memcpy(packed, &size, sizeof size);
    compress2(packed + sizeof size, &packed_size, writer->block->data, writer->block->len,
              Z_BEST_SPEED);
    text = g_base64_encode(packed, sizeof size + packed_size);
    (void)fprintf(writer->spool, ",\n \"%s\"", text);
    g_byte_array_set_size(writer->block, 0);
}

static void end_entry(ShardWriter *writer)
{
    if (writer->block->len >= BLOCK_SIZE) {
        write_block(writer);
    }
    put_bytes(writer->block, writer->entry->data, writer->entry->len);
    g_byte_array_set_size(writer->entry, 0);
}

static void point_starts(CampaignListener *self, const PointResult *point)
{
    result_put(((ShardWriter *)self)->entry, point_result_fields, point);
    end_entry((ShardWriter *)self);
}

static void trial_ends(CampaignListener *self, G_GNUC_UNUSED const PointResult *point,
                       const TrialResult *trial)
{
    TrialResult raw = *trial;

    /* Whether `require` can be evaluated may depend on trials of other shards. */
    if (raw.status == TRIAL_SCRIPT_ERROR && g_str_equal(raw.failure->step, REQUIRE_STEP)) {
        raw.status = TRIAL_PASSED;
        raw.failure = NULL;
    }
    trial_result_put(((ShardWriter *)self)->entry, &raw);
    end_entry((ShardWriter *)self);
}

static FILE *open_spool(GError **error)
{
    g_autoptr(GError) reason = NULL;
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp(NULL, &path, &reason);

    if (file < 0) {
        error_raise(error, ERROR_CANNOT_RUN, "a shard needs a temporary file: %s", reason->message);
        return NULL;
    }
    unlink(path);
    return fdopen(file, "w+b");
}

ShardWriter *shard_writer_new(const Campaign *campaign, FILE *out, GError **error)
{
    Inputs inputs;
    FILE *spool = inputs_of(campaign, &inputs, error) ? open_spool(error) : NULL;
    ShardWriter *writer = NULL;

    if (!spool) {
        return NULL;
    }
    writer = g_new(ShardWriter, 1);
    *writer = (ShardWriter){
        .listener = {.point_starts = point_starts, .trial_ends = trial_ends},
        .json = fopencookie(writer, "w", (cookie_io_functions_t){.write = write_and_digest}),
        .out = out,
        .spool = spool,
        .digest = g_checksum_new(G_CHECKSUM_SHA256),
        .block = g_byte_array_new(),
        .entry = g_byte_array_new(),
    };
    put_number(writer->entry, RESULT_FORMAT);
    put_number(writer->entry, campaign->selection.shard);
    put_number(writer->entry, campaign->selection.shards);
    inputs_put(writer->entry, &inputs);
    end_entry(writer);
    result_put(writer->entry, run_result_fields, campaign->result);
    end_entry(writer);
    return writer;
}

bool shard_writer_end(ShardWriter *writer, GError **error)
{
    char piece[BUFSIZ];
    size_t size = 0;

    write_block(writer);
    (void)fputs(",\n\"" SHARD_KEY "\": [", writer->json);
    (void)fflush(writer->json);
    (void)fprintf(writer->out, "\"%s\"", g_checksum_get_string(writer->digest));
    if (fseek(writer->spool, 0, SEEK_SET) == 0) {
        while ((size = fread(piece, 1, sizeof piece, writer->spool))) {
            (void)fwrite(piece, 1, size, writer->out);
        }
    }
    (void)fputs("]}\n", writer->out);
    return (feof(writer->spool) && !ferror(writer->spool)) ||
           cannot_run(error, "the shard's temporary file in %s cannot be written: %s",
                      g_get_tmp_dir(), g_strerror(errno));
}

void shard_writer_free(ShardWriter *writer)
{
    (void)fclose(writer->json);
    (void)fclose(writer->spool);
    g_checksum_free(writer->digest);
    g_byte_array_unref(writer->block);
    g_byte_array_unref(writer->entry);
    g_free(writer);
}
