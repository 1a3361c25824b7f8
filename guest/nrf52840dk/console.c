/* UART0 at 1,000,000 baud. It has no EasyDMA, so a confined program may be left to drive it. */
#include "guest/nrf52840dk/nrf52840dk.h"

enum { TX_PIN = 6, RX_PIN = 8, AS_UART = 4, MEGABAUD = 0x10000000 };

void console_start(void)
{
    P0_OUTSET = BIT(TX_PIN);
    P0_PIN_CNF(TX_PIN) = PIN_OUTPUT;
    UART(UART_PSEL_TXD) = TX_PIN;
    UART(UART_PSEL_RXD) = RX_PIN;
    UART(UART_BAUDRATE) = MEGABAUD;
    UART(UART_ENABLE) = AS_UART;
    UART(UART_STARTTX) = 1;
    UART(UART_STARTRX) = 1;
}

void console_put(char character)
{
    UART(UART_TXDRDY) = 0;
    UART(UART_TXD) = (uint8_t)character;
    while (!UART(UART_TXDRDY)) {
    }
}

char console_get(void)
{
    while (!UART(UART_RXDRDY)) {
    }
    UART(UART_RXDRDY) = 0;
    return (char)UART(UART_RXD);
}

void console_flush(void) {}
