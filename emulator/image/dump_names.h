#ifndef IMAGE_DUMP_NAMES_H
#define IMAGE_DUMP_NAMES_H

/* A different name for each device's folder or file, safe to show. Reports hold no paths, so it is
 * only as much of the path's end as tells the chips apart. Both lists end with NULL. */
char **dump_device_names(const char *const *paths);

#endif
