/* The board option that says which chips are fitted, and making each of them. */
#include <string.h>

#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"
#include "machines/parts/atecc/crypto.h"
#include "machines/parts/atecc/provision.h"
#include "sram_model/keyed_random.h"

static bool load_file(const char *folder, const char *name, AteccProvision *provision,
                      GError **error)
{
    g_autofree char *path = path_from(folder, name);
    g_autofree char *text = NULL;

    if (!strpbrk(name, "./") && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        return bad_input(error, "'%s' is not blank, riot or a provisioning file; none stands alone",
                         name);
    }
    text = file_read_text(path, MIB, "a provisioning file", error);
    return text && atecc_provision_parse(path, text, provision, error);
}

static bool load_chip(const char *folder, char *name, AteccProvision *provision, GError **error)
{
    char *at = strrchr(name, '@');
    const bool has_address = at && g_ascii_isdigit(at[1]) && !strpbrk(at, "./");
    const AteccPreset *preset = NULL;
    uint8_t digest[P256_SIZE];

    if (has_address) {
        *at = '\0';
    }
    preset = atecc_preset(g_strstrip(name));
    if (!(preset ? atecc_provision_parse(preset->name, preset->text, provision, error)
                 : load_file(folder, name, provision, error)) ||
        (has_address && !atecc_parse_address(g_strstrip(at + 1), &provision->eeprom, error))) {
        return false;
    }
    HASH_PIECES(digest, {provision, sizeof *provision});
    memcpy(provision->eeprom.origin, digest, sizeof provision->eeprom.origin);
    return true;
}

static const AteccFitting *intern(const AteccFitting *fitting)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GBytes) bytes = g_bytes_new(fitting, sizeof *fitting);
    GBytes *kept = NULL;

    g_mutex_lock(&lock);
    known = known ? known : g_hash_table_new(g_bytes_hash, g_bytes_equal);
    kept = g_hash_table_lookup(known, bytes);
    if (!kept) {
        kept = g_bytes_ref(bytes);
        g_hash_table_add(known, kept);
    }
    g_mutex_unlock(&lock);
    return g_bytes_get_data(kept, NULL);
}

bool atecc_parse_option_beside(const char *folder, const char *text, uint64_t *value,
                               GError **error)
{
    g_auto(GStrv) names = g_strsplit(text_same(text, "none") ? "" : text, ",", -1);
    g_autofree AteccFitting *fitting = g_new0(AteccFitting, 1);

    if (!*text || g_strv_length(names) > ATECC_SOCKETS) {
        return bad_input(error, "give none, or 1 to %d secure elements", ATECC_SOCKETS);
    }
    for (; names[fitting->count]; fitting->count++) {
        AteccProvision *chip = &fitting->chips[fitting->count];

        if (!load_chip(folder, names[fitting->count], chip, error)) {
            return false;
        }
        for (const AteccProvision *earlier = fitting->chips; earlier < chip; earlier++) {
            if (atecc_address(&earlier->eeprom) == atecc_address(&chip->eeprom)) {
                return bad_input(
                    error, "two secure elements are at 0x%02x; move one, as in riot,riot@0x66",
                    atecc_address(&chip->eeprom));
            }
        }
    }
    *value = (uintptr_t)intern(fitting);
    return true;
}

bool atecc_parse_option(const char *text, uint64_t *value, GError **error)
{
    return atecc_parse_option_beside(NULL, text, value, error);
}

void atecc_manufacture(const AteccProvision *provision, uint64_t chip, uint32_t socket,
                       AteccEeprom *eeprom)
{
    enum { UNIQUE_FROM = 2, UNIQUE_BYTES = 6 };
    const uint64_t key = random_subkey(random_chip_key(RANDOM_SECURE_ELEMENT, chip), socket);
    uint8_t bytes[P256_SIZE];

    *eeprom = provision->eeprom;
    if (!provision->has_serial) {
        atecc_serial(eeprom, bytes);
        seeded_draw(&(SeededBytes){.key = random_subkey(key, ATECC_SLOTS)}, UNIQUE_BYTES,
                    bytes + UNIQUE_FROM);
        atecc_put_serial(eeprom, bytes);
    }
    for (uint32_t slot = 0; slot < ATECC_SLOTS; slot++) {
        if (provision->generates_key[slot]) {
            p256_generate(&(SeededBytes){.key = random_subkey(key, slot)}, bytes);
            atecc_put_private_key(eeprom, slot, bytes);
        }
    }
}
