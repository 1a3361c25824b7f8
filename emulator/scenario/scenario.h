/* A scenario file, before any point of its sweep is chosen. */
#ifndef SCENARIO_SCENARIO_H
#define SCENARIO_SCENARIO_H

#include "emulator/scenario/overrides.h"
#include "emulator/util/field.h"
#include "emulator/util/text.h"

/* A key of a scenario or a target, which its owner looks up and reads. */
#define FILE_KEY(key, kind, ...)                                                                   \
    {                                                                                              \
        key, &(kind), .help = __VA_ARGS__                                                          \
    }
/* A flag of such a key: a scenario that has a base cannot have it. */
enum { KEY_OF_BASE = 1 << 16 };

/* These end with NULL. The first are those of any file that sets up a board. */
const Field *const *board_key_tables(const Field *own);
const Field *const *scenario_key_tables(void);
/* Those, with the format's version and the maps of names. */
bool file_check_keys(const Document *document, const Field *const *tables, GError **error);

typedef struct {
    const Node *key;
    bool is_parameter; /* else a board option */
    GPtrArray *values; /* one only, if the command line has fixed it */
} Axis;

typedef struct Scenario {
    char *text;
    Document *document;  /* NULL if there are only flags */
    bool has_only_steps; /* nothing else of a handed-in file is looked at */
    Overrides *overrides;
    struct Scenario *base;    /* gives the board and the setup; or NULL */
    const Document *underlay; /* gives the board's keys that it lacks; a feature's, or NULL */
    GData *parts;             /* the features' own, by name */
    const char *picked_seed;  /* if it asked for a random one */
    GArray *axes;             /* the last varies fastest */
    uint64_t points;

    /* See boards.h. */
    const Node *boards; /* or NULL */
    GPtrArray *views;   /* for each board, the root of a scenario that has only that one */
    uint32_t focus, usual_board;
} Scenario;

Scenario *scenario_read(const char *path, const Overrides *overrides, GError **error);
Scenario *scenario_parse(const char *path, const char *text, const Overrides *overrides,
                         GError **error);
/* One whose board and setup are wanted: it need have no steps. */
Scenario *scenario_open(const char *path, const Overrides *overrides, GError **error);
/* The same, of the boards that the overrides describe. */
Scenario *scenario_of_boards(const Overrides *overrides, GError **error);
/* One with no file. */
Scenario *scenario_of_flags(const Overrides *overrides, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* NULL if it lacks that key. */
const Node *scenario_key(const Scenario *scenario, const char *name);
/* Its base, or else itself. */
const Scenario *scenario_base(const Scenario *scenario);

/* The bundled labs' names, in the order of the course. Ends with NULL. */
const char *const *lab_names(void);
/* The file for a bundled lab's name; or, for anything with a dot or a slash, that file as named
 * from `beside`, which may be NULL. */
char *scenario_find(const char *name, const char *beside, GError **error);

/* Whether that file is meant as a feature's own, such as a target, however many mistakes it has. */
bool file_only_describes(const char *path);

/* Its `name`, or its file's. Safe to show. */
char *scenario_title(const Scenario *scenario);
/* False unless each --set names something in one of them. */
bool scenarios_check_parameters(const GPtrArray *scenarios, const Settings *parameters,
                                GError **error);
/* A copy with no --set that is meant for another scenario, which this one alone would refuse. */
Overrides *scenario_own_overrides(const Scenario *scenario);

const char *scenario_axis_value(const Scenario *scenario, uint32_t axis, uint64_t point);

#endif
