#include "emulator/util/document.h"

#include <string.h>
#include <yaml.h>

#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

enum { DEEPEST = 48, MOST_NODES = 200000, MOST_NAMES = 1000, FORMAT_VERSION = 1 };
#define LARGEST_FILE (4 * MIB)

/* Inside {...} YAML would take the braces of ${name} for its own, so it sees these instead. */
#define HIDDEN_OPEN "\xee\x80\x80"
#define HIDDEN_CLOSE "\xee\x80\x81"

typedef struct {
    yaml_parser_t yaml;
    const char *text;
    Document *document;
    GHashTable *anchors;
    GError **error;
} Parser;

size_t placeholder_length(const char *text)
{
    size_t name = 0;

    if (text[0] != '$' || text[1] != '{' || g_ascii_isdigit(text[2])) {
        return 0;
    }
    name = strspn(text + 2, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return name && text[2 + name] == '}' ? name + 3 : 0;
}

/* A first line of plain words is a title, and no YAML of ours. */
static size_t title_length(const char *text)
{
    const size_t blank = strspn(text, " \t\n");
    const size_t length = strcspn(text + blank, "\n");

    return g_ascii_isalnum(text[blank]) && !memchr(text + blank, ':', length) &&
                   text[blank + length]
               ? blank + length
               : 0;
}

static GString *preprocess(const char *text)
{
    GString *prepared = g_string_new(NULL);

    for (const char *end = text + title_length(text); text < end; text++) {
        g_string_append(prepared, *text == '\n' ? "\n" : "");
    }
    while (*text) {
        const size_t length = placeholder_length(text);

        if (length) {
            g_string_append_printf(prepared, "$" HIDDEN_OPEN "%.*s" HIDDEN_CLOSE, (int)length - 3,
                                   text + 2);
            text += length;
        } else {
            g_string_append_c(prepared, *text++);
        }
    }
    return prepared;
}

static GString *restore_braces(const yaml_event_t *scalar)
{
    const char *text = (const char *)scalar->data.scalar.value;
    GString *restored = g_string_new(NULL);

    for (size_t i = 0; i < scalar->data.scalar.length; i++) {
        const bool opens = strncmp(text + i, HIDDEN_OPEN, 3) == 0;

        if (opens || strncmp(text + i, HIDDEN_CLOSE, 3) == 0) {
            g_string_append_c(restored, opens ? '{' : '}');
            i += 2;
        } else {
            g_string_append_c(restored, text[i]);
        }
    }
    return restored;
}

void node_free(void *data)
{
    Node *node = data;

    g_string_free(node->text, TRUE);
    g_ptr_array_unref(node->items);
    g_free(node);
}

static Node *node_new(Parser *parser, const yaml_event_t *event)
{
    const bool is_scalar = event->type == YAML_SCALAR_EVENT;
    Node *node = g_new0(Node, 1);

    *node = (Node){
        .kind = is_scalar                                 ? NODE_SCALAR
                : event->type == YAML_MAPPING_START_EVENT ? NODE_MAP
                                                          : NODE_LIST,
        .path = parser->document->path,
        .line = (uint32_t)event->start_mark.line + 1,
        .column = (uint32_t)event->start_mark.column + 1,
        .text = is_scalar ? restore_braces(event) : g_string_new(NULL),
        .is_absent = is_scalar && event->data.scalar.length == 0 &&
                     event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE,
        .items = g_ptr_array_new(),
        .weight = 1,
    };
    g_ptr_array_add(parser->document->nodes, node);
    return node;
}

static const char *syntax_hint(const char *problem, const char *text)
{
    if (strstr(text, ":" NO_BREAK_SPACE) || strstr(text, "\n" NO_BREAK_SPACE) ||
        strstr(text, "-" NO_BREAK_SPACE)) {
        return "; the file has no-break spaces, as text from a web page does: make them plain ones";
    }
    if (strstr(text, "```")) {
        return "; take out the ``` lines";
    }
    if (strstr(problem, "escape")) {
        return "; write a pattern in single quotes";
    }
    if (strstr(problem, "tab") || strstr(problem, "cannot start any token")) {
        return "; indent with spaces, and put text that starts with a symbol in quotes";
    }
    return strstr(problem, "expected ','") || strstr(problem, "not allowed")
               ? "; check the indentation, and put text with [ ] { } or ': ' in quotes"
               : "";
}

static bool next_event(Parser *parser, yaml_event_t *event)
{
    const yaml_parser_t *yaml = &parser->yaml;

    return yaml_parser_parse(&parser->yaml, event) ||
           bad_input(parser->error, "%s:%zu:%zu: not valid YAML: %s%s", parser->document->path,
                     yaml->problem_mark.line + 1, yaml->problem_mark.column + 1,
                     yaml->problem ? yaml->problem : "out of memory",
                     yaml->problem ? syntax_hint(yaml->problem, parser->text) : "");
}

static bool parse_node(Parser *parser, uint32_t depth, Node **result);

static bool parse_items(Parser *parser, Node *node, uint32_t depth)
{
    Node *item = NULL;

    if (depth == DEEPEST) {
        return node_error(node, parser->error, "nested deeper than the limit of %d", DEEPEST);
    }
    while (parse_node(parser, depth + 1, &item)) {
        if (!item) {
            return true;
        }
        if (node->kind == NODE_MAP && node->items->len % 2 == 0 && item->kind != NODE_SCALAR) {
            return node_error(item, parser->error, "a key must be a plain name");
        }
        g_ptr_array_add(node->items, item);
        node->weight += item->weight;
        if (node->weight > MOST_NODES) {
            return node_error(node, parser->error,
                              "more than the limit of %d values, counting aliases", MOST_NODES);
        }
    }
    return false;
}

static bool take_event(Parser *parser, const yaml_event_t *event, uint32_t depth, Node **result)
{
    const yaml_char_t *anchor = NULL;

    if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
        *result = NULL;
        return true;
    }
    *result = node_new(parser, event);
    if (event->type == YAML_ALIAS_EVENT) {
        const Node *alias = *result;

        *result = g_hash_table_lookup(parser->anchors, event->data.alias.anchor);
        return *result || node_error(alias, parser->error,
                                     "*%s has no anchor before it; text that "
                                     "starts with * needs quotes",
                                     event->data.alias.anchor);
    }
    if (event->type == YAML_SCALAR_EVENT          ? event->data.scalar.tag
        : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.tag
                                                  : event->data.sequence_start.tag) {
        return node_error(
            *result, parser->error,
            "YAML takes ! for the start of a tag; text that starts with ! needs quotes");
    }
    if (event->type != YAML_SCALAR_EVENT && !parse_items(parser, *result, depth)) {
        return false;
    }
    anchor = event->type == YAML_SCALAR_EVENT          ? event->data.scalar.anchor
             : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                       : event->data.sequence_start.anchor;
    if (anchor) {
        g_hash_table_insert(parser->anchors, g_strdup((const char *)anchor), *result);
    }
    return true;
}

