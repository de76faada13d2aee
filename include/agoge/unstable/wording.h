/* Whose terms messages and reasons use when they say what to change. */
#pragma once

#include <agoge/base.h>

G_BEGIN_DECLS

typedef enum {
    AGOGE_WORDING_COMMAND_LINE, /* "set it with --global"; the default */
    AGOGE_WORDING_CALL,         /* "set it with agoge_call_set_global()" */
    AGOGE_WORDING_PYTHON,       /* "set it with global_size=" */
    AGOGE_WORDING_IGOR,         /* "set it with globalSize" */
    AGOGE_WORDING_FORMS,        /* nothing to type, since each setting has a form */
} AgogeWording;

/* For the whole process, like a locale. A front end calls it once, before it makes a job. */
AGOGE_API void agoge_set_wording(AgogeWording wording);

G_END_DECLS
