/* What has been seen of each instruction. It decides how regions are made, and never what they do,
 * so addresses may share a record. */
#ifndef ENGINE_QEMU_REGIONS_PROFILE_H
#define ENGINE_QEMU_REGIONS_PROFILE_H

#include "emulator/engine/qemu/emit.h"

typedef struct {
    uint32_t heat;    /* how often a block has started there */
    uint32_t cooled;  /* its heat when a region last took it in */
    uint32_t address; /* that it last reached */
    uint8_t misses;   /* in regions, since it last faulted */
    bool wants_region : 1;
    bool starts_no_region : 1;
    bool stays_outside : 1; /* of regions */
    bool needs_tlb : 1;
    bool is_unpredictable : 1; /* it jumps, and not back to its caller */
} Profile;

enum { PROFILE_SLOTS = 1 << 17 };

extern Profile profiles[PROFILE_SLOTS];

static inline Profile *profile_of(uint32_t pc)
{
    return &profiles[pc / 2 % PROFILE_SLOTS];
}

/* As a block that keeps the profile, and gives way to a region once it is hot. */
void translate_profiled(const Translation *translation);
/* Discards it, so that a region is made there. */
void translate_as_region(TranslationBlock *block);

#endif
