/* Every register belongs to a domain, and every cause of reset names the domains that it clears.
 * SRAM is in none: it answers only to its rail. */
#ifndef HW_RESET_H
#define HW_RESET_H

#include <stdint.h>

typedef enum {
    DOMAIN_CORE = 1 << 0,     /* the CPU and most peripherals */
    DOMAIN_RETAINED = 1 << 1, /* stays up in standby: reset flags, wake-up logic */
    DOMAIN_BACKUP = 1 << 2,   /* outlasts a shallow dip of the supply: the real-time clock */
    DOMAIN_PARTS = 1 << 3,    /* the other chips on the board, which no reset pin reaches */
    DOMAIN_ALL = 15,          /* what is in none of them is non-volatile */
} ResetDomain;

typedef enum {
    RESET_POWER_ON,
    RESET_BROWN_OUT,
    RESET_PIN,
    RESET_SOFTWARE,
    RESET_WATCHDOG,
    RESET_WINDOW_WATCHDOG,
    RESET_LOW_POWER, /* a sleep mode that the chip's settings forbid */
    RESET_LOCK_UP,
    RESET_WAKE,
    RESET_LOCAL, /* no boot follows and no flag is set: a domain lost power, or a reset line */
    RESET_CAUSES,
} ResetCause;

typedef struct {
    ResetCause cause;
    uint32_t domains;
} Reset;

#endif
