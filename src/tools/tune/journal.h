/* The variants that an unfinished search has measured, one a line, under the XDG state folder. */
#pragma once

#include "api/job/job.h"

typedef struct AgogeJournal AgogeJournal;

/* For a job that has its source and its device. `files` are the inputs: if one changes, or the
 * source or a setting that matters, that is another journal. */
AgogeJournal *agoge_journal_open(const AgogeJob *job, const char *const *files);
void agoge_journal_free(AgogeJournal *journal);

/* Fills in a timing by its label, with the steps of `model`. False if that was not measured. */
bool agoge_journal_recall(const AgogeJournal *journal, AgogeTiming *timing,
                          const AgogeTiming *model);

bool agoge_journal_add(AgogeJournal *journal, const AgogeTiming *timing, GError **error);
void agoge_journal_erase(AgogeJournal *journal);
