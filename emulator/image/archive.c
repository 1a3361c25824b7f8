#include "emulator/image/archive.h"

#include <stdio.h>
#include <unzip.h>

#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { MAX_MEMBERS = 1024, LARGEST_MEMBER = 4 << 20, CASE_MATTERS = 1 };

static void *open_memory(void *file, G_GNUC_UNUSED const void *name, G_GNUC_UNUSED int mode)
{
    return fmemopen((void *)g_bytes_get_data(file, NULL), g_bytes_get_size(file), "r");
}

Archive *archive_open(GBytes *file, GError **error)
{
    zlib_filefunc64_def functions;
    unz_global_info64 info;
    g_autoptr(Archive) archive = NULL;

    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = open_memory;
    functions.opaque = file;
    archive = unzOpen2_64("", &functions);
    if (!archive || unzGetGlobalInfo64(archive, &info) != UNZ_OK) {
        error_raise(error, ERROR_BAD_INPUT, "the ZIP archive is cut short or damaged");
        return NULL;
    }
    if (info.number_entry > MAX_MEMBERS) {
        error_raise(error, ERROR_BAD_INPUT, "the ZIP archive has more than the limit of %d files",
                    MAX_MEMBERS);
        return NULL;
    }
    return g_steal_pointer(&archive);
}

void archive_close(Archive *archive)
{
    unzClose(archive);
}

bool archive_holds(Archive *archive, const char *name)
{
    return unzLocateFile(archive, name, CASE_MATTERS) == UNZ_OK;
}

/* It stops at the size that the archive states, and closing checks the CRC. */
static GBytes *unpack(Archive *archive, uint32_t size)
{
    g_autofree uint8_t *bytes = g_malloc(size + 1);
    bool is_whole = false;

    if (unzOpenCurrentFile(archive) != UNZ_OK) {
        return NULL;
    }
    is_whole = unzReadCurrentFile(archive, bytes, size) == (int)size;
    return unzCloseCurrentFile(archive) == UNZ_OK && is_whole
               ? g_bytes_new_take(g_steal_pointer(&bytes), size)
               : NULL;
}

GBytes *archive_read(Archive *archive, const char *name, GError **error)
{
    g_autofree char *shown = text_shown(name);
    unz_file_info64 info;
    GBytes *bytes = NULL;

    if (!archive_holds(archive, name) ||
        unzGetCurrentFileInfo64(archive, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK) {
        error_raise(error, ERROR_BAD_INPUT, "the ZIP archive has no %s", shown);
    } else if (info.uncompressed_size > LARGEST_MEMBER) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s in the ZIP archive is larger than the limit of %d MiB", shown,
                    LARGEST_MEMBER >> 20);
    } else if (!(bytes = unpack(archive, (uint32_t)info.uncompressed_size))) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s in the ZIP archive is damaged, encrypted, or packed by another method "
                    "than deflate",
                    shown);
    }
    return bytes;
}
