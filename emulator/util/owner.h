/* A list of things that are freed together, in the order in which they were added. */
#ifndef UTIL_OWNER_H
#define UTIL_OWNER_H

#include <glib.h>

/* g_array_unref frees it. */
typedef GArray Owner;

Owner *owner_new(void);
/* Returns `data`, which may be NULL. */
void *owner_add(Owner *owner, void *data, GDestroyNotify destroy);

#endif
