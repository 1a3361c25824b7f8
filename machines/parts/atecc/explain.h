/* The chip's traffic, in words. */
#ifndef MACHINES_PARTS_ATECC_EXPLAIN_H
#define MACHINES_PARTS_ATECC_EXPLAIN_H

#include <stddef.h>
#include <stdint.h>

char *atecc_explain_write(const uint8_t *bytes, size_t size);
/* Of a read of `size` bytes, after which `sent` of the packet have gone. */
char *atecc_explain_answer(const uint8_t *packet, size_t sent, size_t size);

#endif
