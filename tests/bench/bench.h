/* docs/internals/benchmarks.md has the method. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "sram_model/bank.h"

#define COLDCELL "'" BUILD_FOLDER "/coldcell'"

enum { ROUNDS = 7 };

double seconds_now(void);
/* Sorts them. */
double median(double values[ROUNDS]);

typedef enum { AT_LEAST, AT_MOST, NO_GOAL } Goal;
void report(const char *what, double value, Goal goal, double limit, const char *detail);

typedef struct {
    double seconds; /* of CPU time, with that of its workers */
    uint64_t instructions;
} Measure;

/* Unless it holds, says that the command has failed, and exits. */
void require(bool holds, const char *command);
double cpu_seconds(const struct rusage *used);
/* The CPU time of those that have been waited for. */
double seconds_of_children(void);
/* Each exits if the program fails. */
char *output_of_command(const char *command);
Measure measure_command(const char *command);
Measure measure_coldcell(const char *guest, const char *flags);
Measure measure_nrf52840dk(const char *guest, const char *flags);
/* Without its start-up. */
Measure measure_guest_alone(const char *guest, const char *flags);
Measure measure_stock_qemu(const char *guest, const char *flags);
/* Without its start-up. */
double time_stock_guest_alone(const char *guest, const char *flags);
/* Memory once so many lines have been printed, in the one run. */
void measure_memory(const char *guest, uint64_t early_lines, uint64_t late_lines, double mib[2]);

SramBank *bench_chip(uint64_t chip);
/* With its first power-up. */
double time_new_chip(void);

void bench_analysis(void);
void bench_audit(void);
void bench_boards(void);
void bench_boots(void);
void bench_computing(void);
void bench_conditions(void);
void bench_cryptocell(void);
void bench_everyday(void);
void bench_faults(void);
void bench_growth(void);
void bench_hifive1b(void);
void bench_instrumentation(void);
void bench_lab(void);
void bench_memory(void);
void bench_nrf52840dk(void);
void bench_or1200(void);
void bench_parts(void);
void bench_python(void);
void bench_radio(void);
void bench_renode(void);
void bench_sampler(void);
void bench_scale(void);
void bench_secure_element(void);
void bench_usb(void);
void bench_waiting(void);

#endif
