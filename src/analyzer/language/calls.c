/* Hints for the call that is being typed. */
#include <string.h>

#include "analyzer/language/language.h"

#define MOST_HINTS 64

typedef struct {
    char *name;
    unsigned active_param;
    unsigned argument_start; /* the offset after the bracket or comma before it */
} TypedCall;

static bool can_be_called(const char *word)
{
    static const char *const keywords[] = {"if",     "for",    "while", "switch",
                                           "return", "sizeof", "else",  NULL};
    return !g_strv_contains(keywords, word);
}

/* From the tokens, since a call that is half typed is not in the syntax tree. */
static bool find_call(const AgogeTokens *tokens, unsigned offset, TypedCall *call)
{
    unsigned depth = 0;

    for (size_t i = agoge_tokens_find(tokens, offset); i-- > 1;) {
        const AgogeToken *token = &tokens->items[i];
        if (strchr(";{}", token->kind))
            return false;
        if (strchr(")]", token->kind)) {
            depth++;
        } else if (depth > 0) {
            depth -= strchr("([", token->kind) != NULL;
        } else if (strchr(",([", token->kind)) {
            if (!call->argument_start)
                call->argument_start = token->end;
            call->active_param += token->kind == ',';
            if (token->kind == ',')
                continue;

            g_autofree char *word = agoge_tokens_copy_text(tokens, token - 1);
            if (token->kind == '(' && token[-1].kind == AGOGE_TOKEN_WORD && can_be_called(word)) {
                call->name = g_steal_pointer(&word);
                return true;
            }
            *call = (TypedCall){0};
        }
    }
    return false;
}

/* Takes `label`. */
static void add_new_hint(GVariantBuilder *records, GHashTable *labels, AgogeCallHint *hint,
                         char *label)
{
    hint->label = label;
    if (g_hash_table_add(labels, label))
        g_variant_builder_add_value(records, agoge_call_hint_to_variant(hint));
}

/* The forms that the arguments so far allow. False if clang knows none. */
static bool add_overloads(const AgogeOpenSource *document, const TypedCall *call, CXCursor usual,
                          GVariantBuilder *records)
{
    g_autoptr(CXCodeCompleteResults) results =
        agoge_open_source_complete(document, call->argument_start);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *sentence = agoge_glossary_get_sentence(call->name);

    /* With no argument to go by, clang would start with the forms for char. */
    if (call->active_param == 0) {
        AgogeCallHint hint = {.documentation = sentence};
        add_new_hint(records, labels, &hint, agoge_spell_declaration(usual, &hint));
    }
    for (unsigned i = 0;
         results && i < results->NumResults && g_hash_table_size(labels) < MOST_HINTS; i++) {
        const CXCompletionResult *result = &results->Results[i];
        if (result->CursorKind != CXCursor_OverloadCandidate)
            continue;
        g_autofree char *name =
            agoge_completion_get_chunk(result->CompletionString, CXCompletionChunk_Text);
        if (!g_str_equal(name, call->name))
            continue;

        AgogeCallHint hint = {.documentation = sentence, .active_param = call->active_param};
        add_new_hint(records, labels, &hint,
                     agoge_spell_completion(result->CompletionString, true, &hint));
    }
    return g_hash_table_size(labels) > 0;
}

static void add_declaration(CXCursor cursor, const TypedCall *call, GVariantBuilder *records)
{
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_MacroDefinition)
        return;

    g_autofree char *comment = agoge_spell_comment(cursor);
    AgogeCallHint hint = {.active_param = call->active_param};
    g_autofree char *label = agoge_spell_declaration(cursor, &hint);
    hint.label = label;
    hint.documentation =
        agoge_cursor_is_built_in(cursor) ? agoge_glossary_get_sentence(call->name) : comment;
    g_variant_builder_add_value(records, agoge_call_hint_to_variant(&hint));
}

void agoge_answer_call(const AgogeOpenSource *document, unsigned offset, GVariantBuilder *records)
{
    TypedCall call = {0};
    if (!find_call(document->tokens, offset, &call))
        return;

    g_autofree char *name = call.name;
    CXCursor own = agoge_open_source_find_name(document, name, offset);
    if (!clang_Cursor_isNull(own)) {
        add_declaration(own, &call, records);
        return;
    }
    const AgogeBuiltIn *built_in = g_hash_table_lookup(agoge_catalogue_get(document), name);
    if (built_in &&
        (built_in->n_overloads == 1 || !add_overloads(document, &call, built_in->cursor, records)))
        add_declaration(built_in->cursor, &call, records);
}
