/* One setting that outlives the supply. */
#ifndef GUEST_STORAGE_SETTINGS_H
#define GUEST_STORAGE_SETTINGS_H

#include <stdint.h>

enum { SETTING_DEFAULT = '0' };

/* Once at each start, before any save. */
uint32_t settings_load(void);
void settings_save(uint32_t value);

#endif
