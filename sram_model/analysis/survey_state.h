/* What the parts of a survey share. */
#ifndef SRAM_ANALYSIS_SURVEY_STATE_H
#define SRAM_ANALYSIS_SURVEY_STATE_H

#include "sram_model/analysis/survey.h"

typedef struct {
    Moments weight, distance, min_entropy;
} BlockSums;

struct Survey {
    Findings *findings;
    GArray *devices;
    BlockSums *block_sums;       /* over devices */
    uint16_t *overwritten_count; /* for each word, in how many devices */
    uint8_t *is_overwritten;     /* for each word, by the latest search */
    GArray *masks;               /* of LayoutCandidate */
    Tally *first_readouts;
    uint32_t next_device_point;
    uint16_t *pair_distances; /* for each block, of readouts that follow each other */
    uint32_t pairs;

    /* The current device. Its tally starts only with its second readout. */
    DeviceFindings device;
    Tally *tally;
    uint8_t *previous;
    uint8_t *is_trivial;
    Moments readout_weights, step_distances;
    uint32_t next_readout_point;
};

/* Each cell's share of ones, out of 255, for as many as a map shows. */
uint8_t *survey_map(const Survey *survey, Tally *tally);

/* Adds `tally`'s min-entropy to `curve`, unless it is there. */
void survey_add_point(GArray *curve, Tally *tally);

/* In survey_device.c: the figures of the current device. */
void survey_measure_device(Survey *survey);
/* In survey_fleet.c: all that compares devices. */
void survey_compare_devices(Survey *survey);
/* In survey_warnings.c. */
void survey_warn(Findings *findings);

#endif
