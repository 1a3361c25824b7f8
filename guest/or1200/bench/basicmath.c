/* Roots of cubics, square roots and sines, in software double precision. */
#include "guest/or1200/bench/bench.h"

static double root_of_cubic(double b, double c, double d)
{
    double x = -32;

    for (uint32_t step = 0; step < 12; step++) {
        x -= (((x + b) * x + c) * x + d) / ((3 * x + 2 * b) * x + c);
    }
    return x;
}

static double sine(double degrees)
{
    const double radians = degrees * 3.141592653589793 / 180;
    double term = radians;
    double sum = 0;

    for (int32_t power = 1; power < 20; power += 2) {
        sum += term;
        term *= -radians * radians / ((power + 1) * (power + 2));
    }
    return sum;
}

static uint32_t square_root(uint32_t number)
{
    uint32_t root = 0;

    for (uint32_t bit = 1 << 15; bit; bit >>= 1) {
        root |= (root | bit) * (root | bit) <= number ? bit : 0;
    }
    return root;
}

uint32_t workload(void)
{
    uint32_t checksum = 0;

    for (uint32_t degrees = 0; degrees < 180; degrees++) {
        /* With so large a c, the cubic only rises. */
        const double root = root_of_cubic(next_random() % 8, 30 + next_random() % 8, degrees);

        checksum = checksum * 31 + (uint32_t)(int32_t)(1e6 * (root + sine(degrees))) +
                   square_root(next_random());
    }
    return checksum;
}
