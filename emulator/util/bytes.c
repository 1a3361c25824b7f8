#include "emulator/util/bytes.h"

#include <nettle/sha2.h>

uint64_t bytes_distance(const void *a, const void *b, size_t size)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < size; i++) {
        bits += (uint64_t)__builtin_popcount(((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i]);
    }
    return bits;
}

void bytes_sha256(const void *bytes, size_t size, uint8_t *digest)
{
    struct sha256_ctx context;

    sha256_init(&context);
    sha256_update(&context, size, size ? bytes : "");
    sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

int compare_words(const void *a, const void *b)
{
    return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}
