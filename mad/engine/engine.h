/* Keeps a window of Gets in flight, spread over many nodes. It owns retries and deadlines.
 * SMPs travel without flow control and compete with the SM's, so the window is small, and it
 * shrinks when some are lost. */
#pragma once

#include "mad/engine/query.h"
#include "mad/engine/transport.h"

#include <stdatomic.h>

#define WINDOW_MAX 256

typedef struct {
    uint32_t timeout_ms; /* of one try; the last of several waits four times as long */
    uint32_t retries;
    uint32_t window;
    uint64_t m_key;
    uint32_t service_level;  /* of queries to performance and vendor agents */
    uint64_t send_limit;     /* if not 0, queries are skipped once so many tries were sent */
    const atomic_bool *stop; /* may be NULL */
} EngineOptions;

EngineOptions engine_defaults(void);

typedef struct Engine Engine;

/* Borrows the transport. */
Engine *engine_create(Transport *transport, const EngineOptions *options);
void engine_destroy(Engine *engine);
void engine_submit(Engine *engine, const Query *query);

/* These two return false if the engine was stopped or the port failed; all queries are then
 * dropped. */
bool engine_run(Engine *engine);
bool engine_idle(Engine *engine, uint64_t until_us);
bool engine_has_failed(const Engine *engine);

/* Called while the engine runs or idles. It returns when it wants to be called next. */
typedef uint64_t EngineTick(void *context, uint64_t now_us);
void engine_set_tick(Engine *engine, EngineTick *tick, void *context);

/* Forgets which nodes were silent or slow, before a new scan. */
void engine_start_afresh(Engine *engine);
/* The transport's clock, in microseconds. */
uint64_t engine_now(const Engine *engine);
uint64_t engine_sent(const Engine *engine);
Transport *engine_transport(const Engine *engine);
