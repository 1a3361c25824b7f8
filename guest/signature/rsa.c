/* RSA with e = 3 and PKCS #1 v1.5 (RFC 8017, 8.2). The key has 512 bits to keep campaigns short,
 * which is far too few for a product. */
#include "guest/puf/sha256.h"
#include "guest/signature/signature.h"

enum { WORDS = SIGNATURE_SIZE / 4 };

/* Least significant word first. R is 2^512. */
static const uint32_t modulus[WORDS] = {
    0x3305a1b3, 0xea0ad904, 0x8af10a42, 0x74208f45, 0xcdf8d6b0, 0xdde6a869, 0x42c3441e, 0x508e1f7e,
    0x1766fde0, 0xdef49b7d, 0x415aa05c, 0x788d109c, 0x03689a64, 0x82ffe5b3, 0x3a0a227f, 0x93202680};
static const uint32_t r_cubed[WORDS] = {
    0xd36cc880, 0xe8ec62bf, 0xd370bc7a, 0x072bafbb, 0xee6460ac, 0xcccf9f46, 0xfec47d70, 0xded16519,
    0x9912bf11, 0xc72ecb1c, 0xec3c49d9, 0xb098581f, 0xdbfb3a0d, 0xd5cccdb6, 0xab367d88, 0x415a2859};
#define MINUS_INVERSE UINT32_C(0x2e360a85) /* of the modulus, modulo 2^32 */

/* Adds a number times a word to a sum that has two words more. */
static void add_product(uint32_t *sum, const uint32_t *number, uint32_t factor)
{
    uint64_t carry = 0;

    for (uint32_t i = 0; i < WORDS + 2; i++) {
        carry += sum[i] + (i < WORDS ? (uint64_t)number[i] * factor : 0);
        sum[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

/* Montgomery's product: a b / R. `result` may be either. */
static void multiply(uint32_t *result, const uint32_t *a, const uint32_t *b)
{
    uint32_t sum[WORDS + 2];
    uint32_t borrow = 0;

    for (uint32_t i = 0; i < WORDS + 2; i++) {
        sum[i] = 0;
    }
    for (uint32_t round = 0; round < WORDS; round++) {
        add_product(sum, a, b[round]);
        add_product(sum, modulus, sum[0] * MINUS_INVERSE);
        for (uint32_t i = 0; i < WORDS + 2; i++) {
            sum[i] = i <= WORDS ? sum[i + 1] : 0;
        }
    }
    for (uint32_t i = 0; i < WORDS; i++) {
        const uint64_t difference = (uint64_t)sum[i] - modulus[i] - borrow;

        result[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 63);
    }
    for (uint32_t i = 0; borrow > sum[WORDS] && i < WORDS; i++) {
        result[i] = sum[i];
    }
}

void rsa_open(const uint8_t signature[SIGNATURE_SIZE], uint8_t message[SIGNATURE_SIZE])
{
    uint32_t base[WORDS];
    uint32_t power[WORDS];

    for (uint32_t i = 0; i < WORDS; i++) {
        const uint8_t *bytes = &signature[SIGNATURE_SIZE - 4 * (i + 1)];

        base[i] = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
                  bytes[3];
    }
    multiply(power, base, base);
    multiply(power, power, base);
    multiply(power, power, r_cubed);
    for (uint32_t i = 0; i < SIGNATURE_SIZE; i++) {
        message[SIGNATURE_SIZE - 1 - i] = (uint8_t)(power[i / 4] >> 8 * (i % 4));
    }
}

void rsa_encode(const uint8_t image[IMAGE_SIZE], uint8_t message[SIGNATURE_SIZE])
{
    static const uint8_t head[SIGNATURE_SIZE - SHA256_SIZE] = {
        0x00, 0x01, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
        0xff, 0x00, 0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
        0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20};
    Sha256 hash;

    for (uint32_t i = 0; i < sizeof head; i++) {
        message[i] = head[i];
    }
    sha256_start(&hash);
    sha256_add(&hash, image, IMAGE_SIZE);
    sha256_finish(&hash, message + sizeof head);
}
