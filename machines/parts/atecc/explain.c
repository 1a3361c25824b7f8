#include "machines/parts/atecc/explain.h"

#include "emulator/util/packet.h"
#include "machines/parts/atecc/command.h"

char *atecc_explain_write(const uint8_t *bytes, size_t size)
{
    static const char *const words[] = {
        [WORD_RESET] = "rewind", [WORD_SLEEP] = "sleep", [WORD_IDLE] = "idle"};
    const size_t overhead = 1 + HEADER_SIZE + PACKET_OVERHEAD;
    const CommandType *type = NULL;

    if (bytes[0] != WORD_COMMAND) {
        return g_strdup(bytes[0] < WORD_COMMAND ? words[bytes[0]] : "no word address");
    }
    if (size < overhead || bytes[1] != size - 1) {
        return g_strdup("part of a command");
    }
    type = atecc_command_type(bytes[2]);
    return g_strdup_printf("%s, mode %02x, param %04x, %zu bytes%s", type ? type->name : "Unknown",
                           bytes[3], bytes[4] | bytes[5] << 8, size - overhead,
                           packet_is_intact(bytes + 1) ? "" : ", bad CRC");
}

static const char *status_name(uint8_t status)
{
    switch (status) {
    case STATUS_SUCCESS:
        return "success";
    case STATUS_MISCOMPARE:
        return "no match";
    case STATUS_PARSE_ERROR:
        return "parse error";
    case STATUS_EXECUTION_ERROR:
        return "refused";
    case STATUS_AWAKE:
        return "awake";
    case STATUS_WATCHDOG_NEAR:
        return "the watchdog is near";
    case STATUS_CRC_ERROR:
        return "bad CRC";
    default:
        return "a result of 1 byte";
    }
}

char *atecc_explain_answer(const uint8_t *packet, size_t sent, size_t size)
{
    if (sent == 1 && size == 1) {
        return g_strdup("the answer's length");
    }
    return packet[0] == PACKET_OVERHEAD + 1
               ? g_strdup(status_name(packet[1]))
               : g_strdup_printf("a result of %d bytes", MAX(packet[0] - PACKET_OVERHEAD, 0));
}
