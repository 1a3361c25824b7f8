/* Watching a firmware boot a few times on two chips, for draft.c. */
#ifndef AUDIT_SURVEY_H
#define AUDIT_SURVEY_H

#include "emulator/audit/workbench.h"

/* Cold boots of one chip, and then one of another. */
enum { SURVEY_OWN_BOOTS = 4, SURVEY_OTHER_CHIP = SURVEY_OWN_BOOTS, SURVEY_BOOTS };
typedef enum { MOMENT_START, MOMENT_MAIN, MOMENT_READY, MOMENTS } Moment;

typedef struct {
    bool wakes;
    char *ready, *alarm; /* patterns; the alarm may be NULL */
    GStrv lines[SURVEY_BOOTS];
    GStrv on_foreign_ram; /* a cold boot's lines, with noise in place of the chip's pattern */
    GBytes *ram[SURVEY_BOOTS][MOMENTS]; /* NULL at main, if there is none */
    const MemorySpec *store;            /* the first external memory, or NULL */
    GBytes *stored;                     /* its start */
} BootSurvey;

/* `enrolment` is steps that end with the firmware on the chip, or NULL. */
bool survey_boots(BootSurvey *survey, const ColdcellOptions *options, const char *enrolment,
                  GError **error);
void boot_survey_clear(BootSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BootSurvey, boot_survey_clear)

/* Finds the numbers in a line that are long enough to be seeds or keys. */
const GRegex *survey_secrets(void);
/* A pattern for the first `length` bytes of a line, that takes any numbers in place of its own. */
char *survey_line_pattern(const char *line, size_t length);
/* A pattern for the end of what the board prints from now until its boot ends; NULL if it prints no
 * line. */
char *survey_hear_ready(Workbench *bench);

#endif
