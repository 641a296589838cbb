#include "ui/screen/terminal.h"

#include "base/files.h"

#include "ui/screen/paint.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <term.h>
#include <unistd.h>

#define ESCAPE_DELAY_MS 25
#define HELD_BACK_SHOWN 2000

struct Terminal {
    SCREEN *screen;
    FILE *in, *out;
    int saved[2]; /* standard output and error */
    int held_back;
};

static const int fatal_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS};

bool terminal_is_possible(void)
{
    int status;
    if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    const bool can_move = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return can_move;
}

/* Drawing after endwin takes the terminal again, so a thread that ends the process keeps this. */
static pthread_mutex_t drawing = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void terminal_lock(void)
{
    pthread_mutex_lock(&drawing);
}

void terminal_unlock(void)
{
    pthread_mutex_unlock(&drawing);
}

/* endwin is not safe in a handler, but the process is lost anyway, and the user's shell is not. */
static void restore_and_die(int number)
{
    terminal_lock();
    endwin();
    raise(number);
}

void terminal_abandon(void)
{
    terminal_lock();
    if (stdscr && endwin() == OK)
        dup2(open("/dev/tty", O_WRONLY), STDERR_FILENO);
}

static void hold_back_output(Terminal *terminal)
{
    fflush(NULL);
    terminal->held_back = memfd_create("warnings", MFD_CLOEXEC);
    for (int i = 0; i < 2; i++) {
        terminal->saved[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 3);
        dup2(terminal->held_back, STDOUT_FILENO + i);
    }
}

static void release_output(const Terminal *terminal)
{
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        dup2(terminal->saved[i], STDOUT_FILENO + i);
        close(terminal->saved[i]);
    }
    char raw[HELD_BACK_SHOWN];
    const ssize_t length = pread(terminal->held_back, raw, sizeof raw - 1, 0);
    raw[MAX(length, 0)] = '\0';
    Error printable;
    error_set(&printable, "%s", raw);
    write_fully(STDERR_FILENO, printable.text, strlen(printable.text));
    close(terminal->held_back);
}

static void free_terminal(Terminal *terminal)
{
    if (terminal->in)
        fclose(terminal->in);
    if (terminal->out)
        fclose(terminal->out);
    free(terminal);
}

Terminal *terminal_open(Error *error)
{
    Terminal *terminal = NEW(Terminal, 1);
    /* The fabric may have come from standard input. */
    terminal->in = isatty(STDIN_FILENO) ? fdopen(dup(STDIN_FILENO), "r") : fopen("/dev/tty", "re");
    terminal->out = fdopen(dup(STDOUT_FILENO), "w");
    if (!terminal->in || !terminal->out || !terminal_is_possible() ||
        !(terminal->screen = newterm(NULL, terminal->out, terminal->in))) {
        error_set(error, "the browser needs a terminal whose type is known.\nSet TERM, or choose "
                         "an action such as --summary or --check.");
        free_terminal(terminal);
        return NULL;
    }
    hold_back_output(terminal);
    const struct sigaction action = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    paint_start();
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        signal(fatal_signals[i], SIG_DFL);
    endwin();
    delscreen(terminal->screen);
    release_output(terminal);
    free_terminal(terminal);
}

int terminal_input_fd(const Terminal *terminal)
{
    return fileno(terminal->in);
}
