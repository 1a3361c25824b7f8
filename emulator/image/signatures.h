/* What a file that we cannot use seems to be, for the message that says so. */
#ifndef IMAGE_SIGNATURES_H
#define IMAGE_SIGNATURES_H

#include <glib.h>
#include <stdbool.h>

/* "a PNG picture", or NULL. It goes by signatures that SRAM's cells do not hit by chance. */
const char *signature_kind(GBytes *file);

/* The same, but it also goes by weaker signs. */
const char *signature_guess(GBytes *file);

bool signature_is_of_archive(GBytes *file);

#endif
