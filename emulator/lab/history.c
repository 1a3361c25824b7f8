#include "emulator/lab/history.h"

#include <string.h>

enum { MOST_ENTRIES = 4000, LONGEST_LINE = 8192, MOST_CONSOLE = 64 << 20 };

static void entry_free(void *entry)
{
    g_free(((Entry *)entry)->text);
    g_free(entry);
}

void history_init(History *history)
{
    *history = (History){.console = g_string_new(NULL), .open_line = g_string_new(NULL)};
    for (ListId id = 0; id < LISTS; id++) {
        history->lists[id] = g_ptr_array_new_with_free_func(entry_free);
    }
}

void history_clear(History *history)
{
    for (ListId id = 0; id < LISTS; id++) {
        g_ptr_array_unref(history->lists[id]);
    }
    g_clear_pointer(&history->seed_pattern, g_regex_unref);
    g_string_free(history->console, TRUE);
    g_string_free(history->open_line, TRUE);
}

void *history_latest(const History *history, ListId id)
{
    const GPtrArray *list = history->lists[id];

    return list->len ? list->pdata[list->len - 1] : NULL;
}

static void *add(History *history, ListId id, size_t size, const char *text)
{
    Entry *entry = g_malloc0(size);

    *entry = (Entry){++history->serial, g_strdup(text)};
    if (history->lists[id]->len == MOST_ENTRIES) {
        g_ptr_array_remove_range(history->lists[id], 0, MOST_ENTRIES / 4);
    }
    g_ptr_array_add(history->lists[id], entry);
    return entry;
}

static void add_seed(History *history, const char *text)
{
    const GPtrArray *seeds = history->lists[LIST_SEEDS];
    const Seed *before = history_latest(history, LIST_SEEDS);
    const uint64_t number = before ? before->number + 1 : 1;
    Seed *seed = add(history, LIST_SEEDS, sizeof *seed, text);

    seed->number = seed->first_number = number;
    for (guint i = 0; i + 1 < seeds->len && seed->first_number == number; i++) {
        const Seed *earlier = seeds->pdata[i];

        seed->first_number =
            g_str_equal(earlier->entry.text, text) ? earlier->first_number : number;
    }
}

static void end_line(History *history)
{
    const char *line = history->open_line->str;
    g_autoptr(GMatchInfo) match = NULL;

    add(history, LIST_LINES, sizeof(Line), line);
    if (g_regex_match(history->seed_pattern, line, 0, &match)) {
        g_autofree char *seed = g_match_info_fetch(match, g_match_info_get_match_count(match) > 1);

        add_seed(history, seed);
    }
    g_string_truncate(history->open_line, 0);
}

static void on_console(void *context, const char *bytes, size_t size)
{
    History *history = context;

    if (history->console->len < MOST_CONSOLE) {
        g_string_append_len(history->console, bytes, (gssize)size);
    }
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '\n' || history->open_line->len == LONGEST_LINE) {
            end_line(history);
        }
        if (*at && *at != '\n' && *at != '\r') {
            g_string_append_c(history->open_line, *at == '\t' ? ' ' : *at);
        }
    }
}

static void on_log(void *history, const char *text)
{
    ((Line *)add(history, LIST_LINES, sizeof(Line), text))->is_log = true;
}

/* A driver that polls a busy part gives one line. */
static void add_transfer(History *history, const ColdcellEvent *event)
{
    g_autoptr(GString) text = g_string_new(event->text);
    Transfer *transfer = history_latest(history, LIST_TRANSFERS);

    g_string_append(text, *event->text || event->is_answered ? "\n" : "no answer\n");
    for (size_t i = 1; i < event->size; i++) {
        g_string_append_printf(text, "%02x", event->bytes[i]);
    }
    if (!transfer || transfer->address_byte != event->bytes[0] ||
        !g_str_equal(transfer->entry.text, text->str)) {
        transfer = add(history, LIST_TRANSFERS, sizeof *transfer, text->str);
        transfer->ns = event->nanoseconds;
        transfer->address_byte = event->bytes[0];
    }
    transfer->times++;
}

static void on_event(void *context, const ColdcellEvent *event)
{
    History *history = context;
    Level *level = history_latest(history, LIST_LEVELS);

    if (event->kind == COLDCELL_EVENT_I2C) {
        add_transfer(history, event);
        return;
    }
    if (event->kind == COLDCELL_EVENT_BOOT && history->open_line->len) {
        end_line(history);
    }
    if (event->kind == COLDCELL_EVENT_BOOT || !level || level->mv != event->supply_mv) {
        level = add(history, LIST_LEVELS, sizeof *level, event->text);
        level->since_ns = event->nanoseconds;
        level->mv = event->supply_mv;
    }
}

void history_listen(History *history, Coldcell *board)
{
    coldcell_on_console(board, on_console, history);
    coldcell_on_log(board, on_log, history);
    coldcell_on_event(board, on_event, history);
}

void history_mark(const History *history, HistoryMark *mark)
{
    g_free(mark->open_line);
    *mark =
        (HistoryMark){history->serial, history->console->len, g_strdup(history->open_line->str)};
}

void history_rewind(History *history, const HistoryMark *mark)
{
    for (ListId id = 0; id < LISTS; id++) {
        const Entry *entry = NULL;

        while ((entry = history_latest(history, id)) && entry->serial > mark->serial) {
            g_ptr_array_remove_index(history->lists[id], history->lists[id]->len - 1);
        }
    }
    g_string_truncate(history->console, mark->console_size);
    g_string_assign(history->open_line, mark->open_line);
}
