/* UF2, as specified in the README of github.com/microsoft/uf2. */
#include "emulator/image/formats.h"
#include "emulator/util/error.h"

enum { NOT_MAIN_FLASH = 0x1, FILE_CONTAINER = 0x1000, HAS_FAMILY = 0x2000 };

typedef struct __attribute__((packed)) {
    char magic[8];
    uint32_t flags, address, size, number, count, family;
    uint8_t data[476];
    uint32_t end_magic;
} Block;

G_STATIC_ASSERT(sizeof(Block) == 512);

#define MAGIC "UF2\nWQ]\x9e"
#define END_MAGIC UINT32_C(0x0ab16f30)

bool uf2_recognise(GBytes *file)
{
    return bytes_start_with(file, MAGIC);
}

static bool takes_family(const Machine *machine, uint32_t family)
{
    for (size_t i = 0; family && i < MACHINE_MAX_UF2_FAMILIES; i++) {
        if (machine->firmware.uf2_families[i] == family) {
            return true;
        }
    }
    return false;
}

static const char *family_name(uint32_t family)
{
    static const struct {
        uint32_t family;
        const char *name;
    } others[] = {
        {0xe48bff56, "an RP2040"},   {0x68ed2b88, "a SAMD21"},     {0x55114460, "a SAMD51"},
        {0x621e937a, "an nRF52833"}, {0x647824b6, "an STM32F0"},   {0x6b846188, "an STM32F3"},
        {0x57755a57, "an STM32F4"},  {0x6d0922fa, "an STM32F407"}, {0x53b80f00, "an STM32F7"},
        {0x6db66082, "an STM32H7"},  {0x00ff6919, "an STM32L4"},   {0x1c5f21b0, "an ESP32"},
        {0xbfdd4eee, "an ESP32-S2"}, {0xc47e5767, "an ESP32-S3"},  {0x4fb2d5bd, "an i.MX RT"},
    };

    for (uint32_t index = 0; machine_bundled(index); index++) {
        const Machine *machine = machine_bundled(index);

        if (takes_family(machine, family)) {
            return machine->name;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (others[i].family == family) {
            return others[i].name;
        }
    }
    return "another chip";
}

static bool is_for_flash(const Block *block)
{
    return !(block->flags & (NOT_MAIN_FLASH | FILE_CONTAINER));
}

static int by_address(const void *a, const void *b)
{
    return compare_numbers((*(const Block *const *)a)->address,
                           (*(const Block *const *)b)->address);
}

static int by_number(const void *a, const void *b)
{
    const Block *first = *(const Block *const *)a;
    const Block *second = *(const Block *const *)b;

    return first->count != second->count     ? compare_numbers(first->count, second->count)
           : first->number != second->number ? compare_numbers(first->number, second->number)
                                             : by_address(a, b);
}

/* Checks the blocks from `*at` on that give one count, and moves past them. If files of one length
 * were joined, each number comes with an address for each file. */
static bool check_numbers(const GPtrArray *blocks, guint *at, GError **error)
{
    const Block *const *all = (const Block *const *)blocks->pdata;
    const uint32_t count = all[*at]->count;
    uint32_t files = 0;
    uint32_t fewest = UINT32_MAX;
    uint32_t rarest = 0;

    for (uint32_t number = 0; number < count && fewest > 0; number++) {
        const Block *last = NULL;
        uint32_t addresses = 0;
        uint32_t others = 0;

        for (; *at < blocks->len && all[*at]->count == count && all[*at]->number == number; ++*at) {
            others += !is_for_flash(all[*at]);
            if (is_for_flash(all[*at]) && (!last || last->address != all[*at]->address)) {
                last = all[*at];
                addresses++;
            }
        }
        files = MAX(files, addresses);
        rarest = addresses + others < fewest ? number : rarest;
        fewest = MIN(fewest, addresses + others);
    }
    for (; *at < blocks->len && all[*at]->count == count; ++*at) {
        files = MAX(files, is_for_flash(all[*at]));
    }
    return fewest >= files ||
           bad_input(error, ": UF2 block %u of %u is missing; the file is cut short or damaged",
                     rarest, count);
}

/* A bootloader starts nothing until it has every block. Files may have been joined, and their
 * blocks are told apart by the count that each gives. */
static bool check_complete(GPtrArray *blocks, GError **error)
{
    bool ok = true;

    g_ptr_array_sort(blocks, by_number);
    for (guint at = 0; ok && at < blocks->len;) {
        ok = check_numbers(blocks, &at, error);
    }
    return ok;
}

static bool load_blocks(Image *image, GPtrArray *blocks, const Machine *machine, GError **error)
{
    const Block *last = NULL;

    g_ptr_array_sort(blocks, by_address);
    for (guint i = 0; i < blocks->len; i++) {
        const Block *block = blocks->pdata[i];
        /* Its family shows that an address in the alias of flash is not another chip's. */
        const uint32_t address =
            block->flags & HAS_FAMILY ? machine_unalias(machine, block->address) : block->address;

        if (!is_for_flash(block)) {
            continue;
        }
        if (block->size > sizeof block->data) {
            return bad_input(error, ": UF2 block %u claims %u bytes, and has room for %zu",
                             block->number, block->size, sizeof block->data);
        }
        if (last && last->address == block->address && last->size == block->size &&
            memcmp(last->data, block->data, block->size) == 0) {
            continue;
        }
        if (!image_add_bytes(image, address, block->data, block->size, error)) {
            return error_within(error, ": ");
        }
        last = block;
    }
    return true;
}

bool uf2_read(Image *image, GBytes *file, const Machine *machine, GError **error)
{
    size_t size = 0;
    const Block *all = g_bytes_get_data(file, &size);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    const Block *foreign = NULL;
    bool has_own = false;

    for (const Block *block = all; block < all + size / sizeof(Block); block++) {
        if (memcmp(block->magic, MAGIC, sizeof block->magic) != 0 ||
            block->end_magic != END_MAGIC) {
            continue;
        }
        if (block->flags & HAS_FAMILY && !takes_family(machine, block->family)) {
            foreign = block;
        } else {
            g_ptr_array_add(blocks, (void *)block);
            has_own |= is_for_flash(block);
        }
    }
    if (!has_own && foreign) {
        return bad_input(error, ": it is a UF2 file for %s (family 0x%08x), not for %s",
                         family_name(foreign->family), foreign->family, machine->name);
    }
    if (!has_own) {
        return bad_input(error, ": it is a UF2 file with no whole block for flash");
    }
    return check_complete(blocks, error) && load_blocks(image, blocks, machine, error);
}
