/* From a project's groups and keys to its pipeline. */
#include <string.h>

#include "model/text.h"
#include "project/file.h"

#define DEEPEST_LOOP 16

/* The groups whose keys are names that the user chooses. [values] is read first, so that a formula
 * with the name of a value can be refused. */
static const char *const named_groups[] = {"values", "formulas", "sizes", "constants", NULL};
static const char *const step_keys[] = {"kernel",  "global",    "local",  "offset", "clear",
                                        "swap",    "count",     "split",  "arg.",   "split.",
                                        "require", "otherwise", "source", NULL};
static const char *const loop_keys[] = {"steps",      "count", "until",      "every",
                                        "test-steps", "leap",  "leap-steps", NULL};

static bool has_steps(const AgogeProjectFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
    char **group = groups;

    while (*group && (g_str_equal(*group, "project") || g_str_equal(*group, "values")))
        group++;
    return *group || g_key_file_has_key(file->keys, "project", "results", NULL);
}

/* A known key that ends with a dot stands for all that start with it. Variants for other devices
 * are checked too, so that a slip does not wait for such a device. */
static bool check_keys(const AgogeProjectFile *file, const char *group, const char *const *known,
                       GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file->keys, group, NULL, NULL);

    for (char **key = keys; *key; key++) {
        size_t length = strcspn(*key, ".[");
        g_autofree char *stem = g_strndup(*key, length + ((*key)[length] == '.'));
        if (g_strv_contains(known, stem))
            continue;
        g_autofree char *hint = agoge_hint(stem, known, "it can have");
        bool may_be_argument = known == step_keys && !agoge_suggest(stem, known);
        return agoge_key_fail(agoge_key_read(file, group, *key), error, "there is no such key%s%s",
                              hint, may_be_argument ? "; an argument is set as arg.NAME=" : "");
    }
    return true;
}

/* Refuses a key that could have no effect, such as global= in a step with no kernel. */
static bool check_keys_apply(const AgogeProjectFile *file, const char *group, GError **error)
{
    static const char *const without_kernel[] = {"clear", "swap", "count", "require", NULL};
    g_auto(GStrv) keys = g_key_file_get_keys(file->keys, group, NULL, NULL);

    for (char **key = keys; *key; key++) {
        g_autofree char *stem = g_strndup(*key, strcspn(*key, "["));
        const char *needed = g_str_equal(stem, "otherwise") ? "require" : "kernel";
        if (!g_strv_contains(without_kernel, stem) &&
            !agoge_list_has_stem((const char *const *)keys, needed, "["))
            return agoge_key_fail(agoge_key_read(file, group, *key), error,
                                  "this has no effect in a step without %s=", needed);
    }
    return true;
}

static bool check_lists(const AgogeProjectFile *file, const char *group, GError **error)
{
    static const char *const lists[] = {"results", "clear",      "swap",
                                        "steps",   "test-steps", "leap-steps"};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const AgogeKey *key = agoge_key_read(file, group, lists[i]);
        if (key && strchr(key->text, ','))
            return agoge_key_fail(key, error, "the names in a list are separated by ;");
    }
    return true;
}

static AgogeKey *read_number(const AgogeProjectFile *file, const char *group, const char *name)
{
    AgogeKey *key = agoge_key_read(file, group, name);
    if (key)
        key->expression = agoge_expression_new(key->text);
    return key;
}

static AgogeKey *read_sizes(const AgogeProjectFile *file, const char *group, const char *name)
{
    AgogeKey *key = agoge_key_read(file, group, name);
    if (key)
        key->expression = agoge_expression_new_for_sizes(key->text);
    return key;
}

static AgogeKey *read_list(const AgogeProjectFile *file, const char *group, const char *name)
{
    AgogeKey *key = agoge_key_read(file, group, name);
    if (key)
        key->names = agoge_project_file_get_list(file, group, name);
    return key;
}

