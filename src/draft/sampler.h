#pragma once

#include <agoge/plan.h>

/* What the words leave out is unnormalized, clamp-to-edge and nearest. */
bool agoge_sampler_parse(const char *text, AgogeSampler *sampler, GError **error);
