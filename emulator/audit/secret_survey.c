#include "emulator/audit/secret_survey.h"

#include "emulator/features/target/attack.h"

static char *result(AuditBoard *board, const char *name, const char *suffix)
{
    g_autofree char *variable = g_strconcat("found.", name, suffix, NULL);

    return audit_board_text(board, variable);
}

static CodeSource reader_of(AuditBoard *board, const char *secret)
{
    g_autofree char *line = result(board, secret, "_line");

    return (CodeSource){result(board, secret, "_place"), result(board, secret, "_file"),
                        (uint32_t)g_ascii_strtoull(line, NULL, 10)};
}

SecretSurvey secret_survey_make(const ColdcellOptions *options)
{
    g_auto(AuditBoard) board = {0};
    g_autofree char *uses_cells = NULL;
    SecretSurvey survey = {0};

    if (!audit_board_open(&board, &OPTIONS_WITH(options, options->overrides), NULL) ||
        !audit_board_step(&board, NULL, "survey: found")) {
        return survey;
    }
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_autofree char *place = result(&board, asset_names[id], "");

        survey.assets[id] = *place ? g_steal_pointer(&place) : NULL;
        survey.cells[id] =
            region_parse(board.machine, asset_is_cells(id) ? survey.assets[id] : NULL);
    }
    uses_cells = result(&board, "uses_cells", "");
    survey.is_made = true;
    survey.uses_cells = g_str_equal(uses_cells, "true");
    survey.noisy_devices = result(&board, "noisy_devices", "");
    survey.seed_reader = reader_of(&board, "seed");
    survey.key_reader = reader_of(&board, "key");
    return survey;
}

void code_source_clear(CodeSource *source)
{
    g_free(source->place);
    g_free(source->file);
}

void secret_survey_clear(SecretSurvey *survey)
{
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_free(survey->assets[id]);
    }
    g_free(survey->noisy_devices);
    code_source_clear(&survey->seed_reader);
    code_source_clear(&survey->key_reader);
}
