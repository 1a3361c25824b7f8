#include "memguard_dev/caches.h"

#include <string.h>

static void empty(Cache *cache, uint32_t size)
{
    cache->size = size;
    memset(cache->invalidated, 0, sizeof cache->invalidated);
    for (uint32_t i = 0; i < CACHE_MOST_LINES; i++) {
        cache->tags[i] = cache->dirty_tags[i] = CACHE_NO_LINE;
    }
}

void caches_empty(Caches *caches, uint32_t data_size)
{
    empty(&caches->data, data_size);
    empty(&caches->code, CACHE_FOR_CODE);
}

void cache_invalidate(Cache *cache, uint32_t address)
{
    const uint32_t index = cache_index(cache, address);

    cache->tags[index] = cache->dirty_tags[index] = CACHE_NO_LINE;
    cache->invalidated[index / 8] |= (uint8_t)(1U << index % 8);
}

bool cache_was_invalidated_whole(const Cache *cache)
{
    for (uint32_t i = 0; i < cache->size / MEMGUARD_LINE / 8; i++) {
        if (cache->invalidated[i] != UINT8_MAX) {
            return false;
        }
    }
    return true;
}

void caches_write_back(const MemoryPath *path, uint32_t address)
{
    Caches *caches = path->caches;
    Cache *cache = &caches->data;
    const uint32_t index = cache_index(cache, address);

    if (cache->dirty_tags[index] != CACHE_NO_LINE) {
        memguard_write(&caches->guard, &path->memory, cache->tags[index], &cache->lines[index]);
        cache->dirty_tags[index] = CACHE_NO_LINE;
        caches->counters.write_backs++;
    }
}

static bool read_line(const MemoryPath *path, const CacheAccess *access, MemguardLine *line)
{
    return memguard_read(&path->caches->guard, &path->memory, line_address(access->address),
                         line) ||
           access->takes_unverified;
}

static void transfer(const CacheAccess *access, MemguardLine *line, uint8_t *bytes)
{
    uint8_t *held = line->bytes + access->address % MEMGUARD_LINE;

    for (uint32_t i = 0; i < access->size; i++) {
        if (access->use == CACHE_STORE) {
            held[i] = bytes[i];
        } else {
            bytes[i] = held[i];
        }
    }
}

/* A signature covers a whole line, so a store reads it first. */
static bool access_uncached(const MemoryPath *path, const CacheAccess *access, uint8_t *bytes)
{
    Caches *caches = path->caches;
    MemguardLine line;

    if (!read_line(path, access, &line)) {
        return false;
    }
    transfer(access, &line, bytes);
    if (access->use == CACHE_STORE) {
        memguard_write(&caches->guard, &path->memory, line_address(access->address), &line);
    }
    caches->counters.uncached_reads += access->use == CACHE_LOAD;
    caches->counters.uncached_writes += access->use == CACHE_STORE;
    return true;
}

static void count(MemguardCounters *counters, CacheUse use, bool hits)
{
    if (use == CACHE_FETCH) {
        counters->fetch_misses += !hits;
    } else if (use == CACHE_LOAD) {
        ++*(hits ? &counters->read_hits : &counters->read_misses);
    } else {
        ++*(hits ? &counters->write_hits : &counters->write_misses);
    }
}

bool caches_access(const MemoryPath *path, CacheAccess access, uint8_t *bytes)
{
    Cache *cache = access.use == CACHE_FETCH ? &path->caches->code : &path->caches->data;
    const uint32_t index = cache_index(cache, access.address);
    const bool hits = cache_holds(cache, access.address);
    MemguardLine line;

    if (!access.is_cached) {
        return access_uncached(path, &access, bytes);
    }
    if (!hits) {
        if (!read_line(path, &access, &line)) {
            return false;
        }
        if (access.use != CACHE_FETCH) {
            caches_write_back(path, access.address);
        }
        cache->tags[index] = line_address(access.address);
        cache->lines[index] = line;
    }
    if (access.use == CACHE_STORE) {
        cache->dirty_tags[index] = cache->tags[index];
    }
    count(&path->caches->counters, access.use, hits);
    transfer(&access, &cache->lines[index], bytes);
    return true;
}

void caches_take_code(Caches *caches, uint32_t address, const MemguardLine *line)
{
    const uint32_t index = cache_index(&caches->code, address);

    count(&caches->counters, CACHE_FETCH, cache_holds(&caches->code, address));
    caches->code.tags[index] = line_address(address);
    caches->code.lines[index] = *line;
}

static uint32_t part_in_line(uint32_t address, uint32_t size)
{
    const uint32_t room = MEMGUARD_LINE - address % MEMGUARD_LINE;

    return size < room ? size : room;
}

void caches_peek(const MemoryPath *path, uint32_t address, uint8_t *bytes, uint32_t size)
{
    Caches *caches = path->caches;

    for (uint32_t part = 0; size > 0; address += part, bytes += part, size -= part) {
        MemguardLine line;

        if (cache_holds(&caches->data, address)) {
            line = caches->data.lines[cache_index(&caches->data, address)];
        } else if (memguard_has_written(&caches->guard, address)) {
            memguard_read(&caches->guard, &path->memory, line_address(address), &line);
        } else {
            memcpy(&line, path->memory.lines + line_address(address), sizeof line);
        }
        part = part_in_line(address, size);
        memcpy(bytes, line.bytes + address % MEMGUARD_LINE, part);
    }
}

void caches_poke(const MemoryPath *path, uint32_t address, const uint8_t *bytes, uint32_t size)
{
    Caches *caches = path->caches;

    for (uint32_t part = 0; size > 0; address += part, bytes += part, size -= part) {
        const uint32_t within = address % MEMGUARD_LINE;
        MemguardLine line;

        part = part_in_line(address, size);
        if (part < MEMGUARD_LINE) {
            memguard_read(&caches->guard, &path->memory, line_address(address), &line);
        }
        memcpy(line.bytes + within, bytes, part);
        memguard_write(&caches->guard, &path->memory, line_address(address), &line);
        if (cache_holds(&caches->data, address)) {
            memcpy(caches->data.lines[cache_index(&caches->data, address)].bytes + within, bytes,
                   part);
        }
        if (cache_holds(&caches->code, address)) {
            cache_invalidate(&caches->code, address);
        }
    }
}
