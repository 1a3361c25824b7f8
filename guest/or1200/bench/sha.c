/* SHA-256 of 48 KiB, which arrive in a buffer of 4. */
#include "guest/or1200/bench/bench.h"
#include "guest/puf/sha256.h"

uint32_t workload(void)
{
    static uint32_t buffer[1024];
    uint8_t digest[SHA256_SIZE];
    Sha256 hash;

    sha256_start(&hash);
    for (uint32_t part = 0; part < 12; part++) {
        for (size_t i = 0; i < sizeof buffer / sizeof *buffer; i++) {
            buffer[i] = next_random();
        }
        sha256_add(&hash, buffer, sizeof buffer);
    }
    sha256_finish(&hash, digest);
    return (uint32_t)digest[0] << 24 | (uint32_t)digest[1] << 16 | (uint32_t)digest[2] << 8 |
           digest[3];
}
