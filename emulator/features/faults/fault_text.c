#include "emulator/features/faults/fault_text.h"

#include <inttypes.h>

#include "emulator/util/quantity.h"

/* For the usual faults, where printf would take a good part of a trial's time. */
static void append_number(GString *text, const char *before, uint64_t number, uint32_t base)
{
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;

    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    g_string_append_len(g_string_append(text, before), first, digits + sizeof digits - first);
}

static void format_fault(GString *text, const Fault *fault, const Machine *machine)
{
    const FaultRule *rule = fault->rule;

    g_string_append(text, fault_kind_name(rule->kind));
    if (rule->count > 1) {
        g_string_append_printf(text, " over %" PRIu64 " instructions", rule->count);
    }
    if (rule->kind == FAULT_GLITCH) {
        g_string_append_printf(text, " (assumed probability %g)", rule->probability);
    } else if (rule->kind == FAULT_CORRUPT) {
        append_number(text, " bits 0x", fault->mask, 16);
    } else if (rule->written_volts) {
        g_autofree char *volts = text_shown(rule->written_volts);

        g_string_append_printf(text, " to %s", volts);
    } else if (rule->kind == FAULT_BROWN_OUT) {
        g_string_append_printf(text, " to %umV", rule->mv);
    } else if (BIT(rule->kind) & FAULTS_OF_DATA) {
        g_autofree char *shown =
            fault->target->is_register ? NULL : text_shown(fault->target->name);

        append_number(text, " bits 0x", fault->mask, 16);
        g_string_append(g_string_append(text, " of "), shown ? shown : fault->target->name);
    } else if (BIT(rule->kind) & FAULTS_OF_PARTS & ~FAULTS_OF_USB) {
        g_string_append_printf(text, " %s", machine->devices[rule->part].name);
    }
    if (rule->is_lasting || rule->length) {
        g_autofree char *length = text_shown(
            rule->written_length ? rule->written_length : format_duration(rule->length).text);

        g_string_append_printf(text, " for %s", rule->is_lasting ? "good" : length);
    }
}

static void format_write(GString *text, const Fault *fault, uint64_t number)
{
    g_string_append_printf(text, ", %" PRIu64 " %% into write %" PRIu64, fault_delay(fault, 100),
                           number);
}

static void format_moment(GString *text, const FaultTrial *trial, const Machine *machine)
{
    const Site *site = trial->site;
    const SiteContext *context = site->context;

    switch (trial->survey->rule->clock) {
    case AT_WRITES:
        format_write(text, trial->faults, site->hit);
        g_string_append_printf(text, " (%s)", machine->devices[context->device].name);
        if (context->knows_write) {
            g_string_append_printf(text, ", which %s 0x%08" PRIx64,
                                   context->write.erases ? "erases" : "writes",
                                   context->write.address);
        }
        break;
    case AT_TIMES:
        g_string_append_printf(text, ", %s into the steps",
                               format_duration(site->moment - trial->survey->start_time).text);
        break;
    default:
        append_number(text, trial->survey->rule->clock == AT_FRAMES ? ", frame " : ", hit ",
                      site->hit, 10);
    }
}

void format_trial(GString *text, const FaultTrial *trial, uint32_t struck, const Plan *plan)
{
    const Machine *machine = plan->config.machine;

    format_fault(g_string_truncate(text, 0), trial->faults, machine);
    format_moment(text, trial, machine);
    for (const Fault *fault = trial->faults + 1; fault < trial->faults + trial->count; fault++) {
        format_fault(g_string_append(text, "; then "), fault, machine);
        if (fault->rule->clock == AT_WRITES) {
            format_write(text, fault, fault->after);
            g_string_append(text, " after that");
        } else {
            append_number(text, ", ", fault->after, 10);
            g_string_append(text, " instructions later");
        }
        g_string_append(text, fault < trial->faults + struck ? "" : FAULT_NOT_REACHED);
    }
    if (plan->trials > 1) {
        append_number(text, "; noise ", trial->repeat + 1, 10);
    }
}
