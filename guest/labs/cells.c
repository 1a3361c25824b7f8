#include "guest/labs/cells.h"

#include "guest/board.h"

PUF_REGION volatile uint8_t seed_cells[256];

/* FNV-1a. */
uint32_t cells_hash(void)
{
    uint32_t hash = 0x811c9dc5;

    for (size_t i = 0; i < sizeof seed_cells; i++) {
        hash = (hash ^ seed_cells[i]) * 0x01000193;
    }
    return hash;
}
