/* Each target takes any bytes, and must come back without a sanitizer's word. They work in the
 * current folder. docs/internals/fuzzing.md says what each covers. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "emulator/util/message.h"

typedef void FuzzTarget(const uint8_t *bytes, size_t size);

FuzzTarget fuzz_image, fuzz_dump, fuzz_scenario, fuzz_expression, fuzz_settings, fuzz_state,
    fuzz_results, fuzz_gdb, fuzz_atecc, fuzz_registers, fuzz_parts, fuzz_usb, fuzz_fat, fuzz_guest,
    fuzz_board, fuzz_files, fuzz_series, fuzz_can, fuzz_replies, fuzz_radio, fuzz_slaves;

/* Writes them to a file, and gives its name. */
const char *as_file(const void *bytes, size_t size);
/* NULL if they are no text. */
char *as_text(const uint8_t *bytes, size_t size);
/* The next `size` bytes as a number; zeros past the end. */
uint32_t next_number(Reader *input, uint32_t size);

#endif
