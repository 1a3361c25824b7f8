/* One point of a scenario with everything checked: the board, its firmware, and the steps. */
#ifndef SCENARIO_PLAN_H
#define SCENARIO_PLAN_H

#include "emulator/image/firmware.h"
#include "emulator/scenario/expr/expr.h"
#include "emulator/scenario/scenario.h"
#include "emulator/util/owner.h"

enum { MOST_FEATURES = 16 };

/* Where compiling has got to. It outlasts that, as the lab adds steps to a running board. */
typedef struct {
    FieldSource source; /* fills in ${parameters} */
    ImageCache *images;
    Settings *used_parameters;
    char *folder;     /* of the file being compiled; NULL for flags */
    bool is_attack;   /* while the steps are an attacker's */
    uint64_t repeats; /* of the step being compiled */
    uint32_t repeat_depth;
} Compiler;

/* What the plans of a scenario's boards share. */
typedef struct {
    const Node *names;
    GPtrArray *plans;
    GArray *steps; /* every Step, by its number */
    uint32_t focus;
    uint32_t usual;       /* the board of a step that names none */
    bool is_within_board; /* while the steps are within one that runs on that board */
} Boards;

typedef struct Plan {
    Compiler compiler; /* first, for plan_of */
    BoardConfig config;
    Boards *boards; /* NULL without that key */
    uint32_t board; /* its place among those */
    GBytes *sram_dump;
    Settings *parameters;
    GPtrArray *firmware;
    GPtrArray *images_so_far; /* with those that steps flash */
    bool uses_source_lines;   /* so its results depend on the firmware's debug information */

    GArray *setup, *steps; /* of Step */
    uint32_t used_ports;   /* by those: a bit for each serial port */
    uint64_t trials; /* with faults, of each one; a client's point then puts their total here */
    Scope *variables;
    Scope *records;
    GArray *is_series; /* for each record: whether a trial can have several values of it */
    Expr *requirement;
    const char *requirement_text;

    void *parts[MOST_FEATURES]; /* the features' own */
    Owner *owned;
} Plan;

static inline Plan *plan_of(FieldSource *source)
{
    return (Plan *)source;
}

Plan *plan_for_point(const Scenario *scenario, uint64_t point, ImageCache *images, GError **error);
/* The board and the setup of its first point, and no steps. */
Plan *plan_for_start(const Scenario *scenario, ImageCache *images, GError **error);
/* A board with no steps, from options and their target alone. */
Plan *plan_for_board(const Overrides *overrides, ImageCache *images, GError **error);
/* The one or the other, as `path` is a file or "". `scenario` is the caller's to free. */
Plan *plan_for_opening(const char *path, const Overrides *overrides, ImageCache *images,
                       Scenario **scenario, GError **error);
/* One with nothing in it. */
Plan *plan_new(ImageCache *images);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Returns `data`, which now lives as long as the plan. */
void *plan_own(Plan *plan, void *data, GDestroyNotify destroy);

GString *plan_string(Plan *plan, const char *text);

/* A scalar with its ${parameters} filled in. */
const GString *plan_scalar(Plan *plan, const Node *node, GError **error);
const char *plan_text(Plan *plan, const Node *node, GError **error);
/* That of a board option. A list, where it takes one, is joined with commas. */
const char *plan_option_text(Plan *plan, const char *name, const Node *node, GError **error);

/* Reads a map by a table of its keys. */
bool plan_read(Plan *plan, const Field *fields, const Node *map, void *record, GError **error);

/* Files are named from that one's folder from here on; with NULL, from the working folder. */
void plan_enter(Plan *plan, const Document *document);
/* A file, as named from the scenario. */
char *plan_path(const Plan *plan, const char *name);

/* One file or a list, relative to the scenario. Their symbols are known from here on. */
GPtrArray *plan_images(Plan *plan, const Node *node, GError **error);
/* The same, of files that are named from the working folder. */
GPtrArray *plan_named_images(Plan *plan, const GPtrArray *names, GError **error);

#endif
