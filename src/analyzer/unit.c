#include "analyzer/unit.h"

#include <string.h>
#include <unistd.h>

#include "model/error.h"

/* Sources from Windows have backslashes in their #include lines. */
static char *with_forward_slashes(const char *original)
{
    char *text = g_strdup(original);

    for (char *at = text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, "include", strlen("include")) != 0)
            continue;
        for (; *at && *at != '\n'; at++) {
            if (*at == '\\' && at[1] != '\n')
                *at = '/';
        }
    }
    return text;
}

static void file_clear(gpointer data)
{
    struct CXUnsavedFile *file = data;
    g_free((char *)file->Filename);
    g_free((char *)file->Contents);
}

/* An array of struct CXUnsavedFile. */
static GArray *enter(const AgogeAnalysisInput *input, GError **error)
{
    if (chdir(input->directory) != 0) {
        agoge_fail_errno(error, "cannot enter the folder '%s'", input->directory);
        return NULL;
    }

    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    g_array_set_clear_func(files, file_clear);
    for (size_t i = 0; input->paths[i]; i++) {
        struct CXUnsavedFile file = {agoge_clang_path(input->paths[i]),
                                     with_forward_slashes(input->texts[i]),
                                     strlen(input->texts[i])};
        g_array_append_val(files, file);
    }
    return files;
}

static AgogeUnit *parse(const AgogeAnalysisInput *input, unsigned flags, const char *extra_word,
                        GError **error)
{
    static CXIndex index;
    g_autoptr(GPtrArray) words = agoge_make_clang_arguments(input, error);
    g_autoptr(GArray) files = words ? enter(input, error) : NULL;
    if (!files)
        return NULL;

    if (!index)
        index = clang_createIndex(0, 0);
    if (extra_word)
        g_ptr_array_add(words, g_strdup(extra_word));
    struct CXUnsavedFile *first = &g_array_index(files, struct CXUnsavedFile, 0);
    AgogeUnit *unit = NULL;
    enum CXErrorCode status = clang_parseTranslationUnit2(
        index, first->Filename, (const char *const *)words->pdata, (int)words->len, first,
        files->len, flags | CXTranslationUnit_DetailedPreprocessingRecord, &unit);
    if (status != CXError_Success)
        agoge_fail(error, AGOGE_ERROR_BUILD, "libclang could not read '%s' (error %d)",
                   input->paths[0], status);
    return unit;
}

AgogeUnit *agoge_unit_parse(const AgogeAnalysisInput *input, unsigned flags, GError **error)
{
    return parse(input, flags, NULL, error);
}

AgogeUnit *agoge_unit_parse_built_ins(const AgogeAnalysisInput *like, const char *standard)
{
    AgogeAnalysisInput input = *like;

    input.paths = (const char *[]){"/built-ins.cl", NULL};
    input.texts = (const char *[]){"#include <opencl-c.h>\n", NULL};
    input.options = (const char *[]){standard, NULL};
    return parse(&input, 0, "-cl-no-stdinc", NULL);
}

CXCodeCompleteResults *agoge_unit_complete(AgogeUnit *unit, const AgogeAnalysisInput *input,
                                           unsigned line, unsigned column)
{
    g_autoptr(GArray) files = enter(input, NULL);
    if (!files)
        return NULL;

    struct CXUnsavedFile *first = &g_array_index(files, struct CXUnsavedFile, 0);
    return clang_codeCompleteAt(unit, first->Filename, line, column, first, files->len,
                                CXCodeComplete_IncludeMacros | CXCodeComplete_IncludeBriefComments);
}

CXFile agoge_unit_get_file(AgogeUnit *unit, const char *path)
{
    g_autofree char *name = agoge_clang_path(path);
    return clang_getFile(unit, name);
}
