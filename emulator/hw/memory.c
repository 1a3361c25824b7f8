#include "emulator/hw/memory.h"

#include <string.h>

#include "emulator/hw/board.h"
#include "emulator/hw/erased.h"
#include "emulator/util/difference.h"
#include "sram_model/keyed_random.h"

/* A cell is left weak if the cut comes within this share of the operation of its moment (assumed).
 */
enum { WEAK_WITHIN_ONE_IN = 16 };

/* An EEPROM spends this share of a write on erasing (assumed). */
enum { ERASES_FOR_ONE_IN = 3 };

struct MemoryCopy {
    uint32_t holders;
    Disk disk;
    WeakCells *weak;
    uint64_t version;
    uint32_t page_count;
    GBytes *pages[];
};

/* An SRAM has a whole number of KiB. One this large has a CPU that does not watch its stores. */
enum { SMALLEST_SRAM_PAGE = 1 << 10, LARGEST_PAGED_SRAM = 1 << 20 };

/* The next trial is likely to store to the same few pages, and copying them each time is cheaper
 * than watching for that. */
enum { MOST_UNWATCHED_PAGES = 4, RESTORES_UNWATCHED = 64 };

static uint32_t page_size(const Memory *memory)
{
    const uint32_t size = memory->spec->size;

    if (memory->spec->kind != MEMORY_SRAM) {
        return MIN(size, MEMORY_SAVE_PAGE);
    }
    if (size > LARGEST_PAGED_SRAM || size % SMALLEST_SRAM_PAGE) {
        return size;
    }
    return size % MEMORY_SAVE_PAGE ? SMALLEST_SRAM_PAGE : MEMORY_SAVE_PAGE;
}

static uint32_t page_count(const Memory *memory)
{
    return memory->spec->disk ? 0 : memory->spec->size / page_size(memory);
}

void memory_init(Memory *memory, const MemorySpec *spec, Board *board, uint8_t *sram)
{
    g_autoptr(GBytes) erased = NULL;

    *memory = (Memory){.spec = spec, .board = board, .storage = sram};
    memory->pages = g_new0(GBytes *, page_count(memory));
    if (spec->kind == MEMORY_SRAM) {
        memory->lazy = lazy_sram_new(sram, spec->size);
        return;
    }
    if (spec->disk) {
        memory->storage = NULL;
        memory->disk = disk_copy(spec->disk);
        return;
    }
    memory->storage = erased_new(spec->size);
    if (spec->factory) {
        memcpy(memory->storage, spec->factory, spec->size);
        return;
    }
    erased = g_bytes_new(memory->storage, page_size(memory));
    for (uint32_t page = 0; page < page_count(memory); page++) {
        memory->pages[page] = g_bytes_ref(erased);
    }
}

void memory_clear(Memory *memory)
{
    for (uint32_t page = 0; page < page_count(memory); page++) {
        g_bytes_unref(memory->pages[page]);
    }
    g_free(memory->pages);
    g_clear_pointer(&memory->latest_copy, memory_copy_free);
    disk_clear(&memory->disk);
    weak_cells_unref(memory->weak);
    if (memory->lazy) {
        lazy_sram_free(memory->lazy);
    } else if (memory->storage) {
        erased_free(memory->storage, memory->spec->size);
    }
}

static uint8_t *sampled(const Memory *memory, uint32_t offset, uint32_t size)
{
    if (memory->lazy) {
        lazy_sram_sample(memory->lazy, offset, size);
    }
    return memory->storage + offset;
}

const uint8_t *memory_contents(const Memory *memory)
{
    return memory->spec->disk ? NULL : sampled(memory, 0, memory->spec->size);
}

static void note_change(Memory *memory, uint32_t offset, uint32_t size, bool is_lost)
{
    const CpuPort *cpu = &memory->board->cpu;
    SramListener *listener = memory->board->sram_listener;

    for (uint32_t page = offset / page_size(memory); page * page_size(memory) < offset + size;
         page++) {
        g_clear_pointer(&memory->pages[page], g_bytes_unref);
    }
    memory->version = ++memory->versions_used;
    if (memory->spec->kind == MEMORY_SRAM || memory->spec->kind == MEMORY_FLASH) {
        cpu->forget_code(memory->spec->base + offset, size);
    }
    if (listener && memory->spec == machine_memory(memory->board->machine, MEMORY_SRAM)) {
        listener->changed(listener, offset, size, is_lost);
    }
}

