/* Fault trials, counted by place and class, and described. */
#include <inttypes.h>
#include <string.h>

#include "emulator/report/faults.h"
#include "emulator/util/bytes.h"

struct FaultTally {
    GHashTable *instructions; /* a set of FaultGroup */
    FaultGroup all;
    uint64_t sampled_from, left_out;
};

static guint hash_instruction(const void *group)
{
    return ((const FaultGroup *)group)->place.address;
}

static int compare_places(const FaultPlace *a, const FaultPlace *b)
{
    if (a->address != b->address) {
        return compare_numbers(a->address, b->address);
    }
    return a->code != b->code ? compare_numbers(a->code, b->code) : strcmp(a->source, b->source);
}

static gboolean is_same_instruction(const void *a, const void *b)
{
    return compare_places(&((const FaultGroup *)a)->place, &((const FaultGroup *)b)->place) == 0;
}

static void instruction_free(void *group)
{
    fault_place_clear(&((FaultGroup *)group)->place);
    g_free(group);
}

void fault_group_join(FaultGroup *to, const FaultGroup *from)
{
    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        to->faults[each] += from->faults[each];
    }
    if (from->failed && (!to->failed || from->first_failed < to->first_failed)) {
        to->first_failed = from->first_failed;
    }
    to->trials += from->trials;
    to->failed += from->failed;
}

void fault_tally_add(FaultTally **tally, const TrialResult *trial)
{
    const FaultResult *fault = trial->fault;
    FaultGroup one = {
        .trials = 1, .failed = trial->status != TRIAL_PASSED, .first_failed = trial->number};
    FaultGroup *group = NULL;

    if (!fault) {
        return;
    }
    if (!*tally) {
        *tally = g_new0(FaultTally, 1);
        (*tally)->instructions =
            g_hash_table_new_full(hash_instruction, is_same_instruction, instruction_free, NULL);
        (*tally)->sampled_from = fault->sampled_from;
    }
    (*tally)->left_out += fault->left_out;
    one.place = *fault_own_place(fault);
    one.faults[fault->class] = fault->stands_for;
    group = g_hash_table_lookup((*tally)->instructions, &one);
    if (!group) {
        group = g_new0(FaultGroup, 1);
        group->place = one.place;
        group->place.assembly = g_strdup(one.place.assembly);
        group->place.function = g_strdup(one.place.function);
        group->place.source = g_strdup(one.place.source);
        group->place.text = g_strdup(one.place.text);
        g_hash_table_add((*tally)->instructions, group);
    }
    fault_group_join(group, &one);
    fault_group_join(&(*tally)->all, &one);
}

void fault_tally_free(FaultTally *tally)
{
    g_hash_table_unref(tally->instructions);
    g_free(tally);
}

static int by_place(const void *a, const void *b)
{
    return compare_places(&(*(FaultGroup *const *)a)->place, &(*(FaultGroup *const *)b)->place);
}

GPtrArray *fault_tally_instructions(const FaultTally *tally)
{
    GPtrArray *groups = g_ptr_array_new();
    GHashTableIter each;
    void *group = NULL;

    g_hash_table_iter_init(&each, tally->instructions);
    while (g_hash_table_iter_next(&each, &group, NULL)) {
        g_ptr_array_add(groups, group);
    }
    g_ptr_array_sort(groups, by_place);
    return groups;
}

static GPtrArray *gather(const FaultTally *tally, bool by_line)
{
    g_autoptr(GPtrArray) instructions = fault_tally_instructions(tally);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < instructions->len; i++) {
        const FaultGroup *instruction = instructions->pdata[i];
        g_autofree char *line = by_line ? describe_line(&instruction->place) : NULL;
        g_autofree char *name = g_strconcat(instruction->place.function, "\n", line, NULL);
        FaultGroup *group = g_hash_table_lookup(by_name, name);

        if (!group) {
            group = g_new0(FaultGroup, 1);
            group->place = instruction->place;
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_name, g_steal_pointer(&name), group);
        }
        fault_group_join(group, instruction);
    }
    return groups;
}

GPtrArray *fault_tally_lines(const FaultTally *tally)
{
    return gather(tally, true);
}

GPtrArray *fault_tally_functions(const FaultTally *tally)
{
    return gather(tally, false);
}

const char *fault_class_words(FaultClass class)
{
    static const char *const words[] = {"no effect", "detected",     "crash",
                                        "hang",      "wrong output", "goal reached"};

    return words[class];
}

static char *finish_with_classes(GString *text, const FaultGroup *group)
{
    const char *separator = text->len ? ": " : "";

    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        if (group->faults[each]) {
            g_string_append_printf(text, "%s%" PRIu64 " %s", separator, group->faults[each],
                                   fault_class_words(each));
            separator = ", ";
        }
    }
    return g_string_free(text, FALSE);
}

char *describe_group_classes(const FaultGroup *group)
{
    return finish_with_classes(g_string_new(NULL), group);
}

char *describe_classes(const FaultTally *tally)
{
    GString *text = g_string_new(NULL);
    uint64_t faults = 0;

    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        faults += tally->all.faults[each];
    }
    g_string_printf(text, "%" PRIu64 " fault%s", faults, faults == 1 ? "" : "s");
    if (faults > tally->all.trials) {
        g_string_append_printf(text, ", pruned to %" PRIu64, tally->all.trials);
    }
    if (tally->left_out) {
        g_string_append_printf(text, ", besides %" PRIu64 " whose first succeeds alone",
                               tally->left_out);
    }
    if (tally->sampled_from) {
        g_string_append_printf(text, ", a sample of %" PRIu64 " trials", tally->sampled_from);
    }
    return finish_with_classes(text, &tally->all);
}

char *describe_line(const FaultPlace *place)
{
    return *place->source ? g_strdup(place->source) : g_strdup_printf("0x%08x", place->address);
}

static void append_place(GString *text, const FaultPlace *place)
{
    g_autofree char *line = describe_line(place);

    if (*place->function) {
        g_string_append_printf(text, "%s (%s)", place->function, line);
    } else {
        g_string_append(text, line);
    }
}

char *describe_place(const FaultPlace *place)
{
    GString *text = g_string_new(NULL);

    append_place(text, place);
    return g_string_free(text, FALSE);
}

char *describe_group(const FaultGroup *group)
{
    GString *text = g_string_new(NULL);

    append_place(text, &group->place);
    return finish_with_classes(text, group);
}

char *describe_fault(const FaultResult *fault)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s, at ", fault->what);
    if (*fault->place.source) {
        g_string_append_printf(text, "0x%08x in ", fault->place.address);
    }
    append_place(text, &fault->place);
    g_string_append_printf(text, ": %s", fault_class_words(fault->class));
    return g_string_free(text, FALSE);
}
