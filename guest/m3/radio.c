/* The AT86RF231, which filters, acknowledges and retries by itself. */
#include "guest/radio.h"
#include "guest/m3/m3.h"

#define AFIO_EXTICR2 REGISTER(0x4001000c)
#define GPIOC_IDR REGISTER(0x40011008)
#define TIM2(offset) REGISTER(0x40000000 + (offset))
#define NVIC_ICPR REGISTER(0xe000e280)
enum { TIM_CR1 = 0x00, TIM_DIER = 0x0c, TIM_SR = 0x10, TIM_EGR = 0x14, TIM_PSC = 0x28 };
enum { TIM_ARR = 0x2c, TIM_RUNS_ONCE = 0x9, APB1_TIM2 = BIT(0) };
enum { EXTI4_INTERRUPT = 10, TIM2_INTERRUPT = 28, SCR_SEVONPEND = BIT(4), CLOCK_KHZ = 8000 };

enum { SLP_TR_PIN = 2, SELECT_PIN = 4, CLOCK_PIN = 5, OUT_PIN = 7, RESET_PIN = 1, IRQ_PIN = 4 };
enum { TRX_STATUS = 0x01, TRX_STATE, PHY_CC_CCA = 0x08, TRX_CTRL_2 = 0x0c, IRQ_MASK = 0x0e };
enum { IRQ_STATUS = 0x0f, SHORT_ADDR_0 = 0x20, PAN_ID_0 = 0x22 };
enum { TX_START = 0x02, TRX_OFF = 0x08, PLL_ON, RX_AACK_ON = 0x16, TX_ARET_ON = 0x19 };
enum { READ_FRAME = 0x20, WRITE_FRAME = 0x60, READ_REGISTER = 0x80, WRITE_REGISTER = 0xc0 };
enum { TRX_END = BIT(3), RX_SAFE_MODE = 0x80, CCA_BY_ENERGY = 0x20, STATE_MASK = 0x1f };

static uint16_t own_address;

static uint8_t begin(uint32_t command, uint32_t byte)
{
    pin_set(PORT_A, SELECT_PIN, false);
    spi_exchange(SPI1, (uint8_t)command);
    return spi_exchange(SPI1, (uint8_t)byte);
}

static uint8_t transfer(uint32_t command, uint32_t byte)
{
    const uint8_t answer = begin(command, byte);

    pin_set(PORT_A, SELECT_PIN, true);
    return answer;
}

static void enter(uint32_t state)
{
    transfer(WRITE_REGISTER | TRX_STATE, state);
    while ((transfer(READ_REGISTER | TRX_STATUS, 0) & STATE_MASK) != state) {
    }
}

static bool is_interrupting(void)
{
    return GPIOC_IDR & BIT(IRQ_PIN);
}

void radio_start(uint16_t address)
{
    own_address = address;
    RCC_APB2ENR |= APB2_SPI1 | APB2_AFIO;
    RCC_APB1ENR |= APB1_TIM2;
    pin_set_up(PORT_A, SELECT_PIN, PIN_OUTPUT, true);
    pin_set_up(PORT_A, SLP_TR_PIN, PIN_OUTPUT, false);
    pin_set_up(PORT_A, CLOCK_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_A, OUT_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_C, RESET_PIN, PIN_OUTPUT, false);
    pin_set(PORT_C, RESET_PIN, true);
    SPI_CR1(SPI1) = SPI_FASTEST_MASTER;
    enter(TRX_OFF);
    for (uint32_t i = 0; i < 2; i++) {
        transfer(WRITE_REGISTER | (SHORT_ADDR_0 + i), (uint32_t)address >> 8 * i);
        transfer(WRITE_REGISTER | (PAN_ID_0 + i), (uint32_t)RADIO_PAN >> 8 * i);
    }
    transfer(WRITE_REGISTER | PHY_CC_CCA, CCA_BY_ENERGY | RADIO_CHANNEL);
    transfer(WRITE_REGISTER | TRX_CTRL_2, RX_SAFE_MODE);
    transfer(WRITE_REGISTER | IRQ_MASK, TRX_END);
    enter(RX_AACK_ON);
    SCB_SCR |= SCR_SEVONPEND;
    AFIO_EXTICR2 = PORT_C;
    EXTI_RTSR |= BIT(IRQ_PIN);
    EXTI_IMR |= BIT(IRQ_PIN);
}

/* Unless the radio or the timer has spoken since the latest call. */
static void doze(void)
{
    __asm__ volatile("wfe");
    EXTI_PR = BIT(IRQ_PIN);
    NVIC_ICPR = BIT(EXTI4_INTERRUPT);
}

bool radio_send(RadioFrame *frame, uint16_t to, uint32_t size)
{
    bool has_arrived = false;

    radio_address_frame(frame, own_address, to, size);
    enter(PLL_ON);
    enter(TX_ARET_ON);
    transfer(READ_REGISTER | IRQ_STATUS, 0);
    begin(WRITE_FRAME, frame->length);
    for (uint32_t i = 1; i <= RADIO_HEADER + size; i++) {
        spi_exchange(SPI1, ((const uint8_t *)frame)[i]);
    }
    pin_set(PORT_A, SELECT_PIN, true);
    transfer(WRITE_REGISTER | TRX_STATE, TX_START);
    while (!is_interrupting()) {
        doze();
    }
    transfer(READ_REGISTER | IRQ_STATUS, 0);
    has_arrived = transfer(READ_REGISTER | TRX_STATE, 0) >> 5 <= 1;
    enter(PLL_ON);
    enter(RX_AACK_ON);
    return has_arrived;
}

bool radio_poll(RadioFrame *frame)
{
    if (!is_interrupting()) {
        return false;
    }
    transfer(READ_REGISTER | IRQ_STATUS, 0);
    frame->length = begin(READ_FRAME, 0) & 0x7f;
    for (uint32_t i = 1; i <= frame->length; i++) {
        ((uint8_t *)frame)[i] = spi_exchange(SPI1, 0);
    }
    pin_set(PORT_A, SELECT_PIN, true);
    return radio_is_data(frame);
}

void radio_set_alarm(uint32_t milliseconds)
{
    TIM2(TIM_PSC) = CLOCK_KHZ - 1;
    TIM2(TIM_ARR) = milliseconds;
    TIM2(TIM_EGR) = 1;
    TIM2(TIM_SR) = 0;
    NVIC_ICPR = BIT(TIM2_INTERRUPT);
    TIM2(TIM_DIER) = 1;
    TIM2(TIM_CR1) = TIM_RUNS_ONCE;
}

bool radio_sleep(void)
{
    while (!is_interrupting() && !(TIM2(TIM_SR) & 1)) {
        doze();
    }
    return !(TIM2(TIM_SR) & 1);
}
