/* What PoCL needs of its process. Call both before any thread starts. */
#pragma once

/* PoCL has no device if it cannot make its cache folder, and compiles nothing if that is full. In
 * both cases this gives it a private folder among the temporary files. */
void agoge_provide_driver_cache(void);

/* PoCL puts the private arrays of a whole work-group on one thread's stack, so with the usual 8 MiB
 * a correct kernel crashes once each work-item has 2 KiB. */
void agoge_enlarge_thread_stacks(void);
