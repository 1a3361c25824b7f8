/* I2C1 on PB6 and PB7, from the 8 MHz clock that the chip starts with (RM0008 section 26.3.3). */
#include "guest/i2c.h"
#include "guest/m3/m3.h"

enum { SCL_PIN = 6, SDA_PIN = 7, BUS_MHZ = 8, CCR_FOR_100_KHZ = 40 };
enum { I2C_ACK = BIT(10), I2C_BTF = BIT(2) };

void i2c_start(void)
{
    RCC_APB1ENR |= APB1_I2C1;
    pin_set_up(PORT_B, SCL_PIN, PIN_ALTERNATE_OPEN_DRAIN, true);
    pin_set_up(PORT_B, SDA_PIN, PIN_ALTERNATE_OPEN_DRAIN, true);
    I2C1_CR1 = 0;
    I2C1_CR2 = BUS_MHZ;
    I2C1_CCR = CCR_FOR_100_KHZ;
    I2C1_CR1 = I2C_PE;
}

/* False if the part did not acknowledge instead. */
static bool wait_for(uint32_t flag)
{
    while (!(I2C1_SR1 & (flag | I2C_AF))) {
    }
    return !(I2C1_SR1 & I2C_AF);
}

static bool begin(uint32_t address_byte, uint32_t control)
{
    I2C1_SR1 = 0;
    I2C1_CR1 = I2C_PE | I2C_START | control;
    wait_for(I2C_SB);
    I2C1_DR = address_byte;
    if (!wait_for(I2C_ADDR)) {
        return false;
    }
    (void)I2C1_SR2;
    return true;
}

static void wait_for_stop(void)
{
    while (I2C1_CR1 & I2C_STOP) {
    }
}

bool i2c_write(uint8_t address, const uint8_t *bytes, size_t size)
{
    bool is_acknowledged = begin((uint32_t)address << 1, 0);

    for (size_t i = 0; is_acknowledged && i < size; i++) {
        I2C1_DR = bytes[i];
        is_acknowledged = wait_for(I2C_BTF);
    }
    I2C1_CR1 = I2C_PE | I2C_STOP;
    wait_for_stop();
    return is_acknowledged;
}

/* The stop must be asked for while the last byte comes in, so no interrupt may take as long. */
bool i2c_read(uint8_t address, uint8_t *bytes, size_t size)
{
    const bool is_acknowledged = begin((uint32_t)address << 1 | 1, size > 1 ? I2C_ACK : 0);

    if (!is_acknowledged) {
        I2C1_CR1 = I2C_PE | I2C_STOP;
    }
    for (size_t i = 0; is_acknowledged && i < size; i++) {
        if (i + 1 == size) {
            I2C1_CR1 = I2C_PE | I2C_STOP;
        }
        wait_for(I2C_RXNE);
        bytes[i] = (uint8_t)I2C1_DR;
    }
    wait_for_stop();
    return is_acknowledged;
}
