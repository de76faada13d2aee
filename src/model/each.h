#pragma once

/* Points `item` at each element of a GArray, which must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define for_each_in(Type, item, array)                                                            \
    for (Type *item = (Type *)(array)->data; item && item < (Type *)(array)->data + (array)->len; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */
