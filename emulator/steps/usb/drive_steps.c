/* usb_copy_to and usb_copy_from: files on the device's drive, by SCSI commands over the bulk-only
 * transport (USB Mass Storage Class, Bulk-Only Transport 1.0). */
#include <string.h>

#include "emulator/steps/usb/call.h"
#include "emulator/usb/fat.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

enum {
    TEST_UNIT_READY = 0,
    REQUEST_SENSE = 3,
    INQUIRY = 0x12,
    READ_CAPACITY = 0x25,
    READ_10 = 0x28,
    WRITE_10 = 0x2a
};
enum { SENSE_SIZE = 18, SENSE_KEY = 2, SENSE_CODE = 12, INQUIRY_SIZE = 36, CAPACITY_SIZE = 8 };
enum { STORAGE_RESET = 0xff, LONG_COMMANDS = 0x20, SMALLEST_SECTOR = 512 };
enum { COMMAND_SIZE = 31, STATUS_SIZE = 13, STATUS_OUTCOME = 12 };
#define RETRY_TIME (100 * VTIME_MS) /* assumed */

typedef struct {
    uint8_t code;
    uint32_t sector, size;
    uint8_t *bytes;
    VTime delay;
} Command;

typedef struct {
    FatDrive fat;
    UsbCall *call;
    uint8_t in, out;

    const Command *commands;
    uint32_t command_count;
    bool has_refused; /* the device, one of them */
} Drive;

/* What has just been transferred. `progress.item` is the command. */
typedef enum { NOTHING_YET, COMMAND, DATA, CLEARED_HALT, STATUS } Phase;

static UsbRequest clear_halt(uint8_t endpoint)
{
    return (UsbRequest){.type = USB_TO_ENDPOINT, .request = USB_CLEAR_FEATURE, .index = endpoint};
}

static void begin_command(const Drive *drive, const Command *command)
{
    const uint32_t words[] = {++drive->call->host->command_tag, command->size};
    const uint32_t sector = GUINT32_TO_BE(command->sector);
    uint8_t wrapper[COMMAND_SIZE] = "USBC";
    uint8_t *block = wrapper + 15;

    memcpy(wrapper + 4, words, sizeof words);
    wrapper[12] = command->size && command->code != WRITE_10 ? USB_IN : 0;
    wrapper[14] = command->code < LONG_COMMANDS ? 6 : 10;
    block[0] = command->code;
    if (command->code < LONG_COMMANDS) {
        block[4] = (uint8_t)command->size;
    } else if (command->code != READ_CAPACITY) {
        memcpy(block + 2, &sector, sizeof sector);
        block[8] = (uint8_t)(command->size / drive->fat.sector_size);
    }
    usb_begin(drive->call,
              (UsbRequest){drive->out, .size = sizeof wrapper, .delay = command->delay}, wrapper);
}

/* False if the command has failed, or the trial. */
static bool take_status(Drive *drive, const Command *command)
{
    const UsbHost *host = drive->call->host;
    const UsbTransfer *transfer = &host->transfer;

    if (transfer->done != STATUS_SIZE || memcmp(transfer->bytes, "USBS", 4) != 0 ||
        memcmp(transfer->bytes + 4, &host->command_tag, 4) != 0) {
        return session_fail(drive->call->session,
                            g_strdup("the drive's status of 13 bytes, with the command's tag"),
                            bytes_show(transfer->bytes, transfer->done));
    }
    drive->has_refused = transfer->bytes[STATUS_OUTCOME] ||
                         (command->code >= LONG_COMMANDS && host->progress.count != command->size);
    return !drive->has_refused;
}

/* A bootloader restarts as soon as it has the last block. */
static bool has_left_when_done(const Drive *drive, const Command *command)
{
    const UsbHost *host = drive->call->host;

    return command->code == WRITE_10 && host->progress.item + 1 == drive->command_count &&
           host->progress.phase == STATUS && host->progress.count == command->size &&
           !usb_is_ready(host);
}

