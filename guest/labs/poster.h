#ifndef GUEST_LABS_POSTER_H
#define GUEST_LABS_POSTER_H

/* What the poster does between resets, with the LEDs and buttons that its board has. */
_Noreturn void poster_idle(void);

#endif