/* Gives NULL at the end of a list or map. */
static bool parse_node(Parser *parser, uint32_t depth, Node **result)
{
    yaml_event_t event;
    bool parsed = false;

    if (next_event(parser, &event)) {
        parsed = take_event(parser, &event, depth, result);
        yaml_event_delete(&event);
    }
    return parsed;
}

static bool skip_event(Parser *parser, yaml_event_type_t wanted, const char *otherwise)
{
    yaml_event_t event;
    bool is_wanted = false;

    if (next_event(parser, &event)) {
        is_wanted =
            event.type == wanted || bad_input(parser->error, "%s:%zu: %s", parser->document->path,
                                              event.start_mark.line + 1, otherwise);
        yaml_event_delete(&event);
    }
    return is_wanted;
}

Document *document_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(GString) prepared = preprocess(text);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Document) document = g_new0(Document, 1);
    Parser parser = {.text = text, .document = document, .anchors = anchors, .error = error};
    Node *root = NULL;
    bool parsed = false;

    document->path = g_strdup(path);
    document->nodes = g_ptr_array_new_with_free_func(node_free);
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)prepared->str, prepared->len);
    parsed =
        skip_event(&parser, YAML_STREAM_START_EVENT, "not YAML") &&
        skip_event(&parser, YAML_DOCUMENT_START_EVENT, "the file is empty") &&
        parse_node(&parser, 0, &root) && skip_event(&parser, YAML_DOCUMENT_END_EVENT, "not YAML") &&
        skip_event(&parser, YAML_STREAM_END_EVENT, "a second document; give each its own file");
    yaml_parser_delete(&parser.yaml);
    document->root = root;
    return parsed ? g_steal_pointer(&document) : NULL;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->nodes);
    g_free(document->path);
    g_free(document);
}

