#include "lib/project/recipe.h"

#include <string.h>

#include "model/text.h"

#define DEEPEST_LOOP 16

static const char *const plain_groups[] = {"project",  "constants", "values",
                                           "formulas", "sizes",     NULL};
static const char *const step_keys[] = {"kernel",  "global",    "local", "offset", "clear",
                                        "swap",    "count",     "split", "arg.",   "split.",
                                        "require", "otherwise", NULL};
static const char *const loop_keys[] = {"steps",      "count", "until",      "every",
                                        "test-steps", "leap",  "leap-steps", NULL};

static void step_free(gpointer data)
{
    AgogeStep *step = data;

    g_free(step->group);
    g_free(step->count);
    g_free(step->require);
    g_free(step->kernel);
    g_strfreev(step->clear);
    g_strfreev(step->swap);
    g_clear_pointer(&step->steps, g_ptr_array_unref);
    g_clear_pointer(&step->test_steps, g_ptr_array_unref);
    g_clear_pointer(&step->leap_steps, g_ptr_array_unref);
    g_free(step->leap);
    g_free(step->until);
    g_free(step->every);
    g_free(step);
}

void agoge_recipe_free(AgogeRecipe *recipe)
{
    if (!recipe)
        return;
    agoge_document_free(recipe->document);
    g_ptr_array_unref(recipe->steps);
    g_free(recipe);
}

AgogeStep *agoge_recipe_find(const AgogeRecipe *recipe, const char *name)
{
    for (guint i = 0; i < recipe->steps->len; i++) {
        AgogeStep *step = recipe->steps->pdata[i];
        if (g_strcmp0(step->name, name) == 0)
            return step;
    }
    return NULL;
}

bool agoge_document_has_steps(const AgogeDocument *document)
{
    g_auto(GStrv) groups = g_key_file_get_groups(document->keys, NULL);
    char **group = groups;

    while (*group && (g_str_equal(*group, "project") || g_str_equal(*group, "values")))
        group++;
    return *group || g_key_file_has_key(document->keys, "project", "results", NULL);
}

/* A known key that ends with a dot stands for all that start with it. Variants for other devices
 * are checked too, so that a slip does not wait for such a device. */
static bool check_keys(const AgogeDocument *document, const char *group, const char *const *known,
                       GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(document->keys, group, NULL, NULL);

    for (char **key = keys; *key; key++) {
        size_t length = strcspn(*key, ".[");
        g_autofree char *stem = g_strndup(*key, length + ((*key)[length] == '.'));
        if (g_strv_contains(known, stem))
            continue;
        g_autofree char *hint = agoge_hint(stem, known, "it can have");
        return agoge_document_fail(
            document, group, *key, error, "there is no such key%s%s", hint,
            known == step_keys && !strchr(hint, '?') ? "; an argument is set as arg.NAME=" : "");
    }
    return true;
}

static bool has_any_variant(char **keys, const char *wanted)
{
    for (; *keys; keys++) {
        if (strcspn(*keys, "[") == strlen(wanted) && g_str_has_prefix(*keys, wanted))
            return true;
    }
    return false;
}

/* A key that could have no effect is a slip. */
static bool check_keys_apply(const AgogeDocument *document, const char *group, GError **error)
{
    static const char *const without_kernel[] = {"clear", "swap", "count", "require", NULL};
    g_auto(GStrv) keys = g_key_file_get_keys(document->keys, group, NULL, NULL);

    for (char **key = keys; *key; key++) {
        g_autofree char *stem = g_strndup(*key, strcspn(*key, "["));
        const char *needed = g_str_equal(stem, "otherwise") ? "require" : "kernel";
        if (!g_strv_contains(without_kernel, stem) && !has_any_variant(keys, needed))
            return agoge_document_fail(document, group, *key, error,
                                       "this has no effect in a step without %s=", needed);
    }
    return true;
}

