/* Arguments that share memory. Copies of their own would do only if nobody wrote there. */
#include <inttypes.h>

#include "draft/draft.h"
#include "model/error.h"
#include "model/text.h"
#include "plan/schedule.h"
#include "tools/capture/capture.h"

static AgogeGivenArgument *get_given(const AgogeCapturedLaunch *self, size_t index)
{
    return &g_array_index(self->arguments, AgogeGivenArgument, index);
}

static bool has_memory(const AgogeCapturedLaunch *self, size_t index)
{
    return self->kernel->params[index]->kind != AGOGE_KIND_SCALAR && get_given(self, index)->handle;
}

bool agoge_capture_is_written(const AgogeCapturedLaunch *launch, size_t index)
{
    const AgogeParam *param = launch->kernel->params[index];
    const AgogeGivenArgument *given = get_given(launch, index);

    return has_memory(launch, index) && (agoge_param_may_be_written(param) ||
                                         !g_str_equal(given->before.text, given->after.text));
}

static bool interfere(const AgogeCapturedLaunch *self, size_t first, size_t second)
{
    const AgogeGivenArgument *a = get_given(self, first), *b = get_given(self, second);

    return has_memory(self, first) && has_memory(self, second) && a->root == b->root &&
           a->origin < b->origin + b->length && b->origin < a->origin + a->length &&
           (agoge_capture_is_written(self, first) || agoge_capture_is_written(self, second));
}

/* Also through others. */
size_t agoge_capture_find_owner(const AgogeCapturedLaunch *launch, size_t index)
{
    g_autofree bool *is_reached = g_new0(bool, launch->arguments->len);
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof index);
    size_t owner = index;

    g_array_append_val(reached, index);
    for (guint i = 0; i < reached->len; i++) {
        for (size_t other = 0; other < launch->arguments->len; other++) {
            if (is_reached[other] || !interfere(launch, g_array_index(reached, size_t, i), other))
                continue;
            is_reached[other] = true;
            owner = MIN(owner, other);
            g_array_append_val(reached, other);
        }
    }
    return owner;
}

static bool agree_afterwards(const AgogeCapturedLaunch *self, const AgogeGivenArgument *a,
                             const AgogeGivenArgument *b)
{
    g_autoptr(GBytes) first = agoge_capture_read_blob(self->raw, &a->after, NULL);
    g_autoptr(GBytes) second = agoge_capture_read_blob(self->raw, &b->after, NULL);
    uint64_t start = MAX(a->origin, b->origin),
             end = MIN(a->origin + a->length, b->origin + b->length);

    return first && second &&
           memcmp((const char *)g_bytes_get_data(first, NULL) + (start - a->origin),
                  (const char *)g_bytes_get_data(second, NULL) + (start - b->origin),
                  end - start) == 0;
}

/* A CPU works in the host's memory, but a GPU gives each buffer there a copy of its own. */
static void part_copies(const AgogeCapturedLaunch *self)
{
    bool are_copies = false;

    for (size_t i = 0; i < self->arguments->len; i++) {
        for (size_t other = 0; other < i; other++)
            are_copies |= interfere(self, i, other) &&
                          get_given(self, i)->whole != get_given(self, other)->whole &&
                          !agree_afterwards(self, get_given(self, i), get_given(self, other));
    }
    for (size_t i = 0; are_copies && i < self->arguments->len; i++)
        get_given(self, i)->root = get_given(self, i)->whole;
}

static bool is_seen_alike(const AgogeCapturedLaunch *self, size_t owner)
{
    const AgogeGivenArgument *first = get_given(self, owner);

    for (size_t i = owner + 1; i < self->arguments->len; i++) {
        const AgogeParam *a = self->kernel->params[owner], *b = self->kernel->params[i];
        const AgogeGivenArgument *other = get_given(self, i);
        if (agoge_capture_find_owner(self, i) == owner &&
            (other->origin != first->origin || other->length != first->length ||
             !agoge_params_can_share(a, b) ||
             (a->type != b->type && first->length % MAX(a->type->size, b->type->size) != 0) ||
             (a->kind == AGOGE_KIND_IMAGE && other->handle != first->handle)))
            return false;
    }
    return true;
}

