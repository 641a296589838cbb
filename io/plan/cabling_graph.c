#include "io/plan/cabling_graph.h"

#include "base/parse.h"

#include <string.h>

/* Blanks out the comments, in place. */
static void drop_comments(Graph *graph, char *text)
{
    bool is_quoted = false;
    for (char *at = text; *at; at++) {
        if (graph->in_comment) {
            graph->in_comment = !starts_with(at, "*/");
            memset(at, ' ', graph->in_comment ? 1 : 2);
        } else if (is_quoted || *at == '"') {
            is_quoted ^= *at == '"';
            at += *at == '\\' && at[1];
        } else if (*at == '#' || starts_with(at, "//")) {
            *at = '\0';
            return;
        } else if (starts_with(at, "/*")) {
            graph->in_comment = true;
            memset(at, ' ', 2);
        }
    }
}

static bool is_edge_sign(const char *text)
{
    return starts_with(text, "--") || starts_with(text, "->");
}

static bool take_id(const char **cursor, Label *id)
{
    const char *at = skip_blanks(*cursor);
    const bool is_quoted = *at == '"';
    size_t length = 0;
    for (at += is_quoted;
         *at && (is_quoted ? *at != '"' : !strchr(" \t:;,=[]{}\"", *at) && !is_edge_sign(at));
         at++) {
        at += is_quoted && at[0] == '\\' && at[1] == '"';
        if (length + 1 < sizeof id->text)
            id->text[length++] = *at;
    }
    id->text[length] = '\0';
    if (is_quoted ? *at != '"' : !length)
        return false;
    *cursor = at + is_quoted;
    return true;
}

static bool take_end(const char **cursor, Label *name, Label *port)
{
    *port->text = '\0';
    return take_id(cursor, name) && (!take(cursor, ":") || take_id(cursor, port));
}

static bool read_edge(Graph *graph, const char **cursor, const Label *name, const Label *port,
                      uint32_t line, Error *error)
{
    PlannedCable cable = {.file = (uint32_t)graph->plan->files.count - 1, .line = line};
    Label far_name, far_port;
    if (!take_end(cursor, &far_name, &far_port) || !*name->text || !*far_name.text ||
        !(*port->text || *far_port.text))
        return FAIL(error, "expected an edge like \"leaf1\":\"1\" -- \"spine1\":\"3\"");
    if (planned_end_parse(name->text, port->text, &cable.ends[0], error) &&
        planned_end_parse(far_name.text, far_port.text, &cable.ends[1], error))
        return cabling_plan_add(graph->plan, cable, error);
    planned_cable_free(&cable);
    return false;
}

bool graph_read_line(Graph *graph, const Line *line, Error *error)
{
    const char *at = line->text;
    drop_comments(graph, line->text);
    if (!graph->is_open) {
        (void)take(&at, "strict");
        graph->is_open =
            (take(&at, "graph") || take(&at, "digraph")) && (!*at || *at == ' ' || *at == '{');
        if (!graph->is_open)
            return true;
    }
    /* Whatever is not an edge is an attribute or punctuation, and says nothing about cables. */
    while (*(at = skip_blanks(at))) {
        Label name, port;
        const char *start = at;
        if (is_edge_sign(at))
            return FAIL(error, "an edge must stand on one line, and join two ports");
        if (!take_end(&at, &name, &port)) {
            graph->is_closed = *start == '}' || (graph->is_closed && *start == ';');
            if (*start == '"' && at == start)
                return FAIL(error, "a quote is not closed");
            at = MAX(at, start + 1);
        } else if ((take(&at, "--") || take(&at, "->")) &&
                   !read_edge(graph, &at, &name, &port, line->number, error)) {
            return false;
        }
    }
    return true;
}
