/* `agoge lsp`: the Language Server Protocol on standard input and output. */
#pragma once

#include <agoge/session.h>

/* Serves until the client says "exit", the input ends or it is cancelled. Gives the exit status. */
int lsp_serve(AgogeSession *session, GCancellable *cancellable);
