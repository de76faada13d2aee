/* What a driver does to a host program that loads it into its own process. */
#pragma once

#include "device/driver.h"

/* Like agoge_driver_new(), but the host keeps its signal handlers. */
AgogeDriver *agoge_host_load_driver(void);

/* Brackets the time in which kernels may be running. */
void agoge_host_enter_kernels(void);
void agoge_host_leave_kernels(void);

/* Brackets the time in which kernels may be running while the calling thread does other things. */
void agoge_host_enter_background(void);
void agoge_host_leave_background(void);

/* Whether this process is a fork of one that had loaded a driver, whose threads it then lacks. */
bool agoge_host_is_forked(void);
