/* A step's `split.VALUE` keys, and what each says about a band. */
#pragma once

#include "plan/private.h"
#include "reach/footprint.h"

typedef struct {
    bool is_rows;
    size_t halo;
    size_t per_item; /* rows; 0 if that is left to the shapes */
    AgogeCombine how;
} AgogeDeclaration;

/* For the parameter `index`, which has a variable. All zeros if nothing is declared. */
bool agoge_task_read_declaration(AgogeSchedule *schedule, const AgogeTask *task, size_t index,
                                 AgogeDeclaration *declared, GError **error);

/* The declared rows, with all else that the analysis sees the band read. Fails if it sees the band
 * write other rows. */
bool agoge_task_reach_rows(const AgogeTask *task, AgogeTaskBand *band, size_t index,
                           const AgogeDeclaration *declared, GError **error);

/* Fails if the kernel does something to the buffer that combining copies as `how` would spoil. */
bool agoge_task_check_combining(const AgogeTask *task, size_t index,
                                const AgogeArgumentFootprint *use, AgogeCombine how,
                                GError **error);
