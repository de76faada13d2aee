/* The list of errors, warnings and notes. */
#include "window/window-private.h"

#define MAX_ROWS 200

static bool can_be_debugged(const AgogeRemark *remark)
{
    return remark->has_item || remark->has_culprit || (remark->value && !remark->is_other_party);
}

static GtkWidget *make_debug_button(unsigned index)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Debug", "valign", GTK_ALIGN_CENTER,
                                     "tooltip-text", "Debug Its Work-Item (Shift+F4)", NULL);

    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.debug-problem");
    return button;
}

static GtkWidget *make_row(const AgogeRemark *remark, unsigned index)
{
    static const char *const looks[][2] = {
        [AGOGE_SEVERITY_NOTE] = {"dialog-information-symbolic", "dim-label"},
        [AGOGE_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
        [AGOGE_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
    };
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[remark->severity][0]);
    GtkWidget *message = agoge_wrapping_label_new(remark->message, NULL);
    g_autofree char *place = agoge_remark_describe_place(remark);

    gtk_widget_add_css_class(icon, looks[remark->severity][1]);
    gtk_widget_set_hexpand(message, true);
    GtkWidget *box =
        agoge_hbox_new(8, NULL, icon, message,
                       place ? agoge_add_classes(gtk_label_new(place), "dim-label numeric") : NULL);
    if (can_be_debugged(remark))
        gtk_box_append(GTK_BOX(box), make_debug_button(index));
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", place || remark->value,
                        NULL);
}

static bool are_equal(GPtrArray *a, GPtrArray *b)
{
    if (a->len != b->len)
        return false;
    for (unsigned i = 0; i < a->len; i++) {
        const AgogeRemark *x = a->pdata[i], *y = b->pdata[i];
        if (x->severity != y->severity || x->line != y->line || x->column != y->column ||
            x->value != y->value || g_strcmp0(x->file, y->file) != 0 ||
            !g_str_equal(x->message, y->message))
            return false;
    }
    return true;
}

void agoge_window_show_problems(AgogeWindow *self)
{
    g_autoptr(GPtrArray) older = self->problems;
    unsigned count = 0;

    self->problems = self->setup ? g_ptr_array_ref(self->setup->remarks) : agoge_remarks_new();
    if (are_equal(older, self->problems))
        return;
    self->next_problem = 0;
    agoge_list_truncate(self->problem_list, 0);
    for (unsigned i = 0; i < self->problems->len; i++) {
        const AgogeRemark *remark = self->problems->pdata[i];
        count += remark->severity != AGOGE_SEVERITY_NOTE;
        if (i < MAX_ROWS)
            gtk_list_box_append(self->problem_list, make_row(remark, i));
    }
    adw_view_stack_page_set_badge_number(self->problems_page, count);
}

/* Opening the file may list other problems, so these are held meanwhile. */
static bool jump(AgogeWindow *self, unsigned index)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_ref(self->problems);
    const AgogeRemark *remark = remarks->pdata[index];

    self->next_problem = index + 1;
    if (remark->file)
        agoge_window_jump(self, &(AgogePlace){remark->file, remark->line, remark->column});
    if (remark->value) {
        agoge_window_show_charts(self, false);
        agoge_results_view_reveal(self->results, remark->value, remark->element);
    }
    return remark->file || remark->value;
}

static void on_row_activated(AgogeWindow *self, GtkListBoxRow *row)
{
    jump(self, gtk_list_box_row_get_index(row));
}

static void jump_to_next(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    for (unsigned i = 0; i < self->problems->len; i++) {
        if (jump(self, self->next_problem % self->problems->len))
            return;
    }
}

static void debug(AgogeWindow *self, const AgogeRemark *remark)
{
    AgogeVisit visit = {remark->item, {remark->file, remark->line, remark->column}};

    agoge_window_debug(self,
                       remark->has_item ? (AgogeRequest){AGOGE_REQUEST_FINDING, .visit = visit}
                       : remark->has_culprit
                           ? (AgogeRequest){AGOGE_REQUEST_CULPRIT}
                           : (AgogeRequest){AGOGE_REQUEST_ELEMENT, remark->value, remark->element});
}

static void debug_problem(GSimpleAction *action, GVariant *index, void *data)
{
    AgogeWindow *self = data;

    if (g_variant_get_uint32(index) < self->problems->len)
        debug(self, self->problems->pdata[g_variant_get_uint32(index)]);
}

/* The one that was last gone to, or else the next that has a work-item. */
static void debug_next(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    unsigned count = self->problems->len, first = MAX(self->next_problem, 1) - 1;

    for (unsigned i = 0; i < count; i++) {
        const AgogeRemark *remark = self->problems->pdata[(first + i) % count];
        if (can_be_debugged(remark)) {
            debug(self, remark);
            return;
        }
    }
    agoge_window_toast(self, "No problem names a work-item");
}

void agoge_window_init_problems(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"next-problem", jump_to_next},
        {"debug-problem", debug_problem, "u"},
        {"debug-next-problem", debug_next},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    self->problems = agoge_remarks_new();
    self->problem_list = agoge_list_new("problems");
    gtk_list_box_set_placeholder(self->problem_list,
                                 agoge_add_classes(gtk_label_new("No problems"), "dim-label"));
    g_signal_connect_swapped(self->problem_list, "row-activated", G_CALLBACK(on_row_activated),
                             self);
    self->problems_page =
        adw_view_stack_add_titled_with_icon(self->messages, agoge_scroller_new(self->problem_list),
                                            "problems", "Problems", "dialog-warning-symbolic");
}
