/* The registered benchmarks, and the cases that they make. */
#include "bench/bench.h"

#include "base/map.h"
#include "base/sized.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_BENCHMARK_NAME = 1024, CASE_NAME_SIZE = LONGEST_BENCHMARK_NAME + 32 };

static struct {
    hwtally_benchmark *items;
    size_t count;
    hwtally_error first_error;
    hwt_arena arena;
} registry;

void hwtally_bench_register(const hwtally_benchmark *benchmark)
{
    hwtally_benchmark own;
    hwtally_error *err = &registry.first_error;
    if (err->code || hwt_sized_import(&own, sizeof own, benchmark, "hwtally_benchmark", err))
        return;
    hwtally_benchmark *items =
        hwt_arena_grow(&registry.arena, registry.items, registry.count, sizeof own);
    if (!own.name || !*own.name || !own.function) {
        hwt_fail(err, HWTALLY_ERR_ARGUMENT, "set both", "a benchmark has no name or no function");
    } else if (strlen(own.name) > LONGEST_BENCHMARK_NAME) {
        hwt_fail(err, HWTALLY_ERR_LIMIT, "shorten it",
                 "the benchmark name '%.32s...' is longer than %d bytes", own.name,
                 LONGEST_BENCHMARK_NAME);
    } else if (!items) {
        hwt_fail_no_memory(err);
    } else {
        registry.items = items;
        items[registry.count++] = own;
    }
}

void hwtally_bench_clear(void)
{
    hwt_arena_free(&registry.arena);
    memset(&registry, 0, sizeof registry);
}

/* Returns the case of that name, or NULL. Sets *key to its key in by_name, or to a free key. */
static hwtally_bench *find_case(const hwt_bench_session *s, const hwt_map *by_name,
                                const char *name, uint64_t *key)
{
    for (*key = hwt_hash_text(0, name);; ++*key) {
        size_t index = hwt_map_get(by_name, *key);
        if (index == HWT_ABSENT)
            return NULL;
        if (strcmp(s->cases[index].name, name) == 0)
            return &s->cases[index];
    }
}

static int add_case(hwt_bench_session *s, hwt_map *by_name, const hwtally_benchmark *definition,
                    int64_t parameter, hwtally_error *err)
{
    char name[CASE_NAME_SIZE];
    uint64_t key;
    hwt_copy(name, sizeof name, definition->name);
    if (definition->parameters)
        hwt_append(name, sizeof name, "/%" PRId64, parameter);
    if (find_case(s, by_name, name, &key))
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "give each a name of its own",
                        "two benchmarks are named '%.300s'", name);
    hwt_arena *arena = &s->results.arena;
    /* An id is small enough for any reader of JSON. */
    hwtally_bench added = {.definition = definition,
                           .name = hwt_arena_copy(arena, name),
                           .id = hwt_hash_text(0, name) % (UINT64_C(1) << 52) + 1,
                           .parameter = parameter};
    hwtally_bench *cases = hwt_arena_grow(arena, s->cases, s->case_count, sizeof added);
    if (arena->failed || !hwt_map_put(by_name, key, s->case_count))
        return hwt_fail_no_memory(err);
    s->cases = cases;
    cases[s->case_count++] = added;
    return HWTALLY_OK;
}

static int add_cases(hwt_bench_session *s, hwt_map *by_name, const hwtally_benchmark *definition,
                     hwtally_error *err)
{
    const char *at = definition->parameters ? definition->parameters : "0";
    int code;
    do {
        uint64_t size = 0;
        at += strspn(at, " ");
        bool is_negative = *at == '-';
        at = hwt_parse_u64(at + is_negative, 0, &size);
        if (at)
            at += strspn(at, " ");
        if (!at || size > INT64_MAX || (*at && *at != ','))
            return hwt_fail(err, HWTALLY_ERR_SYNTAX, "write whole numbers, as in \"10,1000\"",
                            "%.200s has the parameters '%.200s'", definition->name,
                            definition->parameters);
        code = add_case(s, by_name, definition, is_negative ? -(int64_t)size : (int64_t)size, err);
    } while (!code && *at++);
    return code;
}

