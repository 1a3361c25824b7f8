/* Writing a file so that it is whole or untouched. It replaces only an empty file, or one that
 * coldcell wrote for the same purpose, and keeps that one's mode. */
#ifndef UTIL_OUTPUT_FILE_H
#define UTIL_OUTPUT_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "emulator/util/file_kind.h"

typedef struct {
    FILE *stream;
    FileKind kind;
    char *path;
    char *temporary; /* NULL for a pipe, a device or a descriptor, which is written as it is */
} OutputFile;

/* The descriptor that a name such as -, /dev/stderr or /dev/fd/3 stands for; else -1. */
int output_descriptor(const char *path);
/* Where writing there would put a file, with all links followed, even to one that is not there. */
char *output_real_path(const char *path);

/* Whether what is there may be replaced. It changes nothing. */
bool output_check(const char *path, FileKind kind, GError **error);

bool output_open(OutputFile *file, const char *path, FileKind kind, GError **error);
/* Whether it goes where stdout does, so that other text must go elsewhere. */
bool output_is_stdout(const OutputFile *file);
/* Puts the file in place and closes it. */
bool output_commit(OutputFile *file, GError **error);
/* Leaves what was at the path before. Harmless on a file that is not open. */
void output_discard(OutputFile *file);

/* The same three, for bytes that are all at hand. */
bool output_write(const char *path, FileKind kind, const void *bytes, size_t size, GError **error);

#endif
