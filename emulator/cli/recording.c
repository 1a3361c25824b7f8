#include "emulator/cli/recording.h"

#include "emulator/features/inspect/trace.h"
#include "emulator/util/text.h"

static const char *const trace_kinds[TRACE_KINDS + 1] = {"instructions", "calls", "memory"};

const Field recording_flags[] = {
    FIELD("log", flag_file, RecordingFiles, paths[RECORDING_JOURNAL],
          "Write the console and the log, with virtual time stamps"),
    FIELD("vcd", flag_file, RecordingFiles, paths[RECORDING_SIGNALS],
          "Write the pins, the supply and the serial buses as a VCD file"),
    FIELD("pcap", flag_file, RecordingFiles, paths[RECORDING_PACKETS],
          "Write the USB, CAN and radio traffic as pcapng, for Wireshark"),
    FIELD("record", flag_file, RecordingFiles, paths[RECORDING_EXCHANGE],
          "Write the CoAP requests and their responses, for --replay"),
    FIELD("trace", flag_file, RecordingFiles, paths[RECORDING_TRACE],
          "Write each instruction, call, load and store"),
    FIELD("trace-only", field_choices, RecordingFiles, traced, "Trace only these",
          .flags = FIELD_SEVERAL, .choices = trace_kinds, .noun = "kind of trace"),
    FIELD("coverage", flag_file, RecordingFiles, paths[RECORDING_COVERAGE],
          "Write which lines, functions and branches ran, for lcov"),
    {0},
};

static void take(RecordingListener *self, const Machine *machine, RecordingKind kind, Reader *piece)
{
    RecordingFiles *files = (RecordingFiles *)self;

    if (kind == RECORDING_COVERAGE) {
        lcov_add(files->lcov, machine, piece);
        return;
    }
    if (kind == RECORDING_TRACE) {
        trace_file_add(files->trace, piece);
        return;
    }
    while (kind == RECORDING_PACKETS && piece->left > 0 && !piece->failed) {
        CapturedPacket packet = {0};

        fields_take(piece, captured_packet_fields, &packet);
        pcap_add(files->pcap, machine->name, &packet);
    }
    while (kind != RECORDING_SIGNALS && piece->left > 0) {
        size_t size = 0;
        const uint8_t *text = take_bytes(piece, &size);

        (void)fwrite(text, 1, size, files->files[kind].stream);
    }
    (void)fflush(files->files[kind].stream);
    while (piece->left > 0 && !piece->failed) {
        SignalChange change = {0};

        fields_take(piece, signal_change_fields, &change);
        vcd_add(files->vcd, machine, change.signal, change.when, change.value);
    }
}

bool recording_is_of_one_trial(const RecordingFiles *files)
{
    return files->paths[RECORDING_JOURNAL] || files->paths[RECORDING_SIGNALS] ||
           files->paths[RECORDING_PACKETS] || files->paths[RECORDING_EXCHANGE] ||
           files->paths[RECORDING_TRACE];
}

bool recording_is_wanted(const RecordingFiles *files)
{
    return recording_is_of_one_trial(files) || files->paths[RECORDING_COVERAGE];
}

bool recording_prepare(RecordingFiles *files, GError **error)
{
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        files->recorder.wants[kind] = files->paths[kind] ? UINT32_MAX : 0;
    }
    if (files->traced) {
        files->recorder.wants[RECORDING_TRACE] = files->traced;
    }
    return !files->traced || files->paths[RECORDING_TRACE] ||
           bad_input(error, "--trace-only needs --trace FILE");
}

bool recording_open(RecordingFiles *files, GError **error)
{
    static const FileKind kinds[RECORDING_KINDS] = {
        [RECORDING_JOURNAL] = KIND_LOG,        [RECORDING_SIGNALS] = KIND_VCD,
        [RECORDING_EXCHANGE] = KIND_EXCHANGES, [RECORDING_TRACE] = KIND_TRACE,
        [RECORDING_COVERAGE] = KIND_COVERAGE,  [RECORDING_PACKETS] = KIND_PCAP,
    };

    files->recorder.take = take;
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        if (files->paths[kind] &&
            !guard_open(&files->files[kind], files->paths[kind], kinds[kind], error)) {
            return false;
        }
    }
    files->lcov = files->paths[RECORDING_COVERAGE] ? lcov_new() : NULL;
    files->pcap =
        files->paths[RECORDING_PACKETS] ? pcap_new(files->files[RECORDING_PACKETS].stream) : NULL;
    files->trace =
        files->paths[RECORDING_TRACE] ? trace_file_new(&files->files[RECORDING_TRACE]) : NULL;
    files->vcd = files->paths[RECORDING_SIGNALS] ? vcd_new(error) : NULL;
    return files->vcd || !files->paths[RECORDING_SIGNALS];
}

static bool write_out(RecordingFiles *files, GError **error)
{
    FILE *coverage = files->files[RECORDING_COVERAGE].stream;
    FILE *signals = files->files[RECORDING_SIGNALS].stream;

    if (files->trace && files->files[RECORDING_TRACE].stream) {
        trace_file_finish(files->trace);
    }
    if (coverage && !lcov_write(files->lcov, coverage)) {
        return bad_input(error, "--coverage: no firmware has source lines, so there is nothing to "
                                "cover; build it with -g");
    }
    return !signals || vcd_write(files->vcd, signals, error);
}

bool recording_commit(RecordingFiles *files, GError **error)
{
    return outputs_close(files->files, RECORDING_KINDS, write_out(files, error), error);
}

bool recording_close(RecordingFiles *files, bool keeps)
{
    g_autoptr(GError) error = NULL;

    if (keeps && !recording_commit(files, &error)) {
        cli_say("%s", error->message);
    }
    outputs_close(files->files, RECORDING_KINDS, false, NULL);
    g_clear_pointer(&files->vcd, vcd_free);
    g_clear_pointer(&files->pcap, pcap_free);
    g_clear_pointer(&files->trace, trace_file_free);
    g_clear_pointer(&files->lcov, lcov_free);
    return !error;
}
