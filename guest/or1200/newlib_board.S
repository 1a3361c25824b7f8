/* What newlib's start-up code asks of a board. With no UART named, it prints by l.nop; a program
 * can define _or1k_board_uart_base as 0x90000000 to use the 16550. */
    .macro setting name, value
    .weak \name
\name:
    .long \value
    .endm

    .section .rodata
    .balign 4
    setting _or1k_board_mem_base, 0
    setting _or1k_board_mem_size, 0x200000
    setting _or1k_board_clk_freq, 100000000
    setting _or1k_board_uart_base, 0
    setting _or1k_board_uart_baud, 115200
    setting _or1k_board_uart_IRQ, 2

    .text
    .weak _or1k_board_exit
_or1k_board_exit:
    l.nop 0xc
1:  l.j 1b
    l.nop

    .weak _or1k_board_init
_or1k_board_init:
    l.jr r9
    l.nop
