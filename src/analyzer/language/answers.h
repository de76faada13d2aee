/* The answers to an editor's queries; agoge/unstable/language.h says what each holds. */
#pragma once

#include "analyzer/language/document.h"

typedef void (*AgogeAnswerFunc)(const AgogeOpenSource *document, unsigned offset,
                                GVariantBuilder *records);

void agoge_answer_problems(const AgogeOpenSource *document, unsigned offset,
                           GVariantBuilder *records);
void agoge_answer_completions(const AgogeOpenSource *document, unsigned offset,
                              GVariantBuilder *records);
void agoge_answer_call(const AgogeOpenSource *document, unsigned offset, GVariantBuilder *records);
void agoge_answer_meaning(const AgogeOpenSource *document, unsigned offset,
                          GVariantBuilder *records);
void agoge_answer_definition(const AgogeOpenSource *document, unsigned offset,
                             GVariantBuilder *records);
void agoge_answer_symbols(const AgogeOpenSource *document, unsigned offset,
                          GVariantBuilder *records);
