#include "emulator/usb/fat.h"

#include <string.h>

#include "emulator/util/bytes.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

// clang-format off
enum {
    BOOT_SECTOR_SIZE = 11, BOOT_CLUSTER_SECTORS = 13, BOOT_RESERVED = 14, BOOT_TABLES = 16,
    BOOT_ROOT_ENTRIES = 17, BOOT_SECTORS_16 = 19, BOOT_TABLE_SECTORS_16 = 22, BOOT_SECTORS_32 = 32,
    BOOT_TABLE_SECTORS_32 = 36, BOOT_ROOT_CLUSTER = 44, BOOT_INFO_SECTOR = 48,
    BOOT_PARTITION_START = 454, INFO_FREE_COUNT = 488,
};
enum {
    ENTRY_ATTRIBUTES = 11, ENTRY_CHECKSUM = 13, ENTRY_CLUSTER_HIGH = 20, ENTRY_DATE = 24,
    ENTRY_CLUSTER_LOW = 26, ENTRY_FILE_SIZE = 28, ENTRY_SIZE = 32,
};
// clang-format on
enum { IS_LABEL = 0x08, IS_FOLDER = 0x10, IS_CHANGED = 0x20, IS_LONG_NAME = 0x0f };
enum { ENTRY_END = 0, ENTRY_FREE = 0xe5, LAST_PIECE = 0x40, FIRST_OF_1980 = 0x21 };
enum { BASE_LENGTH = 8, SHORT_LENGTH = 11, PIECE_LENGTH = 13, MOST_PIECES = 20 };
enum { FIRST_CLUSTER = 2, MOST_FAT12 = 4084, MOST_FAT16 = 65524, END_OF_CHAIN = 0x0fffffff };
enum { MOST_ENTRIES = 65536, MOST_SECTORS_READ = 8192, MOST_ALIKE = 99 };

static const uint8_t piece_offsets[PIECE_LENGTH] = {1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30};

/* Places on the drive are in bytes. Once it has failed, reads give zeros and writes are lost. */
typedef struct {
    FatDrive *drive;
    GHashTable *sectors; /* as read, and then changed */
    GArray *changed;     /* their numbers */
    bool has_failed;
    GError **error;

    uint32_t bits, cluster_size, cluster_end, root_cluster, root_entries, tables;
    uint64_t table, table_size, root, data, info;
    uint32_t next_free;
} Volume;

#define fail(volume, ...)                                                                          \
    ((void)((volume)->has_failed || check_failed((volume)->error, __VA_ARGS__)),                   \
     (void)((volume)->has_failed = true))

