#include "draft/draft.h"
#include "model/error.h"
#include "model/text.h"

enum {
    COORDINATES,
    ADDRESSING,
    FILTER,
    N_SETTINGS
};

/* Each setting's words, in the order of its values. */
static const char *const words[] = {
    "unnormalized", "normalized",      "none",    "clamp-to-edge", "clamp",
    "repeat",       "mirrored-repeat", "nearest", "linear",        NULL};
static const unsigned first_word[N_SETTINGS + 1] = {0, 2, 7, 9};

static bool read_word(const char *word, int *values, GError **error)
{
    for (unsigned setting = 0; setting < N_SETTINGS; setting++) {
        const char *const *choices = words + first_word[setting];
        for (int i = 0; i < (int)(first_word[setting + 1] - first_word[setting]); i++) {
            if (g_ascii_strcasecmp(choices[i], word) != 0)
                continue;
            if (values[setting] >= 0 && values[setting] != i)
                return agoge_fail(error, AGOGE_ERROR_INPUT, "a sampler is %s or %s, not both",
                                  choices[values[setting]], word);
            values[setting] = i;
            return true;
        }
    }
    g_autofree char *hint = agoge_hint(word, words, "there are");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a setting of a sampler%s", word, hint);
}

bool agoge_sampler_parse(const char *text, AgogeSampler *sampler, GError **error)
{
    g_auto(GStrv) given = g_strsplit(text, ",", -1);
    int values[N_SETTINGS] = {-1, -1, -1};

    for (char **word = given; *word; word++) {
        if (!read_word(g_strstrip(*word), values, error))
            return false;
    }
    *sampler = (AgogeSampler){.normalized = values[COORDINATES] == 1,
                              .addressing = values[ADDRESSING] < 0 ? AGOGE_ADDRESS_CLAMP_TO_EDGE
                                                                   : values[ADDRESSING],
                              .linear = values[FILTER] == 1};
    if (sampler->addressing >= AGOGE_ADDRESS_REPEAT && !sampler->normalized)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "OpenCL allows %s only with normalized coordinates; add 'normalized'",
                          words[first_word[ADDRESSING] + sampler->addressing]);
    return true;
}

char *agoge_sampler_to_text(AgogeSampler sampler)
{
    return g_strjoin(",", words[first_word[COORDINATES] + sampler.normalized],
                     words[first_word[ADDRESSING] + sampler.addressing],
                     words[first_word[FILTER] + sampler.linear], NULL);
}
