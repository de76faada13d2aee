#include "profile/browser.h"

G_DEFINE_FINAL_TYPE(AgogeProfileBrowser, agoge_profile_browser, G_TYPE_OBJECT)

static unsigned replaced_signal, changed_signal;

/* These stay with their setup, so that they follow its edits while another tab is shown. */
typedef struct {
    AgogeResult *result;
    GPtrArray *lines;
} KeptLines;

static void free_kept_lines(void *data)
{
    KeptLines *kept = data;

    agoge_result_unref(kept->result);
    g_ptr_array_unref(kept->lines);
    g_free(kept);
}

static GPtrArray *get_hot_lines(AgogeSetup *setup)
{
    KeptLines *kept = g_object_get_data(G_OBJECT(setup), "hot-lines");

    if (!kept || kept->result != setup->profiled) {
        kept = g_new(KeptLines, 1);
        *kept = (KeptLines){agoge_result_ref(setup->profiled),
                            agoge_hot_lines_new(agoge_result_get_profile(setup->profiled))};
        g_object_set_data_full(G_OBJECT(setup), "hot-lines", kept, free_kept_lines);
    }
    return kept->lines;
}

/* The last one that starts at or before the column, or else the first of the line. */
static const AgogeProfiledAccess *find_access(const AgogeProfiledKernel *kernel,
                                              const AgogePlace *place)
{
    const AgogeProfiledAccess *first = NULL, *nearest = NULL;

    for (size_t i = 0; i < kernel->n_accesses; i++) {
        const AgogeProfiledAccess *access = &kernel->accesses[i];
        unsigned column = access->place.column;
        if (!agoge_places_share_line(&access->place, place))
            continue;
        if (!first || column < first->place.column)
            first = access;
        if (column <= place->column && (!nearest || column > nearest->place.column))
            nearest = access;
    }
    return nearest ?: first;
}

static void set_choice(AgogeProfileBrowser *self, const AgogeProfiledKernel *kernel,
                       const AgogePlace *place)
{
    const AgogeProfiledAccess *access = place ? find_access(kernel, place) : NULL;

    if (access || kernel != self->kernel)
        self->access = access ?: kernel->n_accesses > 0 ? kernel->accesses : NULL;
    self->kernel = kernel;
}

/* What the first advice is about, or else the step that takes longest. */
static void choose_worst(AgogeProfileBrowser *self)
{
    const AgogeProfile *profile = self->profile;
    const AgogeProfiledKernel *longest = profile->kernels;

    for (size_t i = 0; i < profile->n_kernels; i++)
        longest = profile->kernels[i].share > longest->share ? &profile->kernels[i] : longest;
    if (profile->n_advice > 0)
        set_choice(self, &profile->kernels[profile->advice->kernel], &profile->advice->place);
    else
        set_choice(self, longest, NULL);
}

static void clear(AgogeProfileBrowser *self)
{
    g_clear_pointer(&self->result, agoge_result_unref);
    g_clear_pointer(&self->hot_lines, g_ptr_array_unref);
    self->profile = NULL;
    self->kernel = NULL;
    self->access = NULL;
}

void agoge_profile_browser_show(AgogeProfileBrowser *self, AgogeSetup *setup)
{
    AgogeResult *result = setup ? setup->profiled : NULL;
    bool is_outdated = result && setup->profile_revision != setup->revision;
    bool is_new = result != self->result;

    if (!is_new && is_outdated == self->is_outdated)
        return;
    self->is_outdated = is_outdated;
    if (is_new)
        clear(self);
    if (is_new && result) {
        self->result = agoge_result_ref(result);
        self->profile = agoge_result_get_profile(result);
        self->hot_lines = g_ptr_array_ref(get_hot_lines(setup));
        choose_worst(self);
    } else if (setup && !result) {
        g_object_set_data(G_OBJECT(setup), "hot-lines", NULL);
    }
    if (is_new)
        g_signal_emit(self, replaced_signal, 0);
    g_signal_emit(self, changed_signal, 0);
}

void agoge_profile_browser_bind(AgogeProfileBrowser *self, AgogeSetup *setup,
                                AgogeTextDocument *document)
{
    if (self->profile && !self->is_outdated && agoge_setup_runs_text_of(setup, document))
        agoge_hot_lines_bind(self->hot_lines, document);
}

void agoge_profile_browser_choose_access(AgogeProfileBrowser *self,
                                         const AgogeProfiledAccess *access)
{
    self->access = access;
    g_signal_emit(self, changed_signal, 0);
}

void agoge_profile_browser_choose_kernel(AgogeProfileBrowser *self,
                                         const AgogeProfiledKernel *kernel, const AgogePlace *place)
{
    set_choice(self, kernel, place);
    g_signal_emit(self, changed_signal, 0);
}

static bool has_line(const AgogeProfiledKernel *kernel, const AgogePlace *place)
{
    for (size_t i = 0; i < kernel->n_lines; i++) {
        if (agoge_places_share_line(&kernel->lines[i].place, place))
            return true;
    }
    return false;
}

void agoge_profile_browser_follow_cursor(AgogeProfileBrowser *self, AgogeTextDocument *document)
{
    GtkTextIter cursor = agoge_text_document_get_cursor(document);
    const AgogeHotLine *line =
        self->profile
            ? agoge_hot_lines_find(self->hot_lines, document, gtk_text_iter_get_line(&cursor) + 1)
            : NULL;

    if (!line)
        return;
    AgogePlace place = line->anchor.place;
    place.column = gtk_text_iter_get_line_index(&cursor) + 1;
    const AgogeProfiledKernel *kernel = self->kernel;
    for (size_t i = 0; i < self->profile->n_kernels && !has_line(kernel, &place); i++)
        kernel = &self->profile->kernels[i];
    agoge_profile_browser_choose_kernel(self, kernel, &place);
}

static void agoge_profile_browser_finalize(GObject *object)
{
    clear(AGOGE_PROFILE_BROWSER(object));
    G_OBJECT_CLASS(agoge_profile_browser_parent_class)->finalize(object);
}

static void agoge_profile_browser_class_init(AgogeProfileBrowserClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_profile_browser_finalize;
    replaced_signal = g_signal_new("replaced", AGOGE_TYPE_PROFILE_BROWSER, G_SIGNAL_RUN_LAST, 0,
                                   NULL, NULL, NULL, G_TYPE_NONE, 0);
    changed_signal = g_signal_new("changed", AGOGE_TYPE_PROFILE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void agoge_profile_browser_init(AgogeProfileBrowser *self)
{
}
