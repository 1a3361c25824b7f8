/* What a drafted target and a drafted scenario share. Files are named as seen from `folder`, or in
 * full if that is NULL. */
#ifndef AUDIT_DRAFTING_H
#define AUDIT_DRAFTING_H

#include "emulator/client/board.h"
#include "emulator/scenario/overrides.h"

/* A first line that gives editors the schema of that name. */
GString *drafting_start(const char *schema);
/* The machine, its options and the firmware. */
void drafting_put_board(GString *text, const Overrides *overrides, const char *folder);
/* Steps that run the program which enrols a chip. */
void drafting_put_enroller(GString *text, const char *enroller, const char *folder);
/* Those, and one that flashes the firmware; NULL if `enroller` is. */
char *drafting_enrolment(const Overrides *overrides, const char *enroller, const char *folder);

/* Whether a file is firmware and not a target, by its name or else by its content. */
bool drafting_is_firmware(const char *name);
/* The name of the last image, without its folder and ending. */
char *drafting_stem(const Overrides *overrides);
/* The command that writes a target for that firmware to `path`; safe to show. */
char *drafting_command(const Overrides *overrides, const char *enroller, const char *path);

/* Adds the entry of `parts` that a log record suggests, if it does, as a line of comment. */
#define PART_COMMENT "#   "
void drafting_note_missing_part(GString *comments, const LogRecord *entry);

/* A file that holds a draft for a test run, and is deleted when this is freed. */
typedef char TempFile;
TempFile *temp_file_new(const char *text, GError **error);
void temp_file_free(TempFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempFile, temp_file_free)

#endif
