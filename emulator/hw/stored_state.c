#include "emulator/hw/stored_state.h"

#include <string.h>

#include "emulator/hw/aging.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/part.h"
#include "emulator/hw/profile.h"
#include "emulator/hw/stored_wear.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

static const char magic[16] = "coldcell state\n";
static const char board_entry[] = "board file";
static const char wear_entry[] = "wear";
static const char profile_entry[] = "profile";
static const char weak_prefix[] = "weak ";
enum { FORMAT_VERSION = 2, DIGEST_SIZE = 32 };

static void put_entry(GByteArray *out, const char *name, uint64_t number, const void *bytes,
                      size_t size)
{
    put_text(out, name);
    put_number(out, number);
    put_bytes(out, bytes, size);
}

/* The first page is always there, and loading it drops what the disk came with. */
static void encode_disk(GByteArray *out, const Memory *memory)
{
    uint8_t first[DISK_PAGE];
    const uint8_t *page = first;

    disk_read(&memory->disk, 0, first, sizeof first);
    for (uint64_t offset = 0; page; page = disk_next_page(&memory->disk, &offset)) {
        put_entry(out, memory->spec->name, offset, page, DISK_PAGE);
        offset += DISK_PAGE;
    }
}

static void encode_memory(GByteArray *out, const Memory *memory)
{
    const uint32_t page = MIN(memory->spec->size, MEMORY_SAVE_PAGE);

    for (uint32_t offset = 0; offset < memory->spec->size; offset += page) {
        if (memory->spec->factory || !memory_is_erased(memory, offset, page)) {
            put_entry(out, memory->spec->name, offset, memory_bytes(memory) + offset, page);
        }
    }
}

/* After the pages, since loading one makes its cells stable. */
static void encode_weak_cells(GByteArray *out, const Memory *memory)
{
    g_autofree char *name = g_strconcat(weak_prefix, memory->spec->name, NULL);

    for (uint32_t offset = 0; memory->weak && offset < memory->spec->size; offset += WEAK_BLOCK) {
        const uint8_t *mask = weak_cells_block(memory->weak, offset);

        if (mask) {
            put_entry(out, name, offset, mask, MIN(WEAK_BLOCK, memory->spec->size - offset));
        }
    }
}

/* With its type, so that another part of the same name never takes it for its own. */
static char *entry_of_part(const PartSpec *part)
{
    g_autofree char *name = g_ascii_strdown(part->name, -1);

    return g_strconcat(part->type->name, " ", name, NULL);
}

static const PartSpec *part_in(const Machine *machine, const char *entry)
{
    for (uint32_t i = 0; i < machine->part_count; i++) {
        const PartSpec *part = &machine->parts[i];
        g_autofree char *own = part->type->load ? entry_of_part(part) : NULL;

        if (g_strcmp0(own, entry) == 0) {
            return part;
        }
    }
    return NULL;
}

static void encode_part(GByteArray *out, const Device *dev)
{
    g_autofree char *name = entry_of_part(dev->part);
    g_autoptr(GByteArray) contents = g_byte_array_new();

    dev->part->type->store(dev, contents);
    if (contents->len > 0) {
        put_entry(out, name, 0, contents->data, contents->len);
    }
}

static const char *memory_in(const char *entry)
{
    return entry + (g_str_has_prefix(entry, weak_prefix) ? strlen(weak_prefix) : 0);
}

/* The profile, the wear of other chips, and the contents of parts that this board lacks. Returns
 * whether there was a profile. */
static bool keep_earlier_entries(GByteArray *out, GBytes *earlier, const Board *board)
{
    Reader body = {(const uint8_t *)g_bytes_get_data(earlier, NULL) + sizeof magic,
                   g_bytes_get_size(earlier) - sizeof magic - DIGEST_SIZE, false};
    size_t size = 0;
    bool has_profile = false;

    take_number(&body);
    take_bytes(&body, &size);
    take_number(&body);
    take_number(&body);
    while (body.left > 0) {
        const uint8_t *entry = body.at;
        g_autofree char *name = take_text(&body);
        const uint64_t owner = take_number(&body);
        const bool is_profile = strcmp(name, profile_entry) == 0;

        take_bytes(&body, &size);
        has_profile |= is_profile;
        if (strcmp(name, wear_entry) == 0
                ? owner != board->config.chip
                : strcmp(name, board_entry) != 0 && !part_in(board->machine, name) &&
                      !machine_memory_named(board->machine, memory_in(name), NULL)) {
            g_byte_array_append(out, entry, (guint)(body.at - entry));
        }
    }
    return has_profile;
}

