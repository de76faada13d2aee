#include "formats/format.h"
#include "formats/movies/encoder.h"
#include "model/error.h"

static const AgogeMovieEncoder *find_encoder(const char *path)
{
    static const AgogeMovieEncoder *const encoders[] = {&agoge_mp4_encoder, &agoge_gif_encoder};
    g_autofree char *extension = agoge_path_get_extension(path);

    for (size_t i = 0; i < G_N_ELEMENTS(encoders); i++) {
        if (g_str_equal(extension, encoders[i]->extension))
            return encoders[i];
    }
    return NULL;
}

bool agoge_path_is_movie(const char *path)
{
    return find_encoder(path) != NULL;
}

static AgogeOutput *open_output(const char *path, double fps, GError **error)
{
    const AgogeMovieEncoder *encoder = find_encoder(path);

    if (!encoder)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "cannot write '%s': a movie's name ends in .mp4 or .gif", path);
    if (fps > encoder->max_fps)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "cannot write '%s': .%s plays at most %g frames a second", path,
                               encoder->extension, encoder->max_fps);
    return encoder->find(error) ? agoge_output_open(path, error) : NULL;
}

bool agoge_movie_check(const char *path, double fps, GError **error)
{
    g_autoptr(AgogeOutput) output = open_output(path, fps, error);
    return output != NULL;
}

AgogeMovie *agoge_movie_new(const char *path, size_t width, size_t height, double fps,
                            GError **error)
{
    g_autoptr(AgogeOutput) output = open_output(path, fps, error);
    const AgogeMovieEncoder *encoder = find_encoder(path);

    g_return_val_if_fail(width > 0 && height > 0 && fps > 0, NULL);
    if (!output)
        return NULL;
    if (MAX(width, height) > encoder->max_side)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "cannot write '%s': it holds up to %zu pixels a side, not %zux%zu",
                               path, encoder->max_side, width, height);

    g_autoptr(AgogeMovie) movie = g_new(AgogeMovie, 1);
    *movie = (AgogeMovie){encoder,
                          g_strdup(path),
                          width,
                          height,
                          fps,
                          g_steal_pointer(&output),
                          .frame = g_malloc(3 * width * height),
                          .state = g_malloc0(encoder->state_size)};
    return encoder->start(movie, error) ? g_steal_pointer(&movie) : NULL;
}

void agoge_movie_free(AgogeMovie *movie)
{
    if (!movie)
        return;
    if (movie->encoder->clear)
        movie->encoder->clear(movie);
    agoge_output_free(movie->output);
    g_free(movie->state);
    g_free(movie->frame);
    g_free(movie->path);
    g_free(movie);
}

bool agoge_movie_add(AgogeMovie *movie, const uint32_t *pixels, GError **error)
{
    for (size_t i = 0; i < movie->width * movie->height; i++) {
        movie->frame[3 * i] = (uint8_t)(pixels[i] >> 16);
        movie->frame[3 * i + 1] = (uint8_t)(pixels[i] >> 8);
        movie->frame[3 * i + 2] = (uint8_t)pixels[i];
    }
    if (!movie->encoder->add(movie, error))
        return false;
    movie->n_frames++;
    return true;
}

bool agoge_movie_seal(AgogeMovie *movie, GError **error)
{
    return movie->encoder->finish(movie, error) && agoge_output_seal(movie->output, error);
}

bool agoge_movie_commit(AgogeMovie *movie, GError **error)
{
    return agoge_output_commit(movie->output, error);
}
