/* What a file that we cannot use seems to be, for the message that says so. */
#ifndef IMAGE_FILE_KIND_H
#define IMAGE_FILE_KIND_H

#include <glib.h>
#include <stdbool.h>

/* "a PNG picture", or NULL. It goes by signatures that SRAM's cells do not hit by chance. */
const char *file_kind(GBytes *file);

/* The same, but it also goes by weaker signs. */
const char *file_kind_guess(GBytes *file);

bool file_is_archive(GBytes *file);

#endif
