/* Sorts 5,000 points by their distance from the origin, through a comparison function. */
#include "guest/or1200/bench/bench.h"

enum { POINTS = 5000 };

typedef struct {
    int32_t x, y, z;
} Point;

static Point points[POINTS];

__attribute__((noinline)) static bool is_nearer(const Point *a, const Point *b)
{
    return a->x * a->x + a->y * a->y + a->z * a->z < b->x * b->x + b->y * b->y + b->z * b->z;
}

static void swap(Point *a, Point *b)
{
    const Point kept = *a;

    *a = *b;
    *b = kept;
}

static void sort(Point *first, uint32_t count) // NOLINT(misc-no-recursion)
{
    uint32_t nearer = 0;

    if (count < 2) {
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        if (is_nearer(&first[i], first)) {
            swap(&first[++nearer], &first[i]);
        }
    }
    swap(first, &first[nearer]);
    sort(first, nearer);
    sort(first + nearer + 1, count - nearer - 1);
}

uint32_t workload(void)
{
    uint32_t checksum = 0;

    for (uint32_t i = 0; i < POINTS; i++) {
        points[i].x = (int32_t)(next_random() % 10000);
        points[i].y = (int32_t)(next_random() % 10000);
        points[i].z = (int32_t)(next_random() % 10000);
    }
    sort(points, POINTS);
    for (uint32_t i = 0; i < POINTS; i++) {
        checksum = checksum * 31 + (uint32_t)points[i].x;
    }
    return checksum;
}
