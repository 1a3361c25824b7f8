#include "guest/psa/ecdsa.h"

#include <inner.h>

#include "guest/bytes.h"

enum { SIZE = 32 };

/* BearSSL's form: a count of bits, and then 15 of them in each word. */
typedef uint16_t Number[2 + (8 * SIZE + 14) / 15];

bool p256_is_scalar(const uint8_t *number)
{
    uint32_t borrow = 0;

    for (size_t i = SIZE; i-- > 0;) {
        borrow = ((uint32_t)number[i] - br_secp256r1.order[i] - borrow) >> 31;
    }
    return borrow && bytes_distance(number, NULL, SIZE);
}

/* This spoils `a`. */
static void multiply(uint16_t *product, uint16_t *a, const uint16_t *b, const uint16_t *order)
{
    br_i15_to_monty(a, order);
    br_i15_montymul(product, a, b, order, br_i15_ninv15(order[1]));
}

/* s = (hash + r key) / nonce, and the nonce's inverse is its power of the order less 2. */
bool p256_sign(const uint8_t *private_key, const uint8_t *nonce, const uint8_t *hash,
               uint8_t *signature)
{
    struct {
        Number order, r, s, sum, term, scratch;
        uint8_t point[1 + 2 * SIZE], exponent[SIZE];
    } work;
    bool is_sound = false;

    if (!p256_is_scalar(nonce)) {
        return false;
    }
    br_i15_decode(work.order, br_secp256r1.order, SIZE);
    P256->mulgen(work.point, nonce, SIZE, BR_EC_secp256r1);
    br_i15_decode_reduce(work.r, work.point + 1, SIZE, work.order);

    br_i15_decode_reduce(work.term, private_key, SIZE, work.order);
    multiply(work.sum, work.term, work.r, work.order);
    br_i15_decode_reduce(work.term, hash, SIZE, work.order);
    br_i15_add(work.sum, work.term, 1); /* the words have room for the carry */
    br_i15_sub(work.sum, work.order, !br_i15_sub(work.sum, work.order, 0));

    bytes_copy(work.exponent, br_secp256r1.order, SIZE);
    work.exponent[SIZE - 1] -= 2;
    br_i15_decode_reduce(work.term, nonce, SIZE, work.order);
    br_i15_modpow(work.term, work.exponent, SIZE, work.order, br_i15_ninv15(work.order[1]), work.s,
                  work.scratch);
    multiply(work.s, work.term, work.sum, work.order);

    br_i15_encode(signature, SIZE, work.r);
    br_i15_encode(signature + SIZE, SIZE, work.s);
    is_sound = !br_i15_iszero(work.r) && !br_i15_iszero(work.s);
    bytes_clear(&work, sizeof work);
    return is_sound;
}
