#include "machines/boards/boards.h"

const Machine *const machines[] = {&m3_machine, &nrf52840dk_machine, &or1200_machine, NULL};

const OtherChip other_chips[] = {
    {"a larger STM32", 0x08080000, 0x08200000},
    {"an RP2040 or a PSoC", 0x10000000, 0x10001000},
    {"an i.MX RT", 0x60000000, 0x60800000},
    {0},
};

const DeviceType unmodelled = {0};