void memory_changed(Memory *memory, uint32_t offset, uint32_t size)
{
    note_change(memory, offset, size, false);
}

void memory_note_store(Memory *memory, uint32_t offset)
{
    g_clear_pointer(&memory->pages[offset / page_size(memory)], g_bytes_unref);
}

static void store(Memory *memory, uint32_t offset, const void *bytes, uint32_t size)
{
    if (memory->lazy) {
        lazy_sram_replace(memory->lazy, offset, size);
    }
    memcpy(memory->storage + offset, bytes, size);
}

void memory_lose(Memory *memory, uint32_t offset, const uint8_t *values, uint32_t size)
{
    if (values) {
        store(memory, offset, values, size);
    }
    note_change(memory, offset, size, true);
}

void memory_read(const Memory *memory, uint32_t offset, void *bytes, uint32_t size)
{
    uint64_t noise = 0;
    bool is_unsure = false;

    if (!memory->storage) {
        disk_read(&memory->disk, offset, bytes, size);
        return;
    }
    memcpy(bytes, sampled(memory, offset, size), size);
    if (!memory->weak || !weak_cells_near(memory->weak, offset, size)) {
        return;
    }
    noise = random_subkey(device_noise(memory->board->devices),
                          (uint64_t)(memory - memory->board->memories));
    for (uint32_t i = 0; i < size; i++) {
        const uint8_t *block = weak_cells_block(memory->weak, offset + i);
        const uint8_t weak = block ? block[(offset + i) % WEAK_BLOCK] : 0;

        ((uint8_t *)bytes)[i] ^= weak & (uint8_t)random_at(noise, offset + i);
        is_unsure |= weak != 0;
    }
    if (is_unsure) {
        board_log(memory->board, LOG_NOTICE, (LogKey){memory, 0}, NULL,
                  "%s is read where a cut has left weak cells, which read differently each time",
                  memory->spec->name);
    }
}

static void clear_weak_cells(Memory *memory, uint32_t offset, uint32_t size)
{
    if (memory->weak && weak_cells_near(memory->weak, offset, size)) {
        weak_cells_set(&memory->weak, offset, NULL, size);
        memory->board->has_new_map = true;
        memory->version = ++memory->versions_used;
    }
}

Disk *memory_disk_to_change(Memory *memory)
{
    memory->version = ++memory->versions_used;
    return &memory->disk;
}

void memory_write(Memory *memory, uint32_t offset, const void *bytes, uint32_t size)
{
    if (!memory->storage) {
        disk_write(memory_disk_to_change(memory), offset, bytes, size);
        return;
    }
    clear_weak_cells(memory, offset, size);
    store(memory, offset, bytes, size);
    memory_changed(memory, offset, size);
}

void memory_erase(Memory *memory, uint32_t offset, uint32_t size)
{
    clear_weak_cells(memory, offset, size);
    if (!memory_is_erased(memory, offset, size)) {
        memset(sampled(memory, offset, size), MEMORY_ERASED, size);
        memory_changed(memory, offset, size);
    }
}

