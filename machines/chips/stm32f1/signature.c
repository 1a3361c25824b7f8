/* The device's electronic signature (RM0008 section 30). */
#include "machines/chips/stm32f1/stm32f1.h"
#include "sram_model/keyed_random.h"

enum { FLASH_SIZE = 0x00, UNIQUE_ID = 0x08, UNIQUE_ID_END = 0x14 };

static uint32_t signature_read(Device *dev, uint32_t offset)
{
    if (offset == FLASH_SIZE) {
        return 0xffff0000 | (uint32_t)(device_option(dev, STM32_OPTION_FLASH) >> 10);
    }
    if (offset >= UNIQUE_ID && offset < UNIQUE_ID_END) {
        return (uint32_t)random_at(random_chip_key(RANDOM_UNIQUE_ID, device_chip(dev)), offset);
    }
    return device_read_unmodelled(dev, offset);
}

const DeviceType stm32_signature = {
    .summary = "flash size, and a unique ID for each --chip",
    .registers = "F_SIZE - U_ID0 U_ID1 U_ID2",
    .read = signature_read,
};
