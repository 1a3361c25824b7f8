/* Built without optimisation, so that its paths are known. A comment says how often its line runs.
 */
#include "tests/guests/common.h"

static volatile uint32_t sink;

static void on_odd(void)
{
    sink += 1; /* 5 times */
}

static void on_a_multiple_of_four(void)
{
    sink += 4; /* 3 times */
}

static void never(void)
{
    sink = 0; /* 0 times */
}

static void sort_out(uint32_t number)
{
    if (number % 2) {             /* 10 times */
        on_odd();                 /* 5 times */
    } else if (number % 4 == 0) { /* 5 times */
        on_a_multiple_of_four();  /* 3 times */
    } else if (number > 100) {    /* 2 times */
        never();                  /* 0 times */
    }
}

int main(void)
{
    for (uint32_t number = 0; number < 10; number++) { /* 11 times */
        sort_out(number);                              /* 10 times */
    }
    semihost(SYS_EXIT, (const void *)APPLICATION_EXIT); /* 1 times */
    return 0;                                           /* 0 times */
}
