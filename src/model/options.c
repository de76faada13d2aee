#include "model/options.h"

#include <math.h>
#include <string.h>

#include "model/error.h"
#include "model/selection.h"
#include "model/text.h"

static bool find_word(const char *word, const char *const *words, const char *what, size_t *index,
                      GError **error)
{
    for (*index = 0; words[*index]; ++*index) {
        if (g_ascii_strcasecmp(words[*index], word) == 0)
            return true;
    }
    g_autofree char *hint = agoge_hint(word, words, "there are");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a %s%s", word, what, hint);
}

static bool check_grid(const AgogeShape *sizes, bool may_be_zero, GError **error)
{
    g_autofree char *text = agoge_shape_to_text(sizes);

    if (sizes->rank > 3)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a grid has at most 3 dimensions, but %s has %u", text, sizes->rank);
    if (agoge_shape_get_length(sizes) > G_MAXSSIZE)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the size %s is too large", text);
    return may_be_zero || agoge_shape_get_length(sizes) > 0 ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "each size must be at least 1, but got %s", text);
}

static bool parse_offset(const char *text, AgogeOptionValue *value, GError **error)
{
    g_autofree char *crossed = g_strdelimit(g_strdup(text), ",", 'x');

    value->sizes = (AgogeSizesOption){0};
    return agoge_shape_parse(crossed, &value->sizes.shape, error);
}

static bool parse_sizes(const char *text, AgogeOptionValue *value, GError **error)
{
    g_autoptr(AgogeExpression) formula = agoge_expression_new(text);

    if (!formula->problem && formula->n_items <= 3 && agoge_expression_mentions(formula, NULL)) {
        value->sizes = (AgogeSizesOption){.formula = g_steal_pointer(&formula)};
        return true;
    }
    return parse_offset(text, value, error);
}

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

static bool parse_count(const char *text, AgogeOptionValue *value, GError **error)
{
    double count;
    if (!parse_number(text, &count) || count < 1 || count > 0x1p53 || count != floor(count))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a whole number of at least 1",
                          text);
    value->count = (uint64_t)count;
    return true;
}

static bool parse_tolerance(const char *text, AgogeOptionValue *value, GError **error)
{
    return (parse_number(text, &value->number) && value->number >= 0) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a number of at least 0, like 1e-5",
                      text);
}

static bool parse_seconds(const char *text, AgogeOptionValue *value, GError **error)
{
    return (parse_number(text, &value->number) && value->number > 0) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a number of seconds above 0", text);
}

static bool check_name(const char *text, AgogeOptionValue *value, GError **error)
{
    return agoge_is_identifier(text) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a name", text);
}

static bool check_each(const char *text, AgogeOptionValue *value, GError **error)
{
    return g_regex_match_simple("^(\\s*[A-Za-z_]\\w*(:[^:,;=]+)*\\s*)([,;](?1))*\\z", text,
                                G_REGEX_RAW, 0) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not a name; write image, image:z for an axis, or image,mask", text);
}

static bool check_list(const char *text, AgogeOptionValue *value, GError **error)
{
    g_auto(GStrv) items = agoge_split_list(text);

    for (char **item = items; *item; item++) {
        if (!**item)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has an empty item", text);
        if (g_strv_contains((const char *const *)item + 1, *item))
            return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is listed twice", *item);
    }
    return *items || agoge_fail(error, AGOGE_ERROR_INPUT, "the list is empty");
}

static bool check_names(const char *text, AgogeOptionValue *value, GError **error)
{
    g_auto(GStrv) names = agoge_split_list(text);

    for (char **name = names; *name; name++) {
        if (!check_name(*name, value, error))
            return false;
    }
    return check_list(text, value, error);
}

static bool check_define(const char *text, AgogeOptionValue *value, GError **error)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "=("));
    return check_name(name, value, error);
}

static bool check_words(const char *text, AgogeOptionValue *value, GError **error)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    return !*stripped || g_shell_parse_argv(stripped, NULL, NULL, NULL) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "a quote in \"%s\" is not closed", text);
}

static bool check_not_empty(const char *text, AgogeOptionValue *value, GError **error)
{
    return *text || agoge_fail(error, AGOGE_ERROR_INPUT, "the value is empty");
}

static bool check_selection(const char *text, AgogeOptionValue *value, GError **error)
{
    return check_not_empty(text, value, error) &&
           agoge_selection_parse(text, &(AgogeSelection){0}, error);
}

const char *const agoge_memory_flag_names[] = {"read-write", "write-only", "read-only", "use-host",
                                               "alloc-host", "copy-host",  NULL};

