#include "emulator/cli/recording.h"

#include "emulator/cli/cli.h"

static void take(Recorder *self, const Machine *machine, RecordingKind kind, Reader *piece)
{
    RecordingFiles *files = (RecordingFiles *)self;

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

bool recording_is_wanted(const RecordingFiles *files)
{
    return files->paths[RECORDING_JOURNAL] || files->paths[RECORDING_SIGNALS] ||
           files->paths[RECORDING_EXCHANGE];
}

bool recording_open(RecordingFiles *files, GError **error)
{
    files->recorder.take = take;
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        files->recorder.wants[kind] = files->paths[kind] != NULL;
        if (files->paths[kind] &&
            !cli_open_output(&files->files[kind], files->paths[kind], error)) {
            return false;
        }
    }
    files->vcd = files->paths[RECORDING_SIGNALS] ? vcd_new(error) : NULL;
    return files->vcd || !files->paths[RECORDING_SIGNALS];
}

bool recording_close(RecordingFiles *files, bool keeps)
{
    g_autoptr(GError) error = NULL;

    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        OutputFile *file = &files->files[kind];

        keeps =
            keeps && (!file->stream ||
                      ((kind != RECORDING_SIGNALS || vcd_write(files->vcd, file->stream, &error)) &&
                       output_commit(file, &error)));
        output_discard(file);
    }
    g_clear_pointer(&files->vcd, vcd_free);
    if (error) {
        cli_say("%s", error->message);
    }
    return !error;
}
