/* CRC-32 by a table, of 192 KiB that arrive in a buffer of 1. */
#include "guest/or1200/bench/bench.h"

uint32_t workload(void)
{
    static uint32_t table[256];
    static volatile uint8_t buffer[1024];
    uint32_t crc = UINT32_MAX;

    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (uint32_t bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
        }
    }
    for (uint32_t part = 0; part < 192; part++) {
        for (size_t i = 0; i < sizeof buffer; i++) {
            buffer[i] = (uint8_t)next_random();
        }
        for (size_t i = 0; i < sizeof buffer; i++) {
            crc = crc >> 8 ^ table[(crc ^ buffer[i]) & 0xff];
        }
    }
    return ~crc;
}
