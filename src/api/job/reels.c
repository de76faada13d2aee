#include "api/job/reels.h"

#include <agoge/unstable/movie.h>

#include "formats/writer.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "view/film.h"

typedef enum {
    REEL_MOVIE,
    REEL_STACK,
    REEL_PICTURES, /* one for each frame */
    REEL_LAST_PICTURE,
} ReelKind;

typedef struct {
    ReelKind kind;
    const char *option;
    char *name, *path;
    AgogeFilm film;
    uint64_t n_frames;
    AgogeMovie *movie; /* these two are made at the first frame */
    AgogeArrayWriter *stack;
    AgogeShape shape;    /* of each frame in that */
    AgogeOutput *sealed; /* the same, once it has them all */
} Reel;

struct AgogeReels {
    AgogeJob *job;
    GPtrArray *items;
    AgogeClaims *claims;
    AgogeSpool *waiting; /* pictures that will replace files */
};

static void reel_free(gpointer data)
{
    Reel *reel = data;

    agoge_movie_free(reel->movie);
    agoge_writer_free(reel->stack);
    agoge_output_free(reel->sealed);
    agoge_film_clear(&reel->film);
    g_free(reel->name);
    g_free(reel->path);
    g_free(reel);
}

static ReelKind find_kind(const char *option, const char *pattern, bool is_renamed)
{
    if (agoge_path_is_movie(pattern))
        return REEL_MOVIE;
    if (g_str_equal(option, "frames"))
        return REEL_STACK;
    return !is_renamed && agoge_path_is_numbered(pattern) ? REEL_PICTURES : REEL_LAST_PICTURE;
}

AgogeReels *agoge_reels_new(AgogeJob *job, AgogeReelPathFunc choose_path, const void *data)
{
    const AgogeSettings *settings = agoge_job_get_settings(job);
    AgogeReels reels = {job, g_ptr_array_new_with_free_func(reel_free), NULL, agoge_spool_new()};

    for (const char *const *option = agoge_get_saving_options(); *option; option++) {
        for (const char *const *name = agoge_settings_get_list(settings, *option); *name; name++) {
            const char *pattern =
                agoge_path_name_member(agoge_settings_get_named(settings, *option, *name), *name);
            if (g_str_equal(*option, "output") && !agoge_path_is_movie(pattern))
                continue;
            Reel reel = {find_kind(*option, pattern, choose_path != NULL), *option, NULL,
                         choose_path ? choose_path(pattern, data) : g_strdup(pattern),
                         .film.look = *agoge_settings_get_look(settings, *name)};
            if (!reel.path)
                continue;
            reel.name = g_strdup(*name);
            g_ptr_array_add(reels.items, g_memdup2(&reel, sizeof reel));
        }
    }
    return g_memdup2(&reels, sizeof reels);
}

void agoge_reels_free(AgogeReels *reels)
{
    if (!reels)
        return;
    g_ptr_array_unref(reels->items);
    agoge_spool_free(reels->waiting);
    g_free(reels);
}

bool agoge_reels_want_frames(const AgogeReels *reels)
{
    for (guint i = 0; i < reels->items->len; i++) {
        if (((const Reel *)reels->items->pdata[i])->kind != REEL_LAST_PICTURE)
            return true;
    }
    return false;
}

static bool blame(const Reel *reel, GError **error)
{
    return g_str_equal(reel->option, "output")
               ? agoge_blame(error, "-o %s: ", reel->name)
               : agoge_blame(error, "--%s %s: ", reel->option, reel->name);
}

bool agoge_reels_check_are_movies(const AgogeReels *reels, GError **error)
{
    for (guint i = 0; i < reels->items->len; i++) {
        const Reel *reel = reels->items->pdata[i];
        if (reel->kind == REEL_MOVIE)
            continue;
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "each item of a batch needs a file of its own; put %%04d or %%s into '%s'",
                   reel->path);
        return blame(reel, error);
    }
    return true;
}

static double get_fps(const AgogeReels *reels)
{
    return agoge_job_get_options(reels->job)->fps ?: AGOGE_DEFAULT_FPS;
}

