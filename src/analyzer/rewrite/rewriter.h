/* What the passes share. The rewriter expands a source's macros, parses that text again, and lets
 * each pass put text around the nodes of one kernel and its helpers. All lines stay where they are.
 * The passes write uses of macros, which source/runtime defines: `t[i]` becomes
 *
 *     (*AGOGE_AT(3, 1, (&(t[i])), agoge_bounds_2, ...))
 *
 * for site 3 in global memory, with the bounds that travel beside the pointer `t`. */
#pragma once

#include "analyzer/rewrite/expansion.h"
#include "model/rewrite.h"

typedef struct Syntax Syntax;
typedef struct Routine Routine;

/* Properties of values, which spread.c follows through a kernel. */
typedef unsigned Taints;
enum {
    TAINT_PRODUCT = 1 << 0, /* a float whose last operation may be a multiplication */
    TAINT_SETTLED = 1 << 1, /* the passes for speed may make a constant of it */
    TAINT_IDS = 1 << 2,     /* it is worked out from a work-item's ids */
};

/* A variable or a parameter. */
typedef struct {
    Syntax *node;
    const char *name;
    Syntax *initializer; /* or NULL */
    bool is_addressed;   /* by &, or through an array in it */
    unsigned object;     /* 0 until it has one */
    unsigned bounds;     /* of what it points to; 0 until it has them */
    unsigned tag;        /* its place among the work-item's tags, plus one; or 0 */
    bool varies;         /* between the work-items of a group */
    bool is_loaded;      /* its value may have come out of memory */
    Taints taints;
    AgogeDeciders deciders;
    bool is_in_step; /* all work-items of a tile have one value in it, as they have by now */
} Declared;

/* The variable that has a pointer's bounds once the pointer has been evaluated. */
typedef struct {
    unsigned bounds; /* its number, or 0 for none */
    bool may_stray;
} Provenance;

/* Text around a node, from the inside out. */
typedef enum {
    LAYER_INNER, /* it leaves an lvalue one, or takes an operator apart */
    LAYER_OUTER, /* it gives a value */
    LAYER_STATEMENT,
    N_LAYERS,
} Layer;

struct Syntax {
    CXCursor cursor;
    enum CXCursorKind kind;
    CXType type; /* canonical */
    int op;      /* libclang's kind, for a unary or a binary one */
    Syntax *parent, *child, *last_child, *next;
    unsigned first, last; /* its lexemes */
    Routine *routine;     /* that it stands in, or NULL */
    bool is_evaluated;    /* as the kernel runs, unlike a constant or the operand of sizeof */
    Declared *declared;   /* that it declares or names */
    Routine *callee;      /* of a call or a declaration; NULL for a built-in function */

    char *before[N_LAYERS], *after[N_LAYERS];
    Provenance provenance; /* once it is known */
    bool is_row_of_access;
    bool varies; /* of a branch or a loop: work-items may go different ways */
    Taints taints;
    AgogeDeciders deciders, way; /* of its value, and of whether it runs */
    AgogeDeciders steering;      /* of a branch or a loop: of the way that it takes */
    unsigned step, loop, block;  /* of a trace, plus one: those that begin here */
    bool is_fused; /* of a statement: a loop that a tile's work-items share is in it */
};

/* A function that the kernel needs. */
struct Routine {
    Syntax *definition, *body;
    GPtrArray *nodes;  /* the evaluated ones, each after its children */
    GPtrArray *params; /* of Declared */
    GString *locals;   /* declarations that start its body */
    GString *opening;  /* statements that follow those */
    GString *closing;
    GHashTable *bound;           /* Declared -> the number of the bounds of the variable itself */
    unsigned returned;           /* the bounds of the pointer that it returns, or 0 */
    unsigned tag;                /* of what it returns, as for a variable */
    bool meets;                  /* it has a barrier or the like, or calls a function that does */
    bool votes;                  /* before those, and at its end */
    bool varies;                 /* its result does */
    bool is_loaded;              /* its result is, as for a variable */
    Taints taints;               /* of its result */
    AgogeDeciders result, entry; /* of its result, and of whether it is called */
    unsigned param_list; /* its bracket, which no cursor leads to once the text is rendered */
};

/* One variable's bounds may become another's. */
typedef struct {
    Provenance from;
    unsigned to;
} Flow;

