#include "emulator/image/signatures.h"

#include <string.h>

#include "emulator/util/text.h"

enum { SURE_LENGTH = 4, TEXT_SAMPLE = 4096 };

typedef struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *kind;
    bool is_archive;
} Signature;

#define AT(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const Signature signatures[] = {
    {AT(0, "\x89PNG"), "a picture", false},
    {AT(0, "\xff\xd8\xff\xe0"), "a picture", false},
    {AT(0, "\xff\xd8\xff\xe1"), "a picture", false},
    {AT(0, "\xff\xd8\xff\xdb"), "a picture", false},
    {AT(0, "GIF8"), "a picture", false},
    {AT(0, "II*\0"), "a picture", false},
    {AT(0, "MM\0*"), "a picture", false},
    {AT(0, "RIFF"), "a sound, a picture or a film", false},
    {AT(0, "%PDF"), "a document", false},
    {AT(0, "\xd0\xcf\x11\xe0"), "a document", false},
    {AT(0, "PK\x03\x04"), "a ZIP archive or a document", true},
    {AT(0, "7z\xbc\xaf"), "a 7-Zip archive", true},
    {AT(0, "Rar!\x1a"), "a RAR archive", true},
    {AT(0, "\xfd\x37zXZ"), "an xz archive", true},
    {AT(0, "\x28\xb5\x2f\xfd"), "a Zstandard archive", true},
    {AT(0, "\x1f\x8b\x08\0"), "a gzip archive", true},
    {AT(0, "\x1f\x8b\x08\x04"), "a gzip archive", true},
    {AT(0, "\x1f\x8b\x08\x08"), "a gzip archive", true},
    {AT(4, "1AY&SY"), "a bzip2 archive", true},
    {AT(257, "ustar"), "a tar archive", true},
    {AT(0, "!<arch>\n"), "a library of object files", false},
    {AT(0, "SQLite"), "a database", false},
    {AT(0, "MATLAB 5.0 MAT"), "a MATLAB file", false},
    {AT(0, "MATLAB 7.3 MAT"), "a MATLAB file", false},
    {AT(0, "\x89HDF\r\n"), "an HDF5 file", false},
    {AT(0, "\x93NUMPY"), "a NumPy array", false},
    {AT(0, "\x7f\x45LF"), "an ELF program", false},
    {AT(0, "\xcf\xfa\xed\xfe"), "a macOS program", false},
    {AT(0, "\0asm\1"), "a WebAssembly program", false},
    {AT(0, "UF2\nWQ]\x9e"), "a UF2 image", false},
    {AT(0, "DfuSe\1"), "a DfuSe image", false},
    {AT(0, "\x27\x05\x19\x56"), "a U-Boot image", false},
    {AT(0, "\xeb\x17\xa6\x03"), "a Gecko bootloader image", false},
    {AT(0, "FCFB"), "firmware for an i.MX RT", false},
    {AT(0, "version https://git-lfs"), "a Git LFS pointer, left in place of the file", false},
    {AT(0, "\xc2\0"), "a TI COFF file", false},
    {AT(0, "\xc1\0"), "a TI COFF file", false},
    {AT(0, "MZ"), "a Windows program", false},
    {AT(0, "\x0c\x94"), "firmware for an AVR", false},
    {AT(0, "\xe9"), "firmware for an ESP32 or ESP8266", false},
};

static const Signature *match(GBytes *file, size_t least_length)
{
    static const Signature unknown;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file, &size);

    for (const Signature *known = signatures; known < signatures + G_N_ELEMENTS(signatures);
         known++) {
        if (known->length >= least_length && size >= known->offset + known->length &&
            memcmp(bytes + known->offset, known->bytes, known->length) == 0) {
            return known;
        }
    }
    return &unknown;
}

bool signature_is_of_archive(GBytes *file)
{
    return match(file, SURE_LENGTH)->is_archive;
}

const char *signature_kind(GBytes *file)
{
    return match(file, SURE_LENGTH)->kind;
}

const char *signature_guess(GBytes *file)
{
    g_autoptr(GBytes) start =
        g_bytes_new_from_bytes(file, 0, MIN(g_bytes_get_size(file), TEXT_SAMPLE));
    g_autofree char *text = text_decode(start);
    const char *kind = match(file, text ? SURE_LENGTH : 1)->kind;

    if (kind || !text) {
        return kind;
    }
    if (g_regex_match_simple("^(:|S[0-9])[0-9a-f]{10}", text, G_REGEX_MULTILINE | G_REGEX_CASELESS,
                             0)) {
        return "Intel HEX or S-records, with other text or stray bytes among them";
    }
    return g_regex_match_simple("^\\s*<(!doctype )?html", text, G_REGEX_CASELESS, 0) ? "a web page"
                                                                                     : "text";
}
