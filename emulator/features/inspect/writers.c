#include "emulator/features/inspect/writers.h"

Writers *writers_new(uint32_t size)
{
    Writers *writers = g_malloc0(sizeof *writers + size * sizeof(Writer));

    writers->size = size;
    writers->copies = g_ptr_array_new();
    return writers;
}

Writers *writers_copy(const Writers *writers)
{
    g_ptr_array_ref(writers->copies);
    for (AssetId id = 0; id < ASSETS_TO_NAME && writers->assets[id]; id++) {
        g_bytes_ref(writers->assets[id]);
    }
    return g_memdup2(writers, sizeof *writers + writers->size * sizeof(Writer));
}

void writers_free(Writers *writers)
{
    g_ptr_array_unref(writers->copies);
    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        g_bytes_unref(writers->assets[id]);
    }
    g_free(writers);
}

static void fill(Writers *writers, SramRange range, Writer writer)
{
    for (uint32_t i = 0; i < range.size; i++) {
        writers->bytes[range.offset + i] = writer;
    }
}

static void note_store(Inspector *inspector, const CpuAccess *access, Writer writer)
{
    uint32_t offset = 0;

    if (access->is_store && inspector_in_sram(inspector, access, &offset)) {
        fill(inspector->writers, (SramRange){offset, access->size}, writer);
    }
}

static Writer latest_instruction(const Inspector *inspector)
{
    const Frame *frame = calls_innermost(&inspector->calls);

    return (Writer){inspector->pc | 1, frame->exception ? 0 : frame->call};
}

void writers_follow(Inspector *inspector, const CpuOperation *operation,
                    const RetiredInstruction *instruction)
{
    const Writer writer = latest_instruction(inspector);

    for (uint64_t left = operation->writes; left; left &= left - 1) {
        inspector->writers->registers[__builtin_ctzll(left)] = writer;
    }
    for (uint32_t i = 0; i < instruction->access_count; i++) {
        note_store(inspector, &instruction->accesses[i], writer);
    }
}

void writers_move(Inspector *inspector, const CpuAccess *access, uint32_t number)
{
    const Writer writer = {WRITER_EXCEPTION, inspector->pc};

    note_store(inspector, access, writer);
    if (!access->is_store) {
        inspector->writers->registers[number] = writer;
    }
}

void writers_change(Inspector *inspector, SramRange range, bool is_lost)
{
    const bool is_by_dma = inspector->session->board->accessor == BY_DMA;

    fill(inspector->writers, range,
         (Writer){is_lost     ? WRITER_NONE
                  : is_by_dma ? WRITER_DMA
                              : WRITER_EXTERNAL,
                  0});
}

CallSite writer_site(Writer writer)
{
    return writer.pc & 1 ? (CallSite){writer.pc - 1, writer.caller != 0, {{writer.caller, 0}}}
                         : (CallSite){.pc = writer.caller};
}

char *writer_describe(const Session *session, Writer writer)
{
    g_autofree char *place = writer.pc & 1 ? naming_code(session, writer.pc - 1) : NULL;
    g_autofree char *caller = writer.caller ? naming_code(session, writer.caller) : NULL;

    if (place) {
        return g_strconcat(place, caller ? ", called from " : NULL, caller, NULL);
    }
    if (writer.pc == WRITER_EXCEPTION) {
        return g_strconcat("an exception's frame", caller ? ", at " : NULL, caller, NULL);
    }
    return g_strdup(writer.pc == WRITER_NONE  ? "nothing since power-up"
                    : writer.pc == WRITER_DMA ? "DMA"
                                              : "a device, bit-banding or the script");
}