/* A benchmark with no parameters has the parameter 0, which its name leaves out. */
static hwtally_bench *find_baseline(const hwt_bench_session *s, const hwt_map *by_name,
                                    const hwtally_bench *variant)
{
    const char *wanted = variant->definition->baseline;
    char name[CASE_NAME_SIZE];
    uint64_t key;
    hwt_format(name, sizeof name, "%s/%" PRId64, wanted, variant->parameter);
    const char *const names[] = {name, wanted};
    for (size_t i = 0; i < HWT_LENGTH(names); i++) {
        hwtally_bench *found = find_case(s, by_name, names[i], &key);
        if (found && found->parameter == variant->parameter &&
            strcmp(found->definition->name, wanted) == 0)
            return found;
    }
    return NULL;
}

static int link_baseline(hwt_bench_session *s, const hwt_map *by_name, hwtally_bench *variant,
                         hwtally_error *err)
{
    const char *wanted = variant->definition->baseline;
    if (!wanted)
        return HWTALLY_OK;
    variant->baseline = find_baseline(s, by_name, variant);
    const hwtally_benchmark *found = variant->baseline ? variant->baseline->definition : NULL;
    for (size_t i = 0; !found && i < registry.count; i++)
        if (strcmp(registry.items[i].name, wanted) == 0)
            found = &registry.items[i];
    if (found && !found->baseline)
        return HWTALLY_OK;
    return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "name a benchmark that has no baseline of its own",
                    "the baseline of %.200s, '%.200s', is %s", variant->name, wanted,
                    found ? "itself a variant" : "not registered");
}

/* Fails for a variant that shares no parameter with its baseline. Its cases are adjacent. */
static int check_comparable(const hwt_bench_session *s, hwtally_error *err)
{
    bool has_pair = false;
    for (size_t i = 0; i < s->case_count; i++) {
        const hwtally_benchmark *definition = s->cases[i].definition;
        has_pair |= s->cases[i].baseline != NULL;
        if (i + 1 < s->case_count && s->cases[i + 1].definition == definition)
            continue;
        if (definition->baseline && !has_pair)
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "give both the same parameters",
                            "%.200s shares no parameter with its baseline, '%.200s'",
                            definition->name, definition->baseline);
        has_pair = false;
    }
    return HWTALLY_OK;
}

/* A filter that is a whole name selects only that case, or "sum/10" would select "sum/1000". */
static bool passes_filter(const char *name, const char *filter, bool is_whole_name)
{
    if (!filter)
        return true;
    if (is_whole_name)
        return strcmp(name, filter) == 0;
    return strpbrk(filter, "*?[") ? fnmatch(filter, name, 0) == 0 : strstr(name, filter) != NULL;
}

/* The benchmark runs alone, even if it is a variant. */
static void keep_only(hwt_bench_session *s, uint64_t id)
{
    for (size_t i = 0; i < s->case_count; i++) {
        s->cases[i].is_selected &= s->cases[i].id == id;
        s->cases[i].baseline = NULL;
    }
}

int hwt_bench_list_cases(hwt_bench_session *session, hwtally_error *err)
{
    if (registry.first_error.code)
        return hwt_pass_error(err, &registry.first_error);
    hwt_map by_name = {0};
    int code = HWTALLY_OK;
    for (size_t i = 0; i < registry.count && !code; i++)
        code = add_cases(session, &by_name, &registry.items[i], err);
    const char *filter = session->settings.filter;
    bool has_any = false, is_whole_name = false;
    for (size_t i = 0; filter && i < session->case_count; i++)
        is_whole_name |= strcmp(session->cases[i].name, filter) == 0;
    for (size_t i = 0; i < session->case_count && !code; i++) {
        hwtally_bench *bench = &session->cases[i];
        code = link_baseline(session, &by_name, bench, err);
        if (!passes_filter(bench->name, filter, is_whole_name))
            continue;
        has_any = bench->is_selected = true;
        if (bench->baseline)
            bench->baseline->is_selected = true;
    }
    hwt_map_free(&by_name);
    if (!code)
        code = check_comparable(session, err);
    if (session->settings.only_id)
        keep_only(session, session->settings.only_id);
    if (code || has_any)
        return code;
    if (registry.count == 0)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "add HWTALLY_BENCHMARK(function);",
                        "no benchmark is registered");
    return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "--list names them", "no benchmark matches '%.200s'",
                    filter);
}