char *document_read_text(const char *path, const char *what, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, LARGEST_FILE, error);
    char *text = file ? text_decode(file) : NULL;

    if (file && !text) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s: not %s: it is not text; firmware goes after --firmware, or to "
                    "`coldcell run` or `coldcell draft`",
                    path, what);
    }
    return text;
}

bool document_check_format(const Document *document, GError **error)
{
    const Node *version = node_find(document->root, "coldcell");

    return !version || strcmp(version->text->str, "1") == 0 ||
           node_error(version, error, "format '%s' is not known; this coldcell reads format %d",
                      version->text->str, FORMAT_VERSION);
}

char *document_title(const Document *document, const Node *name)
{
    g_autofree char *title = name ? g_strdup(name->text->str) : g_path_get_basename(document->path);

    return text_shown(g_strchomp(title));
}

static uint32_t first_pair_with(const Node *map, const char *key)
{
    uint32_t pair = 0;

    while (pair < node_pairs(map) && !text_same(node_key(map, pair)->text->str, key)) {
        pair++;
    }
    return pair;
}

const Node *node_find(const Node *map, const char *key)
{
    const bool is_map = map && map->kind == NODE_MAP;
    const uint32_t pair = is_map ? first_pair_with(map, key) : 0;

    return is_map && pair < node_pairs(map) ? node_value(map, pair) : NULL;
}

bool node_check_names(const Node *map, GError **error)
{
    if (!map) {
        return true;
    }
    if (!node_require(map, NODE_MAP, error)) {
        return false;
    }
    if (node_pairs(map) > MOST_NAMES) {
        return node_error(map, error, "more than the limit of %d names", MOST_NAMES);
    }
    for (uint32_t pair = 0; pair < node_pairs(map); pair++) {
        const Node *key = node_key(map, pair);

        if (first_pair_with(map, key->text->str) < pair) {
            return node_error(key, error, "'%s' is given twice", key->text->str);
        }
    }
    return true;
}

bool node_require(const Node *node, NodeKind kind, GError **error)
{
    static const char *const names[] = {"a single value", "a list", "keys with values"};

    if (node->is_absent) {
        return node_error(node, error, "expected %s, but there is nothing", names[kind]);
    }
    return node->kind == kind ||
           node_error(node, error, "expected %s, not %s%s", names[kind], names[node->kind],
                      kind == NODE_SCALAR ? "; text that starts with [ or { needs quotes" : "");
}

const char *node_text(const Node *node, GError **error)
{
    return node_require(node, NODE_SCALAR, error) &&
                   (strlen(node->text->str) == node->text->len ||
                    node_error(node, error, "this cannot hold a NUL"))
               ? node->text->str
               : NULL;
}

static bool unknown_key(const Node *key, const char *const *known, GError **error)
{
    Suggestion suggestion = {.wrong = key->text->str};

    for (const char *const *name = known; *name; name++) {
        suggestion_offer(&suggestion, *name);
    }
    if (*suggestion_hint(&suggestion)) {
        return node_error(key, error, "unknown key '%s'%s", key->text->str, suggestion.hint);
    }
    text_choose(key->text->str, known, "key", error);
    return node_blame(key, error);
}

bool node_take_keys(const Node *map, const char *const *known, uint32_t needed, const Node **values,
                    GError **error)
{
    if (!node_require(map, NODE_MAP, error)) {
        return false;
    }
    for (uint32_t pair = 0; pair < node_pairs(map); pair++) {
        const Node *key = node_key(map, pair);
        const int32_t index = text_choose(key->text->str, known, "key", NULL);

        if (index < 0) {
            return unknown_key(key, known, error);
        }
        if (values[index]) {
            return node_error(key, error, "'%s' is given twice", known[index]);
        }
        values[index] = node_value(map, pair);
    }
    for (uint32_t i = 0; i < needed; i++) {
        if (!values[i]) {
            return node_error(map, error, "'%s' is missing", known[i]);
        }
    }
    return true;
}
