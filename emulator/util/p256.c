#include "emulator/util/p256.h"

#include <nettle/bignum.h>
#include <nettle/ecc-curve.h>
#include <nettle/ecdsa.h>

/* These two initialise their result even if it is false. */
static bool load_scalar(struct ecc_scalar *scalar, const uint8_t *bytes)
{
    mpz_t number;
    bool is_in_range = false;

    ecc_scalar_init(scalar, nettle_get_secp_256r1());
    nettle_mpz_init_set_str_256_u(number, P256_SIZE, bytes);
    is_in_range = ecc_scalar_set(scalar, number);
    mpz_clear(number);
    return is_in_range;
}

static bool load_point(struct ecc_point *point, const uint8_t *bytes)
{
    mpz_t x;
    mpz_t y;
    bool is_on_curve = false;

    ecc_point_init(point, nettle_get_secp_256r1());
    nettle_mpz_init_set_str_256_u(x, P256_SIZE, bytes);
    nettle_mpz_init_set_str_256_u(y, P256_SIZE, bytes + P256_SIZE);
    is_on_curve = ecc_point_set(point, x, y);
    mpz_clears(x, y, NULL);
    return is_on_curve;
}

/* The key times the point, or times the generator if that is NULL. `y` may be NULL. */
static void multiply(const uint8_t *key, const uint8_t *point, uint8_t *x, uint8_t *y)
{
    struct ecc_scalar scalar;
    struct ecc_point factor;
    struct ecc_point product;
    mpz_t coordinates[2];

    load_scalar(&scalar, key);
    ecc_point_init(&product, nettle_get_secp_256r1());
    if (point) {
        load_point(&factor, point);
        ecc_point_mul(&product, &scalar, &factor);
        ecc_point_clear(&factor);
    } else {
        ecc_point_mul_g(&product, &scalar);
    }
    mpz_inits(coordinates[0], coordinates[1], NULL);
    ecc_point_get(&product, coordinates[0], coordinates[1]);
    nettle_mpz_get_str_256(P256_SIZE, x, coordinates[0]);
    if (y) {
        nettle_mpz_get_str_256(P256_SIZE, y, coordinates[1]);
    }
    mpz_clears(coordinates[0], coordinates[1], NULL);
    ecc_point_clear(&product);
    ecc_scalar_clear(&scalar);
}

bool p256_is_private_key(const uint8_t *key)
{
    struct ecc_scalar scalar;
    const bool is_key = load_scalar(&scalar, key);

    ecc_scalar_clear(&scalar);
    return is_key;
}

bool p256_is_point(const uint8_t *point)
{
    struct ecc_point loaded;
    const bool is_point = load_point(&loaded, point);

    ecc_point_clear(&loaded);
    return is_point;
}

void p256_public_key(const uint8_t *key, uint8_t *point)
{
    multiply(key, NULL, point, point + P256_SIZE);
}

void p256_agree(const uint8_t *key, const uint8_t *point, uint8_t *secret)
{
    multiply(key, point, secret, NULL);
}

void p256_sign_with(nettle_random_func *random, void *context, const uint8_t *key,
                    const uint8_t *digest, uint8_t *signature)
{
    struct ecc_scalar scalar;
    struct dsa_signature made;

    load_scalar(&scalar, key);
    dsa_signature_init(&made);
    ecdsa_sign(&scalar, context, random, P256_SIZE, digest, &made);
    nettle_mpz_get_str_256(P256_SIZE, signature, made.r);
    nettle_mpz_get_str_256(P256_SIZE, signature + P256_SIZE, made.s);
    dsa_signature_clear(&made);
    ecc_scalar_clear(&scalar);
}

bool p256_verify(const uint8_t *point, const uint8_t *digest, const uint8_t *signature)
{
    struct ecc_point loaded;
    struct dsa_signature given;
    bool is_valid = load_point(&loaded, point);

    dsa_signature_init(&given);
    nettle_mpz_set_str_256_u(given.r, P256_SIZE, signature);
    nettle_mpz_set_str_256_u(given.s, P256_SIZE, signature + P256_SIZE);
    is_valid = is_valid && ecdsa_verify(&loaded, P256_SIZE, digest, &given);
    dsa_signature_clear(&given);
    ecc_point_clear(&loaded);
    return is_valid;
}