static bool claim_path(const AgogeReels *reels, const char *path, GError **error)
{
    AgogeFileRole role = agoge_claims_take(reels->claims, path);

    if (role == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);
    if (role == AGOGE_FILE_OUTPUT)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "another result is saved to the same file, '%s'", path);
    return role == AGOGE_FILE_UNUSED ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is an input, and would be overwritten; save under another name", path);
}

static bool check_writable(const AgogeReels *reels, const Reel *reel, const char *path,
                           GError **error)
{
    if (reel->kind == REEL_MOVIE)
        return agoge_movie_check(path, get_fps(reels), error);
    if (reel->kind != REEL_STACK)
        return agoge_output_check(path, agoge_type_number(AGOGE_UCHAR, 4), &(AgogeShape){2, {1, 1}},
                                  AGOGE_ARRAY_PICTURE, error);

    g_autoptr(AgogeOutput) trial =
        agoge_format_find_writer(path, error) ? agoge_output_open(path, error) : NULL;
    return trial != NULL;
}

static bool claim(const AgogeReels *reels, const Reel *reel, GError **error)
{
    g_autofree char *first = agoge_number_path(reel->path, 0);
    const char *path = reel->kind == REEL_PICTURES ? first : reel->path;

    if (first && !agoge_job_get_options(reels->job)->each && reel->kind != REEL_PICTURES)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "all frames go into this one file, so leave the number out of '%s'",
                          path);
    return check_writable(reels, reel, path, error) && claim_path(reels, path, error);
}

bool agoge_reels_claim(AgogeReels *reels, AgogeClaims *claims, GError **error)
{
    reels->claims = claims;
    for (guint i = 0; i < reels->items->len; i++) {
        if (!claim(reels, reels->items->pdata[i], error))
            return blame(reels->items->pdata[i], error);
    }
    return true;
}

static bool check_view(const Reel *reel, AgogeArray *array, AgogeArray *under, GError **error)
{
    if (reel->kind == REEL_MOVIE && agoge_array_get_length(array) == 1 &&
        agoge_type_count_components(agoge_array_get_type(array)) == 1)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "one number makes no movie; --frames %s=%s.csv lists it for each iteration", reel->name,
            reel->name);
    return agoge_film_check(&reel->film.look, array, under, error);
}

bool agoge_reels_check_views(const AgogeReels *reels,
                             AgogeArray *(*outline)(const AgogeJob *job, const char *name),
                             GError **error)
{
    for (guint i = 0; i < reels->items->len; i++) {
        const Reel *reel = reels->items->pdata[i];
        const char *input = reel->film.look.under;
        g_autoptr(AgogeArray) array = outline(reels->job, reel->name);
        g_autoptr(AgogeArray) under = input ? outline(reels->job, input) : NULL;
        if (array && reel->kind != REEL_STACK && !check_view(reel, array, under, error))
            return blame(reel, error);
    }
    return true;
}

static bool draw(Reel *reel, const AgogeResult *result, AgogeArray *array, GError **error)
{
    const char *input = reel->film.look.under;

    return agoge_film_draw(&reel->film, array, input ? agoge_result_get_array(result, input) : NULL,
                           error);
}

static bool add_to_movie(const AgogeReels *reels, Reel *reel, GError **error)
{
    const AgogeBitmap *bitmap = &reel->film.bitmap;

    if (!reel->movie)
        reel->movie =
            agoge_movie_new(reel->path, bitmap->width, bitmap->height, get_fps(reels), error);
    return reel->movie && agoge_movie_add(reel->movie, bitmap->pixels, error);
}

