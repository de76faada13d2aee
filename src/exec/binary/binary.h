/* A .clbin file: a device's binary, with all that planning needs. docs/formats.md has its form. */
#pragma once

#include <agoge/session.h>
#include <agoge/settings.h>
#include <agoge/signature.h>

#include "model/rewrite.h"

/* The form of a stored signature, with its types and bodies. Files outlive releases, so a change
 * to that form takes a new number here, and a reader for the old one in binary.c. */
#define AGOGE_SIGNATURE_FORMAT 1

/* A kernel after the rewriter, built on its own. */
typedef struct {
    char *kernel;
    AgogeRewrite *rewrite; /* whose text is not stored */
    GBytes *code;          /* empty if no launch can need it */
} AgogeStoredVariant;

typedef struct {
    char *path; /* that it was read from, for messages */
    char *device_name;
    char *platform_name;
    char *driver_version;
    char *options;  /* for the driver */
    char **defines; /* the -D constants, which size marks may name */
    AgogeSignature *signature;
    GBytes *code;
    GArray *variants; /* of AgogeStoredVariant */
} AgogeBinary;

bool agoge_path_is_binary(const char *path);

/* Whether the settings' source is a .clbin file. */
bool agoge_settings_name_binary(const AgogeSettings *settings);

/* Takes references. */
AgogeBinary *agoge_binary_new(const AgogeDevice *device, const char *options,
                              const char *const *defines, AgogeSignature *signature, GBytes *code);
void agoge_binary_free(AgogeBinary *binary);

/* Takes references. `code` may be NULL. */
void agoge_binary_add_variant(AgogeBinary *binary, const char *kernel, AgogeRewrite *rewrite,
                              GBytes *code);
const AgogeStoredVariant *agoge_binary_find_variant(const AgogeBinary *binary, const char *kernel);

GBytes *agoge_binary_encode(const AgogeBinary *binary);

/* `path` is for messages. */
AgogeBinary *agoge_binary_decode(GBytes *bytes, const char *path, GError **error);

/* Reads the settings' source, and refuses the options that only a compiler could follow. */
AgogeBinary *agoge_binary_load(const AgogeSettings *settings, GError **error);

/* The device that can run it: the one that `choice` names or, if that is NULL, any. */
const AgogeDevice *agoge_binary_find_device(const AgogeBinary *binary, AgogeSession *session,
                                            const char *choice, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBinary, agoge_binary_free)
