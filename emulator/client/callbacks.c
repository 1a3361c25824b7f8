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

void client_log(Coldcell *board, const LogRecord *record)
{
    if (board->on_log_record) {
        board->on_log_record(board->log_context, record);
    } else if (board->on_log) {
        board->on_log(board->log_context, record->line);
    } else if (board->early_log->len < LOG_MAX_ENTRIES) {
        const char *const texts[] = {record->line, record->code, record->option, record->value,
                                     NULL};

        g_ptr_array_add(board->early_log, g_strdupv((char **)texts));
    }
}

static void replay_early_log(Coldcell *board)
{
    for (guint i = 0; (board->on_log || board->on_log_record) && i < board->early_log->len; i++) {
        char **texts = board->early_log->pdata[i];

        client_log(board, &(LogRecord){texts[0], texts[1], texts[2], texts[3]});
    }
    g_ptr_array_set_size(board->early_log, 0);
}

static void deliver_output(Coldcell *board, uint32_t port, ByteSpan bytes)
{
    if (board->ports[port].callback) {
        board->ports[port].callback(board->ports[port].context, (const char *)bytes.data,
                                    bytes.size);
    } else if (port == CONSOLE_PORT) {
        keep_console(board, bytes);
    }
}

void client_deliver(void *context, ReplyKind kind, Reader *reply)
{
    Coldcell *opened = context;
    Coldcell *board = opened->link->sender ? opened->boards[opened->link->sender - 1] : opened;
    g_auto(Message) body = {0};

    if (kind == REPLY_OUTPUT || kind == REPLY_LOG) {
        message_take(reply, reply_fields[kind], &body);
    }
    if (kind == REPLY_LOG) {
        client_log(board, &body.log);
    } else if (kind == REPLY_TRIAL) {
        take_number(reply); /* there is only one */
        board->trial = trial_result_take(reply);
    } else if (kind == REPLY_OUTPUT) {
        deliver_output(board, body.serial.port % BOARD_PORTS, body.serial.bytes);
    }
    while (kind == REPLY_EVENTS && board->on_event && reply->left > 0 && !reply->failed) {
        message_take(reply, reply_fields[kind], &body);
        board->on_event(board->event_context, &body.event);
    }
}

void coldcell_on_console(Coldcell *board, void (*callback)(void *, const char *, size_t),
                         void *context)
{
    board->ports[CONSOLE_PORT].callback = callback;
    board->ports[CONSOLE_PORT].context = context;
}

ColdcellStatus coldcell_open_port(Coldcell *board, const char *name,
                                  void (*callback)(void *, const char *, size_t), void *context,
                                  uint32_t *port)
{
    Message answer = {0};
    const ColdcellStatus status =
        client_ask(board, REQUEST_OPEN_PORT, &(Message){.text = name}, &answer);

    *port = (uint32_t)answer.number % BOARD_PORTS;
    if (status == COLDCELL_OK) {
        board->ports[*port].callback = callback;
        board->ports[*port].context = context;
    }
    return status;
}

void coldcell_on_log(Coldcell *board, void (*callback)(void *, const char *), void *context)
{
    board->on_log = callback;
    board->log_context = context;
    board->on_log_record = NULL;
    replay_early_log(board);
}

void client_on_log_record(Coldcell *board, void (*callback)(void *, const LogRecord *),
                          void *context)
{
    board->on_log_record = callback;
    board->log_context = context;
    board->on_log = NULL;
    replay_early_log(board);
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
