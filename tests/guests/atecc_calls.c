/* The secure element's driver, a call for each line: a letter, then the chip's address, a slot and
 * the call's bytes in hex. It answers with the status and the result. */
#include "guest/atecc/protected.h"
#include "guest/bytes.h"
#include "guest/hex_input.h"

static AteccPairing pairing;
static _Alignas(uint32_t) uint8_t result[ATECC_PAIR];
static size_t result_size;

static uint8_t *expect(size_t size)
{
    result_size = size;
    return result;
}

static AteccStatus call(char letter, uint8_t chip, uint8_t slot, const uint8_t *in, size_t size)
{
    switch (letter) {
    case 'a':
    case 'A':
        return atecc_aes(chip, slot, letter == 'A', in, expect(ATECC_AES_BLOCK));
    case 'c':
        return atecc_count(chip, slot, true, (uint32_t *)(void *)expect(sizeof(uint32_t)));
    case 'C':
        return atecc_write_config(chip, in);
    case 'd':
        return atecc_sha256(chip, in, size, expect(ATECC_BLOCK));
    case 'e':
        return atecc_ecdh(chip, slot, in, expect(ATECC_BLOCK));
    case 'E':
        return atecc_ecdh_encrypted(&pairing, slot, in, expect(ATECC_BLOCK));
    case 'g':
        return atecc_generate_key(chip, slot, expect(ATECC_PAIR));
    case 'h':
        return atecc_hmac(chip, slot, in, size, expect(ATECC_BLOCK));
    case 'k':
        return atecc_write_public_key(chip, slot, in);
    case 'l':
        return atecc_lock(chip, slot);
    case 'n':
        return atecc_serial(chip, expect(ATECC_SERIAL_SIZE));
    case 'p':
        return atecc_public_key(chip, slot, expect(ATECC_PAIR));
    case 'P':
        pairing = (AteccPairing){.chip = chip, .slot = slot};
        bytes_copy(pairing.secret, in, ATECC_BLOCK);
        return ATECC_OK;
    case 'r':
        return atecc_read(chip, ATECC_DATA, slot, 0, expect(ATECC_BLOCK));
    case 'R':
        return atecc_read_encrypted(&pairing, slot, 0, expect(ATECC_BLOCK));
    case 's':
        return atecc_sign(chip, slot, in, expect(ATECC_PAIR));
    case 'u':
        return atecc_verify_stored(chip, slot, in, in + ATECC_BLOCK);
    case 'v':
        return atecc_verify(chip, in + ATECC_BLOCK + ATECC_PAIR, in, in + ATECC_BLOCK);
    case 'w':
        return atecc_write(chip, ATECC_DATA, slot, 0, in);
    case 'W':
        return atecc_write_encrypted(&pairing, slot, 0, in);
    case 'x':
        return atecc_random(chip, expect(ATECC_BLOCK));
    default:
        return atecc_sleep(chip);
    }
}

int main(void)
{
    static uint8_t line[256];

    console_start();
    i2c_start();
    for (char letter = console_get(); letter != 'q'; letter = console_get()) {
        const size_t size = console_read_hex(line, sizeof line);
        const AteccStatus status = (expect(0), call(letter, line[0], line[1], line + 2, size - 2));

        console_print(status ? "error " : "ok ");
        console_print_bytes(status ? (uint8_t[]){(uint8_t)(status >> 8), (uint8_t)status} : result,
                            status ? 2 : result_size);
        console_print("\n");
    }
    console_print("done\n");
    return 0;
}
