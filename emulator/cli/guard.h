/* Keeps a command's outputs off its inputs and off each other, by the identity of the files.
 * util/output_file.h keeps them off all other files, by content. */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include <sys/stat.h>

#include "emulator/util/output_file.h"

/* Before any file is opened, so that none takes the place of a closed stdin, stdout or stderr. From
 * here on, each file that is read is an input. */
void guard_start(void);
/* Before folders of dumps are read, as last run's report may lie there too. */
void guard_ignore_reads(void);

/* The file need not exist. Fails if it is an output already. */
bool guard_add_input(const char *path, GError **error);
/* Fails if it is an input, another output, or a file that this kind may not replace. */
bool guard_add_output(const char *path, FileKind kind, GError **error);
/* Adds the output, and opens it. */
bool guard_open(OutputFile *file, const char *path, FileKind kind, GError **error);
/* Puts the open ones in place if `keep`, and otherwise leaves what was there. True if all are kept.
 */
bool outputs_close(OutputFile *files, size_t count, bool keep, GError **error);

/* For an output that is not added, as it is one of thousands or a failed command's report. */
bool guard_check_is_no_input(const char *path, GError **error);
/* Whether stdout or stderr is redirected to it. */
bool guard_is_printed_to(const struct stat *file);

#endif
