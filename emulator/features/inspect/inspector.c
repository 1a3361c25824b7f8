#include "emulator/features/inspect/inspector.h"

#include "emulator/features/inspect/coverage.h"
#include "emulator/features/inspect/overflows.h"
#include "emulator/features/inspect/secrets.h"
#include "emulator/features/inspect/trace.h"
#include "emulator/features/inspect/unwritten.h"
#include "emulator/features/inspect/writers.h"

static uint32_t stack_pointer(const Inspector *inspector)
{
    return inspector->session->system.engine->peek_register(
        inspector->architecture->calls.stack_pointer);
}

static void follow_stack(Inspector *inspector, const CpuOperation *operation,
                         const RetiredInstruction *instruction)
{
    const uint32_t old_sp = inspector->calls.sp;
    const uint32_t sp = stack_pointer(inspector);
    const bool opens_frame =
        sp < old_sp && !operation->switches_stack && !instruction->access_count;

    if (inspector->overflows) {
        overflows_follow_call(inspector, operation, instruction);
    }
    if (inspector->unwritten &&
        (opens_frame || (sp > old_sp && sp <= inspector->calls.stack.top))) {
        unwritten_move_stack(inspector, old_sp, sp);
    }
    calls_follow(&inspector->calls, operation, instruction, sp);
}

/* Once the stack has passed its floor, any store may be a finding. */
static void update_filter(Inspector *inspector)
{
    inspector->listener.filter.registers =
        inspector->overflows && overflows_are_possible(inspector) ? UINT64_MAX
        : inspector->unwritten ? inspector->unwritten->registers_unset
                               : 0;
}

bool inspector_follow(CpuListener *self, const RetiredInstruction *instruction)
{
    Inspector *inspector = (Inspector *)self;
    const CpuOperation *operation =
        calls_operation(&inspector->calls, inspector->instructions, instruction);
    const uint32_t depth = inspector->calls.stack.depth;
    const bool counts = inspector->coverage && !instruction->is_counted;
    bool may_be_skipped = !counts && !inspector->trace;

    inspector->pc = instruction->pc;
    if (counts && !instruction->was_skipped) {
        coverage_count(inspector, instruction->pc, 1,
                       operation->branches_on_condition &&
                           instruction->next_pc != instruction->pc + operation->size);
    }
    if (!instruction->was_skipped) {
        if (inspector->unwritten && unwritten_matters(inspector->unwritten, instruction)) {
            may_be_skipped &= unwritten_follow(inspector, operation, instruction);
        }
        if (inspector->writers) {
            writers_follow(inspector, operation, instruction);
        }
        if (operation->is_notable) {
            follow_stack(inspector, operation, instruction);
        }
        for (uint32_t i = 0; inspector->overflows && i < instruction->access_count; i++) {
            may_be_skipped &= overflows_follow(inspector, &instruction->accesses[i]);
        }
    }
    if (inspector->trace) {
        trace_instruction(inspector, operation, instruction, depth);
    }
    update_filter(inspector);
    return may_be_skipped;
}

static void on_counted(CpuListener *self, uint32_t pc, uint64_t runs, uint64_t jumps)
{
    coverage_count((Inspector *)self, pc, runs, jumps);
}

static void on_frame_word(CpuListener *self, const CpuAccess *access, uint32_t number)
{
    Inspector *inspector = (Inspector *)self;

    if (inspector->unwritten) {
        unwritten_move(inspector, access, number);
    }
    if (inspector->writers) {
        writers_move(inspector, access, number);
    }
    if (inspector->overflows) {
        overflows_follow(inspector, access);
    }
    if (inspector->trace) {
        trace_access(inspector, access);
    }
    update_filter(inspector);
}

static void on_interrupted(CpuListener *self, uint32_t pc, uint32_t frame)
{
    Inspector *inspector = (Inspector *)self;

    inspector->pc = pc;
    calls_interrupt(&inspector->calls, pc, frame);
}

static void on_entered(CpuListener *self, uint32_t exception, uint32_t handler)
{
    Inspector *inspector = (Inspector *)self;

    calls_enter(&inspector->calls, exception, stack_pointer(inspector));
    if (inspector->unwritten) {
        unwritten_define(inspector->unwritten, BIT(inspector->instructions->link));
    }
    if (inspector->trace) {
        trace_event(inspector, handler, "exception %u:", exception);
    }
    update_filter(inspector);
}

