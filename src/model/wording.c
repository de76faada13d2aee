#include "model/wording.h"

/* A front end with no word of its own for an option has NULL. */
typedef struct {
    const char *option;
    const char *setting;
    const char *call;
    const char *python;
    const char *igor;
} Terms;

static const Terms terms[] = {
    {"global", "the global size", "agoge_call_set_global()", "global_size=", "globalSize"},
    {"local", "the local size", "agoge_call_set_local()", "local_size=", "groupSize"},
    {"step-local", "a step's local size", NULL, "local_size={STEP: SIZES}"},
    {"offset", "the offset", "agoge_call_set_offset()", "global_offset="},
    {"iterations", "iterations", "agoge_call_set_iterations()", "iterations="},
    {"timeout", "the timeout", "agoge_call_set_timeout()", "timeout="},
    {"memory", "the memory flags", "agoge_call_set_flags()", "memory=", "memFlags"},
    {"kernel", "its name", "its name", "program[NAME]", "kernel = \"NAME\""},
    {"device", "the choice of device", NULL, "device=", "device or deviceType"},
    {"options", "the build options", NULL, "options="},
    {"define", "the constants", NULL, "defines="},
    {"include", "the include folders", NULL, "include="},
    {"untuned", NULL, NULL, "untuned=True"},
    {"unchecked", "'Leave out the bounds checks' under Build", "the program's option \"unchecked\"",
     "loading it with unchecked=True"},
    {"as-written", "'Run the kernel as written' under Build", "the program's option \"as-written\"",
     "loading it with as_written=True"},
    {"param", "the comparison", NULL, "params="},
    {"versus", "the build options to compare", NULL, "versus="},
    {"repeats", "the number of repeats", NULL, "repeats="},
    {"budget", "the budget", NULL, "budget="},
    {"step", "the step", NULL, "step="},
    {"item", "the work-item's id", NULL, "item="},
    {"window", "the window", NULL, "window="},
    {"format", "the format"},
    {"resize", "the resizing"},
    {"select", "the selection", NULL, "select="},
    {"expect", "the expected results"},
};

/* "{}" stands for the name. `program` is for C, Python and Igor, and for forms that have NULL. */
static const struct {
    const char *command_line;
    const char *program;
    const char *forms;
    const char *option; /* whose setter stands in for the name, or NULL */
} advices[] = {
    [AGOGE_ADVICE_SET_OPTION] = {"; set it with {}", "; set it with {}", ""},
    [AGOGE_ADVICE_GIVEN_WITH] = {"given with {}", "given with {}", "given"},
    [AGOGE_ADVICE_TIME_LIMIT] = {" (--timeout)", ""},
    [AGOGE_ADVICE_UNCHECKED] = {"; {} runs it as it is", "; {} runs it as it is", NULL,
                                "unchecked"},
    [AGOGE_ADVICE_SMALLER_LOCAL] = {"a smaller --local", "a smaller local size"},
    [AGOGE_ADVICE_AND_SETTING] = {" {}", " and {}"},
    [AGOGE_ADVICE_OF_ARGUMENT] = {" {}", " of {}"},
    [AGOGE_ADVICE_SET_VALUE] = {"; set it with {}=VALUE", "; pass a value for '{}'", ""},
    [AGOGE_ADVICE_SET_FILE] = {"; set it with {}=FILE", "; pass an array for '{}'", ""},
    [AGOGE_ADVICE_SET_LENGTH] = {"; set it with {}=LENGTH", "; pass a length for '{}'", ""},
    [AGOGE_ADVICE_SET_OUTPUT_SHAPE] = {"; set it with {}=zeros:SHAPE",
                                       "; pass '{}' with the size that you mean", ""},
    [AGOGE_ADVICE_SET_INPUT_SHAPE] = {"; set it with {}=random:SHAPE",
                                      "; pass '{}' with the size that you mean", ""},
    [AGOGE_ADVICE_REPLACE_GUESS] = {"; that size was a guess, so set it with {}=zeros:SHAPE",
                                    "; that size was a guess, so give '{}' the size that you mean"},
    [AGOGE_ADVICE_SET_START] = {"; set it with {}=fill:VALUE", "; pass '{}' with its start", ""},
    [AGOGE_ADVICE_CONFIRM_ZEROS] = {"if the zeros are meant, give {}=fill:0",
                                    "if the zeros are meant, give '{}' the value fill:0"},
    [AGOGE_ADVICE_VALUE_EXAMPLE] = {", as in {}=VALUE or {}=FILE", ""},
    [AGOGE_ADVICE_SHAPED_EXAMPLE] = {", as in {}=FILE or {}=zeros:64x64", ""},
    [AGOGE_ADVICE_GIVE_OWN] = {"; give your own, as in {}=VALUE or {}=FILE", "; give your own", ""},
    [AGOGE_ADVICE_MAKE_GREY] = {"add --format {}=r8", "give '{}' one channel",
                                "set the format of '{}' to r8"},
    [AGOGE_ADVICE_COULD_BE_GREY] = {", and --format {}=r8 makes it grey", "",
                                    ", and the format r8 makes it grey"},
    [AGOGE_ADVICE_MEANT_FOR_SLICES] = {"; --each {} runs the kernel on each slice",
                                       "; the kernel may be meant for one slice of '{}'"},
    [AGOGE_ADVICE_RUN_SLICES] = {"use --each to run once per slice", "run once per slice"},
    [AGOGE_ADVICE_COLUMNS] = {"--columns", "the project key columns.NAME", "'Table columns'"},
    [AGOGE_ADVICE_COLUMNS_AS] = {"--columns NAME={}", "the project key columns.NAME={}",
                                 "'Table columns' set to {}"},
    [AGOGE_ADVICE_INCLUDE_HERE] = {"add -I .", "add '.' to the include folders"},
    [AGOGE_ADVICE_MACRO_FLAG] = {"-{} ", ""},
};

