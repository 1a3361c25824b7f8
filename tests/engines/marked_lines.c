#include "tests/engines/marked_lines.h"

char **guest_lines(const char *guest)
{
    return scratch(
        g_strsplit(read_file(text_of(SOURCE_FOLDER "/tests/guests/%s", guest), NULL), "\n", -1),
        (GDestroyNotify)g_strfreev);
}

const char *marked_line(const char *guest, const char *mark)
{
    char **lines = guest_lines(guest);

    for (uint32_t i = 0; lines[i]; i++) {
        if (strstr(lines[i], text_of("/* %s */", mark)) ||
            g_str_has_suffix(lines[i], text_of(": %s", mark))) {
            return text_of("%s:%u", guest, i + 1);
        }
    }
    fail_msg("%s has no line marked '%s'", guest, mark);
    return NULL;
}
