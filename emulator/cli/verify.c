/* coldcell verify */
#include <inttypes.h>
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/features/network/verifier.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (64 * MIB)

typedef struct {
    Verifier verifier;
    bool prints_keys;
    uint64_t messages, rejected;
} Verifying;

static GStrv read_lines(const char *path, GError **error)
{
    g_autoptr(GBytes) file =
        file_read(g_str_equal(path, "-") ? "/dev/stdin" : path, LARGEST_FILE, error);
    g_autofree char *text = file ? text_decode(file) : NULL;

    if (file && !text) {
        error_raise(error, ERROR_BAD_INPUT, "%s: it is not text", path);
    }
    return text ? g_strsplit(text, "\n", -1) : NULL;
}

/* An identity, or a file with one at the start of each line. */
static bool trust(Verifier *verifier, const char *name, GError **error)
{
    g_auto(GStrv) lines = NULL;
    const guint known = verifier->trusted->len;
    bool may_be_title = true;

    if (!g_file_test(name, G_FILE_TEST_EXISTS)) {
        return verifier_trust(verifier, name, error) ||
               error_within(error, "--trust: there is no such file, and ");
    }
    lines = read_lines(name, error);
    for (uint32_t i = 0; lines && lines[i]; i++) {
        char *word = g_strstrip(lines[i]);
        const bool is_title =
            may_be_title && strspn(word, "0123456789abcdefABCDEF") < IDENTITY_DIGITS / 2;

        may_be_title &= !*word;
        word[strcspn(word, " \t,;#")] = '\0';
        if (*word && !is_title && !verifier_trust(verifier, word, error)) {
            return error_within(error, "%s:%u: ", name, i + 1);
        }
    }
    return lines && (verifier->trusted->len > known ||
                     bad_input(error, "%s: there is no identity in it", name));
}

static void print_key(const Claim *claim)
{
    g_autofree char *x = base64url_spell(claim->key, ES256_SCALAR);
    g_autofree char *y = base64url_spell(claim->key + ES256_SCALAR, ES256_SCALAR);

    (void)printf("{\"kty\":\"EC\",\"crv\":\"P-256\",\"kid\":\"%s\",\"x\":\"%s\",\"y\":\"%s\"}\n",
                 claim->identity.digits, x, y);
}

static void judge_line(Verifying *verifying, const char *path, uint32_t number, const char *line)
{
    g_autoptr(GBytes) payload = g_bytes_new(line, strlen(line));
    g_autofree char *shown = text_shown(path);
    FILE *out = verifying->prints_keys ? stderr : stdout;
    Claim claim;
    const Ruling ruling = verifier_judge(&verifying->verifier, payload, &claim);

    verifying->messages++;
    verifying->rejected += ruling > RULING_REGISTERED;
    (void)fprintf(out, "%s:%u: %s", shown, number, ruling_words(ruling));
    if (ruling != RULING_MALFORMED) {
        (void)fprintf(out, ": %s, number %" PRId64, claim.identity.digits, claim.sequence);
    }
    (void)fputc('\n', out);
    if (verifying->prints_keys && ruling == RULING_REGISTERED) {
        print_key(&claim);
    }
}

static bool verify(Invocation *call, Verifying *verifying, GError **error)
{
    static const Usage usage = {
        "FILE...",
        "Checks the identity, signature and sequence number of each line, in order: a "
        "registration\n"
        "first, and then readings. `-` is stdin. The exit status is 1 if any is rejected.",
        "Example:\n  coldcell verify --trust identities.txt registration.txt reading.jws\n",
        .has_state = false,
    };
    g_autoptr(GPtrArray) trusted = g_ptr_array_new_with_free_func(g_free);
    const char *threshold = NULL;
    const char *jwk = NULL;
    const Flag flags[] = {
        {"trust", "IDENTITY|FILE", "A device or a group, or a list of them; may be repeated",
         .values = trusted},
        {"threshold", "N", "How far a number may run ahead (default 100)", .value = &threshold},
        {"jwk", NULL, "Print each registered key as a JWK, and the rest on stderr", .value = &jwk},
        {0},
    };
    bool is_sound =
        cli_parse(call, &usage, flags, error) &&
        cli_count("threshold", threshold, UINT32_MAX, &verifying->verifier.threshold, error) &&
        ((call->words[1] && trusted->len) ||
         bad_input(error, "name the messages' files, and whom to --trust"));

    verifying->prints_keys = jwk != NULL;
    for (guint i = 0; is_sound && i < trusted->len; i++) {
        is_sound = trust(&verifying->verifier, trusted->pdata[i], error);
    }
    for (char **path = call->words + 1; is_sound && *path; path++) {
        g_auto(GStrv) lines = read_lines(*path, error);

        is_sound = lines != NULL;
        for (uint32_t i = 0; lines && lines[i]; i++) {
            if (*g_strstrip(lines[i])) {
                judge_line(verifying, *path, i + 1, lines[i]);
            }
        }
    }
    return is_sound && (verifying->messages || bad_input(error, "there is no message to check"));
}

ColdcellStatus command_verify(Invocation *call, GError **error)
{
    Verifying verifying = {0};

    verifier_init(&verifying.verifier);
    verify(call, &verifying, error);
    verifier_clear(&verifying.verifier);
    return verifying.rejected ? COLDCELL_CHECK_FAILED : COLDCELL_OK;
}
