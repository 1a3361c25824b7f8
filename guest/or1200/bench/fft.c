/* A Fourier transform of 1,024 points, in software floating point. */
#include "guest/or1200/bench/bench.h"

enum { LOG_POINTS = 10, POINTS = 1 << LOG_POINTS };

typedef struct {
    float real, imaginary;
} Complex;

static Complex points[POINTS];

static Complex times(Complex a, Complex b)
{
    return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                     a.real * b.imaginary + a.imaginary * b.real};
}

/* From the largest butterflies down, which leaves the result in bit-reversed order. */
static void transform(void)
{
    Complex step = {0.99998118F, -0.00613588F}; /* a 1,024th of a turn */

    for (uint32_t half = POINTS / 2; half > 0; half /= 2, step = times(step, step)) {
        for (uint32_t start = 0; start < POINTS; start += 2 * half) {
            Complex turn = {1, 0};

            for (uint32_t i = start; i < start + half; i++, turn = times(turn, step)) {
                const Complex a = points[i];
                const Complex b = points[i + half];

                points[i] = (Complex){a.real + b.real, a.imaginary + b.imaginary};
                points[i + half] =
                    times((Complex){a.real - b.real, a.imaginary - b.imaginary}, turn);
            }
        }
    }
}

uint32_t workload(void)
{
    uint32_t checksum = 0;

    for (uint32_t i = 0; i < POINTS; i++) {
        points[i] = (Complex){(float)(next_random() % 1000), 0};
    }
    transform();
    for (uint32_t i = 0; i < POINTS; i++) {
        checksum = checksum * 31 + (uint32_t)(int32_t)points[i].real;
    }
    return checksum;
}
