/* SRAM profiles as YAML. docs/profiles.md has the format. */
#ifndef HW_PROFILE_H
#define HW_PROFILE_H

#include <glib.h>
#include <stdbool.h>

#include "sram_model/profile.h"

/* False for the name of a built-in profile. */
bool profile_is_path(const char *name);

/* A built-in profile or a file. It lives as long as the process, and equal texts give the same. */
const SramProfile *profile_load(const char *name, GError **error);

/* The text that a loaded profile was read from, which lives as long; else NULL. */
GBytes *profile_source(const SramProfile *profile);
/* As profile_load, from such a text. `name` is for errors. */
const SramProfile *profile_from_source(const char *name, GBytes *source, GError **error);

/* All of it, with nothing left to a base. */
char *profile_to_yaml(const SramProfile *profile);

#endif
