#include "emulator/hw/log.h"

#include "emulator/hw/board.h"

const char *log_kind_name(LogKind kind)
{
    static const char *const names[] = {"not modelled", "guest error", "fault", "note"};

    return names[kind];
}

bool board_has_logged(const Board *board, LogKey key)
{
    for (guint i = 0; i < board->log->len; i++) {
        const LogKey *known = &g_array_index(board->log, LogEntry, i).key;

        if (known->topic == key.topic && known->detail == key.detail) {
            return true;
        }
    }
    return false;
}

static LogKey key_of_full(LogKind kind)
{
    return (LogKey){log_kind_name(kind), 0};
}

bool board_log_is_full(const Board *board, LogKind kind)
{
    return board_has_logged(board, key_of_full(kind));
}

static uint32_t count_entries(const Board *board, LogKind kind)
{
    uint32_t count = 0;

    for (guint i = 0; i < board->log->len; i++) {
        count += g_array_index(board->log, LogEntry, i).kind == kind;
    }
    return count;
}

/* `entry` lacks only its time and place. */
static void append(Board *board, LogEntry entry, const CodePlace *place)
{
    static const char *const codes[] = {"not_modelled", "guest_error", "fault", "note"};
    const char *kind = log_kind_name(entry.kind);

    if (count_entries(board, entry.kind) >= LOG_MAX_OF_A_KIND) {
        entry = (LogEntry){key_of_full(entry.kind), LOG_NOTICE, .code = "log_full"};
        g_snprintf(entry.text, sizeof entry.text, "the log is full; more of '%s' is left out",
                   kind);
        if (board_has_logged(board, entry.key)) {
            return;
        }
    } else {
        entry.place = place ? *place : board->cpu.place();
    }
    entry.time = board->state.now;
    entry.code = entry.code ? entry.code : codes[entry.kind];
    g_array_append_val(board->log, entry);
}

static bool is_new(const Board *board, LogKey key)
{
    return !board->is_peeking && !board_has_logged(board, key);
}

void board_log(Board *board, LogKind kind, LogKey key, const CodePlace *place, const char *format,
               ...)
{
    if (is_new(board, key)) {
        LogEntry entry = {.key = key, .kind = kind};
        va_list arguments;

        va_start(arguments, format);
        g_vsnprintf(entry.text, sizeof entry.text, format, arguments);
        va_end(arguments);
        append(board, entry, place);
    }
}

void board_log_hint(Board *board, LogKey key, LogHint hint, const char *text)
{
    LogEntry entry = {key, hint.is_misuse ? LOG_MISUSE : LOG_NOTICE, .code = hint.code,
                      .option = hint.option};

    if (is_new(board, key)) {
        g_strlcpy(entry.value, hint.value, sizeof entry.value);
        g_snprintf(entry.text, sizeof entry.text, "%s, give --option %s=%s", text, hint.option,
                   hint.value);
        append(board, entry, NULL);
    }
}

void board_log_advice(Board *board, LogKey key, const char *code, const char *value,
                      const char *text)
{
    LogEntry entry = {key, LOG_NOTICE, .code = code};

    if (is_new(board, key)) {
        g_strlcpy(entry.value, value, sizeof entry.value);
        g_strlcpy(entry.text, text, sizeof entry.text);
        append(board, entry, NULL);
    }
}

static void G_GNUC_PRINTF(4, 0) log_for_device(Device *dev, LogKind kind, const LogHint *hint,
                                               const char *format, va_list arguments)
{
    const LogKey key = {format, (uint64_t)(dev - dev->board->devices)};
    g_autofree char *what = is_new(dev->board, key) ? g_strdup_vprintf(format, arguments) : NULL;
    g_autofree char *text = what ? g_strconcat(dev->name, ": ", what, NULL) : NULL;

    if (text && hint) {
        board_log_hint(dev->board, key, *hint, text);
    } else if (text) {
        board_log(dev->board, kind, key, NULL, "%s", text);
    }
}

void device_not_modelled(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_NOT_MODELLED, NULL, format, arguments);
    va_end(arguments);
}

void device_misused(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_MISUSE, NULL, format, arguments);
    va_end(arguments);
}

void device_notice(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_NOTICE, NULL, format, arguments);
    va_end(arguments);
}

void device_hint(Device *dev, LogHint hint, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_NOTICE, &hint, format, arguments);
    va_end(arguments);
}

void device_hint_console(Device *dev, const char *kind)
{
    if (device_console_is_silent(dev)) {
        g_autofree char *port = g_strdup_printf("%s%u", kind, dev->variant);

        dev->board->state.has_used_other_port = true;
        device_hint(dev, (LogHint){LOG_SILENT_CONSOLE, .value = port},
                    "it is sending while the console is silent; for its text");
    }
}
