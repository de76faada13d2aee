#include "plan/band-source.h"
#include "source/source-file.h"

#include <string.h>

#define WINDOW_PREFIX "agoge_window_"

/* An offset keeps get_global_id true, but not these. */
static const char *const grid_functions[] = {"get_global_size", "get_global_offset",
                                             "get_num_groups", "get_group_id",
                                             "get_global_linear_id"};

typedef struct {
    const char *text;
    size_t start;
    size_t length; /* 0 at the end */
    unsigned line;
} Token;

static size_t span_literal(const char *at)
{
    size_t length = 1;

    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == *at);
}

/* Of white space, a comment or a directive; 0 for anything else. */
static size_t span_filler(const char *at)
{
    size_t length = 0;

    if (g_ascii_isspace(*at))
        return 1;
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (*at != '#' && !(at[0] == '/' && at[1] == '/'))
        return 0;
    while (at[length] && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length;
}

static void skip(Token *token, size_t length)
{
    for (; length > 0; length--)
        token->line += token->text[token->start++] == '\n';
}

static bool advance(Token *token)
{
    skip(token, token->length);
    for (size_t filler; (filler = span_filler(token->text + token->start));)
        skip(token, filler);

    const char *at = token->text + token->start;
    token->length = *at == '"' || *at == '\'' ? span_literal(at) : agoge_identifier_length(at) ?: *at != '\0';
    return token->length > 0;
}

static bool is(const Token *token, const char *word)
{
    return token->length == strlen(word) &&
           strncmp(token->text + token->start, word, token->length) == 0;
}

/* From the kernel's name to the brace of its body. `names` gets the place of each parameter's. */
static bool read_definition(Token token, const AgogeKernel *kernel, size_t *names, size_t *body)
{
    size_t index = 0;
    int depth = 0;
    bool is_in_list = true;

    memset(names, 0, kernel->n_params * sizeof *names);
    while (advance(&token) && !is(&token, "{") && !is(&token, ";")) {
        depth += is(&token, "(") - is(&token, ")");
        is_in_list &= depth > 0;
        if (is_in_list && depth == 1 && is(&token, ","))
            index++;
        else if (is_in_list && index < kernel->n_params && is(&token, kernel->params[index]->name))
            names[index] = token.start;
    }
    *body = token.start + 1;
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (!names[i] && kernel->params[i]->kind == AGOGE_KIND_BUFFER)
            return false;
    }
    return is(&token, "{");
}

static bool find_definition(const AgogeSource *source, const AgogeKernel *kernel, size_t *names,
                            size_t *body)
{
    Token token = {source->flat_text, .line = 1};
    AgogePlace place;

    while (advance(&token)) {
        if (is(&token, kernel->name) && agoge_source_locate(source, token.line, &place) &&
            place.line == kernel->place.line &&
            g_strcmp0(place.file, agoge_source_find_path(source, kernel->place.file)) == 0 &&
            read_definition(token, kernel, names, body))
            return true;
    }
    return false;
}

bool agoge_source_can_shift(const AgogeSource *source, const AgogeKernel *kernel)
{
    g_autofree size_t *names = g_new(size_t, kernel->n_params + 1);
    size_t body;
    return find_definition(source, kernel, names, &body);
}

/* Each parameter is renamed, and its own name becomes a pointer to where the whole would start. A
 * wrapping kernel would be simpler, but PoCL loses the local variables of a called kernel. */
static char *shift_parameters(const AgogeSource *source, const AgogeKernel *kernel,
                              const size_t *shifts)
{
    g_autofree size_t *names = g_new(size_t, kernel->n_params + 1);
    g_autoptr(GString) text = g_string_new(source->flat_text);
    g_autoptr(GString) pointers = g_string_new(NULL);
    size_t body;

    for (size_t i = 0; i < kernel->n_params; i++) {
        const char *name = kernel->params[i]->name;
        if (shifts[i] > 0)
            g_string_append_printf(
                pointers, " __typeof__(" WINDOW_PREFIX "%s) %s = " WINDOW_PREFIX "%s - %zuL;", name,
                name, name, shifts[i]);
    }
    if (pointers->len == 0 || !find_definition(source, kernel, names, &body))
        return NULL;

    g_string_insert(text, (gssize)body, pointers->str);
    for (size_t i = kernel->n_params; i-- > 0;) {
        if (shifts[i] > 0)
            g_string_insert(text, (gssize)names[i], WINDOW_PREFIX);
    }
    return g_strdup(text->str);
}

static bool asks_about_grid(const AgogeSource *source)
{
    for (size_t i = 0; i < G_N_ELEMENTS(grid_functions); i++) {
        if (strstr(source->flat_text, grid_functions[i]))
            return true;
    }
    return false;
}

static char *describe_whole_grid(const AgogeGrid *grid, unsigned axis)
{
    GString *text = g_string_new(NULL);

    g_string_append_printf(text,
                           "#define AGOGE_AXIS %uu\n"
                           "#define AGOGE_SIZE ((size_t)%zuUL)\n"
                           "#define AGOGE_OFFSET ((size_t)%zuUL)\n",
                           axis, grid->global[axis], grid->offset[axis]);
    /* In a last group that is smaller, get_local_size() is not the step between groups. */
    if (grid->local[axis])
        g_string_append_printf(text, "#define AGOGE_LOCAL ((size_t)%zuUL)\n", grid->local[axis]);
    else
        g_string_append(text, "#define AGOGE_LOCAL get_local_size(AGOGE_AXIS)\n");
    g_string_append(
        text, "#define AGOGE_WHOLE(name, value) __attribute__((always_inline)) size_t \\\n"
              "    agoge_##name(uint d) { return d == AGOGE_AXIS ? value : name(d); }\n"
              "AGOGE_WHOLE(get_global_size, AGOGE_SIZE)\n"
              "AGOGE_WHOLE(get_global_offset, AGOGE_OFFSET)\n"
              "AGOGE_WHOLE(get_num_groups, (AGOGE_SIZE + AGOGE_LOCAL - 1) / AGOGE_LOCAL)\n"
              "AGOGE_WHOLE(get_group_id, get_group_id(AGOGE_AXIS) + \\\n"
              "    (get_global_offset(AGOGE_AXIS) - AGOGE_OFFSET) / AGOGE_LOCAL)\n"
              "#define AGOGE_ID(d) (get_global_id(d) - agoge_get_global_offset(d))\n"
              "#define agoge_get_global_linear_id() (AGOGE_ID(0) + agoge_get_global_size(0) * \\\n"
              "    (AGOGE_ID(1) + agoge_get_global_size(1) * AGOGE_ID(2)))\n");
    for (size_t i = 0; i < G_N_ELEMENTS(grid_functions); i++)
        g_string_append_printf(text, "#undef %s\n#define %s agoge_%s\n", grid_functions[i],
                               grid_functions[i], grid_functions[i]);
    return g_string_free(text, FALSE);
}

AgogeSource *agoge_source_for_band(const AgogeSource *source, const AgogeKernel *kernel,
                                   const AgogeGrid *grid, unsigned axis, const size_t *shifts)
{
    g_autofree char *text = shift_parameters(source, kernel, shifts);
    g_autoptr(AgogeSource) shifted = text ? agoge_source_rewrite(source, text) : NULL;
    if (!grid || !asks_about_grid(source))
        return g_steal_pointer(&shifted);

    g_autofree char *prelude = describe_whole_grid(grid, axis);
    return agoge_source_wrap(shifted ? shifted : source, prelude, NULL);
}
