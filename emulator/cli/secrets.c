/* coldcell secrets */
#include "emulator/audit/copies.h"
#include "emulator/cli/flags.h"
#include "emulator/report/audit.h"

static bool lists_a_secret(const GPtrArray *copies)
{
    for (guint i = 0; i < copies->len; i += COPY_TEXTS) {
        if (copy_is_secret((char *const *)copies->pdata + i)) {
            return true;
        }
    }
    return false;
}

ColdcellStatus command_secrets(Invocation *call, GError **error)
{
    static const Usage usage = {
        "TARGET.yaml",
        "Boots a target, and lists where copies of its assets lie in RAM and registers once it is\n"
        "ready, and which line wrote each. The exit status is 1 if a secret is left.",
        "Example:\n  coldcell secrets bundled:scenarios/targets/m3-weak.yaml\n",
        .has_board_options = true,
        .has_state = true,
    };
    const Flag flags[] = {
        {"set", "NAME=VALUE", "Give one of the target's parameters", .take = cli_take_parameter},
        {"suppress", "FILE", .help = "Copies that are no reason to fail"},
        {0}};
    g_autoptr(GPtrArray) copies = NULL;
    size_t findings = 0;
    Page *page = NULL;

    if (!cli_parse(call, &usage, flags, error)) {
        return COLDCELL_BAD_INPUT;
    }
    if (!call->words[1] || call->words[2]) {
        error_raise(error, ERROR_BAD_INPUT, "name one target file; `coldcell draft` writes one");
        return COLDCELL_BAD_INPUT;
    }
    coldcell_options_set(call->options, "target", call->words[1]);
    copies = flags_check_parameters(call->options, error)
                 ? copies_find(call->options, &findings, error)
                 : NULL;
    if (!copies) {
        return COLDCELL_CANNOT_RUN;
    }
    if (findings && !lists_a_secret(copies)) {
        error_raise(error, ERROR_BAD_INPUT, "%s: " SECRETS_ALL_BLANK, call->words[1]);
        return COLDCELL_BAD_INPUT;
    }
    page = page_open(stdout, PAGE_TEXT, "Copies of the assets, once the firmware is ready");
    audit_put_copies(page, copies, true);
    page_paragraph(page, "%zu %s left.", findings,
                   findings == 1 ? "copy of a secret is" : "copies of secrets are");
    page_close(page);
    return findings ? COLDCELL_CHECK_FAILED : COLDCELL_OK;
}
