/* Debugging: its actions, and what the window does with its answers. */
#include "app/app.h"
#include "window/window-private.h"

static const struct {
    const char *action;
    AgogeRequest request;
} moves[] = {
    {"step-over", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_OVER}},
    {"step-into", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_INTO}},
    {"step-out", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_OUT}},
    {"back-over", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_OVER, .is_backwards = true}},
    {"back-into", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_INTO, .is_backwards = true}},
    {"back-out", {AGOGE_REQUEST_STEP, .stride = AGOGE_STRIDE_OUT, .is_backwards = true}},
    {"run-on", {AGOGE_REQUEST_RUN}},
    {"run-back", {AGOGE_REQUEST_RUN, .is_backwards = true}},
    {"run-to-cursor", {AGOGE_REQUEST_LINE}},
    {"run-to-nan", {AGOGE_REQUEST_NAN}},
    {"trace-again", {AGOGE_REQUEST_LOOK}},
};

void agoge_window_debug(AgogeWindow *self, AgogeRequest request)
{
    if (!self->setup)
        return;
    agoge_window_end_loop(self);
    agoge_window_warn_of_unsaved_parts(self);
    agoge_window_show_charts(self, false);
    agoge_replay_begin(self->replay, self->setup);
    agoge_replay_ask(self->replay, request);
}

static unsigned get_cursor_line(AgogeEditor *editor)
{
    GtkTextIter cursor = agoge_text_document_get_cursor(editor->document);

    return gtk_text_iter_get_line(&cursor) + 1;
}

static AgogePlace get_cursor_place(AgogeWindow *self)
{
    AgogeEditor *editor = agoge_window_get_editor(self);

    return agoge_replay_name_line(self->replay, editor->document, get_cursor_line(editor));
}

static GArray *list_breakpoints(AgogeWindow *self, bool is_to_cursor)
{
    GArray *breakpoints = g_array_new(false, false, sizeof(AgogeBreakpoint));
    AgogeBreakpoint cursor = {get_cursor_place(self)};
    AgogeEditor *editor;

    if (is_to_cursor)
        return g_array_append_val(breakpoints, cursor);
    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_breakpoints_collect(editor, self->replay, breakpoints);
    return breakpoints;
}

static void move(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    size_t i = 0;

    while (!g_str_equal(moves[i].action, g_action_get_name(G_ACTION(action))))
        i++;
    AgogeRequest request = moves[i].request;
    if (request.kind == AGOGE_REQUEST_RUN || request.kind == AGOGE_REQUEST_LINE)
        request.breakpoints = list_breakpoints(self, request.kind == AGOGE_REQUEST_LINE);
    agoge_replay_ask(self->replay, request);
}

static void choose_item(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    agoge_window_show_gallery(self, false);
    gtk_menu_button_popup(self->debug_button);
}

static void load_chooser(AgogeWindow *self, GtkWidget *chooser)
{
    agoge_item_chooser_load(chooser, self->setup, self->replay->moment);
}

static void debug_item(GSimpleAction *action, GVariant *parameter, void *self)
{
    AgogeRequest request = {AGOGE_REQUEST_VISIT};
    const char *text, *step;
    guint64 launch;

    g_variant_get(parameter, "(&s&st)", &text, &step, &launch);
    if (!agoge_work_item_parse(text, &request.visit.item, NULL))
        return;
    request.visit.item.step = *step ? step : NULL;
    request.visit.item.launch = launch;
    gtk_widget_grab_focus(GTK_WIDGET(agoge_window_get_editor(self)));
    agoge_window_debug(self, request);
}

/* These three take the name of an array, and an element of it. */
static void use_element(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    const char *verb = g_action_get_name(G_ACTION(action)), *name;
    guint64 element;

    g_variant_get(parameter, "(&st)", &name, &element);
    if (g_str_equal(verb, "show-traced"))
        agoge_results_view_reveal_traced(self->results, name, element);
    else if (g_str_equal(verb, "debug-probed"))
        agoge_replay_debug_probed(self->replay, name, element);
    else
        agoge_window_debug(self, (AgogeRequest){AGOGE_REQUEST_ELEMENT, name, element});
}

