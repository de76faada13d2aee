#include <inttypes.h>

#include "exec/runner/runner-private.h"
#include "model/array.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"

#define UPLOAD_PIECE ((size_t)128 << 20)

static void queue_create(AgogeMemory *memory, const AgogeImageLayout *image)
{
    AgogeRunner *runner = memory->runner;
    AgogeArray *mapped = memory->staging ? memory->staging : memory->array;
    AgogeSharing sharing;
    agoge_array_get_sharing(mapped, &sharing);
    AgogeCreateCommand command = {
        .head = {AGOGE_OP_CREATE, sizeof command, memory->handle},
        .size = agoge_array_get_size(mapped),
        .alignment = agoge_array_get_type(mapped)->alignment,
        .flags = memory->flags,
        .is_image = memory->is_image,
        .address = agoge_array_get_data(mapped),
        .file_size = sharing.file_size,
        .offset = sharing.offset,
    };

    if (image)
        command.image = *image;
    if (agoge_is_debugging()) {
        g_autofree char *text = agoge_memory_flags_to_text(memory->flags);
        g_debug("command: create '%s', %zu bytes, %s", memory->name, (size_t)command.size, text);
    }
    agoge_runner_queue(runner, &command.head);
    g_array_append_val(runner->fds, sharing.fd);
    g_ptr_array_add(runner->held, agoge_array_ref(mapped));
}

AgogeMemory *agoge_memory_new(AgogeRunner *runner, const char *name, AgogeArray *array,
                              AgogeMemoryFlags flags, const AgogeImageLayout *image, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    AgogeArray *staging = NULL;
    AgogeSharing sharing;

    if (!runner->context && !agoge_array_get_sharing(array, &sharing)) {
        staging = agoge_array_new(type, agoge_array_get_shape(array), error);
        if (!staging)
            return NULL;
    }

    AgogeMemory *memory = g_new(AgogeMemory, 1);
    *memory = (AgogeMemory){
        .runner = runner,
        .handle = ++runner->last_handle,
        .name = g_strdup(name),
        .element_size = image ? image->format.channels * agoge_scalar_get_size(image->format.depth)
                              : type->size,
        .flags = flags,
        .is_image = image != NULL,
        .array = agoge_array_ref(array),
        .staging = staging,
    };
    g_hash_table_insert(runner->memories, GSIZE_TO_POINTER(memory->handle), memory);
    queue_create(memory, image);
    return memory;
}

AgogeMemory *agoge_memory_new_for_argument(AgogeRunner *runner, const AgogeArgument *argument,
                                           AgogeArray *array, GError **error)
{
    const AgogeParam *param = argument->param;
    AgogeImageLayout image = {param->image_kind, argument->device_format, {1, 1, 1}};

    for (unsigned axis = 0; axis < MIN(argument->shape.rank, 3); axis++)
        image.size[axis] = argument->shape.size[axis];
    AgogeMemory *memory = agoge_memory_new(runner, param->name, array, argument->memory,
                                           param->kind == AGOGE_KIND_IMAGE ? &image : NULL, error);
    if (memory)
        memory->is_size_guessed = argument->origin == AGOGE_ORIGIN_GUESSED;
    return memory;
}

void agoge_memory_free(AgogeMemory *memory)
{
    if (!memory || memory->n_holders-- > 0)
        return;
    agoge_runner_queue_release(memory->runner, AGOGE_OP_RELEASE_MEMORY, memory->handle);
    /* Commands that are still queued may use it. */
    g_ptr_array_add(memory->runner->held, memory->array);
    g_hash_table_remove(memory->runner->memories, GSIZE_TO_POINTER(memory->handle));
    agoge_array_unref(memory->staging);
    g_free(memory->name);
    g_free(memory);
}

void agoge_memory_set_name(AgogeMemory *memory, const char *name)
{
    if (g_str_equal(memory->name, name))
        return;
    g_free(memory->name);
    memory->name = g_strdup(name);
}

bool agoge_memory_rehouse(AgogeMemory *memory, AgogeArray *array)
{
    AgogeRunner *runner = memory->runner;
    AgogeRehouseCommand command = {{AGOGE_OP_REHOUSE, sizeof command, memory->handle},
                                   agoge_array_get_data(array)};
    bool is_copy = runner->device->type == AGOGE_DEVICE_GPU ||
                   memory->flags & (AGOGE_MEMORY_ALLOC_HOST | AGOGE_MEMORY_COPY_HOST);

    if (!runner->context || !is_copy || memory->flags & AGOGE_MEMORY_USE_HOST)
        return false;
    agoge_runner_queue(runner, &command.head);
    g_ptr_array_add(runner->held, memory->array);
    memory->array = agoge_array_ref(array);
    return true;
}

