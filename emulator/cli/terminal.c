#include "emulator/cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "emulator/util/text.h"

enum { ESCAPE = 0x1b };

typedef enum { BYTES_INCOMPLETE, BYTES_SAFE, BYTES_UNSAFE } BytesClass;

/* Colours and editing within a line are harmless; other codes can retitle or script a terminal. */
static BytesClass classify(const char *pending, size_t length)
{
    const char last = pending[length - 1];
    gunichar character = 0;

    if (pending[0] == ESCAPE) {
        if (length == 1 || (length == 2 && last == '[') ||
            (length > 2 && length < TERMINAL_LONGEST_CODE &&
             (g_ascii_isdigit(last) || last == ';'))) {
            return BYTES_INCOMPLETE;
        }
        return length > 2 && last && strchr(length == 3 ? "mKCDJ" : "mKCD", last) ? BYTES_SAFE
                                                                                  : BYTES_UNSAFE;
    }
    character = last ? g_utf8_get_char_validated(pending, (gssize)length) : 0;
    if (character == (gunichar)-2) {
        return BYTES_INCOMPLETE;
    }
    return (length == 1 && last && strchr("\n\r\t\b", last)) ||
                   (character <= 0x10ffff && g_unichar_isprint(character))
               ? BYTES_SAFE
               : BYTES_UNSAFE;
}

void terminal_show(TerminalFilter *filter, char byte)
{
    g_autofree char *escaped = NULL;
    BytesClass kind = BYTES_INCOMPLETE;
    bool retries_byte = false;

    filter->pending[filter->pending_length++] = byte;
    kind = classify(filter->pending, filter->pending_length);
    if (kind == BYTES_SAFE) {
        (void)fwrite(filter->pending, 1, filter->pending_length, stdout);
    } else if (kind == BYTES_UNSAFE) {
        retries_byte = filter->pending_length > 1;
        escaped = text_printable(filter->pending, filter->pending_length - retries_byte);
        (void)fputs(escaped, stdout);
    }
    filter->pending_length = kind == BYTES_INCOMPLETE ? filter->pending_length : 0;
    if (retries_byte) {
        terminal_show(filter, byte);
    }
}

static struct termios saved_mode;
static volatile sig_atomic_t is_raw;

static void enter_raw_mode(G_GNUC_UNUSED int number)
{
    struct termios raw;

    if (tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        (!is_raw && tcgetattr(STDIN_FILENO, &saved_mode) != 0)) {
        return;
    }
    raw = saved_mode;
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR | IXON | ISTRIP);
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    is_raw = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void terminal_restore(void)
{
    if (is_raw) {
        tcsetattr(STDIN_FILENO, TCSANOW, &saved_mode);
        is_raw = 0;
    }
}

/* The handler has been reset, so the signal now does what it would have. */
static void restore_and_die(int number)
{
    terminal_restore();
    (void)raise(number);
}

static void restore_and_stop(G_GNUC_UNUSED int number)
{
    terminal_restore();
    (void)raise(SIGSTOP);
}

void terminal_make_raw(void)
{
    static const int fatal[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
                                SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ};
    const struct sigaction die = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    const struct sigaction stop = {.sa_handler = restore_and_stop, .sa_flags = SA_RESTART};
    const struct sigaction resume = {.sa_handler = enter_raw_mode, .sa_flags = SA_RESTART};

    if (!isatty(STDIN_FILENO) || atexit(terminal_restore) != 0) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        sigaction(fatal[i], &die, NULL);
    }
    sigaction(SIGTSTP, &stop, NULL);
    sigaction(SIGCONT, &resume, NULL);
    enter_raw_mode(0);
}
