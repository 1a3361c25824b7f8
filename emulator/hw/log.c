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

static uint32_t count_entries(const Board *board, LogKind kind)
{
    uint32_t count = 0;

    for (guint i = 0; i < board->log->len; i++) {
        count += g_array_index(board->log, LogEntry, i).kind == kind;
    }
    return count;
}

void board_log(Board *board, LogKind kind, LogKey key, const CodePlace *place, const char *format,
               ...)
{
    LogEntry entry = {.key = key, .kind = kind, .time = board->state.now};
    va_list arguments;

    if (board->is_peeking || board_has_logged(board, key)) {
        return;
    }
    if (count_entries(board, kind) >= LOG_MOST_OF_A_KIND) {
        entry = (LogEntry){{log_kind_name(kind), 0}, LOG_NOTICE, .time = entry.time};
        g_snprintf(entry.text, sizeof entry.text, "the log is full; more of '%s' is left out",
                   log_kind_name(kind));
        if (board_has_logged(board, entry.key)) {
            return;
        }
    } else {
        entry.place = place ? *place : board->cpu.place();
        va_start(arguments, format);
        g_vsnprintf(entry.text, sizeof entry.text, format, arguments);
        va_end(arguments);
    }
    g_array_append_val(board->log, entry);
}

static void G_GNUC_PRINTF(3, 0)
    log_for_device(Device *dev, LogKind kind, const char *format, va_list arguments)
{
    const LogKey key = {format, (uint64_t)(dev - dev->board->devices)};
    g_autofree char *text = NULL;

    if (!board_has_logged(dev->board, key)) {
        text = g_strdup_vprintf(format, arguments);
        board_log(dev->board, kind, key, NULL, "%s: %s", dev->name, text);
    }
}

void device_not_modelled(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_NOT_MODELLED, format, arguments);
    va_end(arguments);
}

void device_misused(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_MISUSE, format, arguments);
    va_end(arguments);
}

void device_notice(Device *dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    log_for_device(dev, LOG_NOTICE, format, arguments);
    va_end(arguments);
}
