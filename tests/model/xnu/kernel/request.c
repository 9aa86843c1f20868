#include "request.h"

#include <string.h>

int request_in(struct request *request, void *value, size_t size)
{
    if (!request->new_bytes)
        return 0;
    if (request->new_size - request->new_used < size)
        return XNU_EINVAL;
    memcpy(value, request->new_bytes + request->new_used, size);
    request->new_used += size;
    return 0;
}

int request_out(struct request *request, const void *value, size_t size)
{
    if (request->old_bytes) {
        if (request->old_size - request->old_used < size)
            return XNU_ENOMEM;
        memcpy(request->old_bytes + request->old_used, value, size);
    }
    request->old_used += size;
    return 0;
}

int request_exchange32(struct request *request, uint32_t *value)
{
    int error = request_out(request, value, sizeof *value);
    if (error || request->new_size != sizeof(int64_t))
        return error ? error : request_in(request, value, sizeof *value);
    int64_t wide = (int32_t)*value;
    request_in(request, &wide, sizeof wide);
    if (wide != (int32_t)wide)
        return XNU_ERANGE;
    *value = (uint32_t)wide;
    return 0;
}

int request_exchange64(struct request *request, uint64_t *value)
{
    int32_t narrow = (int32_t)*value;
    bool narrow_out = request->old_bytes && request->old_size == sizeof narrow;
    if (narrow_out && narrow != (int64_t)*value)
        return XNU_ERANGE;
    int error = narrow_out ? request_out(request, &narrow, sizeof narrow)
                           : request_out(request, value, sizeof *value);
    if (error || !request->new_bytes || request->new_size != sizeof narrow)
        return error ? error : request_in(request, value, sizeof *value);
    request_in(request, &narrow, sizeof narrow);
    *value = (uint64_t)(int64_t)narrow;
    return 0;
}

int request_constant32(struct request *request, uint32_t value)
{
    return request->new_bytes ? XNU_EPERM : request_out(request, &value, sizeof value);
}

int request_constant64(struct request *request, uint64_t value)
{
    return request->new_bytes ? XNU_EPERM : request_exchange64(request, &value);
}

int request_text(struct request *request, const char *text)
{
    return request->new_bytes ? XNU_EPERM : request_out(request, text, strlen(text) + 1);
}

static const char *after(const char *prefix, const char *name)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

bool request_writes(const struct request *request)
{
    if (after("kpc.", request->name))
        return kpc_sysctl_writes(request, after("kpc.", request->name));
    if (after("kperf.", request->name))
        return request->new_bytes && !request->old_bytes;
    return request->new_bytes;
}

int request_serve(struct request *request)
{
    const char *name = request->name;
    if (after("kpc.", name))
        return kpc_sysctl(request, after("kpc.", name));
    if (after("kperf.", name))
        return kperf_sysctl(request, after("kperf.", name));
    if (after("ktrace.", name))
        return ktrace_sysctl(request, after("ktrace.", name));
    return info_sysctl(request);
}
