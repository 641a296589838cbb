/* Asks for attributes that a device may be slow over, or may mishandle:
 *
 *  - a node has one such query at a time, and none of a class after it was silent on that;
 *  - each kind of query goes to one node of a model, and to the others once that has replied;
 *  - a model is asked no more in a class after three of its nodes were silent on it;
 *  - a node that supports a VS_Key gets one try in the vendor's class, and its silence ends that
 *    class for its model, in later surveys too.
 *
 * A model is a vendor and a device ID. What a node says that it does not support stays unknown. */
#pragma once

#include "mad/discover/explorer.h"
#include "mad/read/registers.h"

#define VS_KEY_REASON "a VS_Key is probably set, and fabscan sends none"

typedef struct Survey Survey;
typedef struct DeviceModel DeviceModel;

/* An agent that is asked. */
typedef struct {
    Agent *agent;
    void *notes; /* the reader's: zeroed memory of Survey.notes_size */
    /* Whether a query of that class was left unanswered or unsent, for the reason in `cause`. */
    bool missed[MAD_CLASS_COUNT];
    unsigned index; /* of the query in hand, mostly a port number */

    Survey *survey;
    DeviceModel *model;
    uint8_t cause[MAD_CLASS_COUNT];
    bool knows_kind; /* it has answered the kind of query in hand */
    bool has_answered, missed_no_answer, missed_not_asked, missed_needs_key;
} SurveyTarget;

/* One kind of query. */
typedef struct {
    MadClass mad_class;
    uint16_t attribute;
    /* Whether to ask about the target's index. */
    bool (*applies)(const SurveyTarget *target);
    /* False if the answer makes no sense. */
    bool (*take)(SurveyTarget *target, const uint8_t *data);
    uint32_t modifier; /* an SMP adds the index to it; a PMA query has that in PortSelect */
    /* With 0, the only index is 0. Otherwise they run from 1 to so many times the port count. */
    unsigned indices_per_port;
    bool is_sparse;      /* many indices name nothing, so that a refusal of one is no hole */
    uint32_t timeout_ms; /* 0 for the usual */
    /* For a register: builds the request, and returns false if there is none. May be NULL. */
    bool (*build)(const SurveyTarget *target, MadRequest *request);
    RegisterView view;
    /* Whether a later query can tell the same, so that missing this is no hole. May be NULL. */
    bool (*has_other_way)(const SurveyTarget *target);
    /* Runs before this kind is sent, and returns false if the engine stopped. May be NULL. */
    bool (*prepare)(const Survey *survey);
} SurveyQuery;

struct Survey {
    Explorer *explorer;
    const HoleKind *hole;
    size_t notes_size;
    /* The nodes announce all that is asked. Otherwise the silence of a whole model is no hole,
     * since some agents ignore what they do not know. */
    bool is_announced;

    ARRAY(SurveyTarget) targets;
    ARRAY(DeviceModel) models;
    const SurveyQuery *query_kind;
};

void survey_add(Survey *survey, Agent *agent);
/* Sends each kind of query in turn, and notes the holes. False if the engine stopped. */
bool survey_run(Survey *survey, const SurveyQuery *queries, size_t count);
void survey_free(Survey *survey);
