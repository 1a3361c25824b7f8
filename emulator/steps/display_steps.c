/* expect_display, read_display and save_display. */
#include <png.h>
#include <string.h>

#include "emulator/steps/part_steps.h"
#include "emulator/util/file.h"
#include "emulator/util/file_kind.h"
#include "emulator/util/text.h"

/* No eye sees what is shown for less, and a check after each byte would be slow. */
#define SETTLING VTIME_MS
#define LARGEST_PNG MIB

typedef struct {
    const Node *name, *image_name, *into;
    const char *file;
    Pattern *text;

    const PartSpec *part;
    Picture *image;
    uint32_t *variables; /* for the pattern's groups, or for `into` */
} DisplayArguments;

bool (*picture_saver)(const char *path, const uint8_t *bytes, size_t size, GError **error);

#define PART_KEY                                                                                   \
    FIELD("part", field_node, DisplayArguments, name, "Which display, if there are several")

static const Field expect_keys[] = {
    PART_KEY,
    FIELD("text", field_pattern, DisplayArguments, text, "A pattern for its rows of characters",
          FIELD_SHORTHAND),
    FIELD("image", field_node, DisplayArguments, image_name, "A PNG file that it must equal"),
    {0},
};

static const Field read_keys[] = {
    PART_KEY,
    FIELD("into", field_node, DisplayArguments, into, "The variable to set",
          FIELD_REQUIRED | FIELD_SHORTHAND),
    {0},
};

static const Field save_keys[] = {
    PART_KEY,
    FIELD("file", field_text, DisplayArguments, file, "The PNG file to write",
          FIELD_REQUIRED | FIELD_SHORTHAND),
    {0},
};

static bool can_draw(const PartView *view)
{
    return view->draw;
}

static bool find_display(Plan *plan, const Node *step, DisplayArguments *display, GError **error)
{
    display->part = argument_part(plan, step, display->name, can_draw, "display", error);
    return display->part;
}

static bool read_png(const char *path, Picture *picture, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, LARGEST_PNG, error);
    png_image png = {.version = PNG_IMAGE_VERSION};

    if (!file) {
        return false;
    }
    if (png_image_begin_read_from_memory(&png, g_bytes_get_data(file, NULL),
                                         g_bytes_get_size(file))) {
        if ((uint64_t)png.width * png.height > PICTURE_MOST_PIXELS) {
            png_image_free(&png);
            return bad_input(
                error, "%s has %u by %u pixels, more than any display; give it one for each dot",
                path, png.width, png.height);
        }
        png.format = PNG_FORMAT_GRAY;
        png_image_finish_read(&png, NULL, picture->pixels, 0, NULL);
    }
    picture->width = png.width;
    picture->height = png.height;
    for (size_t i = 0; i < sizeof picture->pixels; i++) {
        picture->pixels[i] /= 128;
    }
    return !PNG_IMAGE_FAILED(png) ||
           bad_input(error, "%s cannot be read as PNG: %s", path, png.message);
}

static bool parse_text(Plan *plan, const Node *step, DisplayArguments *expect, GError **error)
{
    if (!expect->part->type->view->read_text) {
        return node_error(step, error,
                          "'%s' shows dots and no characters; give an 'image', which "
                          "save_display can make",
                          expect->part->name);
    }
    return argument_groups(plan, step, expect->text, &expect->variables, error);
}

static bool parse_expect(Plan *plan, const Node *step, void *arguments, GError **error)
{
    DisplayArguments *expect = arguments;
    const char *name = NULL;
    g_autofree char *path = NULL;

    if (!expect->text == !expect->image_name) {
        return node_error(step, error, "give one of 'text' and 'image'");
    }
    if (!find_display(plan, step, expect, error)) {
        return false;
    }
    if (expect->text) {
        return parse_text(plan, step, expect, error);
    }
    name = expect->file = plan_text(plan, expect->image_name, error);
    path = name ? plan_path(plan, name) : NULL;
    expect->image = plan_own(plan, g_new0(Picture, 1), g_free);
    return path && (read_png(path, expect->image, error) || node_blame(expect->image_name, error));
}

static bool parse_read(Plan *plan, const Node *step, void *arguments, GError **error)
{
    DisplayArguments *read = arguments;

    read->variables = plan_own(plan, g_new(uint32_t, 1), g_free);
    return find_display(plan, step, read, error) &&
           argument_variable(plan, read->into,
                             read->part->type->view->read_text ? VALUE_TEXT : VALUE_BYTES,
                             read->variables, error);
}

