#include "analyzer/unit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/driver-header.h"
#include "model/device.h"
#include "model/error.h"
#include "model/text.h"

static char *real_dir_of(const char *path)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    return g_path_get_dirname(real ? real : "/");
}

static unsigned libclang_major(void)
{
    g_autofree char *text = agoge_clang_take(clang_getClangVersion());
    const char *number = strstr(text, "version ");
    return number ? (unsigned)g_ascii_strtoull(number + strlen("version "), NULL, 10) : 0;
}

/* libclang does not find its own headers on most systems, and they must be of its own version. */
static char *find_headers(unsigned major)
{
    Dl_info info;
    void *symbol = dlsym(RTLD_DEFAULT, "clang_createIndex");
    g_autofree char *library = real_dir_of(symbol && dladdr(symbol, &info) ? info.dli_fname : NULL);
    g_autofree char *program = real_dir_of("/proc/self/exe");
    char *candidates[] = {
        g_build_filename(program, "clang-include", NULL),
        g_strdup_printf("%s/clang/%u/include", library, major),
        g_strdup_printf("%s/../lib/clang/%u/include", library, major),
        g_strdup_printf("/usr/lib/llvm-%u/lib/clang/%u/include", major, major),
        g_strdup_printf("/usr/lib/clang/%u/include", major),
    };
    char *found = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *header = g_build_filename(candidates[i], "opencl-c-base.h", NULL);
        if (!found && g_file_test(header, G_FILE_TEST_IS_REGULAR))
            found = g_canonicalize_filename(candidates[i], NULL);
        g_free(candidates[i]);
    }
    return found;
}

static const char *get_headers(void)
{
    static char *headers;

    if (!headers)
        headers = find_headers(libclang_major());
    return headers;
}

G_GNUC_PRINTF(2, 3)
static void add(GPtrArray *words, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, args));
    va_end(args);
}

static void add_all(GPtrArray *words, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, " ", -1);
    for (char **part = parts; *part; part++)
        add(words, "%s", *part);
}

static bool is_nvidia(const AgogeDevice *device)
{
    return g_str_equal(device->platform_name, "NVIDIA CUDA");
}

/* The standard asks for 1.2 without -cl-std, but PoCL and NVIDIA take their newest version. */
static unsigned default_version(const AgogeDevice *device)
{
    return CLAMP(device->c_version, 100,
                 agoge_device_is_pocl(device) || is_nvidia(device) ? 300 : 120);
}

/* An unknown version is left for the driver to refuse. */
static unsigned language_version(const AgogeAnalysisInput *input)
{
    static const unsigned versions[] = {100, 110, 120, 200, 300};
    unsigned version = default_version(&input->device);

    for (const char **option = input->options; *option; option++) {
        for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
            g_autofree char *flag =
                g_strdup_printf("-cl-std=CL%u.%u", versions[i] / 100, versions[i] / 10 % 10);
            if (g_ascii_strcasecmp(*option, flag) == 0)
                version = versions[i];
        }
    }
    return version;
}

/* Clang defines a macro only for the extensions that it knows; drivers do for all. */
static void enable(GPtrArray *words, GString *enabled, const char *name)
{
    if (!agoge_is_identifier(name))
        return;
    g_string_append_printf(enabled, ",+%s", name);
    add(words, "-D%s=1", name);
}

static void add_extensions(GPtrArray *words, const AgogeDevice *device, unsigned version)
{
    g_autoptr(GString) enabled = g_string_new("-cl-ext=-all");
    bool has_features = version >= 300;

    for (const char *const *name = device->extensions; *name; name++)
        enable(words, enabled, *name);
    for (const char *const *name = device->c_features; has_features && *name; name++)
        enable(words, enabled, *name);

    /* Clang refuses a feature without its extension, and drivers do not always list both. */
    bool writes_3d = agoge_device_has_extension(device, "cl_khr_3d_image_writes") ||
                     g_strv_contains(device->c_features, "__opencl_c_3d_image_writes");
    if (device->has_double || agoge_device_has_extension(device, "cl_khr_fp64")) {
        enable(words, enabled, "cl_khr_fp64");
        enable(words, enabled, has_features ? "__opencl_c_fp64" : "");
    }
    if (device->has_images || writes_3d)
        enable(words, enabled, has_features ? "__opencl_c_images" : "");
    if (writes_3d) {
        enable(words, enabled, "cl_khr_3d_image_writes");
        enable(words, enabled, has_features ? "__opencl_c_3d_image_writes" : "");
    }
    add(words, "-Xclang");
    add(words, "%s", enabled->str);
}

static void add_device(GPtrArray *words, const AgogeDevice *device, unsigned version)
{
    add_extensions(words, device, version);
    add(words, "-cl-std=CL%u.%u", version / 100, version / 10 % 10);
    add(words, "-D__OPENCL_VERSION__=%u",
        is_nvidia(device) ? version : MAX(device->c_version, version));
    if (device->has_images)
        add(words, "-D__IMAGE_SUPPORT__=1");
    if (device->type != AGOGE_DEVICE_CPU)
        add_all(words, "-U__x86_64__ -U__x86_64 -U__amd64__ -U__SSE__ -U__SSE2__ -U__linux__");
}

