// Trains designs on some of the training samples, and scores them on the rest. Test samples play no part.
#pragma once

#include "data/recordings/table.h"
#include "experiment/experiment.h"

#include <map>
#include <memory>
#include <mutex>

namespace tacet {

// Any thread may call it. It reads the files once for each sampling rate and set of devices.
class DesignValidation {
public:
    // Every design is validated on the same groups as `given`, where that has groups to hold out.
    DesignValidation(const Dataset& given, int seed);

    Dataset dataset(const DataSource& source, const Progress& progress);

    // The run's figures are those of the validation samples of `fold`, from 0. Throws InputError for a design
    // that the data cannot bear, such as one whose stride skips a whole class.
    gating::GatingRun validate(const Setup& setup, int fold, int threads, const Progress& progress);

private:
    struct Files {
        LoadedSheet sheet;
        Roles roles;
    };

    Holdout split(const Dataset& data, int fold) const;

    const Dataset& given_;
    int seed_;
    std::mutex mutex_;
    std::map<QByteArray, std::shared_ptr<const Files>> files_;
};

} // namespace tacet
