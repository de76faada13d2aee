/* The module around libzip. It gets descriptors, since a staged file has no name. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "formats/containers/modules.h"

#define BEST_DEFLATION 1032 /* to one */
#define SKIPPED_AT_ONCE 65536

struct AgogeZipFile {
    char **message;
    int from, to;
    uint64_t size, position; /* of `from` */
    zip_error_t failure;
    zip_t *archive;

    zip_stat_t entry; /* of the current member */
    zip_file_t *member;
    size_t offset; /* in that */
};

static zip_int64_t check_call(AgogeZipFile *file, ssize_t result, int code)
{
    if (result < 0)
        zip_error_set(&file->failure, code, errno);
    return result;
}

static zip_int64_t write_all(AgogeZipFile *file, const char *data, zip_uint64_t length)
{
    for (zip_uint64_t done = 0; done < length;) {
        ssize_t count = write(file->to, data + done, length - done);
        if (count < 0 && errno != EINTR)
            return check_call(file, count, ZIP_ER_WRITE);
        done += (zip_uint64_t)MAX(count, 0);
    }
    return (zip_int64_t)length;
}

static zip_int64_t serve(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    AgogeZipFile *file = state;
    const zip_source_args_seek_t *seek = data;
    zip_int64_t result;

    switch (command) {
    case ZIP_SOURCE_READ:
        result = file->size ? pread(file->from, data, length, (off_t)file->position) : 0;
        file->position += (uint64_t)MAX(result, 0);
        return check_call(file, result, ZIP_ER_READ);
    case ZIP_SOURCE_SEEK:
        result = zip_source_seek_compute_offset(file->position, file->size, data, length,
                                                &file->failure);
        file->position = result < 0 ? file->position : (uint64_t)result;
        return MIN(result, 0);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)file->position;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->size = file->size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        return write_all(file, data, length);
    case ZIP_SOURCE_SEEK_WRITE:
        result = check_call(file, lseek(file->to, seek->offset, seek->whence), ZIP_ER_SEEK);
        return MIN(result, 0);
    case ZIP_SOURCE_TELL_WRITE:
        return check_call(file, lseek(file->to, 0, SEEK_CUR), ZIP_ER_TELL);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&file->failure, data, length);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    default:
        return 0;
    }
}

static bool fail_with(const AgogeZipFile *file, zip_error_t *cause)
{
    bool is_system =
        zip_error_system_type(cause) == ZIP_ET_SYS && zip_error_code_system(cause) != 0;

    return is_system
               ? agoge_module_fail(file->message, "%s", g_strerror(zip_error_code_system(cause)))
               : agoge_module_fail(file->message,
                                   "it is damaged, cut short or no .npz archive (%s)",
                                   zip_error_strerror(cause));
}

static void close_zip(AgogeZipFile *file)
{
    g_clear_pointer(&file->member, zip_fclose);
    g_clear_pointer(&file->archive, zip_discard);
    zip_error_fini(&file->failure);
    g_free(file);
}

static AgogeZipFile *open_zip(int from, int to, char **message)
{
    AgogeZipFile *file = g_new(AgogeZipFile, 1);
    struct stat status;

    *file =
        (AgogeZipFile){message, from, to, fstat(from, &status) == 0 ? (uint64_t)status.st_size : 0};
    zip_error_init(&file->failure);

    zip_source_t *source = zip_source_function_create(serve, file, &file->failure);
    file->archive = source ? zip_open_from_source(source, 0, &file->failure) : NULL;
    if (file->archive)
        return file;
    fail_with(file, &file->failure);
    zip_source_free(source);
    close_zip(file);
    return NULL;
}

static GStrv list(AgogeZipFile *file)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (zip_int64_t i = 0; i < zip_get_num_entries(file->archive, 0); i++)
        g_strv_builder_add(names, zip_get_name(file->archive, (zip_uint64_t)i, 0) ?: "");
    return g_strv_builder_end(names);
}

static bool rewind_member(AgogeZipFile *file)
{
    g_clear_pointer(&file->member, zip_fclose);
    file->member = zip_fopen_index(file->archive, file->entry.index, 0);
    file->offset = 0;
    return file->member || fail_with(file, zip_get_error(file->archive));
}

static bool pick(AgogeZipFile *file, const char *name, size_t *size)
{
    const zip_stat_t *entry = &file->entry;

    if (zip_stat(file->archive, name, 0, &file->entry) != 0)
        return fail_with(file, zip_get_error(file->archive));
    if (entry->comp_size > file->size ||
        (entry->comp_method == ZIP_CM_STORE && entry->size != entry->comp_size) ||
        (entry->comp_method == ZIP_CM_DEFLATE && entry->size / BEST_DEFLATION > entry->comp_size))
        return agoge_module_fail(file->message, "it is damaged: it claims more than it holds");
    *size = entry->size;
    return rewind_member(file);
}

static bool read_on(AgogeZipFile *file, char *out, size_t size)
{
    for (size_t end = file->offset + size; file->offset < end;) {
        zip_int64_t count = zip_fread(file->member, out, MIN(end - file->offset, INT32_MAX));
        if (count < 0)
            return fail_with(file, zip_file_get_error(file->member));
        if (count == 0)
            return agoge_module_fail(file->message, "it is cut short");
        file->offset += (size_t)count;
        out += count;
    }
    /* libzip compares the checksum when it is asked for more than there is. */
    return file->offset < file->entry.size || zip_fread(file->member, &(char){0}, 1) >= 0 ||
           fail_with(file, zip_file_get_error(file->member));
}

/* What is compressed can be read only from its start on. */
static bool read_member(AgogeZipFile *file, size_t offset, void *out, size_t size)
{
    if (offset < file->offset && !rewind_member(file))
        return false;
    if (offset > file->offset + SKIPPED_AT_ONCE && file->entry.comp_method == ZIP_CM_STORE) {
        if (zip_fseek(file->member, (zip_int64_t)offset, SEEK_SET) != 0)
            return fail_with(file, zip_file_get_error(file->member));
        file->offset = offset;
    }

    g_autofree char *skipped = offset > file->offset ? g_malloc(SKIPPED_AT_ONCE) : NULL;
    while (offset > file->offset) {
        if (!read_on(file, skipped, MIN(offset - file->offset, SKIPPED_AT_ONCE)))
            return false;
    }
    return read_on(file, out, size);
}

static bool put(AgogeZipFile *file, const char *name, int fd)
{
    int own = lseek(fd, 0, SEEK_SET) == 0 ? dup(fd) : -1;
    FILE *stream = own >= 0 ? fdopen(own, "rb") : NULL;
    if (!stream)
        return agoge_module_fail(file->message, "%s", g_strerror(errno));

    zip_source_t *source = zip_source_filep(file->archive, stream, 0, -1);
    zip_int64_t index =
        source ? zip_file_add(file->archive, name, source, ZIP_FL_OVERWRITE | ZIP_FL_ENC_GUESS)
               : -1;
    if (!source)
        fclose(stream);
    else if (index < 0)
        zip_source_free(source);
    return (index >= 0 &&
            zip_set_file_compression(file->archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0) ||
           fail_with(file, zip_get_error(file->archive));
}

static bool save(AgogeZipFile *file)
{
    if (zip_close(file->archive) != 0)
        return fail_with(file, zip_get_error(file->archive));
    file->archive = NULL;
    return true;
}

const AgogeZipModule *agoge_get_zip_module(void)
{
    static const AgogeZipModule module = {open_zip, close_zip, list, pick, read_member, put, save};
    return &module;
}
