#include "analysis/cabling/jobs.h"

#include "analysis/cabling/faults.h"
#include "topo/model/labels.h"

#include <ctype.h>
#include <string.h>

typedef enum { TASK_WAITING, TASK_BEGUN, TASK_DONE } Progress;

typedef enum {
    TURN_FIRST,
    TURN_LATER, /* it names sockets that other jobs have to fill or free first */
    TURN_LAST,  /* a cable that is in no plan, unless it is in the way */
} Turn;

/* A plug that a job handles. `from` is NULL for a new one, and `to` for one that stays out. */
typedef struct {
    const Port *from, *to;
} PlugMove;

typedef struct {
    const CablingFault *fault;
    Job job;           /* without its text */
    PlugMove plugs[2]; /* `from` follows the plug through swaps */
    Turn turn;
    Progress progress;
    bool is_disturbed; /* a swap has moved one of its plugs */
} Task;

typedef struct {
    Jobs jobs;
    const Cabling *cabling;
    const Fabric *fabric;
    Task *tasks;
    uint32_t *holder; /* by PortId: the task that has yet to take the plug out, or NONE */
} Planner;

static Socket socket_of_port(const Cabling *cabling, const Port *port)
{
    const Node *node = port_node(cabling->comparison.actual, port);
    const char *planned = cabling->comparison.pairing.planned_names[port->node];
    return (Socket){planned ? planned : node->name, planned ? planned : node->label, port->number};
}

static Socket socket_of_end(const Cabling *cabling, const CableMatch *cable, size_t end)
{
    const PlannedEnd *planned = planned_port(cabling, cable->expected[end])->end;
    return cable->sockets[end]
               ? socket_of_port(cabling, cable->sockets[end])
               : (Socket){planned->name,
                          port_node(cabling->comparison.expected, cable->expected[end])->short_name,
                          planned->port};
}

static void plan_absent_unit(const Cabling *cabling, Task *task)
{
    const CablingFault *fault = task->fault;
    const Socket whole = {fault->absent_name, .sort_name = fault->absent->short_name};
    const bool is_host = fault->absent->host != NONE;
    task->job.to = is_host ? whole : (Socket){0};
    task->job.at = is_host ? task->job.at : whole;
    ARRAY_EACH (const DifferenceId, id, fault->cables) {
        const CableMatch *cable = cabling->comparison.differences.items[*id].cable;
        const Port *socket = cable->sockets[!cable->sockets[0]];
        if (is_host && socket && socket->peer != NONE)
            task->turn = TURN_LATER;
    }
}

static Task task_for(const Cabling *cabling, const CablingFault *fault)
{
    const Fabric *fabric = cabling->comparison.actual;
    const CableMatch *cable = fault->difference->cable, *partner = fault->difference->partner;
    Task task = {fault, .job = {.action = fault_action(cabling, fault)}};
    if (!cable) {
        task.turn = TURN_LAST;
        task.plugs[0].from = fault->difference->actual;
        task.plugs[1].from = port_peer(fabric, fault->difference->actual);
        task.job.at = socket_of_port(cabling, task.plugs[0].from);
        task.job.to = socket_of_port(cabling, task.plugs[1].from);
        return task;
    }
    const size_t near = cable_switch_end(cabling, cable);
    const size_t moved = cable_moved_end(cable) < 2 ? cable_moved_end(cable) : near;
    const bool moves = !strcmp(task.job.action, "move") || partner;
    task.job.at =
        moves ? socket_of_port(cabling, cable->actual[moved]) : socket_of_end(cabling, cable, near);
    task.job.to = socket_of_end(cabling, cable, moves ? moved : !near);
    task.job.planned[0] = planned_port(cabling, cable->expected[0])->cable;
    task.job.planned[1] = partner ? planned_port(cabling, partner->expected[0])->cable : NULL;
    task.turn = fault->kind == FAULT_RATE && cable->state == MATCH_MOVED ? TURN_LATER : TURN_FIRST;
    if (fault->absent)
        plan_absent_unit(cabling, &task);
    /* A swap waits for no other job. */
    for (size_t end = 0; end < 2 && !fault->absent && !partner && fault->kind != FAULT_RATE; end++)
        if (cable->actual[end] != cable->sockets[end])
            task.plugs[end] = (PlugMove){cable->actual[end], cable->sockets[end]};
    return task;
}

