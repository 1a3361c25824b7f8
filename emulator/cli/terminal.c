#include "emulator/cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "emulator/util/text.h"

enum { ESCAPE = 0x1b };

typedef enum { HELD_INCOMPLETE, HELD_HARMLESS, HELD_SUSPECT } Held;

/* Colours and editing within a line are harmless; other codes can retitle or script a terminal. */
static Held judge_held(const char *held, size_t length)
{
    const char last = held[length - 1];
    gunichar character = 0;

    if (held[0] == ESCAPE) {
        if (length == 1 || (length == 2 && last == '[') ||
            (length > 2 && length < TERMINAL_LONGEST_CODE &&
             (g_ascii_isdigit(last) || last == ';'))) {
            return HELD_INCOMPLETE;
        }
        return length > 2 && last && strchr(length == 3 ? "mKCDJ" : "mKCD", last) ? HELD_HARMLESS
                                                                                  : HELD_SUSPECT;
    }
    character = last ? g_utf8_get_char_validated(held, (gssize)length) : 0;
    if (character == (gunichar)-2) {
        return HELD_INCOMPLETE;
    }
    return (length == 1 && last && strchr("\n\r\t\b", last)) ||
                   (character <= 0x10ffff && g_unichar_isprint(character))
               ? HELD_HARMLESS
               : HELD_SUSPECT;
}

void terminal_show(TerminalFilter *filter, char byte)
{
    g_autofree char *escaped = NULL;
    Held held = HELD_INCOMPLETE;
    bool starts_anew = false;

    filter->held[filter->held_length++] = byte;
    held = judge_held(filter->held, filter->held_length);
    if (held == HELD_HARMLESS) {
        (void)fwrite(filter->held, 1, filter->held_length, stdout);
    } else if (held == HELD_SUSPECT) {
        starts_anew = filter->held_length > 1;
        escaped = text_printable(filter->held, filter->held_length - starts_anew);
        (void)fputs(escaped, stdout);
    }
    filter->held_length = held == HELD_INCOMPLETE ? filter->held_length : 0;
    if (starts_anew) {
        terminal_show(filter, byte);
    }
}

static struct termios usual_mode;
static volatile sig_atomic_t is_raw;

static void enter_raw_mode(G_GNUC_UNUSED int number)
{
    struct termios raw;

    if (tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        (!is_raw && tcgetattr(STDIN_FILENO, &usual_mode) != 0)) {
        return;
    }
    raw = usual_mode;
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
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_mode);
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