typedef struct {
    AgogeUnit *unit;
    AgogePasses passes;
    unsigned traits;
    GArray *lexemes;
    unsigned *offsets;   /* of each lexeme, in the text that the unit has read */
    char **replacements; /* by lexeme; NULL for one that stays */
    char *ending;        /* lines that follow the text, or NULL */

    GPtrArray *nodes;     /* all of them */
    GPtrArray *roots;     /* the declarations outside functions, and the routines' definitions */
    GPtrArray *routines;  /* the kernel first */
    GHashTable *declared; /* by the lexeme of the name */

    GArray *sites;
    GPtrArray *site_nodes;
    GArray *site_bounds; /* two numbers for each site: of its pointer or image, and its sampler */
    GArray *objects;
    GArray *targets;
    GPtrArray *names;
    GPtrArray *sources; /* by number of bounds: a GArray of the objects that they are set to */
    GArray *flows;
    GHashTable *sought; /* number of bounds -> 1 + the space in which they are looked up */
    unsigned lost;      /* the bounds into which every pointer flows that gets lost */
    unsigned n_tags;
    AgogeSymbols *symbols; /* NULL without the pass for traces */
} Rewriter;

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their variables. */
#define for_each_pointer(Type, item, array)                                                      \
    for (Type **item##_at = (Type **)(array)->pdata, *item;                                      \
         item##_at && item##_at < (Type **)(array)->pdata + (array)->len && (item = *item##_at); \
         item##_at++)

#define for_each_child(each, node) for (Syntax *each = (node)->child; each; each = each->next)

/* Every node that is evaluated, each after its children. */
#define for_each_syntax(node, rewriter)                              \
    for_each_pointer (Routine, node##_routine, (rewriter)->routines) \
        for_each_pointer (Syntax, node, node##_routine->nodes)
/* NOLINTEND(bugprone-macro-parentheses) */

/* tree.c */

/* False if the unit defines no such kernel. */
bool tree_read(Rewriter *self, const char *kernel);
void tree_free_node(gpointer data);
void tree_free_routine(gpointer data);

/* shapes.c: questions about nodes. */

const char *node_text(const Rewriter *self, unsigned lexeme);
bool node_text_is(const Rewriter *self, unsigned lexeme, const char *text);

/* The lexeme of a declaration's name, and the one that closes a bracket. */
unsigned node_name_lexeme(const Rewriter *self, CXCursor cursor);
unsigned node_closing(const Rewriter *self, unsigned opening);

Syntax *node_child(const Syntax *node, unsigned index); /* NULL past the last */
bool node_holds(const Syntax *outer, const Syntax *inner);
bool node_is_implicit_cast(const Syntax *node);
bool node_is_swizzle(const Rewriter *self, const Syntax *node);
bool node_is_unary(const Syntax *node, enum CXUnaryOperatorKind kind);
bool node_is_assignment(const Syntax *node); /* with = alone */
bool node_is_assembly_output(const Syntax *node);

/* What an assignment of any kind, ++ or -- changes; or NULL. */
Syntax *node_target(const Syntax *node);

/* Without parentheses, and without implicit casts too. */
Syntax *node_unwrap(const Syntax *node);
Syntax *node_strip(const Syntax *node);

/* libclang gives a parameter that is declared as an array that type, though it is a pointer. */
bool node_is_array(const Syntax *node);
bool node_is_pointer(const Syntax *node);
bool node_is_lvalue(const Rewriter *self, const Syntax *node);
CXType node_pointee(const Syntax *node);
AgogeSpace node_pointee_space(const Syntax *node);

/* The operands of a subscript, which may be written in either order. */
Syntax *node_subscripted(const Syntax *node);
Syntax *node_index(const Syntax *node);

/* The lvalue or the value that a member, a lane or an array's element is a part of; or NULL. */
Syntax *node_whole(const Rewriter *self, const Syntax *node);
Syntax *node_root(const Rewriter *self, const Syntax *node); /* the last of those, or itself */

/* The variable that an lvalue is or is a part of, or NULL. */
Declared *node_variable(const Rewriter *self, const Syntax *node);

/* The variable that a node declares, or changes in whole or in part; or NULL. */
Declared *node_set_variable(const Rewriter *self, const Syntax *node);

/* AGOGE_SITE_READS and AGOGE_SITE_WRITES, for an lvalue that is not just on the way to another. */
unsigned node_use(const Rewriter *self, const Syntax *node);

/* Of an if, a switch, a loop or ?:, and the left side of && and ||. NULL for any other. */
Syntax *node_condition(const Rewriter *self, const Syntax *node);
bool node_is_loop(const Syntax *node);
bool node_is_jump(const Syntax *node);   /* continue, break or return */
bool node_is_branch(const Syntax *node); /* a loop, an if or a switch; it may be NULL */

/* Whether its parent runs it just once, before any choice: a for loop's start, or another branch's
 * condition. */
bool node_comes_first(const Rewriter *self, const Syntax *node);

/* The two semicolons in a for loop's head. */
void node_split_for(const Rewriter *self, const Syntax *loop, unsigned semicolons[2]);

/* A statement's last lexeme, with its semicolon. */
unsigned node_end(const Syntax *statement);

/* The bracket that opens a function's parameters. */
unsigned node_param_list(const Rewriter *self, const Syntax *function);

bool node_is_cast(const Syntax *node); /* written or implicit */
bool node_is_comparison(const Syntax *node);

/* Whether it may change a variable or memory. */
bool node_has_effects(const Syntax *node);

/* Whether it is read or written, and is not just a variable or a member of one. */
bool node_is_in_memory(const Rewriter *self, const Syntax *node);

/* Whether it calls a built-in function whose name fits one of the patterns, which end with NULL. */
bool node_calls(const Syntax *node, const char *const *patterns);

/* NULL unless it calls a built-in function. */
const char *node_built_in(const Syntax *node);

/* Whether a work-group has to make this call together. */
bool node_meets(const Syntax *node);
bool node_meets_within(const Syntax *node);

bool type_is_handle(CXType type); /* an image or a sampler */
bool type_is_real(CXType type);   /* a float of any size, or a vector of them */
unsigned type_count_lanes(CXType type);
size_t type_size(CXType type);

/* False unless it is a number or a vector. The name is interned. */
bool type_scalar(CXType type, AgogeScalar *scalar);
const char *type_name(CXType type);

/* Of so many unsigned integers, each as large as a lane of this number. */
const char *type_name_bits(CXType type, unsigned lanes);

/* edits.c */

/* Puts text around a node, outside what the layer has already. */
void edit_wrap(Syntax *node, Layer layer, const char *after, const char *before, ...)
    G_GNUC_PRINTF(4, 5);

/* `edit_text` is what stands there by now. */
void edit_replace(Rewriter *self, unsigned lexeme, const char *format, ...) G_GNUC_PRINTF(3, 4);
void edit_append(Rewriter *self, unsigned lexeme, const char *format, ...) G_GNUC_PRINTF(3, 4);
const char *edit_text(const Rewriter *self, unsigned lexeme);

/* Turns `f(a, b)` into `HEAD, f, (a), (b))`. */
void edit_call_into_macro(Rewriter *self, const Syntax *call, const char *head, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds to the parameters or arguments after a bracket. `more` starts with a comma. */
void edit_extend_list(Rewriter *self, unsigned opening, const char *more);

char *edit_render(const Rewriter *self);

/* tables.c */

unsigned table_name(Rewriter *self, const char *name);
unsigned table_add_object(Rewriter *self, AgogeObjectKind kind, const char *name, CXType type);

/* A site at a node. `name` may be NULL. */
unsigned table_add_site(Rewriter *self, const Syntax *node, AgogeSite site, const char *name);
unsigned table_add_place(Rewriter *self, const Syntax *node, const char *name);
unsigned table_add_access(Rewriter *self, const Syntax *node, AgogeSite site, Provenance pointer,
                          unsigned sampler);

/* A new variable for bounds in a routine, which is set to `object` somewhere unless that is -1. */
unsigned table_add_bounds(Rewriter *self, Routine *routine, int object);
void table_add_source(Rewriter *self, unsigned bounds, unsigned object);
void table_add_flow(Rewriter *self, Provenance from, unsigned to);

/* Works out what each site may reach, how each object is used, and the order of the sites. */
void table_finish(Rewriter *self);

/* accesses.c */

/* The way from an lvalue to the pointer, the subscript or the variable that it starts at. */
typedef struct {
    Syntax *anchor;
    bool is_pointer; /* the anchor points to the place, and is not the place itself */
    CXType type;     /* of the bytes that follow */
    size_t offset, size;
    size_t lane;    /* its size, once a vector has been met */
    unsigned lanes; /* as bits; 0 for all */
    bool is_vague;  /* only a part of those bytes is touched, and an index says which */
} AccessPath;

AccessPath access_find_path(const Rewriter *self, Syntax *node);

/* symbols.c: the tables of a trace. */

void symbols_list_variables(Rewriter *self);

/* NULL unless it is a private variable that a trace can show. */
const AgogeVariableSymbol *symbols_find_variable(const Rewriter *self, const Declared *declared);

/* Gives a site that is at `node` its role, and its value's type unless that is of the kind
 * CXType_Invalid. The entry moves when another is added. */
AgogeSiteSymbol *symbols_describe(Rewriter *self, unsigned site, const Syntax *node, AgogeRole role,
                                  CXType type);
unsigned symbols_add_site(Rewriter *self, const Syntax *node, AgogeRole role, CXType type);

/* Makes a vector of its value's type, which is a scalar. */
void symbols_widen(Rewriter *self, AgogeSiteSymbol *symbol, unsigned lanes);

/* A step at the lexeme `first`, whose text ends with `last`. It becomes that of `node`. */
unsigned symbols_add_step(Rewriter *self, Syntax *node, AgogeRole role, unsigned first,
                          unsigned last);

/* values.c: the expression that records the whole of a variable, in the step of `node`; or NULL. */
char *values_spell_setting(Rewriter *self, const Syntax *node, const Declared *declared);

/* pointers.c: where pointers come from. */

Provenance pointer_trace(Rewriter *self, Syntax *pointer);
Provenance pointer_trace_place(Rewriter *self, Syntax *lvalue);

/* For an image or a sampler. */
unsigned pointer_trace_handle(Rewriter *self, Syntax *handle);

/* The bounds beside a parameter or a variable; 0 unless it is a pointer, an image or a sampler. */
unsigned pointer_get_bounds(Rewriter *self, Declared *declared);

/* spread.c */

typedef struct {
    Taints taint;
    bool (*starts_at)(const Rewriter *self, const Syntax *node);
    bool (*passes_to)(const Rewriter *self, const Syntax *node, const Syntax *child);
    bool follows_memory;   /* what is stored anywhere may be loaded anywhere */
    bool follows_branches; /* to what is set under a condition that has it */
} Spread;

/* Sets the taint on nodes, variables and routines, whatever the order of the statements. */
void spread_taint(Rewriter *self, const Spread *rules);

/* loops.c: `do { ... } while (0)`, as macros write it. */
bool loop_runs_once(const Rewriter *self, const Syntax *loop);

/* setting.c */

/* A goto, a case in the midst of another statement, or a jump in the midst of an expression. */
bool setting_has_wild_jumps(const Routine *routine);

/* For a function's body. One that may run to its end has no result then. */
bool setting_always_returns(const Syntax *statement);

/* Whether the private variable that `use` names may have no value there, such jumps apart. */
bool setting_may_be_missed(const Rewriter *self, const Syntax *use);

/* deciders.c: by site. */
AgogeDeciders *deciders_find(Rewriter *self);

/* rounding.c */
bool rounding_has_loose_products(Rewriter *self, bool follows_memory);

/* constants.c: whether it is a parameter of the kernel that may become a constant. */
bool constants_may_fix(const Rewriter *self, const Declared *variable);

/* edges.c: whether the ids in `child` are only on their way to an address or a comparison. */
bool edges_pass_ids(const Rewriter *self, const Syntax *node, const Syntax *child);

/* lanes.c: makes the kernel's body run all the work-items of a tile. */
void lanes_weave(Rewriter *self);

/* tiles.c: what follows the rendered text of the pass for tiles. */
char *tiles_write_ending(const Rewriter *self, const char *text);

/* The passes, in the order in which they run. */

void pass_traits(Rewriter *self);
void pass_restrict(Rewriter *self);
void pass_constants(Rewriter *self);
void pass_hidden_constants(Rewriter *self);
void pass_edges(Rewriter *self);
void pass_addresses(Rewriter *self);
void pass_tiles(Rewriter *self);
void pass_accesses(Rewriter *self);
void pass_built_ins(Rewriter *self);
void pass_pointers(Rewriter *self);
void pass_arithmetic(Rewriter *self);
void pass_unset(Rewriter *self);
void pass_origins(Rewriter *self);
void pass_barriers(Rewriter *self);
void pass_steps(Rewriter *self);
void pass_values(Rewriter *self);
void pass_loops(Rewriter *self);
void pass_functions(Rewriter *self);
void pass_entries(Rewriter *self);
void pass_operations(Rewriter *self);
void pass_bands(Rewriter *self);
void pass_plain_handles(Rewriter *self);
void pass_marks(Rewriter *self);

/* After table_finish(). */
void pass_alignments(Rewriter *self);
void pass_unset_shadows(Rewriter *self);

/* unset.c: whether each granule of a private variable has a tag of its own. */
bool unset_has_shadow(const Rewriter *self, const Declared *declared);

/* uniformity.c: sets `varies` everywhere, and then tells whether only a part of a group that has
 * entered a routine may get to a node of it. */
void uniformity_find(Rewriter *self);
bool uniformity_varies(const Rewriter *self, const Syntax *node);
bool uniformity_is_partial(const Syntax *node);