bool agoge_memory_is_live(const AgogeMemory *memory)
{
    return agoge_runner_holds(memory->runner, memory->handle);
}

static AgogeRangeCommand range_of(const AgogeMemory *memory, AgogeCommandOp op, size_t offset,
                                  size_t size)
{
    size_t whole = agoge_array_get_size(memory->array);

    static const char *const verbs[] = {[AGOGE_OP_UPLOAD] = "upload",
                                        [AGOGE_OP_DOWNLOAD] = "download",
                                        [AGOGE_OP_CLEAR] = "clear",
                                        [AGOGE_OP_COPY] = "copy into"};

    offset = MIN(offset, whole);
    if (agoge_is_debugging())
        g_debug("command: %s '%s', %zu bytes from %zu on", verbs[op], memory->name,
                MIN(size, whole - offset), offset);
    return (AgogeRangeCommand){.head = {op, sizeof(AgogeRangeCommand), memory->handle},
                               .offset = offset,
                               .size = MIN(size, whole - offset),
                               .is_reused = memory->is_reused};
}

void agoge_memory_upload(AgogeMemory *memory, size_t offset, size_t size)
{
    AgogeRangeCommand range = range_of(memory, AGOGE_OP_UPLOAD, offset, size);

    memory->is_spoiled &= range.size < agoge_array_get_size(memory->array);
    if (memory->staging && range.size > 0)
        agoge_copy_bytes((uint8_t *)agoge_array_get_data(memory->staging) + range.offset,
                         (const uint8_t *)agoge_array_get_data(memory->array) + range.offset,
                         range.size);
    agoge_runner_queue(memory->runner, &range.head);
}

void agoge_memory_upload_from(AgogeMemory *memory, const void *from)
{
    uint8_t *host = agoge_array_get_data(memory->array);
    size_t whole = agoge_array_get_size(memory->array);
    bool is_piecewise = memory->is_reused && !memory->is_image && whole >= UPLOAD_PIECE &&
                        memory->runner->device->type == AGOGE_DEVICE_GPU;
    size_t piece = is_piecewise ? UPLOAD_PIECE : whole;

    for (size_t done = 0; done < whole; done += piece) {
        if (from != host)
            agoge_copy_bytes(host + done, (const uint8_t *)from + done, MIN(piece, whole - done));
        agoge_memory_upload(memory, done, piece);
        if (is_piecewise)
            agoge_runner_hurry(memory->runner);
    }
    memory->is_spoiled = false;
}

void agoge_memory_download(AgogeMemory *memory, size_t offset, size_t size)
{
    AgogeRangeCommand range = range_of(memory, AGOGE_OP_DOWNLOAD, offset, size);

    agoge_runner_queue(memory->runner, &range.head);
    if (memory->staging && range.size > 0) {
        AgogeCopyBack copy = {agoge_array_ref(memory->staging), agoge_array_ref(memory->array),
                              range.offset, range.size};
        g_array_append_val(memory->runner->copies, copy);
    }
}

void agoge_memory_clear(AgogeMemory *memory, size_t offset, size_t size)
{
    AgogeRangeCommand range = range_of(memory, AGOGE_OP_CLEAR, offset, size);

    memory->is_spoiled &= range.size < agoge_array_get_size(memory->array);
    agoge_runner_queue(memory->runner, &range.head);
}

void agoge_memory_copy(AgogeMemory *to, const AgogeMemory *from)
{
    AgogeRangeCommand range = range_of(to, AGOGE_OP_COPY, 0, AGOGE_TO_END);

    range.source = from->handle;
    agoge_runner_queue(to->runner, &range.head);
}

bool agoge_memory_fail_overrun(const AgogeMemory *memory, const AgogeOverrun *overrun,
                               GError **error)
{
    const char *verb = overrun->is_write ? "wrote" : "read";
    if (!memory)
        return agoge_fail(error, AGOGE_ERROR_OVERRUN, "%s outside a buffer", verb);

    int64_t step = (int64_t)MAX(memory->element_size, 1);
    int64_t index = (overrun->offset - (overrun->offset < 0 ? step - 1 : 0)) / step;
    int64_t length = (int64_t)agoge_array_get_size(memory->array) / step;
    AgogeDiagnostic facts = {.argument = memory->name,
                             .has_index = true,
                             .index = index,
                             .remedy = index < 0 ? NULL : "size"};
    const char *remedy = agoge_word_advice(AGOGE_ADVICE_REPLACE_GUESS, memory->name);
    return agoge_fail_with(
        error, AGOGE_ERROR_OVERRUN, &facts,
        "%s %s[%" PRId64 "], %s of '%s', which has %" PRId64 " element%s%s", verb, memory->name,
        index, index < 0 ? "before the start" : "past the end", memory->name, length,
        length == 1 ? "" : "s", memory->is_size_guessed && index >= 0 ? remedy : "");
}
