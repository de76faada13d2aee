/* The library's arrays in the worker's address space, each between wide ranges of forbidden pages,
 * so that a kernel that leaves one on a CPU device faults at once. */
#pragma once

#include "device/driver.h"

extern const AgogeMapper agoge_guarded_mapper;

/* The memfds that the next batch's AGOGE_OP_CREATE commands take, in order. */
void agoge_mapping_offer_fds(const int *fds, unsigned count);

/* From now on, a fault in a forbidden range is noted as an overrun, and ends the process. */
void agoge_mapping_catch_faults(AgogeFaultNotes *notes);
