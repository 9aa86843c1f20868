/* Results as one page. It carries their view, for the tables, and the results, for the charts. */
#include "formats/view_json.h"
#include "results/write.h"

#include <stdlib.h>

/* From formats/page, by the build. */
extern const unsigned char page_style[], page_script[];

/* Outside strings JSON has no "<", and inside them an escape means the same. */
static void put_inert_json(FILE *out, const char *json)
{
    for (; *json; json++)
        if (*json == '<')
            fputs("\\u003c", out);
        else
            putc(*json, out);
}

void write_html(const export_job *job)
{
    char *json = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&json, &size);
    if (memory) {
        fputs("{\"view\": ", memory);
        write_view_as_json(&(export_job){memory, job->results, job->shown, job->scratch});
        fputs(", \"results\":\n", memory);
        hwt_results_write(job->results, memory, NULL);
        fputs("}\n", memory);
    }
    job->scratch->failed |= !memory || ferror(memory);
    job->scratch->failed |= memory && fclose(memory) != 0;
    fprintf(job->out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<title>hwtally</title>\n<style>\n%s</style>\n"
            "<body>\n<noscript>This page draws itself with JavaScript.</noscript>\n"
            "<script type=\"application/json\" id=\"data\">\n",
            (const char *)page_style);
    put_inert_json(job->out, json && !job->scratch->failed ? json : "");
    fprintf(job->out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n",
            (const char *)page_script);
    free(json);
}