static bool parse_save(Plan *plan, const Node *step, void *arguments, GError **error)
{
    DisplayArguments *save = arguments;

    save->file = plan_own(plan, plan_path(plan, save->file), g_free);
    return find_display(plan, step, save, error);
}

static const Device *device_of(const Session *session, const DisplayArguments *display)
{
    return &session->board->devices[display->part->device];
}

static GString *text_on(const Session *session, const DisplayArguments *display)
{
    GString *text = g_string_new(NULL);

    display->part->type->view->read_text(device_of(session, display), text);
    return text;
}

static char *unmet_text(Session *session, const Step *step)
{
    const DisplayArguments *expect = step->arguments;
    g_autoptr(GString) text = text_on(session, expect);
    g_autofree char *shown = NULL;

    if (pattern_search(expect->text, text, 0, TEXT_PAUSED).kind != MATCH_FOUND) {
        shown = text_shown(text->str);
        return g_strdup_printf("%s to match '%s', where it shows '%s'", expect->part->name,
                               pattern_source(expect->text), shown);
    }
    for (uint32_t i = 0; i < pattern_name_count(expect->text); i++) {
        values_set(session->state.variables, expect->variables[i],
                   (Value){.type = VALUE_TEXT, .data = pattern_capture(expect->text, text, i)});
    }
    return NULL;
}

static char *unmet_image(Session *session, const Step *step)
{
    const DisplayArguments *expect = step->arguments;
    Picture picture;
    uint32_t wrong = 0;

    display_draw(device_of(session, expect), &picture);
    if (picture.width != expect->image->width || picture.height != expect->image->height) {
        script_error(session, "%s has %u by %u pixels, and '%s' has %u by %u", expect->file,
                     expect->image->width, expect->image->height, expect->part->name, picture.width,
                     picture.height);
        return NULL;
    }
    for (size_t i = 0; i < sizeof picture.pixels; i++) {
        wrong += picture.pixels[i] != expect->image->pixels[i];
    }
    return wrong ? g_strdup_printf("%s to show %s, where %u of its dots differ", expect->part->name,
                                   expect->file, wrong)
                 : NULL;
}

static bool run_expect(Session *session, const Step *step)
{
    const DisplayArguments *expect = step->arguments;

    return wait_for_parts(session, step, SETTLING, expect->text ? unmet_text : unmet_image);
}

static Value value_on(const Session *session, const DisplayArguments *display)
{
    uint8_t packed[PICTURE_MOST_PIXELS / 8] = {0};
    Picture picture;

    if (display->part->type->view->read_text) {
        return (Value){.type = VALUE_TEXT,
                       .data = g_string_free_to_bytes(text_on(session, display))};
    }
    display_draw(device_of(session, display), &picture);
    for (size_t i = 0; i < sizeof picture.pixels; i++) {
        packed[i / 8] |= (uint8_t)(picture.pixels[i] << (7 - i % 8));
    }
    return value_data(VALUE_BYTES, packed, (picture.width * picture.height + 7) / 8);
}

static bool run_read(Session *session, const Step *step)
{
    const DisplayArguments *read = step->arguments;

    values_set(session->state.variables, *read->variables, value_on(session, read));
    return true;
}

/* Each faulted trial would replace the golden run's picture. */
static bool run_save(Session *session, const Step *step)
{
    const DisplayArguments *save = step->arguments;
    uint8_t file[PICTURE_MOST_PIXELS];
    png_alloc_size_t size = sizeof file;
    png_image png = {
        .version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGB_COLORMAP, .colormap_entries = 2};
    g_autoptr(GError) error = NULL;
    Picture picture;

    if (session->has_injected_fault) {
        return true;
    }
    display_draw(device_of(session, save), &picture);
    png.width = picture.width;
    png.height = picture.height;
    if (!png_image_write_to_memory(&png, file, &size, false, picture.pixels, 0, DISPLAY_PALETTE)) {
        error_raise(&error, ERROR_CANNOT_RUN, "%s: %s", save->file, png.message);
    }
    return (!error && picture_saver(save->file, file, size, &error)) ||
           session_script_error(session, error);
}

const StepType display_steps[] = {
    {STEP("expect_display", field_map, DisplayArguments,
          "Runs until a display shows this text or image", .fields = expect_keys),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true},
    {STEP("read_display", field_map, DisplayArguments,
          "Sets a variable to a display's text or dots", .fields = read_keys),
     .parse = parse_read, .run = run_read, .needs_power = true},
    {STEP("save_display", field_map, DisplayArguments, "Saves what a display shows as PNG",
          .fields = save_keys),
     .parse = parse_save, .run = run_save, .needs_power = true},
    {.run = NULL},
};
