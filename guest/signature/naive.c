/* The check as it is most simply written. It is right, as long as the CPU does what it says. */
#include "guest/signature/signature.h"

void boot_if_signed(const uint8_t image[IMAGE_SIZE], const uint8_t signature[SIGNATURE_SIZE])
{
    uint8_t signed_message[SIGNATURE_SIZE];
    uint8_t message[SIGNATURE_SIZE];
    uint8_t difference = 0;

    rsa_open(signature, signed_message);
    rsa_encode(image, message);
    for (uint32_t i = 0; i < SIGNATURE_SIZE; i++) {
        difference |= signed_message[i] ^ message[i];
    }
    if (difference == 0) {
        stop_with("started\n");
    }
}
