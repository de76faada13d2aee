/* Runs a job that is more than one kernel on one device: the steps of a project, on one device or
 * split over a team. These are the job's stages; each needs those before it. */
#pragma once

#include <agoge/job.h>

#include "formats/output.h"

typedef struct AgogeEngine AgogeEngine;

/* For a job that has its devices and its signature. */
AgogeEngine *agoge_engine_new(AgogeJob *job, GError **error);
void agoge_engine_free(AgogeEngine *engine);

/* Plans every step, into the job's result, and cuts the grids. */
bool agoge_engine_plan(AgogeEngine *engine, bool will_launch, GError **error);

/* A parameter that takes the project's buffer or image of this name, or NULL. */
const AgogeParam *agoge_engine_find_param(const AgogeEngine *engine, const char *name);

/* What is planned for a buffer or an image, by the project's name for it. */
const AgogeArgument *agoge_engine_find_argument(const AgogeEngine *engine, const char *name);

bool agoge_engine_start(AgogeEngine *engine, GError **error);
bool agoge_engine_advance(AgogeEngine *engine, uint64_t count, GError **error);
bool agoge_engine_fetch(AgogeEngine *engine, GError **error);

/* True only if every rank passes true, so that none waits for one that has given up. */
bool agoge_engine_agree(AgogeEngine *engine, bool is_fine, GError **error);

/* Whether this output goes from the ranks to its file in pieces, so that nobody holds it whole. */
bool agoge_engine_saves_in_bands(const AgogeEngine *engine, const char *name);

/* Writes such an output. Every rank calls it, and the leading one gets `output` to commit. */
bool agoge_engine_stage_bands(AgogeEngine *engine, const char *name, AgogeOutput **output,
                              GError **error);