static void on_resumed(CpuListener *self, uint32_t pc, uint32_t frame)
{
    Inspector *inspector = (Inspector *)self;

    calls_resume(&inspector->calls, frame, stack_pointer(inspector));
    if (inspector->trace) {
        trace_event(inspector, pc, "resume");
    }
    update_filter(inspector);
}

static void on_reset(CpuListener *self)
{
    Inspector *inspector = (Inspector *)self;

    calls_reset(&inspector->calls, stack_pointer(inspector));
    if (inspector->unwritten) {
        unwritten_reset(inspector->unwritten);
    }
    if (inspector->overflows) {
        inspector->overflows->heap = (Heap){0};
    }
    if (inspector->trace) {
        trace_event(inspector, inspector->session->board->cpu.place().pc, "reset:");
    }
    update_filter(inspector);
}

static void on_sram_changed(SramListener *self, uint32_t offset, uint32_t size, bool is_lost)
{
    Inspector *inspector = (Inspector *)((char *)self - offsetof(Inspector, sram_listener));

    if (inspector->unwritten) {
        unwritten_change(inspector, (SramRange){offset, size}, is_lost);
    }
    if (inspector->writers) {
        writers_change(inspector, (SramRange){offset, size}, is_lost);
    }
}

static void on_sram_sent(SramListener *self, uint32_t offset, uint32_t size, const Device *by)
{
    Inspector *inspector = (Inspector *)((char *)self - offsetof(Inspector, sram_listener));

    if (inspector->unwritten) {
        /* Under a filter, the latest instruction that was reported may be long past. */
        if (!inspector->session->system.is_in_host_call) {
            inspector->pc = inspector->session->board->cpu.place().pc;
        }
        unwritten_send(inspector, (SramRange){offset, size}, by);
    }
}

static Inspector *inspector_new(Session *session, const Checks *checks)
{
    Inspector *inspector = g_new(Inspector, 1);
    const MemorySpec *sram = machine_memory(session->board->machine, MEMORY_SRAM);

    *inspector = (Inspector){
        {inspector_follow, on_frame_word, on_interrupted, on_entered, on_resumed,
         .reset = on_reset},
        {on_sram_changed, on_sram_sent},
        session,
        checks,
        sram,
        architecture_of(session->board->machine),
        instruction_set_of(session->board->machine),
        .first_instruction = session->board->state.instructions,
        .defects.all = g_array_new(FALSE, FALSE, sizeof(Defect)),
        .unwritten =
            checks && checks->wants[CHECK_UNINITIALISED] ? unwritten_new(sram->size) : NULL,
        .overflows = checks && checks->wants[CHECK_STACK] ? g_new0(Overflows, 1) : NULL,
        .writers = checks && checks->wants[CHECK_SECRETS] ? writers_new(sram->size) : NULL,
    };
    calls_init(&inspector->calls);
    return inspector;
}

static void *inspector_copy(const void *state)
{
    const Inspector *inspector = state;
    Inspector *copy = g_memdup2(inspector, sizeof *inspector);

    calls_copy(&copy->calls, &inspector->calls);
    copy->defects.all = g_array_copy(inspector->defects.all);
    copy->unwritten = inspector->unwritten ? unwritten_copy(inspector->unwritten) : NULL;
    copy->overflows = g_memdup2(inspector->overflows, sizeof(Overflows));
    copy->writers = inspector->writers ? writers_copy(inspector->writers) : NULL;
    copy->coverage = inspector->coverage ? coverage_copy(inspector->coverage) : NULL;
    return copy;
}

static void inspector_free(Inspector *inspector)
{
    calls_clear(&inspector->calls);
    g_array_unref(inspector->defects.all);
    g_clear_pointer(&inspector->unwritten, unwritten_free);
    g_clear_pointer(&inspector->writers, writers_free);
    g_clear_pointer(&inspector->coverage, coverage_free);
    g_free(inspector->overflows);
    g_free(inspector);
}

static void choose_filter(Inspector *inspector)
{
    const bool only_traces = inspector->trace && !inspector->coverage && !inspector->unwritten &&
                             !inspector->overflows && !inspector->writers;

    inspector->listener.instruction = only_traces ? trace_alone : inspector_follow;
    inspector->listener.counted = inspector->coverage ? on_counted : NULL;
    inspector->listener.filter = (CpuFilter){
        .lets_loops_skip = true,
        .is_on = !inspector->trace && !inspector->writers,
        .passes_calls = inspector->unwritten || inspector->overflows,
        .marks = inspector->unwritten ? inspector->unwritten->bits : NULL,
    };
    update_filter(inspector);
}