static void volume_clear(Volume *volume)
{
    g_hash_table_unref(volume->sectors);
    g_array_unref(volume->changed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Volume, volume_clear)

static bool fits_drive(Volume *volume, uint64_t sector, uint32_t count)
{
    if (sector + count > volume->drive->sector_count) {
        fail(volume, "the file system reaches past the drive's %u sectors",
             volume->drive->sector_count);
    }
    return !volume->has_failed;
}

static uint8_t *byte_at(Volume *volume, uint64_t place)
{
    FatDrive *drive = volume->drive;
    const uint32_t number = (uint32_t)(place / drive->sector_size);
    uint8_t *sector = NULL;

    if (!fits_drive(volume, place / drive->sector_size, 1)) {
        return NULL;
    }
    sector = g_hash_table_lookup(volume->sectors, GUINT_TO_POINTER(number));
    if (!sector && g_hash_table_size(volume->sectors) == MOST_SECTORS_READ) {
        fail(volume, "its tables and folders take more than the limit of %d sectors",
             MOST_SECTORS_READ);
    } else if (!sector) {
        sector = g_malloc0(drive->sector_size + 1); /* the last byte says that it has changed */
        g_hash_table_insert(volume->sectors, GUINT_TO_POINTER(number), sector);
        volume->has_failed = !drive->read(drive, number, 1, sector);
    }
    return volume->has_failed ? NULL : sector + place % drive->sector_size;
}

static uint32_t get(Volume *volume, uint64_t place, uint32_t size)
{
    uint32_t value = 0;

    for (uint32_t i = 0; i < size; i++) {
        const uint8_t *byte = byte_at(volume, place + i);

        value |= byte ? (uint32_t)*byte << 8 * i : 0;
    }
    return value;
}

static void put(Volume *volume, uint64_t place, uint32_t size, uint32_t value)
{
    const uint32_t sector_size = volume->drive->sector_size;

    for (uint64_t at = place; at < place + size; at++, value >>= 8) {
        uint8_t *byte = byte_at(volume, at);
        uint8_t *has_changed = byte ? byte + sector_size - at % sector_size : NULL;

        if (!byte || *byte == (uint8_t)value) {
            continue;
        }
        *byte = (uint8_t)value;
        if (!*has_changed) {
            *has_changed = true;
            g_array_append_vals(volume->changed, &(uint32_t){(uint32_t)(at / sector_size)}, 1);
        }
    }
}

static bool has_boot_sector(Volume *volume, uint64_t start)
{
    const uint32_t cluster = get(volume, start + BOOT_CLUSTER_SECTORS, 1);

    return get(volume, start + BOOT_SECTOR_SIZE, 2) == volume->drive->sector_size && cluster &&
           !(cluster & (cluster - 1)) && get(volume, start + BOOT_RESERVED, 2) &&
           get(volume, start + BOOT_TABLES, 1);
}

static uint32_t get_either(Volume *volume, uint64_t short_field, uint64_t long_field)
{
    return get(volume, short_field, 2) ? get(volume, short_field, 2) : get(volume, long_field, 4);
}

/* The volume is the whole drive, or else its first partition. */
static Volume volume_open(FatDrive *drive, GError **error)
{
    Volume volume = {drive, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)), .error = error,
                     .next_free = FIRST_CLUSTER};
    const uint64_t size = drive->sector_size;
    const uint64_t start =
        has_boot_sector(&volume, 0) ? 0 : get(&volume, BOOT_PARTITION_START, 4) * size;
    uint64_t end = 0;
    uint64_t clusters = 0;

    if (start / size >= drive->sector_count || !has_boot_sector(&volume, start)) {
        fail(&volume, "the drive has no FAT file system");
        return volume;
    }
    end = start + get_either(&volume, start + BOOT_SECTORS_16, start + BOOT_SECTORS_32) * size;
    volume.cluster_size = get(&volume, start + BOOT_CLUSTER_SECTORS, 1) * drive->sector_size;
    volume.tables = get(&volume, start + BOOT_TABLES, 1);
    volume.root_entries = get(&volume, start + BOOT_ROOT_ENTRIES, 2);
    volume.table = start + get(&volume, start + BOOT_RESERVED, 2) * size;
    volume.table_size =
        get_either(&volume, start + BOOT_TABLE_SECTORS_16, start + BOOT_TABLE_SECTORS_32) * size;
    volume.root = volume.table + volume.tables * volume.table_size;
    volume.data =
        volume.root + ((uint64_t)volume.root_entries * ENTRY_SIZE + size - 1) / size * size;
    clusters = end > volume.data ? (end - volume.data) / volume.cluster_size : 0;
    volume.bits = !get(&volume, start + BOOT_TABLE_SECTORS_16, 2) ? 32
                  : clusters > MOST_FAT12                         ? 16
                                                                  : 12;
    clusters = MIN(clusters, volume.bits == 32 ? END_OF_CHAIN - 16 : MOST_FAT16);
    volume.cluster_end =
        (uint32_t)MIN(clusters + FIRST_CLUSTER, volume.table_size * 8 / volume.bits);
    if (volume.bits == 32) {
        volume.root_cluster = get(&volume, start + BOOT_ROOT_CLUSTER, 4);
        volume.info = start + get(&volume, start + BOOT_INFO_SECTOR, 2) * size;
        volume.info = volume.info > start && volume.info < volume.table ? volume.info : 0;
    }
    return volume;
}

