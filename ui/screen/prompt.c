#include "ui/screen/prompt.h"

#include <string.h>
#include <wctype.h>

#define DELETE 0x7F

static void erase_last(char *text)
{
    size_t length = strlen(text);
    while (length && (text[--length] & 0xC0) == 0x80)
        continue;
    text[length] = '\0';
}

static void append(char *text, uint32_t character)
{
    const size_t length = strlen(text);
    if (length + MB_CUR_MAX < INPUT_BYTES && iswprint(character))
        snprintf(text + length, INPUT_BYTES - length, "%lc", (wint_t)character);
}

bool prompt_key(Prompt *prompt, int key, bool is_function_key)
{
    const bool accepts = is_function_key ? key == KEY_ENTER : key == '\r' || key == '\n';
    if (accepts || key == CONTROL('['))
        prompt->question = NULL;
    if (prompt->is_suggestion && !is_function_key && key != DELETE && key >= ' ')
        *prompt->text = '\0';
    prompt->is_suggestion = false;
    if (is_function_key ? key == KEY_BACKSPACE : key == DELETE || key == '\b')
        erase_last(prompt->text);
    else if (key == CONTROL('U') || key == CONTROL('['))
        *prompt->text = '\0';
    else if (!is_function_key)
        append(prompt->text, (uint32_t)key);
    return accepts && *prompt->text;
}

void draw_prompt(const Prompt *prompt, Pen *pen)
{
    const char *typed = prompt->text;
    pen_text(pen, ACCENT | BOLD, prompt->question);
    while (*typed && ((int)text_width(typed) >= pen_room(pen) || (*typed & 0xC0) == 0x80))
        typed++; /* the end is what is being typed */
    pen_text(pen, PLAIN, typed);
    pen_text(pen, INVERSE, " ");
}
