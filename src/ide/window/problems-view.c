#include "window/problems-view.h"

#include "forms/widgets.h"
#include "run/outcome.h"

#define MAX_ROWS 200

struct _AgogeProblemsView {
    AdwBin parent_instance;

    GtkListBox *list;
    GPtrArray *remarks;
    unsigned next;
};

G_DEFINE_FINAL_TYPE(AgogeProblemsView, agoge_problems_view, ADW_TYPE_BIN)

static unsigned jump_signal;

static GtkWidget *make_row(const AgogeRemark *remark)
{
    static const char *const looks[][2] = {
        [AGOGE_SEVERITY_NOTE] = {"dialog-information-symbolic", "dim-label"},
        [AGOGE_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
        [AGOGE_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
    };
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[remark->severity][0]);
    GtkWidget *message = agoge_wrapping_label_new(remark->message, NULL);
    g_autofree char *place = agoge_remark_describe_place(remark);

    gtk_widget_add_css_class(icon, looks[remark->severity][1]);
    gtk_widget_set_hexpand(message, true);
    gtk_box_append(box, icon);
    gtk_box_append(box, message);
    if (place)
        gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", place, "css-classes",
                                         (const char *[]){"dim-label", "numeric", NULL}, NULL));
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", place != NULL, NULL);
}

static bool are_equal(GPtrArray *a, GPtrArray *b)
{
    if (a->len != b->len)
        return false;
    for (unsigned i = 0; i < a->len; i++) {
        const AgogeRemark *x = a->pdata[i], *y = b->pdata[i];
        if (x->severity != y->severity || x->line != y->line || x->column != y->column ||
            g_strcmp0(x->file, y->file) != 0 || !g_str_equal(x->message, y->message))
            return false;
    }
    return true;
}

unsigned agoge_problems_view_show(AgogeProblemsView *self, GPtrArray *remarks)
{
    g_autoptr(GPtrArray) older = self->remarks;
    unsigned count = 0;

    self->remarks = remarks ? g_ptr_array_ref(remarks) : agoge_remarks_new();
    for (unsigned i = 0; i < self->remarks->len; i++)
        count += ((AgogeRemark *)self->remarks->pdata[i])->severity != AGOGE_SEVERITY_NOTE;
    if (are_equal(older, self->remarks))
        return count;

    self->next = 0;
    agoge_list_truncate(self->list, 0);
    for (unsigned i = 0; i < MIN(self->remarks->len, MAX_ROWS); i++)
        gtk_list_box_append(self->list, make_row(self->remarks->pdata[i]));
    return count;
}

static bool jump(AgogeProblemsView *self, unsigned index)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_ref(self->remarks);
    const AgogeRemark *remark = remarks->pdata[index];
    AgogePlace place = {remark->file, remark->line, remark->column};

    self->next = index + 1;
    if (place.file)
        g_signal_emit(self, jump_signal, 0, &place);
    return place.file != NULL;
}

static void on_row_activated(AgogeProblemsView *self, GtkListBoxRow *row)
{
    jump(self, gtk_list_box_row_get_index(row));
}

void agoge_problems_view_activate_next(AgogeProblemsView *self)
{
    for (unsigned i = 0; i < self->remarks->len; i++) {
        if (jump(self, self->next % self->remarks->len))
            return;
    }
}

static void agoge_problems_view_finalize(GObject *object)
{
    g_ptr_array_unref(AGOGE_PROBLEMS_VIEW(object)->remarks);
    G_OBJECT_CLASS(agoge_problems_view_parent_class)->finalize(object);
}

static void agoge_problems_view_class_init(AgogeProblemsViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_problems_view_finalize;
    jump_signal = g_signal_new("jump", AGOGE_TYPE_PROBLEMS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void agoge_problems_view_init(AgogeProblemsView *self)
{
    GtkWidget *placeholder = gtk_label_new("No problems");

    gtk_widget_add_css_class(placeholder, "dim-label");
    self->remarks = agoge_remarks_new();
    self->list = agoge_list_new("problems");
    gtk_list_box_set_placeholder(self->list, placeholder);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_row_activated), self);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                  GTK_POLICY_NEVER, "child", self->list, NULL));
}
