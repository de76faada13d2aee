/* Moving through traces, also where they are longer than a window. */
#include <agoge/unstable.h>

static const char nested[] = "float root(float x) {\n"
                             "    return sqrt(x);\n"
                             "}\n"
                             "kernel void k(global float *out, int n) {\n"
                             "    float2 last = 0;\n"
                             "    for (int i = 0; i < 2; i++) {\n"
                             "        int k = 0;\n"
                             "        do {\n"
                             "            last.y = root(n - 2 - k * i);\n"
                             "        } while (++k < n);\n"
                             "        if (n < 0)\n"
                             "            n = 0;\n"
                             "    }\n"
                             "    out[get_global_id(0)] = last.y;\n"
                             "}\n";

/* A round of the `do` has five steps, so one run of it takes more than a window. */
#define ROUNDS 300000
#define FIRST_ROUND 5
#define SECOND_START (FIRST_ROUND + 5 * ROUNDS + 4)

static const char relay[] = "kernel void k(global int *data) {\n"
                            "    local int ring[4];\n"
                            "    int i = get_local_id(0), got = data[get_global_id(0)];\n"
                            "    for (int turn = 1; turn < 3; turn++) {\n"
                            "        ring[(i + turn) % 4] = got;\n"
                            "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "        got = ring[i];\n"
                            "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    }\n"
                            "    data[get_global_id(0)] = got;\n"
                            "}\n";

typedef struct {
    AgogeJob *job;
    AgogeDebugger *debugger;
    AgogeTrace *trace;
} Traced;

static void traced_clear(Traced *self)
{
    agoge_trace_free(self->trace);
    agoge_debugger_free(self->debugger);
    agoge_job_free(self->job);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traced, traced_clear)

static Traced trace_item(const char *source, const char *words, size_t id)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse("debug", (const char *const *)list, NULL);
    Traced self;

    agoge_settings_set_source(settings, "k.cl", source);
    self.job = agoge_job_new(session, settings);
    self.debugger = agoge_debugger_new(self.job, &error);
    g_assert_no_error(error);
    self.trace = agoge_debugger_trace(self.debugger,
                                      &(AgogeWorkItem){NULL, AGOGE_LAST_LAUNCH, 1, {id}}, &error);
    g_assert_no_error(error);
    return self;
}

static Traced trace_nested(void)
{
    return trace_item(nested, "out=zeros:2 n=" G_STRINGIFY(ROUNDS), 1);
}

static uint64_t step(AgogeTrace *trace, uint64_t from, AgogeStride stride, bool is_backwards)
{
    g_assert_true(agoge_trace_step(trace, stride, is_backwards, &from, NULL));
    return from;
}

static const AgogeTracedLine *find_line(const AgogeMoment *moment, unsigned number)
{
    for (size_t i = 0; i < moment->n_lines; i++) {
        if (moment->lines[i].place.line == number)
            return &moment->lines[i];
    }
    g_assert_not_reached();
}

static void test_strides(void)
{
    g_auto(Traced) self = trace_nested();

    g_assert_cmpuint(step(self.trace, FIRST_ROUND, AGOGE_STRIDE_INTO, false), ==, FIRST_ROUND + 1);
    g_assert_cmpuint(step(self.trace, FIRST_ROUND, AGOGE_STRIDE_OVER, false), ==, FIRST_ROUND + 4);
    g_assert_cmpuint(step(self.trace, FIRST_ROUND + 4, AGOGE_STRIDE_OVER, true), ==, FIRST_ROUND);
    g_assert_cmpuint(step(self.trace, FIRST_ROUND + 1, AGOGE_STRIDE_OUT, false), ==,
                     FIRST_ROUND + 3);
    g_assert_cmpuint(step(self.trace, FIRST_ROUND + 2, AGOGE_STRIDE_OUT, true), ==, FIRST_ROUND);
    g_assert_cmpuint(step(self.trace, 0, AGOGE_STRIDE_INTO, true), ==, 0);
}

static void test_moment_in_a_later_window(void)
{
    g_auto(Traced) self = trace_nested();
    g_autoptr(AgogeMoment) moment =
        agoge_trace_look(self.trace, FIRST_ROUND + 5 * 200000 + 1, NULL);
    const AgogeFrame *kernel = &moment->frames[1];

    g_assert_cmpuint(moment->n_frames, ==, 2);
    g_assert_cmpstr(moment->frames->function, ==, "root");
    g_assert_cmpstr(moment->frames->variables->text, ==, "299998");
    g_assert_true(moment->frames->variables->is_new);
    g_assert_cmpuint(kernel->place.line, ==, 9);
    g_assert_cmpuint(kernel->n_variables, ==, 5);
    g_assert_cmpstr(kernel->variables[0].text, ==, "&out[0]");
    g_assert_cmpstr(kernel->variables[2].parts[0].text, ==, "0");
    g_assert_cmpstr(kernel->variables[4].text, ==, "200000");

    g_assert_cmpuint(moment->n_loops, ==, 2);
    g_assert_cmpuint(moment->loops[0].round, ==, 200000);
    g_assert_cmpuint(moment->loops[0].n_rounds, ==, ROUNDS);
    g_assert_cmpuint(moment->loops[1].round, ==, 0);
    g_assert_cmpuint(moment->loops[1].n_rounds, ==, 2);

    g_assert_cmpstr(find_line(moment, 10)->text, ==, "k = 200000   true");
    g_assert_cmpint(find_line(moment, 11)->state, ==, AGOGE_LINE_WILL_RUN);
    g_assert_cmpint(find_line(moment, 12)->state, ==, AGOGE_LINE_NEVER_RUNS);
}

