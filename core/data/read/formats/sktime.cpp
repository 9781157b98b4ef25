// A .ts file of sktime or aeon has one whole recording on each line after "@data". Colons part its channels
// and its class, and commas part each channel's readings.
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/format.h"

#include <algorithm>

namespace tacet {
namespace {

bool is_sktime(const Head& head) {
    return std::ranges::any_of(head.lines,
                               [](const Line& line) { return Scanner{line.text}.take("@problemname"); });
}

class SktimeParser : public LineParser {
public:
    SktimeParser(const Head&, RowWriter& rows) : rows_(rows) {}

    void parse(const Line& line) override {
        Scanner scanner{trimmed(line.text)};
        if (scanner.take("@timestamps true")) {
            throw InputError("{} is an sktime file with time stamps, which Tacet does not read. Save it "
                             "without them, or as CSV.",
                             rows_.file());
        }
        labelled_ = labelled_ || scanner.take("@classlabel true") || scanner.take("@targetlabel true");
        if (in_data_ && !scanner.rest.empty() && !scanner.at_one_of("#%")) {
            add_recording(line);
        }
        in_data_ = in_data_ || scanner.take("@data");
    }

private:
    void add_recording(const Line& line) {
        std::vector<Scanner> channels;
        for (Scanner scanner{line.text}; !scanner.rest.empty(); scanner.take(":")) {
            channels.push_back({scanner.take_until(":")});
        }
        if (rows_.columns().empty()) {
            std::vector<std::string> names{"recording"};
            while (names.size() <= channels.size()) {
                names.push_back(labelled_ && names.size() == channels.size()
                                    ? "label"
                                    : fmt::format("dim{}", names.size()));
            }
            rows_.start(names, names.size());
        }
        if (channels.size() + 1 != rows_.columns().size()) {
            rows_.reject(line.number, "this has another number of channels than the first recording");
            return;
        }
        std::vector<std::string> fields(channels.size() + 1);
        fields[0] = fmt::format("{}, line {}", rows_.file(), line.number);
        if (labelled_) {
            fields.back() = channels.back().rest;
            channels.pop_back();
        }
        while (!channels.empty() && !channels[0].rest.empty()) {
            for (std::size_t channel = 0; channel < channels.size(); ++channel) {
                fields[channel + 1] = channels[channel].take_until(",");
                channels[channel].take(",");
            }
            rows_.add_row(fields, line);
            check_size(rows_.sheet().rows(), std::ssize(fields));
        }
    }

    RowWriter& rows_;
    bool labelled_ = false;
    bool in_data_ = false;
};

} // namespace

extern const FileFormat sktime_format{"ts", true, is_sktime, open_parser<SktimeParser>};

} // namespace tacet
