#include "view/film.h"

#include "model/error.h"
#include "view/private.h"

/* In pixels. */
#define PLOT_WIDTH 640
#define PLOT_HEIGHT 360
#define POINTS_SIDE 640
#define SIDE_WITH_ARROWS 720
#define LONGEST_UNASKED 4096
#define LONGEST_SIDE 16000

/* Other views need text or OpenGL, and give way to the nearest of these. */
static AgogeView choose_view(const AgogeFocus *focus)
{
    AgogeView view = agoge_subject_choose_view(focus->subject, &focus->look);

    if (view == AGOGE_VIEW_IMAGE || view == AGOGE_VIEW_POINTS || view == AGOGE_VIEW_PLOT)
        return view;
    if (agoge_subject_fits_view(focus->subject, AGOGE_VIEW_HEAT))
        return focus->subject->n_components >= 3 && view != AGOGE_VIEW_HEAT && !focus->look.part &&
                       agoge_subject_has_channels(focus->subject)
                   ? AGOGE_VIEW_IMAGE
                   : AGOGE_VIEW_HEAT;
    return agoge_subject_fits_view(focus->subject, AGOGE_VIEW_POINTS) && !focus->look.part
               ? AGOGE_VIEW_POINTS
               : AGOGE_VIEW_PLOT;
}

/* A look that cannot be followed is refused, where the window would show what it can. */
static bool aim(AgogeFocus *focus, const AgogeLook *look, GError **error)
{
    const AgogeSubject *subject = focus->subject;

    if (subject->n_components == 0 || subject->length == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "an empty array makes no picture");
    if (!agoge_focus_aim(focus, look, error))
        return false;

    AgogeView view = choose_view(focus);
    bool is_raster = view == AGOGE_VIEW_IMAGE || view == AGOGE_VIEW_HEAT;
    if (look->has_arrows &&
        (view != AGOGE_VIEW_HEAT || agoge_subject_find_vector(subject, 0) == SIZE_MAX))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "arrows need a heat map of 2-, 3- or 4-vectors");
    if (look->under && !focus->under)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "there is no buffer or image '%s' to lay it over", look->under);
    if (look->under && (!is_raster || !agoge_subject_fits_view(focus->under, AGOGE_VIEW_HEAT) ||
                        focus->under->length == 0 || focus->under->n_components == 0))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "to lie over '%s', both need a width and a height", look->under);
    return true;
}

bool agoge_film_check(const AgogeLook *look, AgogeArray *array, AgogeArray *under, GError **error)
{
    g_autoptr(AgogeSubject) subject = agoge_subject_new("", array);
    g_autoptr(AgogeSubject) input = under ? agoge_subject_new("", under) : NULL;

    return aim(&(AgogeFocus){subject, input}, look, error);
}

static double choose_zoom(const AgogeFilm *film, double longest)
{
    double side = (double)(film->side ?: film->look.has_arrows ? SIDE_WITH_ARROWS : 0);

    if (film->look.zoom > 0)
        return film->look.zoom;
    if (longest <= side)
        return floor(side / longest);
    return fmin((film->side ? 2 * side : LONGEST_UNASKED) / longest, 1);
}

static bool start(AgogeFilm *film, const AgogeFocus *focus, GError **error)
{
    AgogeView view = choose_view(focus);
    AgogePlane plane = view == AGOGE_VIEW_PLOT     ? (AgogePlane){0, PLOT_WIDTH, PLOT_HEIGHT}
                       : view == AGOGE_VIEW_POINTS ? (AgogePlane){0, POINTS_SIDE, POINTS_SIDE}
                                                   : agoge_focus_get_plane(focus);
    double zoom = view == AGOGE_VIEW_PLOT || view == AGOGE_VIEW_POINTS
                      ? film->look.zoom ?: 1
                      : choose_zoom(film, (double)MAX(plane.width, plane.height));
    size_t width = (size_t)fmax(round((double)plane.width * zoom), 1);
    size_t height = (size_t)fmax(round((double)plane.height * zoom), 1);

    if (MAX(width, height) > LONGEST_SIDE)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "zoom:%g makes %zux%zu pixels, and a side has at most %d", zoom, width,
                          height, LONGEST_SIDE);
    g_autofree char *part = agoge_subject_name_component(focus->subject, focus->component);
    film->bitmap = (AgogeBitmap){width, height, g_new(uint32_t, width * height)};
    film->caption = (AgogeCaption){view, .axes = {{NAN, NAN}, {NAN, NAN}}, g_intern_string(part),
                                   focus->axis, focus->slice};
    return true;
}

static void draw_plane(AgogeFilm *film, const AgogeFocus *focus)
{
    AgogePlane plane = agoge_focus_get_plane(focus);
    AgogePainting painting = {film->caption.view == AGOGE_VIEW_HEAT,
                              {0, (double)plane.width},
                              {0, (double)plane.height},
                              film->bitmap};

    agoge_focus_paint(focus, &painting);
    film->caption.scale = painting.scale;
}

bool agoge_film_draw(AgogeFilm *film, AgogeArray *array, AgogeArray *under, GError **error)
{
    g_autoptr(AgogeSubject) subject = agoge_subject_new("", array);
    g_autoptr(AgogeSubject) input = under ? agoge_subject_new("", under) : NULL;
    AgogeFocus focus = {subject, input};

    if (!aim(&focus, &film->look, error) || (!film->bitmap.pixels && !start(film, &focus, error)))
        return false;
    if (film->caption.view == AGOGE_VIEW_PLOT)
        agoge_sketch_plot(&focus, &film->bitmap, film->caption.axes);
    else if (film->caption.view == AGOGE_VIEW_POINTS)
        agoge_sketch_points(&focus, &film->bitmap, film->caption.axes);
    else
        draw_plane(film, &focus);
    return true;
}

AgogeArray *agoge_film_copy_picture(const AgogeFilm *film, GError **error)
{
    const AgogeBitmap *bitmap = &film->bitmap;
    AgogeArray *picture = agoge_array_new(agoge_type_number(AGOGE_UCHAR, 4),
                                          &(AgogeShape){2, {bitmap->width, bitmap->height}}, error);
    if (!picture)
        return NULL;

    uint8_t *bytes = agoge_array_get_data(picture);
    for (size_t i = 0; i < bitmap->width * bitmap->height; i++) {
        uint32_t colour = bitmap->pixels[i], alpha = colour >> 24;
        for (int shift = 16; shift >= 0; shift -= 8)
            *bytes++ = (uint8_t)(((colour >> shift & 0xff) * 255 + alpha / 2) / MAX(alpha, 1));
        *bytes++ = (uint8_t)alpha;
    }
    agoge_array_set_flags(picture, AGOGE_ARRAY_PICTURE);
    return picture;
}

void agoge_film_clear(AgogeFilm *film)
{
    g_clear_pointer(&film->bitmap.pixels, g_free);
}

AgogeArray *agoge_array_draw(AgogeArray *array, AgogeArray *under, const char *view, size_t side,
                             AgogeCaption *caption, GError **error)
{
    g_auto(AgogeFilm) film = {.side = side};

    if (!agoge_look_parse(view, &film.look, error) || !agoge_film_draw(&film, array, under, error))
        return NULL;
    *caption = film.caption;
    return agoge_film_copy_picture(&film, error);
}
