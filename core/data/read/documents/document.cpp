#include "data/read/documents/document.h"

#include "data/limits.h"
#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace tacet {

extern const DocumentFormat edge_impulse_format, eaf_format;

namespace {

struct Refusal {
    const char*
        extensions; // Both are regular expressions. The second is matched with the first bytes, as Latin-1.
    const char* signature;
    const char* kind;
    const char* advice;
};

constexpr const char* sound_advice =
    "Tacet reads tables of readings, not sound. Save its samples, or features of them, as CSV";
constexpr const char* python_advice = "Load it in Python, and save the table as CSV";
constexpr const char* export_advice = "Export it as CSV from the program that wrote it";
constexpr const char* workbook_advice = "Save it as .xlsx or as CSV in your spreadsheet program";

constexpr auto refusals = std::to_array<Refusal>({
    {"wav", "^(RIFF|RF64)....WAVE", "a WAV file", sound_advice},
    {"flac|ogg|opus|mp3", R"(^(fLaC|OggS\0|ID3[\x02-\x04]))", "a sound file", sound_advice},
    {"mp4|m4a|mov|avi", R"(^(\0\0..ftyp|RIFF....AVI ))", "a video or sound file",
     "Tacet reads tables of readings"},
    {"png|jpe?g|gif", R"(^(\x89PNG|\xFF\xD8\xFF[\xDB\xE0\xE1]|GIF8[79]a))", "a picture",
     "Tacet reads tables of readings"},
    {"pdf", "^%PDF-", "a PDF file", export_advice},
    {"xls|xlsb", R"(^\xD0\xCF\x11\xE0)", "a workbook in a binary format, or one with a password",
     workbook_advice},
    {"ods|numbers", R"(^PK\x03\x04.{26}mimetype)", "a workbook of another program than Excel",
     workbook_advice},
    {"mat", R"(^MATLAB \d\.\d MAT-file)", "a MATLAB file", "Save the table with writetable"},
    {"h5|hdf5|nc", R"(^(\x89HDF|CDF[\x01\x02]))", "an HDF5 or netCDF file", python_advice},
    {"parquet|feather|arrow", R"(^(PAR1\x15|ARROW1\0))", "a Parquet or Arrow file", python_advice},
    {"npy|npz", R"(^\x93NUMPY)", "a NumPy array", python_advice},
    {"pkl|pickle", R"(^\x80([\x04\x05]\x95|[\x02\x03]c(pandas|numpy)))", "a Python pickle", python_advice},
    {"sqlite3?|db3?", "^SQLite format 3", "an SQLite database", "Export the table with sqlite3 -header -csv"},
    {"tdms", "^TDSm", "a LabVIEW TDMS file", "Save it as .lvm or as CSV"},
    {"edf|bdf", R"(^(0 {7}|\xFFBIOSEMI).{160}\d\d\.\d\d\.\d{4}\.)", "an EDF file", python_advice},
    {"fit", R"(^[\x0C\x0E].{7}\.FIT)", "a FIT file", export_advice},
    {"bag|mcap", R"(^(#ROSBAG|\x89MCAP))", "a ROS bag", "Export its topics as CSV"},
    {"tob", R"(^"TOB[123]",)", "a binary Campbell Scientific table", "Convert it to TOA5 with CardConvert"},
    {"boris", R"(^\{\s*"time_format":)", "a BORIS project", "Export its events as TSV or CSV"},
    {"7z|rar|bz2|zst", R"(^(7z\xBC\xAF|Rar!\x1A|BZh\d1AY|\x28\xB5\x2F\xFD))",
     "an archive of a kind that Tacet does not unpack", "Unpack it, or pack it as zip"},
    {"xml|gpx|tcx", R"(^(\xEF\xBB\xBF)?\s*<(\?xml |(?i)!doctype html|html))", "an XML or HTML file",
     export_advice},
});

void refuse_first(const std::string& path, const std::vector<QRegularExpression>& patterns,
                  const QString& text) {
    for (std::size_t index = 0; index < patterns.size(); ++index) {
        if (patterns[index].match(text).hasMatch()) {
            throw InputError("{} is {}. {}.", path, refusals[index].kind, refusals[index].advice);
        }
    }
}

std::vector<QRegularExpression> refusal_patterns(bool of_extensions) {
    std::vector<QRegularExpression> patterns;
    patterns.reserve(refusals.size());
    for (const Refusal& refusal : refusals) {
        patterns.emplace_back(of_extensions ? QString(R"((?i)\.(%1)$)").arg(refusal.extensions)
                                            : refusal.signature,
                              QRegularExpression::DotMatchesEverythingOption);
    }
    return patterns;
}

} // namespace

std::span<const DocumentFormat* const> document_formats() {
    static constexpr std::array formats{&edge_impulse_format, &eaf_format};
    return formats;
}

const DocumentFormat* find_document_format(std::string_view first_bytes) {
    constexpr std::size_t enough_bytes = 2000;
    const auto found = std::ranges::find_if(document_formats(), [&](const DocumentFormat* format) {
        return format->recognises(first_bytes.substr(0, enough_bytes));
    });
    return found == document_formats().end() ? nullptr : *found;
}

QByteArray read_document(const std::string& path, const ReadBlock& read) {
    QByteArray bytes;
    for (std::string_view block; !(block = read()).empty();) {
        if (bytes.append(QByteArrayView(block)).size() > limits::document_bytes) {
            throw InputError("{} is larger than {}, which is the limit for its format. Save it as CSV.", path,
                             format_bytes(limits::document_bytes));
        }
    }
    return bytes;
}

void refuse_by_signature(const std::string& path, std::string_view first_bytes) {
    constexpr std::size_t longest_signature = 200;
    static const std::vector<QRegularExpression> patterns = refusal_patterns(false);
    refuse_first(path, patterns,
                 QString::fromLatin1(QByteArrayView(first_bytes.substr(0, longest_signature))));
}

void refuse_by_extension(const std::string& path) {
    static const std::vector<QRegularExpression> patterns = refusal_patterns(true);
    refuse_first(path, patterns, QString::fromStdString(path));
}

} // namespace tacet