/* A plan may write in capitals what the fabric does not. */
static Label sort_name(const Task *task)
{
    Label name;
    TEXT_COPY(name.text, task->job.at.sort_name);
    for (char *at = name.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return name;
}

static int compare_tasks(const void *left, const void *right)
{
    const Task *a = left, *b = right;
    const int by_name = text_natural_order(sort_name(a).text, sort_name(b).text);
    return by_name                            ? by_name
           : a->job.at.port != b->job.at.port ? ORDER(a->job.at.port, b->job.at.port)
           : a->fault->kind != b->fault->kind ? ORDER(b->fault->kind, a->fault->kind)
                                              : ORDER(a->fault, b->fault);
}

static Task *holder_of(const Planner *planner, const Port *socket)
{
    const uint32_t index = socket ? planner->holder[port_id(planner->fabric, socket)] : NONE;
    return index == NONE ? NULL : &planner->tasks[index];
}

static void set_holder(Planner *planner, const Port *socket, const Task *task)
{
    if (socket)
        planner->holder[port_id(planner->fabric, socket)] =
            task ? (uint32_t)(task - planner->tasks) : NONE;
}

static Job *add_step(Planner *planner, const Task *task, const char *action, PlugMove plug,
                     Label text)
{
    ARRAY_PUSH(planner->jobs, (Job){action, socket_of_port(planner->cabling, plug.from),
                                    socket_of_port(planner->cabling, plug.to),
                                    mem_copy_text(text.text), .planned = {task->job.planned[0]}});
    return &ARRAY_LAST(planner->jobs);
}

/* Brings the plug home, and leaves the one that was there in the socket that it came from. */
static void swap_in(Planner *planner, Task *task, PlugMove *plug, Task *holder)
{
    const Label text =
        label("swap %s and %s%s",
              actual_port_label(&planner->cabling->comparison.pairing, plug->from).text,
              actual_port_label(&planner->cabling->comparison.pairing, plug->to).text,
              task->is_disturbed || holder->is_disturbed ? ", after the jobs above" : "");
    add_step(planner, task, "swap", *plug, text)->planned[1] = holder->job.planned[0];
    holder->plugs[holder->plugs[0].from != plug->to].from = plug->from;
    set_holder(planner, plug->from, holder);
    set_holder(planner, plug->to, NULL);
    plug->from = plug->to;
    task->is_disturbed = holder->is_disturbed = true;
}

/* Whatever is still in its way is itself waiting for this task. */
static void finish(Planner *planner, Task *task)
{
    const CablingFault *fault = task->fault;
    for (PlugMove *plug = task->plugs; plug < task->plugs + 2; plug++) {
        Task *holder = holder_of(planner, plug->to);
        if (holder && plug->from && plug->from != plug->to &&
            (holder != task || task->is_disturbed))
            swap_in(planner, task, plug, holder);
    }
    if (!task->is_disturbed) {
        task->job.text =
            text_format("%s %s", task->job.action, fault_job_label(planner->cabling, fault).text);
        ARRAY_PUSH(planner->jobs, task->job);
    }
    for (const PlugMove *plug = task->plugs; plug < task->plugs + 2; plug++) {
        if (task->is_disturbed && plug->from && plug->to && plug->from != plug->to)
            add_step(
                planner, task, "move", *plug,
                label("move the plug in %s to %s, after the jobs above",
                      actual_port_label(&planner->cabling->comparison.pairing, plug->from).text,
                      actual_port_label(&planner->cabling->comparison.pairing, plug->to).text));
        set_holder(planner, plug->from, NULL);
    }
    task->progress = TASK_DONE;
}

static Task *next_in_the_way(const Planner *planner, const Task *task)
{
    for (size_t i = 0; i < COUNT_OF(task->plugs); i++) {
        Task *holder = holder_of(planner, task->plugs[i].to);
        if (holder && holder->progress == TASK_WAITING)
            return holder;
    }
    return NULL;
}

/* A chain may be as long as the plan, so this keeps its own stack. */
static void carry_out(Planner *planner, uint32_t first)
{
    AUTO_FREE Indices stack = {0};
    ARRAY_PUSH(stack, first);
    while (stack.count) {
        Task *task = &planner->tasks[ARRAY_LAST(stack)];
        task->progress = TASK_BEGUN;
        const Task *next = next_in_the_way(planner, task);
        if (next) {
            ARRAY_PUSH(stack, (uint32_t)(next - planner->tasks));
        } else {
            finish(planner, task);
            stack.count--;
        }
    }
}

Jobs jobs_make(const Cabling *cabling, const bool *is_waived)
{
    const Fabric *fabric = cabling->comparison.actual;
    Planner planner = {.cabling = cabling,
                       fabric,
                       NEW(Task, cabling->faults.count),
                       indices_all_none(fabric->ports.count)};
    uint32_t count = 0;
    ARRAY_EACH (const CablingFault, fault, cabling->faults)
        if (fault_action(cabling, fault) && !is_waived[fault - cabling->faults.items])
            planner.tasks[count++] = task_for(cabling, fault);
    qsort(planner.tasks, count, sizeof(Task), compare_tasks);
    for (const Task *task = planner.tasks; task < planner.tasks + count; task++) {
        set_holder(&planner, task->plugs[0].from, task);
        set_holder(&planner, task->plugs[1].from, task);
    }
    for (Turn turn = TURN_FIRST; turn <= TURN_LAST; turn++)
        for (uint32_t index = 0; index < count; index++)
            if (planner.tasks[index].progress == TASK_WAITING && planner.tasks[index].turn == turn)
                carry_out(&planner, index);
    free(planner.tasks);
    free(planner.holder);
    return planner.jobs;
}

void jobs_free(Jobs *jobs)
{
    ARRAY_EACH (Job, job, *jobs)
        free(job->text);
    ARRAY_FREE(*jobs);
}