static bool next_transfer(UsbCall *call, void *context)
{
    Drive *drive = context;
    UsbProgress *progress = &call->host->progress;
    const UsbTransfer *transfer = &call->host->transfer;
    const Command *command = &drive->commands[progress->item];
    const bool writes = command->code == WRITE_10;

    if (progress->phase == DATA) {
        progress->count = transfer->done;
        if (!writes) {
            memcpy(command->bytes, transfer->bytes, transfer->done);
        }
    }
    /* The device stalls to end the data early, and the host may notice only at the status. */
    if (transfer->status == USB_STALLED &&
        (progress->phase == DATA || (progress->phase == STATUS && !progress->offset++))) {
        usb_begin(call, clear_halt(transfer->request.endpoint), NULL);
        progress->phase = CLEARED_HALT;
    } else if (progress->phase != NOTHING_YET && transfer->status != USB_DONE) {
        g_autofree char *what = g_strdup_printf("SCSI command 0x%02x, %u of %u,", command->code,
                                                progress->item + 1, drive->command_count);

        return !has_left_when_done(drive, command) && usb_fail(call, what);
    } else if (progress->phase == COMMAND && command->size) {
        usb_begin(call, (UsbRequest){writes ? drive->out : drive->in, .size = command->size},
                  writes ? command->bytes : NULL);
        progress->phase = DATA;
    } else if (progress->phase != NOTHING_YET && progress->phase != STATUS) {
        usb_begin(call, (UsbRequest){drive->in, .size = STATUS_SIZE}, NULL);
        progress->phase = STATUS;
    } else if (progress->phase == STATUS &&
               (!take_status(drive, command) || ++progress->item == drive->command_count)) {
        return false;
    } else {
        *progress = (UsbProgress){COMMAND, .item = progress->item};
        begin_command(drive, &drive->commands[progress->item]);
    }
    return true;
}

/* It stops at the first that the device refuses. */
static bool try_commands(Drive *drive, const Command *commands, uint32_t count)
{
    drive->commands = commands;
    drive->command_count = count;
    drive->has_refused = false;
    return !count ||
           usb_run_sequence(drive->call, next_transfer, drive, commands->code == WRITE_10);
}

static bool read_sense(Drive *drive, uint8_t *sense)
{
    return try_commands(drive, &(Command){REQUEST_SENSE, .size = SENSE_SIZE, .bytes = sense}, 1);
}

static bool fail_with_sense(Drive *drive, const char *what)
{
    static const char *const keys[16] = {[2] = "not ready", "medium error",   "hardware error",
                                         "illegal request", "unit attention", "write-protected"};
    uint8_t sense[SENSE_SIZE] = {0};
    const char *const *key = NULL;

    if (!read_sense(drive, sense)) {
        return false;
    }
    key = &keys[sense[SENSE_KEY] & 15];
    return session_fail(drive->call->session, g_strdup_printf("the drive to %s", what),
                        g_strdup_printf("it refuses: %s (sense %x/%02x/%02x)",
                                        *key ? *key : "no known reason", sense[SENSE_KEY] & 15,
                                        sense[SENSE_CODE], sense[SENSE_CODE + 1]));
}

static bool require_commands(Drive *drive, const Command *commands, uint32_t count,
                             const char *what)
{
    return try_commands(drive, commands, count) &&
           (!drive->has_refused || fail_with_sense(drive, what));
}

static bool read_sectors(FatDrive *fat, uint32_t sector, uint32_t count, uint8_t *bytes)
{
    return require_commands((Drive *)fat,
                            &(Command){READ_10, sector, count * fat->sector_size, .bytes = bytes},
                            1, "read");
}

static bool await_medium(Drive *drive)
{
    const VTime deadline = session_after(drive->call->session, drive->call->step->within);
    Command command = {TEST_UNIT_READY, .delay = 0};

    for (; try_commands(drive, &command, 1); command.delay = RETRY_TIME) {
        if (!drive->has_refused) {
            return true;
        }
        if (drive->call->session->board->state.now >= deadline) {
            return fail_with_sense(drive, "be ready");
        }
        if (!read_sense(drive, (uint8_t[SENSE_SIZE]){0})) {
            break;
        }
    }
    return false;
}

