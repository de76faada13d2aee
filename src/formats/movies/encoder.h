/* What a format of movies provides. */
#pragma once

#include <agoge/unstable/movie.h>

#include "formats/output.h"

typedef struct {
    const char *extension;
    size_t max_side;
    double max_fps;
    size_t state_size; /* of a zeroed struct */

    bool (*find)(GError **error); /* whatever has to be installed */
    bool (*start)(AgogeMovie *movie, GError **error);
    bool (*add)(AgogeMovie *movie, GError **error);
    bool (*finish)(AgogeMovie *movie, GError **error);
    void (*clear)(AgogeMovie *movie); /* at any stage; may be NULL */
} AgogeMovieEncoder;

struct AgogeMovie {
    const AgogeMovieEncoder *encoder;
    char *path;
    size_t width, height;
    double fps;
    AgogeOutput *output;
    uint64_t n_frames; /* before this one */
    uint8_t *frame;    /* rows of red, green and blue */
    void *state;
};

extern const AgogeMovieEncoder agoge_mp4_encoder, agoge_gif_encoder;
