#include "app/app.h"
#include "run/changes.h"
#include "run/fit.h"
#include "run/setup-private.h"

G_DEFINE_FINAL_TYPE(AgogeSetup, agoge_setup, G_TYPE_OBJECT)

static unsigned edited_signal, replaced_signal, updated_signal;

/* Those of all open tabs. A project runs its steps' sources as their tabs have them. */
static GList *open_setups;

static void agoge_setup_finalize(GObject *object)
{
    AgogeSetup *self = AGOGE_SETUP(object);

    open_setups = g_list_remove(open_setups, self);
    g_object_unref(self->document);
    agoge_settings_free(self->settings);
    g_free(self->project_path);
    agoge_settings_free(self->project);
    g_clear_object(&self->project_monitor);
    agoge_signature_unref(self->signature);
    agoge_result_unref(self->planned);
    agoge_result_unref(self->profiled);
    agoge_result_unref(self->result);
    g_clear_error(&self->error);
    g_ptr_array_unref(self->remarks);
    g_strfreev(self->files);
    g_ptr_array_unref(self->monitors);
    G_OBJECT_CLASS(agoge_setup_parent_class)->finalize(object);
}

static void agoge_setup_class_init(AgogeSetupClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_setup_finalize;
    edited_signal = g_signal_new("edited", AGOGE_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_STRING);
    replaced_signal = g_signal_new("replaced", AGOGE_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
    g_signal_new("saved", AGOGE_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    updated_signal = g_signal_new("updated", AGOGE_TYPE_SETUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void agoge_setup_init(AgogeSetup *self)
{
    self->revision = 1;
    self->settings = agoge_settings_new();
    self->remarks = agoge_remarks_new();
    self->monitors = g_ptr_array_new_with_free_func(g_object_unref);
}

void agoge_setup_note_change(AgogeSetup *self, const char *argument)
{
    self->revision++;
    g_signal_emit(self, edited_signal, 0, argument);
}

void agoge_setup_note_saved_change(AgogeSetup *self)
{
    agoge_setup_note_change(self, NULL);
    g_signal_emit_by_name(self, "saved");
}

static bool has_step_source(AgogeSetup *self, AgogeSetup *other)
{
    return agoge_settings_has_step_source(self->settings, other->document->path);
}

static void on_text_edited(AgogeSetup *self)
{
    for (GList *other = open_setups; other; other = other->next) {
        if (other->data == self || has_step_source(other->data, self))
            agoge_setup_note_change(other->data, NULL);
    }
}

AgogeSetup *agoge_setup_find_owner(AgogeSetup *self)
{
    for (GList *other = open_setups; other && !self->project; other = other->next) {
        if (has_step_source(other->data, self))
            return other->data;
    }
    return self;
}

AgogeTextDocument *agoge_find_open_document(const char *path)
{
    for (GList *item = open_setups; item; item = item->next) {
        AgogeSetup *setup = item->data;
        if (g_str_equal(setup->document->path, path))
            return setup->document;
    }
    return NULL;
}

AgogeTextDocument *agoge_setup_find_unsaved_source(AgogeSetup *self)
{
    for (GList *item = open_setups; item; item = item->next) {
        AgogeSetup *other = item->data;
        if (has_step_source(self, other) && agoge_text_document_is_modified(other->document))
            return other->document;
    }
    return NULL;
}

void agoge_setup_close(AgogeSetup *self)
{
    self->is_closed = true;
    agoge_setup_remember(self);
    agoge_text_document_discard_draft(self->document);
    open_setups = g_list_remove(open_setups, self);
    if (agoge_text_document_is_modified(self->document))
        on_text_edited(self);
}

AgogeSetup *agoge_setup_new(AgogeTextDocument *document)
{
    AgogeSetup *self = g_object_new(AGOGE_TYPE_SETUP, NULL);

    self->document = g_object_ref(document);
    open_setups = g_list_append(open_setups, self);
    g_signal_connect_object(document, "edited", G_CALLBACK(on_text_edited), self,
                            G_CONNECT_SWAPPED);
    agoge_setup_recover(self);
    return self;
}

static const char *null_if_empty(const char *text)
{
    return text && *text ? text : NULL;
}

static void note_edit(AgogeSetup *self, const char *name)
{
    agoge_setup_set_edited(self, true);
    agoge_setup_note_change(self, name);
}

const AgogeSettings *agoge_setup_get_defaults(AgogeSetup *self)
{
    return agoge_settings_has_steps(self->settings) ? self->project : NULL;
}

void agoge_setup_set_value(AgogeSetup *self, const char *name, const char *text)
{
    if (!null_if_empty(text) && agoge_setup_get_defaults(self))
        text = agoge_settings_get_value(self->project, name);
    if (g_strcmp0(null_if_empty(text), agoge_settings_get_value(self->settings, name)) == 0)
        return;
    agoge_settings_set_value(self->settings, name, null_if_empty(text));
    note_edit(self, name);
}

bool agoge_setup_set_option(AgogeSetup *self, const char *option, const char *name,
                            const char *text, GError **error)
{
    text = null_if_empty(text);
    if (g_strcmp0(text, agoge_get_setting(self->settings, option, name)) == 0)
        return true;
    if (!agoge_set_setting(self->settings, option, name, text, error))
        return false;
    note_edit(self, NULL);
    return true;
}

bool agoge_setup_set_list(AgogeSetup *self, const char *option, const char *words, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(self->settings);
    g_autofree char *stripped = g_strstrip(g_strdup(words));
    g_auto(GStrv) items = NULL;

    if (*stripped && !g_shell_parse_argv(stripped, NULL, &items, error))
        return false;
    agoge_settings_set(settings, option, NULL, NULL);
    for (char **item = items; item && *item; item++) {
        if (!agoge_settings_set(settings, option, *item, error))
            return false;
    }
    agoge_settings_free(self->settings);
    self->settings = g_steal_pointer(&settings);
    note_edit(self, NULL);
    return true;
}

static void note_replacement(AgogeSetup *self, const char *name)
{
    g_signal_emit(self, replaced_signal, 0);
    note_edit(self, name);
}

void agoge_setup_load_file(AgogeSetup *self, const char *name, const char *path)
{
    g_autofree char *content_type = g_content_type_guess(path, NULL, 0, NULL);
    const AgogeParam *param = agoge_setup_find_param(self, name);
    g_autofree char *file_name = g_filename_display_basename(path);

    agoge_log("Loaded %s into %s", file_name, name);
    agoge_settings_set_value(self->settings, name, path);
    if (g_str_has_prefix(content_type, "image/") || (param && param->kind == AGOGE_KIND_IMAGE)) {
        agoge_settings_set(self->settings, "global", NULL, NULL);
        agoge_settings_set(self->settings, "offset", NULL, NULL);
    }
    note_replacement(self, name);
}

void agoge_setup_apply_timing(AgogeSetup *self, const AgogeTiming *timing)
{
    agoge_timing_apply(timing, self->settings);
    note_replacement(self, NULL);
}

void agoge_setup_reset(AgogeSetup *self, const char *name)
{
    const AgogeSettings *defaults = agoge_setup_get_defaults(self);

    if (name) {
        agoge_reset_argument(self->settings, defaults, name);
    } else {
        agoge_reset_arguments(self->settings, defaults);
        agoge_copy_setting(self->settings, defaults, "global", NULL);
        agoge_copy_setting(self->settings, defaults, "local", NULL);
        agoge_copy_setting(self->settings, defaults, "offset", NULL);
        agoge_copy_names(self->settings, defaults, "step-local");
    }
    note_replacement(self, name ?: "");
}

AgogeSettings *agoge_setup_compose(AgogeSetup *self)
{
    AgogeSettings *settings = agoge_settings_copy(self->settings);
    g_autofree char *text = agoge_text_document_dup_text(self->document);

    agoge_settings_set_source(settings, self->document->path, text);
    agoge_settings_set_make_up_values(settings, true);
    for (GList *item = open_setups; item; item = item->next) {
        AgogeSetup *other = item->data;
        if (has_step_source(self, other)) {
            g_autofree char *own = agoge_text_document_dup_text(other->document);
            agoge_settings_set_step_text(settings, other->document->path, own);
        }
    }
    return settings;
}

static void on_file_changed(AgogeSetup *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        agoge_setup_note_saved_change(self);
}

/* The document and the project have watchers of their own. */
static void watch_files(AgogeSetup *self, const char *const *files)
{
    if (!*files || (self->files && g_strv_equal((const char *const *)self->files, files)))
        return;
    g_strfreev(self->files);
    self->files = g_strdupv((GStrv)files);
    g_ptr_array_set_size(self->monitors, 0);
    for (const char *const *path = files; *path; path++) {
        g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
        if (g_str_equal(absolute, self->document->path) ||
            g_strcmp0(absolute, self->project_path) == 0)
            continue;
        GFileMonitor *monitor = agoge_watch_file(absolute, G_CALLBACK(on_file_changed), self);
        if (monitor)
            g_ptr_array_add(self->monitors, monitor);
    }
}

static void adopt_plan(AgogeSetup *self, const AgogeLaneOutcome *outcome)
{
    AgogeSignature *signature = agoge_result_get_signature(outcome->result);

    if (outcome->revision < self->plan_revision)
        return;
    self->plan_revision = outcome->revision;
    if (signature) {
        g_clear_pointer(&self->signature, agoge_signature_unref);
        self->signature = agoge_signature_ref(signature);
    }
    if (outcome->has_plan) {
        g_clear_pointer(&self->planned, agoge_result_unref);
        self->planned = agoge_result_ref(outcome->result);
    }
    watch_files(self, agoge_result_get_files(outcome->result));
}

static void set_remarks(AgogeSetup *self, GPtrArray *remarks, const GError *error, bool has_values)
{
    g_clear_error(&self->error);
    self->error = error ? g_error_copy(error) : NULL;
    self->is_result_stale = error && !has_values;
    g_ptr_array_unref(self->remarks);
    self->remarks = g_ptr_array_ref(remarks);
}

void agoge_setup_show_remarks(AgogeSetup *self, GPtrArray *remarks, const GError *error)
{
    set_remarks(self, remarks, error, false);
    g_signal_emit(self, updated_signal, 0);
}

void agoge_setup_take_plan(AgogeSetup *self, const AgogeLaneOutcome *outcome)
{
    adopt_plan(self, outcome);
    if (outcome->revision > self->run_revision)
        agoge_setup_show_remarks(self, outcome->remarks, outcome->error);
    else
        g_signal_emit(self, updated_signal, 0);
}

void agoge_setup_take_run(AgogeSetup *self, const AgogeLaneOutcome *outcome)
{
    bool is_stopped = g_error_matches(outcome->error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED);
    bool has_news = !is_stopped && (outcome->error || outcome->revision >= self->plan_revision);

    adopt_plan(self, outcome);
    if (outcome->has_values)
        agoge_setup_set_result(self, outcome->result, outcome->revision);
    if (has_news) {
        self->run_revision = outcome->revision;
        set_remarks(self, outcome->remarks, outcome->error, outcome->has_values);
    }
    g_signal_emit(self, updated_signal, 0);
}

void agoge_setup_take_warnings(AgogeSetup *self)
{
    size_t count = agoge_diagnostics_get_count(agoge_result_get_diagnostics(self->result));
    if (self->error || count <= self->remarks->len)
        return;

    g_autoptr(AgogeLaneOutcome) outcome = agoge_lane_outcome_new(self->result, NULL);
    agoge_setup_show_remarks(self, outcome->remarks, NULL);
}

void agoge_setup_set_result(AgogeSetup *self, AgogeResult *snapshot, unsigned revision)
{
    g_clear_pointer(&self->result, agoge_result_unref);
    self->result = agoge_result_ref(snapshot);
    self->result_revision = revision;
    self->is_result_of_loop = false;
    if (agoge_result_get_profile(snapshot)) {
        agoge_result_unref(self->profiled);
        self->profiled = agoge_result_ref(snapshot);
        self->profile_revision = revision;
    }
}

void agoge_setup_note_loop(AgogeSetup *self, uint64_t n_iterations, bool is_steered)
{
    self->is_result_of_loop = self->result != NULL;
    self->is_result_steered = is_steered;
    self->n_loop_iterations = n_iterations;
}

void agoge_setup_drop_profile(AgogeSetup *self)
{
    g_clear_pointer(&self->profiled, agoge_result_unref);
    g_signal_emit(self, updated_signal, 0);
}

const AgogeKernel *agoge_setup_get_kernel(AgogeSetup *self)
{
    return agoge_fit_kernel(self->settings, self->signature);
}

const AgogeArgument *agoge_setup_find_argument(AgogeSetup *self, const char *name)
{
    const AgogeArgument *argument = NULL;

    for (size_t i = 0; self->planned && (argument = agoge_result_get_argument(self->planned, i));
         i++) {
        if (g_str_equal(argument->param->name, name))
            break;
    }
    return argument;
}

const AgogeParam *agoge_setup_find_param(AgogeSetup *self, const char *name)
{
    const AgogeKernel *kernel = agoge_setup_get_kernel(self);
    const AgogeArgument *argument = agoge_setup_find_argument(self, name);

    return kernel ? agoge_kernel_find_param(kernel, name, NULL) : argument ? argument->param : NULL;
}

bool agoge_setup_reads_file(AgogeSetup *self, const char *path)
{
    for (char **file = self->files; file && *file; file++) {
        g_autofree char *absolute = g_canonicalize_filename(*file, NULL);
        if (g_str_equal(absolute, path))
            return true;
    }
    return g_strcmp0(path, self->project_path) == 0 ||
           agoge_settings_has_step_source(self->settings, path);
}

bool agoge_setup_runs_text_of(AgogeSetup *self, AgogeTextDocument *document)
{
    return !agoge_text_document_is_modified(document) || document == self->document ||
           agoge_settings_has_step_source(self->settings, document->path);
}
