/* What to show, decided once: builders add sections to a view, and its format draws them. */
#ifndef HWT_TEXT_VIEW_H
#define HWT_TEXT_VIEW_H

#include "text/notes.h"
#include "text/table.h"

typedef enum hwt_line_role {
    HWT_LINE_HEADING, /* the name of what is shown; a comparison has two */
    HWT_LINE_INTRO,   /* more about the heading before it */
    HWT_LINE_NOTE     /* below the table */
} hwt_line_role;

typedef struct hwt_line {
    hwt_line_role role;
    hwt_style style;   /* of the label */
    const char *label; /* our own words, never a user's */
    const char *text;
    const char *facts; /* of a heading: "mean of 5 runs" */
    bool is_nested;    /* it belongs to the line or the row before it */
} hwt_line;

/* Any part may be empty. The lines belong to the table's arena. */
typedef struct hwt_section {
    const char *kind; /* what its rows or lines are, for formats that treat some specially */
    size_t id;        /* the index of its measurement, or of its first comparison */
    hwt_line *lines;
    size_t line_count;
    hwt_table table;
    const struct profile_sides *sides;  /* of a table of functions; otherwise NULL */
    const struct metric_table *metrics; /* of a table of several events; otherwise NULL */
    bool is_continued;                  /* the terminal leaves no blank line after it */
} hwt_section;

/* Sections are drawn as they are added, so only one is in memory at a time. */
typedef struct hwt_view {
    void (*draw)(struct hwt_view *view, const hwt_section *section);
    void *context;     /* the drawer's */
    hwt_terminal term; /* every drawer writes to its stream */
    bool is_complete;  /* the format can fold and filter, so nothing is left out for length */
    bool has_failed;   /* memory ran out */
    hwt_notes notes;   /* builders add to them, and hwt_view_notes shows them */
} hwt_view;

hwt_view hwt_terminal_view(hwt_terminal term);

/* Texts are copied, and a NULL text is an empty one. */
void hwt_section_line(hwt_section *section, hwt_line line);
void hwt_section_heading(hwt_section *section, const char *label, const char *name,
                         const char *facts);
void hwt_section_note(hwt_section *section, hwt_style style, const char *label, const char *format,
                      ...) HWT_PRINTF(4, 5);

/* Draws the section, unless it has neither lines nor rows, and frees it. */
void hwt_view_add(hwt_view *view, hwt_section *section);

/* Adds the notes that have been gathered, and empties them. */
void hwt_view_notes(hwt_view *view);

#endif
