/* What the command line, or an embedding program, says on top of a scenario. */
#ifndef SCENARIO_OVERRIDES_H
#define SCENARIO_OVERRIDES_H

#include "emulator/hw/config.h"
#include "emulator/util/message.h"

/* A GPtrArray of names and values in turn, in the order given. Names are in either letter case. */
typedef GPtrArray Settings;

Settings *settings_new(void);
void settings_put(Settings *settings, const char *name, const char *value);
void settings_remove(Settings *settings, const char *name);
const char *settings_get(const Settings *settings, const char *name);

typedef struct {
    Settings *options;
    Settings *parameters;
    Settings *features; /* their options */
    GPtrArray *firmware;
    char *target;
    char *parts;  /* a YAML map like a scenario's; or NULL */
    char *boards; /* a scenario with only that key, which a program has made; or NULL */
    /* The file that gives all of a scenario but its steps, whatever the scenario says; or NULL. */
    char *exercise;
    uint64_t most_seconds;         /* of a worker's CPU time, if there is an exercise */
    const Machine *stored_machine; /* NULL without a stored state */
    const char *stored_board;      /* as StoredState has it */
    uint64_t stored_chip;
    const SramProfile *stored_profile; /* NULL also if the state names none */
} Overrides;

Overrides *overrides_new(void);
Overrides *overrides_copy(const Overrides *overrides);
void overrides_free(Overrides *overrides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overrides, overrides_free)

/* What a campaign can have. The digests in stored shards are of these bytes. */
void overrides_put_flags(GByteArray *message, const Overrides *overrides);
void overrides_put(GByteArray *message, const Overrides *overrides);
Overrides *overrides_take(Reader *reader);

/* Replaces a seed of "random" by a number, and returns that; else NULL. */
const char *overrides_pick_seed(Overrides *overrides);
/* If nothing names the machine, and the firmware is for another than the usual one, sets that and
 * returns a note that says so. */
char *overrides_guess_machine(Overrides *overrides);

/* The machine with their `parts` on top. */
const Machine *overrides_add_parts(const Overrides *overrides, const Machine *machine,
                                   GError **error);
/* The machine's defaults, but with the chip and the profile of the stored state. */
BoardConfig overrides_base(const Overrides *overrides, const Machine *machine);
/* A board from these alone. */
bool overrides_configure(const Overrides *overrides, BoardConfig *config, GError **error);
bool overrides_apply(const Overrides *overrides, BoardConfig *config, GError **error);

/* As the flags that say it, each after a space. */
char *overrides_format(const Overrides *overrides);

#endif