static bool recover(Drive *drive, uint16_t interface)
{
    const UsbRequest reset = {
        .type = USB_CLASS_REQUEST, .request = STORAGE_RESET, .index = interface};

    return usb_require(drive->call, reset, NULL, "the drive's reset") &&
           usb_require(drive->call, clear_halt(drive->in), NULL, "CLEAR_FEATURE") &&
           usb_require(drive->call, clear_halt(drive->out), NULL, "CLEAR_FEATURE");
}

static bool mount(Drive *drive, UsbCall *call)
{
    const bool was_broken_off = call->is_repeated && usb_is_ready(call->host);
    const uint8_t *interface = usb_await_function(call, USB_STORAGE);
    const uint8_t number = interface ? interface[INTERFACE_NUMBER] : 0;
    uint8_t inquiry[INQUIRY_SIZE];
    uint32_t capacity[2] = {0};

    *drive = (Drive){{.read = read_sectors},
                     call,
                     usb_find_endpoint(call->configuration, interface, USB_BULK, USB_IN),
                     .out = usb_find_endpoint(call->configuration, interface, USB_BULK, 0)};
    if (!interface ||
        !((drive->in && drive->out) ||
          session_fail(call->session, g_strdup("a drive with two bulk endpoints"),
                       g_strdup("it lacks one"))) ||
        (was_broken_off && !recover(drive, number)) ||
        !require_commands(drive, &(Command){INQUIRY, .size = sizeof inquiry, .bytes = inquiry}, 1,
                          "answer INQUIRY") ||
        !await_medium(drive) ||
        !require_commands(
            drive, &(Command){READ_CAPACITY, .size = CAPACITY_SIZE, .bytes = (uint8_t *)capacity},
            1, "give its size")) {
        return false;
    }
    drive->fat.sector_count = GUINT32_FROM_BE(capacity[0]) + 1;
    drive->fat.sector_size = GUINT32_FROM_BE(capacity[1]);
    return (drive->fat.sector_size >= SMALLEST_SECTOR &&
            FAT_LARGEST_SECTOR % drive->fat.sector_size == 0) ||
           session_fail(call->session, g_strdup("sectors of 512 to 4096 bytes"),
                        g_strdup_printf("%u bytes", drive->fat.sector_size));
}

typedef struct {
    const Node *file;
    const char *name, *text;
    Payload payload; /* a file or a text is put here */
    Reply reply;
} CopyArguments;

#define COPY_KEY(key, kind, member, ...) FIELD(key, kind, CopyArguments, member, __VA_ARGS__)
static const Field copy_to_keys[] = {
    COPY_KEY("file", field_node, file, "The file to copy", FIELD_SHORTHAND, .example = "FILE"),
    COPY_KEY("text", field_text, text, "Its text, in place of a file"),
    PAYLOAD_KEYS(CopyArguments, 0),
    COPY_KEY("name", field_text, name, "Its path on the drive; the file's name unless given"),
    {0},
};

static const Field copy_from_keys[] = {
    COPY_KEY("name", field_text, name, "Its path on the drive", FIELD_REQUIRED | FIELD_SHORTHAND),
    REPLY_KEYS(CopyArguments),
    COPY_KEY("file", field_node, file, "A file that it must equal", .example = "FILE"),
    {0},
};

/* Gives the file's name too, if the step has none. */
static bool read_file(Plan *plan, CopyArguments *copy, GBytes **bytes, GError **error)
{
    const char *name = plan_text(plan, copy->file, error);
    g_autofree char *path = name ? plan_path(plan, name) : NULL;

    if (!name) {
        return false;
    }
    copy->name = copy->name ? copy->name : plan_own(plan, g_path_get_basename(name), g_free);
    *bytes =
        plan_own(plan, file_read(path, FAT_LARGEST_FILE, error), (GDestroyNotify)g_bytes_unref);
    return *bytes || node_blame(copy->file, error);
}

