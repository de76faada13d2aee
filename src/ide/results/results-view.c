#include "results-view.h"

#include "entries.h"
#include "forms/widgets.h"

struct _AgogeResultsView {
    AdwBin parent_instance;
    AgogeResult *result;
    GPtrArray *traced;
    GArray *entries;       /* these borrow from the two above */
    const char *chosen;    /* the user's key; it outlasts results that lack it */
    const char *preferred; /* interned: the value to show without that, or NULL */
    const char *avoided;   /* interned: what the view beside this one has, or NULL */
    const char *marked; /* interned: the value with the element that is being debugged, or NULL */
    size_t marked_element;
    AgogeSubject *subject;
    AgogeSubject *under;
    bool is_leading;
    bool is_updating;

    GtkStack *stack;
    AdwStatusPage *notice;
    GtkWidget *content, *header;
    GtkDropDown *chooser;
    GtkLabel *description, *stale_mark, *miss_label;
    GtkWidget *miss_bar;
    AgogeViewer *viewer;
};

G_DEFINE_FINAL_TYPE(AgogeResultsView, agoge_results_view, ADW_TYPE_BIN)

static AgogeSubject *make_subject(AgogeResultsView *self, const AgogeEntry *entry)
{
    AgogeSubject *subject = agoge_entry_make_subject(entry, self->result);

    if (!entry->traced && !entry->is_trend && g_strcmp0(entry->name, self->marked) == 0)
        agoge_subject_add_flag(subject,
                               (AgogeFlag){self->marked_element, AGOGE_SEVERITY_NOTE, "Debugging"});
    return subject;
}

/* An array that has not changed keeps its subject, and so is not drawn again. */
static void set_subject(AgogeResultsView *self, AgogeSubject **subject, const AgogeEntry *entry)
{
    g_autoptr(AgogeSubject) next = entry ? make_subject(self, entry) : NULL;

    if (agoge_subject_equal(*subject, next))
        return;
    agoge_subject_unref(*subject);
    *subject = g_steal_pointer(&next);
}

/* An input that the look names; or else the first input picture, to compare with. */
static void find_under(AgogeResultsView *self, const AgogeEntry *shown)
{
    const char *named =
        shown ? agoge_viewer_get_look(self->viewer, self->subject->name)->under : NULL;
    g_autoptr(GStrvBuilder) planes = g_strv_builder_new();
    const AgogeEntry *entry, *found = NULL;

    for (unsigned i = 0; shown && self->result && (entry = agoge_entries_get(self->entries, i));
         i++) {
        if (entry == shown || (entry->suffix && !entry->is_input) ||
            (entry->traced && !entry->is_input))
            continue;
        g_autoptr(AgogeSubject) other =
            agoge_subject_new(entry->name, agoge_result_get_array(self->result, entry->name));
        if (!agoge_subject_fits_view(other, AGOGE_VIEW_HEAT))
            continue;
        g_strv_builder_add(planes, entry->name);
        if (named ? g_str_equal(entry->name, named)
                  : !found && !shown->suffix && entry->is_input && other->is_picture)
            found = entry;
    }
    g_auto(GStrv) names = g_strv_builder_end(planes);
    agoge_viewer_set_inputs(self->viewer, (const char *const *)names);
    set_subject(self, &self->under, found ? &(AgogeEntry){.name = found->name} : NULL);
}

static void show_names(AgogeResultsView *self, const AgogeEntry *shown)
{
    g_auto(GStrv) labels = g_new0(char *, self->entries->len + 1);
    const AgogeEntry *entry;

    for (unsigned i = 0; (entry = agoge_entries_get(self->entries, i)); i++)
        labels[i] = g_strconcat(entry->name, entry->suffix, NULL);
    self->is_updating = true;
    agoge_choices_set(self->chooser, (const char *const *)labels,
                      shown - agoge_entries_get(self->entries, 0));
    self->is_updating = false;
}

