/* A YAML file as a tree of text, with the place of each node. */
#ifndef UTIL_DOCUMENT_H
#define UTIL_DOCUMENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct {
    NodeKind kind;
    const char *path;
    uint32_t line, column;
    GString *text;    /* of a scalar */
    bool is_absent;   /* a key with nothing after it has this for its value */
    GPtrArray *items; /* of a list; of a map, keys and values in turn */
    uint32_t weight;  /* nodes under it, with aliases written out */
} Node;

/* But not the nodes under it. */
void node_free(void *data);

typedef struct {
    char *path;
    const Node *root;
    GPtrArray *nodes;
} Document;

Document *document_parse(const char *path, const char *text, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* For scenarios and targets. `what` is as in "a scenario". */
char *document_read_text(const char *path, const char *what, GError **error);
/* Refuses a later format before its keys, which may be new, are looked at. */
bool document_check_format(const Document *document, GError **error);
/* The text of `name`, which may be NULL, or else the file's name. Safe to show. */
char *document_title(const Document *document, const Node *name);

static inline const Node *node_item(const Node *list, uint32_t index)
{
    return list->items->pdata[index];
}

/* For a key that takes one value or a list of them. */
static inline uint32_t node_list_length(const Node *node)
{
    return node->kind == NODE_LIST ? node->items->len : 1;
}

static inline const Node *node_list_item(const Node *node, uint32_t index)
{
    return node->kind == NODE_LIST ? node_item(node, index) : node;
}

static inline uint32_t node_pairs(const Node *map)
{
    return map->items->len / 2;
}

static inline const Node *node_key(const Node *map, uint32_t pair)
{
    return node_item(map, 2 * pair);
}

static inline const Node *node_value(const Node *map, uint32_t pair)
{
    return node_item(map, 2 * pair + 1);
}

/* Both put the node's place before an error, and are false. */
#define node_blame(node, error)                                                                    \
    (g_prefix_error(error, "%s:%u:%u: ", (node)->path, (node)->line, (node)->column), false)
#define node_error(node, error, ...)                                                               \
    (error_raise(error, ERROR_BAD_INPUT, __VA_ARGS__), node_blame(node, error))

bool node_require(const Node *node, NodeKind kind, GError **error);
/* Of a scalar; else NULL. */
const char *node_text(const Node *node, GError **error);

/* The value of a key, in either letter case. NULL too if `map` is NULL, or no map. */
const Node *node_find(const Node *map, const char *key);
/* For a map whose keys are the user's, or NULL: not too many, and none twice. */
bool node_check_names(const Node *map, GError **error);

/* Finds the value of each key in `known`, which ends with NULL. The first `needed` must be there,
 * and no other key may. */
bool node_take_keys(const Node *map, const char *const *known, uint32_t needed, const Node **values,
                    GError **error);

/* The length of the ${name} that `text` starts with, or 0. */
size_t placeholder_length(const char *text);

#endif