static bool add_to_stack(Reel *reel, const AgogeArray *array, AgogeDiagnostics *notes,
                         uint64_t count, GError **error)
{
    AgogeArrayForm frame = agoge_array_get_form(array), all;
    bool is_time = !agoge_calibration_is_empty(&frame.calibration);

    for (unsigned axis = 0; axis < frame.shape.rank; axis++)
        is_time &= agoge_scale_get_role(&frame.calibration.axes[axis]) != 't';

    AgogeAxisScale iterations = {is_time ? g_intern_string("t") : NULL};
    if (!reel->stack && agoge_form_stack(&frame, reel->path, count, &iterations, &all, error)) {
        reel->shape = frame.shape;
        reel->stack = agoge_writer_new(reel->path, &all, notes, error);
    }
    if (reel->stack && !agoge_shape_equal(&frame.shape, &reel->shape)) {
        g_autofree char *own = agoge_shape_to_text(&frame.shape);
        g_autofree char *others = agoge_shape_to_text(&reel->shape);
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a frame of %s does not fit into '%s', a stack of %s", own, reel->path,
                          others);
    }
    return reel->stack && agoge_writer_append(reel->stack, agoge_array_get_data(array),
                                              agoge_array_get_length(array), error);
}

static bool add_picture(const AgogeReels *reels, const Reel *reel, uint64_t number, GError **error)
{
    g_autoptr(AgogeArray) picture = agoge_film_copy_picture(&reel->film, error);
    if (!picture)
        return false;
    if (reel->kind == REEL_LAST_PICTURE)
        return agoge_spool_add(reels->waiting, picture, reel->path, NULL, error);

    g_autofree char *path = agoge_number_path(reel->path, number);
    if (number > 0 && !claim_path(reels, path, error))
        return false;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? agoge_spool_add(reels->waiting, picture, path, NULL, error)
               : agoge_array_save(picture, path, NULL, error);
}

static bool add(const AgogeReels *reels, Reel *reel, const AgogeResult *result, uint64_t number,
                uint64_t count, GError **error)
{
    AgogeArray *array = agoge_result_get_array(result, reel->name);

    if (!array)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "no result has that name");
    reel->n_frames++;
    if (reel->kind == REEL_STACK)
        return add_to_stack(reel, array, result->diagnostics, count, error);
    return draw(reel, result, array, error) &&
           (reel->kind == REEL_MOVIE ? add_to_movie(reels, reel, error)
                                     : add_picture(reels, reel, number, error));
}

bool agoge_reels_add(AgogeReels *reels, const AgogeResult *result, uint64_t number, uint64_t count,
                     GError **error)
{
    for (guint i = 0; i < reels->items->len; i++) {
        Reel *reel = reels->items->pdata[i];
        if (reel->kind != REEL_LAST_PICTURE && !add(reels, reel, result, number, count, error))
            return blame(reel, error);
    }
    return true;
}

bool agoge_reels_seal(AgogeReels *reels, AgogeResult *result, GError **error)
{
    for (guint i = 0; i < reels->items->len; i++) {
        Reel *reel = reels->items->pdata[i];
        if ((reel->kind == REEL_LAST_PICTURE && !add(reels, reel, result, 0, 1, error)) ||
            (reel->movie && !agoge_movie_seal(reel->movie, error)) ||
            (reel->stack && !(reel->sealed = agoge_writer_finish(reel->stack, error))))
            return blame(reel, error);
        if (reel->movie && reel->n_frames == 1 && !agoge_job_get_options(reels->job)->each)
            agoge_diagnostics_add(
                result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                "'%s' has one frame, as that is the number of iterations%s", reel->path,
                agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("iterations")));
    }
    return true;
}

bool agoge_reels_commit(AgogeReels *reels, AgogeResult *result, GError **error)
{
    if (!agoge_spool_commit(reels->waiting, error))
        return false;
    for (guint i = 0; i < reels->items->len; i++) {
        Reel *reel = reels->items->pdata[i];
        if ((reel->movie && !agoge_movie_commit(reel->movie, error)) ||
            (reel->sealed && !agoge_output_commit(reel->sealed, error)))
            return blame(reel, error);
        if (g_hash_table_contains(result->saved, reel->name))
            agoge_result_add_written(result, reel->path);
        else
            g_hash_table_insert(result->saved, g_strdup(reel->name), g_strdup(reel->path));
    }
    return true;
}
