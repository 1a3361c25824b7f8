#include "emulator/util/error.h"

void error_raise(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("coldcell"), (gint)kind,
                                                format, arguments));
    va_end(arguments);
}
