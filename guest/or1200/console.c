#include "guest/or1200/or1200.h"

enum { BAUD = 115200, LCR_DIVISOR = 0x80, LCR_8N1 = 0x03, FCR_FIFOS = 0x01, IER_RECEIVED = 0x01 };

void console_start(void)
{
    console_flush();
    UART(UART_LCR) = LCR_DIVISOR;
    UART(UART_DATA) = CPU_HZ / 16 / BAUD;
    UART(UART_IER) = 0;
    UART(UART_LCR) = LCR_8N1;
    UART(UART_FCR) = FCR_FIFOS;
}

void console_put(char character)
{
    while (!(UART(UART_LSR) & LSR_EMPTY)) {
    }
    UART(UART_DATA) = (uint8_t)character;
}

char console_get(void)
{
    UART(UART_IER) = IER_RECEIVED;
    spr_write(SPR_PICMR, 1 << UART_IRQ);
    while (!(UART(UART_LSR) & LSR_RECEIVED)) {
        doze();
    }
    UART(UART_IER) = 0;
    return (char)UART(UART_DATA);
}

void console_flush(void)
{
    while (!(UART(UART_LSR) & LSR_IDLE)) {
    }
}
