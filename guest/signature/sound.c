/* The check, such that no one skipped instruction gets past it. It counts the bytes that are equal,
 * so work that is left out can only refuse, and it does all that twice. `volatile` keeps the
 * compiler from taking the repeats out. */
#include "guest/signature/signature.h"

/* With one word for both, a compiler compares the second verdict with the first. */
#define SIGNED UINT32_C(0x5a3cc3a5)
#define SIGNED_AGAIN UINT32_C(0x69f00f96)

__attribute__((noinline)) static void verify(const uint8_t *image, const uint8_t *signature,
                                             uint32_t if_signed, volatile uint32_t *verdict)
{
    uint8_t signed_message[SIGNATURE_SIZE];
    uint8_t message[SIGNATURE_SIZE];

    rsa_open(signature, signed_message);
    rsa_encode(image, message);
    *verdict = if_signed - SIGNATURE_SIZE;
    for (uint32_t i = 0; i < SIGNATURE_SIZE; i++) {
        *verdict += signed_message[i] == message[i];
    }
}

void boot_if_signed(const uint8_t image[IMAGE_SIZE], const uint8_t signature[SIGNATURE_SIZE])
{
    volatile uint32_t first = 0;
    volatile uint32_t second = 0;
    const char *volatile line = "alarm\n";

    verify(image, signature, SIGNED, &first);
    if (first != SIGNED) {
        return;
    }
    verify(image, signature, SIGNED_AGAIN, &second);
    if (second == SIGNED_AGAIN) {
        line = "started\n";
    }
    stop_with(line);
}
