// What both kinds of export generate for their input: scaling, windows and documentation.
#pragma once

#include "data/samples/input_spec.h"
#include "firmware/export/tables.h"

namespace tacet::firmware {

// The code that takes one device's rows and gives features.
struct FrontEndCode {
    std::string members; // of the state struct, whole lines
    std::string push;    // an `int16_t*` expression in `state`: the features of a completed window, or NULL
    std::string restart; // statements that forget the windows under way, whole lines
    std::string off; // a `uint8_t` to set to the mask of sensors that are off, or empty if that saves nothing
    std::int64_t state_bytes = 0;
    bool stateless = false; // nothing in `members` must last from one row to the next
};

// The array of features is `room` long, so that later stages can work in place.
// A stateless front end finds its members in `stateless_holder`.
FrontEndCode front_end_code(Tables& tables, const InputSpec& input, int device, int room,
                            const std::string& stateless_holder = "state->");

// Lines for a block comment, and rows for a Markdown table, that give each reading's position and unit.
std::string readings_comment(const std::vector<Channel>& channels);
std::string readings_rows(const DeviceInput& device, int first_position);
std::string window_sentence(const InputSpec& input);

// Flash that one device's scaling takes.
std::size_t input_table_bytes(const InputSpec& input, int device);

} // namespace tacet::firmware
