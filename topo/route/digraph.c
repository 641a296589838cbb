/* The searches keep stacks of their own: a chain can be as long as the fabric has ports. */
#include "topo/route/digraph.h"

#include "base/map.h"

typedef enum { UNSEEN, OPEN, CLOSED } Mark;

typedef struct {
    uint32_t vertex, cursor;
} Frame;

static uint32_t successor(const Digraph *graph, Frame *frame)
{
    return graph->next(graph->context, frame->vertex, &frame->cursor);
}

static uint32_t vertex_on_some_cycle(const Digraph *graph)
{
    AUTO_FREE uint8_t *marks = NEW(uint8_t, graph->vertex_count);
    AUTO_FREE Frame *stack = NEW(Frame, graph->vertex_count);
    uint32_t found = NONE;
    for (uint32_t root = 0; root < graph->vertex_count && found == NONE; root++) {
        size_t depth = 0;
        if (marks[root] == UNSEEN)
            stack[depth++] = (Frame){root, 0};
        while (depth && found == NONE) {
            Frame *frame = &stack[depth - 1];
            const uint32_t next = successor(graph, frame);
            marks[frame->vertex] = next == NONE ? CLOSED : OPEN;
            if (next == NONE)
                depth--;
            else if (marks[next] == OPEN)
                found = next;
            else if (marks[next] == UNSEEN)
                stack[depth++] = (Frame){next, 0};
        }
    }
    return found;
}

/* Breadth first, because the shortest cycle through a vertex is the easiest to read. */
static Indices shortest_cycle_through(const Digraph *graph, uint32_t start)
{
    AUTO_FREE uint32_t *came_from = indices_all_none(graph->vertex_count);
    AUTO_FREE Indices queue = {0};
    ARRAY_PUSH(queue, start);
    for (size_t head = 0; head < queue.count && came_from[start] == NONE; head++) {
        Frame frame = {queue.items[head], 0};
        for (uint32_t next; (next = successor(graph, &frame)) != NONE;) {
            if (came_from[next] == NONE) {
                came_from[next] = frame.vertex;
                ARRAY_PUSH(queue, next);
            }
        }
    }
    queue.count = 0;
    for (uint32_t at = came_from[start]; at != start; at = came_from[at])
        ARRAY_PUSH(queue, at);
    Indices cycle = {0};
    ARRAY_PUSH(cycle, start);
    while (queue.count)
        ARRAY_PUSH(cycle, queue.items[--queue.count]);
    return cycle;
}

Indices digraph_find_cycle(const Digraph *graph)
{
    const uint32_t start = vertex_on_some_cycle(graph);
    return start == NONE ? (Indices){0} : shortest_cycle_through(graph, start);
}

/* Tarjan's algorithm. */
typedef struct {
    uint32_t *component;
    uint32_t *found_at, *lowest; /* when it was found; the earliest open vertex that it reaches */
    uint32_t *open;              /* those found whose component is not yet known */
    Frame *stack;
    uint32_t found, open_count, depth;
} Components;

static void enter(Components *search, uint32_t vertex)
{
    search->found_at[vertex] = search->lowest[vertex] = ++search->found;
    search->open[search->open_count++] = vertex;
    search->stack[search->depth++] = (Frame){vertex, 0};
}

static void leave(Components *search, uint32_t vertex)
{
    if (search->lowest[vertex] == search->found_at[vertex])
        while (search->component[vertex] == NONE)
            search->component[search->open[--search->open_count]] = vertex;
    if (--search->depth) {
        uint32_t *above = &search->lowest[search->stack[search->depth - 1].vertex];
        *above = MIN(*above, search->lowest[vertex]);
    }
}

uint32_t *digraph_components(const Digraph *graph)
{
    const uint32_t count = graph->vertex_count;
    Components search = {.component = indices_all_none(count),
                         .found_at = NEW(uint32_t, count),
                         .lowest = NEW(uint32_t, count),
                         .open = NEW(uint32_t, count),
                         .stack = NEW(Frame, count)};
    for (uint32_t root = 0; root < count; root++) {
        if (!search.found_at[root])
            enter(&search, root);
        while (search.depth) {
            Frame *frame = &search.stack[search.depth - 1];
            const uint32_t vertex = frame->vertex, next = successor(graph, frame);
            if (next == NONE)
                leave(&search, vertex);
            else if (!search.found_at[next])
                enter(&search, next);
            else if (search.component[next] == NONE)
                search.lowest[vertex] = MIN(search.lowest[vertex], search.found_at[next]);
        }
    }
    free(search.found_at);
    free(search.lowest);
    free(search.open);
    free(search.stack);
    return search.component;
}
