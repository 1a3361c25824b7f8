/* Reading a command line strictly, so that no word of it is misread or lost. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "emulator/cli/cli.h"

typedef struct {
    const Field *field;
    size_t offset;  /* of the field's struct, within the command's */
    bool is_option; /* its text goes to the options unparsed */
} Flag;

/* All that the command takes. The list ends with one that has no field, and is to be freed. */
Flag *flags_of(const Command *command);
/* The flag that a word such as --jobs or --jobs=2 names, or NULL. */
const Flag *flags_find(const Flag *flags, const char *word);
/* What stands for its value in help; NULL if it takes none. */
const char *flag_example(const Flag *flag);

/* Fills in `call` from its words, unless they ask for help. Refuses unknown flags, missing and
 * extra values and operands, and a second value that would replace the first. */
bool flags_parse(const Command *command, Invocation *call, bool *wants_help, GError **error);
void flags_clear(const Command *command, Invocation *call);

/* For a command that opens one board: each --set must name a parameter of its scenario or target.
 * Other errors in those files are reported when the board is opened. */
bool flags_check_parameters(const ColdcellOptions *options, GError **error);

#endif
