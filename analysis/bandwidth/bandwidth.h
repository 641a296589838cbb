/* What the fabric allows three patterns of traffic. docs/questions.md describes the model. */
#pragma once

#include "analysis/bandwidth/flows.h"

typedef enum { PATTERN_RING, PATTERN_ALL_TO_ALL, PATTERN_BISECTION, PATTERN_COUNT } TrafficPattern;

typedef struct {
    bool is_known;
    double gbps;
    PortId bottleneck; /* its sending end, or NONE */
    double flows;      /* on that; for random pairs, the mean */
    uint64_t lost;     /* flows that do not arrive */
} Prediction;

typedef struct {
    TrafficPattern pattern;
    Prediction under[ROUTING_COUNT];
} PatternResult;

typedef struct {
    PatternResult patterns[PATTERN_COUNT];
    size_t hosts, ports, rails;
    size_t inactive;   /* ports that carry no data, and take no part */
    double usual_gbps; /* the commonest rate of the ports; 0 if unknown */
    bool has_tables;
} Bandwidth;

/* `selected`, by NodeId, may be NULL for all hosts. */
Bandwidth bandwidth_predict(const Fabric *fabric, const bool *selected);
/* One of its results alone, among those of the ports that the graph leaves a leaf. */
Prediction bandwidth_of_all_to_all(SwitchGraph *graph, const Indices *ports);

const char *pattern_name(unsigned pattern);
/* The tables' if that is known, or else adaptive routing's. */
const Prediction *pattern_prediction(const PatternResult *result);