static bool parse_memory(const char *text, AgogeOptionValue *value, GError **error)
{
    AgogeMemoryFlags *flags = &value->memory;
    g_auto(GStrv) words = g_strsplit(text, ",", -1);

    *flags = 0;
    for (char **word = words; *word; word++) {
        size_t bit;
        if (!find_word(g_strstrip(*word), agoge_memory_flag_names, "memory flag", &bit, error))
            return false;
        *flags |= 1u << bit;
    }
    return check_not_empty(text, value, error);
}

static bool parse_resize(const char *text, AgogeOptionValue *value, GError **error)
{
    static const char *const filters[] = {"nearest", "bilinear", "bicubic", "lanczos", NULL};
    const char *colon = strchr(text, ':');
    g_autofree char *size_text = g_strndup(text, strcspn(text, ":"));
    size_t filter = AGOGE_FILTER_BICUBIC;
    AgogeShape size;

    if (!agoge_shape_parse(size_text, &size, error) ||
        (colon && !find_word(colon + 1, filters, "filter", &filter, error)))
        return false;
    if (size.rank != 2 || agoge_shape_get_length(&size) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is not a width and a height, like 640x480", size_text);
    value->resize = (AgogeResize){size.size[0], size.size[1], (AgogeFilter)filter};
    return true;
}

static bool parse_format(const char *text, AgogeOptionValue *value, GError **error)
{
    return agoge_image_format_parse(text, &value->format, error);
}

static bool parse_images(const char *text, AgogeOptionValue *value, GError **error)
{
    size_t index;
    bool is_known = find_word(text, (const char *[]){"pictures", "exact", NULL},
                              "way to treat images", &index, error);

    value->is_on = index == 1;
    return is_known;
}

static bool parse_element(const char *text, AgogeOptionValue *value, GError **error)
{
    return agoge_element_option_parse(text, &value->element, error);
}

static bool parse_item(const char *text, AgogeOptionValue *value, GError **error)
{
    value->item = (AgogeWorkItem){0};
    return agoge_work_item_parse(text, &value->item, error);
}

static bool check_probe(const char *text, AgogeOptionValue *value, GError **error)
{
    const char *variable;
    AgogePlace line;

    return agoge_probe_parse(text, &variable, &line) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a variable at a line, such as sum@10",
                      text);
}

static bool parse_ordinal(const char *text, AgogeOptionValue *value, GError **error)
{
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, &value->count, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a whole number of 0 or more",
                          text);
    value->count++;
    return true;
}

static bool parse_range(const char *text, AgogeOptionValue *value, GError **error)
{
    return agoge_step_range_parse(text, &value->range, error);
}

static bool parse_look(const char *text, AgogeOptionValue *value, GError **error)
{
    return agoge_look_parse(text, &value->look, error);
}

static bool parse_rate(const char *text, AgogeOptionValue *value, GError **error)
{
    return (parse_number(text, &value->number) && value->number >= 0.01) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a number of at least 0.01", text);
}

#define MEMBER(Struct, member) offsetof(Struct, member), sizeof(((Struct *)0)->member)
#define FIELD(type, member) AGOGE_FIELD_##type, MEMBER(AgogeOptions, member)
#define NAMED(type, member) AGOGE_FIELD_##type, MEMBER(AgogeNamedOptions, member)
#define LIST(member) .list_offset = offsetof(AgogeOptions, member)

