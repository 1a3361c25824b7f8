/* An attacker between an I2C master and its parts. It records the master's side of the bus.
 *
 * A request is one write to a part. Its answer is what the master next reads from that part, in
 * any number of transfers, up to the write that follows them. */
#ifndef HW_I2C_TAP_H
#define HW_I2C_TAP_H

#include "emulator/hw/i2c_bus.h"

enum {
    I2C_TAP_PATTERN_BYTES = 32,
    I2C_TAP_CHANGED_BYTES = 256,
    I2C_TAP_RULES = 8,
    I2C_TAP_FRAMES = 8192,
};

/* The requests to one part that start in a certain way. */
typedef struct {
    uint8_t address;
    uint8_t size;
    uint8_t bytes[I2C_TAP_PATTERN_BYTES], mask[I2C_TAP_PATTERN_BYTES];
} I2cPattern;

typedef enum {
    I2C_CHANGE_REQUEST,
    I2C_CHANGE_ANSWER,
    I2C_DROP_REQUEST, /* the master sees it acknowledged */
    I2C_CUT_OFF,      /* the part does not see its address */
} I2cAction;

#define I2C_EVERY_TIME UINT32_MAX

typedef struct {
    I2cPattern pattern;
    I2cAction action;
    uint32_t times;
    uint32_t at, size;
    uint8_t bytes[I2C_TAP_CHANGED_BYTES];
    uint32_t line; /* of the step that added it */

    bool is_acting, has_acted;
    uint32_t position;
} I2cRule;

struct I2cTap {
    I2cRule rules[I2C_TAP_RULES];
    uint32_t rule_count;
    uint32_t unused_line; /* of a rule that was removed before it had acted, or 0 */

    /* The transfer in progress. A request is held back until every pattern can be judged. */
    uint8_t address_byte;
    bool is_acknowledged, is_undecided;
    uint8_t held[I2C_TAP_PATTERN_BYTES];
    uint32_t held_count;

    /* Transfers whose address was acknowledged, with their bytes. When it is full, the older half
     * goes. */
    uint16_t frames[I2C_TAP_FRAMES];
    uint32_t frame_count, first_unclaimed;
    bool has_lost_frames;
};

uint8_t i2c_tap_exchange(I2cTap *tap, Device *bus, uint32_t frame);

/* False if there are too many. */
bool i2c_tap_add_rule(I2cTap *tap, const I2cRule *rule);
void i2c_tap_remove_rules(I2cTap *tap, uint8_t address);
/* The line of a rule that has never changed or dropped a byte, or 0. A cut-off need not act. */
uint32_t i2c_tap_unused_rule(const I2cTap *tap);

/* Takes the first complete request that matches, after the one last taken. With `answer`, that must
 * be complete too, or have `answer_size` bytes if this is not 0. */
bool i2c_tap_claim(I2cTap *tap, const I2cPattern *pattern, GByteArray *request, GByteArray *answer,
                   uint32_t answer_size);
/* Every recorded byte to or from a part. */
void i2c_tap_traffic(const I2cTap *tap, uint8_t address, GByteArray *bytes);

#endif
