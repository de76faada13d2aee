#include <stdio.h>
#include <string.h>

#include "cli.h"

#define HELP_COLUMN 30
#define PAGE_WIDTH 100

const char cli_values_help[] =
    "  3.5  0xff  1,2,3,4  inf     a scalar, a vector or a buffer's elements\n"
    "  zeros ones iota random      generated, with an optional shape: random:640x480\n"
    "  fill:V[:SHAPE]  linspace:A:B:N  like:NAME\n"
    "  null                        a null pointer\n"
    "  text:Hello                  characters\n"
    "  {\"mass\":1,\"pos\":[0,0,0]}    a struct by field, or a JSON list of them\n"
    "  normalized,repeat,linear    a sampler\n"
    "  256                         for a local pointer, its length in elements\n"
    "  PATH  file:PATH             .npy .csv .tsv .txt .json .ibw .itx .bin, or a picture";

const char cli_status_help[] =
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

char *cli_spell_option(const AgogeOption *option)
{
    GString *flag = g_string_new(NULL);

    if (option->letter)
        g_string_append_printf(flag, "-%c, ", option->letter);
    g_string_append_printf(flag, "--%s", option->name);
    if (option->placeholder)
        g_string_append_printf(flag, " %s", option->placeholder);
    return g_string_free(flag, FALSE);
}

static void print_settings(const char *command)
{
    puts("\nSettings, in any order:");
    print_row("NAME=VALUE", "an argument, by its name in the kernel");
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        g_autofree char *flag = cli_spell_option(option);
        if (agoge_option_applies(option, command))
            print_row(flag, option->help);
    }
    printf("\nValues:\n%s\n\nExit status: %s\n", cli_values_help, cli_status_help);
}

void cli_print_help(const CliCommand *command)
{
    if (command) {
        printf("Usage: agoge %s %s\n\n%c%s.\n", command->name, command->usage,
               g_ascii_toupper(*command->summary), command->summary + 1);
        if (command->work)
            print_settings(command->name);
        return;
    }

    puts("You write the OpenCL kernel, and Agoge is the host.\n\n"
         "  agoge run blur.cl in=photo.jpg -o out=blurred.png\n\nCommands:");
    print_row("agoge [FILE]", "open the IDE");
    for (command = cli_commands; command->name; command++) {
        g_autofree char *usage = g_strdup_printf("agoge %s %s", command->name, command->usage);
        print_row(usage, command->summary);
    }
    print_row("agoge COMMAND --help", "the settings of one command");
    print_row("agoge --version", "print the version");
    print_settings("run");
}
