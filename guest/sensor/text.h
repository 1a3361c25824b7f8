/* Text that is built in place. What does not fit is left off. */
#ifndef GUEST_SENSOR_TEXT_H
#define GUEST_SENSOR_TEXT_H

#include <stddef.h>
#include <stdint.h>

enum { TEXT_ROOM = 768 };

typedef struct {
    size_t length;
    uint8_t bytes[TEXT_ROOM];
} Text;

void text_add(Text *text, const char *more);
void text_add_number(Text *text, int64_t number);
void text_add_base64url(Text *text, const uint8_t *bytes, size_t size);

#endif
