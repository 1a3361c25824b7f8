/* What a logic analyser could see of a board: its supply, pins and serial buses. */
#ifndef HW_SIGNALS_H
#define HW_SIGNALS_H

#include "emulator/hw/board.h"

/* The supply's value is in millivolts, and any other's a PinLevel. */
enum { SIGNAL_SUPPLY = 0, SIGNALS_OF_A_DEVICE = 32 };
enum { MACHINE_MAX_SIGNALS = 1 + MACHINE_MAX_DEVICES * SIGNALS_OF_A_DEVICE };

/* "VDD", "PA11" or "SPI2_MOSI". */
char *machine_signal_name(const Machine *machine, uint32_t signal);

typedef struct {
    const PinPort *port;
    uint32_t number;
} Pin;

bool machine_find_pin(const Machine *machine, const char *name, Pin *pin, GError **error);
PinLevel board_pin_level(const Board *board, Pin pin);
/* `level` may be a voltage; PIN_FLOATING lets go. */
void board_drive_pin(Board *board, Pin pin, uint32_t level);

/* Tells the signal listener, if there is one. */
void board_report_signal(Board *board, uint32_t signal, VTime when, uint32_t value);

#endif
