/* TCP on 127.0.0.1, which is the only place that we listen on. No call blocks. */
#ifndef UTIL_LOOPBACK_H
#define UTIL_LOOPBACK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* `text` is a port, and 0 picks a free one. Returns the socket, or -1. */
int loopback_listen(const char *text, uint16_t *port, GError **error);
/* -1 if nobody is calling. */
int loopback_accept(int listener);
/* Closes a connection without losing what was sent, and sets it to -1. */
void loopback_hang_up(int *connection);

#endif
