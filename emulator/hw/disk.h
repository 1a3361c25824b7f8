/* The bytes of a memory that is too large to keep whole, such as an SD card. What was never written
 * is zero and takes no room, and a copy shares every page until one of the two writes to it. */
#ifndef HW_DISK_H
#define HW_DISK_H

#include <stddef.h>
#include <stdint.h>

enum { DISK_PAGE = 4096 };

/* One with only its size set is all zeros. */
typedef struct Disk {
    uint64_t size;
    struct DiskNode *root;
} Disk;

Disk disk_copy(const Disk *disk);
/* Leaves it all zeros, which also frees it. */
void disk_clear(Disk *disk);

void disk_read(const Disk *disk, uint64_t offset, void *bytes, size_t size);
void disk_write(Disk *disk, uint64_t offset, const void *bytes, size_t size);
void disk_zero(Disk *disk, uint64_t offset, uint64_t size);

/* The first page from `*offset` on that may not be all zeros, which `*offset` is moved to; or NULL.
 */
const uint8_t *disk_next_page(const Disk *disk, uint64_t *offset);

#endif
