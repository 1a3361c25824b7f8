#include "emulator/audit/copies.h"

#include "emulator/audit/audit_board.h"
#include "emulator/client/board.h"
#include "emulator/util/error.h"

GPtrArray *copies_find(const ColdcellOptions *options, size_t *findings, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_auto(AuditBoard) board = {0};
    g_auto(Message) answer = {0};

    settings_put(overrides->features, "check", check_names[CHECK_SECRETS]);
    if (!audit_board_open(&board, &OPTIONS_WITH(options, overrides), error)) {
        return NULL;
    }
    if (!client_succeeded(client_ask(board.handle, REQUEST_FINDINGS, NULL, &answer), error)) {
        return NULL;
    }
    if (findings && !audit_board_stays_up(&board, error)) {
        return NULL;
    }
    if (findings) {
        *findings = answer.findings.lines->len;
    }
    return g_steal_pointer(&answer.findings.copies);
}

bool copy_is_secret(char *const *copy)
{
    return asset_is_secret((AssetId)text_choose(copy[COPY_ASSET], asset_names, "", NULL));
}
