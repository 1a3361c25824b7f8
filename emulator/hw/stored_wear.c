#include "emulator/hw/stored_wear.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* Past what any runs add up to, and yet small enough to compute with. */
#define MAX_SECONDS 1e18
#define MAX_STRESS_S 1e60
#define MAX_SHARE 1.1 /* 1, and room for rounding */

static void put_real(GByteArray *out, double value)
{
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    put_number(out, bits);
}

/* All of them are amounts. */
static double take_real(Reader *reader, double most)
{
    const uint64_t bits = take_number(reader);
    double value = 0;

    memcpy(&value, &bits, sizeof value);
    reader->failed |= !(value >= 0 && value <= most);
    return value;
}

static uLong cell_bytes(const SramWear *wear)
{
    return (uLong)wear->size * 8 * 2 * sizeof(float);
}

GBytes *stored_wear_encode(const Board *board, uint32_t bank)
{
    const SramRail *rail = &board->state.rails[bank];
    const SramWear *wear = board->wear[bank];
    GByteArray *out = g_byte_array_new();

    put_text(out, board->memories[bank].spec->name);
    put_number(out, rail->typical_age);
    put_real(out, rail->unsampled.rest_s);
    put_real(out, rail->unsampled.powered_s);
    put_real(out, rail->unsampled.stress_s);
    if (wear) {
        uLong size = compressBound(cell_bytes(wear));
        g_autofree uint8_t *packed = g_malloc(size);

        if (compress2(packed, &size, (const Bytef *)wear->cells, cell_bytes(wear), 4) != Z_OK) {
            g_error("out of memory");
        }
        put_real(out, wear->stress_s);
        put_real(out, wear->recent_weight);
        put_bytes(out, packed, size);
    }
    return g_byte_array_free_to_bytes(out);
}

static SramWear *take_cells(Reader *entry, uint32_t bank_size)
{
    SramWear *wear = sram_wear_new(bank_size);
    uLong unpacked = cell_bytes(wear);
    const uint8_t *packed = NULL;
    size_t size = 0;

    wear->stress_s = take_real(entry, MAX_STRESS_S);
    wear->recent_weight = take_real(entry, MAX_SHARE);
    packed = take_bytes(entry, &size);
    entry->failed = entry->failed ||
                    uncompress((Bytef *)wear->cells, &unpacked, packed, size) != Z_OK ||
                    unpacked != cell_bytes(wear);
    for (size_t i = 0; !entry->failed && i < unpacked / sizeof(float); i++) {
        entry->failed = !(fabsf(wear->cells[i]) <= MAX_SHARE);
    }
    return wear;
}

bool stored_wear_decode(Reader *entry, const Machine *machine, Board *board)
{
    g_autofree char *name = take_text(entry);
    const MemorySpec *spec = machine_memory_named(machine, name, NULL);
    const VTime typical_age = take_number(entry);
    SramUse unsampled = {0};

    unsampled.rest_s = take_real(entry, MAX_SECONDS);
    unsampled.powered_s = take_real(entry, MAX_SECONDS);
    unsampled.stress_s = take_real(entry, MAX_STRESS_S);
    if (entry->failed || !spec || spec->kind != MEMORY_SRAM) {
        return false;
    }
    if (board) {
        const ptrdiff_t bank = spec - machine->memories;

        board->state.rails[bank].typical_age = typical_age;
        board->state.rails[bank].unsampled = unsampled;
        sram_wear_unref(board->wear[bank]);
        board->wear[bank] = entry->left ? take_cells(entry, spec->size) : NULL;
    }
    return !entry->failed;
}
