/* What the sensors share: a file of registers behind a pointer, and samples at a set rate. */
#ifndef MACHINES_PARTS_SENSOR_CHIP_H
#define MACHINES_PARTS_SENSOR_CHIP_H

#include "machines/parts/parts.h"
#include "machines/parts/serial_part.h"

/* What it senses comes in as a Sensor's axes, and it reads the board's temperature. */
enum { SENSOR_OUT_READY };
enum { SENSOR_IN_VALUE = PART_IN_PIN + 1, SENSOR_INPUTS = SENSOR_IN_VALUE + SENSOR_MAX_AXES };
extern const PartPin sensor_ready_pin[];

/* For a PartType. It starts out sensing those values, one for each axis. */
#define SENSES(name, quantity, ...)                                                                \
    .sensors = (const Sensor[])                                                                    \
    {                                                                                              \
        {name, quantity, 0, SENSOR_IN_VALUE, {__VA_ARGS__}},                                       \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

enum { SENSOR_REGISTERS = 64 };

typedef struct {
    Transfer transfer;
    uint8_t registers[SENSOR_REGISTERS];
    uint8_t pointer;
    bool advances;
    bool has_been_addressed;
    bool is_unread, is_stale; /* of its latest sample */
    VTime period, started_at;
} SensorChip;

typedef struct {
    uint8_t initial[SENSOR_REGISTERS];
    uint64_t writable, unmodelled; /* a bit for each register */
    bool always_advances;          /* else only if the pointer's top bit is set */
    uint8_t wraps_after, wraps_to; /* both 0: it does not */
    uint8_t status, status_bits;   /* show that a sample is unread */
    uint8_t last_output;           /* reading this reads the sample */
    /* The time between samples, as the registers stand; 0 if it takes none. */
    VTime (*period)(const uint8_t *registers);
    void (*sample)(Device *dev, uint8_t *registers);
    /* These two may be NULL. */
    bool (*shows_ready)(const uint8_t *registers);
    void (*written)(Device *dev, uint8_t *registers);
} SensorModel;

#define REGISTERS_FROM(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

void sensor_reset(Device *dev, Reset reset);
uint8_t sensor_exchange(Device *dev, uint32_t frame);
void sensor_timer(Device *dev, uint32_t timer);
void sensor_environment(Device *dev);
void sensor_input(Device *dev, uint32_t line, uint64_t value);

/* An axis, in the unit of its quantity. */
double sensor_value(const Device *dev, uint32_t axis);
/* Likewise, of any input. A temperature is the board's, until a step sets it. */
double sensed_value(const Device *dev, uint32_t input);
double sensed_celsius(const Device *dev, uint32_t input);
/* Rounded, and held to what fits in so many bits with a sign. */
int32_t sensor_counts(double value, uint32_t bits);
void sensor_put(uint8_t *registers, int32_t counts, uint32_t size, bool is_big_endian);

/* For the DeviceType of a part whose model is a SensorModel. */
#define SENSOR_DEVICE                                                                              \
    .state_size = sizeof(SensorChip), .inputs = SENSOR_INPUTS, .outputs = 1, .timers = 1,          \
    .domains = DOMAIN_PARTS, .reset = sensor_reset, .timer = sensor_timer, .input = sensor_input,  \
    .environment = sensor_environment, .exchange = sensor_exchange

#endif
