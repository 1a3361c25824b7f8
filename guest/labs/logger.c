/* For each line that it is sent, it prints its event log. No event has happened yet. */
#include "guest/labs/logger.h"

int main(void)
{
    console_start();
    for (;;) {
        console_print("ready\n");
        while (console_get() != '\n') {
        }
        console_print("log;");
        console_print_bytes(event_log, sizeof event_log);
        console_print("\n");
    }
}
