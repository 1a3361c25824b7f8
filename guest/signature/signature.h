/* A bootloader's signature check, as a target for fault campaigns. */
#ifndef GUEST_SIGNATURE_SIGNATURE_H
#define GUEST_SIGNATURE_SIGNATURE_H

#include <stdint.h>

enum { IMAGE_SIZE = 32, SIGNATURE_SIZE = 64 };

/* The two messages are equal if the signature is the image's. */
void rsa_open(const uint8_t signature[SIGNATURE_SIZE], uint8_t message[SIGNATURE_SIZE]);
void rsa_encode(const uint8_t image[IMAGE_SIZE], uint8_t message[SIGNATURE_SIZE]);

/* Returns only if it refuses the image. */
void boot_if_signed(const uint8_t image[IMAGE_SIZE], const uint8_t signature[SIGNATURE_SIZE]);

/* Prints a line, and then does nothing until a reset. */
_Noreturn void stop_with(const char *line);

#endif
