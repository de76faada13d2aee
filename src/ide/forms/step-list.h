/* A row for each step of a project: its plan with the reasons, and an entry for its local size. */
#pragma once

#include "forms/widgets.h"
#include "run/setup.h"

/* Brings the rows of `list` up to the setup's latest plan. */
void agoge_step_list_refresh(GtkListBox *list, AgogeSetup *setup);

/* "4,096 work-items · REASON" and "64 work-groups of 64 · REASON". */
char *agoge_describe_global_size(const AgogeGrid *grid);
char *agoge_describe_local_size(const AgogeGrid *grid);
