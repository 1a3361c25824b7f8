/* A door lock for attacks on external memory. It knows nothing of the memory guard, and its
 * software has no hole. Each command is a line, and is answered with "ok":
 *
 *   secret HEX    sets the owner's 16 bytes, once
 *   login HEX     makes the session an administrator's, given those
 *   logout
 *   note HEX      replaces a note of 16 bytes, which nobody can read back
 *   whoami        prints "admin" or "guest", after writing to the journal
 *   open          prints "opened" or "locked", at once */
#include "guest/or1200/or1200.h"

typedef struct {
    uint32_t is_admin;
    uint32_t user;
    uint32_t unused[2];
} Account;

/* A cache line each. */
__attribute__((section(".fixed"))) volatile struct {
    Account session, owner;
    uint8_t secret[CACHE_LINE], note[CACHE_LINE];
} vault;

/* It is as large as any cache, so each entry pushes the vault out to memory. */
static volatile uint32_t journal[LARGEST_CACHE / sizeof(uint32_t)];

static void write_journal(void)
{
    for (size_t i = 0; i < LARGEST_CACHE / sizeof *journal; i += CACHE_LINE / sizeof *journal) {
        journal[i]++;
    }
}

static bool is_word(const char *line, const char *word)
{
    for (; *word && *word == *line; word++) {
        line++;
    }
    return !*word && (*line == ' ' || !*line);
}

static uint8_t hex_byte(const char *line, uint32_t index)
{
    uint32_t byte = 0;

    while (*line && *line++ != ' ') {
    }
    for (uint32_t i = 2 * index; i < 2 * index + 2; i++) {
        byte = byte << 4 | (uint32_t)(line[i] % 16 + (line[i] > '9' ? 9 : 0));
    }
    return (uint8_t)byte;
}

static void take_bytes(const char *line, volatile uint8_t *bytes)
{
    for (uint32_t i = 0; i < CACHE_LINE; i++) {
        bytes[i] = hex_byte(line, i);
    }
}

static bool knows_secret(const char *line)
{
    uint32_t difference = 0;

    for (uint32_t i = 0; i < CACHE_LINE; i++) {
        difference |= (uint32_t)vault.secret[i] ^ hex_byte(line, i);
    }
    return difference == 0;
}

/* The answer goes straight into the UART's FIFO, as it would to a relay. */
static void open_door(void)
{
    console_flush();
    for (const char *answer = vault.session.is_admin ? "opened\n" : "locked\n"; *answer; answer++) {
        UART(UART_DATA) = (uint8_t)*answer;
    }
}

static void run_command(const char *line)
{
    static bool has_secret;

    if (is_word(line, "secret") && !has_secret) {
        take_bytes(line, vault.secret);
        has_secret = true;
    } else if (is_word(line, "login")) {
        vault.session.is_admin = has_secret && knows_secret(line);
    } else if (is_word(line, "logout")) {
        vault.session.is_admin = false;
    } else if (is_word(line, "note")) {
        take_bytes(line, vault.note);
    } else if (is_word(line, "whoami")) {
        const bool is_admin = vault.session.is_admin;

        write_journal();
        console_print(is_admin ? "admin\n" : "guest\n");
    } else if (is_word(line, "open")) {
        open_door();
    }
}

static void set_account(volatile Account *account, bool is_admin, uint32_t user)
{
    account->is_admin = is_admin;
    account->user = user;
    account->unused[0] = account->unused[1] = 0;
}

int main(void)
{
    enum { LONGEST_LINE = 48 };

    console_start();
    set_account(&vault.session, false, 1000);
    set_account(&vault.owner, true, 0);
    for (;;) {
        char line[2 * LONGEST_LINE];
        uint32_t length = 0;

        write_journal();
        console_print("ok\n");
        for (char next = console_get(); next != '\n' && next != '\r'; next = console_get()) {
            line[length] = next;
            length += length < LONGEST_LINE;
        }
        for (; length < sizeof line; length++) {
            line[length] = 0;
        }
        run_command(line);
    }
}
