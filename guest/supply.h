/* The voltage detector. A board without one need not define this. */
#ifndef GUEST_SUPPLY_H
#define GUEST_SUPPLY_H

/* Has an interrupt call `on_fall` as the supply drops, microseconds before the chip resets. */
void board_watch_supply(void (*on_fall)(void));

#endif