/* clang-format off */
static const AgogeOptionEntry entries[] = {
    {{"kernel", 'k', AGOGE_OPTION_SINGLE, "KERNEL",
      "the kernel; needed only when the file has several; bench compares a list"},
     check_names, FIELD(TEXT, kernel)},
    {{"global", 0, AGOGE_OPTION_SINGLE, "64x64",
      "the grid, in 1 to 3 dimensions, or a formula for each: 'n/TILE,m'; by default worked out "
      "from the data"},
     parse_sizes, FIELD(SIZES, global)},
    {{"local", 0, AGOGE_OPTION_SINGLE, "16x16",
      "the size of a work-group, or STEP=16x16 for one step; by default Agoge chooses"},
     parse_sizes, FIELD(SIZES, local)},
    {{"step-local", 0, AGOGE_OPTION_NAMED, "STEP=16x16",
      "the size of a work-group in one step of a project"},
     parse_sizes, NAMED(SIZES, local), LIST(step_locals)},
    {{"offset", 0, AGOGE_OPTION_SINGLE, "0x0", "the first global id"},
     parse_offset, FIELD(SIZES, offset)},
    {{"device", 0, AGOGE_OPTION_SINGLE, "DEVICE",
      "cpu, gpu, accelerator, PLATFORM:DEVICE or part of a name; a list of those, or all, splits "
      "the grid; by default the strongest"},
     check_not_empty, FIELD(TEXT, device)},
    {{"define", 'D', AGOGE_OPTION_LIST, "NAME=V", "a preprocessor constant"},
     check_define, LIST(defines)},
    {{"include", 'I', AGOGE_OPTION_LIST, "DIR", "a folder of headers"},
     check_not_empty, LIST(includes)},
    {{"options", 0, AGOGE_OPTION_SINGLE, "FLAGS",
      "build options, such as -cl-fast-relaxed-math"},
     check_words, FIELD(TEXT, build_options)},
    {{"memory", 0, AGOGE_OPTION_NAMED, "NAME=FLAG[,FLAG]",
      "read-write, read-only, write-only, use-host, alloc-host or copy-host"},
     parse_memory, NAMED(MEMORY, memory)},
    {{"resize", 0, AGOGE_OPTION_NAMED, "NAME=WxH[:FILTER]",
      "resize a picture by nearest, bilinear, bicubic (the default) or lanczos"},
     parse_resize, NAMED(RESIZE, resize)},
    {{"format", 0, AGOGE_OPTION_NAMED, "NAME=rgba8", "an image's channels and depth"},
     parse_format, NAMED(FORMAT, format)},
    {{"images", 0, AGOGE_OPTION_SINGLE, "exact",
      "as in a plain host, where r reads as (v, 0, 0, 1) and an output starts as it is given; by "
      "default pictures"},
     parse_images, FIELD(SWITCH, has_exact_images)},
    {{"columns", 0, AGOGE_OPTION_NAMED, "NAME=COL[,COL]",
      "the columns of a table to read, by name or by number from 1"},
     check_not_empty, NAMED(TEXT, columns)},
    {{"select", 0, AGOGE_OPTION_NAMED, "NAME=t:1,z:0-9",
      "read only these positions and ranges of named axes, or of series; counted from 0"},
     check_selection, NAMED(TEXT, select)},
    {{"output", 'o', AGOGE_OPTION_NAMED, "NAME=PATH",
      "save a result; the extension picks the format, and x.mp4, x.gif or f_%04d.png saves each frame",
      "run args check debug bench tune"},
     check_not_empty, NAMED(TEXT, output), LIST(outputs)},
    {{"frames", 0, AGOGE_OPTION_NAMED, "NAME=PATH",
      "save every frame of a result in one .npy or TIFF stack, table or movie", "run args check"},
     check_not_empty, NAMED(TEXT, frames)},
    {{"picture", 0, AGOGE_OPTION_NAMED, "NAME=PATH",
      "save a result in the colours of its view; f_%04d.png saves each frame", "run args check"},
     check_not_empty, NAMED(TEXT, picture)},
    {{"view", 0, AGOGE_OPTION_NAMED, "NAME=WORD[,WORD]",
      "how movies, --picture and the IDE show a result: the colour map heat, grey, fire, diverging, "
      "cyclic or labels; a range LOW:HIGH; log; magnitude; arrows; over:INPUT; zoom:4"},
     parse_look, NAMED(LOOK, look)},
    {{"every", 0, AGOGE_OPTION_SINGLE, "N", "save a frame only every N iterations", "run args check"},
     parse_count, FIELD(COUNT, every)},
    {{"fps", 0, AGOGE_OPTION_SINGLE, "RATE", "the frames a second of a movie; by default 25", "run args check"},
     parse_rate, FIELD(NUMBER, fps)},
    {{"destination", 'o', AGOGE_OPTION_SINGLE, "PATH",
      "the .clbin file that build saves, or the folder that export or capture fills", "build export capture"},
     check_not_empty, FIELD(TEXT, destination)},
    {{"each", 0, AGOGE_OPTION_SINGLE, "NAME[:AXIS]",
      "run once for every slice of this value, or every file of its pattern or folder; with an axis "
      "or :slice, for the slices of those files; several values go in step",
      "run args"},
     check_each, FIELD(TEXT, each)},
    {{"expect", 0, AGOGE_OPTION_NAMED, "NAME=VALUE", "fail unless a result has this value"},
     check_not_empty, NAMED(TEXT, expect), LIST(expected)},
    {{"tolerance", 0, AGOGE_OPTION_SINGLE, "REL",
      "the relative difference that --expect allows"},
     parse_tolerance, FIELD(NUMBER, tolerance)},
    {{"iterations", 0, AGOGE_OPTION_SINGLE, "N",
      "launch N times, with the buffers kept on the device"},
     parse_count, FIELD(COUNT, iterations)},
    {{"timeout", 0, AGOGE_OPTION_SINGLE, "SECONDS",
      "stop kernels that run longer than this; by default there is no limit"},
     parse_seconds, FIELD(NUMBER, timeout)},
    {{"at", 0, AGOGE_OPTION_SINGLE, "'NAME[X,Y]'",
      "find the work-items that wrote this element, and trace the last of them", "debug"},
     parse_element, FIELD(ELEMENT, at)},
    {{"item", 0, AGOGE_OPTION_SINGLE, "X,Y", "trace the work-item with this global id", "debug"},
     parse_item, FIELD(ITEM, item)},
    {{"probe", 0, AGOGE_OPTION_LIST, "VARIABLE@LINE",
      "add a result with each work-item's last value of a variable at a line", "debug"},
     check_probe, LIST(probes)},
    {{"step", 0, AGOGE_OPTION_SINGLE, "STEP", "the step of a project to look into", "debug"},
     check_not_empty, FIELD(TEXT, step)},
    {{"iteration", 0, AGOGE_OPTION_SINGLE, "N",
      "the iteration, or the round of the step's loop, from 0; by default the last", "debug"},
     parse_ordinal, FIELD(COUNT, iteration)},
    {{"launch", 0, AGOGE_OPTION_SINGLE, "N",
      "which of the step's launches, from 0, where several share an iteration; for capture, which of each kernel's", "debug capture"},
     parse_ordinal, FIELD(COUNT, launch)},
    {{"window", 0, AGOGE_OPTION_SINGLE, "FIRST-LAST", "the steps of a long trace to show", "debug"},
     parse_range, FIELD(RANGE, window)},
    {{"disk", 0, AGOGE_OPTION_SINGLE, "MIB", "the most data to keep; by default 4096, and never over half of the free space", "capture"},
     parse_count, FIELD(COUNT, disk_mib)},
    {{"rebuild", 0, AGOGE_OPTION_SWITCH, NULL,
      "refuse binaries with no known source, so that a program with a cache builds anew", "capture"},
     NULL, FIELD(SWITCH, rebuilds)},
    {{"param", 0, AGOGE_OPTION_NAMED, "NAME=V1,V2",
      "the choices for a constant, a value, local or STEP.local", "bench tune"},
     check_list, NAMED(TEXT, param), LIST(params)},
    {{"constraint", 0, AGOGE_OPTION_LIST, "TEST",
      "try only variants that pass, as in 'TILE*UNROLL <= 64'", "tune"},
     check_not_empty, LIST(constraints)},
    {{"versus", 0, AGOGE_OPTION_LIST, "FLAGS",
      "build options to compare with the plain build", "bench"},
     check_words, LIST(versus)},
    {{"budget", 0, AGOGE_OPTION_SINGLE, "SECONDS",
      "the time to spend; by default 2 for each row of bench, and 60 for tune", "bench tune"},
     parse_seconds, FIELD(NUMBER, budget)},
    {{"repeats", 0, AGOGE_OPTION_SINGLE, "N",
      "time exactly N runs, instead of going on until the median is stable", "bench"},
     parse_count, FIELD(COUNT, repeats)},
    {{"jobs", 0, AGOGE_OPTION_SINGLE, "N",
      "the variants to build at once; by default one for each core, up to 8", "tune"},
     parse_count, FIELD(COUNT, jobs)},
    {{"exhaustive", 0, AGOGE_OPTION_SWITCH, NULL,
      "try every variant that the budget allows, even when the search stops gaining", "tune"},
     NULL, FIELD(SWITCH, is_exhaustive)},
    {{"restart", 0, AGOGE_OPTION_SWITCH, NULL, "do not resume an unfinished search", "tune"},
     NULL, FIELD(SWITCH, restarts)},
    {{"untuned", 0, AGOGE_OPTION_SWITCH, NULL,
      "ignore what tune has saved", "run args check debug bench profile export"},
     NULL, FIELD(SWITCH, is_untuned)},
    {{"unchecked", 0, AGOGE_OPTION_SWITCH, NULL,
      "leave the bounds checks out of the kernels", "run args build bench profile tune"},
     NULL, FIELD(SWITCH, is_unchecked)},
    {{"as-written", 0, AGOGE_OPTION_SWITCH, NULL,
      "change nothing for checks or speed, and leave the local size to the driver",
      "run args build bench profile tune"},
     NULL, FIELD(SWITCH, is_as_written)},
    {{"text", 0, AGOGE_OPTION_SWITCH, NULL, "print the text that the driver gets, in place of the plan", "args"},
     NULL, FIELD(SWITCH, shows_text)},
    {{"assembly", 0, AGOGE_OPTION_SWITCH, NULL, "print the driver's assembly too, if it tells that", "profile"},
     NULL, FIELD(SWITCH, shows_assembly)},
    {{"watch", 0, AGOGE_OPTION_SWITCH, NULL,
      "start again whenever the source, a header or an input changes", "run args build check debug profile"}},
    {{"stdio", 0, AGOGE_OPTION_SWITCH, NULL, "changes nothing; some editors add it", "lsp"}},
    {{"json", 0, AGOGE_OPTION_SWITCH, NULL, "print one JSON object, on failure too"}},
};
/* clang-format on */

