/* What parts need of the client, and what it may ask about them. */
#include <inttypes.h>
#include <string.h>

#include "emulator/hw/custom_part.h"
#include "emulator/steps/part_steps.h"
#include "emulator/util/text.h"
#include "emulator/worker/worker.h"

static const Worker *served;

static void call_part(const char *name, CustomCall *call)
{
    g_autoptr(GBytes) answer = NULL;

    if (served->session) {
        board_sram(served->session->board); /* which the part may look at */
    }
    answer = worker_ask_client(
        REPLY_CALLS_PART,
        &(Message){.file = {name, .bytes = {(const uint8_t *)call, custom_call_size(call)}}}, NULL);
    memcpy(call, g_bytes_get_data(answer, NULL), MIN(g_bytes_get_size(answer), sizeof *call));
}

/* Each point and trial has a file of its own, so that the order in which they run does not count.
 */
static bool save_picture(const char *path, const uint8_t *bytes, size_t size, GError **error)
{
    const char *dot = strrchr(path, '.');
    const char *suffix = dot && !strchr(dot, '/') ? dot : "";
    const uint64_t trial = served->session->board->state.noise.trial;
    g_autoptr(GString) name = g_string_new_len(path, (gssize)(strlen(path) - strlen(suffix)));
    g_autoptr(GBytes) answer = NULL;

    if (served->scenario && served->scenario->points > 1) {
        g_string_append_printf(name, "-%" PRIu64, served->point + 1);
    }
    if (served->plan->trials > 1 && trial) {
        g_string_append_printf(name, "-%" PRIu64, trial);
    }
    g_string_append(name, suffix);
    answer = worker_ask_client(REPLY_SAVES_FILE,
                               &(Message){.file = {name->str, .bytes = {bytes, size}}}, error);
    return answer != NULL;
}

void worker_serve_parts(Worker *worker)
{
    served = worker;
    custom_part_caller = call_part;
    picture_saver = save_picture;
}

bool worker_display(Worker *worker, const Message *request, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Device *dev = NULL;
    Picture picture;

    for (uint32_t i = 0; (dev = board_display(worker->session->board, i)) &&
                         !text_same(dev->part->name, request->text);
         i++) {
    }
    if (!dev) {
        return bad_input(error, "the board has no display called '%s'", request->text);
    }
    display_draw(dev, &picture);
    if (dev->part->type->view->read_text) {
        dev->part->type->view->read_text(dev, text);
    }
    return worker_answer(
        worker, &(Message){.display = {picture.width, picture.height, picture.pixels,
                                       (size_t)picture.width * picture.height, text->str}});
}