/* An unknown word is no error yet: planning reports it, once the buffer's type is known. */
static AgogeKey *read_split(const AgogeProjectFile *file, const char *group, const char *name)
{
    static const char *const words[] = {[AGOGE_SPLIT_ROWS] = "rows",
                                        [AGOGE_SPLIT_SUM] = "sum",
                                        [AGOGE_SPLIT_MIN] = "min",
                                        [AGOGE_SPLIT_MAX] = "max",
                                        [AGOGE_SPLIT_MERGE] = "merge"};
    AgogeKey *key = agoge_key_read(file, group, name);

    for (size_t split = 0; split < G_N_ELEMENTS(words); split++) {
        if (g_strcmp0(key->text, words[split]) == 0)
            key->split = (AgogeSplit)split;
    }
    if (g_str_has_prefix(key->text, "rows:")) {
        key->split = AGOGE_SPLIT_ROWS;
        key->expression = agoge_expression_new_for_sizes(key->text + strlen("rows:"));
    }
    return key;
}

static AgogePipelineValue *add_value(const AgogeProjectFile *file, const AgogeKey *key)
{
    const AgogePipelineValue *known = agoge_pipeline_get_value(file->pipeline, key->name);
    if (known->name)
        return (AgogePipelineValue *)known;

    AgogePipelineValue *value = g_new0(AgogePipelineValue, 1);
    value->name = key->name;
    g_ptr_array_add(file->pipeline->values, value);
    return value;
}

static void read_value(const AgogeProjectFile *file, const char *name)
{
    AgogeKey *key = agoge_key_read(file, "values", name);
    AgogePipelineValue *value = add_value(file, key);
    g_autofree char *text = key->text;
    AgogeOperand number;

    key->text = agoge_move_paths(NULL, text, agoge_path_from_project, file->pipeline->path);
    value->value = key;
    value->like = g_str_has_prefix(text, "like:") ? key->text + strlen("like:") : NULL;
    value->is_real = agoge_operand_parse(text, &number) && !number.is_integer;
}

static bool read_formula(const AgogeProjectFile *file, const char *name, GError **error)
{
    AgogeKey *key = read_number(file, "formulas", name);
    AgogePipelineValue *value = add_value(file, key);

    value->formula = key;
    return !value->value ||
           agoge_key_fail(key, error, "the value on line %u would always hide this",
                          value->value->place.line);
}

static bool read_named_group(const AgogeProjectFile *file, const char *group, GError **error)
{
    g_auto(GStrv) names = agoge_project_file_get_keys(file, group);

    for (char **name = names; *name; name++) {
        if (!agoge_is_identifier(*name))
            return agoge_key_fail(agoge_key_read(file, group, *name), error, "this is not a name");

        if (g_str_equal(group, "values")) {
            read_value(file, *name);
        } else if (g_str_equal(group, "constants")) {
            g_ptr_array_add(file->pipeline->constants, read_number(file, group, *name));
        } else if (g_str_equal(group, "sizes")) {
            const AgogeKey *size = read_sizes(file, group, *name);
            add_value(file, size)->size = size;
        } else if (!read_formula(file, *name, error)) {
            return false;
        }
    }
    return true;
}

/* Steps that name one file share its build. */
static bool read_source(const AgogeProjectFile *file, AgogeStep *step, const char *group,
                        GError **error)
{
    GPtrArray *sources = file->pipeline->sources;
    AgogeKey *key = agoge_key_read(file, group, "source");
    if (!key)
        return true;

    g_autofree char *text = key->text;
    g_autofree char *usual = agoge_project_file_get(file, "project", "source");
    key->text = agoge_path_from_project(text, file->pipeline->path);
    if (!*text)
        return agoge_key_fail(key, error, "name the kernel's file: source=NAME.cl");
    if (agoge_paths_are_equal(text, usual))
        return true;

    for (step->source = 1; step->source < sources->len; step->source++) {
        if (agoge_paths_are_equal(key->text,
                                  ((const AgogeKey *)sources->pdata[step->source])->text))
            return true;
    }
    g_ptr_array_add(sources, key);
    return true;
}

