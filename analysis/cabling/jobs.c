#include "analysis/cabling/jobs.h"

#include "topo/model/labels.h"

typedef enum { TASK_WAITING, TASK_BEGUN, TASK_DONE } Progress;

typedef struct {
    const CablingFault *fault;
    PlugMove plugs[2]; /* `from` follows the plug through swaps */
    Progress progress;
    bool is_disturbed; /* a swap has moved one of its plugs */
} Task;

typedef struct {
    Jobs jobs;
    const Fabric *fabric;
    Task *tasks;
    uint32_t *holder; /* by PortId: the task that has yet to take the plug out, or NONE */
} Planner;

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
    ARRAY_PUSH(planner->jobs,
               (Job){action, spot_of_port(planner->fabric, plug.from),
                     spot_of_port(planner->fabric, plug.to), mem_copy_text(text.text),
                     .planned = {task->fault->planned[0]}});
    return &ARRAY_LAST(planner->jobs);
}

/* Brings the plug home, and leaves the one that was there in the socket that it came from. */
static void swap_in(Planner *planner, Task *task, PlugMove *plug, Task *holder)
{
    const Fabric *fabric = planner->fabric;
    const Label text = label(
        "swap %s and %s%s", port_label(fabric, plug->from).text, port_label(fabric, plug->to).text,
        task->is_disturbed || holder->is_disturbed ? ", after the jobs above" : "");
    add_step(planner, task, "swap", *plug, text)->planned[1] = holder->fault->planned[0];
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
    if (!task->is_disturbed)
        ARRAY_PUSH(planner->jobs,
                   (Job){fault->action, fault->at, fault->to, mem_copy_text(fault->job),
                         .planned = {fault->planned[0], fault->planned[1]}});
    for (const PlugMove *plug = task->plugs; plug < task->plugs + 2; plug++) {
        if (task->is_disturbed && plug->from && plug->to && plug->from != plug->to)
            add_step(planner, task, "move", *plug,
                     label("move the plug in %s to %s, after the jobs above",
                           port_label(planner->fabric, plug->from).text,
                           port_label(planner->fabric, plug->to).text));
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
    Indices stack = {0};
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
    ARRAY_FREE(stack);
}

Jobs jobs_make(const Cabling *cabling, const bool *is_waived)
{
    Planner planner = {.fabric = cabling->fabric,
                       .tasks = NEW(Task, cabling->faults.count),
                       .holder = indices_all_none(cabling->fabric->ports.count)};
    uint32_t count = 0;
    ARRAY_EACH (const CablingFault, fault, cabling->faults) {
        if (!fault->action || is_waived[fault - cabling->faults.items])
            continue;
        Task *task = &planner.tasks[count++];
        *task = (Task){fault, .plugs = {fault->plugs[0], fault->plugs[1]}};
        set_holder(&planner, task->plugs[0].from, task);
        set_holder(&planner, task->plugs[1].from, task);
    }
    for (uint32_t index = 0; index < count; index++)
        if (planner.tasks[index].progress == TASK_WAITING &&
            !planner.tasks[index].fault->comes_last)
            carry_out(&planner, index);
    for (uint32_t index = 0; index < count; index++)
        if (planner.tasks[index].progress == TASK_WAITING)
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
