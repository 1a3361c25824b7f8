#include "emulator/util/file_kind.h"

#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#define MARK_ATTRIBUTE "user.coldcell"

enum { HEAD_SIZE = 8192, MARK_SIZE = 64 };

/* A scenario may be JSON too, and start with the same key, so the keys after it count. */
#define JSON_KEY(name) "\\s*\"" name "\"\\s*:\\s*"
#define JSON_RESULT "\\s*\\{" JSON_KEY("coldcell") "\\d+,"
#define JSON_AUDIT JSON_KEY("target") "\"(\\\\.|[^\"\\\\])*+\"," JSON_KEY("status")
#define JSON_SRAM "\\s*\\{" JSON_KEY("coldcell_(analysis|fit|reproduction)")
#define JSON_COST "(?s)\\s*\\{" JSON_KEY("programs") "\\[.*" JSON_KEY("dcache\\w*")
#define FITTED_PROFILE(about) "coldcell_profile: \\d+\\Rname: .*\\Rabout: '" about " \\d+ readout"

/* A pattern matches the start of the file, and must go on matching what each release wrote. */
static const struct {
    const char *name, *pattern;
    bool is_private, is_marked;
} kinds[KIND_FOREIGN + 1] = {
    [KIND_JSON] = {"a JSON report", .pattern = JSON_RESULT "(" JSON_KEY(
                                        "scenarios") "|" JSON_AUDIT ")|" JSON_SRAM "|" JSON_COST},
    [KIND_SHARD] = {"a JSON report", .pattern = JSON_RESULT JSON_KEY("shard")},
    [KIND_JUNIT] = {"a JUnit report", .pattern = "<\\?xml[^>]*>\\s*<testsuites name=\"coldcell\""},
    [KIND_CSV] = {"a CSV report", .pattern = "scenario,trial,sample,status[,\\r\\n]"},
    [KIND_MARKS] = {"a list of marks",
                    .pattern = "file,lab,mark,chips_passed,chips,seed,reason\\R"},
    [KIND_HTML] = {"an HTML report",
                   .pattern = "<!DOCTYPE html>\\R<html lang=\"en\"><head>.*\\R.*\\R<title>.*\\R"
                              "<style>body\\{font:16px/1.5 system-ui,sans-serif;color:#1c2530;"},
    [KIND_LOG] = {"a log", .pattern = "\\[[ \\d]{5,}\\.\\d{6}\\][ #]"},
    [KIND_VCD] = {"a VCD file", .pattern = "\\$version coldcell \\$end"},
    [KIND_EXCHANGES] = {"a recording", .pattern = "([<>] [0-9a-f]{8,}+\\R)++([<>] ?[0-9a-f]*)?\\z"},
    [KIND_TRACE] = {"a trace", .pattern = "(?=[ \\d]{10}) *(0|[1-9]\\d*) +([0-9a-f]{8}  \\D.{35}|"
                                          "(read|write|call|return to|reset:|exception|resume) )"},
    [KIND_COVERAGE] = {"a coverage file", .pattern = "TN:\\RSF:"},
    [KIND_PROFILE] = {"a fitted profile", .pattern = FITTED_PROFILE("Fitted to")},
    [KIND_CLONE] = {"a fitted profile", FITTED_PROFILE("A clone, from"), .is_private = true},
    [KIND_HELPER_DATA] = {"helper data", "(?s).{96,4096}(PUF1|1FUP)\\z", .is_private = true},
    [KIND_STATE] = {"a state", .pattern = "coldcell state\\n\\x00"},
    [KIND_CLONE_STATE] = {"a state", .is_private = true},
    [KIND_CHECKPOINT] = {"a checkpoint", .pattern = "coldcell resume\\x00"},
    [KIND_DUMP] = {"a dump", .is_marked = true},
    [KIND_CONSOLE] = {"a console's text", .is_marked = true},
};

static void make_mark(int file, FileKind kind, char mark[MARK_SIZE])
{
    uint8_t chunk[1 << 16];
    uLong checksum = 0;
    off_t size = 0;

    for (ssize_t count = 0; (count = pread(file, chunk, sizeof chunk, size)) > 0; size += count) {
        checksum = crc32(checksum, chunk, (uInt)count);
    }
    g_snprintf(mark, MARK_SIZE, "%s %jd %08lx", kind == KIND_DUMP ? "dump" : "console",
               (intmax_t)size, checksum);
}

void file_kind_mark(int file, FileKind kind)
{
    char mark[MARK_SIZE];

    if (kinds[kind].is_marked) {
        make_mark(file, kind, mark);
        (void)fsetxattr(file, MARK_ATTRIBUTE, mark, strlen(mark), 0);
    }
}

static FileKind kind_by_mark(int file)
{
    char stated[MARK_SIZE] = "";
    char mark[MARK_SIZE];

    if (fgetxattr(file, MARK_ATTRIBUTE, stated, sizeof stated - 1) <= 0) {
        return KIND_FOREIGN;
    }
    const FileKind kind = g_str_has_prefix(stated, "dump") ? KIND_DUMP : KIND_CONSOLE;

    make_mark(file, kind, mark);
    return g_str_equal(mark, stated) ? kind : KIND_FOREIGN;
}

static bool starts_with(const char *pattern, const char *head, ssize_t size)
{
    g_autofree char *whole = g_strdup_printf("(*ANYCRLF)(\\xef\\xbb\\xbf)?(%s)", pattern);
    g_autoptr(GRegex) regex =
        g_regex_new(whole, G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_BSR_ANYCRLF, 0, NULL);

    return g_regex_match_full(regex, head, size, 0, 0, NULL, NULL);
}

FileKind file_kind_of(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char head[HEAD_SIZE];
    ssize_t size = 0;
    FileKind found = KIND_FOREIGN;

    if (file < 0) {
        return found;
    }
    size = read(file, head, sizeof head);
    found = size == 0 ? KIND_EMPTY : kind_by_mark(file);
    close(file);
    for (FileKind kind = 0; size > 0 && found == KIND_FOREIGN && kind < KIND_FOREIGN; kind++) {
        found = kinds[kind].pattern && starts_with(kinds[kind].pattern, head, size) ? kind : found;
    }
    return found;
}

bool file_kind_replaces(FileKind kind, FileKind old)
{
    static const FileKind others[][2] = {{KIND_SHARD, KIND_JSON},
                                         {KIND_PROFILE, KIND_CLONE},
                                         {KIND_CLONE, KIND_PROFILE},
                                         {KIND_CLONE_STATE, KIND_STATE}};
    bool replaces = old == kind || old == KIND_EMPTY;

    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        replaces |= others[i][0] == kind && others[i][1] == old;
    }
    return replaces;
}

bool file_kind_is_private(FileKind kind)
{
    return kinds[kind].is_private;
}

const char *file_kind_name(FileKind kind)
{
    return kinds[kind].name;
}
