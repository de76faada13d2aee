/* Completion. The names are asked for once, at the start of a word, and narrowed as it grows. */
#include "editor/assistant-private.h"

#define MAX_PROPOSALS 200
#define MIN_UNASKED_LENGTH 2

#define AGOGE_TYPE_PROPOSAL (agoge_proposal_get_type())
G_DECLARE_FINAL_TYPE(AgogeProposal, agoge_proposal, AGOGE, PROPOSAL, GObject)

struct _AgogeProposal {
    GObject parent_instance;

    const AgogeSymbol *symbol; /* of the array in its data "symbols" */
};

G_DEFINE_FINAL_TYPE_WITH_CODE(AgogeProposal, agoge_proposal, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static void agoge_proposal_class_init(AgogeProposalClass *class)
{
}

static void agoge_proposal_init(AgogeProposal *self)
{
}

static void hold_symbols(void *object, GPtrArray *symbols)
{
    g_object_set_data_full(object, "symbols", symbols, (GDestroyNotify)g_ptr_array_unref);
}

static bool follows(GtkTextIter iter, const char *pattern)
{
    GtkTextIter start = iter;

    gtk_text_iter_set_line_offset(&start, 0);
    g_autofree char *line = gtk_text_iter_get_text(&start, &iter);
    return g_regex_match_simple(pattern, line, 0, 0);
}

/* Not after a number's point, nor after a comparison. */
static bool follows_member_access(GtkTextIter iter)
{
    return follows(iter, "(\\b[A-Za-z_]\\w*|[])])(\\.|->)$");
}

static bool may_start_mark(GtkTextIter iter)
{
    return follows(iter, "/\\* *$");
}

static gboolean is_trigger(GtkSourceCompletionProvider *provider, const GtkTextIter *iter,
                           gunichar c)
{
    return (c == '.' || c == '>') && follows_member_access(*iter);
}

/* A word that is already whole is offered nothing unasked, so that Enter stays a new line. */
static bool wants_proposals(GtkSourceCompletionContext *context, const char *word,
                            GPtrArray *symbols)
{
    GtkTextIter start, end;

    if (gtk_source_completion_context_get_activation(context) ==
        GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED)
        return true;
    for (unsigned i = 0; i < symbols->len; i++) {
        if (g_str_equal(((AgogeSymbol *)symbols->pdata[i])->name, word))
            return false;
    }
    return gtk_source_completion_context_get_bounds(context, &start, &end) &&
           (strlen(word) >= MIN_UNASKED_LENGTH || follows_member_access(start));
}

static void refilter(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GListModel *model)
{
    GPtrArray *symbols = g_object_get_data(G_OBJECT(model), "symbols");
    g_autofree char *word = gtk_source_completion_context_get_word(context);
    g_autoptr(GPtrArray) proposals = g_ptr_array_new_with_free_func(g_object_unref);
    unsigned count = symbols && wants_proposals(context, word, symbols) ? symbols->len : 0;

    for (unsigned i = 0; i < count && proposals->len < MAX_PROPOSALS; i++) {
        const AgogeSymbol *symbol = symbols->pdata[i];
        if (g_ascii_strncasecmp(symbol->name, word, strlen(word)) != 0)
            continue;
        AgogeProposal *proposal = g_object_new(AGOGE_TYPE_PROPOSAL, NULL);
        hold_symbols(proposal, g_ptr_array_ref(symbols));
        proposal->symbol = symbol;
        g_ptr_array_add(proposals, proposal);
    }
    g_list_store_splice(G_LIST_STORE(model), 0, g_list_model_get_n_items(model), proposals->pdata,
                        proposals->len);
}

static void on_answered(GObject *assistant, GAsyncResult *result, void *data)
{
    g_autoptr(GTask) task = data;
    GPtrArray *symbols = g_task_propagate_pointer(G_TASK(result), NULL);
    GListStore *proposals = g_list_store_new(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL);

    if (symbols) {
        hold_symbols(proposals, symbols);
        refilter(NULL, g_task_get_task_data(task), G_LIST_MODEL(proposals));
    }
    g_task_return_pointer(task, proposals, g_object_unref);
}

bool agoge_is_in_prose(const GtkTextIter *iter)
{
    GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER(gtk_text_iter_get_buffer(iter));

    return gtk_source_buffer_iter_has_context_class(buffer, iter, "comment") ||
           gtk_source_buffer_iter_has_context_class(buffer, iter, "string");
}

static void populate_async(GtkSourceCompletionProvider *provider,
                           GtkSourceCompletionContext *context, GCancellable *cancellable,
                           GAsyncReadyCallback callback, void *user_data)
{
    g_autoptr(GTask) task = g_task_new(provider, cancellable, callback, user_data);
    GtkTextIter start, end;

    g_task_set_task_data(task, g_object_ref(context), g_object_unref);
    gtk_source_completion_context_get_bounds(context, &start, &end);
    if (g_unichar_isdigit(gtk_text_iter_get_char(&start)) ||
        (agoge_is_in_prose(&start) && !may_start_mark(start)))
        g_task_return_pointer(task, g_list_store_new(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL),
                              g_object_unref);
    else
        agoge_assistant_ask(AGOGE_ASSISTANT(provider), AGOGE_QUESTION_COMPLETIONS,
                            gtk_source_completion_context_get_view(context), &start, cancellable,
                            on_answered, g_steal_pointer(&task));
}

static GListModel *populate_finish(GtkSourceCompletionProvider *provider, GAsyncResult *result,
                                   GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}

static void display(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                    GtkSourceCompletionProposal *proposal, GtkSourceCompletionCell *cell)
{
    const AgogeSymbol *symbol = AGOGE_PROPOSAL(proposal)->symbol;
    const char *text = NULL;

    switch (gtk_source_completion_cell_get_column(cell)) {
    case GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT:
        text = symbol->name;
        break;
    case GTK_SOURCE_COMPLETION_COLUMN_AFTER:
        text = agoge_symbol_kind_get_name(symbol->kind);
        break;
    case GTK_SOURCE_COMPLETION_COLUMN_COMMENT:
        text = symbol->detail;
        break;
    case GTK_SOURCE_COMPLETION_COLUMN_DETAILS:
        text = symbol->documentation;
        break;
    default:
        break;
    }
    gtk_source_completion_cell_set_text(cell, text && *text ? text : NULL);
}

static void activate(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GtkSourceCompletionProposal *proposal)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(gtk_source_completion_context_get_buffer(context));
    GtkTextIter start, end;

    gtk_source_completion_context_get_bounds(context, &start, &end);
    gtk_text_buffer_begin_user_action(buffer);
    gtk_text_buffer_delete(buffer, &start, &end);
    gtk_text_buffer_insert(buffer, &start, AGOGE_PROPOSAL(proposal)->symbol->name, -1);
    gtk_text_buffer_end_user_action(buffer);
}

void agoge_assistant_init_completion(GtkSourceCompletionProviderInterface *interface)
{
    interface->is_trigger = is_trigger;
    interface->populate_async = populate_async;
    interface->populate_finish = populate_finish;
    interface->refilter = refilter;
    interface->display = display;
    interface->activate = activate;
}
