/* Microchip's ATECC608A secure element on I2C, and what a board needs to offer it.
 *
 * A board has ATECC_SOCKETS of them, each a device with a memory. An erased memory is an empty
 * socket, which the board's option fills at the first power-up. */
#ifndef MACHINES_PARTS_ATECC_ATECC608A_H
#define MACHINES_PARTS_ATECC_ATECC608A_H

#include "emulator/hw/i2c_bus.h"

extern const DeviceType atecc608a;
enum { ATECC_IN_BUS = IN_FIRST, ATECC_IN_SDA_WAS_LOW, ATECC_INPUTS };
enum { ATECC_SOCKETS = 4, ATECC_MEMORY_SIZE = 2048 };

/* Provisioning files or their built-in names, with commas between. The value is the address of an
 * AteccFitting that lives for ever. */
bool atecc_parse_option(const char *text, uint64_t *value, GError **error);
bool atecc_parse_option_beside(const char *folder, const char *text, uint64_t *value,
                               GError **error);

#define ATECC_OPTION(initial)                                                                      \
    {                                                                                              \
        "atecc", initial,                                                                          \
            "secure elements: none, or up to four of blank, riot or FILE, as A,B@0x66",            \
            atecc_parse_option, atecc_parse_option_beside                                          \
    }

/* A device's variant holds the indices of its socket, its memory and the board's option. */
#define ATECC_VARIANT(socket, memory, option)                                                      \
    ((socket) | ((memory) + (socket)) << 8 | (option) << 16)

/* Rows for the board's tables. Each argument is an index into one, of the first socket. */
// clang-format off
#define ATECC_MEMORY(first, n, device) \
    [(first) + (n)] = {"atecc" #n, MEMORY_EXTERNAL, .size = ATECC_MEMORY_SIZE, .controller = (device) + (n)}
#define ATECC_MEMORIES(first, device) \
    ATECC_MEMORY(first, 0, device), ATECC_MEMORY(first, 1, device), \
    ATECC_MEMORY(first, 2, device), ATECC_MEMORY(first, 3, device)

#define ATECC_DEVICE(first, n, memory, option) \
    [(first) + (n)] = {"ATECC" #n, &atecc608a, 0, 0, ATECC_VARIANT(n, memory, option)}
#define ATECC_DEVICES(first, memory, option) \
    ATECC_DEVICE(first, 0, memory, option), ATECC_DEVICE(first, 1, memory, option), \
    ATECC_DEVICE(first, 2, memory, option), ATECC_DEVICE(first, 3, memory, option)

#define ATECC_WIRE(bus, device) \
    {bus, I2C_BUS_OUT_PARTS, device, ATECC_IN_BUS}, \
    {bus, I2C_BUS_OUT_SDA_WAS_LOW, device, ATECC_IN_SDA_WAS_LOW}
#define ATECC_WIRES(bus, first) \
    ATECC_WIRE(bus, first), ATECC_WIRE(bus, (first) + 1), ATECC_WIRE(bus, (first) + 2), \
    ATECC_WIRE(bus, (first) + 3)
// clang-format on

#endif
