/* --help, and for `agoge --manual` the page agoge(1) in roff, from the same tables. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

#define HELP_COLUMN 30
#define PAGE_WIDTH 100

static const char values_help[] =
    "  3.5  0xff  1,2,3,4  inf     a scalar, a vector or a buffer's elements\n"
    "  zeros ones iota random      generated, with an optional shape: random:640x480\n"
    "  fill:V[:SHAPE]  linspace:A:B:N  like:NAME\n"
    "  null                        a null pointer\n"
    "  text:Hello                  characters\n"
    "  {\"mass\":1,\"pos\":[0,0,0]}    a struct by field, or a JSON list of them\n"
    "  normalized,repeat,linear    a sampler\n"
    "  256                         for a local pointer, its length in elements\n"
    "  PATH  file:PATH             .npy .csv .tsv .txt .json .ibw .itx .bin, or a picture";

static const char status_help[] =
    "0 fine; 1 the kernel failed; 2 wrong usage or input; 3 build error;\n"
    "4 no device, or a missing component.";

static void print_row(const char *left, const char *right)
{
    g_auto(GStrv) words = g_strsplit(right, " ", -1);
    int column = printf("  %s", left);

    for (char **word = words; *word; word++) {
        bool is_full = word == words ? column >= HELP_COLUMN - 1
                                     : column + 1 + (int)strlen(*word) > PAGE_WIDTH;
        if (is_full) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%s", MAX(HELP_COLUMN - column, 1), "", *word);
    }
    putchar('\n');
}

static G_GNUC_PRINTF(1, 2) void print_roff(const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    va_list args;

    va_start(args, format);
    g_string_vprintf(text, format, args);
    va_end(args);
    g_string_replace(text, "\\", "\\e", 0);
    g_string_replace(text, "-", "\\-", 0);
    g_string_replace(text, "\n", "\n\\&", 0);
    printf("\\&%s\n", text->str);
}

static void print_roff_row(const char *term, const char *meaning)
{
    puts(".TP\n.B");
    print_roff("%s", term);
    print_roff("%s", meaning);
}

typedef void (*PrintRow)(const char *term, const char *meaning);

static void list_commands(PrintRow print)
{
    print("agoge [FILE]", "open the IDE");
    for (const CliCommand *command = cli_commands; command->name; command++) {
        g_autofree char *usage = g_strdup_printf("agoge %s %s", command->name, command->usage);
        print(usage, command->summary);
    }
}

/* Those of a command; or with NULL all, for the manual. */
static void list_options(PrintRow print, const char *command)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        if (command && !agoge_option_applies(option, command))
            continue;

        g_autoptr(GString) flag = g_string_new(NULL);
        if (option->letter)
            g_string_append_printf(flag, "-%c, ", option->letter);
        g_string_append_printf(flag, "--%s", option->name);
        if (option->placeholder)
            g_string_append_printf(flag, " %s", option->placeholder);
        print(flag->str, option->help);
        if (!command && option->commands)
            print_roff("(only for: %s)", option->commands);
    }
}

static void list_settings(PrintRow print, const char *command)
{
    print("NAME=VALUE", "an argument, by its name in the kernel");
    list_options(print, command);
}

static void print_settings(const char *command)
{
    puts("\nSettings, in any order:");
    list_settings(print_row, command);
    printf("\nValues:\n%s\n\nExit status: %s\n", values_help, status_help);
}

void cli_print_help(const CliCommand *command)
{
    if (command) {
        printf("Usage: agoge %s %s\n\n%c%s.\n", command->name, command->usage,
               g_ascii_toupper(*command->summary), command->summary + 1);
        if (command->work)
            print_settings(command->name);
        if (command->wrap) {
            puts("\nSettings, in any order:");
            list_options(print_row, command->name);
        }
        return;
    }

    puts("You write the OpenCL kernel, and Agoge is the host.\n\n"
         "  agoge run blur.cl in=photo.jpg -o out=blurred.png\n\nCommands:");
    list_commands(print_row);
    print_row("agoge COMMAND --help", "the settings of one command");
    print_row("agoge --version", "print the version");
    print_settings("run");
}

void cli_print_manual(void)
{
    printf(".TH AGOGE 1 \"\" \"Agoge %s\" \"User Commands\"\n", agoge_get_version());
    puts(".SH NAME\nagoge \\- run OpenCL kernels with no host code\n"
         ".SH SYNOPSIS\n.B agoge\n.I COMMAND FILE\n.RI [ SETTINGS ]\n.SH DESCRIPTION");
    print_roff("Agoge reads a kernel, works out its buffers, images and grid, runs it in a process "
               "of its own, and prints or saves the results. FILE is a .cl source, a .clbin or a "
               ".agoge project. Settings come in any order.");
    puts(".SH COMMANDS");
    list_commands(print_roff_row);
    print_roff_row("mpirun -n N agoge-mpi run FILE [SETTINGS]", "run on several machines");
    puts(".SH SETTINGS");
    list_settings(print_roff_row, NULL);
    puts(".SH VALUES\n.nf");
    print_roff("%s", values_help);
    puts(".fi\n.SH EXIT STATUS");
    print_roff("%s", status_help);
    puts(".SH EXAMPLES\n.nf");
    print_roff("agoge run add.cl a=1,2,3 b=10,20,30\n"
               "agoge run blur.cl in=photo.jpg -o out=blurred.png");
    puts(".fi\n.SH SEE ALSO");
    print_roff(
        "The full manual is in share/doc/agoge, and the examples are in share/agoge/examples, "
        "under the prefix that Agoge is installed in, such as /usr.");
}