/* That of the shown value, or else the first; or NULL. */
static const AgogeMiss *find_miss(AgogeResultsView *self)
{
    const AgogeEntry *shown = agoge_entries_find(self->entries, self->chosen);
    const AgogeMiss *miss;

    for (size_t i = 0; self->result && shown && (miss = agoge_result_get_miss(self->result, i));
         i++) {
        if (g_str_equal(miss->name, shown->name))
            return miss;
    }
    return self->result ? agoge_result_get_miss(self->result, 0) : NULL;
}

static void show_miss(AgogeResultsView *self)
{
    const AgogeMiss *miss = find_miss(self);

    gtk_widget_set_visible(self->miss_bar, miss != NULL);
    gtk_label_set_text(self->stale_mark, miss ? "Last result" : "Last good result");
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "results.debug-worst",
                                  miss && miss->difference);
    if (!miss)
        return;
    g_autofree char *text =
        miss->difference ? g_strdup_printf("%s is not as expected in %zu of %zu values", miss->name,
                                           miss->n_different, miss->n_values)
                         : g_strdup_printf("%s is not as expected: see Problems", miss->name);
    gtk_label_set_text(self->miss_label, text);
}

static void show_description(AgogeResultsView *self)
{
    const AgogeSubject *subject = self->subject;
    const AgogeType *type = agoge_array_get_type(subject->original);
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned axis = 0; axis < subject->shape.rank; axis++)
        g_string_append_printf(text, axis > 0 ? " × %zu" : "%zu", subject->shape.size[axis]);
    g_string_append_printf(text, " · %s",
                           subject->role == AGOGE_SUBJECT_TREND ? "samples" : type->name);
    if (type != subject->type && subject->n_components > 1)
        g_string_append_printf(text, ", %zu channels", subject->n_components);
    if (subject->reads)
        g_string_append_printf(text, " · %u read", subject->reads->len);
    if (!g_str_equal(gtk_label_get_text(self->description), text->str))
        gtk_label_set_text(self->description, text->str);
}

static void show_notice(AgogeResultsView *self)
{
    const char *title = "No Results Yet";
    const char *text =
        "Press F5 to run the kernel, or turn on Live to see its result change as you type.";

    if (self->result && agoge_result_has_items(self->result)) {
        title = "The Batch Is Done";
        text = "The Output tab has a line for each item. To see one here, clear “Once for each” "
               "under Grid and give a single item.";
    } else if (self->result) {
        title = "Nothing to Show";
        text = "This run has no buffer or image. What the kernel printed is in the Output tab.";
    }
    g_object_set(self->notice, "title", title, "description", text, NULL);
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->notice));
}

/* A look may ask for a value's history. NULL if there is neither. */
static const AgogeEntry *find_as_styled(AgogeResultsView *self, const char *key)
{
    bool wants_trend = key && agoge_viewer_get_look(self->viewer, key)->view == AGOGE_VIEW_HISTORY;

    return (wants_trend ? agoge_entries_find_trend(self->entries, key) : NULL)
               ?: agoge_entries_find(self->entries, key);
}

/* Until the user chooses, two views have different results, if there are two. */
static const AgogeEntry *find_shown(AgogeResultsView *self)
{
    const AgogeEntry *entry = agoge_entries_find(self->entries, self->chosen);
    if (entry)
        return entry;

    const AgogeEntry *taken = find_as_styled(self, self->avoided);
    unsigned first = !self->is_leading && !taken && self->entries->len > 1;
    entry = find_as_styled(self, self->preferred);
    for (unsigned i = first; (!entry || entry == taken) && i < self->entries->len; i++)
        entry = find_as_styled(self, agoge_entries_get(self->entries, i)->key);
    return entry;
}

