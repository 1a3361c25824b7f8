#include "emulator/report/causes.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/report/faults.h"
#include "emulator/util/bytes.h"
#include "emulator/util/nearest_line.h"

enum { MOST_KEPT = 1000, MOST_SHOWN = 10 };

typedef struct {
    char *text;
    uint64_t trials, first;
} Cause;

struct Causes {
    GPtrArray *all;
    GHashTable *by_text;
    uint64_t trials;
};

static void cause_free(void *cause)
{
    g_free(((Cause *)cause)->text);
    g_free(cause);
}

Causes *causes_new(void)
{
    Causes *causes = g_new0(Causes, 1);

    causes->all = g_ptr_array_new_with_free_func(cause_free);
    causes->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    return causes;
}

void causes_free(Causes *causes)
{
    g_hash_table_unref(causes->by_text);
    g_ptr_array_unref(causes->all);
    g_free(causes);
}

/* An `assert` or a `never` sees other values each time, for the one cause; and an `expect`
 * other lines. */
static char *describe_cause(const TrialResult *trial)
{
    const Failure *failure = trial->failure;
    const FaultResult *fault = trial->fault;
    const bool varies = g_str_equal(failure->step, "assert") || g_str_equal(failure->step, "never");
    GString *text = g_string_new(NULL);

    g_string_printf(text, "line %u: expected %s", failure->line, failure->expected);
    if (!varies || trial->status != TRIAL_FAILED) {
        const char *line = strstr(failure->seen, NEAREST_LINE);

        g_string_append_len(g_string_append(text, "; seen: "), failure->seen,
                            line ? line - failure->seen : -1);
    }
    if (fault && fault->stack && fault->stack->len) {
        g_autofree char *place = describe_place(fault_own_place(fault));

        g_string_append_printf(text, "; struck in %s%s",
                               !fault->write          ? ""
                               : fault->write->erases ? "an erase by "
                                                      : "a write by ",
                               place);
    }
    return g_string_free(text, FALSE);
}

bool causes_add(Causes *causes, const TrialResult *trial)
{
    g_autofree char *text = describe_cause(trial);
    Cause *cause = g_hash_table_lookup(causes->by_text, text);

    causes->trials++;
    if (!cause && causes->all->len < MOST_KEPT) {
        cause = g_memdup2(&(Cause){g_steal_pointer(&text), 0, trial->number}, sizeof(Cause));
        g_ptr_array_add(causes->all, cause);
        g_hash_table_insert(causes->by_text, cause->text, cause);
    }
    return cause && ++cause->trials == 1;
}

static int commonest_first(const void *a, const void *b)
{
    return compare_numbers((*(Cause *const *)b)->trials, (*(Cause *const *)a)->trials);
}

void causes_print(const Causes *causes, FILE *out)
{
    uint64_t left = causes->trials;

    g_ptr_array_sort(causes->all, commonest_first);
    (void)fprintf(out, "  %" PRIu64 " failures, by cause:\n", left);
    for (guint i = 0; i < MIN(causes->all->len, MOST_SHOWN); i++) {
        const Cause *cause = causes->all->pdata[i];

        (void)fprintf(out, "  %6" PRIu64 "  %s; first in trial %" PRIu64 "\n", cause->trials,
                      cause->text, cause->first);
        left -= cause->trials;
    }
    if (left) {
        (void)fprintf(out, "  %6" PRIu64 "  of other causes\n", left);
    }
}
