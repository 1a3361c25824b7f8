#include "emulator/util/packet.h"
#include "emulator/util/bytes.h"

#include <string.h>

uint16_t packet_crc(uint16_t crc, const uint8_t *bytes, size_t size)
{
    for (size_t bit = 0; bit < 8 * size; bit++) {
        const bool differs = (bytes[bit / 8] >> bit % 8 & 1) != crc >> 15;

        crc = (uint16_t)(crc << 1 ^ (differs ? 0x8005 : 0));
    }
    return crc;
}

size_t packet_wrap(uint8_t *packet, const uint8_t *body, size_t size)
{
    uint16_t crc = 0;

    packet[0] = (uint8_t)(size + PACKET_OVERHEAD);
    memcpy(packet + 1, body, size);
    crc = packet_crc(0, packet, 1 + size);
    packet[1 + size] = (uint8_t)crc;
    packet[2 + size] = (uint8_t)(crc >> 8);
    return packet[0];
}

bool packet_is_intact(const uint8_t *packet)
{
    const size_t covered = packet[0] - 2U;

    return packet_crc(0, packet, covered) == little_endian_16(packet + covered);
}
