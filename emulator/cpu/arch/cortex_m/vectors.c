#include "emulator/cpu/arch/cortex_m/vectors.h"

#include <string.h>

#include "emulator/image/formats.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"

/* Where the Cortex-M's memory map puts on-chip SRAM, on any chip. */
#define ANY_SRAM_START UINT32_C(0x20000000)
#define ANY_SRAM_END UINT32_C(0x20100000)
#define MCUBOOT_MAGIC UINT32_C(0x96f3b83d)

enum {
    TABLE_ALIGNMENT = 128, /* the least that VTOR can hold */
    IMAGE_ALIGNMENT = 256, /* the least that a table with our chips' interrupts needs */
    SMALLEST_PAGE = 1024,
    MAX_POINTERS = 8192,
    SHORTEST_STRING = 6,
};

bool vectors_at(const Image *image, uint32_t address, Vectors *vectors)
{
    const uint8_t *bytes = image_bytes_at(image, address, sizeof *vectors);

    return bytes && memcpy(vectors, bytes, sizeof *vectors);
}

bool vectors_stack_is_plausible(uint32_t stack)
{
    return stack > ANY_SRAM_START && stack <= ANY_SRAM_END;
}

static bool read_table(const uint8_t *bytes, Vectors *vectors)
{
    memcpy(vectors, bytes, sizeof *vectors);
    return vectors_stack_is_plausible(vectors->stack) && vectors->reset & 1;
}

uint32_t vectors_find(const Image *image, const Machine *machine)
{
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);

    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = image_segment(image, i);
        Vectors vectors;

        for (size_t at = -segment->address % TABLE_ALIGNMENT;
             segment->address - flash->base < flash->size &&
             at + sizeof vectors <= segment->bytes->len;
             at += TABLE_ALIGNMENT) {
            if (read_table(segment->bytes->data + at, &vectors) &&
                image_holds(image, vectors.reset)) {
                return segment->address + (uint32_t)at;
            }
        }
    }
    return 0;
}

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    GArray *pointers; /* its distinct words that could be addresses in it */
} RawImage;

/* MCUboot's header may come first, or blank room for it. */
static size_t table_offset(const uint8_t *bytes, size_t size)
{
    size_t blank = 0;

    if (size >= 12 && little_endian_32(bytes) == MCUBOOT_MAGIC) {
        return little_endian_32(bytes + 8) & UINT16_MAX;
    }
    while (blank < size && bytes[blank] == bytes[0] && (bytes[0] == 0 || bytes[0] == 0xff)) {
        blank++;
    }
    return blank - blank % TABLE_ALIGNMENT;
}

static GArray *pointers_between(const RawImage *raw, uint32_t lowest, uint32_t end)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *pointers = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (uint32_t at = 0; at + 4 <= raw->size && pointers->len < MAX_POINTERS; at += 4) {
        const uint32_t word = little_endian_32(raw->bytes + at);

        if (word > lowest && word < end && g_hash_table_add(seen, GUINT_TO_POINTER(word))) {
            g_array_append_val(pointers, word);
        }
    }
    return pointers;
}

/* A push of the link register or of a frame pointer, a jump to itself, or a return. */
static bool starts_function(const uint8_t *code)
{
    const uint32_t first = little_endian_16(code);

    return first >> 8 == 0xb5 || first == 0xe92d || first == 0xb480 || first == 0xe7fe ||
           first == 0x4770;
}

static bool starts_string(const uint8_t *text)
{
    size_t length = 0;

    while (length < SHORTEST_STRING && g_ascii_isprint(text[length])) {
        length++;
    }
    return text[-1] == '\0' && length == SHORTEST_STRING;
}

/* How many pointers would lead to the start of something, if the image were at `address`. */
static uint32_t count_hits(const RawImage *raw, uint32_t address)
{
    uint32_t hits = 0;

    for (guint i = 0; i < raw->pointers->len; i++) {
        const uint32_t at = g_array_index(raw->pointers, uint32_t, i) - address;

        hits += at > 0 && at < raw->size &&
                ((at & 1 && starts_function(raw->bytes + at - 1)) ||
                 (at + SHORTEST_STRING <= raw->size && starts_string(raw->bytes + at)));
    }
    return hits;
}

/* Any address from `lowest` to `highest` would put the reset handler inside the image. */
static bool choose_address(RawImage *raw, uint32_t flash_base, uint32_t lowest, uint32_t highest,
                           uint32_t *address)
{
    g_autoptr(GArray) pointers = pointers_between(raw, flash_base, highest + raw->size);
    const uint32_t last_page = highest - highest % SMALLEST_PAGE;
    uint32_t most = 0;
    uint32_t second = 0;

    raw->pointers = pointers;
    for (uint32_t candidate = lowest; candidate <= highest; candidate += IMAGE_ALIGNMENT) {
        const uint32_t hits = count_hits(raw, candidate);

        *address = hits > most ? candidate : *address;
        second = MAX(second, MIN(most, hits));
        most = MAX(most, hits);
    }
    /* An image that is cut short still fits the start of flash best. */
    if (lowest > flash_base && count_hits(raw, flash_base) > most) {
        return false;
    }
    /* One hit may be chance. */
    if (most > 1 && 2 * most > 3 * second) {
        return true;
    }
    if (lowest == flash_base || highest - lowest < IMAGE_ALIGNMENT) {
        *address = lowest;
        return true;
    }
    /* A program that is too small to show more starts on a page. */
    if (last_page >= lowest && last_page - lowest < SMALLEST_PAGE) {
        *address = last_page;
        return true;
    }
    return most > second && *address % SMALLEST_PAGE == 0;
}

/* Whether all up to and with the word at `offset` could be vectors. */
static bool is_in_table(const uint8_t *table, size_t size, size_t offset, const MemorySpec *flash)
{
    for (size_t at = 4; at <= offset && at + 4 <= size; at += 4) {
        const uint32_t word = little_endian_32(table + at);

        if (word && !(word & 1 && word - flash->base < flash->size)) {
            return false;
        }
    }
    return true;
}

bool vectors_link_address(GBytes *file, const Machine *machine, uint32_t *address, GError **error)
{
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    const size_t table = table_offset(bytes, size);
    RawImage raw = {bytes, (uint32_t)size, NULL};
    Vectors vectors;
    uint32_t reset = 0;
    uint32_t lowest = 0;
    uint32_t highest = 0;

    *address = flash->base;
    if (size > flash->size || table + sizeof vectors >= size ||
        !read_table(bytes + table, &vectors)) {
        return true;
    }
    reset = vectors.reset - flash->base;
    if (reset >= flash->size || reset < table + sizeof vectors) {
        return true;
    }
    lowest = reset < size ? 0 : ((reset - raw.size) / IMAGE_ALIGNMENT + 1) * IMAGE_ALIGNMENT;
    highest = reset - (uint32_t)(table + sizeof vectors);
    return lowest > highest ||
           (choose_address(&raw, flash->base, flash->base + lowest, flash->base + highest,
                           address) &&
            (*address == flash->base ||
             !is_in_table(bytes + table, size - table, vectors.reset - *address - table, flash))) ||
           bad_input(error,
                     ": its reset handler at 0x%08x shows that it is cut short, or is linked above "
                     "the start of flash, but not where; give it as FILE@ADDRESS",
                     vectors.reset - 1);
}
