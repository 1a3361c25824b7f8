#include "emulator/coverage/tracefile.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/util/bytes.h"
#include "emulator/util/text.h"

int tree_by_text(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

int tree_by_number(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return compare_numbers((uintptr_t)a, (uintptr_t)b);
}

static void line_free(void *line)
{
    g_array_unref(((Line *)line)->branches);
    g_free(line);
}

static void source_free(void *source)
{
    g_tree_unref(((Source *)source)->lines);
    g_tree_unref(((Source *)source)->functions);
    g_free(source);
}

GTree *tracefile_new(void)
{
    return g_tree_new_full(tree_by_text, NULL, g_free, source_free);
}

Source *tracefile_source(GTree *sources, const char *path)
{
    Source *source = g_tree_lookup(sources, path);

    if (!source) {
        source = g_new(Source, 1);
        *source = (Source){g_tree_new_full(tree_by_number, NULL, NULL, line_free),
                           g_tree_new_full(tree_by_text, NULL, g_free, g_free)};
        g_tree_insert(sources, g_strdup(path), source);
    }
    return source;
}

Line *source_line(Source *source, uint32_t number)
{
    Line *line = g_tree_lookup(source->lines, GUINT_TO_POINTER(number));

    if (!line) {
        line = g_new0(Line, 1);
        line->branches = g_array_new(FALSE, FALSE, sizeof(Count));
        g_tree_insert(source->lines, GUINT_TO_POINTER(number), line);
    }
    return line;
}

void source_add_function(Source *source, const char *given_name, uint32_t line, uint64_t calls)
{
    g_autofree char *plain = g_strdelimit(text_shown(given_name), ",", '_');
    const Function *same_name = g_tree_lookup(source->functions, plain);
    char *name = same_name && same_name->line != line ? g_strdup_printf("%s:%u", plain, line)
                                                      : g_steal_pointer(&plain);
    const Function *known = g_tree_lookup(source->functions, name);
    const Function function = {line, calls + (known ? known->calls : 0)};

    g_tree_insert(source->functions, name, g_memdup2(&function, sizeof function));
}

static int by_line(const void *a, const void *b)
{
    return compare_numbers((*(Function *const *)a)->line, (*(Function *const *)b)->line);
}

/* Of functions that start on one line, and own those before `end`. To lcov, they have been called
 * if and only if one of those has run. The lines are the better evidence, as inlined code often has
 * no first instruction of its own. As with gcov, the line of the declaration counts the calls. */
static void reconcile_group(Source *source, Function **functions, guint count, uint32_t end)
{
    const uint32_t start = functions[0]->line;
    bool has_code = false;
    uint64_t runs = 0;
    uint64_t calls = 0;

    for (GTreeNode *node = g_tree_lower_bound(source->lines, GUINT_TO_POINTER(start));
         node && GPOINTER_TO_UINT(g_tree_node_key(node)) < end && !runs;
         node = g_tree_node_next(node)) {
        has_code = true;
        runs = ((const Line *)g_tree_node_value(node))->runs;
    }
    for (guint i = 0; i < count; i++) {
        *functions[i] = (Function){has_code ? start : 0, runs ? functions[i]->calls : 0};
        calls += functions[i]->calls;
    }
    if (!calls) {
        calls = functions[0]->calls = runs;
    }
    if (has_code && !g_tree_lookup(source->lines, GUINT_TO_POINTER(start))) {
        source_line(source, start)->runs = calls;
    }
}

static void reconcile_functions(Source *source)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    Function **functions = NULL;

    EACH_NODE (node, source->functions) {
        g_ptr_array_add(sorted, g_tree_node_value(node));
    }
    g_ptr_array_sort(sorted, by_line);
    functions = (Function **)sorted->pdata;
    for (guint start = 0, next = 0; start < sorted->len; start = next) {
        while (next < sorted->len && functions[next]->line == functions[start]->line) {
            next++;
        }
        reconcile_group(source, functions + start, next - start,
                        next < sorted->len ? functions[next]->line : UINT32_MAX);
    }
}

static void write_functions(GTree *functions, FILE *out)
{
    uint32_t found = 0;
    uint32_t hit = 0;

    EACH_NODE (node, functions) {
        const Function *function = g_tree_node_value(node);
        const char *name = g_tree_node_key(node);

        if (function->line) {
            (void)fprintf(out, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n", function->line, name,
                          function->calls, name);
            found++;
            hit += function->calls > 0;
        }
    }
    (void)fprintf(out, "FNF:%u\nFNH:%u\n", found, hit);
}

/* Of each, way 0 jumps and way 1 goes on. lcov refuses a line that has run while none of its
 * branches has. Leaving those out would hide that they are untested, so such a line gets one more
 * block, with one way: into the line. */
static void write_branches(GTree *lines, FILE *out)
{
    uint32_t found = 0;
    uint32_t hit = 0;

    EACH_NODE (node, lines) {
        const uint32_t number = GPOINTER_TO_UINT(g_tree_node_key(node));
        const Line *line = g_tree_node_value(node);
        const uint32_t hit_before = hit;

        for (guint way = 0; way < 2 * line->branches->len; way++, found++) {
            const Count *count = &g_array_index(line->branches, Count, way / 2);
            const uint64_t taken = way % 2 ? count->runs - count->jumps : count->jumps;

            (void)fprintf(out, "BRDA:%u,%u,%u,", number, way / 2, way % 2);
            (void)(count->runs ? fprintf(out, "%" PRIu64 "\n", taken) : fputs("-\n", out));
            hit += taken > 0;
        }
        if (line->runs && line->branches->len && hit == hit_before) {
            (void)fprintf(out, "BRDA:%u,%u,0,%" PRIu64 "\n", number, line->branches->len,
                          line->runs);
            found++;
            hit++;
        }
    }
    (void)fprintf(out, "BRF:%u\nBRH:%u\n", found, hit);
}

static void write_lines(GTree *lines, FILE *out)
{
    uint32_t hit = 0;

    EACH_NODE (node, lines) {
        const uint64_t runs = ((const Line *)g_tree_node_value(node))->runs;

        (void)fprintf(out, "DA:%u,%" PRIu64 "\n", GPOINTER_TO_UINT(g_tree_node_key(node)), runs);
        hit += runs > 0;
    }
    (void)fprintf(out, "LF:%d\nLH:%u\n", g_tree_nnodes(lines), hit);
}

bool tracefile_write(GTree *sources, FILE *out)
{
    bool has_lines = false;

    EACH_NODE (node, sources) {
        Source *source = g_tree_node_value(node);

        if (g_tree_nnodes(source->lines) == 0) {
            continue;
        }
        has_lines = true;
        reconcile_functions(source);
        (void)fprintf(out, "TN:\nSF:%s\n", (const char *)g_tree_node_key(node));
        write_functions(source->functions, out);
        write_branches(source->lines, out);
        write_lines(source->lines, out);
        (void)fputs("end_of_record\n", out);
    }
    return has_lines;
}