size_t agoge_get_n_options(void)
{
    return G_N_ELEMENTS(entries);
}

const AgogeOptionEntry *agoge_option_get_entry(size_t index)
{
    return &entries[index];
}

const AgogeOption *agoge_get_option(size_t index)
{
    return index < G_N_ELEMENTS(entries) ? &entries[index].about : NULL;
}

bool agoge_option_find(const char *name, size_t *index, GError **error)
{
    const char *names[G_N_ELEMENTS(entries) + 1] = {NULL};

    for (*index = 0; *index < G_N_ELEMENTS(entries); ++*index) {
        names[*index] = entries[*index].about.name;
        if (strcmp(names[*index], name) == 0)
            return true;
    }
    const char *suggestion = agoge_suggest(name, names);
    if (suggestion)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no option --%s; did you mean --%s?",
                          name, suggestion);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no option --%s; see agoge --help", name);
}

bool agoge_option_applies(const AgogeOption *option, const char *command)
{
    /* A capture's kernels get their settings from the program. */
    if (!option->commands)
        return !g_str_equal(command, "capture") || g_str_equal(option->name, "kernel") ||
               g_str_equal(option->name, "json");
    g_auto(GStrv) commands = g_strsplit(option->commands, " ", -1);
    return g_strv_contains((const char *const *)commands, command);
}

