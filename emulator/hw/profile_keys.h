/* The keys of a profile, for its reader and its writer. */
#ifndef HW_PROFILE_KEYS_H
#define HW_PROFILE_KEYS_H

#include <stddef.h>

#include "sram_model/profile.h"

enum { PROFILE_FORMAT = 1, PROFILE_SECTIONS = 5, PROFILE_MOST_KEYS = 7 };

typedef enum {
    UNIT_NONE,
    UNIT_SECONDS,
    UNIT_MILLIVOLTS,
    UNIT_ELECTRONVOLTS,
    UNIT_BYTES
} ProfileUnit;

typedef struct {
    const char *name;
    size_t offset; /* of its SramConstant */
    ProfileUnit unit;
    double least, most;
} ProfileKey;

typedef struct {
    const char *name;
    ProfileKey keys[PROFILE_MOST_KEYS + 1]; /* up to the first with no name */
} ProfileSection;

extern const ProfileSection profile_sections[PROFILE_SECTIONS];

#endif
