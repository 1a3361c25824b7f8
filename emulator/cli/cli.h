/* What the commands share. Each returns an exit status, with `error` set if there is more to say.
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <signal.h>

#include "emulator/cli/guard.h"
#include "emulator/client/options.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"

typedef struct {
    const char *program;
    char **words; /* the command's own name first; after cli_parse, only its operands follow */
    ColdcellOptions *options;
    GPtrArray *values; /* the flags' texts, freed with it */
} Invocation;

typedef ColdcellStatus Command(Invocation *call, GError **error);

/* Runs it, and says what went wrong, which it also leaves in `error`. */
ColdcellStatus cli_run(Command *command, const char *program, char **words, GError **error);

Command command_run, command_test, command_audit, command_draft, command_verify, command_sram_dump,
    command_sram_enrol, command_machines;
Command command_init, command_merge, command_secrets, command_grade, command_lab;
Command command_sram_analyze, command_sram_fit, command_sram_reproduce, command_sram_profiles;
Command command_memguard_cost;

/* All flags take text, which the command parses; a flag with no `argument` gives "" if present. */
typedef struct {
    const char *name, *argument, *help;
    const char **value;
    bool (*take)(ColdcellOptions *options, const char *value,
                 GError **error); /* for one that repeats */
    GPtrArray *values;            /* or this, to have them all */
} Flag;

typedef bool FlagTaker(ColdcellOptions *options, const char *value, GError **error);
FlagTaker cli_take_firmware, cli_take_target, cli_take_parameter, cli_take_option;

typedef struct {
    const char *operands, *summary, *examples;
    bool has_board_options, has_state, has_network, has_checks, judges_health;
} Usage;

/* `flags` ends with one that has no name. --help prints and exits. The operands are
 * inputs to the guard. */
bool cli_parse(Invocation *call, const Usage *usage, const Flag *flags, GError **error);

bool cli_no_operands(const Invocation *call, GError **error);

/* These leave the result alone if `text` is NULL. */
bool cli_count(const char *flag, const char *text, uint64_t most, uint64_t *count, GError **error);
bool cli_duration(const char *flag, const char *text, VTime *span, GError **error);
/* Splits NAME=VALUE and hands both to `set`. */
bool cli_assignment(ColdcellOptions *options, const char *text,
                    void (*set)(ColdcellOptions *, const char *, const char *), GError **error);

/* Set by Ctrl-C and its kin once cli_catch_interrupts has been called; a second one kills. */
extern volatile sig_atomic_t cli_interrupted;
void cli_catch_interrupts(void);

/* One line on stderr, with anything unprintable escaped. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