bool memory_is_erased(const Memory *memory, uint32_t offset, uint32_t size)
{
    const uint8_t *bytes = sampled(memory, offset, size);

    return bytes[0] == MEMORY_ERASED && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Those whose moment comes before `time`. */
static uint8_t bits_reached(WriteProgress progress, uint32_t offset, VTime time)
{
    const uint64_t moments = random_at(progress.noise, offset);
    uint8_t bits = 0;

    for (uint32_t bit = 0; bit < 8; bit++) {
        const uint64_t moment = moments >> 8 * bit & 0xff;

        bits |= (uint8_t)((moment * progress.duration < time * 256) << bit);
    }
    return bits;
}

/* Moves the bits of one byte toward `level`, as far as they get. `driven` are those it acts on. */
static void program_byte(uint8_t *byte, uint8_t *weak, uint8_t driven, uint8_t level,
                         WriteProgress progress, uint32_t offset)
{
    const uint8_t moving = driven & (*weak | (*byte ^ level));
    const VTime margin = MIN(progress.duration / WEAK_WITHIN_ONE_IN, progress.done);
    uint8_t arrived = moving;
    uint8_t stable = moving;

    if (moving && progress.done < progress.duration) {
        arrived &= bits_reached(progress, offset, progress.done);
        stable &= bits_reached(progress, offset, progress.done - margin);
        *weak |= moving & bits_reached(progress, offset, progress.done + margin);
    }
    *byte ^= arrived & (*byte ^ level);
    *weak &= (uint8_t)~stable;
}

void memory_program(Memory *memory, uint32_t offset, const uint8_t *goal, uint32_t size,
                    WriteProgress progress)
{
    const MemoryKind kind = memory->spec->kind;
    const bool is_whole = progress.done >= progress.duration;
    const bool has_weak = weak_cells_near(memory->weak, offset, size);
    uint8_t *bytes = sampled(memory, offset, size);
    g_autofree uint8_t *weak = NULL;

    if (!goal && (is_whole || (!has_weak && memory_is_erased(memory, offset, size)))) {
        memory_erase(memory, offset, size);
        return;
    }
    if ((has_weak || !is_whole) && (kind == MEMORY_FLASH || kind == MEMORY_EXTERNAL)) {
        weak = g_malloc(size);
        weak_cells_get(memory->weak, offset, weak, size);
    }
    for (uint32_t i = 0; i < size; i++) {
        program_byte(&bytes[i], weak ? &weak[i] : &(uint8_t){0},
                     goal ? (uint8_t)~goal[i] : UINT8_MAX, goal ? 0 : MEMORY_ERASED, progress,
                     offset + i);
    }
    if (weak) {
        weak_cells_set(&memory->weak, offset, weak, size);
        memory->board->has_new_map = true;
    }
    memory_changed(memory, offset, size);
}

void memory_rewrite(Memory *memory, uint32_t offset, const uint8_t *goal, uint32_t size,
                    WriteProgress progress)
{
    const VTime erasing = progress.duration / ERASES_FOR_ONE_IN;

    memory_program(memory, offset, NULL, size,
                   (WriteProgress){progress.done, erasing, progress.noise});
    if (progress.done >= erasing) {
        memory_program(memory, offset, goal, size,
                       (WriteProgress){progress.done - erasing, progress.duration - erasing,
                                       random_subkey(progress.noise, 1)});
    }
}

static void remember_copy(Memory *memory, MemoryCopy *copy)
{
    copy->holders++;
    g_clear_pointer(&memory->latest_copy, memory_copy_free);
    memory->latest_copy = copy;
}

/* Whether a page of it that equals a copy now will be known to, later. */
static bool can_share_pages(const Memory *memory)
{
    return memory->spec->kind != MEMORY_SRAM || memory->board->cpu.watch_stores;
}

static void watch_stores(const Memory *memory)
{
    if (memory->spec->kind == MEMORY_SRAM && memory->board->cpu.watch_stores) {
        memory->board->cpu.watch_stores();
    }
}

static MemoryCopy *new_copy(Memory *memory)
{
    const size_t size = page_size(memory);
    const uint8_t *bytes = memory_contents(memory);
    MemoryCopy *copy = g_malloc(sizeof *copy + page_count(memory) * sizeof(GBytes *));

    copy->holders = 0;
    copy->disk = disk_copy(&memory->disk);
    copy->weak = weak_cells_ref(memory->weak);
    copy->version = memory->version;
    copy->page_count = page_count(memory);
    for (uint32_t page = 0; page < copy->page_count; page++) {
        copy->pages[page] = memory->pages[page] ? g_bytes_ref(memory->pages[page])
                                                : g_bytes_new(bytes + page * size, size);
        if (!memory->pages[page] && can_share_pages(memory)) {
            memory->pages[page] = g_bytes_ref(copy->pages[page]);
        }
    }
    watch_stores(memory);
    return copy;
}

MemoryCopy *memory_save(Memory *memory)
{
    MemoryCopy *copy = memory->latest_copy;

    if (!copy || copy->version != memory->version) {
        copy = new_copy(memory);
        if (memory->spec->kind != MEMORY_SRAM) {
            remember_copy(memory, copy);
        }
    }
    copy->holders++;
    return copy;
}

/* Of flash, only from the first byte that differs to the last, so that other code stays translated.
 */
static void write_page_back(Memory *memory, uint32_t page, const uint8_t *saved)
{
    const uint32_t offset = page * page_size(memory);
    const uint8_t *bytes = memory->storage + offset;
    uint32_t start = 0;
    uint32_t end = page_size(memory);

    if (memory->spec->kind == MEMORY_FLASH && memcmp(bytes, saved, end) == 0) {
        g_clear_pointer(&memory->pages[page], g_bytes_unref);
        return;
    }
    while (memory->spec->kind == MEMORY_FLASH && bytes[start] == saved[start]) {
        start++;
    }
    while (memory->spec->kind == MEMORY_FLASH && bytes[end - 1] == saved[end - 1]) {
        end--;
    }
    memory_write(memory, offset + start, saved + start, end - start);
}

/* The result is how many differed. */
static uint32_t write_back(Memory *memory, const MemoryCopy *copy)
{
    uint32_t count = 0;

    for (uint32_t page = 0; page < copy->page_count; page++) {
        if (memory->pages[page] != copy->pages[page]) {
            write_page_back(memory, page, g_bytes_get_data(copy->pages[page], NULL));
            count++;
        }
    }
    return count;
}

static void share_pages(Memory *memory, const MemoryCopy *copy)
{
    for (uint32_t page = 0; page < copy->page_count && can_share_pages(memory); page++) {
        memory->pages[page] =
            memory->pages[page] ? memory->pages[page] : g_bytes_ref(copy->pages[page]);
    }
    watch_stores(memory);
}

void memory_restore(Memory *memory, MemoryCopy *copy)
{
    /* The CPU's stores do not change an SRAM's version. */
    if (memory->spec->kind == MEMORY_SRAM) {
        if (write_back(memory, copy) > MOST_UNWATCHED_PAGES ||
            ++memory->restores % RESTORES_UNWATCHED == 0) {
            share_pages(memory, copy);
        }
        memory->version = ++memory->versions_used;
        return;
    }
    if (memory->version == copy->version) {
        return;
    }
    disk_clear(&memory->disk);
    memory->disk = disk_copy(&copy->disk);
    g_clear_pointer(&memory->weak, weak_cells_unref);
    write_back(memory, copy);
    share_pages(memory, copy);
    memory->weak = weak_cells_ref(copy->weak);
    memory->version = copy->version;
    remember_copy(memory, copy);
}

bool memory_put_difference(GByteArray *difference, const Memory *memory, const MemoryCopy *copy)
{
    const uint32_t size = page_size(memory);

    if (memory->spec->kind != MEMORY_SRAM &&
        (memory->version == copy->version || memory->spec->kind != MEMORY_FLASH || memory->weak)) {
        PUT_DIFFERENCE(difference, memory->version, copy->version);
        return true;
    }
    for (uint32_t page = 0; page < copy->page_count && size <= MEMORY_SAVE_PAGE; page++) {
        if (memory->pages[page] != copy->pages[page]) {
            put_difference(difference, sampled(memory, page * size, size),
                           g_bytes_get_data(copy->pages[page], NULL), size);
        }
    }
    return size <= MEMORY_SAVE_PAGE && !copy->weak;
}

void memory_copy_free(MemoryCopy *copy)
{
    if (--copy->holders) {
        return;
    }
    for (uint32_t page = 0; page < copy->page_count; page++) {
        g_bytes_unref(copy->pages[page]);
    }
    disk_clear(&copy->disk);
    weak_cells_unref(copy->weak);
    g_free(copy);
}
