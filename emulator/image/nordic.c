/* Nordic's DFU packages, as nrfutil writes them: a ZIP archive of raw images, an init packet for
 * each, and a manifest. None of these gives an address. */
#include <jansson.h>
#include <nettle/sha2.h>

#include "emulator/image/archive.h"
#include "emulator/image/fit.h"
#include "emulator/image/formats.h"
#include "emulator/util/crc.h"
#include "emulator/util/error.h"

#define MANIFEST "manifest.json"
#define NO_PACKAGE                                                                                 \
    ": it is a ZIP archive, but has no " MANIFEST                                                  \
    " that names an application, a bootloader or a SoftDevice; unpack it, and give the image "     \
    "inside"

typedef struct {
    const char *key;
    bool has_softdevice, has_program; /* an application or a bootloader, which comes second */
} PartKind;

static const PartKind part_kinds[] = {
    {"softdevice", true, false},
    {"softdevice_bootloader", true, true},
    {"bootloader", false, true},
    {"application", false, true},
};

typedef struct {
    Image *image;
    const Machine *machine;
    Archive *archive;
    const uint32_t *address;
    uint32_t parts, programs;
} Package;

bool nordic_recognise(GBytes *file, const uint32_t *address)
{
    const bool is_zip = bytes_start_with(file, "PK\3\4");
    g_autoptr(Archive) archive = is_zip && address ? archive_open(file, NULL) : NULL;

    return address ? archive && archive_holds(archive, MANIFEST) : is_zip;
}

/* A secure init packet is a protocol buffer. The numbers of its fields are from dfu-cc.proto. */
enum { PACKET_COMMAND = 1, PACKET_SIGNED = 2, SIGNED_COMMAND = 1, COMMAND_INIT = 2 };
enum { INIT_HASH = 8, HASH_BYTES = 2 };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Field;

static uint64_t take_varint(Field *rest)
{
    uint64_t value = 0;

    for (uint32_t shift = 0; rest->size > 0 && shift < 64; shift += 7) {
        const uint8_t byte = *rest->bytes++;

        rest->size--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80)) {
            break;
        }
    }
    return value;
}

/* Empty if the message has no such field. */
static Field field_of(Field message, uint32_t number)
{
    while (message.size > 0) {
        const uint64_t key = take_varint(&message);
        const uint64_t value = take_varint(&message);

        if ((key & 7) == WIRE_NUMBER) {
            continue;
        }
        if ((key & 7) != WIRE_BYTES || value > message.size) {
            break;
        }
        if (key >> 3 == number) {
            return (Field){message.bytes, value};
        }
        message = (Field){message.bytes + value, message.size - value};
    }
    return (Field){0};
}

/* The packet has the digest backwards. */
static bool has_right_hash(GBytes *init_packet, GBytes *bin)
{
    const Field packet = {g_bytes_get_data(init_packet, NULL), g_bytes_get_size(init_packet)};
    const Field signed_command = field_of(packet, PACKET_SIGNED);
    const Field command = signed_command.size ? field_of(signed_command, SIGNED_COMMAND)
                                              : field_of(packet, PACKET_COMMAND);
    const Field hash = field_of(field_of(field_of(command, COMMAND_INIT), INIT_HASH), HASH_BYTES);
    uint8_t digest[SHA256_DIGEST_SIZE];
    bool is_right = true;

    bytes_sha256(g_bytes_get_data(bin, NULL), g_bytes_get_size(bin), digest);
    for (size_t i = 0; hash.size == sizeof digest && i < sizeof digest; i++) {
        is_right &= hash.bytes[i] == digest[sizeof digest - 1 - i];
    }
    return is_right;
}

/* A legacy package has CRC-16/CCITT, which its manifest repeats. */
static bool has_right_crc(const json_t *part, GBytes *bin)
{
    const json_t *stated =
        json_object_get(json_object_get(part, "init_packet_data"), "firmware_crc16");
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(bin, &size);

    return !json_is_integer(stated) ||
           json_integer_value(stated) == crc16_ccitt(UINT16_MAX, bytes, size);
}

