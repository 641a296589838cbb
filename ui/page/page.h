/* A page is one table, with a banner above it and a footer below. Its kind says what is in them;
 * the page keeps the user's place, filter and order from one scan to the next. */
#pragma once

#include "analysis/list/list.h"
#include "analysis/table/query.h"
#include "ui/screen/prompt.h"
#include "ui/state/ui_state.h"

typedef struct Page Page;
typedef struct PageKind PageKind;

/* What a page wants done when Enter is pressed. */
typedef struct {
    enum { STEP_NONE, STEP_OPEN_NODE, STEP_OPEN_PAGE, STEP_OPEN_FILE, STEP_UNFOLD, STEP_SAY } kind;
    const Port *port;     /* the node's, or the page's `other` */
    const PageKind *page; /* it gets the same subject */
    const char *text;     /* a file of the recording, or the message */
} Step;

/* All but one of `list` and `collect` may be left out. */
struct PageKind {
    /* It gives the rows, unless they are collected; and the columns, which are only there to filter
     * by if the page has its own. */
    const List *list;
    void (*collect)(Page *page);                  /* with page_add */
    void (*fill)(const Page *page, Table *table); /* gives the list's table its items */
    /* The last takes what room is left. One that is empty is not shown. */
    const Column *columns;
    size_t column_count;
    const char *spare[6]; /* keys of the columns that a narrow screen loses, the first first */

    Style (*style)(const Row *row);   /* by default, that of its port's worst finding */
    Label (*heading)(const Row *row); /* if not empty, it is drawn in place of the row's cells */
    /* With these two, a row is a paragraph in place of its cells, under the title of its group. */
    Label (*paragraph)(const Row *row);
    Label (*group)(const Row *row);
    /* These take what they use off the box. */
    void (*banner)(const Page *page, Box *box);
    void (*footer)(const Row *row, Box *box);
    void (*figures)(const UiState *ui,
                    Box box);      /* below the footer, if the paragraphs leave room */
    Step (*enter)(const Row *row); /* by default, it opens the node of its port */
    void (*sideways)(Page *page, int direction); /* -1, 1, or 0 to toggle */

    const char *when_empty;
    const char *hints[2][2]; /* for the key bar: a key, and what it does here */
    bool has_preview, has_no_titles, has_fixed_order;
    bool has_sentences;  /* they lose their middle, since the fault comes last */
    bool shows_internal; /* SHARP's nodes and links are not left out */
    bool is_overlay;     /* it needs no fabric, and closes when the user goes elsewhere */
};

/* A collected row. */
typedef struct {
    uint64_t key;   /* the same thing has the same key in the next scan */
    PortId port;    /* what it is about, or NONE; port 0 for a whole switch */
    uint32_t value; /* the page's own */
} Item;

typedef struct {
    int width; /* of the widest cell seen; 0 if all were empty */
    bool is_numeric, is_on_screen;
} Measure;

struct Page {
    const PageKind *kind;
    const UiState *ui;
    Bookmark subject, other;
    Map marks; /* the kind's own */

    char filter[INPUT_BYTES];
    size_t sort_column; /* counted from 1; 0 for the page's own order */
    bool descending, shows_internal, is_search_result;
    size_t cursor, top, visible;
    uint64_t selected_key;

    /* Made by page_update. */
    bool has_table, has_rows;
    ARRAY(Item) items;
    ARRAY(Column) columns;
    Table whole;
    Selection rows;
    Error complaint;         /* about the filter; mostly empty */
    ARRAY(Measure) measures; /* by column; the widget fills them */
};

Page *page_make(const PageKind *kind, const UiState *ui);
void page_free(Page *page);
/* After a change of its filter or order; and of what it is about. */
void page_expire_rows(Page *page);
void page_expire(Page *page);
void page_update(Page *page);

void page_add(Page *page, uint64_t key, PortId port, uint32_t value);
void page_add_port(Page *page, const Port *port);
void page_move_to(Page *page, size_t cursor);

static inline size_t page_row_count(const Page *page)
{
    return page->rows.table.row_count;
}

/* False if there is no such row. */
bool page_row(const Page *page, size_t index, Row *row);
const Port *page_selected_port(const Page *page); /* may be NULL */
/* The parts that its list needs and the fabric lacks. */
Parts page_missing_parts(const PageKind *kind, const UiState *ui);

static inline const Page *page_of(const Row *row)
{
    return row->table->viewer;
}

static inline const AnalysedFabric *analysed_of(const Row *row)
{
    return page_of(row)->ui->analysed;
}

/* Of a collected row. */
static inline uint32_t value_of(const Row *row)
{
    return ((const Item *)row->item)->value;
}

/* The rule of the worst finding at the row's port. A list's page gets this column too. */
Getter get_badge;
#define FINDING_COLUMN                                                                             \
    {                                                                                              \
        "finding", "FINDING", .get = get_badge                                                     \
    }

/* The one list widget. It draws only the rows that are on the screen. */
void draw_page(Page *page, Box box);
/* Its rows, for a page of paragraphs; and their height, which is counted no further than `most`. */
void draw_paragraphs(Page *page, Box box);
int paragraphs_height(const Page *page, int width, int most);

/* How wide each column of a page is drawn. */
#define COLUMN_GAP 2

/* Brings page->measures up to date, with the rows on the screen among them. */
void page_measure(Page *page);
/* By column: its width, which is 0 if it is left out. The caller frees them. */
int *page_lay_out(const Page *page, int room);