static bool check_lists(const AgogeDocument *document, const char *group, GError **error)
{
    static const char *const lists[] = {"results", "clear",      "swap",
                                        "steps",   "test-steps", "leap-steps"};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *text = agoge_document_get(document, group, lists[i]);
        if (text && strchr(text, ','))
            return agoge_document_fail(document, group, lists[i], error,
                                       "the names in a list are separated by ;");
    }
    return true;
}

static bool check_formulas(const AgogeDocument *document, GError **error)
{
    g_auto(GStrv) names = agoge_document_get_keys(document, "formulas");

    for (char **name = names; *name; name++) {
        unsigned line = agoge_document_locate(document, "values", *name).line;
        g_autofree char *value = agoge_document_get(document, "values", *name);
        if (!agoge_is_identifier(*name))
            return agoge_document_fail(document, "formulas", *name, error, "this is not a name");
        if (value)
            return agoge_document_fail(document, "formulas", *name, error,
                                       "the value on line %u would always hide this", line);
    }
    return true;
}

static bool read_launch(const AgogeDocument *document, AgogeStep *step, GError **error)
{
    const char *group = step->group;
    g_autofree char *split = agoge_document_get(document, group, "split");

    step->kernel = agoge_document_get(document, group, "kernel");
    step->clear = agoge_document_get_list(document, group, "clear");
    step->swap = agoge_document_get_list(document, group, "swap");
    step->require = agoge_document_get(document, group, "require");
    step->may_split = g_strcmp0(split, "no") != 0;
    if (!check_keys(document, group, step_keys, error) || !check_keys_apply(document, group, error))
        return false;
    if (split && step->may_split && !g_str_equal(split, "yes"))
        return agoge_document_fail(document, group, "split", error, "write yes or no");
    if (step->swap && (g_strv_length(step->swap) != 2 || g_str_equal(step->swap[0], step->swap[1])))
        return agoge_document_fail(document, group, "swap", error, "name two buffers: swap=a;b");
    return step->kernel || step->clear || step->swap || step->require ||
           agoge_document_fail(document, group, NULL, error,
                               "a step needs kernel, clear, swap or require");
}

static bool read_loop(const AgogeDocument *document, AgogeStep *loop, GError **error)
{
    loop->steps = g_ptr_array_new();
    loop->test_steps = g_ptr_array_new();
    loop->leap_steps = g_ptr_array_new();
    loop->leap = agoge_document_get(document, loop->group, "leap");
    loop->until = agoge_document_get(document, loop->group, "until");
    loop->every = agoge_document_get(document, loop->group, "every");
    return check_keys(document, loop->group, loop_keys, error) &&
           (loop->count || agoge_document_fail(document, loop->group, NULL, error,
                                               "a loop needs a count, which is its limit if it "
                                               "also has 'until'"));
}

static AgogeStep *add_step(AgogeRecipe *recipe, const char *group)
{
    AgogeStep *step = g_new(AgogeStep, 1);

    *step = (AgogeStep){.group = g_strdup(group), .index = recipe->steps->len, .may_split = true};
    g_ptr_array_add(recipe->steps, step);
    return step;
}

static bool read_group(AgogeRecipe *recipe, const char *group, GError **error)
{
    const AgogeDocument *document = recipe->document;
    bool is_loop = g_str_has_prefix(group, "loop ");

    if (g_str_equal(group, "formulas"))
        return check_formulas(document, error);
    if (g_strv_contains(plain_groups, group))
        return !g_str_equal(group, "project") || check_lists(document, group, error);
    if (!is_loop && !g_str_has_prefix(group, "step "))
        return agoge_document_fail(document, group, NULL, error,
                                   "a group is [project], [constants], [values], [formulas], "
                                   "[sizes], [step NAME] or [loop NAME]");

    const char *name = strchr(group, ' ') + 1;
    if (!*name || strpbrk(name, " ;,") || agoge_recipe_find(recipe, name))
        return agoge_document_fail(document, group, NULL, error,
                                   "each step and loop needs a name of its own, in one word");

    AgogeStep *step = add_step(recipe, group);
    step->name = step->group + (name - group);
    step->count = agoge_document_get(document, group, "count");
    return check_lists(document, group, error) &&
           (is_loop ? read_loop(document, step, error) : read_launch(document, step, error));
}

