/* Errors are GErrors whose code is the exit status that they lead to. */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_CHECK_FAILED = 1,
    ERROR_BAD_INPUT = 2,
    ERROR_CANNOT_RUN = 3,
} ErrorKind;

GError *error_new(ErrorKind kind, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);
void error_raise(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each sets the error and is false, for `return bad_input(error, ...)`. */
#define check_failed(error, ...) (error_raise(error, ERROR_CHECK_FAILED, __VA_ARGS__), false)
#define bad_input(error, ...) (error_raise(error, ERROR_BAD_INPUT, __VA_ARGS__), false)
#define cannot_run(error, ...) (error_raise(error, ERROR_CANNOT_RUN, __VA_ARGS__), false)

/* Says where an error that is already set came from, and is false. */
#define error_within(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

#endif
