#include "tests/health/broken.h"

static const char *board;

void write_broken(const char *machine, const char *way)
{
    size_t size = 0;
    char *image = read_file(text_of(BUILD_FOLDER "/tests/health/%s-broken.elf", machine), &size);
    char *letters = memmem(image, size, "way:--", 6);

    assert_non_null(letters);
    letters[4] = way[0];
    letters[5] = way[1];
    write_bytes("app.elf", image, size);
    board = machine;
}

Ran test_broken(const char *rest, const char *flags)
{
    write_file("s.yaml", text_of("coldcell: 1\nmachine: %s\nfirmware: app.elf\nsram: zero\n%s\n",
                                 board, rest));
    return shell("coldcell test s.yaml --jobs 1 %s", flags);
}

void check_ends(Ran ran, int status, const char *message)
{
    assert_status(ran, status);
    assert_contains(text_of("%s%s", ran.out, ran.err), message);
}
