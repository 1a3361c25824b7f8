/* Grading one handed-in scenario. */
#ifndef CLIENT_GRADING_H
#define CLIENT_GRADING_H

#include "emulator/client/options.h"

typedef struct {
    const ColdcellOptions *options;
    const char *exercise; /* its file; if NULL, each hand-in names a bundled lab */
    uint64_t seed;        /* of the chips, their noise and their secrets */
    uint64_t chips;
    uint64_t most_seconds; /* of CPU time on each */
} Grader;

typedef enum { MARK_PASSED, MARK_FAILED, MARK_REFUSED } Mark;

typedef struct {
    Mark mark;
    char *lab;      /* or NULL */
    uint64_t chips; /* that it passed on; it is not tried after one that fails */
    char *reason;   /* unless it passed */
} Grade;

void grade_clear(Grade *grade);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grade, grade_clear)

/* False only for an error that is not the student's. */
bool grade_file(const Grader *grader, const char *path, Grade *grade, GError **error);

#endif
