#include "emulator/audit/copies.h"

#include "emulator/audit/audit_board.h"
#include "emulator/client/board.h"
#include "emulator/util/error.h"

GPtrArray *copies_find(const ColdcellOptions *options, size_t *findings, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_auto(AuditBoard) board = {0};
    Reader reply;

    settings_put(overrides->options, "engine", "unicorn");
    settings_put(overrides->checks, "check", check_names[CHECK_SECRETS]);
    if (!audit_board_open(&board, &(ColdcellOptions){overrides, .state = options->state}, error)) {
        return NULL;
    }
    if (client_ask(board.handle, request_new(REQUEST_FINDINGS), &reply) != COLDCELL_OK) {
        error_raise(error, ERROR_CANNOT_RUN, "%s", coldcell_error());
        return NULL;
    }
    take_texts(&reply, texts);
    *findings = texts->len;
    g_ptr_array_set_size(texts, 0);
    take_texts(&reply, texts);
    return g_steal_pointer(&texts);
}

bool copy_is_secret(char *const *copy)
{
    return asset_is_secret((AssetId)text_choose(copy[COPY_ASSET], asset_names, "", NULL));
}
