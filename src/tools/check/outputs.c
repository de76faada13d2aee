/* What is wrong in an output by itself: elements that were never written, NaN and infinity. */
#include <math.h>
#include <string.h>

#include "model/leaf.h"
#include "model/wording.h"
#include "reach/footprint.h"
#include "tools/check/check.h"

/* The elements of an output that a kernel left alone. */
typedef struct {
    AgogeShape shape;
    size_t length;
    size_t count;
    size_t first;
    size_t low[AGOGE_MAX_RANK]; /* the corners of the box around the written ones */
    size_t high[AGOGE_MAX_RANK];
} Gaps;

static bool is_filled_with(const void *data, size_t size, uint8_t byte)
{
    const uint8_t *bytes = data;
    return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* An --expect value decides what is right, even if that has zeros or NaN in it. */
static bool is_expected(const AgogeCheck *check, const char *name)
{
    return agoge_settings_get_options_of(agoge_job_get_settings(check->job), name)->expect != NULL;
}

static bool is_pure_output(const AgogeCheck *check, const AgogeTrial *trial, size_t index)
{
    const AgogeParam *param = trial->kernel->params[index];
    const AgogeArray *start = trial->values->pdata[index];

    return agoge_trial_owns_memory(trial, index) &&
           (param->use == AGOGE_USE_WRITTEN ||
            (param->use == 0 && param->access == AGOGE_ACCESS_WRITE_ONLY)) &&
           agoge_plan_starts_as_zeros(trial->plan, index) && !is_expected(check, param->name) &&
           is_filled_with(agoge_array_get_data(start), agoge_array_get_size(start), 0);
}

/* A flat buffer that holds the same number of values for each work-item has the grid's shape. */
static AgogeShape find_layout(const AgogeArray *array, const AgogeGrid *grid)
{
    AgogeShape sizes = {grid->rank, {grid->global[0], grid->global[1], grid->global[2]}};
    size_t n_items = agoge_shape_get_length(&sizes);
    size_t length = agoge_array_get_length(array);

    if (agoge_array_get_shape(array)->rank > 1 || length % n_items != 0)
        return *agoge_array_get_shape(array);
    sizes.size[0] *= length / n_items;
    return sizes;
}

/* An element counts if it kept its start in both runs, so a written zero or poison does not. */
static Gaps find_gaps(const AgogeArray *plain, const AgogeArray *poisoned, const AgogeGrid *grid)
{
    size_t size = agoge_array_get_type(plain)->size;
    const uint8_t *zeros = agoge_array_get_data(plain);
    const uint8_t *poison = agoge_array_get_data(poisoned);
    Gaps gaps = {.shape = find_layout(plain, grid), .length = agoge_array_get_length(plain)};
    size_t at[AGOGE_MAX_RANK] = {0};

    memset(gaps.low, 0xff, sizeof gaps.low);
    for (size_t i = 0; i < gaps.length; i++) {
        bool is_gap = is_filled_with(poison + i * size, size, AGOGE_POISON) &&
                      is_filled_with(zeros + i * size, size, 0);
        if (is_gap && gaps.count++ == 0)
            gaps.first = i;
        for (unsigned axis = 0; !is_gap && axis < gaps.shape.rank; axis++) {
            gaps.low[axis] = MIN(gaps.low[axis], at[axis]);
            gaps.high[axis] = MAX(gaps.high[axis], at[axis]);
        }
        for (unsigned axis = 0; axis < gaps.shape.rank && ++at[axis] == gaps.shape.size[axis];)
            at[axis++] = 0;
    }
    return gaps;
}

/* A stencil leaves the same margin at both ends; a wrong bound leaves one at one end. */
static bool is_border(const Gaps *gaps)
{
    size_t inside = 1;

    for (unsigned axis = 0; gaps->count < gaps->length && axis < gaps->shape.rank; axis++) {
        if (gaps->low[axis] != gaps->shape.size[axis] - 1 - gaps->high[axis])
            return false;
        inside *= gaps->high[axis] - gaps->low[axis] + 1;
    }
    return gaps->count < gaps->length && inside == gaps->length - gaps->count;
}

/* Why a correct kernel may leave these gaps, or NULL. */
static const char *find_excuse(const AgogeCheck *check, const AgogeTrial *trial, size_t index,
                               const Gaps *gaps)
{
    bool is_tail = gaps->first + gaps->count == gaps->length;
    bool is_repeated = agoge_job_get_options(check->job)->iterations > 1;

    if (is_border(gaps))
        return "they form a border, as a stencil leaves it";
    if (check->trials->len > 1)
        return "another step may write them";
    if (is_tail && gaps->first > 0 &&
        agoge_plan_get_argument(trial->plan, index)->origin == AGOGE_ORIGIN_GUESSED)
        return "the length is a guess, and may be too large";
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        const AgogeParam *param = trial->kernel->params[i];
        if (is_tail && param->use & AGOGE_USE_ACCUMULATED)
            return "an atomic counter may say how many are in use";
        if (is_repeated && param->is_iteration)
            return "a later iteration may write them";
        if (param->kind == AGOGE_KIND_SCALAR && !agoge_scalar_is_float(param->type->scalar) &&
            agoge_plan_get_argument(trial->plan, i)->origin == AGOGE_ORIGIN_MADE_UP)
            return "a made-up value may be the cause";
    }
    return NULL;
}

