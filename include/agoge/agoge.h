/* libagoge: you write the kernel, and Agoge is the host.
 *
 * Conventions of the whole API:
 * - A function that can fail takes a GError last, which may be NULL, and returns false or NULL. It
 *   never prints or exits. As in all of GLib, only running out of memory for a small object aborts.
 * - Pointers must not be NULL unless a comment says so. Every `unref` and `free` takes NULL.
 * - What a function is given is copied or used up during the call, unless a comment says otherwise.
 * - A `get` function lends its result for as long as the object lives and is not changed. So does a
 *   function that returns a pointer to const. Any other hands its result over: release it with the
 *   type's `unref` or `free`, or with g_free() for text. All of these work with g_autoptr().
 * - Numbers are read and written without regard to the locale.
 *
 * Later releases keep all of this source- and binary-compatible, apart from <agoge/unstable.h>:
 * - A struct marked as a record may gain members at its end. Only the library makes records, so
 *   pass their pointers on, and never a copy. Other structs never change.
 * - An enum may gain values at its end, and a set of flags new bits.
 * - Text for people, such as messages and what `describe` functions give, may be reworded. */
#pragma once

#include <agoge/array.h>
#include <agoge/axes.h>
#include <agoge/base.h>
#include <agoge/bench.h>
#include <agoge/call.h>
#include <agoge/device.h>
#include <agoge/diagnostic.h>
#include <agoge/error.h>
#include <agoge/export.h>
#include <agoge/file.h>
#include <agoge/job.h>
#include <agoge/plan.h>
#include <agoge/program.h>
#include <agoge/project.h>
#include <agoge/resident.h>
#include <agoge/result.h>
#include <agoge/session.h>
#include <agoge/settings.h>
#include <agoge/signature.h>
#include <agoge/type.h>
#include <agoge/value.h>