static bool check_memory(AgogeMemoryFlags flags, GError **error)
{
    unsigned accesses = AGOGE_MEMORY_READ_WRITE | AGOGE_MEMORY_WRITE_ONLY | AGOGE_MEMORY_READ_ONLY;
    if (__builtin_popcount(flags & accesses) > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "choose one of read-write, read-only and write-only");
    if (flags & AGOGE_MEMORY_USE_HOST && flags & (AGOGE_MEMORY_ALLOC_HOST | AGOGE_MEMORY_COPY_HOST))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "use-host cannot go with alloc-host or copy-host");
    return true;
}

bool agoge_option_check(const AgogeOptionEntry *entry, const AgogeOptionValue *value,
                        GError **error)
{
    if (entry->type == AGOGE_FIELD_SIZES)
        return value->sizes.formula ||
               check_grid(&value->sizes.shape, entry->parse == parse_offset, error);
    if (entry->type == AGOGE_FIELD_COUNT && value->count == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'0' is not a whole number of at least 1");
    return entry->type != AGOGE_FIELD_MEMORY || check_memory(value->memory, error);
}

char *agoge_option_spell(const AgogeOptionEntry *entry, const AgogeOptionValue *value)
{
    switch (entry->type) {
    case AGOGE_FIELD_COUNT:
        return g_strdup_printf("%" G_GUINT64_FORMAT, value->count);
    case AGOGE_FIELD_SIZES:
        return value->sizes.formula ? g_strdup(value->sizes.formula->text)
                                    : agoge_shape_to_text(&value->sizes.shape);
    case AGOGE_FIELD_MEMORY:
        return agoge_memory_flags_to_text(value->memory);
    case AGOGE_FIELD_FORMAT:
        return agoge_image_format_to_text(value->format);
    default:
        g_assert_not_reached();
    }
}

char *agoge_memory_flags_to_text(AgogeMemoryFlags flags)
{
    GString *text = g_string_new(NULL);

    for (unsigned bit = 0; agoge_memory_flag_names[bit]; bit++) {
        if (flags & 1u << bit)
            g_string_append_printf(text, "%s%s", text->len ? "," : "",
                                   agoge_memory_flag_names[bit]);
    }
    return g_string_free(text, FALSE);
}