static void encode_wear(GByteArray *out, const Board *board, uint32_t bank)
{
    g_autoptr(GBytes) wear = stored_wear_encode(board, bank);

    put_entry(out, wear_entry, board->config.chip, g_bytes_get_data(wear, NULL),
              g_bytes_get_size(wear));
}

GBytes *stored_state_encode(Board *board, uint64_t chip, GBytes *earlier)
{
    const bool is_from_file = machine_is_path(board->machine->source);
    GByteArray *out = g_byte_array_new();
    GBytes *profile = profile_source(board->config.profile);
    uint8_t digest[DIGEST_SIZE];

    g_byte_array_append(out, (const uint8_t *)magic, sizeof magic);
    put_number(out, FORMAT_VERSION);
    put_text(out, is_from_file ? board->machine->mcu->name : board->machine->name);
    put_number(out, chip);
    put_number(out, board->state.noise.power_up);
    if (is_from_file) {
        put_entry(out, board_entry, 0, board->machine->source, strlen(board->machine->source));
    }
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        if (board->memories[i].spec->disk) {
            encode_disk(out, &board->memories[i]);
        } else if (board->memories[i].spec->kind == MEMORY_SRAM) {
            encode_wear(out, board, i);
        } else if (board->memories[i].spec->kind != MEMORY_IN_DEVICE) {
            encode_memory(out, &board->memories[i]);
            encode_weak_cells(out, &board->memories[i]);
        }
    }
    for (uint32_t i = 0; i < board->machine->part_count; i++) {
        if (board->machine->parts[i].type->store) {
            encode_part(out, &board->devices[board->machine->parts[i].device]);
        }
    }
    if (!(earlier && keep_earlier_entries(out, earlier, board)) && profile) {
        put_entry(out, profile_entry, 0, g_bytes_get_data(profile, NULL),
                  g_bytes_get_size(profile));
    }
    bytes_sha256(out->data, out->len, digest);
    g_byte_array_append(out, digest, sizeof digest);
    return g_byte_array_free_to_bytes(out);
}

static bool check_envelope(GBytes *bytes, Reader *body, GError **error)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    uint8_t digest[DIGEST_SIZE];
    uint64_t version = 0;

    if (size < sizeof magic + DIGEST_SIZE || memcmp(data, magic, sizeof magic) != 0) {
        return bad_input(error, "damaged: it does not start like a state file");
    }
    bytes_sha256(data, size - DIGEST_SIZE, digest);
    if (memcmp(digest, data + size - DIGEST_SIZE, DIGEST_SIZE) != 0) {
        return bad_input(error, "damaged: its checksum does not match");
    }
    *body = (Reader){.at = data + sizeof magic, .left = size - sizeof magic - DIGEST_SIZE};
    version = take_number(body);
    return (version >= 1 && version <= FORMAT_VERSION) ||
           bad_input(error,
                     "it has format %" G_GUINT64_FORMAT
                     ", from a newer coldcell; this one reads up to %d",
                     version, FORMAT_VERSION);
}

static bool decode_profile(const uint8_t *bytes, size_t size, StoredState *state, GError **error)
{
    g_autoptr(GBytes) source = g_bytes_new(bytes, size);

    state->profile = profile_from_source("damaged: its profile", source, error);
    return state->profile && (state->profile->clone.from < machine_sram_size(state->machine) ||
                              bad_input(error, "damaged: its profile is a clone of other cells"));
}

static void load_page(Memory *memory, uint64_t offset, const uint8_t *bytes, uint32_t size,
                      bool is_weak)
{
    if (memory->spec->disk) {
        if (offset == 0) {
            disk_clear(&memory->disk);
        }
        disk_write(memory_disk_to_change(memory), offset, bytes, size);
    } else if (is_weak) {
        weak_cells_set(&memory->weak, (uint32_t)offset, bytes, size);
        memory_changed(memory, (uint32_t)offset, size);
    } else {
        memory_write(memory, (uint32_t)offset, bytes, size);
    }
}