static GBytes *read_member(const Package *package, const json_t *part, const char *key,
                           GError **error)
{
    const char *name = json_string_value(json_object_get(part, key));

    if (!name) {
        error_raise(error, ERROR_BAD_INPUT, "the manifest gives no %s", key);
        return NULL;
    }
    return archive_read(package->archive, name, error);
}

static bool add_piece(const Package *package, GBytes *bin, size_t from, size_t size,
                      const uint32_t *address, GError **error)
{
    g_autoptr(GBytes) piece = g_bytes_new_from_bytes(bin, from, size);

    if (!image_rules(package->machine)->may_be_program(piece)) {
        return bad_input(error, ": it starts with no vector table; is it encrypted, or for another "
                                "chip?");
    }
    return image_add_raw(package->image, piece, package->machine, address, error);
}

static bool read_part(const Package *package, const PartKind *kind, const json_t *part,
                      GError **error)
{
    const json_t *sizes = json_object_get(part, "info_read_only_metadata");
    const json_int_t stated = json_integer_value(json_object_get(sizes ? sizes : part, "sd_size"));
    g_autoptr(GBytes) bin = read_member(package, part, "bin_file", error);
    g_autoptr(GBytes) init_packet = bin ? read_member(package, part, "dat_file", error) : NULL;
    size_t size = 0;
    size_t split = 0;

    if (!init_packet) {
        return error_within(error, ": ");
    }
    if (!has_right_crc(part, bin) || !has_right_hash(init_packet, bin)) {
        return bad_input(error, ": the image is not the one that its init packet describes, so a "
                                "bootloader would refuse it");
    }
    size = g_bytes_get_size(bin);
    if (kind->has_softdevice && kind->has_program && (stated <= 0 || (size_t)stated >= size)) {
        return bad_input(error, ": the manifest's sd_size is missing or wrong");
    }
    if (kind->has_softdevice) {
        split = kind->has_program ? (size_t)stated : size;
    }
    return (!kind->has_softdevice ||
            add_piece(package, bin, 0, split, &package->machine->firmware.radio_stack_address,
                      error)) &&
           (!kind->has_program ||
            add_piece(package, bin, split, size - split, package->address, error));
}

static bool read_parts(Package *package, const json_t *manifest, GError **error)
{
    for (const PartKind *kind = part_kinds; kind < part_kinds + G_N_ELEMENTS(part_kinds); kind++) {
        const json_t *part = json_object_get(manifest, kind->key);

        if (!json_is_object(part)) {
            continue;
        }
        if (!package->machine->firmware.radio_stack_address) {
            return bad_input(error, ": it is a Nordic DFU archive, and %s has no Nordic chip",
                             package->machine->name);
        }
        if (!read_part(package, kind, part, error)) {
            return error_within(error, ": the DFU archive's %s", kind->key);
        }
        package->parts++;
        package->programs += kind->has_program;
    }
    if (package->parts == 0) {
        return bad_input(error, NO_PACKAGE);
    }
    return !package->address || package->programs == 1 ||
           bad_input(error,
                     ": an @ places an archive's one application or bootloader, and this "
                     "has %u; leave it out",
                     package->programs);
}

bool nordic_read(Image *image, GBytes *file, const Machine *machine, const uint32_t *address,
                 GError **error)
{
    g_autoptr(Archive) archive = archive_open(file, error);
    g_autoptr(GBytes) file_of_manifest = NULL;
    g_autofree char *text = NULL;
    json_error_t problem = {.line = 1};
    json_auto_t *root = NULL;
    Package package = {image, machine, archive, .address = address};

    if (archive && !archive_holds(archive, MANIFEST)) {
        return bad_input(error, NO_PACKAGE);
    }
    if (!archive || !(file_of_manifest = archive_read(archive, MANIFEST, error))) {
        return error_within(error, ": ");
    }
    text = text_decode(file_of_manifest);
    root = text ? json_loads(text, 0, &problem) : NULL;
    return root ? read_parts(&package, json_object_get(root, "manifest"), error)
                : bad_input(error, ": line %d of " MANIFEST " in the ZIP archive is not JSON",
                            problem.line);
}