static void debug_writer(GSimpleAction *action, GVariant *access, void *data)
{
    AgogeReplay *replay = AGOGE_WINDOW(data)->replay;

    agoge_replay_ask(replay,
                     (AgogeRequest){AGOGE_REQUEST_WRITER, .index = g_variant_get_uint64(access),
                                    .bookmark = agoge_replay_get_bookmark(replay)});
}

static void probe(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    g_autofree char *name =
        agoge_find_name_at(agoge_text_document_get_cursor(agoge_window_get_editor(self)->document));

    if (!name) {
        agoge_window_toast(self, "Put the cursor on a variable to see it over the whole grid");
        return;
    }
    name[strcspn(name, ".")] = '\0';
    agoge_replay_ask(self->replay, (AgogeRequest){AGOGE_REQUEST_PROBE, name,
                                                  .visit.place = get_cursor_place(self)});
}

static void set_breakpoint(GSimpleAction *action, GVariant *parameter, void *self)
{
    AgogeEditor *editor = agoge_window_get_editor(self);

    if (g_str_equal(g_action_get_name(G_ACTION(action)), "breakpoint"))
        agoge_breakpoints_toggle(editor, get_cursor_line(editor));
    else
        agoge_breakpoints_ask_condition(editor, get_cursor_line(editor));
}

static void go_back(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_replay_go_back(AGOGE_WINDOW(self)->replay);
}

static void end(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_replay_end(AGOGE_WINDOW(self)->replay);
}

static void copy_step(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    agoge_copy_labels(self->debug_bar, adw_view_stack_page_get_child(self->debug_page));
}

/* The focus stays where it is, as on a slider, unless another tab has to be shown. */
static void show_place(AgogeWindow *self, const AgogePlace *place)
{
    AgogeEditor *editor = agoge_window_get_editor(self);

    if (agoge_place_is_in(place, editor->document))
        agoge_editor_move_cursor(editor, place->line, place->column);
    else
        agoge_window_jump(self, place);
}

/* The results are to be those that are being debugged. A check's findings stay while they hold. */
static void take_outcome(AgogeWindow *self, const AgogeLaneOutcome *outcome)
{
    AgogeSetup *setup = self->setup;

    if (outcome->revision != setup->revision || setup->result_revision == setup->revision ||
        (setup->run_revision == setup->revision && setup->error))
        return;
    bool is_of_loop =
        setup->is_result_of_loop && agoge_result_get_times(outcome->result)->iterations ==
                                        agoge_result_get_times(setup->result)->iterations;
    agoge_setup_take_run(setup, outcome);
    setup->is_result_of_loop |= is_of_loop;
}

static void say(AgogeWindow *self, const char *sentence)
{
    g_autofree char *text = g_strdup(sentence);

    text[0] = g_ascii_toupper(text[0]);
    agoge_window_toast(self, text);
}

static void report_error(AgogeWindow *self, const AgogeRequest *request)
{
    const GError *error = request->error;
    const AgogePlace *place = agoge_error_get_place(error);

    if (error->code == AGOGE_ERROR_CANCELLED) {
        agoge_log("Tracing stopped");
    } else if (request->is_quiet && request->kind == AGOGE_REQUEST_LOOK) {
        agoge_log("Tracing failed: %s", error->message);
    } else {
        say(self, agoge_request_explain_error(request));
        if (place && place->file && request->kind == AGOGE_REQUEST_RUN)
            show_place(self, place);
    }
}

