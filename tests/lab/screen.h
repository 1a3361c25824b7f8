/* The real window on an X server of the test's own, with real events and its pixels. */
#ifndef TESTS_LAB_SCREEN_H
#define TESTS_LAB_SCREEN_H

#include "emulator/lab/canvas.h"
#include "tests/support/server.h"

enum { SCREEN_WIDTH = 1440, SCREEN_HEIGHT = 900 };

/* Starts both, and waits for the first frame. `run_status` waits for the lab to end. */
void open_lab(const char *arguments);
/* Words for xdotool, as in "key t t" or "mousemove 5 5 click 1". */
void act(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Types a step after ':', and enters it. */
void type_step(const char *step);
const char *window_title(void);

uint32_t pixel_at(int32_t x, int32_t y);
uint32_t count_colour(Box box, uint32_t colour);

/* Looks again and again, until the condition holds. */
#define await(condition)                                                                           \
    for (uint32_t tries = 0; !(condition); tries++) {                                              \
        wait_before_retry(tries, #condition);                                                      \
    }
#define await_title(part) await(strstr(window_title(), part))
void wait_before_retry(uint32_t tries, const char *condition);

#endif