static bool fail_unknown_step(const AgogeRecipe *recipe, const AgogeStep *loop, const char *key,
                              const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, recipe->steps->len + 1);

    for (guint i = 0; i < recipe->steps->len; i++)
        names[i] = ((const AgogeStep *)recipe->steps->pdata[i])->name;
    g_autofree char *hint = agoge_hint(name, names, "there are");
    return agoge_document_fail(recipe->document, loop->group, key, error,
                               "there is no step or loop '%s'%s", name, hint);
}

static bool link_list(const AgogeRecipe *recipe, const AgogeStep *loop, const char *key,
                      GPtrArray *list, GError **error)
{
    g_auto(GStrv) names = agoge_document_get_list(recipe->document, loop->group, key);

    for (char **name = names; name && *name; name++) {
        AgogeStep *step = agoge_recipe_find(recipe, *name);
        if (!step)
            return fail_unknown_step(recipe, loop, key, *name, error);
        step->is_listed = true;
        g_ptr_array_add(list, step);
    }
    return true;
}

static bool link_loop(const AgogeRecipe *recipe, AgogeStep *loop, GError **error)
{
    if (!link_list(recipe, loop, "steps", loop->steps, error) ||
        !link_list(recipe, loop, "test-steps", loop->test_steps, error) ||
        !link_list(recipe, loop, "leap-steps", loop->leap_steps, error))
        return false;
    if (!loop->leap != (loop->leap_steps->len == 0))
        return agoge_document_fail(recipe->document, loop->group,
                                   loop->leap ? "leap" : "leap-steps", error,
                                   "leap=ROUNDS and leap-steps=NAME;NAME go together");
    if (loop->steps->len == 0)
        return agoge_document_fail(recipe->document, loop->group, NULL, error,
                                   "a loop needs steps=NAME;NAME");
    return loop->until || (!loop->every && loop->test_steps->len == 0) ||
           agoge_document_fail(recipe->document, loop->group, loop->every ? "every" : "test-steps",
                               error, "this needs a test: until=EXPRESSION");
}

/* `depths` remembers how deep each loop has been seen, which keeps the walk short. */
static bool check_nesting(const AgogeRecipe *recipe, const AgogeStep *step, unsigned depth,
                          unsigned *depths, GError **error)
{
    if (!step->steps || depths[step->index] >= depth)
        return true;
    if (depth > DEEPEST_LOOP)
        return agoge_document_fail(recipe->document, step->group, "steps", error,
                                   "this loop contains itself, or loops nest more than %d deep",
                                   DEEPEST_LOOP);
    depths[step->index] = depth;

    const GPtrArray *lists[] = {step->steps, step->leap_steps, step->test_steps};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            if (!check_nesting(recipe, lists[list]->pdata[i], depth + 1, depths, error))
                return false;
        }
    }
    return true;
}

AgogeRecipe *agoge_recipe_new(AgogeDocument *document, GError **error)
{
    g_autoptr(AgogeRecipe) recipe = g_new(AgogeRecipe, 1);
    *recipe = (AgogeRecipe){document, g_ptr_array_new_with_free_func(step_free)};
    g_auto(GStrv) groups = g_key_file_get_groups(document->keys, NULL);

    for (char **group = groups; *group; group++) {
        if (!read_group(recipe, *group, error))
            return NULL;
    }
    if (recipe->steps->len == 0)
        add_step(recipe, NULL);

    for (guint i = 0; i < recipe->steps->len; i++) {
        AgogeStep *step = recipe->steps->pdata[i];
        if (step->steps && !link_loop(recipe, step, error))
            return NULL;
    }
    g_autofree unsigned *depths = g_new0(unsigned, recipe->steps->len);
    for (guint i = 0; i < recipe->steps->len; i++) {
        if (!check_nesting(recipe, recipe->steps->pdata[i], 1, depths, error))
            return NULL;
    }
    return g_steal_pointer(&recipe);
}
