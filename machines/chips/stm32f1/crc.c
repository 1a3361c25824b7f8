/* The CRC unit (RM0008 section 4). */
#include "machines/chips/stm32f1/stm32f1.h"

enum { DR = 0x0, IDR = 0x4, CR = 0x8, CR_RESET = BIT(0), POLYNOMIAL = 0x04c11db7 };

typedef struct {
    uint32_t remainder;
    uint8_t scratch;
} Stm32Crc;

static void crc_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    ((Stm32Crc *)device_state(dev))->remainder = UINT32_MAX;
}

static uint32_t crc_read(Device *dev, uint32_t offset)
{
    const Stm32Crc *crc = device_state(dev);

    if (offset > CR) {
        return device_read_unmodelled(dev, offset);
    }
    return offset == DR ? crc->remainder : offset == IDR ? crc->scratch : 0;
}

static void crc_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Crc *crc = device_state(dev);

    if (offset == DR) {
        crc->remainder ^= value;
        for (uint32_t bit = 0; bit < 32; bit++) {
            crc->remainder = crc->remainder << 1 ^ (crc->remainder >> 31 ? POLYNOMIAL : 0);
        }
    } else if (offset == IDR) {
        crc->scratch = (uint8_t)value;
    } else if (offset != CR) {
        device_write_unmodelled(dev, offset);
    } else if (value & CR_RESET) {
        crc->remainder = UINT32_MAX;
    }
}

const DeviceType stm32_crc = {
    .summary = "CRC-32 of words",
    .registers = "DR IDR CR",
    .state_size = sizeof(Stm32Crc),
    .domains = DOMAIN_CORE,
    .reset = crc_reset,
    .read = crc_read,
    .write = crc_write,
};
