#include "ui/app.h"

#include "analysis/table/counter_columns.h"
#include "ui/views/pages.h"
#include "ui/views/views.h"

#define STACK_MAX 256

void app_start(App *app, const BrowserOptions *options)
{
    *app = (App){{options, .old = options->old}, .stacks = NEW(Stack, view_count)};
    for (size_t view = 0; view < view_count; view++)
        ARRAY_PUSH(app->stacks[view], page_make(views_all[view].page, &app->ui));
    app->view = options->recording || options->old ? view_with_page(&page_changes) : 0;
    app->wants_baseline = options->source.recount && !options->audit.inputs[AREA_BASELINE];
    app->refreshes = options->refresh_interval && options->source.fetch;
    TEXT_COPY_PRINTABLE(app->ui.old_name.text, options->old ? options->old_name : "");
}

void app_free(App *app)
{
    for (Stack *stack = app->stacks; stack < app->stacks + view_count; stack++) {
        ARRAY_EACH (Page *const, page, *stack)
            page_free(*page);
        ARRAY_FREE(*stack);
    }
    free(app->stacks);
    timeline_free(&app->ui.events);
    strings_free(&app->ui.impact);
    analysed_free(app->ui.analysed);
    fabric_free(app->ui.old);
    fabric_free(app->ui.baseline);
}

void show_message(App *app, Style style, const char *format, ...)
{
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    app->message = replace_characters(text_of(&text), "\n", ' ');
    app->message_style = style;
}

Page *current_page(App *app)
{
    Page *page = ARRAY_LAST(app->stacks[app->view]);
    page_update(page);
    return page;
}

Page *page_push(App *app, const PageKind *kind)
{
    if (app->stacks[app->view].count == STACK_MAX)
        page_pop(app);
    ARRAY_PUSH(app->stacks[app->view], page_make(kind, &app->ui));
    return ARRAY_LAST(app->stacks[app->view]);
}

void page_pop(App *app)
{
    Stack *stack = &app->stacks[app->view];
    if (stack->count > 1)
        page_free(stack->items[--stack->count]);
}

void pages_expire(App *app)
{
    for (size_t view = 0; view < view_count; view++)
        ARRAY_EACH (Page *const, page, app->stacks[view])
            page_expire(*page);
}

Page *open_port(App *app, const Port *port)
{
    const Fabric *fabric = app->ui.analysed->fabric;
    Page *page = page_push(app, &page_node);
    page->subject = bookmark_of(fabric, port);
    page->selected_key = port_key(fabric, port);
    page->shows_internal = port_is_internal(fabric, port);
    page->cursor = port->number ? port->number - 1U : 0;
    return page;
}