static int process_wording;
static _Thread_local AgogeWording thread_wording;

void agoge_set_wording(AgogeWording wording)
{
    g_return_if_fail(wording <= AGOGE_WORDING_FORMS);
    g_atomic_int_set(&process_wording, (int)wording);
}

AgogeWordingScope agoge_wording_enter(AgogeWording wording)
{
    AgogeWordingScope scope = {thread_wording};
    thread_wording = wording;
    return scope;
}

void agoge_wording_leave(AgogeWordingScope *scope)
{
    thread_wording = scope->outer;
}

static AgogeWording get_wording(void)
{
    AgogeWording wording = (AgogeWording)g_atomic_int_get(&process_wording);
    return wording == AGOGE_WORDING_COMMAND_LINE ? thread_wording : wording;
}

static const char *fill(const char *pattern, const char *name)
{
    g_autoptr(GString) text = g_string_new(pattern);

    if (name)
        g_string_replace(text, "{}", name, 0);
    return g_intern_string(text->str);
}

static Terms find_terms(const char *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        if (g_str_equal(terms[i].option, option))
            return terms[i];
    }
    return (Terms){0};
}

const char *agoge_word_setting(const char *option)
{
    if (get_wording() == AGOGE_WORDING_COMMAND_LINE)
        return g_str_equal(option, "kernel") ? "-k NAME" : fill("--{}", option);
    const char *setting = find_terms(option).setting;
    return setting ? setting : fill("the option \"{}\"", option);
}

const char *agoge_word_option(const AgogeOption *option)
{
    if (get_wording() == AGOGE_WORDING_COMMAND_LINE && option->letter)
        return fill("-{}", (char[]){option->letter, '\0'});
    return g_str_equal(option->name, "kernel") ? "the kernel" : agoge_word_setting(option->name);
}

const char *agoge_word_setter(const char *option)
{
    Terms found = find_terms(option);
    AgogeWording wording = get_wording();

    if (wording == AGOGE_WORDING_COMMAND_LINE || wording == AGOGE_WORDING_FORMS)
        return agoge_word_setting(option);
    if (wording == AGOGE_WORDING_CALL)
        return found.call ? found.call : fill("the option \"{}\"", option);
    const char *own = wording == AGOGE_WORDING_PYTHON ? found.python : found.igor;
    return own ? own : fill("the command line's --{}", option);
}

const char *agoge_word_advice(AgogeAdvice advice, const char *name)
{
    AgogeWording wording = get_wording();

    g_assert(advice < G_N_ELEMENTS(advices));
    if (advices[advice].option)
        name = agoge_word_setter(advices[advice].option);
    if (wording == AGOGE_WORDING_COMMAND_LINE)
        return fill(advices[advice].command_line, name);
    bool has_own = wording == AGOGE_WORDING_FORMS && advices[advice].forms;
    return fill(has_own ? advices[advice].forms : advices[advice].program, name);
}
