/* The part of coldcell.h that is for showing a board as it runs. */
#include <string.h>

#include "emulator/client/handle.h"

ColdcellStatus coldcell_set_up(Coldcell *board)
{
    return client_ask(board, request_new(REQUEST_SET_UP), &(Reader){0});
}

static void *keep(Coldcell *board, void *block)
{
    g_ptr_array_add(board->described, block);
    return block;
}

static const char *const *take_list(Coldcell *board, Reader *reply)
{
    GPtrArray *texts = g_ptr_array_new();

    take_texts(reply, texts);
    g_ptr_array_extend(board->described, texts, NULL, NULL);
    g_ptr_array_add(texts, NULL);
    return keep(board, g_ptr_array_free(texts, FALSE));
}

static void take_regions(Coldcell *board, Reader *reply, ColdcellDescription *description)
{
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(ColdcellRegion));

    while (reply->left > 0 && !reply->failed) {
        ColdcellRegion region = {.kind = (ColdcellRegionKind)take_number(reply)};

        region.name = keep(board, take_text(reply));
        region.offset = (uint32_t)take_number(reply);
        region.size = (uint32_t)take_number(reply);
        region.address = (uint32_t)take_number(reply);
        g_array_append_val(regions, region);
    }
    description->region_count = regions->len;
    description->regions = keep(board, g_array_free(regions, FALSE));
}

ColdcellStatus coldcell_describe(Coldcell *board, const ColdcellDescription **description)
{
    Reader reply;
    const ColdcellStatus status = client_ask(board, request_new(REQUEST_DESCRIBE), &reply);
    ColdcellDescription *taken = NULL;

    g_clear_pointer(&board->described, g_ptr_array_unref);
    board->described = g_ptr_array_new_with_free_func(g_free);
    *description = taken = keep(board, g_new0(ColdcellDescription, 1));
    taken->machine = keep(board, take_text(&reply));
    taken->title = keep(board, take_text(&reply));
    taken->goal = keep(board, take_text(&reply));
    taken->header = keep(board, take_text(&reply));
    taken->steps = take_list(board, &reply);
    taken->leds = take_list(board, &reply);
    taken->buttons = take_list(board, &reply);
    taken->chip = take_number(&reply);
    taken->nominal_mv = (uint32_t)take_number(&reply);
    taken->resets_below_mv = (uint32_t)take_number(&reply);
    taken->has_memory_bus = take_number(&reply);
    take_regions(board, &reply, taken);
    return status;
}

/* Leaves `bytes` alone after an error. */
static ColdcellStatus ask_for_bytes(Coldcell *board, GByteArray *request, void *bytes, size_t room)
{
    Reader reply;
    const ColdcellStatus status = client_ask(board, request, &reply);
    size_t size = 0;
    const uint8_t *answer = take_bytes(&reply, &size);

    if (size > 0) {
        memcpy(bytes, answer, MIN(size, room));
    }
    return status;
}

ColdcellStatus coldcell_state(Coldcell *board, ColdcellState *state)
{
    return ask_for_bytes(board, request_new(REQUEST_STATE), state, sizeof *state);
}

ColdcellStatus coldcell_cells(Coldcell *board, ColdcellLayer layer, uint32_t offset, uint32_t size,
                              uint8_t *cells)
{
    GByteArray *request = request_new(REQUEST_CELLS);

    put_number(request, layer);
    put_number(request, offset);
    put_number(request, size);
    return ask_for_bytes(board, request, cells,
                         (size_t)size * (layer >= COLDCELL_CELLS_CHANCE ? 8 : 1));
}

ColdcellStatus coldcell_cell(Coldcell *board, uint32_t number, ColdcellCell *cell)
{
    GByteArray *request = request_new(REQUEST_CELL);

    put_number(request, number);
    return ask_for_bytes(board, request, cell, sizeof *cell);
}

void coldcell_on_event(Coldcell *board, void (*callback)(void *, const ColdcellEvent *),
                       void *context)
{
    board->on_event = callback;
    board->event_context = context;
}

void client_deliver_events(Coldcell *board, Reader *events)
{
    while (board->on_event && events->left > 0 && !events->failed) {
        ColdcellEvent event = {.kind = (ColdcellEventKind)take_number(events)};
        g_autofree char *text = NULL;

        event.nanoseconds = vtime_to_ns(take_number(events));
        event.supply_mv = (uint32_t)take_number(events);
        text = take_text(events);
        event.text = text;
        event.bytes = take_bytes(events, &event.size);
        event.is_answered = take_number(events);
        board->on_event(board->event_context, &event);
    }
}

ColdcellStatus coldcell_begin(Coldcell *board, const char *yaml, const char **spelt)
{
    return client_ask_for_text(board, REQUEST_BEGIN, yaml, spelt);
}

ColdcellStatus coldcell_advance(Coldcell *board, uint64_t nanoseconds, bool *is_done)
{
    GByteArray *request = request_new(REQUEST_ADVANCE);
    ColdcellStatus status = COLDCELL_OK;
    Reader reply;

    put_number(request, vtime_from_ns(nanoseconds));
    status = client_ask(board, request, &reply);
    *is_done = status != COLDCELL_OK || take_number(&reply);
    return status;
}

ColdcellStatus coldcell_stop(Coldcell *board)
{
    return client_ask(board, request_new(REQUEST_STOP), &(Reader){0});
}
