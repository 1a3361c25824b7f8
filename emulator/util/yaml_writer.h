/* Text as a YAML scalar, on one line. libyaml's emitter does all quoting and escaping. Callers lay
 * out the lines themselves, since the emitter can write no comment and no blank line. */
#ifndef UTIL_YAML_WRITER_H
#define UTIL_YAML_WRITER_H

#include <glib.h>

/* In single quotes, unless the text needs escapes. */
void yaml_append_quoted(GString *out, const char *text);

/* These two are for scenarios and targets: ${name} in the text reads back as itself. */
char *yaml_quote(const char *text);
/* With no quotes if it is simple words, and else in double quotes. */
void yaml_append_scalar(GString *out, const char *text, size_t size);

#endif