static bool read_launch(const AgogeProjectFile *file, AgogeStep *step, const char *group,
                        GError **error)
{
    const AgogeKey *split = agoge_key_read(file, group, "split");
    g_auto(GStrv) keys = agoge_project_file_get_keys(file, group);

    if (!check_keys(file, group, step_keys, error) || !check_keys_apply(file, group, error))
        return false;

    step->kernel = agoge_key_read(file, group, "kernel");
    step->global = read_sizes(file, group, "global");
    step->local = read_sizes(file, group, "local");
    step->offset = read_sizes(file, group, "offset");
    step->clear = read_list(file, group, "clear");
    step->swap = read_list(file, group, "swap");
    step->require = read_number(file, group, "require");
    step->otherwise = agoge_key_read(file, group, "otherwise");
    step->may_split = !split || !g_str_equal(split->text, "no");
    if (step->local && g_str_equal(step->local->text, "auto"))
        step->local = NULL;
    for (char **key = keys; *key; key++) {
        if (g_str_has_prefix(*key, "arg."))
            g_ptr_array_add(step->arguments, read_number(file, group, *key));
        else if (g_str_has_prefix(*key, "split."))
            g_ptr_array_add(step->splits, read_split(file, group, *key));
    }

    char **swapped = step->swap ? step->swap->names : NULL;
    if (split && step->may_split && !g_str_equal(split->text, "yes"))
        return agoge_key_fail(split, error, "write yes or no");
    if (swapped && (g_strv_length(swapped) != 2 || g_str_equal(swapped[0], swapped[1])))
        return agoge_key_fail(step->swap, error, "name two buffers: swap=a;b");
    if (!step->kernel && !step->clear && !step->swap && !step->require)
        return agoge_key_fail(step->heading, error, "a step needs kernel, clear, swap or require");
    return read_source(file, step, group, error);
}

static bool read_loop(const AgogeProjectFile *file, AgogeStep *loop, const char *group,
                      GError **error)
{
    loop->steps = g_ptr_array_new();
    loop->test_steps = g_ptr_array_new();
    loop->leap_steps = g_ptr_array_new();
    loop->leap = read_number(file, group, "leap");
    loop->until = read_number(file, group, "until");
    loop->every = read_number(file, group, "every");
    return check_keys(file, group, loop_keys, error) &&
           (loop->count || agoge_key_fail(loop->heading, error,
                                          "a loop needs a count, which is its limit if it "
                                          "also has 'until'"));
}

static bool read_step(const AgogeProjectFile *file, const char *group, GError **error)
{
    const AgogeKey *heading = agoge_key_read(file, group, NULL);
    bool is_loop = g_str_has_prefix(group, "loop ");

    if (!is_loop && !g_str_has_prefix(group, "step "))
        return agoge_key_fail(heading, error,
                              "a group is [project], [constants], [values], [formulas], "
                              "[sizes], [step NAME] or [loop NAME]");

    const char *name = strchr(heading->text, ' ') + 1;
    if (!*name || strpbrk(name, " ;,") || agoge_pipeline_find_step(file->pipeline, name))
        return agoge_key_fail(heading, error,
                              "each step and loop needs a name of its own, in one word");

    AgogeStep *step = agoge_pipeline_add_step(file->pipeline);
    step->name = name;
    step->heading = heading;
    step->count = read_number(file, group, "count");
    return check_lists(file, group, error) &&
           (is_loop ? read_loop : read_launch)(file, step, group, error);
}

static bool link_list(const AgogePipeline *pipeline, const AgogeKey *key, GPtrArray *list,
                      GError **error)
{
    for (char **name = key ? key->names : NULL; name && *name; name++) {
        AgogeStep *step = agoge_pipeline_find_step(pipeline, *name);
        if (!step)
            return agoge_pipeline_fail_no_step(pipeline, *name, error) ||
                   agoge_key_blame(key, error);
        step->is_listed = true;
        g_ptr_array_add(list, step);
    }
    return true;
}