static void report_gaps(AgogeCheck *check, const AgogeTrial *trial, size_t index, const Gaps *gaps)
{
    const AgogeParam *param = trial->kernel->params[index];
    g_autofree char *first = agoge_check_name_element(
        param->name, agoge_array_get_shape(trial->values->pdata[index]), gaps->first, "");
    AgogeFinding finding =
        agoge_check_blame_output(check, AGOGE_TOPIC_UNWRITTEN, trial, param, gaps->first);

    finding.excuse = find_excuse(check, trial, index, gaps);
    finding.advice = agoge_word_advice(AGOGE_ADVICE_CONFIRM_ZEROS, param->name);
    agoge_check_report(check, &finding,
                       "%zu of the %zu elements of '%s' %s never written and left zero; the first "
                       "is %s",
                       gaps->count, gaps->length, param->name, gaps->count == 1 ? "is" : "are",
                       first);
}

static bool keeps_poison(const AgogeArray *array)
{
    size_t size = agoge_array_get_type(array)->size;
    g_autofree void *element = memset(g_malloc(size), AGOGE_POISON, size);

    return memmem(agoge_array_get_data(array), agoge_array_get_size(array), element, size) != NULL;
}

/* Repeats the launch with poison in its outputs, and if some is left, again with zeros. */
void agoge_check_unwritten(AgogeCheck *check, AgogeTrial *trial)
{
    const AgogeDevice *device = agoge_job_get_device(check->job);
    size_t n_params = trial->kernel->n_params;
    g_autofree bool *is_output = g_new(bool, n_params + 1);
    bool has_outputs = false, is_suspect = false;

    for (size_t i = 0; i < n_params; i++) {
        is_output[i] = is_pure_output(check, trial, i);
        has_outputs |= is_output[i];
    }
    if (!has_outputs) {
        if (check->trials->len == 1)
            agoge_check_remark(check, AGOGE_TOPIC_UNWRITTEN,
                               "each result is also read, has given values or is expected");
        return;
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) poisoned =
        agoge_check_replay(check, trial, device, &trial->grid, is_output, &error);
    for (size_t i = 0; poisoned && !trial->is_reproduced && i < n_params; i++)
        is_suspect = is_suspect || (is_output[i] && keeps_poison(poisoned->pdata[i]));
    g_autoptr(GPtrArray) plain =
        is_suspect ? agoge_check_replay(check, trial, device, &trial->grid, NULL, &error) : NULL;
    if (error) {
        agoge_check_note_gap(check, AGOGE_TOPIC_UNWRITTEN, "a repeat failed: %s", error->message);
        return;
    }
    check->topics[AGOGE_TOPIC_UNWRITTEN].has_run = true;
    for (size_t i = 0; plain && i < n_params; i++) {
        Gaps gaps =
            is_output[i] ? find_gaps(plain->pdata[i], poisoned->pdata[i], &trial->grid) : (Gaps){0};
        if (gaps.count > 0)
            report_gaps(check, trial, i, &gaps);
    }
}

typedef struct {
    size_t count;
    size_t first;
    guint leaf;
    double value;
    bool has_nan;
    bool has_infinity;
} NonFinite;

