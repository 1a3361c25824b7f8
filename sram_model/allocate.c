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
    /* Aligned by hand: glibc fragments its heap over many large aligned_alloc calls. */
    start = malloc(sizeof *header + SRAM_ALIGNMENT + size);
    if (!start) {
        (void)fputs("sram_model: out of memory\n", stderr);
        abort();
    }
    /* With small pages, faults take half the time of making a large chip. */
    sram_advise_huge_pages(start, size);
    header = (Header *)(start + -(uintptr_t)(start + sizeof *header) % SRAM_ALIGNMENT);
    *header = (Header){start, size};
    return header + 1;
}

void sram_release(void *memory)
{
    Header *header = memory ? (Header *)memory - 1 : NULL;

    for (size_t i = 0; i < KEPT && header && header->size >= LEAST_KEPT_BYTES; i++) {
        Header *older = kept[i];

        kept[i] = header;
        header = older;
    }
    if (header) {
        free(header->allocation);
    }
}
