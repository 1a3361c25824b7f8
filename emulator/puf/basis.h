/* Linear algebra over bits: a basis that grows by one vector at a time. */
#ifndef PUF_BASIS_H
#define PUF_BASIS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A vector has `words` that count, and then `carried` that only follow each row operation. */
typedef struct {
    size_t words, carried;
    uint64_t **rows; /* by their lowest bit; NULL where there is none */
    uint32_t rank;
} Basis;

static inline size_t words_for(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static inline void vector_add(uint64_t *restrict to, const uint64_t *restrict from, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        to[i] ^= from[i];
    }
}

Basis *basis_new(size_t words, size_t carried);
void basis_free(Basis *basis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Basis, basis_free)

/* False if the basis spans the vector already. What it carries is then the sum that shows that. */
bool basis_add(Basis *basis, uint64_t *vector);

#endif