static bool is_cluster(const Volume *volume, uint32_t cluster)
{
    return cluster >= FIRST_CLUSTER && cluster < volume->cluster_end && !volume->has_failed;
}

static uint64_t cluster_place(const Volume *volume, uint32_t cluster)
{
    return volume->data + (uint64_t)(cluster - FIRST_CLUSTER) * volume->cluster_size;
}

/* Its entry in the table, which with `next` is set in every copy. */
static uint32_t table_entry(Volume *volume, uint32_t cluster, const uint32_t *next)
{
    const uint64_t bit = (uint64_t)cluster * volume->bits;
    const uint32_t size = volume->bits == 32 ? 4 : 2;
    const uint32_t mask = ((uint32_t)END_OF_CHAIN >> (28 - MIN(volume->bits, 28))) << bit % 8;

    for (uint32_t copy = 0; next && copy < volume->tables; copy++) {
        const uint64_t place = volume->table + copy * volume->table_size + bit / 8;

        put(volume, place, size, (get(volume, place, size) & ~mask) | (*next << bit % 8 & mask));
    }
    return (get(volume, volume->table + bit / 8, size) & mask) >> bit % 8;
}

/* A free cluster, which then ends the chain of `last`, unless that is 0. */
static uint32_t allocate(Volume *volume, uint32_t last)
{
    while (is_cluster(volume, volume->next_free) && table_entry(volume, volume->next_free, NULL)) {
        volume->next_free++;
    }
    if (!is_cluster(volume, volume->next_free)) {
        fail(volume, "the drive is full");
        return FIRST_CLUSTER;
    }
    table_entry(volume, volume->next_free, &(uint32_t){END_OF_CHAIN});
    if (last) {
        table_entry(volume, last, &volume->next_free);
    }
    return volume->next_free;
}

/* A place in a folder. */
typedef struct {
    uint32_t cluster; /* 0 in the root of FAT12 or FAT16 */
    uint32_t index;
} Cursor;

/* The place of the next entry, or 0 at the folder's end. With `grows`, that end moves. */
static uint64_t next_entry(Volume *volume, Cursor *cursor, bool grows)
{
    const uint32_t index = cursor->index++;
    const uint32_t offset = volume->has_failed ? 0 : index * ENTRY_SIZE % volume->cluster_size;

    if (volume->has_failed || index >= (cursor->cluster ? MOST_ENTRIES : volume->root_entries)) {
        return 0;
    }
    if (!cursor->cluster) {
        return volume->root + (uint64_t)index * ENTRY_SIZE;
    }
    if (index && !offset) {
        uint32_t next = table_entry(volume, cursor->cluster, NULL);

        if (grows && !is_cluster(volume, next)) {
            next = allocate(volume, cursor->cluster);
            for (uint32_t i = 0; i < volume->cluster_size; i++) {
                put(volume, cluster_place(volume, next) + i, 1, 0);
            }
        }
        cursor->cluster = next;
    }
    return is_cluster(volume, cursor->cluster) ? cluster_place(volume, cursor->cluster) + offset
                                               : 0;
}

static uint32_t first_cluster(Volume *volume, uint64_t entry)
{
    return get(volume, entry + ENTRY_CLUSTER_LOW, 2) |
           (volume->bits == 32 ? get(volume, entry + ENTRY_CLUSTER_HIGH, 2) << 16 : 0);
}

static uint8_t short_name_checksum(const uint8_t *name)
{
    uint8_t sum = 0;

    for (uint32_t i = 0; i < SHORT_LENGTH; i++) {
        sum = (uint8_t)((sum << 7 | sum >> 1) + name[i]);
    }
    return sum;
}

