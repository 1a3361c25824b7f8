/* The readers behind image_read. Their errors start with ": " or ":LINE: ", to follow a path. */
#ifndef IMAGE_FORMATS_H
#define IMAGE_FORMATS_H

#include <string.h>

#include "emulator/image/image.h"
#include "emulator/util/bytes.h"

static inline bool bytes_start_with(GBytes *file, const char *signature)
{
    return g_bytes_get_size(file) >= strlen(signature) &&
           memcmp(g_bytes_get_data(file, NULL), signature, strlen(signature)) == 0;
}

bool elf_recognise(GBytes *file);
bool elf_read(Image *image, GBytes *file, const Machine *machine, GError **error);

/* Intel HEX and Motorola S-records. */
bool records_recognise(const char *text);
bool records_read(Image *image, const char *text, GError **error);
GBytes *image_records_in_one_piece(const char *text, uint64_t *address, GError **error);

bool uf2_recognise(GBytes *file);
bool uf2_read(Image *image, GBytes *file, const Machine *machine, GError **error);

/* The file without its DFU suffix, if it has one. */
GBytes *dfu_strip_suffix(GBytes *file, GError **error);
/* These two take what is left. */
bool dfuse_recognise(GBytes *file);
bool dfuse_read(Image *image, GBytes *file, GError **error);

/* Any ZIP archive; but one that has an address and no manifest is data. `address` is the user's for
 * the application or bootloader, or NULL. */
bool nordic_recognise(GBytes *file, const uint32_t *address);
bool nordic_read(Image *image, GBytes *file, const Machine *machine, const uint32_t *address,
                 GError **error);

/* Bytes with no addresses, put at `address`; if that is NULL, where they are linked for. */
bool image_add_raw(Image *image, GBytes *raw, const Machine *machine, const uint32_t *address,
                   GError **error);

#endif
