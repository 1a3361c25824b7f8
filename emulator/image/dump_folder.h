/* The readouts of several devices, a folder each, all of the same part of SRAM. */
#ifndef IMAGE_DUMP_FOLDER_H
#define IMAGE_DUMP_FOLDER_H

#include "emulator/image/dump.h"

typedef struct DumpSeries {
    uint32_t from, size; /* the part of each dump that is wanted; size 0 is up to its end */
    uint32_t most_size;
    void (*take)(struct DumpSeries *series, const uint8_t *bytes);
    void (*on_skip)(struct DumpSeries *series, const char *path, const char *why);

    /* Known from the first readout on. */
    uint32_t taken_size;
    char *first_path;
    uint64_t stride; /* these two as in a Dump */
    uint32_t sampled;
    /* From the first dump that has an address. */
    char *addressed_path;
    uint64_t address;
} DumpSeries;

void dump_series_clear(DumpSeries *series);

/* Calls `take` with each readout of a folder, in the order of the files' names, or of one file. A
 * folder with none is an error; a file that is no dump gives a count of 0. */
bool dump_series_read(DumpSeries *series, const char *path, uint32_t *count, GError **error);

#endif