static bool join_blobs(const AgogeCapturedLaunch *self, size_t owner, AgogeGivenArgument *whole,
                       bool is_after, GError **error)
{
    g_autofree char *joined = g_malloc0(whole->length);

    for (size_t i = owner; i < self->arguments->len; i++) {
        const AgogeGivenArgument *part = get_given(self, i);
        if (agoge_capture_find_owner(self, i) != owner)
            continue;

        g_autoptr(GBytes) bytes =
            agoge_capture_read_blob(self->raw, is_after ? &part->after : &part->before, error);
        if (!bytes)
            return false;
        memcpy(joined + (part->origin - whole->origin), g_bytes_get_data(bytes, NULL),
               MIN(g_bytes_get_size(bytes), part->length));
    }
    return agoge_capture_write_blob(self->raw, joined, whole->length,
                                    is_after ? &whole->after : &whole->before, error);
}

static bool join(const AgogeCapturedLaunch *self, size_t owner, AgogeGivenArgument *whole,
                 GError **error)
{
    uint64_t end = 0;

    *whole = *get_given(self, owner);
    for (size_t i = owner; i < self->arguments->len; i++) {
        const AgogeParam *param = self->kernel->params[i];
        if (agoge_capture_find_owner(self, i) != owner)
            continue;
        if (param->kind != AGOGE_KIND_BUFFER || param->space != AGOGE_SPACE_GLOBAL)
            return agoge_fail(
                error, AGOGE_ERROR_INPUT, "its %s '%s' lies in memory that another argument writes",
                param->kind == AGOGE_KIND_IMAGE ? "image" : "constant buffer", param->name);
        whole->origin = MIN(whole->origin, get_given(self, i)->origin);
        end = MAX(end, get_given(self, i)->origin + get_given(self, i)->length);
    }
    whole->length = end - whole->origin;
    return join_blobs(self, owner, whole, false, error) &&
           join_blobs(self, owner, whole, true, error);
}

static void declare(GString *text, const AgogeParam *param)
{
    static const char *const image_accesses[] = {"read_write", "read_only", "write_only"};

    if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_LOCAL)
        agoge_append(text, "%s %s%s *%s", agoge_space_get_name(param->space),
                     param->access == AGOGE_ACCESS_READ_ONLY ? "const " : "", param->type_name,
                     param->name);
    else if (param->kind == AGOGE_KIND_IMAGE)
        agoge_append(text, "%s %s %s", image_accesses[param->access], param->type_name,
                     param->name);
    else
        agoge_append(text, "%s %s", param->type_name, param->name);
}

bool agoge_capture_wrap_overlaps(AgogeCapturedLaunch *launch, const char *name, char **text,
                                 GError **error)
{
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(AgogeGivenArgument));
    g_autofree uint64_t *origins = g_new0(uint64_t, launch->arguments->len);
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) call = g_string_new(NULL);
    const AgogeParam *const *params = launch->kernel->params;

    part_copies(launch);
    for (size_t i = 0; i < launch->arguments->len; i++) {
        size_t owner = agoge_capture_find_owner(launch, i);
        bool is_part = !is_seen_alike(launch, owner);
        AgogeGivenArgument own = *get_given(launch, i);

        if (is_part && owner == i && !join(launch, owner, &own, error))
            return false;
        origins[i] = own.origin;
        g_string_append(call, i ? ",\n        " : "");
        if (is_part)
            agoge_append(call, "(global void *)(%s_whole + %" PRIu64 ")", params[owner]->name,
                         get_given(launch, i)->origin - origins[owner]);
        else
            g_string_append(call, params[i]->name);
        if (is_part && owner != i)
            continue;

        g_string_append(head, i ? ",\n    " : "");
        if (is_part)
            agoge_append(head, "global uchar *%s_whole", params[i]->name);
        else
            declare(head, params[i]);
        g_array_append_val(arguments, own);
    }
    if (arguments->len == launch->arguments->len)
        return true;

    *text = g_strdup_printf("/* The program passed parts of one buffer that overlap. */\nkernel "
                            "void %s(\n    %s)\n{\n    %s(\n        %s);\n}\n",
                            name, head->str, launch->kernel->name, call->str);
    g_array_append_vals(g_array_set_size(launch->arguments, 0), arguments->data, arguments->len);
    return true;
}
