/* Counts 20,000 packets by their address, in a radix tree that skips the bits that keys share. Most
 * packets follow one of the same flow. */
#include "guest/or1200/bench/bench.h"

enum { PACKETS = 20000, HOSTS = 1024 };

typedef struct Node {
    struct Node *children[2]; /* none in a leaf */
    uint32_t key;             /* a leaf's address, or the bit that parts the children */
    uint32_t packets;
} Node;

static Node nodes[2 * HOSTS];
static uint32_t nodes_used;

static Node *new_node(uint32_t key, Node *first, Node *second)
{
    nodes[nodes_used] = (Node){{first, second}, key, 0};
    return &nodes[nodes_used++];
}

static Node *find_or_add(Node **link, uint32_t address)
{
    Node *leaf = *link;
    uint32_t bit = UINT32_C(1) << 31;

    while (leaf->children[0]) {
        leaf = leaf->children[(address & leaf->key) != 0];
    }
    if (leaf->key == address) {
        return leaf;
    }
    while (!((leaf->key ^ address) & bit)) {
        bit >>= 1;
    }
    while ((*link)->children[0] && (*link)->key > bit) {
        link = &(*link)->children[(address & (*link)->key) != 0];
    }
    leaf = new_node(address, NULL, NULL);
    *link = address & bit ? new_node(bit, *link, leaf) : new_node(bit, leaf, *link);
    return leaf;
}

uint32_t workload(void)
{
    Node *root = NULL;
    uint32_t address = 0;
    uint32_t checksum = 0;

    nodes_used = 0;
    root = new_node(0, NULL, NULL);
    for (uint32_t i = 0; i < PACKETS; i++) {
        address = next_random() % 4 ? address : next_random() % HOSTS * 2654435761;
        checksum = checksum * 31 + ++find_or_add(&root, address)->packets;
    }
    return checksum;
}
