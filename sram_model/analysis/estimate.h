/* Figures with their uncertainty. What the data cannot give is NAN. */
#ifndef SRAM_ANALYSIS_ESTIMATE_H
#define SRAM_ANALYSIS_ESTIMATE_H

#include <stddef.h>
#include <stdint.h>

/* With its two-sided 95 % confidence interval. */
typedef struct {
    double value, low, high;
} Estimate;

/* A running mean and variance. */
typedef struct {
    uint64_t count;
    double mean, squares;
} Moments;

/* Skips NAN. */
void moments_add(Moments *moments, double value);
double moments_mean(const Moments *moments);
/* 0 for fewer than two values. */
double moments_variance(const Moments *moments);

/* One source of error: the variance that it adds, as estimated from so many values. */
typedef struct {
    double variance;
    uint64_t count;
} Uncertainty;

Uncertainty uncertainty_of_mean(const Moments *moments);

/* Student's interval for a share between 0 and 1, with Welch's rule for the two sources. */
Estimate estimate_share(double value, Uncertainty first, Uncertainty second);

/* Whiskers reach the last values within 1.5 times the box's height of it. */
typedef struct {
    double low, first_quartile, median, third_quartile, high;
} Box;

/* Sorts the values. */
Box box_of(double *values, size_t count);

#endif