static bool parse_copy_to(Plan *plan, const Node *value, void *arguments, GError **error)
{
    CopyArguments *copy = arguments;

    if (!!copy->file + !!copy->text + payload_is_given(&copy->payload) != 1) {
        return node_error(value, error, "give one of 'file', 'text', 'bytes' and 'from'");
    }
    if (copy->text) {
        copy->payload.bytes = plan_own(plan, g_bytes_new(copy->text, strlen(copy->text)),
                                       (GDestroyNotify)g_bytes_unref);
    }
    return (!copy->file || read_file(plan, copy, &copy->payload.bytes, error)) &&
           (copy->name || node_error(value, error, "'name' is missing")) &&
           (fat_check_path(copy->name, error) || node_blame(value, error));
}

static bool parse_copy_from(Plan *plan, const Node *value, void *arguments, GError **error)
{
    CopyArguments *copy = arguments;

    return (!copy->file || read_file(plan, copy, &copy->payload.bytes, error)) &&
           (fat_check_path(copy->name, error) || node_blame(value, error));
}

/* With no error, the trial has ended already. */
static bool fail_to_copy(const UsbCall *call, const char *verb, const GError *error)
{
    g_autofree char *name = text_shown(((const CopyArguments *)call->step->arguments)->name);

    return error && session_fail(call->session, g_strdup_printf("to %s '%s'", verb, name),
                                 text_shown(error->message));
}

static bool attempt_copy_to(UsbCall *call)
{
    const CopyArguments *copy = call->step->arguments;
    g_autoptr(GBytes) content = payload_bytes(call->session, &copy->payload, FAT_LARGEST_FILE);
    g_autoptr(GArray) commands = g_array_new(FALSE, FALSE, sizeof(Command));
    g_autoptr(GError) error = NULL;
    g_auto(FatWrites) writes = {0};
    Command *last = NULL;
    Drive drive;

    if (!content || !mount(&drive, call) ||
        !fat_write_file(&drive.fat, copy->name, content, &writes, &error)) {
        return fail_to_copy(call, "write", error);
    }
    for (guint i = 0; i < writes.sectors->len; i++) {
        const uint32_t size = drive.fat.sector_size;
        const uint32_t sector = g_array_index(writes.sectors, uint32_t, i);

        if (!last || last->size == USB_LARGEST_TRANSFER ||
            sector != last->sector + last->size / size) {
            g_array_append_vals(
                commands,
                &(Command){WRITE_10, sector, .bytes = writes.bytes->data + (size_t)i * size}, 1);
            last = &g_array_index(commands, Command, commands->len - 1);
        }
        last->size += size;
    }
    if (!require_commands(&drive, (const Command *)commands->data, commands->len, "write")) {
        call->was_ending = call->host->progress.item + 1 == commands->len;
        return false;
    }
    return true;
}

static bool attempt_copy_from(UsbCall *call)
{
    const CopyArguments *copy = call->step->arguments;
    g_autoptr(GError) error = NULL;
    Drive drive;
    g_autoptr(GBytes) content =
        mount(&drive, call) ? fat_read_file(&drive.fat, copy->name, &error) : NULL;
    size_t size = 0;
    const void *bytes = content ? g_bytes_get_data(content, &size) : NULL;

    if (!content) {
        return fail_to_copy(call, "read", error);
    }
    if (copy->file && !g_bytes_equal(content, copy->payload.bytes)) {
        return session_fail(
            call->session,
            g_strdup_printf("the file's %zu bytes", g_bytes_get_size(copy->payload.bytes)),
            g_strdup_printf("%zu bytes that differ", size));
    }
    return reply_take(call->session, &copy->reply, bytes, size);
}

USB_RUNNER(copy_to)
USB_RUNNER(copy_from)

const StepType usb_drive_steps[] = {
    {STEP("usb_copy_to", field_map, CopyArguments, "Copies a file to the device's drive",
          .fields = copy_to_keys),
     .parse = parse_copy_to, .run = run_copy_to, USB_STEP_WAITS, .effect = STEP_ACTS},
    {STEP("usb_copy_from", field_map, CopyArguments, "Reads a file from the device's drive",
          .fields = copy_from_keys),
     .parse = parse_copy_from, .run = run_copy_from, USB_STEP_WAITS},
    {.run = NULL},
};