static void update(AgogeResultsView *self)
{
    agoge_entries_list(self->entries, self->result, self->traced);
    const AgogeEntry *shown = find_shown(self);

    set_subject(self, &self->subject, shown);
    find_under(self, shown);
    show_miss(self);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "results.save", self->subject != NULL);

    if (self->subject) {
        show_names(self, shown);
        show_description(self);
        gtk_stack_set_visible_child(self->stack, self->content);
    } else {
        show_notice(self);
    }
    if (!self->subject || gtk_widget_get_mapped(GTK_WIDGET(self)))
        agoge_viewer_show(self->viewer, self->subject, self->under);
}

void agoge_results_view_show(AgogeResultsView *self, AgogeResult *snapshot, bool is_stale)
{
    gtk_widget_set_visible(GTK_WIDGET(self->stale_mark), is_stale);
    if (snapshot == self->result)
        return;
    g_autoptr(AgogeResult) old = self->result;
    self->result = snapshot ? agoge_result_ref(snapshot) : NULL;
    update(self);
}

void agoge_results_view_show_traced(AgogeResultsView *self, GPtrArray *subjects)
{
    g_autoptr(GPtrArray) old = self->traced;

    self->traced = g_ptr_array_ref(subjects);
    if (old->len > 0 || subjects->len > 0)
        update(self);
}

void agoge_results_view_set_look(AgogeResultsView *self, const char *name, const AgogeLook *look)
{
    agoge_viewer_set_look(self->viewer, name, look);
    update(self);
}

void agoge_results_view_prefer(AgogeResultsView *self, const char *name)
{
    self->preferred = g_intern_string(name);
    self->chosen = NULL;
    update(self);
}

void agoge_results_view_avoid(AgogeResultsView *self, const char *key)
{
    self->avoided = g_intern_string(key);
    if (self->chosen == self->avoided)
        self->chosen = NULL;
    update(self);
}

const char *agoge_results_view_get_shown(AgogeResultsView *self)
{
    const AgogeEntry *shown = find_shown(self);

    return shown ? shown->key : NULL;
}

/* Only a value's look can go into settings. */
static void on_restyled(AgogeResultsView *self, const char *name)
{
    g_autofree char *text = agoge_look_to_text(agoge_viewer_get_look(self->viewer, name));

    if (self->subject->role == AGOGE_SUBJECT_VALUE || self->subject->role == AGOGE_SUBJECT_TREND)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.keep-look", "(ss)", name, text);
    update(self);
}

void agoge_results_view_set_controls(AgogeResultsView *self, AgogeControls controls)
{
    gtk_widget_set_visible(self->header, controls != AGOGE_CONTROLS_NONE);
    agoge_viewer_set_controls(self->viewer, controls);
}

AgogeViewer *agoge_results_view_get_viewer(AgogeResultsView *self)
{
    return self->viewer;
}

double agoge_results_view_get_aspect(AgogeResultsView *self)
{
    const AgogeShape *shape = self->subject ? &self->subject->shape : NULL;
    return shape && shape->rank > 1 ? (double)shape->size[0] / (double)shape->size[1] : 1;
}

bool agoge_results_view_shows_probe(AgogeResultsView *self)
{
    return self->subject && self->subject->role == AGOGE_SUBJECT_PROBE;
}

void agoge_results_view_mark(AgogeResultsView *self, const char *name, size_t element)
{
    if (g_intern_string(name) == self->marked && (!name || element == self->marked_element))
        return;
    self->marked = g_intern_string(name);
    self->marked_element = element;
    update(self);
}

static void choose(AgogeResultsView *self, const AgogeEntry *entry)
{
    self->chosen = entry->key;
    update(self);
}

static void reveal(AgogeResultsView *self, const AgogeEntry *entry, size_t element)
{
    choose(self, entry);
    agoge_viewer_show(self->viewer, self->subject, self->under);
    if (element < self->subject->length)
        agoge_viewer_reveal(self->viewer, element);
}

void agoge_results_view_reveal(AgogeResultsView *self, const char *name, size_t element)
{
    const AgogeEntry *entry = agoge_entries_find(self->entries, name);
    g_autoptr(AgogeSubject) subject =
        entry && self->result ? agoge_subject_new_from_result(self->result, name) : NULL;

    if (subject && agoge_subject_find_flag(subject, element))
        reveal(self, entry, element);
}

