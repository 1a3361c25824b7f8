#include "guest/or1200/bench/bench.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

uint32_t next_random(void)
{
    static uint32_t state = 2463534242;

    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

/* It prints by l.nop, so that no waiting for the UART is counted. */
int main(void)
{
    uint32_t checksum = 0;

    for (int32_t round = 0; round < ROUNDS; round++) {
        checksum = checksum * 31 + workload();
    }
    board_report(checksum);
    board_exit(0);
}
