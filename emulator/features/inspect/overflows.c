#include "emulator/features/inspect/overflows.h"

bool overflows_can_check(const Image *image)
{
    return image && image->symbols && symbols_all(image->symbols)->len > 0;
}

/* NULL if there are none. */
static const Symbols *running_symbols(const Inspector *inspector)
{
    const Image *image = naming_image(inspector->session, inspector->pc);

    return overflows_can_check(image) ? image->symbols : NULL;
}

static void find_victim(Inspector *inspector, uint32_t address, uint32_t floor)
{
    Overflows *overflows = inspector->overflows;
    const Symbols *symbols = running_symbols(inspector);
    const Symbol *victim = symbols ? symbols_object_at(symbols, address, overflows->range) : NULL;
    const CallSite site = site_of(&inspector->calls, inspector->pc);
    const uint32_t top = inspector->calls.stack.top;
    g_autofree char *name = victim ? text_shown(victim->name) : NULL;
    g_autofree char *summary = NULL;
    const Defect *defect = NULL;

    overflows->defect = -1;
    if (!victim) {
        return;
    }
    summary =
        g_strdup_printf("stack overflow: into %s (0x%08x), from a stack of %u bytes below 0x%08x",
                        name, victim->address, top - floor, top);
    defect = defects_add(&inspector->defects, inspector->session, inspector->checks,
                         &(DefectReport){CHECK_STACK, &site, victim->name, summary, summary});
    if (defect) {
        overflows->defect = (int32_t)(defect - (Defect *)inspector->defects.all->data);
    }
}

void overflows_check_store(Inspector *inspector, uint32_t address)
{
    Overflows *overflows = inspector->overflows;
    const uint32_t top = inspector->calls.stack.top;
    const size_t slot = (top / 8 + top / 512) % G_N_ELEMENTS(overflows->stacks);

    if (overflows->stacks[slot].top != top) {
        const Symbols *symbols = running_symbols(inspector);
        uint32_t range[2] = {0};

        /* Nothing is kept then: code with symbols may go on with this stack. */
        if (!symbols) {
            board_log(inspector->session->board, LOG_NOTICE, (LogKey){running_symbols, 0}, NULL,
                      "the stack is not checked where the firmware has no symbols");
            return;
        }
        /* The floor is the start of the data or the gap that the top lies in. */
        symbols_object_at(symbols, top - 1, range);
        overflows->stacks[slot].top = top;
        overflows->stacks[slot].floor = range[0];
        overflows->has_had_symbols = true;
    }
    if (address >= overflows->stacks[slot].floor) {
        return;
    }
    if (address < overflows->range[0] || address >= overflows->range[1]) {
        find_victim(inspector, address, overflows->stacks[slot].floor);
    }
    if (overflows->defect >= 0) {
        g_array_index(inspector->defects.all, Defect, overflows->defect).count++;
    }
}
