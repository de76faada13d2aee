/* A film draws one value again and again, at one size, and with axes that hold still. */
#pragma once

#include <agoge/unstable/painting.h>

/* Starts as zeros, but for the first two. */
typedef struct {
    AgogeLook look;
    size_t side; /* to scale a plane to; 0 for a pixel an element */
    AgogeBitmap bitmap;
    AgogeCaption caption;
} AgogeFilm;

/* Whether such arrays can be drawn as the look says. They need no data. `under` may be NULL. */
bool agoge_film_check(const AgogeLook *look, AgogeArray *array, AgogeArray *under, GError **error);

/* Into the film's bitmap. The first array decides its size. */
bool agoge_film_draw(AgogeFilm *film, AgogeArray *array, AgogeArray *under, GError **error);

/* The bitmap as a new picture of uchar4. */
AgogeArray *agoge_film_copy_picture(const AgogeFilm *film, GError **error);

void agoge_film_clear(AgogeFilm *film);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeFilm, agoge_film_clear)
