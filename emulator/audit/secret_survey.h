/* What the step `survey` finds of a firmware's secrets by following its data flow. */
#ifndef AUDIT_SECRET_SURVEY_H
#define AUDIT_SECRET_SURVEY_H

#include "emulator/audit/audit_board.h"
#include "emulator/features/target/asset.h"

/* Each text is "" where it is not known. */
typedef struct {
    char *place, *file;
    uint32_t line;
} CodeSource;

void code_source_clear(CodeSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CodeSource, code_source_clear)

typedef struct {
    bool is_made; /* else the rest is empty */
    bool uses_cells;
    char *assets[ASSETS_TO_NAME]; /* as a target would give them, or NULL */
    Region cells[ASSETS];         /* of those that are cells */
    char *noisy_devices;
    CodeSource seed_reader, key_reader; /* where their cells are first read */
} SecretSurvey;

/* `options` name a target. */
SecretSurvey secret_survey_make(const ColdcellOptions *options);
void secret_survey_clear(SecretSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SecretSurvey, secret_survey_clear)

#endif
