/* What all views of an array share: a canvas that the pointer and the keys zoom and move, and below
 * it a line that reads out a value, with room for tools. The canvas is cell 0, 0 of the grid. */
#pragma once

#include <adwaita.h>

#include "forms/widgets.h"
#include "ink.h"
#include "work.h"

typedef struct AgogePage AgogePage;

/* Only `size`, `build`, `update` and `read_out` are required. */
typedef struct {
    size_t size; /* of a zeroed struct that starts with an AgogePage */
    void (*build)(AgogePage *page);
    AgogeWorkKind work; /* `build` says where the finished job goes */

    /* These are called only while there is a subject. */
    void (*update)(AgogePage *page); /* the focus has changed, perhaps to the next frame */
    void (*reset)(AgogePage *page);  /* to the first zoom: a new shape, or the user's wish */
    void (*resize)(AgogePage *page);
    void (*draw)(AgogePage *page, const AgogeInk *ink);
    char *(*read_out)(AgogePage *page);
    void (*press)(AgogePage *page, double x, double y);
    void (*drag)(AgogePage *page, double dx, double dy);
    void (*zoom)(AgogePage *page, double factor, double x, double y);
    void (*reveal)(AgogePage *page, size_t index); /* the element is in the focused slice */
    bool (*pick)(AgogePage *page, size_t *index);  /* the element that the user points at */

    /* Turns a point of the canvas into one of the focused plane, in elements. */
    void (*locate)(AgogePage *page, double *x, double *y);
} AgogePageKind;

extern const AgogePageKind agoge_text_page, agoge_table_page, agoge_plot_page, agoge_histogram_page,
    agoge_history_page, agoge_raster_page, agoge_spatial_page;

struct AgogePage {
    const AgogePageKind *kind;
    AgogeView view; /* a kind may serve several */
    AgogeFocus focus;
    bool is_next_frame; /* of what it showed before */
    AgogeWorkQueue work;

    GtkWidget *grid; /* owns the page */
    GtkWidget *canvas, *footer;
    GtkPopover *menu; /* made when it is first shown */
    GtkInscription *readout;

    bool has_pointer; /* over the canvas, at `x` and `y` */
    double x, y;
    double dragged_x, dragged_y, pinched;
    AgogeShape shape; /* with `axis`, what the zoom was chosen for */
    unsigned axis;
    size_t picked;     /* the element that the menu is about */
    size_t revealed;   /* the element that was last asked for */
    bool is_revealing; /* it waits for the canvas to get its size */
};

AgogePage *agoge_page_new(const AgogePageKind *kind, AgogeView view);

/* NULL releases the array, and keeps the zoom. */
void agoge_page_show(AgogePage *page, const AgogeFocus *focus);

void agoge_page_reveal(AgogePage *page, size_t index);

/* A readout for when the pointer is on no element: a flagged one if there is any, or else `hint`.
 */
char *agoge_page_describe_idly(const AgogePage *page, const char *hint);

/* Draws the canvas and the readout anew. */
void agoge_page_refresh(AgogePage *page);

/* To the footer. A button runs "page.reset", "page.zoom-in" or "page.zoom-out". */
void agoge_page_add_tool(AgogePage *page, void *tool);
void agoge_page_add_button(AgogePage *page, const char *icon, const char *tip, const char *action);

/* mouse.c: while the window's action "win.mouse" is enabled, it gets the pointer and the buttons
 * over a page that can `locate`. */
void agoge_page_watch_mouse(AgogePage *page);
bool agoge_page_gives_mouse(const AgogePage *page);

/* statistics-bar.c: below a page, the minimum, maximum, mean and deviation of the focused
 * component. A NULL focus hides the bar. */
GtkWidget *agoge_statistics_bar_new(void);
void agoge_statistics_bar_show(GtkWidget *bar, const AgogeFocus *focus);
