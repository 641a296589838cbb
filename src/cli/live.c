#include "src/cli/inputs.h"

#include <unistd.h>

#include "src/cli/signals.h"
#include "topo/parts/registry.h"

#define PROGRESS_EVERY_US 100000

PortChoice live_port_choice(const Options *options, const Inputs *inputs)
{
    const DiagsConfig *config = &inputs->config;
    return (PortChoice){.device = options->device   ? options->device
                                  : *config->device ? config->device
                                                    : NULL,
                        .port = options->has_port ? options->port : config->port,
                        .replay = inputs->replay,
                        .capture = inputs->capture};
}

EngineOptions live_engine_options(const Options *options, const Inputs *inputs)
{
    EngineOptions engine = options->engine;
    if (!options->has_m_key)
        engine.m_key = inputs->config.m_key;
    if (!options->has_timeout && inputs->config.timeout_ms)
        engine.timeout_ms = inputs->config.timeout_ms;
    engine.stop = signals_stop_flag();
    return engine;
}

ScanRequest live_full_request(const Options *options, const Inputs *inputs)
{
    return (ScanRequest){
        .parts = (parts_of_use(READ_USUALLY) & ~options->left_out) | options->with,
        .no_vendor_attributes = inputs->config.no_vendor_attributes,
        .names = &inputs->names,
        .sample_ms = (uint32_t)MIN(options->sample, UINT32_MAX),
    };
}

static uint64_t show_progress(void *context, uint64_t now_us)
{
    fprintf(stderr, "\r%-50s", progress_label(context).text);
    return now_us + PROGRESS_EVERY_US;
}

const Fabric *live_scan(const Options *options, const Inputs *inputs, ScanRequest request,
                        Error *error)
{
    const PortChoice choice = live_port_choice(options, inputs);
    const EngineOptions engine = live_engine_options(options, inputs);
    Session session;
    if (!session_open(&session, &choice, &engine, error))
        return NULL;
    Progress progress = {0};
    const bool shows_progress = isatty(STDERR_FILENO);
    request.progress = &progress;
    if (shows_progress)
        engine_set_tick(session.engine, show_progress, &progress);
    const Fabric *fabric = scan_fabric(session.engine, &request, error);
    if (shows_progress)
        fprintf(stderr, "\r%50s\r", "");
    session_close(&session);
    return fabric;
}
