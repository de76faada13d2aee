/* One request of a warp: a row of its lanes, with a line from each to the memory that it touches.
 * Global memory is a row of sectors. Local memory is a stack of words in each bank. */
#include <math.h>

#include "profile/views.h"

#define MARGIN 12
#define GAP 4
#define LANE_HEIGHT 10
#define MAX_SECTOR_HEIGHT 34
#define MAX_WORD_HEIGHT 14

/* In bytes: the width of a stretch that is left out, and of the least row, which floats fill. */
#define ELISION 20
#define LEAST_ROW (AGOGE_WARP_SIZE * 4)

/* Of a wider element, only the start is stacked. */
#define MAX_WORDS_PER_LANE AGOGE_N_BANKS

static const GdkRGBA waste = {0.96f, 0.62f, 0.1f, 1};

typedef struct {
    const AgogeInk *ink;
    const AgogeProfiledAccess *access;
    int64_t sorted[AGOGE_WARP_SIZE]; /* the offsets of the active lanes */
    unsigned n_active;
    double pitch;       /* from lane to lane, and from bank to bank */
    double top, bottom; /* of the room between the lanes and the labels */
} Picture;

static int compare_offsets(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static double place_column(const Picture *self, double column)
{
    return round(MARGIN + column * self->pitch);
}

static void fill_column(const Picture *self, const GdkRGBA *colour, unsigned column, double y,
                        double height)
{
    double x = place_column(self, column);

    agoge_ink_fill(self->ink, colour, x, y, place_column(self, column + 1) - x - 1, height);
}

static void write_ends(const Picture *self, const char *first, const char *last, double y)
{
    const AgogeInk *ink = self->ink;

    agoge_ink_write(ink, &ink->dim, first, MARGIN, y, 0, 0);
    agoge_ink_write(ink, &ink->dim, last, ink->width - MARGIN, y, 1, 0);
}

static void draw_lanes(const Picture *self)
{
    const AgogeInk *ink = self->ink;
    g_autofree char *active = g_strdup_printf("%u of %d lanes, as the model groups them",
                                              self->n_active, AGOGE_WARP_SIZE);

    write_ends(self, "lane 0", "31", GAP);
    agoge_ink_write(ink, &ink->dim, active, ink->width / 2, GAP, 0.5, 0);
    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++)
        fill_column(self, self->access->example[lane] == AGOGE_IDLE_LANE ? &ink->faint : &ink->dim,
                    lane, self->top - LANE_HEIGHT, LANE_HEIGHT);
}

static void link_lane(const Picture *self, unsigned lane, double x, double y)
{
    agoge_ink_stroke(self->ink, &self->ink->line,
                     GRAPHENE_POINT_INIT(place_column(self, lane + 0.5), self->top),
                     GRAPHENE_POINT_INIT(x, y), 1);
}

/* A broadcast leaves most of its one sector unused too, but could take no fewer. */
static const GdkRGBA *get_waste_colour(const Picture *self)
{
    return self->access->sectors <= self->access->least_sectors ? &self->ink->line : &waste;
}

/* `wasted` is NULL if nothing has that colour. */
static void draw_legend(const Picture *self, const char *useful, const char *wasted)
{
    const AgogeInk *ink = self->ink;
    const char *texts[] = {useful, wasted};
    double x = MARGIN;

    for (unsigned i = 0; i < G_N_ELEMENTS(texts) && texts[i]; i++) {
        graphene_size_t size = agoge_ink_measure(ink->widget, texts[i]);
        double middle = round(ink->height - GAP - size.height / 2);
        agoge_ink_fill(ink, i == 0 ? &ink->accent : get_waste_colour(self), x,
                       middle - LANE_HEIGHT / 2.0, LANE_HEIGHT, LANE_HEIGHT);
        agoge_ink_write(ink, &ink->text, texts[i], x + LANE_HEIGHT + GAP, middle, 0, 0.5);
        x += LANE_HEIGHT + GAP + size.width + MARGIN;
    }
}

/* Sectors that follow each other. All three are in bytes. */
typedef struct {
    int64_t start, end;
    int64_t position; /* in the row, from which the gaps are left out */
} Stretch;