static NonFinite find_non_finite(const AgogeArray *array)
{
    const AgogeType *type = agoge_array_get_type(array);
    const uint8_t *data = agoge_array_get_data(array);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    NonFinite found = {0};

    for (guint k = 0; k < leaves->len; k++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, k);
        size_t length = agoge_scalar_is_float(leaf->scalar) ? agoge_array_get_length(array) : 0;
        for (size_t i = 0; i < length; i++) {
            double value = agoge_scalar_read(leaf->scalar, data + i * type->size + leaf->offset);
            if (isfinite(value))
                continue;
            if (found.count++ == 0 || i < found.first) {
                found.first = i;
                found.leaf = k;
                found.value = value;
            }
            *(isnan(value) ? &found.has_nan : &found.has_infinity) = true;
        }
    }
    return found;
}

/* The input that has the same kinds of value already, or NULL. */
static const char *find_input(const AgogeTrial *trial, const NonFinite *found)
{
    for (size_t i = 0; i < trial->values->len; i++) {
        NonFinite given =
            trial->values->pdata[i] ? find_non_finite(trial->values->pdata[i]) : (NonFinite){0};
        if ((given.has_nan || !found->has_nan) && (given.has_infinity || !found->has_infinity))
            return trial->kernel->params[i]->name;
    }
    return NULL;
}

static AgogeFinding blame_writer(const AgogeCheck *check, const char *name, size_t index)
{
    for (guint i = check->trials->len; i-- > 0;) {
        const AgogeTrial *trial = check->trials->pdata[i];
        const AgogeParam *param = agoge_kernel_find_param(trial->kernel, name, NULL);
        if (!param || !agoge_plan_get_argument(trial->plan, param->index)->is_result)
            continue;
        /* A result counts an image's channels, and a trial its pixels. */
        size_t channels = agoge_array_get_length(agoge_result_get_array(check->result, name)) /
                          MAX(agoge_array_get_length(trial->values->pdata[param->index]), 1);
        AgogeFinding finding = agoge_check_blame_output(check, AGOGE_TOPIC_NON_FINITE, trial, param,
                                                        index / MAX(channels, 1));
        finding.facts.index = (int64_t)index;
        return finding;
    }
    return (AgogeFinding){AGOGE_TOPIC_NON_FINITE,
                          .facts = {.argument = name, .has_index = true, .index = (int64_t)index}};
}

/* Moves a finding to the place that made the first such value, and says so. */
static char *blame_origin(AgogeFinding *finding, const AgogeOriginOfValue *origin)
{
    if (!origin->weight)
        return g_strdup("");

    g_autofree char *item = agoge_name_work_item(origin->finding.work_item, origin->finding.rank);
    AgogeDiagnostic facts = finding->facts;
    facts.place = origin->finding.facts.place;
    *finding = origin->finding;
    finding->facts = facts;
    return g_strdup_printf("; work-item %s made the first %s here", item,
                           origin->is_nan ? "NaN" : "infinity");
}

void agoge_check_non_finite(AgogeCheck *check)
{
    g_auto(GStrv) names = g_strdupv((char **)agoge_result_get_names(check->result));
    AgogeOriginOfValue origin = {0};
    bool is_traced = false;

    check->topics[AGOGE_TOPIC_NON_FINITE].has_run = true;
    for (char **name = names; *name; name++) {
        const AgogeArray *array = agoge_result_get_array(check->result, *name);
        NonFinite found = find_non_finite(array);
        if (found.count == 0 || is_expected(check, *name))
            continue;

        g_autoptr(GArray) leaves = agoge_type_list_leaves(agoge_array_get_type(array));
        g_autofree char *element =
            agoge_check_name_element(*name, agoge_array_get_shape(array), found.first,
                                     g_array_index(leaves, AgogeLeaf, found.leaf).path);
        const char *input =
            check->trials->len > 0 ? find_input(check->trials->pdata[0], &found) : NULL;
        g_autofree char *excuse =
            input ? g_strdup_printf("'%s' has such values from the start", input) : NULL;
        AgogeFinding finding = blame_writer(check, *name, found.first);

        /* Should that fail, the last store is still a place to start from. */
        if (!excuse && !is_traced)
            agoge_check_find_origin(check, &origin, NULL);
        is_traced |= !excuse;
        g_autofree char *maker = excuse ? g_strdup("") : blame_origin(&finding, &origin);
        finding.excuse = excuse;
        agoge_check_report(check, &finding,
                           "%s is %s, the first of %zu value%s in '%s' that %s not finite%s",
                           element,
                           isnan(found.value) ? "NaN"
                           : found.value > 0  ? "infinity"
                                              : "-infinity",
                           found.count, found.count == 1 ? "" : "s", *name,
                           found.count == 1 ? "is" : "are", maker);
    }
}
