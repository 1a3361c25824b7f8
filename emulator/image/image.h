/* A firmware file, read and checked against a machine. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "emulator/hw/machine.h"
#include "emulator/image/symbols.h"

typedef struct {
    uint32_t address;
    GByteArray *bytes;
} Segment;

typedef struct {
    char *path;
    GArray *segments;       /* in order of address, none touching */
    Symbols *symbols;       /* NULL unless it is an ELF file */
    uint32_t bytes_in_sram; /* which no programmer can put there; they are not in `segments` */
    uint32_t application;   /* its vector table, if it leaves the start of flash free; else 0 */
} Image;

/* `name` is FILE or FILE@ADDRESS. The format is told by content. */
Image *image_read(const char *name, const Machine *machine, GError **error);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

static inline Segment *image_segment(const Image *image, guint index)
{
    return &g_array_index(image->segments, Segment, index);
}

/* NULL unless it has all of them. */
const uint8_t *image_bytes_at(const Image *image, uint32_t address, uint32_t size);
bool image_holds(const Image *image, uint32_t address);
bool images_overlap(const Image *a, const Image *b, uint32_t *where);
/* The lowest `application` of any of them; 0 if none has one. */
uint32_t images_first_application(const GPtrArray *images);

/* For the readers of each format. */
bool image_add_bytes(Image *image, uint64_t address, const uint8_t *bytes, size_t size,
                     GError **error);

#endif
