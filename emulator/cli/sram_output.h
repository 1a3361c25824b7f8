/* The files that the `sram` commands write. */
#ifndef CLI_SRAM_OUTPUT_H
#define CLI_SRAM_OUTPUT_H

#include "emulator/cli/cli.h"

typedef enum { OUTPUT_JSON, OUTPUT_HTML, OUTPUT_PROFILE, OUTPUT_KINDS } OutputKind;

typedef struct {
    const char *paths[OUTPUT_KINDS]; /* NULL if not wanted; - is stdout */
    OutputFile files[OUTPUT_KINDS];
    bool is_clone; /* the profile */
    bool are_checked;
    FILE *text; /* stdout, unless a file takes it */
} SramOutput;

/* Only checks that they can be written, so that no work is lost on a wrong path. */
bool sram_output_check(SramOutput *output, GError **error);
bool sram_output_open(SramOutput *output, GError **error);

static inline bool sram_output_commit(SramOutput *output, GError **error)
{
    return outputs_close(output->files, OUTPUT_KINDS, true, error);
}

static inline void sram_output_clear(SramOutput *output)
{
    outputs_close(output->files, OUTPUT_KINDS, false, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SramOutput, sram_output_clear)

#endif