void inspector_attach(Session *session)
{
    Inspector *inspector = inspector_of(session);

    if (inspector) {
        choose_filter(inspector);
    }
    session->board->sram_listener = inspector ? &inspector->sram_listener : NULL;
    system_set_listener(&session->system, inspector ? &inspector->listener : NULL);
}

static void inspector_forget_code(void *state)
{
    Inspector *inspector = state;

    if (inspector->unwritten) {
        unwritten_forget_code(inspector->unwritten);
    }
    if (inspector->overflows) {
        *inspector->overflows =
            (Overflows){.has_had_symbols = inspector->overflows->has_had_symbols};
    }
    if (inspector->coverage) {
        coverage_forget_code(inspector->coverage);
    }
    if (inspector->trace) {
        trace_forget_code(inspector->trace);
    }
    update_filter(inspector);
}

static const Extension extension = {inspector_copy, (GDestroyNotify)inspector_free,
                                    inspector_attach, .code_changed = inspector_forget_code};

Inspector *inspector_of(const Session *session)
{
    return session_extension(session, &extension);
}

Inspector *inspector_start(Session *session, const Checks *checks)
{
    if (!inspector_of(session)) {
        session_extend(session, &extension, inspector_new(session, checks));
    }
    return inspector_of(session);
}

/* Why having no findings would prove nothing, or NULL. */
static const char *describe_blind_spot(const Inspector *inspector)
{
    const GPtrArray *images = inspector->session->state.loaded;
    bool has_symbols = inspector->overflows && inspector->overflows->has_had_symbols;

    for (guint i = 0; i < images->len; i++) {
        has_symbols |= overflows_can_check(images->pdata[i]);
    }
    if (inspector->overflows && !has_symbols) {
        return OVERFLOWS_NEED_SYMBOLS;
    }
    if (inspector->writers && !inspector->writers->has_searched) {
        return SECRETS_ALL_BLANK;
    }
    return inspector->unwritten && inspector->unwritten->has_too_many_reads
               ? "unwritten RAM is read from too many places to check them all; name what is meant "
                 "to be read so under 'puf'"
               : NULL;
}

GPtrArray *inspector_findings(Inspector *inspector)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    const char *blind_spot = describe_blind_spot(inspector);

    secrets_search_again(inspector);
    for (guint i = 0; i < inspector->defects.all->len; i++) {
        g_ptr_array_add(texts, defect_describe(&g_array_index(inspector->defects.all, Defect, i)));
    }
    if (inspector->defects.has_more) {
        g_ptr_array_add(texts, g_strdup_printf("there are more than these %d", DEFECTS_MAX));
    }
    if (blind_spot) {
        g_ptr_array_add(texts, g_strdup(blind_spot));
    }
    return texts;
}

void inspector_judge(Inspector *inspector)
{
    Session *session = inspector->session;
    const GArray *defects = inspector->defects.all;
    const char *blind_spot = NULL;

    if (session->status == TRIAL_PASSED) {
        secrets_search_again(inspector);
    }
    session_collect_log(session);
    for (guint i = 0; i < defects->len; i++) {
        g_ptr_array_add(session->state.log, defect_summarise(&g_array_index(defects, Defect, i)));
    }
    if (session->status != TRIAL_PASSED) {
        return;
    }
    if (!session->has_injected_fault) {
        blind_spot = session->board->state.instructions > inspector->first_instruction
                         ? describe_blind_spot(inspector)
                         : "no instruction has run";
    }
    if (defects->len && inspector->checks->fails) {
        g_autofree char *first = defect_summarise(&g_array_index(defects, Defect, 0));

        session_fail(session, g_strdup("no findings"),
                     defects->len == 1
                         ? g_steal_pointer(&first)
                         : g_strdup_printf("%s; and %u more", first, defects->len - 1));
    } else if (blind_spot) {
        session_fail(session, g_strdup("a check that can fail"), g_strdup(blind_spot));
        session->status = TRIAL_SCRIPT_ERROR;
    }
    if (session->status != TRIAL_PASSED) {
        session->failure.step = g_strdup("check");
        session->failure.line = inspector->checks->line;
    }
}
