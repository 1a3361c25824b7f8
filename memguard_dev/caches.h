/* Two direct-mapped caches in front of the guard: one for code, and one for data that writes back
 * and allocates on a write. Nothing keeps them coherent with each other or with memory. */
#ifndef MEMGUARD_CACHES_H
#define MEMGUARD_CACHES_H

#include "memguard_dev/cost.h"

enum {
    CACHE_SMALLEST = 1 << 10,
    CACHE_LARGEST = 8 << 10,
    CACHE_MOST_LINES = CACHE_LARGEST / MEMGUARD_LINE,
    CACHE_FOR_CODE = 4 << 10,
    CACHE_NO_LINE = 8, /* no line has this address, nor one with its two lowest bits added */
};

/* A tag is a line's address. An engine may serve hits by itself, if it counts them: loads where
 * `tags` matches, and stores where `dirty_tags` does. */
typedef struct {
    uint32_t size;
    uint32_t tags[CACHE_MOST_LINES];
    uint32_t dirty_tags[CACHE_MOST_LINES];
    MemguardLine lines[CACHE_MOST_LINES];
    uint8_t invalidated[CACHE_MOST_LINES / 8]; /* a bit for each line, since the reset */
} Cache;

/* All that is on the chip, as a plain struct. */
typedef struct {
    MemguardCounters counters;
    Cache data, code;
    Memguard guard;
} Caches;

typedef struct MemoryPath {
    Caches *caches;
    ExternalMemory memory;
} MemoryPath;

static inline uint32_t cache_index(const Cache *cache, uint32_t address)
{
    return (address & (cache->size - 1)) / MEMGUARD_LINE;
}

static inline uint32_t line_address(uint32_t address)
{
    return address - address % MEMGUARD_LINE;
}

static inline bool cache_holds(const Cache *cache, uint32_t address)
{
    return cache->tags[cache_index(cache, address)] == line_address(address);
}

/* Dirty lines are lost. `data_size` is a power of two. */
void caches_empty(Caches *caches, uint32_t data_size);

typedef enum { CACHE_FETCH, CACHE_LOAD, CACHE_STORE } CacheUse;

typedef struct {
    CacheUse use;
    uint32_t address, size; /* within one line */
    bool is_cached;         /* else it goes straight to the guard */
    bool takes_unverified;
} CacheAccess;

/* False is a violation, and then nothing has happened. */
bool caches_access(const MemoryPath *path, CacheAccess access, uint8_t *bytes);

/* What a fetch does, for an engine that has read and verified the line already. */
void caches_take_code(Caches *caches, uint32_t address, const MemguardLine *line);

/* Each acts on whichever line is where that address would be. */
void caches_write_back(const MemoryPath *path, uint32_t address);
void cache_invalidate(Cache *cache, uint32_t address);
bool cache_was_invalidated_whole(const Cache *cache);

/* For a loader or a debugger: memory as the CPU has it, with no check and nothing counted. A line
 * that was never written shows its cells. */
void caches_peek(const MemoryPath *path, uint32_t address, uint8_t *bytes, uint32_t size);
void caches_poke(const MemoryPath *path, uint32_t address, const uint8_t *bytes, uint32_t size);

#endif
