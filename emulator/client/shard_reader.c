/* A shard may be far larger than memory, so its JSON is scanned and not parsed. */
#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "emulator/client/shard.h"
#include "emulator/util/error.h"
#include "emulator/util/file_identity.h"

enum { MAX_COMPRESSION_RATIO = 1032 }; /* of zlib */

static int next_char(FILE *in)
{
    int c = 0;

    do {
        c = getc_unlocked(in);
    } while (c != EOF && g_ascii_isspace(c));
    return c;
}

static bool starts_an_object(FILE *in)
{
    int c = next_char(in);

    if (c == 0xef && getc_unlocked(in) == 0xbb && getc_unlocked(in) == 0xbf) {
        c = next_char(in);
    }
    return c == '{';
}

/* Stops inside the list that SHARD_KEY names, with all before it in `digest`. */
static bool find_blocks(FILE *in, GChecksum *digest, GError **error)
{
    g_autoptr(GString) text = g_string_new("{");
    bool is_quoted = false;
    bool is_escaped = false;
    uint64_t depth = 1;

    if (!starts_an_object(in)) {
        return bad_input(error, "%s", ferror(in) ? g_strerror(errno) : "not a result in JSON");
    }
    for (int c = 0; depth > 0 && (c = next_char(in)) > 0;) {
        g_string_append_c(text, (char)c);
        if (is_quoted || c == '"') {
            is_quoted ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
        } else if (c == '[' && depth == 1 && g_str_has_suffix(text->str, "\"" SHARD_KEY "\":[")) {
            shard_digest_add(digest, text->str, text->len);
            return true;
        } else {
            depth += c == '[' || c == '{';
            depth -= c == ']' || c == '}';
        }
        if (text->len >= BUFSIZ && (depth > 1 || text->len > LARGEST_ENTRY / 1024)) {
            shard_digest_add(digest, text->str, text->len);
            g_string_truncate(text, 0);
        }
    }
    return depth > 0 ? bad_input(error, "damaged: it ends too soon")
                     : bad_input(error, "not a shard; `coldcell test --shard I/N --json FILE` "
                                        "writes one, unless it ends in an error");
}

/* NULL at the end of the list. */
static char *read_string(FILE *in)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int c = next_char(in);

    if ((c == ',' ? next_char(in) : c) != '"') {
        return NULL;
    }
    while ((c = getc_unlocked(in)) != EOF && c != '"' && text->len < LARGEST_ENTRY) {
        g_string_append_c(text, (char)c);
    }
    return c == '"' ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

/* False if the file is no longer the one that was checked. */
static bool reopen(ShardReader *reader)
{
    struct stat now;

    reader->in = fopen(reader->path, "rbe");
    return reader->in && fstat(fileno(reader->in), &now) == 0 &&
           file_is_unchanged(&reader->status, &now) &&
           fseeko(reader->in, reader->offset, SEEK_SET) == 0;
}

static char *read_block_text(ShardReader *reader)
{
    char *text = NULL;

    if (!reader->in && !reopen(reader)) {
        g_clear_pointer(&reader->in, fclose);
        return NULL;
    }
    text = read_string(reader->in);
    if (S_ISREG(reader->status.st_mode)) {
        reader->offset = ftello(reader->in);
        g_clear_pointer(&reader->in, fclose);
    }
    return text;
}

static bool read_block(ShardReader *reader)
{
    g_autofree char *text = read_block_text(reader);
    size_t packed_size = 0;
    g_autofree uint8_t *packed = text ? g_base64_decode(text, &packed_size) : NULL;
    uint32_t declared = 0;
    uLongf size = 0;

    if (packed_size <= sizeof declared) {
        return false;
    }
    memcpy(&declared, packed, sizeof declared);
    size = GUINT32_FROM_LE(declared);
    if (size > MIN(packed_size * MAX_COMPRESSION_RATIO, LARGEST_ENTRY)) {
        return false;
    }
    g_byte_array_set_size(reader->block, (guint)size);
    if (uncompress(reader->block->data, &size, packed + sizeof declared,
                   packed_size - sizeof declared) != Z_OK) {
        return false;
    }
    reader->entries = (Reader){.at = reader->block->data, .left = size};
    return true;
}

bool shard_reader_next(ShardReader *reader, Reader *entry)
{
    if (reader->entries.left == 0 && !read_block(reader)) {
        return false;
    }
    *entry = (Reader){0};
    entry->at = take_bytes(&reader->entries, &entry->left);
    return !reader->entries.failed;
}

static bool read_head(ShardReader *reader, GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *declared = NULL;
    Reader head;

    if (!find_blocks(reader->in, digest, error)) {
        return false;
    }
    declared = read_string(reader->in);
    if (g_strcmp0(declared, g_checksum_get_string(digest)) != 0 ||
        !shard_reader_next(reader, &head)) {
        return bad_input(error, "damaged, or changed since it was written");
    }
    reader->format = take_number(&head);
    if (reader->format < 1 || reader->format > RESULT_FORMAT) {
        return bad_input(error, "it is from another version of coldcell; merge it with that");
    }
    reader->shard = take_number(&head);
    reader->shards = take_number(&head);
    reader->inputs = inputs_take(&head);
    return (!head.failed && reader->shard >= 1 && reader->shard <= reader->shards) ||
           bad_input(error, "damaged: it does not say which shard it is");
}

ShardReader *shard_reader_open(const char *path, GError **error)
{
    ShardReader *reader = g_new0(ShardReader, 1);

    reader->path = g_strdup(path);
    reader->block = g_byte_array_new();
    reader->in = fopen(path, "rbe");
    if (!(reader->in && fstat(fileno(reader->in), &reader->status) == 0
              ? read_head(reader, error)
              : bad_input(error, "%s", g_strerror(errno)))) {
        g_prefix_error(error, "%s: ", path);
        g_clear_pointer(&reader, shard_reader_free);
    }
    return reader;
}

void shard_reader_free(ShardReader *reader)
{
    g_clear_pointer(&reader->in, fclose);
    g_byte_array_unref(reader->block);
    g_free(reader->path);
    g_free(reader);
}
