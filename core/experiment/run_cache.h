#pragma once

#include "experiment/experiment.h"

#include <list>

namespace tacet {

// True if `setup` asks for the model that `run` holds. The hardware counts only where it prices a board's
// sensors.
bool gives_model_of(const Setup& setup, const Run& run);

// The runs most recently used, within a number of runs and of bytes.
class RunCache {
public:
    explicit RunCache(std::size_t most_runs = 64, std::size_t most_bytes = 256U << 20U)
        : most_runs_(most_runs), most_bytes_(most_bytes) {}

    // About the memory that a run takes. Slow for a large one, so ask off the UI thread.
    static std::size_t bytes_of(const Run& run);

    void add(const Run& run, std::size_t bytes);

    // An empty run if there is none.
    Run find(RunKind kind, const Setup& setup, const std::string& data_sha256);

private:
    struct Entry {
        Run run;
        std::size_t bytes;
    };

    std::size_t most_runs_;
    std::size_t most_bytes_;
    std::size_t bytes_ = 0;
    std::list<Entry> entries_; // newest first
};

} // namespace tacet
