/* The bytes of one memory. It shares unchanged pages with its snapshots, so that
 * restoring 16 MiB of NOR costs only what was written to it. */
#ifndef HW_MEMORY_H
#define HW_MEMORY_H

#include "emulator/hw/disk.h"
#include "emulator/hw/lazy_sram.h"
#include "emulator/hw/machine.h"
#include "emulator/hw/weak_cells.h"

enum { MEMORY_ERASED = 0xff, MEMORY_SAVE_PAGE = 4096 };

typedef struct MemoryCopy MemoryCopy;

struct Memory {
    const MemorySpec *spec;
    Board *board;
    uint8_t *storage; /* out of date where `lazy` has yet to sample; see memory_bytes */
    LazySram *lazy;   /* NULL unless it is an SRAM */
    GBytes **pages;   /* for each page a copy that equals it, or NULL */
    uint64_t version; /* equal versions have equal contents */
    uint64_t versions_used;
    uint32_t restores;
    MemoryCopy *latest_copy; /* or NULL; it serves again while the version is the same */
    WeakCells *weak;         /* `storage` has the side of the threshold that each is on */
    Disk disk;               /* in place of `storage` and `pages`, if its spec has one */
};

/* `sram` is where an SRAM's bytes live; the other kinds own theirs. */
void memory_init(Memory *memory, const MemorySpec *spec, Board *board, uint8_t *sram);
void memory_clear(Memory *memory);

/* The bytes from `offset` on. So many of them are up to date, and stay so for good. */
static inline uint8_t *memory_map(const Memory *memory, uint32_t offset, uint32_t size)
{
    if (memory->lazy) {
        lazy_sram_map(memory->lazy, offset, size);
    }
    return memory->storage + offset;
}

/* The same for all of them, so each later power-up of an SRAM samples all of it. */
static inline uint8_t *memory_bytes(const Memory *memory)
{
    return memory_map(memory, 0, memory->spec->size);
}

/* All of them, to be read before the next power-up. */
const uint8_t *memory_contents(const Memory *memory);

/* Whoever changes the bytes, other than the CPU, reports it here: translated code depends on it. */
void memory_changed(Memory *memory, uint32_t offset, uint32_t size);
/* The CPU may store to this KiB of SRAM; see `watch_stores` in CpuPort. */
void memory_note_store(Memory *memory, uint32_t offset);
/* Cells of an SRAM have powered up as `values`. If that is NULL, `lazy` has been told how. */
void memory_lose(Memory *memory, uint32_t offset, const uint8_t *values, uint32_t size);
/* As a guest reads it: each weak cell is drawn anew, from the seed and the time. */
void memory_read(const Memory *memory, uint32_t offset, void *bytes, uint32_t size);
/* These two leave no cell of the range weak. */
void memory_write(Memory *memory, uint32_t offset, const void *bytes, uint32_t size);
void memory_erase(Memory *memory, uint32_t offset, uint32_t size);
bool memory_is_erased(const Memory *memory, uint32_t offset, uint32_t size);

/* A write or erase that was cut short after `done` of its `duration`. Each bit that had to change
 * does so at a moment of its own, drawn evenly from `noise` (assumed). `goal` is NULL for an erase;
 * a write only clears bits. With all of it done, this is the whole operation. A bit whose
 * moment is near the cut is left weak, until it is next programmed or erased. */
typedef struct {
    VTime done, duration;
    uint64_t noise;
} WriteProgress;

void memory_program(Memory *memory, uint32_t offset, const uint8_t *goal, uint32_t size,
                    WriteProgress progress);

/* An EEPROM's write, which erases the bytes and then programs them. */
void memory_rewrite(Memory *memory, uint32_t offset, const uint8_t *goal, uint32_t size,
                    WriteProgress progress);

/* All of a memory that has a disk, of which 32-bit offsets may reach only the start. */
Disk *memory_disk_to_change(Memory *memory);

MemoryCopy *memory_save(Memory *memory);
void memory_restore(Memory *memory, MemoryCopy *copy);
/* As in util/difference.h. False if it is too large to compare. */
bool memory_put_difference(GByteArray *difference, const Memory *memory, const MemoryCopy *copy);
void memory_copy_free(MemoryCopy *copy);

#endif
