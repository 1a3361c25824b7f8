/* The suffix of USB DFU files, and ST's DfuSe files, which have it too. */
#include <zlib.h>

#include "emulator/image/formats.h"
#include "emulator/util/error.h"
#include "emulator/util/message.h"

/* These count back from the end of the file. */
enum { SUFFIX_SIZE = 16, SUFFIX_SIGNATURE = 8, SUFFIX_LENGTH = 5, SUFFIX_CRC = 4 };

enum { PREFIX_SIZE = 11, PREFIX_TARGETS = 10 };
enum { TARGET_SIZE = 274, TARGET_ELEMENTS = 270 };
enum { ELEMENT_SIZE = 8 };

bool dfuse_recognise(GBytes *file)
{
    return bytes_start_with(file, "DfuSe\1");
}

GBytes *dfu_strip_suffix(GBytes *file, GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    const size_t length =
        size >= SUFFIX_SIZE && memcmp(bytes + size - SUFFIX_SIGNATURE, "UFD", 3) == 0
            ? bytes[size - SUFFIX_LENGTH]
            : 0;

    if (length < SUFFIX_SIZE || length > size) {
        if (dfuse_recognise(file)) {
            error_raise(error, ERROR_BAD_INPUT, ": the DfuSe file has no suffix; it is cut short");
            return NULL;
        }
        return g_bytes_ref(file);
    }
    if ((uint32_t)~crc32_z(0, bytes, size - SUFFIX_CRC) !=
        little_endian_32(bytes + size - SUFFIX_CRC)) {
        error_raise(error, ERROR_BAD_INPUT, ": the CRC in its DFU suffix is wrong; it is damaged");
        return NULL;
    }
    return g_bytes_new_from_bytes(file, 0, size - length);
}

static bool read_target(Image *image, Reader *reader, GError **error)
{
    const uint8_t *target = take_fixed(reader, TARGET_SIZE);

    if (!target || memcmp(target, "Target", strlen("Target")) != 0) {
        return bad_input(error, "the DfuSe file is damaged: a target is missing");
    }
    for (uint32_t left = little_endian_32(target + TARGET_ELEMENTS); left > 0; left--) {
        const uint8_t *element = take_fixed(reader, ELEMENT_SIZE);
        const uint32_t size = element ? little_endian_32(element + 4) : 0;
        const uint8_t *data = element ? take_fixed(reader, size) : NULL;

        if (!data) {
            return bad_input(error, "the DfuSe file is damaged: an element runs past its end");
        }
        if (!image_add_bytes(image, little_endian_32(element), data, size, error)) {
            return false;
        }
    }
    return true;
}

/* Tools disagree on what the sizes of the file and of a target count, so only elements' are used.
 */
bool dfuse_read(Image *image, GBytes *file, GError **error)
{
    Reader reader = {g_bytes_get_data(file, NULL), g_bytes_get_size(file), false};
    const uint8_t *prefix = take_fixed(&reader, PREFIX_SIZE);

    for (uint32_t i = 0; prefix && i < prefix[PREFIX_TARGETS]; i++) {
        if (!read_target(image, &reader, error)) {
            return error_within(error, ": ");
        }
    }
    return reader.left == 0 ||
           bad_input(error, ": the DfuSe file is damaged: %zu bytes belong to no element",
                     reader.left);
}
