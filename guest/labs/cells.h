#ifndef GUEST_LABS_CELLS_H
#define GUEST_LABS_CELLS_H

#include <stdint.h>

/* A hash of RAM that nothing ever writes. */
uint32_t cells_hash(void);

#endif
