// Formats that are read as a whole rather than line by line, and those that are only refused by name.
#pragma once

#include "data/read/row_writer.h"
#include "data/read/unpack.h"

#include <QByteArray>

#include <span>

namespace tacet {

struct DocumentFormat {
    std::string_view extensions; // These two are as in FileFormat.
    bool fallback;

    bool (*recognises)(std::string_view first_bytes);

    // With no lines to name, a row's number from 1 stands for its line.
    void (*read)(const QByteArray& bytes, RowWriter& rows);
};

std::span<const DocumentFormat* const> document_formats();

// Returns null for any other file.
const DocumentFormat* find_document_format(std::string_view first_bytes);

// Throws InputError if the file is larger than limits::document_bytes.
QByteArray read_document(const std::string& path, const ReadBlock& read);

// Each throws an InputError that says what the file is and what to do, if it is of a kind that Tacet knows
// and does not read.
void refuse_by_signature(const std::string& path, std::string_view first_bytes);
void refuse_by_extension(const std::string& path);

} // namespace tacet
