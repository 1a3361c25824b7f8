/* Finding a secret in memory, in any of the forms in which firmware keeps one. */
#ifndef PUF_SECRET_SEARCH_H
#define PUF_SECRET_SEARCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SecretIndex SecretIndex;

typedef struct {
    size_t at, length;   /* in memory */
    size_t offset, size; /* in the secret */
    const char *form;    /* as in ", inverted"; empty if it is as it is */
} SecretCopy;

SecretIndex *secret_index_new(GBytes *secret);
void secret_index_free(SecretIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SecretIndex, secret_index_free)

/* True if it has nothing that could be told from other data. */
bool secret_is_blank(const SecretIndex *index);

/* Replaces `copy` by the next one after it; start with zeros. A copy is 12 bytes or more, or one
 * aligned word of a short secret. Memory of one word is a register, and may hold any word of it. */
bool secret_next_copy(const SecretIndex *index, const uint8_t *memory, size_t size,
                      SecretCopy *copy);

/* The share of the secret's 8-byte pieces that are in memory. Of a long one, it takes a sample. */
double secret_share(GBytes *secret, GBytes *memory);

#endif
