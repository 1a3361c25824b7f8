/* coldcell verify */
#include <inttypes.h>
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/features/network/verifier.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (64 * MIB)

typedef struct {
    Verifier verifier;
    GPtrArray *trusted;
    uint32_t threshold;
    bool prints_keys;
    uint64_t messages, rejected;
} Verification;

static const Field verify_flags[] = {
    FIELD("trust", field_texts, Verification, trusted,
          "A device or a group, or a file that lists them; may be repeated",
          .flags = FIELD_SEVERAL | FIELD_REQUIRED, .example = "IDENTITY|FILE"),
    FIELD("threshold", field_count, Verification, threshold,
          "How far a sequence number may jump ahead (default 100)", .least = 1),
    FIELD("jwk", field_truth, Verification, prints_keys,
          "Print each registered key as a JWK, and everything else on stderr"),
    {0},
};

static GStrv read_lines(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(g_str_equal(path, "-") ? "/dev/stdin" : path,
                                           LARGEST_FILE, "a list of messages or identities", error);

    return text ? g_strsplit(text, "\n", -1) : NULL;
}

/* An identity, or a file with one at the start of each line. */
static bool trust(Verifier *verifier, const char *name, GError **error)
{
    g_auto(GStrv) lines = NULL;
    const guint known = verifier->trusted->len;
    bool may_be_header = true;

    if (!g_file_test(name, G_FILE_TEST_EXISTS)) {
        return verifier_trust(verifier, name, error) ||
               error_within(error, "--trust: no such file, and ");
    }
    lines = read_lines(name, error);
    for (uint32_t i = 0; lines && lines[i]; i++) {
        char *word = g_strstrip(lines[i]);
        const bool is_header = may_be_header && strspn(word, HEX_DIGITS) < IDENTITY_DIGITS / 2;

        may_be_header &= !*word;
        word[strcspn(word, " \t,;#")] = '\0';
        if (*word && !is_header && !verifier_trust(verifier, word, error)) {
            return error_within(error, "%s:%u: ", name, i + 1);
        }
    }
    return lines &&
           (verifier->trusted->len > known || bad_input(error, "%s: no identities found", name));
}

static void print_key(const Claim *claim)
{
    g_autofree char *x = base64url_encode(claim->key, P256_SIZE);
    g_autofree char *y = base64url_encode(claim->key + P256_SIZE, P256_SIZE);

    (void)printf("{\"kty\":\"EC\",\"crv\":\"P-256\",\"kid\":\"%s\",\"x\":\"%s\",\"y\":\"%s\"}\n",
                 claim->identity.digits, x, y);
}

static void verify_line(Verification *verification, const char *path, uint32_t number,
                        const char *line)
{
    g_autoptr(GBytes) payload = g_bytes_new(line, strlen(line));
    g_autofree char *shown = text_shown(path);
    FILE *out = verification->prints_keys ? stderr : stdout;
    Claim claim;
    const Decision decision = verifier_check(&verification->verifier, payload, &claim);

    verification->messages++;
    verification->rejected += decision > DECISION_REGISTERED;
    (void)fprintf(out, "%s:%u: %s", shown, number, decision_name(decision));
    if (decision != DECISION_MALFORMED) {
        (void)fprintf(out, ": %s, number %" PRId64, claim.identity.digits, claim.sequence);
    }
    (void)fputc('\n', out);
    if (verification->prints_keys && decision == DECISION_REGISTERED) {
        print_key(&claim);
    }
}

static bool verify(Invocation *call, Verification *verification, GError **error)
{
    const GPtrArray *trusted = verification->trusted;
    bool ok = true;

    if (verification->threshold) {
        verification->verifier.threshold = verification->threshold;
    }
    for (guint i = 0; ok && i < trusted->len; i++) {
        ok = trust(&verification->verifier, trusted->pdata[i], error);
    }
    for (char **path = call->operands; ok && *path; path++) {
        g_auto(GStrv) lines = read_lines(*path, error);

        ok = lines != NULL;
        for (uint32_t i = 0; lines && lines[i]; i++) {
            if (*g_strstrip(lines[i])) {
                verify_line(verification, *path, i + 1, lines[i]);
            }
        }
    }
    return ok && (verification->messages || bad_input(error, "no messages found"));
}

static ColdcellStatus run_verify(Invocation *call, GError **error)
{
    Verification *verification = call->flags;

    verifier_init(&verification->verifier);
    verify(call, verification, error);
    verifier_clear(&verification->verifier);
    return verification->rejected ? COLDCELL_CHECK_FAILED : COLDCELL_OK;
}

const Command command_verify = {
    .name = "verify",
    .summary = "Check the signed sensor's registrations and readings",
    .operands = "FILE...",
    .if_missing = "name the files that hold the messages",
    .description =
        "Checks the identity, signature and sequence number of each line, in order: first a\n"
        "registration, and then readings. `-` is stdin. The exit status is 1 if any is rejected.",
    .examples = "coldcell verify --trust identities.txt registration.txt reading.jws",
    COMMAND_FLAGS(verify_flags, Verification),
    .run = run_verify,
};
