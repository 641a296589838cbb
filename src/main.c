#include "src/command.h"

#include "ui/screen/terminal.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

_Noreturn void out_of_memory(void)
{
    terminal_abandon();
    fputs("fabscan: out of memory\n", stderr);
    _exit(EXIT_UNKNOWN);
}

static int refuse(const Error *error)
{
    print_error("%s\nSee 'fabscan --help'.", error->text);
    return EXIT_USAGE;
}

static int run(Command *command)
{
    if (!next_asked(command, command->tasks)) {
        const bool can_browse = isatty(STDOUT_FILENO) &&
                                command->options.format->form == FORM_PROSE &&
                                terminal_is_possible();
        command->tasks[can_browse ? DO_BROWSE : DO_SUMMARY].is_asked = true;
    }
    Error error;
    if (!site_apply(command, &error)) {
        print_error("%s", error.text);
        return EXIT_USAGE;
    }
    return command_validate(command, &error) ? execute(command) : refuse(&error);
}

/* A reader that has seen enough, as head has, is no fault. Anything else lost output. */
static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    /* stdio keeps no errno, so ask again. */
    const int cause = write(STDOUT_FILENO, "\n", 1) < 0 ? errno : EIO;
    if (cause == EPIPE)
        return status;
    fprintf(stderr, "fabscan: cannot write standard output: %s\n", strerror(cause));
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    /* Both would kill the process between a write and its clean-up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Command command = command_make();
    Error error;
    int status = EXIT_DONE;
    if (!command_parse(argc, argv, &command, &error)) {
        status = refuse(&error);
    } else if (command.options.help) {
        print_help(stdout);
    } else if (command.options.complete) {
        print_choices(stdout, command.options.complete);
    } else if (command.options.version) {
        puts("fabscan " FABSCAN_VERSION);
    } else {
        status = run(&command);
    }
    command_free(&command);
    return finish_output(status);
}
