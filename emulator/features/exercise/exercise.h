/* What makes a scenario a lab: its goal, what a student may do, and the check. docs/teaching.md has
 * the format. */
#ifndef FEATURES_EXERCISE_EXERCISE_H
#define FEATURES_EXERCISE_EXERCISE_H

#include "emulator/scenario/plan.h"

typedef struct Exercise {
    const char *goal;
    const char *answer; /* what that variable is to hold, or NULL if none is asked for */
    GPtrArray *allowed;
    VTime shortest_cut;
    const Node *check;
} Exercise;

/* The step that a failure of the check is put down to. */
#define EXERCISE_CHECK "check"

/* The file for a bundled lab's name; or, for anything with a dot or a slash, that file as named
 * from `beside`, which may be NULL. */
char *exercise_find(const char *name, const char *beside, GError **error);
/* The name that leads to that file, or NULL. */
char *exercise_name_of(const char *path);
/* The bundled ones' names, in the order of the course. Ends with NULL. */
extern const char *const exercise_names[];

/* From here on, the plan's steps are a student's: they know no parameter and no variable so far,
 * and keep to the rules. */
bool exercise_begin(Plan *plan, const Node *exercise, GError **error);
/* Gives the plan the student's steps, and then the check. */
bool exercise_compile(Plan *plan, const Node *exercise, const Node *steps, GError **error);

/* These are true if the steps are no student's. `way` is as in "via bus", or NULL. */
bool exercise_permits(const Plan *plan, const Node *node, const char *step, const char *way,
                      GError **error);
bool exercise_permits_cut(const Plan *plan, const Node *node, VTime span, GError **error);

#endif
