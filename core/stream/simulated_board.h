// Stands in for a board: it prints the rows of a recording at their own pace, round and round.
#pragma once

#include "data/source.h"
#include "stream/byte_source.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tacet::stream {

// The rows of a data set that a simulated board can play. Making it takes a while, so boards share it.
struct Playback {
    std::shared_ptr<const Table> table;
    std::vector<int> rows;
    std::vector<int> labels; // Each row has one of `classes`, or -1.
    std::vector<std::string> classes;

    explicit Playback(std::shared_ptr<const Table> whole);

    // It has only the held-out rows, if there are any.
    explicit Playback(const Dataset& data);
};

class SimulatedBoard : public ByteSource {
public:
    static constexpr const char* label_column = "label";

    // With `labelled`, each row also says what is being done.
    SimulatedBoard(std::shared_ptr<const Playback> playback, bool labelled);

    std::optional<Arrival> take() override;

    // From now on it plays only rows of this class, as a person would who is told to. Any other name lets it
    // play them all.
    void perform(const std::string& label);

private:
    std::string next_row();

    std::shared_ptr<const Playback> playback_;
    bool labelled_;
    std::vector<int> columns_;
    double row_seconds_;
    double start_ = steady_seconds();
    std::int64_t played_ = 0;
    std::size_t place_ = 0;
    int performed_ = -1;
};

} // namespace tacet::stream