static bool has_short_name(const uint8_t *entry, const char *name)
{
    g_autofree char *base = g_strchomp(g_strndup((const char *)entry, BASE_LENGTH));
    g_autofree char *type =
        g_strchomp(g_strndup((const char *)entry + BASE_LENGTH, SHORT_LENGTH - BASE_LENGTH));
    g_autofree char *whole = g_strconcat(base, *type ? "." : "", type, NULL);

    return text_same(whole, name);
}

/* The place of that name's entry in the folder, or 0. */
static uint64_t find_entry(Volume *volume, uint32_t folder, const char *name)
{
    gunichar2 long_name[MOST_PIECES * PIECE_LENGTH + 1] = {0};
    uint8_t checksum = 0;
    Cursor cursor = {folder, 0};
    uint64_t place = 0;
    const uint8_t *entry = NULL;

    while ((place = next_entry(volume, &cursor, false)) && (entry = byte_at(volume, place)) &&
           *entry != ENTRY_END) {
        const uint32_t piece = (*entry & ~(uint32_t)LAST_PIECE) - 1;

        if (entry[ENTRY_ATTRIBUTES] == IS_LONG_NAME && piece < MOST_PIECES) {
            for (uint32_t i = 0; i < PIECE_LENGTH; i++) {
                long_name[piece * PIECE_LENGTH + i] =
                    (gunichar2)get(volume, place + piece_offsets[i], 2);
            }
            checksum = entry[ENTRY_CHECKSUM];
            continue;
        }
        if (*entry != ENTRY_FREE && !(entry[ENTRY_ATTRIBUTES] & IS_LABEL)) {
            g_autofree char *text = g_utf16_to_utf8(long_name, -1, NULL, NULL, NULL);

            if (has_short_name(entry, name) ||
                (text && checksum == short_name_checksum(entry) && text_same(text, name))) {
                return place;
            }
        }
        memset(long_name, 0, sizeof long_name);
    }
    return 0;
}

/* Follows the path up to its last name, and gives that one's entry, or 0. */
static uint64_t find_path(Volume *volume, const char *path, uint32_t *folder)
{
    g_auto(GStrv) names = g_strsplit(path + (*path == '/'), "/", -1);
    uint64_t entry = 0;

    *folder = volume->root_cluster;
    for (char **name = names; *name; name++) {
        bool is_folder = false;

        entry = find_entry(volume, *folder, *name);
        is_folder = entry && get(volume, entry + ENTRY_ATTRIBUTES, 1) & IS_FOLDER;
        if (is_folder != (name[1] != NULL)) {
            fail(volume, is_folder ? "'%s' is a folder" : "the drive has no folder '%s'", *name);
        } else if (is_folder) {
            *folder = first_cluster(volume, entry);
        }
    }
    return entry;
}

GBytes *fat_read_file(FatDrive *drive, const char *path, GError **error)
{
    g_auto(Volume) volume = volume_open(drive, error);
    const uint64_t entry = find_path(&volume, path, &(uint32_t){0});
    const uint32_t size = entry ? get(&volume, entry + ENTRY_FILE_SIZE, 4) : 0;
    uint32_t cluster = entry ? first_cluster(&volume, entry) : 0;
    g_autoptr(GByteArray) content = g_byte_array_new();

    if (!entry) {
        fail(&volume, "the drive has no such file");
    } else if (size > FAT_LARGEST_FILE) {
        fail(&volume, "its %u bytes are over the limit of 16 MiB", size);
    }
    while (content->len < size && !volume.has_failed) {
        const uint32_t offset = content->len % volume.cluster_size;
        const uint32_t piece =
            MIN(MIN(size - content->len, volume.cluster_size - offset), FAT_LARGEST_SECTOR);
        const uint32_t count = (piece + drive->sector_size - 1) / drive->sector_size;
        const uint64_t sector = (cluster_place(&volume, cluster) + offset) / drive->sector_size;
        uint8_t bytes[FAT_LARGEST_SECTOR];

        if (!is_cluster(&volume, cluster)) {
            fail(&volume, "its clusters end after %u of its %u bytes", content->len, size);
        } else if (fits_drive(&volume, sector, count) &&
                   drive->read(drive, (uint32_t)sector, count, bytes)) {
            g_byte_array_append(content, bytes, piece);
            cluster = offset + piece == volume.cluster_size ? table_entry(&volume, cluster, NULL)
                                                            : cluster;
        } else {
            volume.has_failed = true;
        }
    }
    return volume.has_failed ? NULL : g_byte_array_free_to_bytes(g_steal_pointer(&content));
}

