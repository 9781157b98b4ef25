#pragma once

#include <string>

namespace tacet::stream {

// Writes the Arduino sketch `folder`/Logger/Logger.ino, which prints rows to record, and returns its path.
// Throws InputError rather than replace a sketch that has been changed, and JobError.
std::string write_logger_sketch(const std::string& folder);

} // namespace tacet::stream
