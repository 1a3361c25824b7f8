/* Memory for a bank's arrays. The last few that were freed are used again: left to malloc, their
 * page faults cost more than making a chip does. */
#ifndef SRAM_ALLOCATE_H
#define SRAM_ALLOCATE_H

#include <stddef.h>
#include <stdint.h>

enum { SRAM_ALIGNMENT = 64, SRAM_HUGE_PAGE = 2 << 20 };

/* Aborts if memory runs out. */
void *sram_allocate(size_t size);
void sram_release(void *memory);
/* Gives the system what this thread has released, and has not needed again. */
void sram_free_released(void);

/* For those that lie wholly in the range. A refusal does no harm. */
void sram_advise_huge_pages(uint8_t *start, size_t size);

#endif
