#include "emulator/features/network/verifier.h"

#include <jansson.h>
#include <search.h>
#include <string.h>

#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { MOST_IN_KIT = 8 };

typedef struct {
    Identity identity;
    uint8_t key[P256_PAIR_SIZE];
    int64_t highest;
} Sender;

const char *decision_name(Decision decision)
{
    static const char *const words[] = {"accepted",  "registered",    "malformed",
                                        "untrusted", "bad signature", "unregistered",
                                        "replayed",  "too far ahead"};

    return words[decision];
}

void verifier_init(Verifier *verifier)
{
    *verifier = (Verifier){g_array_new(FALSE, FALSE, sizeof(Identity)),
                           g_array_new(FALSE, FALSE, sizeof(Sender)), USUAL_THRESHOLD};
}

void verifier_copy(Verifier *to, const Verifier *from)
{
    *to = (Verifier){g_array_copy(from->trusted), g_array_copy(from->devices), from->threshold};
}

void verifier_clear(Verifier *verifier)
{
    g_clear_pointer(&verifier->trusted, g_array_unref);
    g_clear_pointer(&verifier->devices, g_array_unref);
}

static bool take_identity(const char *text, Identity *identity)
{
    if (!text || strlen(text) != IDENTITY_DIGITS || strspn(text, HEX_DIGITS) != IDENTITY_DIGITS) {
        return false;
    }
    for (size_t i = 0; i <= IDENTITY_DIGITS; i++) {
        identity->digits[i] = g_ascii_tolower(text[i]);
    }
    return true;
}

bool verifier_trust(Verifier *verifier, const char *identity, GError **error)
{
    Identity taken;

    if (!take_identity(identity, &taken)) {
        return bad_input(error, "'%.60s' is not an identity, which has %d hex digits", identity,
                         IDENTITY_DIGITS);
    }
    g_array_append_val(verifier->trusted, taken);
    return true;
}

void verifier_forget(Verifier *verifier)
{
    g_array_set_size(verifier->devices, 0);
}

static int compare_identities(const void *a, const void *b)
{
    return strcmp(((const Identity *)a)->digits, ((const Identity *)b)->digits);
}

/* In an array of Identity, or of Sender, which starts with one. */
static void *find(GArray *array, const Identity *identity)
{
    return array->len ? lfind(identity, array->data, &(size_t){array->len},
                              g_array_get_element_size(array), compare_identities)
                      : NULL;
}

/* Of `own`, unless that is NULL, and then the other keys of the kit. */
static Identity hash_keys(const uint8_t *own, const uint8_t *kit, size_t size, bool *is_member)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    Identity identity;

    g_checksum_update(hash, own ? own : (const uint8_t *)"", own ? P256_PAIR_SIZE : 0);
    for (size_t at = 0; at < size; at += P256_PAIR_SIZE) {
        if (own && memcmp(own, kit + at, P256_PAIR_SIZE) == 0) {
            *is_member = true;
        } else {
            g_checksum_update(hash, kit + at, P256_PAIR_SIZE);
        }
    }
    g_strlcpy(identity.digits, g_checksum_get_string(hash), sizeof identity.digits);
    return identity;
}

static GBytes *group_bytes(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);

    return base64url_decode(text ? text : "", text ? strlen(text) : 0);
}

static bool parse_registration(const char *text, Claim *claim, GBytes **kit)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^</ps/"
        "(?<id>\\w+)>(?:;rt=\"[\\w.-]*\")?;ck=\"(?<key>[\\w-]+)\"(?:;kit=\"(?<kit>[\\w-]+)\")?"
        ";seq=(?<seq>\\d{1,10});sig=\"[\\w-]+\"\\z",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const bool matches = g_regex_match(form, text, 0, &match);
    g_autofree char *id = matches ? g_match_info_fetch_named(match, "id") : NULL;
    g_autofree char *sequence = matches ? g_match_info_fetch_named(match, "seq") : NULL;
    g_autoptr(GBytes) key = matches ? group_bytes(match, "key") : NULL;

    *kit = matches ? group_bytes(match, "kit") : NULL;
    if (!key || !*kit || g_bytes_get_size(key) != P256_PAIR_SIZE ||
        g_bytes_get_size(*kit) % P256_PAIR_SIZE ||
        g_bytes_get_size(*kit) / P256_PAIR_SIZE > MOST_IN_KIT ||
        !take_identity(id, &claim->identity)) {
        return false;
    }
    memcpy(claim->key, g_bytes_get_data(key, NULL), P256_PAIR_SIZE);
    claim->sequence = g_ascii_strtoll(sequence, NULL, 10);
    return true;
}

