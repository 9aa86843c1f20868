#include "support/outputs.h"

#include "formats/exports.h"
#include "profile/edit.h"
#include "support/fuzz.h"

#include <jansson.h>

static char *exported(export_writer *write, const hwt_results *results)
{
    char *text;
    size_t size;
    hwt_arena scratch = {0};
    FILE *out = open_memstream(&text, &size);
    CHECK(out);
    write(&(export_job){out, results, &(profile_options){0}, &scratch});
    CHECK(fclose(out) == 0 && !scratch.failed);
    hwt_arena_free(&scratch);
    return text;
}

char *results_as_json(const hwt_results *results)
{
    return exported(write_json, results);
}

static void check_json(char *text)
{
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);
    CHECK(root);
    json_decref(root);
    free(text);
}

/* Every row has the header's fields, and none is a formula to a spreadsheet. */
static void check_csv(char *text)
{
    CHECK(is_printable(text, "\n"));
    size_t width = 0, fields = 1;
    bool is_quoted = false;
    for (const char *at = text; *(at += strcspn(at, "\",\n")); at++) {
        is_quoted ^= *at == '"';
        if (is_quoted || *at == '"')
            continue;
        CHECK(at[1 + (at[1] == '"')] != '=');
        fields += *at == ',';
        if (*at != '\n')
            continue;
        width = width ? width : fields;
        CHECK(fields == width);
        fields = 1;
    }
    CHECK(!is_quoted && width > 0);
    free(text);
}

/* Rows that follow each other have as many cells. */
static void check_markdown(char *text)
{
    CHECK(is_printable(text, "\n") && !strstr(text, "</script>"));
    size_t width = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        size_t bars = 0;
        for (const char *at = line; *line == '|' && *(at += strcspn(at, "\\|")); at++) {
            bars += *at == '|';
            at += *at == '\\' && at[1];
        }
        CHECK(!width || !bars || bars == width);
        width = bars;
    }
    free(text);
}

static size_t count_script_ends(char *page)
{
    size_t count = 0;
    for (const char *at = page; (at = strstr(at, "</script")); at++)
        count++;
    free(page);
    return count;
}

static void check_folded(char *text, const hwt_profile *profile)
{
    CHECK(is_printable(text, "\n"));
    char *rest = text;
    for (size_t i = 0; i < profile->stack_count; i++) {
        const char *line = strsep(&rest, "\n"), *number = strrchr(line, ' ');
        size_t depth = 0;
        for (; (line = strchr(line, ';')); line++)
            depth++;
        CHECK(rest && number && depth == profile->stacks[i].depth);
        CHECK(next_number(&number) == profile->stacks[i].weights[0].value);
    }
    CHECK(!*rest);
    free(text);
}

void check_exports(const hwt_results *results)
{
    static size_t script_ends;
    if (!script_ends)
        script_ends = count_script_ends(
            exported(write_html, &(hwt_results){.machine = {.cpu = "", .os = ""}}));
    CHECK(count_script_ends(exported(write_html, results)) == script_ends);
    check_csv(exported(write_csv, results));
    check_markdown(exported(write_markdown, results));
    check_json(exported(write_hyperfine, results));
    check_json(exported(write_bencher, results));
    check_json(exported(write_github_benchmark, results));
    hwt_measurements profiled = {only_profile(results).items, 1};
    if (profiled.items) {
        hwt_arena arena = {0};
        check_folded(exported(write_folded, results), profile_without_offsets(profiled, &arena));
        hwt_arena_free(&arena);
        free(exported(write_pprof, results));
    }
}
