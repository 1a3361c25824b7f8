/* Room for a memory that starts out erased. A large one costs only the pages that are written. */
#ifndef HW_ERASED_H
#define HW_ERASED_H

#include <stddef.h>
#include <stdint.h>

uint8_t *erased_new(size_t size);
void erased_free(uint8_t *bytes, size_t size);

#endif