static Decision verify_registration(Verifier *verifier, const char *text, const SignedText *parsed,
                                    Claim *claim)
{
    g_autoptr(GBytes) kit = NULL;
    const bool is_valid = parse_registration(text, claim, &kit);
    size_t size = 0;
    const uint8_t *keys = is_valid ? g_bytes_get_data(kit, &size) : NULL;
    bool is_member = false;
    const Identity own = hash_keys(claim->key, keys, size, &is_member);
    const Identity group = hash_keys(NULL, keys, size, NULL);
    Sender *known = find(verifier->devices, &own);

    if (!is_valid) {
        return DECISION_MALFORMED;
    }
    if (!g_str_equal(own.digits, claim->identity.digits) ||
        !(find(verifier->trusted, &own) || (is_member && find(verifier->trusted, &group)))) {
        return DECISION_UNTRUSTED;
    }
    if (!signed_text_verify(parsed, claim->key)) {
        return DECISION_FORGED;
    }
    /* The same number again is a message that was sent twice, because no answer came. */
    if (known && claim->sequence < known->highest) {
        return DECISION_REPLAYED;
    }
    if (!known) {
        g_array_append_vals(verifier->devices, &(Sender){.identity = own}, 1);
        known = &g_array_index(verifier->devices, Sender, verifier->devices->len - 1);
    }
    memcpy(known->key, claim->key, P256_PAIR_SIZE);
    known->highest = claim->sequence;
    return DECISION_REGISTERED;
}

static json_t *json_part(const char *part)
{
    g_autoptr(GBytes) bytes = base64url_decode(part, strlen(part));

    return bytes && g_bytes_get_size(bytes)
               ? json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                            JSON_REJECT_DUPLICATES, NULL)
               : NULL;
}

static bool parse_reading(const char *text, Claim *claim)
{
    g_auto(GStrv) parts = g_strsplit(text, ".", 4);
    json_t *header = g_strv_length(parts) == 3 ? json_part(parts[0]) : NULL;
    json_t *pack = header ? json_part(parts[1]) : NULL;
    const bool has_header =
        g_strcmp0(json_string_value(json_object_get(header, "alg")), "ES256") == 0 &&
        take_identity(json_string_value(json_object_get(header, "kid")), &claim->identity);

    for (size_t i = 0; i < json_array_size(pack); i++) {
        const json_t *record = json_array_get(pack, i);

        if (g_strcmp0(json_string_value(json_object_get(record, "n")), "seq") == 0 &&
            json_is_integer(json_object_get(record, "v"))) {
            claim->sequence = json_integer_value(json_object_get(record, "v"));
        }
    }
    json_decref(header);
    json_decref(pack);
    return has_header && claim->sequence >= 0;
}

static Decision verify_reading(Verifier *verifier, const char *text, const SignedText *parsed,
                               Claim *claim)
{
    const bool is_valid = parse_reading(text, claim);
    Sender *device = find(verifier->devices, &claim->identity);

    if (!is_valid) {
        return DECISION_MALFORMED;
    }
    if (!device) {
        return DECISION_UNREGISTERED;
    }
    if (!signed_text_verify(parsed, device->key)) {
        return DECISION_FORGED;
    }
    if (claim->sequence <= device->highest) {
        return DECISION_REPLAYED;
    }
    if ((uint64_t)(claim->sequence - device->highest) > verifier->threshold) {
        return DECISION_TOO_FAR_AHEAD;
    }
    device->highest = claim->sequence;
    return DECISION_ACCEPTED;
}

Decision verifier_check(Verifier *verifier, GBytes *payload, Claim *claim)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(payload, &size);
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    SignedText parsed;

    *claim = (Claim){.sequence = -1};
    if (strlen(text) != size || !signed_text_parse(text, &parsed)) {
        return DECISION_MALFORMED;
    }
    return (*text == '<' ? verify_registration : verify_reading)(verifier, text, &parsed, claim);
}
