#include "emulator/util/error.h"

GError *error_new(ErrorKind kind, const char *format, va_list arguments)
{
    return g_error_new_valist(g_quark_from_static_string("coldcell"), (gint)kind, format,
                              arguments);
}

void error_raise(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, error_new(kind, format, arguments));
    va_end(arguments);
}