/* -Wp, -Wa and -Wl pass on any other option, after a comma. -Werror is left to the driver, whose
 * warnings are not clang's. */
static bool is_warning_option(const char *option)
{
    return g_regex_match_simple("^-(w|W(?!error)[a-z][a-z0-9=+-]*)$", option,
                                G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Options come from project files too, so only those that change what a source means get through.
 * None of these can load a plug-in, write a file or take the next word as its value. */
static void add_option(GPtrArray *words, const char *option)
{
    static const char *const language_options[] = {"-cl-fast-relaxed-math", "-cl-finite-math-only",
                                                   "-cl-single-precision-constant", NULL};

    if (g_str_has_prefix(option, "-I") && option[2]) {
        g_autofree char *dir = agoge_clang_path(option + 2);
        add(words, "-I%s", dir);
    } else if (((g_str_has_prefix(option, "-D") || g_str_has_prefix(option, "-U")) && option[2]) ||
               g_strv_contains(language_options, option) || is_warning_option(option)) {
        add(words, "%s", option);
    }
}

/* Only clang's full header, which is slow to read, declares these. */
static bool may_call_vendor_built_ins(const char *const *texts)
{
    for (; *texts; texts++) {
        if (g_regex_match_simple("\\b(amd|intel)_\\w+\\s*\\(", *texts, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* Clang declares an extension's built-ins as they are used, and only while its macro is defined.
 * The full header declares them before the driver's answers take that macro away. */
static bool driver_denies_own_extension(const AgogeAnalysisInput *input)
{
    for (const char **answer = input->answers; *answer; answer++) {
        if (agoge_device_has_extension(&input->device, *answer) ||
            (language_version(input) >= 300 && g_strv_contains(input->device.c_features, *answer)))
            return true;
    }
    return false;
}

/* A branch for halves has to be read even where only the driver's macro claims them. */
static void add_unlisted_halves(GPtrArray *words, const char *const *answers)
{
    for (; *answers; answers++) {
        if (g_str_has_prefix(*answers, "cl_khr_fp16="))
            add_all(words, "-Xclang -cl-ext=+cl_khr_fp16");
    }
}

/* Agoge looks for <name.h> beside the including file too, as a last resort. */
static void add_own_folders(GPtrArray *words, const char *const *paths)
{
    for (; *paths; paths++) {
        g_autofree char *path = agoge_clang_path(*paths);
        g_autofree char *folder = g_path_get_dirname(path);
        add(words, "-I%s", folder);
    }
}

/* The words that make libclang read a source as its device would. */
static GPtrArray *make_arguments(const AgogeAnalysisInput *input, GError **error)
{
    const char *headers = get_headers();

    if (!headers)
        return agoge_fail_null(
            error, AGOGE_ERROR_MISSING,
            "libclang's OpenCL headers are missing; install libclang-common-%u-dev (Debian, "
            "Ubuntu) or your system's clang package",
            libclang_major());

    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    /* OpenCL fixes every layout but that of size_t and pointers, so two targets serve all devices.
     * On these the calling convention tells kernels from other functions. */
    add(words, "--target=x86_64-unknown-linux-%s",
        input->device.address_bits == 32 ? "gnux32" : "gnu");
    add_all(words, "-x cl --no-default-config -fasm -fparse-all-comments");
    add_all(words, "-Wno-unknown-warning-option -Wno-ignored-pragmas -Wno-unknown-pragmas");
    /* Older compilers only warn of these. */
    add_all(
        words,
        "-Wno-error=int-conversion -Wno-error=implicit-int -Wno-error=incompatible-pointer-types");
    add_all(words, "-Xclang -disable-pragma-debug-crash -nostdinc -isystem");
    add(words, "%s", headers);
    if (may_call_vendor_built_ins(input->texts) || driver_denies_own_extension(input))
        add_all(words, "-Xclang -include -Xclang opencl-c.h");
    add_device(words, &input->device, language_version(input));
    add_unlisted_halves(words, input->answers);
    for (const char **option = input->options; *option; option++)
        add_option(words, *option);
    add_own_folders(words, input->paths);
    return words;
}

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

/* An array of struct CXUnsavedFile: the input's files, and then the driver's header, if any. */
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
    char *header = agoge_driver_header_write(input, get_headers());
    if (header) {
        struct CXUnsavedFile file = {g_strdup(AGOGE_DRIVER_HEADER_PATH), header, strlen(header)};
        g_array_append_val(files, file);
    }
    return files;
}

static AgogeUnit *parse(const AgogeAnalysisInput *input, unsigned flags, const char *extra_word,
                        GError **error)
{
    static CXIndex index;
    g_autoptr(GPtrArray) words = make_arguments(input, error);
    g_autoptr(GArray) files = words ? enter(input, error) : NULL;
    if (!files)
        return NULL;

    if (!index)
        index = clang_createIndex(0, 0);
    if (files->len > g_strv_length((char **)input->paths))
        add_all(words, "-Xclang -include -Xclang " AGOGE_DRIVER_HEADER_PATH);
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