typedef struct {
    Stretch stretches[AGOGE_WARP_SIZE];
    unsigned n_stretches;
    int64_t length;
    double left, scale, top, height;
} SectorRow;

static SectorRow lay_out_sectors(const Picture *self)
{
    SectorRow row = {0};
    Stretch *last = NULL;

    for (unsigned i = 0; i < self->n_active; i++) {
        int64_t start = self->sorted[i] / AGOGE_SECTOR_SIZE * AGOGE_SECTOR_SIZE;
        int64_t end = self->sorted[i] + self->access->size + AGOGE_SECTOR_SIZE - 1;
        if (!last || start > last->end) {
            row.stretches[row.n_stretches] =
                (Stretch){start, .position = last ? row.length + ELISION : 0};
            last = &row.stretches[row.n_stretches++];
        }
        last->end = end / AGOGE_SECTOR_SIZE * AGOGE_SECTOR_SIZE;
        row.length = last->position + last->end - last->start;
    }
    row.scale = self->pitch * AGOGE_WARP_SIZE / (double)MAX(row.length, LEAST_ROW);
    row.left = (self->ink->width - (double)row.length * row.scale) / 2;
    row.height = round(fmin((self->bottom - self->top) / 2, MAX_SECTOR_HEIGHT));
    row.top = self->bottom - row.height;
    return row;
}

static double place_byte(const SectorRow *row, int64_t offset)
{
    const Stretch *stretch = row->stretches;

    while (offset > stretch->end)
        stretch++;
    return round(row->left + (double)(stretch->position + offset - stretch->start) * row->scale);
}

static void fill_bytes(const Picture *self, const SectorRow *row, const GdkRGBA *colour,
                       int64_t start, int64_t end)
{
    double x = place_byte(row, start);

    agoge_ink_fill(self->ink, colour, x, row->top, fmax(place_byte(row, end) - x, 2), row->height);
}

/* The sectors' borders where there is room for them, and dots for the gap before the stretch. */
static void outline_stretch(const Picture *self, const SectorRow *row, const Stretch *stretch)
{
    const AgogeInk *ink = self->ink;
    double gap = ELISION * row->scale;

    for (int64_t offset = stretch->start + AGOGE_SECTOR_SIZE;
         offset < stretch->end && AGOGE_SECTOR_SIZE * row->scale >= GAP;
         offset += AGOGE_SECTOR_SIZE)
        agoge_ink_fill(ink, &ink->text, place_byte(row, offset) - 1, row->top, 1, row->height);
    for (int dot = 1; stretch != row->stretches && dot <= 2; dot++)
        agoge_ink_fill(ink, &ink->dim, floor(place_byte(row, stretch->start) - gap * dot / 3),
                       row->top + row->height / 2, 1, 2);
}

static void label_sectors(const Picture *self, const SectorRow *row)
{
    int64_t size = self->access->size, used = size;
    int64_t fetched = row->length - (int64_t)(row->n_stretches - 1) * ELISION;

    for (unsigned i = 1; i < self->n_active; i++)
        used += MIN(self->sorted[i] - self->sorted[i - 1], size);

    g_autofree char *range =
        g_strdup_printf("%" G_GINT64_FORMAT " × %d B sectors, from byte %" G_GINT64_FORMAT
                        " to %" G_GINT64_FORMAT "%s",
                        fetched / AGOGE_SECTOR_SIZE, AGOGE_SECTOR_SIZE, row->stretches->start,
                        row->stretches[row->n_stretches - 1].end - 1,
                        row->n_stretches > 1 ? ", less the gaps" : "");
    g_autofree char *useful = g_strdup_printf("%" G_GINT64_FORMAT " B used", used);
    g_autofree char *wasted =
        g_strdup_printf("%" G_GINT64_FORMAT " B moved but not used", fetched - used);
    agoge_ink_write(self->ink, &self->ink->dim, range, self->ink->width / 2, self->bottom + 2, 0.5,
                    0);
    draw_legend(self, useful, fetched > used ? wasted : NULL);
}

