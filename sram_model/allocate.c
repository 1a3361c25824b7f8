#include "sram_model/allocate.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { KEPT = 8, LEAST_KEPT_BYTES = 128 << 10 };

/* It lies just before the memory. */
typedef struct {
    void *allocation;
    size_t size;
} Header;

static _Thread_local Header *kept[KEPT]; /* the latest first */

void sram_advise_huge_pages(uint8_t *start, size_t size)
{
    const size_t before = -(uintptr_t)start % SRAM_HUGE_PAGE;

    if (size >= before + SRAM_HUGE_PAGE) {
        (void)madvise(start + before, (size - before) / SRAM_HUGE_PAGE * SRAM_HUGE_PAGE,
                      MADV_HUGEPAGE);
    }
}

/* With small pages, faults take half the time of making a large chip. A large array is mapped on
 * its own, so that the system gets it back. */
static size_t alignment_for(size_t size)
{
    return size >= SRAM_HUGE_PAGE ? SRAM_HUGE_PAGE : SRAM_ALIGNMENT;
}

static size_t whole_size(size_t size)
{
    return sizeof(Header) + alignment_for(size) + size;
}

void *sram_allocate(size_t size)
{
    Header *header = NULL;
    uint8_t *start = NULL;

    for (size_t i = 0; i < KEPT; i++) {
        if (kept[i] && kept[i]->size == size) {
            header = kept[i];
            kept[i] = NULL;
            return header + 1;
        }
    }
    start = size >= SRAM_HUGE_PAGE ? mmap(NULL, whole_size(size), PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                   : malloc(whole_size(size));
    if (!start || start == MAP_FAILED) {
        (void)fputs("sram_model: out of memory\n", stderr);
        abort();
    }
    header = (Header *)(start + -(uintptr_t)(start + sizeof *header) % alignment_for(size));
    sram_advise_huge_pages((uint8_t *)(header + 1), size);
    *header = (Header){start, size};
    return header + 1;
}

static void give_back(const Header *header)
{
    if (header && header->size >= SRAM_HUGE_PAGE) {
        munmap(header->allocation, whole_size(header->size));
    } else if (header) {
        free(header->allocation);
    }
}

void sram_release(void *memory)
{
    Header *header = memory ? (Header *)memory - 1 : NULL;

    for (size_t i = 0; i < KEPT && header && header->size >= LEAST_KEPT_BYTES; i++) {
        Header *older = kept[i];

        kept[i] = header;
        header = older;
    }
    give_back(header);
}

void sram_free_released(void)
{
    for (size_t i = 0; i < KEPT; i++) {
        give_back(kept[i]);
        kept[i] = NULL;
    }
}