/* The name in capitals, with a number if it does not fit so. */
static void make_short_name(Volume *volume, uint32_t folder, const char *name, uint8_t *entry)
{
    const char *dot = strrchr(name + 1, '.');
    g_autofree char *plain =
        g_strcanon(g_ascii_strup(name, -1), G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'()-@^_`{}~", '_');
    const int32_t length = (int32_t)(dot ? (size_t)(dot - name) : strlen(name));
    const char *type = dot ? plain + length + 1 : "";
    char base[BASE_LENGTH + 1];
    char whole[SHORT_LENGTH + 2];

    g_snprintf(base, sizeof base, "%.*s", length, plain);
    for (uint32_t number = 1; !volume->has_failed; number++) {
        char tail[BASE_LENGTH];

        g_snprintf(whole, sizeof whole, "%s%s%.3s", base, *type ? "." : "", type);
        if (text_same(whole, name) || (number > 1 && !find_entry(volume, folder, whole))) {
            break;
        }
        if (number > MOST_ALIKE) {
            fail(volume, "the folder has over %d names that start alike", MOST_ALIKE);
        }
        g_snprintf(tail, sizeof tail, "~%u", number);
        g_snprintf(base, sizeof base, "%.*s%s", MIN(length, BASE_LENGTH - (int32_t)strlen(tail)),
                   plain, tail);
    }
    g_snprintf(whole, sizeof whole, "%-8s%-3.3s", base, type);
    memcpy(entry, whole, SHORT_LENGTH);
}

static void put_name_piece(Volume *volume, uint64_t place, uint32_t piece, const gunichar2 *name,
                           uint32_t length, uint8_t checksum)
{
    put(volume, place, 1, (piece + 1) | ((piece + 1) * PIECE_LENGTH >= length ? LAST_PIECE : 0));
    put(volume, place + ENTRY_ATTRIBUTES, 3, IS_LONG_NAME | (uint32_t)checksum << 16);
    put(volume, place + ENTRY_CLUSTER_LOW, 2, 0);
    for (uint32_t i = 0, at = piece * PIECE_LENGTH; i < PIECE_LENGTH; i++, at++) {
        put(volume, place + piece_offsets[i], 2, at <= length ? name[at] : UINT16_MAX);
    }
}

/* Gives the place of an entry with that name and nothing else, after those of its long name. */
static uint64_t add_entry(Volume *volume, uint32_t folder, const char *name)
{
    glong length = 0;
    g_autofree gunichar2 *long_name = g_utf8_to_utf16(name, -1, NULL, &length, NULL);
    g_autofree char *capitals = g_ascii_strup(name, -1);
    uint8_t entry[ENTRY_SIZE] = {[ENTRY_ATTRIBUTES] = IS_CHANGED, [ENTRY_DATE] = FIRST_OF_1980};
    uint64_t places[MOST_PIECES + 1] = {0};
    uint32_t pieces = 0;
    Cursor cursor = {folder, 0};

    make_short_name(volume, folder, name, entry);
    if (!g_str_equal(capitals, name) || !has_short_name(entry, name)) {
        pieces = ((uint32_t)length + PIECE_LENGTH - 1) / PIECE_LENGTH;
    }
    for (uint32_t found = 0; found <= pieces && !volume->has_failed;) {
        places[found] = next_entry(volume, &cursor, true);
        if (!places[found]) {
            fail(volume, "the folder is full");
        }
        found = get(volume, places[found], 1) % ENTRY_FREE == ENTRY_END ? found + 1 : 0;
    }
    for (uint32_t i = 0; i < pieces; i++) {
        put_name_piece(volume, places[i], pieces - 1 - i, long_name, (uint32_t)length,
                       short_name_checksum(entry));
    }
    for (uint32_t i = 0; i < ENTRY_SIZE; i++) {
        put(volume, places[pieces] + i, 1, entry[i]);
    }
    return places[pieces];
}

/* Appends the numbers of the sectors that the file then has. */
static void replace_clusters(Volume *volume, uint64_t entry, uint32_t size, GArray *sectors)
{
    const uint32_t sector_size = volume->drive->sector_size;
    uint32_t cluster = first_cluster(volume, entry);
    uint32_t first = 0;

    while (is_cluster(volume, cluster)) {
        const uint32_t next = table_entry(volume, cluster, NULL);

        table_entry(volume, cluster, &(uint32_t){0});
        cluster = next;
    }
    cluster = 0;
    for (uint32_t at = 0; at < size && !volume->has_failed; at += sector_size) {
        uint64_t sector = 0;

        cluster = at % volume->cluster_size ? cluster : allocate(volume, cluster);
        first = first ? first : cluster;
        sector = (cluster_place(volume, cluster) + at % volume->cluster_size) / sector_size;
        fits_drive(volume, sector, 1);
        g_array_append_vals(sectors, &(uint32_t){(uint32_t)sector}, 1);
    }
    put(volume, entry + ENTRY_CLUSTER_HIGH, 2, first >> 16);
    put(volume, entry + ENTRY_CLUSTER_LOW, 2, first);
    put(volume, entry + ENTRY_FILE_SIZE, 4, size);
    if (volume->info) {
        put(volume, volume->info + INFO_FREE_COUNT, 4, UINT32_MAX); /* unknown */
    }
}

bool fat_write_file(FatDrive *drive, const char *path, GBytes *content, FatWrites *writes,
                    GError **error)
{
    g_auto(Volume) volume = volume_open(drive, error);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const uint32_t size = (uint32_t)g_bytes_get_size(content);
    uint32_t folder = 0;
    const uint64_t entry = find_path(&volume, path, &folder);

    *writes = (FatWrites){g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_byte_array_new()};
    replace_clusters(&volume, entry ? entry : add_entry(&volume, folder, name), size,
                     writes->sectors);
    if (volume.has_failed) {
        return false;
    }
    g_array_sort(volume.changed, compare_words);
    g_array_prepend_vals(writes->sectors, volume.changed->data, volume.changed->len);
    for (guint i = 0; i < volume.changed->len; i++) {
        g_byte_array_append(writes->bytes,
                            byte_at(&volume, (uint64_t)g_array_index(volume.changed, uint32_t, i) *
                                                 drive->sector_size),
                            drive->sector_size);
    }
    g_byte_array_append(writes->bytes, g_bytes_get_data(content, NULL), size);
    while (writes->bytes->len % drive->sector_size) {
        g_byte_array_append(writes->bytes, &(uint8_t){0}, 1);
    }
    return true;
}

void fat_writes_clear(FatWrites *writes)
{
    g_clear_pointer(&writes->sectors, g_array_unref);
    g_clear_pointer(&writes->bytes, g_byte_array_unref);
}

bool fat_check_path(const char *path, GError **error)
{
    g_auto(GStrv) names = g_strsplit(path + (*path == '/'), "/", -1);
    bool is_sound = *names && g_utf8_validate(path, -1, NULL);

    for (char **name = names; *name; name++) {
        is_sound &= **name && strlen(*name) <= FAT_LONGEST_NAME && !strpbrk(*name, "\"*:<>?\\|") &&
                    !strchr(". ", (*name)[strlen(*name) - 1]);
    }
    return is_sound ||
           bad_input(error, "'%.60s' cannot be the name of a file on a FAT drive", path);
}
