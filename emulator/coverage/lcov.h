/* Coverage as a tracefile for lcov and genhtml. */
#ifndef COVERAGE_LCOV_H
#define COVERAGE_LCOV_H

#include <stdio.h>

#include "emulator/hw/machine.h"
#include "emulator/util/message.h"

typedef struct Lcov Lcov;

Lcov *lcov_new(void);
void lcov_free(Lcov *lcov);

/* Adds up what coverage_put has put. */
void lcov_add(Lcov *lcov, const Machine *machine, Reader *counts);
/* False if there is no source line to tell of. */
bool lcov_write(const Lcov *lcov, FILE *out);

#endif
