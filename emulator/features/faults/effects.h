/* What each kind of fault does to a board. */
#ifndef FEATURES_FAULTS_EFFECTS_H
#define FEATURES_FAULTS_EFFECTS_H

#include "emulator/cpu/instruction_set.h"
#include "emulator/features/faults/rules.h"

/* One fault, with every choice made. */
typedef struct {
    const FaultRule *rule;
    const FaultTarget *target;
    uint32_t mask;
    uint64_t cut;   /* which of a write's */
    uint64_t after; /* the fault before it */
    uint64_t frame; /* a part's first bad one; 0 is the next */
} Fault;

/* What goes on after a fault has struck. */
typedef struct {
    Session *session;
    uint64_t dice, rolls;
    const Fault *stuck[MOST_FAULTS_IN_A_RUN];
    uint32_t stuck_bits[MOST_FAULTS_IN_A_RUN]; /* what each holds its mask at */
    uint32_t stuck_count;
    const FaultRule *glitch;
    uint64_t glitched_left;
    Instruction original; /* of one that is corrupt for now; size 0 if none is */
    uint64_t corrupt_at;
} Effects;

/* Any fault but of the supply. Those of code and data need a CPU that is about to execute. */
void effects_strike(Effects *effects, const Fault *fault);

/* If so, the CPU must stop after each instruction, and effects_before_instruction come first. */
bool effects_need_steps(const Effects *effects);
void effects_before_instruction(Effects *effects);
/* Whenever the CPU has stopped. */
void effects_keep_up(Effects *effects);

/* Takes the supply away and brings it back. False if the trial has failed. */
bool effects_cut_power(Session *session, const FaultRule *rule);

/* How far into a write of that length a power fault comes. */
VTime fault_delay(const Fault *fault, VTime length);

#endif
