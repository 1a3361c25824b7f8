#include "emulator/cli/recording.h"

#include "emulator/cli/cli.h"
#include "emulator/features/inspect/trace.h"
#include "emulator/util/text.h"

static void take(Recorder *self, const Machine *machine, RecordingKind kind, Reader *piece)
{
    RecordingFiles *files = (RecordingFiles *)self;

    if (kind == RECORDING_COVERAGE) {
        lcov_add(files->lcov, machine, piece);
        return;
    }
    while (kind != RECORDING_SIGNALS && piece->left > 0) {
        g_autofree char *line = take_text(piece);

        (void)fputs(line, files->files[kind].stream);
    }
    (void)fflush(files->files[kind].stream);
    while (piece->left > 0) {
        const uint32_t signal = (uint32_t)take_number(piece);
        const VTime when = take_number(piece);

        vcd_add(files->vcd, machine, signal, when, (uint32_t)take_number(piece));
    }
}

bool recording_is_of_one_trial(const RecordingFiles *files)
{
    return files->paths[RECORDING_JOURNAL] || files->paths[RECORDING_SIGNALS] ||
           files->paths[RECORDING_EXCHANGE] || files->paths[RECORDING_TRACE];
}

bool recording_is_wanted(const RecordingFiles *files)
{
    return recording_is_of_one_trial(files) || files->paths[RECORDING_COVERAGE];
}

static bool take_trace_kinds(RecordingFiles *files, GError **error)
{
    static const char *const kinds[TRACE_KINDS + 1] = {"instructions", "calls", "memory"};
    g_auto(GStrv) words = g_strsplit(files->traced, ",", -1);

    files->recorder.wants[RECORDING_TRACE] = 0;
    for (char **word = words; *word; word++) {
        const int32_t kind = text_choose(g_strstrip(*word), kinds, "kind of trace", error);

        if (kind < 0) {
            return error_within(error, "--trace-only: ");
        }
        files->recorder.wants[RECORDING_TRACE] |= BIT(kind);
    }
    return (*words && files->paths[RECORDING_TRACE]) ||
           bad_input(error, "--trace-only takes a list, and goes with --trace FILE");
}

bool recording_prepare(RecordingFiles *files, ColdcellOptions *options, GError **error)
{
    const char *engine = settings_get(options->overrides->options, "engine");

    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        files->recorder.wants[kind] = files->paths[kind] ? UINT32_MAX : 0;
    }
    if (files->paths[RECORDING_TRACE] || files->paths[RECORDING_COVERAGE]) {
        if (engine && !text_same(engine, "unicorn")) {
            return bad_input(error, "--trace and --coverage need the engine unicorn, and not %s",
                             engine);
        }
        coldcell_options_set(options, "engine", "unicorn");
    }
    return !files->traced || take_trace_kinds(files, error);
}

bool recording_open(RecordingFiles *files, GError **error)
{
    static const FileKind kinds[RECORDING_KINDS] = {
        [RECORDING_JOURNAL] = KIND_LOG,        [RECORDING_SIGNALS] = KIND_VCD,
        [RECORDING_EXCHANGE] = KIND_EXCHANGES, [RECORDING_TRACE] = KIND_TRACE,
        [RECORDING_COVERAGE] = KIND_COVERAGE,
    };

    files->recorder.take = take;
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        if (files->paths[kind] &&
            !guard_open(&files->files[kind], files->paths[kind], kinds[kind], error)) {
            return false;
        }
    }
    files->lcov = files->paths[RECORDING_COVERAGE] ? lcov_new() : NULL;
    files->vcd = files->paths[RECORDING_SIGNALS] ? vcd_new(error) : NULL;
    return files->vcd || !files->paths[RECORDING_SIGNALS];
}

static bool write_out(RecordingFiles *files, GError **error)
{
    FILE *coverage = files->files[RECORDING_COVERAGE].stream;
    FILE *signals = files->files[RECORDING_SIGNALS].stream;

    if (coverage && !lcov_write(files->lcov, coverage)) {
        return bad_input(error, "--coverage: no firmware has source lines, so there is nothing to "
                                "cover; build it with -g");
    }
    return !signals || vcd_write(files->vcd, signals, error);
}

bool recording_commit(RecordingFiles *files, GError **error)
{
    bool sound = write_out(files, error);

    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        sound = sound && (!files->files[kind].stream || output_commit(&files->files[kind], error));
        output_discard(&files->files[kind]);
    }
    return sound;
}

bool recording_close(RecordingFiles *files, bool keeps)
{
    g_autoptr(GError) error = NULL;

    if (keeps && !recording_commit(files, &error)) {
        cli_say("%s", error->message);
    }
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        output_discard(&files->files[kind]);
    }
    g_clear_pointer(&files->vcd, vcd_free);
    g_clear_pointer(&files->lcov, lcov_free);
    return !error;
}
