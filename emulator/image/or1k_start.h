#ifndef IMAGE_OR1K_START_H
#define IMAGE_OR1K_START_H

#include "emulator/image/image.h"

enum { OR1K_RESET_VECTOR = 0x100 };

/* Whether the image has OpenRISC code at its reset vector. `may_leave`: that may jump to code that
 * is not in the image. */
bool starts_like_or1k(const Image *image, bool may_leave);

#endif
