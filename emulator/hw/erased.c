#include "emulator/hw/erased.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/hw/memory.h"

/* A large memory is one erased file of this size, mapped privately again and again. */
enum { PIECE = 64 << 10, SMALLEST_MAPPED = 2 << 20 };

static bool is_mapped(size_t size)
{
    return size >= SMALLEST_MAPPED && size % PIECE == 0;
}

static uint8_t *map(void *at, size_t size, int flags, int file)
{
    void *bytes = mmap(at, size, PROT_READ | PROT_WRITE, flags, file, 0);

    if (bytes == MAP_FAILED) {
        g_error("no room for a memory: %s", g_strerror(errno));
    }
    return bytes;
}

uint8_t *erased_new(size_t size)
{
    uint8_t *bytes = NULL;
    int file = -1;

    if (!is_mapped(size)) {
        return memset(g_aligned_alloc(1, size, MEMORY_SAVE_PAGE), MEMORY_ERASED, size);
    }
    bytes = memset(map(NULL, size, MAP_PRIVATE | MAP_ANONYMOUS, -1), MEMORY_ERASED, PIECE);
    file = memfd_create("erased", MFD_CLOEXEC);
    if (file < 0 || write(file, bytes, PIECE) != PIECE) {
        g_error("no room for a memory: %s", g_strerror(errno));
    }
    for (size_t offset = PIECE; offset < size; offset += PIECE) {
        map(bytes + offset, PIECE, MAP_PRIVATE | MAP_FIXED, file);
    }
    close(file);
    return bytes;
}

void erased_free(uint8_t *bytes, size_t size)
{
    if (is_mapped(size)) {
        munmap(bytes, size);
    } else {
        g_aligned_free(bytes);
    }
}
