/* Whether an image was made for a machine. Errors start with ": ", to follow a path. */
#ifndef IMAGE_FIT_H
#define IMAGE_FIT_H

#include "emulator/image/image.h"

/* Also takes out what the image has in SRAM, moves one that is linked for the alias of flash, and
 * sets its `application`. */
bool fit_check(Image *image, const Machine *machine, GError **error);

/* Any file can be read as raw bytes, so one that is to boot must start like firmware.
 * `is_placed`: the user has given its address. */
bool fit_check_raw(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                   GError **error);

/* For a format that has addresses, but does not say which CPU it is for. */
bool fit_check_cpu(const Image *image, const Machine *machine, GError **error);

/* Whether an image that fits holds what the machine starts from. */
bool fit_starts(const Image *image, const Machine *machine);

#endif
