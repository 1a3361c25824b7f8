/* Reading a user's file within a limit, and writing one so that it is whole or untouched. */
#ifndef CORE_FILE_H
#define CORE_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define MIB ((size_t)1 << 20)

GBytes *file_read(const char *path, size_t limit, GError **error);
/* Hears of each file that is read, until it is replaced by NULL. */
void file_listen(void (*listener)(const char *path, GBytes *bytes));

typedef struct {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a pipe or a device, which is written as it is */
} OutputFile;

bool output_open(OutputFile *file, const char *path, GError **error);
/* Puts the file in place and closes it. */
bool output_commit(OutputFile *file, GError **error);
/* Leaves what was at the path before. Harmless on a file that is not open. */
void output_discard(OutputFile *file);

#endif
