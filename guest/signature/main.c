/* Checks the image in RAM at each character that it is sent. */
#include "guest/board.h"
#include "guest/signature/signature.h"

uint8_t image[IMAGE_SIZE];
uint8_t signature[SIGNATURE_SIZE];

void stop_with(const char *line)
{
    console_print(line);
    for (;;) {
    }
}

int main(void)
{
    console_start();
    console_print("ready\n");
    for (;;) {
        console_get();
        boot_if_signed(image, signature);
        console_print("refused\n");
    }
}
