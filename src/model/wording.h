/* The parts of a message that differ between front ends. They are chosen as the message is made,
 * so no finished message is searched or edited, and a user's text in it stays as it is.
 * The strings returned here are never freed. */
#pragma once

#include <agoge/settings.h>
#include <agoge/unstable/wording.h>

/* How a user sets an option, to follow "with": "--local", or "local_size=" in Python. */
const char *agoge_word_setter(const char *option);

/* What the option holds: "--local", or "the local size" anywhere else. */
const char *agoge_word_setting(const char *option);

/* The same to head a message about its value, where the command line has "-D" for "--define". */
const char *agoge_word_option(const AgogeOption *option);

/* Remedies that need more than another word for an option. wording.c has their text. */
typedef enum {
    AGOGE_ADVICE_SET_OPTION,
    AGOGE_ADVICE_GIVEN_WITH,
    AGOGE_ADVICE_TIME_LIMIT,
    AGOGE_ADVICE_UNCHECKED,
    AGOGE_ADVICE_SMALLER_LOCAL,
    AGOGE_ADVICE_AND_SETTING,
    AGOGE_ADVICE_OF_ARGUMENT,
    AGOGE_ADVICE_SET_VALUE,
    AGOGE_ADVICE_SET_FILE,
    AGOGE_ADVICE_SET_LENGTH,
    AGOGE_ADVICE_SET_OUTPUT_SHAPE,
    AGOGE_ADVICE_SET_INPUT_SHAPE,
    AGOGE_ADVICE_REPLACE_GUESS,
    AGOGE_ADVICE_SET_START,
    AGOGE_ADVICE_CONFIRM_ZEROS,
    AGOGE_ADVICE_VALUE_EXAMPLE,
    AGOGE_ADVICE_SHAPED_EXAMPLE,
    AGOGE_ADVICE_GIVE_OWN,
    AGOGE_ADVICE_MAKE_GREY,
    AGOGE_ADVICE_COULD_BE_GREY,
    AGOGE_ADVICE_MEANT_FOR_SLICES,
    AGOGE_ADVICE_RUN_SLICES,
    AGOGE_ADVICE_COLUMNS,
    AGOGE_ADVICE_COLUMNS_AS,
    AGOGE_ADVICE_INCLUDE_HERE,
    AGOGE_ADVICE_MACRO_FLAG,
} AgogeAdvice;

/* `name` is the argument or the word that the advice is about, or NULL if it needs none. */
const char *agoge_word_advice(AgogeAdvice advice, const char *name);

/* Gives this thread a wording until the variable's scope ends, unless the process has its own:
 *
 *     g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL); */
typedef struct {
    AgogeWording outer;
} AgogeWordingScope;

AgogeWordingScope agoge_wording_enter(AgogeWording wording);
void agoge_wording_leave(AgogeWordingScope *scope);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeWordingScope, agoge_wording_leave)
