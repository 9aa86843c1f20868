// Touches 1,000 fresh pages and counts the faults, with the C API wrapped for C++11.
#include "hwtally.h"

#include <cerrno>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

namespace
{

std::runtime_error failure(const char *cause, const char *remedy)
{
    return std::runtime_error(std::string(cause) + "; " + remedy);
}

class Counter
{
  public:
    explicit Counter(const char *event)
    {
        hwtally_options options = HWTALLY_OPTIONS_INIT;
        options.scope = HWTALLY_SCOPE_PROCESS; // macOS counts no faults for a thread
        hwtally_counters *opened;
        check(hwtally_open(&opened, event, &options, &error));
        handle.reset(opened);
        check(hwtally_start(opened, &error));
    }

    template <typename Work> hwtally_value measure(Work work)
    {
        hwtally_snapshot before, after;
        hwtally_read(handle.get(), &before);
        work();
        hwtally_read(handle.get(), &after);

        hwtally_value value;
        check(hwtally_delta(handle.get(), &before, &after, &value, 1, &error));
        if (value.status == HWTALLY_UNAVAILABLE)
            throw failure(value.reason, value.remedy);
        return value;
    }

  private:
    void check(int code) const
    {
        if (code != HWTALLY_OK)
            throw failure(error.cause, error.remedy);
    }

    std::unique_ptr<hwtally_counters, decltype(&hwtally_close)> handle{nullptr, hwtally_close};
    hwtally_error error{};
};

hwtally_value count_faults(Counter &counter, size_t pages)
{
    const size_t page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE)), size = pages * page_size;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), "mmap");
    const auto unmap = [size](void *start) { munmap(start, size); };
    const std::unique_ptr<void, decltype(unmap)> owner(memory, unmap);
#ifdef MADV_NOHUGEPAGE
    madvise(memory, size, MADV_NOHUGEPAGE); // one huge page would stand for hundreds
#endif

    return counter.measure([=] {
        for (size_t i = 0; i < size; i += page_size)
            static_cast<volatile char *>(memory)[i] = 1;
    });
}

} // namespace

int main()
{
    try {
        Counter counter("page-faults");
        count_faults(counter, 1); // a rehearsal takes the faults of our own code and stack
        const hwtally_value faults = count_faults(counter, 1000);
        std::cout << faults.count << " page faults, " << hwtally_status_name(faults.status) << '\n';
    } catch (const std::exception &problem) {
        std::cerr << problem.what() << '\n';
        return 1;
    }
}
