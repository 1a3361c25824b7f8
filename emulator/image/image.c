#include "emulator/image/image.h"

#include <string.h>

#include "emulator/image/fit.h"
#include "emulator/image/formats.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (256 * MIB) /* debug information can dwarf the code */

static uint64_t segment_end(const Segment *segment)
{
    return (uint64_t)segment->address + segment->bytes->len;
}

static void segment_clear(void *segment)
{
    g_byte_array_unref(((Segment *)segment)->bytes);
}

static GArray *segments_new(void)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));

    g_array_set_clear_func(segments, segment_clear);
    return segments;
}

static Image *image_new(const char *path)
{
    Image *image = g_new0(Image, 1);

    image->path = g_strdup(path);
    image->segments = segments_new();
    return image;
}

void image_free(Image *image)
{
    g_free(image->path);
    g_array_unref(image->segments);
    symbols_free(image->symbols);
    g_free(image);
}

static Segment *last_segment(const Image *image)
{
    return image->segments->len ? image_segment(image, image->segments->len - 1) : NULL;
}

bool image_add_bytes(Image *image, uint64_t address, const uint8_t *bytes, size_t size,
                     GError **error)
{
    if (address + size > UINT64_C(1) << 32) {
        return bad_input(error, "data runs past the end of the address space");
    }
    if (size == 0) {
        return true;
    }
    if (!last_segment(image) || segment_end(last_segment(image)) != address) {
        const Segment segment = {(uint32_t)address, g_byte_array_new()};

        g_array_append_val(image->segments, segment);
    }
    g_byte_array_append(last_segment(image)->bytes, bytes, (guint)size);
    return true;
}

static int by_address(const void *a, const void *b)
{
    return compare_numbers(((const Segment *)a)->address, ((const Segment *)b)->address);
}

static bool put_in_order(Image *image, GError **error)
{
    g_autoptr(GArray) pieces = image->segments;

    image->segments = segments_new();
    g_array_sort(pieces, by_address);
    for (guint i = 0; i < pieces->len; i++) {
        const Segment *piece = &g_array_index(pieces, Segment, i);

        if (i > 0 && piece->address < segment_end(last_segment(image))) {
            return bad_input(error, ": it has data for 0x%08x twice", piece->address);
        }
        image_add_bytes(image, piece->address, piece->bytes->data, piece->bytes->len, NULL);
    }
    return pieces->len > 0 || bad_input(error, ": it holds nothing to load");
}

bool image_add_raw(Image *image, GBytes *raw, const Machine *machine, const uint32_t *address,
                   GError **error)
{
    const ImageRules *rules = image_rules(machine);
    uint32_t start = address ? *address : machine_memory(machine, MEMORY_FLASH)->base;

    if (!address && rules->link_address && !rules->link_address(raw, machine, &start, error)) {
        return false;
    }
    return image_add_bytes(image, start, g_bytes_get_data(raw, NULL), g_bytes_get_size(raw),
                           error) ||
           error_within(error, ": ");
}

/* A file that really has an @ in its name wins. */
static char *split_address(const char *name, bool *has_address, uint64_t *address)
{
    const char *at = strrchr(name, '@');

    *has_address = at && !g_file_test(name, G_FILE_TEST_EXISTS) &&
                   parse_count(at + 1, 0, UINT32_MAX, address, NULL);
    return *has_address ? g_strndup(name, (size_t)(at - name)) : g_strdup(name);
}

static bool decode(Image *image, GBytes *file, const Machine *machine, const uint32_t *address,
                   GError **error)
{
    const ImageRules *rules = image_rules(machine);
    const bool is_elf = elf_recognise(file);
    const bool is_uf2 = uf2_recognise(file);
    const bool is_dfuse = dfuse_recognise(file);
    g_autofree char *text = is_elf || is_uf2 || is_dfuse ? NULL : text_decode(file);
    const bool has_records = text && records_recognise(text);
    bool ok = false;

    if (address && (is_elf || is_uf2 || is_dfuse || has_records)) {
        return bad_input(error, ": it carries its own addresses; leave out the @");
    }
    if (is_elf) {
        return elf_read(image, file, machine, error) && put_in_order(image, error);
    }
    if (is_uf2) {
        ok = uf2_read(image, file, machine, error);
    } else if (is_dfuse) {
        ok = dfuse_read(image, file, error);
    } else if (has_records) {
        ok = records_read(image, text, error);
    } else if (nordic_recognise(file, address)) {
        ok = nordic_read(image, file, machine, address, error);
    } else {
        return image_add_raw(image, file, machine, address, error) && put_in_order(image, error) &&
               rules->check_raw(image, file, machine, address != NULL, error);
    }
    return ok && put_in_order(image, error) &&
           (!rules->check_cpu || rules->check_cpu(image, machine, error));
}

Image *image_read(const char *name, const Machine *machine, GError **error)
{
    bool has_address = false;
    uint64_t address = 0;
    g_autofree char *path = split_address(name, &has_address, &address);
    g_autoptr(GBytes) file = file_read(path, LARGEST_FILE, error);
    g_autoptr(GBytes) payload = file ? dfu_strip_suffix(file, error) : NULL;
    g_autoptr(Image) image = image_new(path);

    if (!file) {
        return NULL;
    }
    if (!payload ||
        !decode(image, payload, machine, has_address ? &(uint32_t){(uint32_t)address} : NULL,
                error) ||
        !image_rules(machine)->fit(image, machine, error)) {
        g_prefix_error(error, "%s", path);
        return NULL;
    }
    return g_steal_pointer(&image);
}

GBytes *image_records_in_one_piece(const char *text, uint64_t *address, GError **error)
{
    g_autoptr(Image) image = image_new("");
    const Segment *first = NULL;

    if (!records_read(image, text, error) || !put_in_order(image, error)) {
        return NULL;
    }
    first = image_segment(image, 0);
    if (image->segments->len > 1) {
        error_raise(error, ERROR_BAD_INPUT, ": a dump must be in one piece, but 0x%08x is missing",
                    (uint32_t)segment_end(first));
        return NULL;
    }
    *address = first->address;
    return g_bytes_new(first->bytes->data, first->bytes->len);
}

const uint8_t *image_bytes_at(const Image *image, uint32_t address, uint32_t size)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = image_segment(image, i);
        const uint32_t offset = address - segment->address;

        if ((uint64_t)offset + size <= segment->bytes->len) {
            return segment->bytes->data + offset;
        }
    }
    return NULL;
}

bool image_holds(const Image *image, uint32_t address)
{
    return image_bytes_at(image, address, 1) != NULL;
}

bool images_overlap(const Image *a, const Image *b, uint32_t *where)
{
    for (guint i = 0, j = 0; i < a->segments->len && j < b->segments->len;) {
        const Segment *in_a = image_segment(a, i);
        const Segment *in_b = image_segment(b, j);

        if (segment_end(in_a) <= in_b->address) {
            i++;
        } else if (segment_end(in_b) <= in_a->address) {
            j++;
        } else {
            *where = MAX(in_a->address, in_b->address);
            return true;
        }
    }
    return false;
}

uint32_t images_first_application(const GPtrArray *images)
{
    uint32_t first = 0;

    for (guint i = 0; i < images->len; i++) {
        const uint32_t application = ((const Image *)images->pdata[i])->application;

        first = application && (!first || application < first) ? application : first;
    }
    return first;
}
