/* Telling files apart, whatever their names and links. */
#ifndef UTIL_FILE_IDENTITY_H
#define UTIL_FILE_IDENTITY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool file_is_unchanged(const struct stat *then, const struct stat *now)
{
    return file_is_same(then, now) && then->st_size == now->st_size &&
           then->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           then->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

/* As a key for a table. */
static inline char *file_identity(const struct stat *status)
{
    return g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

#endif
