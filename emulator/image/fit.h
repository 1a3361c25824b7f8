/* Whether an image was made for a machine. Errors start with ": ", to follow a path. */
#ifndef IMAGE_FIT_H
#define IMAGE_FIT_H

#include "emulator/hw/board.h"
#include "emulator/image/image.h"

/* What an architecture asks of its firmware. */
typedef struct ImageRules {
    uint16_t elf_machine;
    /* Moves the segments to where they are programmed, and checks them; the last check. */
    bool (*fit)(Image *image, const Machine *machine, GError **error);
    /* Any file can be read as raw bytes, so one that is to boot must start like firmware.
     * `is_placed`: the user has given its address. */
    bool (*check_raw)(const Image *image, GBytes *file, const Machine *machine, bool is_placed,
                      GError **error);
    /* Whether an image that fits holds what the machine starts from. */
    bool (*starts)(const Image *image, const Machine *machine);

    /* The rest is optional. */
    bool (*check_elf)(const Image *image, GBytes *file, const Machine *machine, GError **error);
    /* For a format that has addresses, but does not say which CPU it is for. */
    bool (*check_cpu)(const Image *image, const Machine *machine, GError **error);
    /* Where raw bytes are linked for, if they show that it is not `address`. */
    bool (*link_address)(GBytes *raw, const Machine *machine, uint32_t *address, GError **error);
    /* Of an unpacked part of an archive; needed with a `radio_stack_address`. */
    bool (*may_be_program)(GBytes *raw);
    /* Tells its code from data, so that another machine's refusal can say it is of that `kind`. */
    bool (*recognise)(const Image *image);
    const char *kind;
    void (*after_programming)(Board *board, const GPtrArray *images);
} ImageRules;

static inline const ImageRules *image_rules(const Machine *machine)
{
    return machine->cpu.type->images;
}

/* A `fit` for firmware that runs where it is programmed. It takes out what is in SRAM. */
bool fit_in_place(Image *image, const Machine *machine, GError **error);

/* For messages: whose firmware lies at an address, as the end of one; what an image may be, or
 * NULL; and the whole error for a raw image that `lacks` something. */
char *fit_origin_hint(const Machine *machine, uint32_t address);
const char *fit_guess_kind(const Image *image);
bool fit_refuse_raw(GBytes *file, const char *lacks, GError **error);

#endif
