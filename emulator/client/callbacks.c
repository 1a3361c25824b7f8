/* What a board tells the program that runs it. */
#include <string.h>

#include "emulator/client/handle.h"

enum { CONSOLE_KEPT = 1 << 20 };

static void keep_console(Coldcell *board, ByteSpan bytes)
{
    GByteArray *kept = g_byte_array_append(board->console, bytes.data, (guint)bytes.size);

    if (kept->len > 2 * CONSOLE_KEPT) {
        board->console_taken -= MIN(board->console_taken, kept->len - CONSOLE_KEPT);
        g_byte_array_remove_range(kept, 0, kept->len - CONSOLE_KEPT);
    }
}

size_t coldcell_receive(Coldcell *board, void *bytes, size_t capacity)
{
    const size_t count = MIN(capacity, board->console->len - board->console_taken);

    if (count > 0) {
        memcpy(bytes, board->console->data + board->console_taken, count);
    }
    board->console_taken += count;
    return count;
}

static void deliver_output(Coldcell *board, ByteSpan console, const GPtrArray *log)
{
    if (!board->on_console) {
        keep_console(board, console);
    } else if (console.size) {
        board->on_console(board->console_context, (const char *)console.data, console.size);
    }
    for (guint i = 0; i < log->len; i++) {
        if (board->on_log) {
            board->on_log(board->log_context, log->pdata[i]);
        } else if (board->early_log->len < LOG_MAX_ENTRIES) {
            g_ptr_array_add(board->early_log, g_strdup(log->pdata[i]));
        }
    }
}

void client_deliver(void *context, ReplyKind kind, Reader *reply)
{
    Coldcell *board = context;
    g_auto(Message) body = {0};

    if (kind == REPLY_OUTPUT) {
        message_take(reply, reply_fields[kind], &body);
        deliver_output(board, body.output.console, body.output.log);
    }
    while (kind == REPLY_EVENTS && board->on_event && reply->left > 0 && !reply->failed) {
        message_take(reply, reply_fields[kind], &body);
        board->on_event(board->event_context, &body.event);
    }
}

void coldcell_on_console(Coldcell *board, void (*callback)(void *, const char *, size_t),
                         void *context)
{
    board->on_console = callback;
    board->console_context = context;
}

void coldcell_on_log(Coldcell *board, void (*callback)(void *, const char *), void *context)
{
    board->on_log = callback;
    board->log_context = context;
    for (guint i = 0; callback && i < board->early_log->len; i++) {
        callback(context, board->early_log->pdata[i]);
    }
    g_ptr_array_set_size(board->early_log, 0);
}

void coldcell_on_poll(Coldcell *board, bool (*callback)(void *, ColdcellInput), void *context)
{
    board->on_poll = callback;
    board->poll_context = context;
}

void coldcell_on_event(Coldcell *board, void (*callback)(void *, const ColdcellEvent *),
                       void *context)
{
    board->on_event = callback;
    board->event_context = context;
}