static void test_rounds_and_visits(void)
{
    g_auto(Traced) self = trace_nested();
    uint64_t at = SECOND_START + 4;

    for (const uint64_t *round = (uint64_t[]){250000, 0, ROUNDS - 1, 1, ROUNDS}; *round < ROUNDS;
         round++) {
        g_assert_true(agoge_trace_go_to_round(self.trace, 0, *round, &at, NULL));
        g_assert_cmpuint(at, ==, SECOND_START + 5 * *round + 4);
    }
    g_assert_true(agoge_trace_go_to_round(self.trace, 1, 0, &at, NULL));
    g_assert_cmpuint(at, ==, FIRST_ROUND + 4);

    g_assert_true(
        agoge_trace_go_to_visit(self.trace, &(AgogePlace){"k.cl", 2}, ROUNDS + 7, &at, NULL));
    g_assert_cmpuint(at, ==, SECOND_START + 5 * 7 + 2);
}

static void test_breakpoints_and_nan(void)
{
    g_auto(Traced) self = trace_nested();
    g_autoptr(GError) error = NULL;
    AgogeBreakpoint stop = {{"k.cl", 10}, "k == 123456 && last.y > 0"};
    uint64_t at = 0, last = agoge_trace_count_steps(self.trace) - 1;
    bool is_found;

    for (const uint64_t *start = (uint64_t[]){FIRST_ROUND, SECOND_START, 0}; *start; start++) {
        g_assert_true(agoge_trace_run(self.trace, &stop, 1, false, &at, &is_found, NULL) &&
                      is_found);
        g_assert_cmpuint(at, ==, *start + 5 * 123455 + 4);
    }
    g_assert_true(agoge_trace_run(self.trace, &stop, 1, true, &at, &is_found, NULL) && is_found);
    g_assert_cmpuint(at, ==, FIRST_ROUND + 5 * 123455 + 4);
    g_assert_true(agoge_trace_run(self.trace, &(AgogeBreakpoint){{"k.cl", 12}}, 1, false, &at,
                                  &is_found, NULL));
    g_assert_true(!is_found && at == last);

    stop.condition = "x > 0";
    g_assert_false(agoge_trace_run(self.trace, &stop, 1, true, &at, &is_found, &error));
    g_assert_nonnull(strstr(error->message, "there is no variable 'x' here"));

    g_assert_true(agoge_trace_go_to_nan(self.trace, &at, &is_found, NULL) && is_found);
    g_assert_cmpuint(at, ==, SECOND_START + 5 * (ROUNDS - 1) + 2);
}

static void test_writers_in_local_memory(void)
{
    g_auto(Traced) self = trace_item(relay, "data=iota:8 --local 4", 6);
    g_autoptr(GArray) inputs = agoge_trace_list_inputs(self.trace, NULL);
    const AgogeTracedInput *input = (AgogeTracedInput *)inputs->data;
    uint64_t at = 0;
    bool is_found;

    for (size_t turn = 1; turn < 3; turn++) {
        agoge_trace_run(self.trace, &(AgogeBreakpoint){{"k.cl", 7}}, 1, false, &at, &is_found,
                        NULL);
        g_autoptr(AgogeWriters) writers = agoge_trace_find_writers(self.trace, at, 0, NULL);

        /* In the second turn, the writer of the first is listed too. */
        g_assert_cmpuint(writers->total, ==, turn);
        g_assert_cmpuint(writers->writers->item.id[0], ==, 6 - turn);
        g_assert_cmpuint(writers->writers->position, ==, at - 2);
    }
    g_assert_cmpuint(inputs->len, ==, 1);
    g_assert_cmpmem(input->elements, input->n_elements * sizeof(size_t), &(size_t){6},
                    sizeof(size_t));
    g_assert_cmpint(((int *)agoge_array_get_data(input->array))[6], ==, 6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/debugger/strides", test_strides);
    g_test_add_func("/debugger/later-window", test_moment_in_a_later_window);
    g_test_add_func("/debugger/rounds", test_rounds_and_visits);
    g_test_add_func("/debugger/breakpoints", test_breakpoints_and_nan);
    g_test_add_func("/debugger/local-writers", test_writers_in_local_memory);
    return g_test_run();
}
