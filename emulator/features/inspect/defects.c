#include "emulator/features/inspect/defects.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/util/text.h"

CallSite site_of(const Calls *calls, uint32_t pc)
{
    CallSite site = {.pc = pc};

    for (uint32_t i = calls->stack.depth; i-- > 1 && site.depth < SITE_DEPTH; site.depth++) {
        site.callers[site.depth].call = calls->stack.frames[i].call;
        site.callers[site.depth].exception = calls->stack.frames[i].exception;
    }
    return site;
}

static bool matches_code(const Suppression *suppression, const Session *session, uint32_t pc)
{
    g_autofree char *name =
        suppression->by == BY_LINE ? naming_line(session, pc) : naming_function(session, pc);

    if (suppression->by == BY_FUNCTION) {
        name[strcspn(name, ".")] = '\0'; /* GCC's clones, as in f.constprop.0 */
    }
    return *name && g_pattern_spec_match_string(suppression->pattern, name);
}

/* What a handler has interrupted did not call it. */
static bool matches(const Suppression *suppression, const Session *session,
                    const DefectReport *report)
{
    const CallSite *site = report->site;
    bool is_matched = false;

    if (suppression->by == BY_VARIABLE) {
        return report->variable &&
               g_pattern_spec_match_string(suppression->pattern, report->variable);
    }
    is_matched = site->pc && matches_code(suppression, session, site->pc);
    for (uint32_t i = 0; !is_matched && i < site->depth && !site->callers[i].exception; i++) {
        is_matched = matches_code(suppression, session, site->callers[i].call);
    }
    return is_matched;
}

static char *describe_site(const Session *session, const CallSite *site, bool passes_handlers)
{
    g_autofree char *first = site->pc ? naming_code(session, site->pc) : NULL;
    GString *text = g_string_new(NULL);

    if (first) {
        g_string_printf(text, "\nat %s", first);
    }
    for (uint32_t i = 0; i < site->depth && (passes_handlers || !site->callers[i].exception); i++) {
        g_autofree char *caller = naming_code(session, site->callers[i].call);

        if (site->callers[i].exception) {
            g_string_append_printf(text, "\nin exception %u, which came in %s",
                                   site->callers[i].exception, caller);
        } else {
            g_string_append_printf(text, "\ncalled from %s", caller);
        }
    }
    return g_string_free(text, FALSE);
}

Defect *defects_add(Defects *defects, const Session *session, const Checks *checks,
                    const DefectReport *report)
{
    g_autofree char *site = report->group ? NULL : describe_site(session, report->site, false);
    g_autofree char *key = g_strconcat(
        check_names[report->kind], report->group ? report->group : site, report->variable, NULL);
    g_autofree char *stack = NULL;

    for (guint i = 0; i < checks->suppressions->len; i++) {
        const Suppression *suppression = &g_array_index(checks->suppressions, Suppression, i);

        if (suppression->kind == report->kind && matches(suppression, session, report)) {
            return NULL;
        }
    }
    for (guint i = 0; i < defects->all->len; i++) {
        if (g_str_equal(g_array_index(defects->all, Defect, i).key, key)) {
            return &g_array_index(defects->all, Defect, i);
        }
    }
    if (defects->all->len == DEFECTS_MAX) {
        defects->has_more = true;
        return NULL;
    }
    stack = describe_site(session, report->site, true);
    g_array_append_vals(defects->all,
                        &(Defect){report->kind, text_intern(key), text_intern(report->summary),
                                  text_intern(stack), .count = 0},
                        1);
    return &g_array_index(defects->all, Defect, defects->all->len - 1);
}

static char *rejoin(const char *lines, const char *separator)
{
    g_auto(GStrv) each = g_strsplit(lines, "\n", -1);

    return g_strjoinv(separator, each);
}

char *defect_describe(const Defect *defect)
{
    static const char *const counted[CHECK_KINDS] = {"read", "store", "boot"};
    g_autofree char *text = g_strdup_printf(
        "%s; %" PRIu64 " %s%s%s%s", defect->summary, defect->count, counted[defect->kind],
        defect->count == 1 ? "" : "s", defect->stack, defect->remark ? defect->remark : "");

    return rejoin(text, "\n    ");
}

char *defect_summarise(const Defect *defect)
{
    g_autofree char *text = g_strconcat(defect->summary, defect->stack, NULL);

    return rejoin(text, ", ");
}