static void draw_sectors(const Picture *self)
{
    SectorRow row = lay_out_sectors(self);
    unsigned size = self->access->size;

    for (unsigned i = 0; i < row.n_stretches; i++)
        fill_bytes(self, &row, get_waste_colour(self), row.stretches[i].start,
                   row.stretches[i].end);
    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++) {
        int64_t offset = self->access->example[lane];
        if (offset == AGOGE_IDLE_LANE)
            continue;
        fill_bytes(self, &row, &self->ink->accent, offset, offset + size);
        link_lane(self, lane, (place_byte(&row, offset) + place_byte(&row, offset + size)) / 2,
                  row.top);
    }
    for (unsigned i = 0; i < row.n_stretches; i++)
        outline_stretch(self, &row, &row.stretches[i]);
    label_sectors(self, &row);
}

/* Lanes that share a word count once, since it is broadcast to them. Returns the sum. */
static unsigned count_words(const Picture *self, unsigned in_bank[AGOGE_N_BANKS])
{
    int64_t next = 0;
    unsigned total = 0;

    for (unsigned i = 0; i < self->n_active; i++) {
        int64_t first = self->sorted[i] / AGOGE_BANK_SIZE;
        int64_t last = (self->sorted[i] + self->access->size - 1) / AGOGE_BANK_SIZE;
        for (next = MAX(next, first); next <= MIN(last, first + MAX_WORDS_PER_LANE - 1);
             next++, total++)
            in_bank[next % AGOGE_N_BANKS]++;
    }
    return total;
}

/* Wide elements need several words of each bank even with no conflict. */
static void draw_banks(const Picture *self)
{
    const AgogeInk *ink = self->ink;
    unsigned in_bank[AGOGE_N_BANKS] = {0}, deepest = 1;
    unsigned n_words = count_words(self, in_bank);
    double top = round(self->top + (self->bottom - self->top) * 0.35), room = self->bottom - top;

    for (unsigned bank = 0; bank < AGOGE_N_BANKS; bank++)
        deepest = MAX(deepest, in_bank[bank]);

    unsigned needed =
        self->access->bank_ways > 1 ? (n_words + AGOGE_N_BANKS - 1) / AGOGE_N_BANKS : deepest;
    double height = fmin(room / deepest, MAX_WORD_HEIGHT);
    for (unsigned bank = 0; bank < AGOGE_N_BANKS; bank++) {
        fill_column(self, &ink->faint, bank, top, room);
        for (unsigned word = 0; word < in_bank[bank]; word++) {
            double y = round(top + word * height);
            fill_column(self, word < needed ? &ink->accent : &waste, bank, y,
                        round(top + (word + 1) * height) - y - (height >= 3));
        }
    }
    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++) {
        int64_t bank = self->access->example[lane] / AGOGE_BANK_SIZE % AGOGE_N_BANKS;
        if (self->access->example[lane] != AGOGE_IDLE_LANE)
            link_lane(self, lane, place_column(self, (double)bank + 0.5), top);
    }

    g_autofree char *wasted = g_strdup_printf("words that wait: up to %u in one bank", deepest);
    write_ends(self, "bank 0", "31", self->bottom + 2);
    draw_legend(self, "words served at once", deepest > needed ? wasted : NULL);
}

void agoge_warp_draw(const AgogeInk *ink, const AgogeProfiledAccess *access)
{
    double text_height = agoge_ink_measure(ink->widget, "0").height;
    Picture self = {ink, access, .pitch = (ink->width - 2 * MARGIN) / AGOGE_WARP_SIZE,
                    .top = GAP + text_height + 2 + LANE_HEIGHT,
                    .bottom = ink->height - 2 * (text_height + GAP)};

    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++) {
        if (access->example[lane] != AGOGE_IDLE_LANE)
            self.sorted[self.n_active++] = access->example[lane];
    }
    qsort(self.sorted, self.n_active, sizeof *self.sorted, compare_offsets);
    draw_lanes(&self);
    if (self.n_active > 0)
        (access->space == AGOGE_SPACE_LOCAL ? draw_banks : draw_sectors)(&self);
}
