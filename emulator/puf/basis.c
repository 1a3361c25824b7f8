#include "emulator/puf/basis.h"

Basis *basis_new(size_t words, size_t carried)
{
    Basis *basis = g_new(Basis, 1);

    *basis = (Basis){words, carried, g_new0(uint64_t *, 64 * words), 0};
    return basis;
}

void basis_free(Basis *basis)
{
    for (size_t bit = 0; bit < 64 * basis->words; bit++) {
        g_free(basis->rows[bit]);
    }
    g_free(basis->rows);
    g_free(basis);
}

bool basis_add(Basis *basis, uint64_t *vector)
{
    const size_t length = basis->words + basis->carried;

    for (size_t word = 0; word < basis->words; word++) {
        while (vector[word]) {
            uint64_t **row = &basis->rows[64 * word + (size_t)__builtin_ctzll(vector[word])];

            if (!*row) {
                *row = g_memdup2(vector, length * sizeof *vector);
                basis->rank++;
                return true;
            }
            vector_add(vector + word, *row + word, length - word);
        }
    }
    return false;
}
