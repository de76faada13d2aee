/* The requests that agoge-worker answers. src/device/command.h has their contents. */
#pragma once

#include "protocol/channel.h"

enum {
    AGOGE_WORKER_LIST = AGOGE_MESSAGE_FIRST_REQUEST, /* () -> the devices */
    AGOGE_WORKER_OPEN, /* (uu), a platform and a device, with a memfd for its mailbox -> () */
    AGOGE_WORKER_BUILD,
    AGOGE_WORKER_GET_BINARY, /* t, a program -> ay */
    AGOGE_WORKER_EXECUTE,    /* a batch, with one memfd for each AGOGE_OP_CREATE -> its times */
    AGOGE_WORKER_START, /* the same -> nothing, once it is enqueued; EXECUTE reports failures */
    AGOGE_WORKER_WAKE,  /* nothing, and no reply: there are commands in the mailbox */
};