static void on_answered(AgogeWindow *self, const AgogeRequest *request)
{
    AgogeReplay *replay = self->replay;

    if (request->outcome)
        take_outcome(self, request->outcome);
    if (request->has_new_trace)
        agoge_log("Debugging %s", request->moment->title);
    if (request->probe)
        agoge_log("Probed %s at line %u", request->name, request->visit.place.line);
    if (request->probe && (!request->is_quiet || agoge_results_view_shows_probe(self->results))) {
        g_autoptr(GPtrArray) subjects = agoge_replay_list_subjects(replay);
        const AgogeSubject *latest = subjects->pdata[subjects->len - 1];
        agoge_results_view_show_traced(self->results, subjects);
        agoge_results_view_reveal_traced(self->results, latest->name, SIZE_MAX);
    }
    if (request->remark && !request->is_quiet)
        say(self, request->remark);
    if (request->moment && !request->is_quiet && agoge_replay_get_current(replay)) {
        adw_view_stack_set_visible_child_name(self->messages, "debug");
        show_place(self, &request->moment->frames[0].place);
    }
    if (request->error)
        report_error(self, request);
}

static void show_panel(AgogeWindow *self, bool is_shown)
{
    if (is_shown == adw_view_stack_page_get_visible(self->debug_page))
        return;
    adw_view_stack_page_set_visible(self->debug_page, is_shown);
    agoge_window_lend_height(self);
    if (is_shown)
        adw_view_stack_set_visible_child_name(self->messages, "debug");
    else
        agoge_log("Debugging ended");
}

static void on_changed(AgogeWindow *self)
{
    AgogeReplay *replay = self->replay;
    bool is_on = replay->setup != NULL, is_current = agoge_replay_get_current(replay) != NULL;
    g_autoptr(GPtrArray) subjects = agoge_replay_list_subjects(replay);

    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        agoge_window_enable(self, moves[i].action, is_on);
    agoge_window_enable(self, "probe copy-step end-debugging", is_on);
    agoge_window_enable(self, "debug-writer", is_current);
    agoge_window_enable(self, "debug-back", is_current && replay->history->len > 0);
    agoge_window_update_stop(self);

    /* F10 would open the menu. */
    gtk_window_set_handle_menubar_accel(GTK_WINDOW(self), !is_on);
    show_panel(self, is_on);
    agoge_results_view_show_traced(self->results, subjects);
    agoge_results_view_mark(self->results, replay->value, replay->element);
}

void agoge_window_attach_debugger(AgogeWindow *self, AgogeEditor *editor)
{
    g_autoptr(GMenu) menu = g_menu_new();

    g_menu_append(menu, "Toggle _Breakpoint", "win.breakpoint");
    g_menu_append(menu, "Breakpoint C_ondition…", "win.breakpoint-condition");
    g_menu_append(menu, "Run to C_ursor", "win.run-to-cursor");
    g_menu_append(menu, "Show Over the Whole _Grid", "win.probe");
    gtk_text_view_set_extra_menu(GTK_TEXT_VIEW(editor->view), G_MENU_MODEL(menu));
    agoge_breakpoints_attach(editor);
    agoge_line_values_attach(editor, self->replay);
    agoge_value_hover_attach(editor, self->replay);
}

void agoge_window_init_debug(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"debug", choose_item},
        {"debug-item", debug_item, "(sst)"},
        {"debug-element", use_element, "(st)"},
        {"debug-probed", use_element, "(st)"},
        {"show-traced", use_element, "(st)"},
        {"debug-writer", debug_writer, "t"},
        {"debug-back", go_back},
        {"probe", probe},
        {"breakpoint", set_breakpoint},
        {"breakpoint-condition", set_breakpoint},
        {"copy-step", copy_step},
        {"end-debugging", end},
    };
    GtkWidget *chooser = agoge_item_chooser_new();

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        g_action_map_add_action_entries(G_ACTION_MAP(self), &(GActionEntry){moves[i].action, move},
                                        1, self);
    gtk_menu_button_set_popover(self->debug_button, chooser);
    g_signal_connect_swapped(chooser, "show", G_CALLBACK(load_chooser), self);
    self->debug_page =
        adw_view_stack_add_titled_with_icon(self->messages, agoge_debug_panel_new(self->replay),
                                            "debug", "Debug", "agoge-debug-symbolic");
    adw_view_stack_page_set_visible(self->debug_page, false);
    g_signal_connect_swapped(self->replay, "answered", G_CALLBACK(on_answered), self);
    g_signal_connect_swapped(self->replay, "changed", G_CALLBACK(on_changed), self);
    on_changed(self);
}
