/* What an editor asks about a source as it is typed: errors, completion, hints and definitions.
 *
 * A language object has an analyzer process of its own, so it never waits for a run. It never runs
 * a kernel. One thread at a time may use it, and its calls block: an editor makes them on a thread
 * of its own. The first call on a file parses it in full, and later ones reuse that work.
 * Cancelling a call ends the process and so loses that work: to skip a stale request, drop its
 * answer instead. After a crash or a cancellation the next call starts a new process.
 *
 * Of the settings, only the source's path, its unsaved text and the build options count. Lines and
 * columns count from 1, columns in bytes. A position is the gap before the byte that it names. */
#pragma once

#include <agoge/device.h>
#include <agoge/diagnostic.h>
#include <agoge/session.h>
#include <agoge/settings.h>

#include <gio/gio.h>

G_BEGIN_DECLS

/* From `start` up to, but without, the end, which lies in the same file. */
typedef struct {
    AgogePlace start;
    unsigned end_line;
    unsigned end_column;
} AgogeRange;

typedef enum {
    AGOGE_SYMBOL_KERNEL,
    AGOGE_SYMBOL_FUNCTION,
    AGOGE_SYMBOL_VARIABLE,
    AGOGE_SYMBOL_PARAMETER,
    AGOGE_SYMBOL_FIELD,    /* or a vector's component */
    AGOGE_SYMBOL_CONSTANT, /* of an enum */
    AGOGE_SYMBOL_TYPE,
    AGOGE_SYMBOL_MACRO,
    AGOGE_SYMBOL_KEYWORD,
} AgogeSymbolKind;

/* Each is answered with records of the type that it names. Their texts are plain UTF-8, never
 * markup, and never NULL: an unknown one is empty. */
typedef enum {
    /* AgogeProblem, for the whole source: errors and warnings, each followed by its notes. An error
     * in a header also shows at the line that includes it. */
    AGOGE_QUESTION_PROBLEMS,
    /* AgogeSymbol, the best first: the names that fit here and start with the part of a word before
     * the position, in any case. Ask at the start of the word to get them all. */
    AGOGE_QUESTION_COMPLETIONS,
    /* AgogeCallHint, the best first, for the innermost call around the position. */
    AGOGE_QUESTION_CALL,
    /* AgogeSymbol, at most one: what the word at the position means, for a hover. The documentation
     * of a struct ends with its size. */
    AGOGE_QUESTION_MEANING,
    /* AgogeSymbol, at most one: its `range` is where the word at the position is defined, or the
     * start of the header that is included there. Built-ins have none. */
    AGOGE_QUESTION_DEFINITION,
    /* AgogeSymbol: the functions, types, constants and macros of the whole file, in its order. */
    AGOGE_QUESTION_SYMBOLS,
} AgogeQuestion;

/* A record. */
typedef struct {
    AgogeRange range; /* what to underline; it may lie in a header, or have no file */
    AgogeSeverity severity;
    const char *message;
} AgogeProblem;

/* A record. */
typedef struct {
    const char *name; /* replaces the word that is being typed */
    AgogeSymbolKind kind;
    bool is_built_in;
    const char *detail;        /* the declaration: "float dot(float4, float4)", "int n" */
    const char *documentation; /* the user's comment, or a sentence on a built-in */
    unsigned n_overloads;      /* how many functions share the name; 1 for anything else */
    AgogeRange range;          /* of the name where it is declared; unknown in completions */
    AgogeRange extent;         /* of the whole declaration; likewise */
} AgogeSymbol;

/* A record: one form of the function that is being called. */
typedef struct {
    const char *label; /* "float clamp(float x, float low, float high)" */
    const char *documentation;
    unsigned active_param; /* the one that is being typed, from 0 */
    unsigned active_start; /* its bytes in `label`; equal if the function has no such parameter */
    unsigned active_end;
} AgogeCallHint;

typedef struct AgogeLanguage AgogeLanguage;

/* The process starts with the first call. */
AGOGE_API AgogeLanguage *agoge_language_new(void);
AGOGE_API void agoge_language_free(AgogeLanguage *language);

/* Reads sources as this device would; it is copied. NULL, the default, is a common OpenCL 1.2
 * device. */
AGOGE_API void agoge_language_set_device(AgogeLanguage *language, const AgogeDevice *device);

/* Gives a GPtrArray that owns its records, to be released with g_ptr_array_unref(). It is empty
 * when there is nothing to say, and NULL only on an error. */
AGOGE_API GPtrArray *agoge_language_ask(AgogeLanguage *language, AgogeQuestion question,
                                        const AgogeSettings *settings, unsigned line,
                                        unsigned column, GCancellable *cancellable, GError **error);

/* For a described symbol that is a kernel's parameter, a line with its size or value in the plan of
 * these settings, and the reason; otherwise NULL. It reads the inputs, and launches nothing. */
AGOGE_API char *agoge_language_explain_argument(AgogeSession *session,
                                                const AgogeSettings *settings,
                                                const AgogeSymbol *symbol);

/* A source or header on disk as places count it: in UTF-8, with no byte order mark. */
AGOGE_API char *agoge_language_read_file(const char *path, GError **error);

/* "kernel", "function", "field" and so on. */
AGOGE_API const char *agoge_symbol_kind_get_name(AgogeSymbolKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLanguage, agoge_language_free)

G_END_DECLS
