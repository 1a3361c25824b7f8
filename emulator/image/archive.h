/* A ZIP archive in memory. Only what is asked for is unpacked, and only within limits. */
#ifndef IMAGE_ARCHIVE_H
#define IMAGE_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>

typedef struct Archive Archive;

/* `file` must outlive it. */
Archive *archive_open(GBytes *file, GError **error);
void archive_close(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_close)

bool archive_holds(Archive *archive, const char *name);
GBytes *archive_read(Archive *archive, const char *name, GError **error);

#endif
