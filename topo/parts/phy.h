/* The physical layer at a port: its error correction, its bit errors, and the module in it. */
#pragma once

#include "topo/model/fabric.h"
#include "topo/model/part.h"

#define MODULE_LANES_MAX 8
#define NO_LIGHT (-40000) /* in thousandths of a dBm: the least that a module reports */
/* The most errors for each bit that a link may leave after correction, unless the user says. */
#define BER_LIMIT_DEFAULT 1e-12

/* Snapshots store the numbers of the enums here: add at the end only. */
typedef enum {
    FEC_UNKNOWN,
    FEC_NONE,
    FEC_FIRE_CODE,
    FEC_RS_528,
    FEC_RS_271,
    FEC_RS_544,
    FEC_RS_272,
    FEC_RS_544_PLR, /* with retransmission of what it cannot correct */
    FEC_RS_271_PLR,
    FEC_RS_272_PLR,
    FEC_COUNT,
} Fec;

/* Before correction; after it; and after retransmission too. */
typedef enum { BER_RAW, BER_EFFECTIVE, BER_SYMBOL, BER_COUNT } BerKind;

/* coefficient * 10^-magnitude, as devices give it. Both are 0 if it is unknown. */
typedef struct {
    uint8_t coefficient, magnitude;
} Ber;

typedef enum {
    MEDIUM_UNKNOWN,
    MEDIUM_EMPTY, /* nothing is plugged in */
    MEDIUM_COPPER,
    MEDIUM_ACTIVE_CABLE,
    MEDIUM_TRANSCEIVER, /* its fibre comes off */
    MEDIUM_BACKPLANE,
    MEDIUM_COUNT,
} Medium;

/* In degrees Celsius, volts, and dBm. */
typedef enum { GAUGE_TEMPERATURE, GAUGE_SUPPLY, GAUGE_RX_POWER, GAUGE_TX_POWER, GAUGE_COUNT } Gauge;

/* In thousandths of the gauge's unit. */
typedef struct {
    uint8_t count; /* 0 if unknown; 1, or for optical power the port's lanes */
    int32_t value[MODULE_LANES_MAX];
    int32_t low, high; /* the module's own alarm limits; unknown unless low < high */
} Measurement;

typedef struct {
    uint8_t medium;                        /* a Medium */
    char vendor[40], part[40], serial[40]; /* printable; empty if unknown */
    uint32_t length_cm;                    /* 0 if unknown */
    Measurement gauges[GAUGE_COUNT];

    /* Only a scan needs these, and they are not stored. */
    uint8_t lanes;  /* the most that its form can have */
    bool is_mapped; /* the device said which of them are this port's */
} Module;

typedef struct {
    bool known;
    bool saturated; /* they have 32 bits, and one of them has stopped */
    uint64_t corrected, uncorrectable;
    bool is_from_pma; /* and not from a register, which is cleared separately */
    bool is_sampled;  /* they were read twice, and not cleared in between */
    uint64_t growth;  /* of the uncorrectable ones, in that time */
} FecBlocks;

/* A zeroed one knows nothing. */
typedef struct {
    /* Each a Fec. The standard attribute cannot name the vendor's own modes, so the two may differ
     * on a sound link. */
    uint8_t fec, vendor_fec;
    FecBlocks blocks;
    Ber ber[BER_COUNT]; /* of what the port receives, since its counters were last cleared */
    Module module;
} Phy;

/* Whether signals can pass the port: it is not one that joins two functions of a chip. */
bool port_is_physical(const Fabric *fabric, const Port *port);
/* Whether it is, and has a link. */
bool port_has_phy_link(const Fabric *fabric, const Port *port);

/* Never NULL, even for a NULL port. */
const Phy *port_phy(const Fabric *fabric, const Port *port);
/* Whether anything is known of the port's link or of a module in it. */
bool phy_is_known(const Phy *phy);

/* From the code of PortInfoExtended, which ibdiagnet2 extends by the vendor's modes. */
Fec fec_from_code(unsigned code);
bool fec_is_reed_solomon(Fec fec);
/* The best that is known. */
Fec phy_fec(const Phy *phy);
/* Whether two readings from the same attribute name different codes, and if so which. */
bool fec_differs(const Phy *a, const Phy *b, Fec *of_a, Fec *of_b);
/* Whether the link sends again what it cannot correct. */
bool phy_retransmits(const Phy *phy);
/* How many more blocks are uncorrectable. False if the second reading does not follow from the
 * first, as after a clearing. */
bool fec_blocks_growth(const FecBlocks *before, const FecBlocks *now, uint64_t *growth);
/* The same since an older fabric; 0 unless it is known, of the same cable between the same ports.
 */
uint64_t port_lost_blocks_since(const Fabric *fabric, const Port *port, const Fabric *older);
/* These give NULL for what is unknown. */
const char *fec_name(Fec fec);
const char *medium_name(Medium medium);

const char *ber_name(BerKind kind);
bool ber_is_known(Ber ber);
double ber_value(Ber ber);
/* "3e-9", "0" or "unknown". */
Label ber_label(Ber ber);
/* The ratio that tells what the link loses for good, which may be unknown. */
BerKind phy_residual_ber(const Phy *phy);

/* "Mellanox MFS1S00-H010E, serial MT2034FT01234", or empty. */
Label module_label(const Module *module);
/* Whether two ports of a node hold one module, and not the two ends of one cable. */
bool ports_share_module(const Fabric *fabric, const Port *a, const Port *b);
/* The lowest of its lanes. False if it is unknown. */
bool gauge_lowest(const Module *module, Gauge gauge, double *value);
/* Whether the module gives both a reading and limits for it. */
bool gauge_has_limits(const Module *module, Gauge gauge);
/* "temperature 41.5 C (limits -10 to 80)", for a gauge that is known. */
Label gauge_label(const Module *module, Gauge gauge);

typedef struct {
    bool is_raised; /* the reading is known to be outside the module's limits */
    unsigned lane;  /* the furthest outside */
} GaugeAlarm;

GaugeAlarm gauge_alarm(const Fabric *fabric, const Port *port, Gauge gauge);
/* "temperature 81.5 C, above its limit of 80 C", for each raised alarm. */
Label module_alarms(const Fabric *fabric, const Port *port);

/* The physical layer as a part of a fabric: how it is stored, compared and described. */
extern const PartKind part_phy;

Phy *phy_edit(Fabric *fabric, const Port *port);
