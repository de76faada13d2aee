/* What the library asks of the analyzer. */
#pragma once

#include <agoge/device.h>
#include <agoge/unstable/language.h>

#include "protocol/channel.h"

/* Each request is an AGOGE_QUERY_VARIANT. */
enum {
    AGOGE_ANALYZE_SIGNATURE = AGOGE_MESSAGE_FIRST_REQUEST,
    AGOGE_ANALYZE_REWRITE,  /* of one flat text */
    AGOGE_ANALYZE_QUESTION, /* plus an AgogeQuestion; the reply is a list of its records */
};

const char *agoge_analysis_get_reply_type(uint32_t kind);

/* All that decides how a source is read. It borrows from the variant that it was read from. */
typedef struct {
    const char *directory; /* what relative paths start from */
    const char **paths;    /* the main file, then its headers; these lists end with NULL */
    const char **texts;    /* of each file, in UTF-8 with LF line ends */
    const char **options;
    AgogeDevice device;   /* only as much as the dialect holds */
    const char **answers; /* of its driver, as source/conditions.h spells them */
} AgogeAnalysisInput;

#define AGOGE_DIALECT_VARIANT "(usuasasbbuaay)"
#define AGOGE_INPUT_VARIANT "(ayaayaayaay" AGOGE_DIALECT_VARIANT ")"

/* With a line and a column, or for a rewrite, with its AgogePasses, 0 and the kernel's name. */
#define AGOGE_QUERY_VARIANT "(" AGOGE_INPUT_VARIANT "uuay)"

/* What the analyzer needs of a device. NULL stands for a common OpenCL 1.2 device. Floating. */
GVariant *agoge_dialect_to_variant(const AgogeDevice *device);

/* The same with what its driver has answered about the macros in a source's conditions. */
GVariant *agoge_dialect_with_answers(const AgogeDevice *device, const char *const *answers);

/* Floating, and sinks `dialect`. The directory is the working directory. */
GVariant *agoge_input_to_variant(const char *const *paths, const char *const *texts,
                                 const char *const *options, GVariant *dialect);

/* False if it lacks a file or its text. It needs clearing either way. */
bool agoge_input_from_variant(GVariant *variant, AgogeAnalysisInput *input);
void agoge_input_clear(AgogeAnalysisInput *input);

/* The records that answer an editor's questions, floating. A NULL text becomes an empty one. */
GVariant *agoge_problem_to_variant(const AgogeProblem *problem);
GVariant *agoge_symbol_to_variant(const AgogeSymbol *symbol);
GVariant *agoge_call_hint_to_variant(const AgogeCallHint *hint);
GPtrArray *agoge_records_from_variant(GVariant *list);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeAnalysisInput, agoge_input_clear)
