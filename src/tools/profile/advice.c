/* Which flaws are worth a word, and in which order. */
#include "tools/profile/advice.h"

#include "model/each.h"
#include "model/text.h"

/* Of the model's time, and of the measured one. */
#define WORTHWHILE_SHARE 0.15
#define NOTICEABLE_SHARE 0.05

/* Times on a CPU vary more. */
#define LIMIT_ON_GPU 0.8
#define LIMIT_ON_CPU 0.7

typedef struct {
    AgogeFlaw flaw; /* its saving is that of all of its kind and subject */
    double largest; /* of those */
    char *message;
} NotedFlaw;

static void noted_flaw_clear(gpointer data)
{
    g_free(((NotedFlaw *)data)->message);
}

AgogeCure agoge_choose_cure(bool is_done, bool will_be_tried)
{
    return is_done ? AGOGE_CURE_DONE : will_be_tried ? AGOGE_CURE_WHEN_HOT : AGOGE_CURE_NONE;
}

void agoge_advise(AgogeAdviser *adviser, const AgogeFlaw *flaw, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    NotedFlaw noted = {*flaw, flaw->saving.own + flaw->saving.on_gpu,
                       agoge_format_va(format, args)};
    va_end(args);

    if (flaw->is_for_gpu && adviser->study->device->type != AGOGE_DEVICE_GPU)
        noted.flaw.saving.own = 0;
    for_each_in (NotedFlaw, known, adviser->flaws) {
        if (!g_str_equal(known->flaw.kind, flaw->kind) ||
            g_strcmp0(known->flaw.subject, flaw->subject) != 0)
            continue;

        AgogeCost sum = agoge_cost_add(known->flaw.saving, noted.flaw.saving, 1);
        noted_flaw_clear(noted.largest > known->largest ? known : &noted);
        *known = noted.largest > known->largest ? noted : *known;
        known->flaw.saving = sum;
        return;
    }
    g_array_append_val(adviser->flaws, noted);
}

bool agoge_study_is_at_limit(const AgogeKernelStudy *study)
{
    return study->kernel->share_of_limit >=
           (study->device->type == AGOGE_DEVICE_GPU ? LIMIT_ON_GPU : LIMIT_ON_CPU);
}

static char *finish_message(const NotedFlaw *noted, bool is_for_gpu)
{
    static const char *const cures[] = {
        [AGOGE_CURE_NONE] = "",
        [AGOGE_CURE_WHEN_HOT] =
            ". Agoge tries this itself once the kernel is hot, or is benchmarked",
        [AGOGE_CURE_IN_PART] =
            ". Agoge has eased this already, and the time above is with its change",
        [AGOGE_CURE_DONE] =
            ". Agoge has dealt with this already, and the time above is with its change",
    };

    return is_for_gpu ? g_strconcat("on a GPU, ", noted->message, NULL)
                      : g_strconcat(noted->message, cures[noted->flaw.cure], NULL);
}

/* The times of a tiny launch say nothing of its flaws, so there the model alone decides. */
static void judge(const AgogeKernelStudy *study, const NotedFlaw *noted, GArray *advice)
{
    const AgogeFlaw *flaw = &noted->flaw;
    double seconds = study->kernel->kernel_ms / 1000,
           own_share = flaw->saving.own / MAX(study->total.own, 1e-15);
    double gpu_share = flaw->saving.on_gpu / MAX(study->total.on_gpu, 1e-15);
    bool is_handled = flaw->cure == AGOGE_CURE_DONE, is_tiny = agoge_study_is_tiny(study);
    bool costs_here = own_share >= WORTHWHILE_SHARE &&
                      (is_tiny || flaw->saving.own >= NOTICEABLE_SHARE * seconds);
    bool is_for_gpu = !costs_here && study->device->type != AGOGE_DEVICE_GPU;

    if ((!costs_here && !(is_for_gpu && gpu_share >= WORTHWHILE_SHARE)) ||
        (agoge_study_is_at_limit(study) && !is_tiny && !(is_handled && costs_here)))
        return;

    AgogeProfileAdvice item = {flaw->kind,
                               0,
                               flaw->place,
                               finish_message(noted, is_for_gpu),
                               is_for_gpu ? gpu_share
                                          : flaw->saving.own / MAX(study->total.own, seconds),
                               is_for_gpu,
                               is_handled && !is_for_gpu};
    item.saving = MIN(item.saving, 1);
    g_array_append_val(advice, item);
}

void agoge_study_advise(const AgogeKernelStudy *study, GArray *advice)
{
    g_autoptr(GArray) flaws = g_array_new(FALSE, FALSE, sizeof(NotedFlaw));
    AgogeAdviser adviser = {study, flaws};
    guint n_earlier = advice->len;

    g_array_set_clear_func(flaws, noted_flaw_clear);
    agoge_advise_on_accesses(&adviser);
    agoge_advise_on_arithmetic(&adviser);
    agoge_advise_on_launch(&adviser);
    for_each_in (const NotedFlaw, noted, flaws) {
        if (!noted->flaw.is_last_resort)
            judge(study, noted, advice);
    }
    for_each_in (const NotedFlaw, noted, flaws) {
        if (noted->flaw.is_last_resort && advice->len == n_earlier && !agoge_study_is_tiny(study))
            judge(study, noted, advice);
    }
}