static bool page_fits(const MemorySpec *spec, uint64_t offset, size_t size)
{
    const uint64_t all = spec->disk ? spec->disk->size : spec->size;

    return offset <= all && size <= all - offset;
}

static bool decode_entry(Reader *body, StoredState *state, Board *board, GError **error)
{
    const Machine *machine = board ? board->machine : state->machine;
    g_autofree char *name = take_text(body);
    const uint64_t offset = take_number(body);
    size_t size = 0;
    const uint8_t *bytes = take_bytes(body, &size);
    const bool is_weak = g_str_has_prefix(name, weak_prefix);
    const MemorySpec *spec = machine_memory_named(machine, memory_in(name), NULL);
    const PartSpec *part = board ? part_in(machine, name) : NULL;
    const bool is_whole = !body->failed && size > 0;

    if (is_whole && strcmp(name, board_entry) == 0) {
        g_autofree char *path = g_strndup((const char *)bytes, size);

        state->board = text_intern(path);
        return true;
    }
    if (strcmp(name, profile_entry) == 0) {
        return decode_profile(bytes, size, state, error);
    }
    if (strcmp(name, wear_entry) == 0) {
        return stored_wear_decode(&(Reader){bytes, size, body->failed}, machine,
                                  board && board->config.chip == offset ? board : NULL) ||
               bad_input(error, "damaged: the wear of chip %" G_GUINT64_FORMAT " cannot be read",
                         offset);
    }
    if (is_whole && part) {
        return part->type->load(&board->devices[part->device], bytes, size) ||
               bad_input(error, "damaged: the contents of '%s' cannot be read", part->name);
    }
    if (is_whole && !spec && board) {
        g_autofree char *shown = text_shown(memory_in(name));

        board_log(board, LOG_NOTICE, (LogKey){board_entry, g_str_hash(shown)}, NULL,
                  "the state has a memory '%s', which this board lacks; it is kept as it is",
                  shown);
    }
    if (!is_whole || (spec && (spec->kind == MEMORY_SRAM || spec->kind == MEMORY_IN_DEVICE))) {
        return bad_input(error, "damaged: it has a page that fits no memory of %s", machine->name);
    }
    /* Only the board knows its parts, and how much flash a board file gives it. */
    if (!spec || (!board && (spec->kind == MEMORY_EXTERNAL ||
                             (spec->kind == MEMORY_FLASH && machine_is_path(state->board))))) {
        return true;
    }
    if (!page_fits(spec, offset, size)) {
        return bad_input(error, "it has a page that fits no memory of %s: '%s' is too small for it",
                         machine->name, spec->name);
    }
    if (board) {
        load_page(board_memory(board, spec), offset, bytes, (uint32_t)size, is_weak);
    }
    return true;
}

static void settle_age(Board *board)
{
    const Machine *machine = board->machine;
    const VTime age =
        board->state.rails[machine_memory(machine, MEMORY_SRAM) - machine->memories].typical_age;

    if (board->config.age > 0 && board->config.age < age) {
        board_log(board, LOG_NOTICE, (LogKey){wear_entry, 0}, NULL,
                  "the stored chip is older than that age already, and wear cannot be undone");
    }
    aging_reach_configured_age(board);
}

bool stored_state_decode(GBytes *bytes, StoredState *state, Board *board, GError **error)
{
    Reader body = {0};
    g_autofree char *machine = NULL;

    if (!check_envelope(bytes, &body, error)) {
        return false;
    }
    machine = take_text(&body);
    state->chip = take_number(&body);
    state->profile = NULL;
    state->power_ups = take_number(&body);
    if (body.failed) {
        return bad_input(error, "damaged: it ends too soon");
    }
    if (machine_is_path(machine)) {
        return bad_input(error, "damaged: it names no machine");
    }
    state->machine = machine_find(machine, error);
    if (!state->machine) {
        return false;
    }
    state->board = state->machine->source;
    if (board && board->machine->mcu != state->machine->mcu) {
        return bad_input(error, "the state is of a %s, not a %s", machine, board->machine->name);
    }
    while (body.left > 0) {
        if (!decode_entry(&body, state, board, error)) {
            return false;
        }
    }
    if (board) {
        board->state.noise.power_up = state->power_ups;
        settle_age(board);
    }
    return true;
}
