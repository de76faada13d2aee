/* A source or a .clbin, built once for one device. <agoge/call.h> calls its kernels.
 * A program holds a reference to its session, and belongs to the session's thread. */
#pragma once

#include <agoge/result.h>
#include <agoge/session.h>
#include <agoge/settings.h>

G_BEGIN_DECLS

typedef struct AgogeProgram AgogeProgram;

/* These three never fail: nothing is read or built until it is needed. */
AGOGE_API AgogeProgram *agoge_program_new_from_file(AgogeSession *session, const char *path);
AGOGE_API AgogeProgram *agoge_program_new_from_text(AgogeSession *session, const char *text);

/* Copies the settings. Their values, grid and limits are what each new call starts with. */
AGOGE_API AgogeProgram *agoge_program_new(AgogeSession *session, const AgogeSettings *settings);

AGOGE_API AgogeProgram *agoge_program_ref(AgogeProgram *program);
AGOGE_API void agoge_program_unref(AgogeProgram *program);

/* As agoge_settings_set(), before the build: "device", "define", "include", "options",
 * "unchecked" or "as-written". */
AGOGE_API bool agoge_program_set_option(AgogeProgram *program, const char *option, const char *text,
                                        GError **error);

/* Optional, since a call builds its program. The source is read once: a later edit changes nothing,
 * even when a crash makes the program build again. */
AGOGE_API bool agoge_program_build(AgogeProgram *program, GError **error);

/* Writes a .clbin file, which agoge_program_new_from_file() takes in place of the source. */
AGOGE_API bool agoge_program_save_binary(AgogeProgram *program, const char *path, GError **error);

/* What the driver said, after a failed build too. Never NULL. */
AGOGE_API const char *agoge_program_get_log(const AgogeProgram *program);

/* The errors and warnings of the build, with their places. */
AGOGE_API const AgogeDiagnostics *agoge_program_get_diagnostics(const AgogeProgram *program);

/* Both are NULL until a build has got that far. */
AGOGE_API AgogeSignature *agoge_program_get_signature(const AgogeProgram *program);
AGOGE_API const AgogeDevice *agoge_program_get_device(const AgogeProgram *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeProgram, agoge_program_unref)

G_END_DECLS