void agoge_results_view_reveal_traced(AgogeResultsView *self, const char *name, size_t element)
{
    const AgogeEntry *entry;

    for (unsigned i = 0; (entry = agoge_entries_get(self->entries, i)); i++) {
        if (entry->traced && g_str_equal(entry->name, name)) {
            reveal(self, entry, element);
            return;
        }
    }
}

static void debug_action(GtkWidget *widget, const char *action, GVariant *element)
{
    AgogeResultsView *self = AGOGE_RESULTS_VIEW(widget);
    const AgogeEntry *shown =
        agoge_entries_get(self->entries, gtk_drop_down_get_selected(self->chooser));

    if (shown && !shown->is_trend)
        gtk_widget_activate_action(widget,
                                   self->subject->role == AGOGE_SUBJECT_PROBE ? "win.debug-probed"
                                                                              : "win.debug-element",
                                   "(st)", shown->name, g_variant_get_uint64(element));
}

static void debug_worst_action(GtkWidget *widget, const char *action, GVariant *unused)
{
    const AgogeMiss *miss = find_miss(AGOGE_RESULTS_VIEW(widget));

    gtk_widget_activate_action(widget, "win.debug-element", "(st)", miss->name,
                               (guint64)miss->worst);
}

static void on_chosen(AgogeResultsView *self)
{
    unsigned index = gtk_drop_down_get_selected(self->chooser);
    if (!self->is_updating && agoge_entries_get(self->entries, index))
        choose(self, agoge_entries_get(self->entries, index));
}

static void cycle_result_action(GtkWidget *widget, const char *action, GVariant *step)
{
    AgogeResultsView *self = AGOGE_RESULTS_VIEW(widget);
    unsigned count = self->entries->len;
    unsigned next = gtk_drop_down_get_selected(self->chooser) + count + g_variant_get_int32(step);

    if (count > 0)
        choose(self, agoge_entries_get(self->entries, next % count));
}

static void cycle_view_action(GtkWidget *widget, const char *action, GVariant *step)
{
    agoge_viewer_cycle(AGOGE_RESULTS_VIEW(widget)->viewer, g_variant_get_int32(step));
}

static void look_action(GtkWidget *widget, const char *action, GVariant *unused)
{
    agoge_viewer_toggle_look_bar(AGOGE_RESULTS_VIEW(widget)->viewer);
}

static void save_action(GtkWidget *widget, const char *action, GVariant *unused)
{
    agoge_save_subject(widget, AGOGE_RESULTS_VIEW(widget)->subject);
}

static void view_finalize(GObject *object)
{
    AgogeResultsView *self = AGOGE_RESULTS_VIEW(object);

    agoge_result_unref(self->result);
    g_ptr_array_unref(self->traced);
    g_array_unref(self->entries);
    agoge_subject_unref(self->subject);
    agoge_subject_unref(self->under);
    G_OBJECT_CLASS(agoge_results_view_parent_class)->finalize(object);
}

static void agoge_results_view_class_init(AgogeResultsViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->finalize = view_finalize;
    gtk_widget_class_install_action(widget, "results.cycle-result", "i", cycle_result_action);
    gtk_widget_class_install_action(widget, "results.cycle-view", "i", cycle_view_action);
    gtk_widget_class_install_action(widget, "results.look", NULL, look_action);
    gtk_widget_class_install_action(widget, "results.save", NULL, save_action);
    gtk_widget_class_install_action(widget, "results.debug", "t", debug_action);
    gtk_widget_class_install_action(widget, "results.debug-worst", NULL, debug_worst_action);
}

typedef struct {
    const char *keys, *action;
    int step;
} ResultKey;

