/* The struck instructions of each function, with what came of their faults. */
#include <capstone.h>
#include <inttypes.h>

#include "emulator/report/faults.h"

enum { MOST_LISTED = 5000 }; /* instructions; those that fail are listed whatever their number */

#define CLASS_HEADS                                                                                \
    ">No effect\t>Detected\t>Crash\t>Hang\t>Wrong output\t>Goal reached\t>First failing trial"

static const char *function_name(const FaultGroup *group)
{
    return *group->place.function ? group->place.function : "Outside any function";
}

/* `lead` has the cells before the counts. */
static void put_counts(Page *page, const char *lead, uint32_t lead_cells, const FaultGroup *group)
{
    static const double badness[FAULT_CLASSES] = {0, 0, 0.5, 0.5, 0.75, 1};
    g_autoptr(GString) row = g_string_new(lead);

    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        g_string_append_c(row, '\t');
        if (group->faults[each]) {
            g_string_append_printf(row, "%" PRIu64, group->faults[each]);
        }
    }
    if (group->failed) {
        g_string_append_printf(row, "\t%" PRIu64, group->first_failed);
    }
    page_row(page, "%s", row->str);
    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        if (group->faults[each]) {
            page_shade(page, lead_cells + each, badness[each]);
        }
    }
    for (uint32_t cell = 0; group->failed && cell < lead_cells; cell++) {
        page_shade(page, cell, 1);
    }
}

/* Capstone knows no OpenRISC, whose instructions stay numbers. */
static char *disassemble(csh thumb, const FaultPlace *place)
{
    const uint32_t halves = place->size == 4 ? place->code << 16 | place->code >> 16 : place->code;
    const uint32_t bytes = GUINT32_TO_LE(halves);
    cs_insn *decoded = NULL;
    char *text = NULL;

    if (!thumb ||
        !cs_disasm(thumb, (const uint8_t *)&bytes, place->size, place->address, 1, &decoded)) {
        return place->size ? g_strdup_printf("%0*x", (int)(2 * place->size), place->code)
                           : g_strdup("");
    }
    text = g_strdup_printf("%s %s", decoded->mnemonic, decoded->op_str);
    cs_free(decoded, 1);
    return text;
}

static void put_instruction(Page *page, csh thumb, const FaultGroup *group,
                            const FaultGroup *before)
{
    const FaultPlace *place = &group->place;
    const bool is_new_function = !before || !g_str_equal(before->place.function, place->function);
    const bool is_new_line = is_new_function || !g_str_equal(before->place.source, place->source);
    g_autofree char *code = disassemble(thumb, place);
    g_autofree char *lead = g_strdup_printf("%s\t%s\t%08x\t%s", is_new_line ? place->source : "",
                                            is_new_line ? place->text : "", place->address, code);

    if (is_new_function) {
        page_subheading(page, function_name(group));
        page_row(page, "Line\tSource\tAddress\tInstruction\t" CLASS_HEADS);
    }
    put_counts(page, lead, 4, group);
}

static void put_instructions(Page *page, const FaultTally *tally, const Machine *machine)
{
    g_autoptr(GPtrArray) instructions = fault_tally_instructions(tally);
    const FaultGroup *before = NULL;
    uint64_t left_out = 0;
    csh thumb = 0;

    if (machine->cpu.model != CPU_OR1200) {
        cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS, &thumb);
    }
    for (guint i = 0; i < instructions->len; i++) {
        const FaultGroup *group = instructions->pdata[i];

        if (i < MOST_LISTED || group->failed) {
            put_instruction(page, thumb, group, before);
            before = group;
        } else {
            left_out++;
        }
    }
    if (left_out) {
        page_paragraph(page, "%" PRIu64 " more instructions, none failing, are left out.",
                       left_out);
    }
    if (thumb) {
        cs_close(&thumb);
    }
}

void put_fault_listing(Page *page, const FaultTally *tally, const Machine *machine,
                       const char *where)
{
    g_autoptr(GPtrArray) functions = fault_tally_functions(tally);
    g_autofree char *heading = g_strconcat("Faults", *where ? " at " : "", where, NULL);
    g_autofree char *classes = describe_classes(tally);

    page_subheading(page, heading);
    page_paragraph(page, "%s. --trial replays a trial by its number.", classes);
    page_row(page, "Function\t" CLASS_HEADS);
    for (guint i = 0; i < functions->len; i++) {
        put_counts(page, function_name(functions->pdata[i]), 1, functions->pdata[i]);
    }
    put_instructions(page, tally, machine);
}
