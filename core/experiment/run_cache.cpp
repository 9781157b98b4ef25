#include "experiment/run_cache.h"

#include "experiment/studies.h"

#include <QJsonDocument>

namespace tacet {

bool gives_model_of(const Setup& setup, const Run& run) {
    if (!run) {
        return false;
    }
    Setup of_run = run.applied_to(setup);
    of_run.energy = setup.energy;
    return of_run == setup && trains_alike(run, setup.energy);
}

std::size_t RunCache::bytes_of(const Run& run) {
    return QJsonDocument(to_json(run).toObject()).toJson(QJsonDocument::Compact).size();
}

void RunCache::add(const Run& run, std::size_t bytes) {
    entries_.push_front({run, bytes});
    bytes_ += bytes;
    while (entries_.size() > most_runs_ || bytes_ > most_bytes_) {
        bytes_ -= entries_.back().bytes;
        entries_.pop_back();
    }
}

Run RunCache::find(RunKind kind, const Setup& setup, const std::string& data_sha256) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.run.kind() == kind && gives_model_of(setup, entry.run) &&
               entry.run.data().sha256 == data_sha256;
    });
    if (found == entries_.end()) {
        return {};
    }
    entries_.splice(entries_.begin(), entries_, found);
    return found->run;
}

} // namespace tacet