/* In the view that has the focus, or else in the leading one. */
static gboolean on_key(GtkWidget *leader, GVariant *unused, void *data)
{
    const ResultKey *key = data;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(leader));
    GtkWidget *view = focus ? gtk_widget_get_ancestor(focus, AGOGE_TYPE_RESULTS_VIEW) : NULL;

    gtk_widget_activate_action(view ?: leader, key->action, key->step ? "i" : NULL, key->step);
    return GDK_EVENT_STOP;
}

void agoge_results_view_lead(AgogeResultsView *self, GtkWidget *tools)
{
    static const ResultKey table[] = {
        {"<Alt>period", "results.cycle-view", 1},      {"<Alt>comma", "results.cycle-view", -1},
        {"<Alt>Page_Down", "results.cycle-result", 1}, {"<Alt>Page_Up", "results.cycle-result", -1},
        {"<Control><Alt>s", "results.save", 0},        {"<Alt>slash", "results.look", 0},
    };
    GtkShortcutController *shortcuts = GTK_SHORTCUT_CONTROLLER(gtk_shortcut_controller_new());

    gtk_shortcut_controller_set_scope(shortcuts, GTK_SHORTCUT_SCOPE_GLOBAL);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(shortcuts), GTK_PHASE_CAPTURE);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        gtk_shortcut_controller_add_shortcut(
            shortcuts, gtk_shortcut_new(gtk_shortcut_trigger_parse_string(table[i].keys),
                                        gtk_callback_action_new(on_key, (void *)&table[i], NULL)));
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(shortcuts));
    gtk_box_insert_child_after(GTK_BOX(self->header), tools, GTK_WIDGET(self->stale_mark));
    self->is_leading = true;
}

static GtkWidget *create_header(AgogeResultsView *self)
{
    GtkWidget *save =
        agoge_icon_button_new("document-save-symbolic", "Save This Result (Ctrl+Alt+S)");

    gtk_actionable_set_action_name(GTK_ACTIONABLE(save), "results.save");
    self->chooser = agoge_choices_new("result", "Result (Alt+Page Down)");
    g_signal_connect_object(self->chooser, "notify::selected", G_CALLBACK(on_chosen), self,
                            G_CONNECT_SWAPPED);
    self->description = GTK_LABEL(agoge_label_new(NULL, "dim-label"));
    gtk_widget_set_hexpand(GTK_WIDGET(self->description), true);
    self->stale_mark = GTK_LABEL(agoge_label_new(NULL, "warning heading"));
    g_object_set(self->stale_mark, "visible", FALSE, "tooltip-text",
                 "The source has changed, and does not run as it is", NULL);
    return agoge_hbox_new(9, "agoge-chooser", self->chooser, self->description, self->stale_mark,
                          save);
}

static GtkWidget *create_miss_bar(AgogeResultsView *self)
{
    self->miss_label = GTK_LABEL(agoge_label_new(NULL, "error"));
    gtk_widget_set_hexpand(GTK_WIDGET(self->miss_label), true);
    self->miss_bar =
        agoge_hbox_new(6, "miss-bar", self->miss_label,
                       agoge_action_button_new("Debug the _Worst", "results.debug-worst", NULL));
    return self->miss_bar;
}

static void agoge_results_view_init(AgogeResultsView *self)
{
    self->traced = g_ptr_array_new();
    self->entries = g_array_new(FALSE, FALSE, sizeof(AgogeEntry));
    self->notice = g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", "media-playback-start-symbolic",
                                "css-classes", (const char *[]){"compact", NULL}, NULL);
    self->viewer = agoge_viewer_new();
    g_signal_connect_object(self->viewer, "restyled", G_CALLBACK(on_restyled), self,
                            G_CONNECT_SWAPPED);
    self->header = create_header(self);
    self->content = agoge_vbox_new(0, NULL, create_miss_bar(self), self->header, self->viewer);

    self->stack = GTK_STACK(gtk_stack_new());
    gtk_stack_add_child(self->stack, GTK_WIDGET(self->notice));
    gtk_stack_add_child(self->stack, self->content);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->stack));
    g_signal_connect(self, "map", G_CALLBACK(update), NULL);
    update(self);
}
