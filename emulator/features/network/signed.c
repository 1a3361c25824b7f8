#include "emulator/features/network/signed.h"

#include <nettle/bignum.h>
#include <string.h>

#include "emulator/util/bytes.h"

#define SIGNATURE_MARK ";sig=\""
#define GROUP_ORDER "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"

char *base64url_encode(const void *bytes, size_t size)
{
    char *text = g_strdelimit(g_strdelimit(g_base64_encode(bytes, size), "+", '-'), "/", '_');

    text[strcspn(text, "=")] = '\0';
    return text;
}

GBytes *base64url_decode(const char *text, size_t length)
{
    g_autofree char *padded =
        g_strdup_printf("%.*s%.*s", (int)length, text, (int)(-length % 4), "===");
    gsize size = 0;
    g_autofree guchar *bytes =
        g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &size);
    g_autofree char *again = base64url_encode(bytes, size);

    return strlen(again) == length && memcmp(again, text, length) == 0 ? g_bytes_new(bytes, size)
                                                                       : NULL;
}

bool signed_text_parse(const char *text, SignedText *parsed)
{
    const char *mark = g_str_has_suffix(text, "\"") ? g_strrstr(text, SIGNATURE_MARK) : NULL;
    const char *end = mark ? mark : strrchr(text, '.');
    const char *encoded = end ? end + (mark ? strlen(SIGNATURE_MARK) : 1) : "";
    g_autoptr(GBytes) signature =
        *encoded ? base64url_decode(encoded, strlen(encoded) - (mark != NULL)) : NULL;

    if (!signature || g_bytes_get_size(signature) != P256_PAIR_SIZE) {
        return false;
    }
    memcpy(parsed->signature, g_bytes_get_data(signature, NULL), P256_PAIR_SIZE);
    bytes_sha256(text, (size_t)(end - text), parsed->digest);
    return true;
}

static void take_number(mpz_t number, const uint8_t *bytes)
{
    nettle_mpz_set_str_256_u(number, P256_SIZE, bytes);
}

bool signed_text_verify(const SignedText *parsed, const uint8_t key[P256_PAIR_SIZE])
{
    return p256_verify(key, parsed->digest, parsed->signature);
}

bool es256_public_key(const uint8_t private_key[P256_SIZE], uint8_t key[P256_PAIR_SIZE])
{
    const bool is_key = p256_is_private_key(private_key);

    if (is_key) {
        p256_public_key(private_key, key);
    }
    return is_key;
}

/* Each has s k = z + r d, so d = (s2 z1 - s1 z2) / (r (s1 - s2)). */
bool es256_recover(const SignedText *first, const SignedText *second,
                   uint8_t private_key[P256_SIZE])
{
    enum { ORDER, R, S1, S2, Z1, Z2, ABOVE, BELOW, NUMBERS };
    mpz_t n[NUMBERS];
    bool is_recovered = false;

    for (int i = 0; i < NUMBERS; i++) {
        mpz_init(n[i]);
    }
    mpz_set_str(n[ORDER], GROUP_ORDER, 16);
    take_number(n[R], first->signature);
    take_number(n[S1], first->signature + P256_SIZE);
    take_number(n[S2], second->signature + P256_SIZE);
    take_number(n[Z1], first->digest);
    take_number(n[Z2], second->digest);
    mpz_mul(n[ABOVE], n[S2], n[Z1]);
    mpz_submul(n[ABOVE], n[S1], n[Z2]);
    mpz_sub(n[BELOW], n[S1], n[S2]);
    mpz_mul(n[BELOW], n[BELOW], n[R]);
    is_recovered = memcmp(first->signature, second->signature, P256_SIZE) == 0 &&
                   mpz_invert(n[BELOW], n[BELOW], n[ORDER]);
    mpz_mul(n[ABOVE], n[ABOVE], n[BELOW]);
    mpz_mod(n[ABOVE], n[ABOVE], n[ORDER]);
    nettle_mpz_get_str_256(P256_SIZE, private_key, n[ABOVE]);
    for (int i = 0; i < NUMBERS; i++) {
        mpz_clear(n[i]);
    }
    return is_recovered;
}
