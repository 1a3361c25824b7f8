/* What the chip can tell of its conditions, and do for its own protection. */
#include "guest/m3/m3.h"

/* The datasheet's typical figures. A real sensor's offset is tens of kelvin: calibrate it. */
enum { REFERENCE_MV = 1200, SENSOR_AT_25C_MV = 1430, SENSOR_TENTHS_OF_MV_PER_KELVIN = -43 };
enum {
    TEMPERATURE_CHANNEL = 16,
    REFERENCE_CHANNEL = 17,
    SLOWEST_SAMPLING = 0xfc0000,
    FULL_SCALE = 4096
};

enum {
    REGULATOR = 0x4a,
    SCL_PIN = 6,
    SDA_PIN = 7,
    BUS_MHZ = 8,
    CCR_FOR_100_KHZ = 40,
    HAS_DIPPED = 1
};
enum { WRP0 = 4, WRP1 };

static uint32_t convert(uint32_t channel)
{
    ADC1_SQR3 = channel;
    ADC1_CR2 = ADC_ON | ADC_INTERNAL_CHANNELS;
    while (!(ADC1_SR & ADC_EOC)) {
    }
    return ADC1_DR;
}

BoardEnvironment board_environment(void)
{
    uint32_t supply_mv = 0;
    int32_t sensor_mv = 0;

    RCC_APB2ENR |= APB2_ADC1;
    ADC1_SMPR1 = SLOWEST_SAMPLING;
    ADC1_CR2 = ADC_ON | ADC_INTERNAL_CHANNELS;
    ADC1_CR2 |= ADC_CALIBRATE;
    while (ADC1_CR2 & ADC_CALIBRATE) {
    }
    supply_mv = REFERENCE_MV * FULL_SCALE / (convert(REFERENCE_CHANNEL) | 1);
    sensor_mv = (int32_t)(convert(TEMPERATURE_CHANNEL) * supply_mv / FULL_SCALE);
    ADC1_CR2 = 0;
    return (BoardEnvironment){
        25 + (sensor_mv - SENSOR_AT_25C_MV) * 10 / SENSOR_TENTHS_OF_MV_PER_KELVIN, supply_mv};
}

static uint32_t i2c_wait_for(uint32_t flags)
{
    while (!(I2C1_SR1 & flags)) {
    }
    return I2C1_SR1;
}

/* A board with no regulator does not answer, and cannot be dipped. */
bool board_take_dip_flag(void)
{
    bool is_there = false;
    bool has_dipped = false;

    RCC_APB1ENR |= APB1_I2C1;
    pin_set_up(PORT_B, SCL_PIN, PIN_ALTERNATE_OPEN_DRAIN, true);
    pin_set_up(PORT_B, SDA_PIN, PIN_ALTERNATE_OPEN_DRAIN, true);
    I2C1_CR2 = BUS_MHZ;
    I2C1_CCR = CCR_FOR_100_KHZ;
    I2C1_CR1 = I2C_PE;
    I2C1_CR1 = I2C_PE | I2C_START;
    i2c_wait_for(I2C_SB);
    I2C1_DR = REGULATOR << 1 | 1;
    is_there = i2c_wait_for(I2C_ADDR | I2C_AF) & I2C_ADDR;
    (void)I2C1_SR2;
    I2C1_CR1 = I2C_PE | I2C_STOP;
    has_dipped = is_there && i2c_wait_for(I2C_RXNE) && I2C1_DR & HAS_DIPPED;
    while (I2C1_CR1 & I2C_STOP) {
    }
    I2C1_CR1 = 0;
    return has_dipped;
}

static void flash_wait(void)
{
    while (FLASH_SR & FLASH_BUSY) {
    }
}

/* Erased options protect against read-out already. The two bytes cover the first 64 KiB. */
void board_protect_flash(void)
{
    FLASH_KEYR = FLASH_KEY_1;
    FLASH_KEYR = FLASH_KEY_2;
    FLASH_OPTKEYR = FLASH_KEY_1;
    FLASH_OPTKEYR = FLASH_KEY_2;
    FLASH_CR = FLASH_OPTWRE | FLASH_OPTER;
    FLASH_CR = FLASH_OPTWRE | FLASH_OPTER | FLASH_START;
    flash_wait();
    FLASH_CR = FLASH_OPTWRE | FLASH_OPTPG;
    for (uint32_t index = WRP0; index <= WRP1; index++) {
        OPTION(index) = 0;
        flash_wait();
    }
    FLASH_CR = FLASH_LOCK;
}
