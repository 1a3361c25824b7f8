/* What a command is, and what the commands share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <signal.h>

#include "emulator/cli/guard.h"
#include "emulator/client/options.h"
#include "emulator/scenario/options.h"
#include "emulator/util/error.h"
#include "emulator/util/field.h"
#include "emulator/util/file.h"

typedef struct {
    const char *program;
    char **words;    /* all that follows the command's name */
    char **operands; /* those that are not flags; each is an input to the guard */
    void *flags;     /* the struct that the command's table describes */
    ColdcellOptions *options;
    GHashTable *given; /* the value of each flag on the command line, by name */
} Invocation;

/* Parsing, help, the man page and completion all follow from this. */
typedef struct {
    const char *name; /* one word or two */
    const char *summary;
    const char *operands;   /* as in the synopsis: several if it has "...", else one at most */
    const char *if_missing; /* the error for no operand; NULL if none is needed */
    const char *description, *examples;
    const Field *flags;
    size_t flags_size;
    uint32_t option_groups; /* a bit for each OptionGroup that it takes as flags */
    /* Returns the exit status. If it sets `error`, that error's code is the status instead. */
    ColdcellStatus (*run)(Invocation *call, GError **error);
} Command;

#define COMMAND_FLAGS(table, Struct) .flags = (table), .flags_size = sizeof(Struct)
/* A row that includes another table, which describes that member. */
#define FLAGS_OF(table, Struct, member) FIELD("", field_map, Struct, member, "", .fields = (table))

extern const FieldType flag_file; /* const char * */
/* For rows that have no member, since they change the invocation's options: the setting of the
 * row's name, a firmware file, a parameter, or an option of the machine. */
extern const FieldType flag_setting, flag_firmware, flag_parameter, flag_machine_option;

#define STATE_FLAG                                                                                 \
    {                                                                                              \
        "state", &flag_setting,                                                                    \
            .example = "DIR", .help = "The board's stored flash, NOR, wear and count of power-ups" \
    }

extern const Command command_init, command_run, command_step, command_test, command_merge,
    command_audit, command_draft, command_secrets, command_lab, command_grade, command_verify,
    command_sram_dump, command_sram_analyze, command_sram_fit, command_sram_enrol,
    command_sram_reproduce, command_sram_profiles, command_memguard_cost, command_machines;

/* Parses `words` and runs the command. `before`, unless NULL, is called just before it runs. Prints
 * any error, and also leaves it in `error`. */
ColdcellStatus cli_run(const Command *command, const char *program, char **words,
                       void (*before)(void), GError **error);

static inline bool cli_is_given(const Invocation *call, const char *flag)
{
    return g_hash_table_contains(call->given, flag);
}

/* Set by SIGINT and the like once cli_catch_interrupts has been called; a second SIGINT kills. */
extern volatile sig_atomic_t cli_interrupted;
void cli_catch_interrupts(void);

/* One line on stderr, with anything unprintable escaped. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For a command whose operands are firmware. The stem is the last one's name, with no ending. */
void cli_add_firmware(const Invocation *call);

#endif
