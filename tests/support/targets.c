#include "tests/support/targets.h"

const char *attack_outcome(const char *attack, const char *arguments)
{
    const Ran ran =
        shell("coldcell test " THREATS_AT "%s.yaml --json r.json %s", attack, arguments);

    if (ran.status > 1 || json_integer_value(json_at(read_json("r.json"), "failed")) ||
        (!ran.status && strstr(ran.out, "reached = false") && !strstr(ran.out, "reached = true"))) {
        return text_of("%s%s", ran.out, ran.err);
    }
    return ran.status ? "harm" : "none";
}

const char *verdicts(const char *path)
{
    json_t *root = read_json(path);
    GString *letters = g_string_new(NULL);

    for (int i = 0; i < 7; i++) {
        assert_string_equal(json_string_value(json_at(root, text_of("threats/%d/id", i))),
                            text_of("T%d", i));
        g_string_append_c(letters,
                          *json_string_value(json_at(root, text_of("threats/%d/verdict", i))));
    }
    return scratch(g_string_free(letters, FALSE), g_free);
}
