#include <stdio.h>

#include "emulator/util/text.h"
#include "tests/fuzz/targets.h"

const char *as_file(const void *bytes, size_t size)
{
    static const char name[] = "./input";
    FILE *file = NULL;

    (void)remove(name);
    file = fopen(name, "wb");
    if (!file || (size && fwrite(bytes, 1, size, file) != size) || fclose(file) != 0) {
        g_error("%s cannot be written", name);
    }
    return name;
}

char *as_text(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new(bytes, size);

    return text_decode(file);
}

uint32_t next_number(Reader *input, uint32_t size)
{
    uint32_t number = 0;

    for (uint32_t i = 0; i < size && input->left; i++, input->left--) {
        number |= (uint32_t)*input->at++ << 8 * i;
    }
    return number;
}
