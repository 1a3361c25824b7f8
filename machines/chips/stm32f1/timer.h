/* What the parts of a timer share (RM0008 sections 14, 15 and 17). */
#ifndef MACHINES_CHIPS_STM32F1_TIMER_H
#define MACHINES_CHIPS_STM32F1_TIMER_H

#include "machines/chips/stm32f1/stm32f1.h"

// clang-format off
typedef enum {
    CR1, CR2, SMCR, DIER, SR, EGR, CCMR1, CCMR2, CCER, CNT, PSC, ARR, RCR, CCR1,
    BDTR = CCR1 + 4, DCR, DMAR, TIMER_REGISTERS,
} TimerRegister;
// clang-format on

enum { CR1_CEN = BIT(0), CR1_UDIS = BIT(1), CR1_URS = BIT(2), CR1_OPM = BIT(3), CR1_DOWN = BIT(4) };
enum { CR1_FLAGS_GOING_DOWN = BIT(5), CR1_FLAGS_GOING_UP = BIT(6), CR1_CENTRED = 0x60 };
enum { CR1_ARPE = BIT(7), SMCR_ECE = BIT(14), BDTR_AOE = BIT(14), BDTR_MOE = BIT(15) };
enum { CHANNELS = 4, COUNTER_MASK = 0xffff };

/* CR2.MMS */
enum { TRGO_RESET, TRGO_ENABLE, TRGO_UPDATE, TRGO_CC1, TRGO_REFERENCE };
/* SMCR.SMS; 1 to 3 are the encoder's. */
enum { SLAVE_OFF, SLAVE_RESET = 4, SLAVE_GATED, SLAVE_TRIGGER, SLAVE_CLOCKED };

typedef struct {
    uint32_t words[TIMER_REGISTERS]; /* CNT as of `counted_at` */
    /* What PSC, ARR and CCRx take effect through. */
    uint32_t prescaler, top, compare[CHANNELS];
    uint32_t prescaled, repeats_left;
    VTime counted_at;
    VTime period; /* of its own clock; 0 while it does not count by that */

    uint32_t references; /* OCxREF, a bit each */
    uint32_t matched;    /* channels that have, at this count */
    uint32_t pads;
    uint32_t drives, lost_outputs; /* as TIMER_OUT_PADS; those that the log has named */
    bool trigger;
    VTime trigger_rose_at;
    uint32_t edges_seen[CHANNELS], external_edges_seen;
    uint32_t burst_done;
    TimerEvent burst_cause;
    bool is_busy; /* its outputs can lead back to its inputs */
} Stm32Timer;

static inline uint32_t master_mode(const Stm32Timer *tim)
{
    return tim->words[CR2] >> 4 & 7;
}

static inline uint32_t slave_mode(const Stm32Timer *tim)
{
    return tim->words[SMCR] & 7;
}

/* A channel's byte of CCMRx. */
static inline uint32_t channel_mode(const Stm32Timer *tim, uint32_t channel)
{
    return tim->words[CCMR1 + channel / 2] >> channel % 2 * 8 & 0xff;
}

static inline bool channel_captures(const Stm32Timer *tim, uint32_t channel)
{
    return channel_mode(tim, channel) & 3;
}

/* timer_count.c */
void timer_raise(Device *dev, TimerEvent event);
void timer_catch_up(Device *dev);
/* One cycle of an outside clock. */
void timer_clock_once(Device *dev);
void timer_restart(Device *dev);
/* When a flag or an output may next change, and when CNT will. */
VTime timer_next_event(const Stm32Timer *tim);
VTime timer_next_count(const Stm32Timer *tim);

/* timer_channels.c */
void timer_match(Device *dev, uint32_t channel);
void timer_capture(Device *dev, uint32_t channel);
void timer_follow_inputs(Device *dev);
void timer_drive_outputs(Device *dev);

#endif
