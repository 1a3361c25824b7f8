/* The small formats. Each gets every input. */
#include "emulator/features/inspect/checks.h"
#include "emulator/features/network/recording.h"
#include "emulator/features/network/slipmux.h"
#include "emulator/features/network/verifier.h"
#include "emulator/hw/profile.h"
#include "emulator/util/quantity.h"
#include "machines/parts/atecc/provision.h"
#include "tests/fuzz/targets.h"

static void as_files(const char *path)
{
    const SramProfile *profile = profile_load(path, NULL);
    G_GNUC_UNUSED g_autoptr(GArray) exchanges = exchanges_read(path, NULL);
    g_autoptr(GArray) suppressions = g_array_new(FALSE, FALSE, sizeof(Suppression));

    g_free(profile ? profile_to_yaml(profile) : NULL);
    suppressions_read(path, suppressions, NULL);
    for (guint i = 0; i < suppressions->len; i++) {
        g_pattern_spec_free(g_array_index(suppressions, Suppression, i).pattern);
    }
}

static void as_words(const char *text)
{
    AteccProvision provision;
    AteccEeprom eeprom;

    parse_duration(text, &(VTime){0}, NULL);
    parse_temperature(text, &(float){0}, NULL);
    parse_size(text, &(uint32_t){0}, NULL);
    parse_real(text, -1, 1e9, &(double){0}, NULL);
    if (atecc_provision_parse("chip.atecc", text, &provision, NULL)) {
        atecc_manufacture(&(PartSpec){.name = "chip"}, &provision, 1, &eeprom);
    }
}

static void as_messages(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) payload = g_bytes_new(bytes, size);
    G_GNUC_UNUSED g_autoptr(Datagram) whole = datagram_parse(bytes, size);
    g_auto(Verifier) verifier = {0};
    SlipReader slip = {0};

    verifier_init(&verifier);
    verifier_check(&verifier, payload, &(Claim){0});
    for (size_t i = 0; i < size; i++) {
        G_GNUC_UNUSED g_autoptr(Datagram) framed =
            slip_take(&slip, bytes[i]) == SLIP_MESSAGE ? slip_message(&slip) : NULL;
    }
}

void fuzz_settings(const uint8_t *bytes, size_t size)
{
    g_autofree char *text = as_text(bytes, size);

    as_files(as_file(bytes, size));
    as_words(text ? text : "");
    as_messages(bytes, size);
}
