// Turns a trained model into the files of its firmware. They depend on the run and the settings alone, never
// on the time, the locale or the destination. write_bundle() puts them on the disk.
#pragma once

#include "firmware/export/bundle.h"

namespace tacet::gating {
struct GatedModel;
struct GatingRun;
} // namespace tacet::gating
namespace tacet::federated {
struct FederatedRun;
}

namespace tacet::firmware {

enum class Packaging { both, cmake, arduino };

struct ExportSettings {
    std::string name; // starts every identifier and file name; any text will do, and none gives "model"
    Packaging packaging = Packaging::both;
    std::string board = "generic"; // The sketches of a gated network are written for this one of boards().
    std::string units;             // Such as "m/s2,rad/s"; it overrides those of the data for a board.

    Settings fields();
    bool operator==(const ExportSettings&) const = default;
};

// The manifest names a gated model by this.
std::string model_sha256(const gating::GatedModel& model);

// Both throw InputError for a run that cannot be exported: a preview, a floating-point federated run, or a
// model whose accumulators could overflow.
Bundle make_bundle(const gating::GatingRun& run, const ExportSettings& settings);
Bundle make_bundle(const federated::FederatedRun& run, const ExportSettings& settings);

} // namespace tacet::firmware
