/* Images that are on a board together: a GPtrArray of Image, the latest last. */
#ifndef IMAGE_FIRMWARE_H
#define IMAGE_FIRMWARE_H

#include "emulator/hw/board.h"
#include "emulator/image/image.h"

/* Reads each file once, and owns the images. */
typedef GHashTable ImageCache;

ImageCache *image_cache_new(void);

/* Images to be programmed at one go; overlap is an error. `names` ends with NULL. */
GPtrArray *firmware_read(ImageCache *cache, const char *const *names, const Machine *machine,
                         GError **error);

/* The machine that they fit and can start on; NULL if there is none. It reads them for each
 * machine, so a pipe needs a FileCache. */
const Machine *firmware_machine(const char *const *names);

/* Erases only the pages that the images cover. Those that they overwrite leave `loaded`. */
void firmware_program(Board *board, const GPtrArray *images, GPtrArray *loaded);

const Symbol *firmware_symbol(const GPtrArray *images, const char *name, GError **error);

/* "main+0x12 (main.c:7)", or as much of that as is known. */
char *firmware_describe(const GPtrArray *images, const Machine *machine, CodePlace place);

#endif