static bool link_loop(const AgogeProjectFile *file, AgogeStep *loop, GError **error)
{
    const char *group = loop->heading->text;
    const AgogeKey *tests = read_list(file, group, "test-steps");
    const AgogeKey *leaps = read_list(file, group, "leap-steps");

    if (!link_list(file->pipeline, read_list(file, group, "steps"), loop->steps, error) ||
        !link_list(file->pipeline, tests, loop->test_steps, error) ||
        !link_list(file->pipeline, leaps, loop->leap_steps, error))
        return false;
    if (!loop->leap != (loop->leap_steps->len == 0))
        return agoge_key_fail(loop->leap ? loop->leap : leaps, error,
                              "leap=ROUNDS and leap-steps=NAME;NAME go together");
    if (loop->steps->len == 0)
        return agoge_key_fail(loop->heading, error, "a loop needs steps=NAME;NAME");
    return loop->until || (!loop->every && loop->test_steps->len == 0) ||
           agoge_key_fail(loop->every ? loop->every : tests, error,
                          "this needs a test: until=EXPRESSION");
}

/* `depths` remembers how deep each loop has been seen, which keeps the walk short. */
static bool check_nesting(const AgogeProjectFile *file, const AgogeStep *step, unsigned depth,
                          unsigned *depths, GError **error)
{
    if (!step->steps || depths[step->index] >= depth)
        return true;
    if (depth > DEEPEST_LOOP)
        return agoge_key_fail(agoge_key_read(file, step->heading->text, "steps"), error,
                              "this loop contains itself, or loops nest more than %d deep",
                              DEEPEST_LOOP);
    depths[step->index] = depth;

    const GPtrArray *lists[] = {step->steps, step->leap_steps, step->test_steps};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            if (!check_nesting(file, lists[list]->pdata[i], depth + 1, depths, error))
                return false;
        }
    }
    return true;
}

static bool read_steps(const AgogeProjectFile *file, GError **error)
{
    const GPtrArray *steps = file->pipeline->steps;
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);

    for (char **group = groups; *group; group++) {
        if (!g_str_equal(*group, "project") && !g_strv_contains(named_groups, *group) &&
            !read_step(file, *group, error))
            return false;
    }
    if (steps->len == 0)
        agoge_pipeline_add_step(file->pipeline);

    for (guint i = 0; i < steps->len; i++) {
        AgogeStep *step = steps->pdata[i];
        if (step->steps && !link_loop(file, step, error))
            return false;
    }
    g_autofree unsigned *depths = g_new0(unsigned, steps->len);
    for (guint i = 0; i < steps->len; i++) {
        if (!check_nesting(file, steps->pdata[i], 1, depths, error))
            return false;
    }
    return true;
}

/* Where the expression of a key starts in its text, or NULL if it has none. */
static const char *find_expression(const char *group, const char *key, const char *text)
{
    static const char *const stems[] = {"global", "local", "offset", "count", "require",
                                        "until",  "every", "leap",   "arg",   NULL};
    g_autofree char *stem = g_strndup(key, strcspn(key, ".["));

    if (g_str_equal(group, "formulas") || g_str_equal(group, "sizes") ||
        (strchr(group, ' ') && g_strv_contains(stems, stem)))
        return text;
    return g_str_has_prefix(key, "split.") && strchr(text, ':') ? strchr(text, ':') + 1 : NULL;
}

static void add_used_names(GPtrArray *names, const char *text)
{
    g_autoptr(AgogeExpression) expression = agoge_expression_new(text);

    for (unsigned i = 0; i < expression->n_nodes; i++) {
        const char *name = expression->nodes[i].name;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static void list_used_names(GKeyFile *key_file, GPtrArray *names)
{
    g_auto(GStrv) groups = g_key_file_get_groups(key_file, NULL);

    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(key_file, *group, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_autofree char *text = g_key_file_get_value(key_file, *group, *key, NULL);
            const char *expression = find_expression(*group, *key, text);
            if (expression)
                add_used_names(names, expression);
        }
    }
}

bool agoge_project_file_read_pipeline(const AgogeProjectFile *file, GError **error)
{
    file->pipeline->has_steps = has_steps(file);
    file->pipeline->results = read_list(file, "project", "results");
    list_used_names(file->keys, file->pipeline->used_names);
    for (const char *const *group = named_groups; *group; group++) {
        if (!read_named_group(file, *group, error))
            return false;
    }
    return check_lists(file, "project", error) && read_steps(file, error);
}
