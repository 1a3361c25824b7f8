/* One point of a scenario with everything checked: the board, its firmware, and the steps. */
#ifndef SCENARIO_PLAN_H
#define SCENARIO_PLAN_H

#include "emulator/features/network/network.h"
#include "emulator/image/firmware.h"
#include "emulator/scenario/expr/expr.h"
#include "emulator/scenario/scenario.h"

typedef struct Plan {
    BoardConfig config;
    GBytes *sram_dump;
    Upstream upstream;
    GPtrArray *firmware;
    const struct Subject *subject;  /* NULL without a target */
    GArray *setup, *steps;          /* of Step */
    const struct FaultPlan *faults; /* or NULL */
    const struct Checks *checks;    /* or NULL */
    uint64_t trials; /* with faults, of each one; a client's point then puts their total here */
    Scope *variables;
    Scope *records;
    GArray *is_series; /* for each record: whether a trial can have several values of it */
    Expr *requirement;
    const char *requirement_text;

    /* For compiling. */
    ImageCache *images;
    GPtrArray *images_so_far;
    Settings *parameters;
    Settings *used_parameters;
    const struct Exercise *rules; /* while the steps are a student's; else NULL */
    bool is_attack;               /* while the steps are those of an attack */
    char *folder;
    uint64_t repeats; /* of the step being compiled */
    uint32_t repeat_depth;
    GArray *owned;
} Plan;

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
/* That of a board option. `allow` may be a list, which is joined with commas. */
const char *plan_option_text(Plan *plan, const char *name, const Node *node, GError **error);

/* A file, as named from the scenario. */
char *plan_path(const Plan *plan, const char *name);

/* One file or a list, relative to the scenario. Their symbols are known from here on. */
GPtrArray *plan_images(Plan *plan, const Node *node, GError **error);
/* The same, of files that are named from the working folder. */
GPtrArray *plan_named_images(Plan *plan, const GPtrArray *names, GError **error);

#endif
