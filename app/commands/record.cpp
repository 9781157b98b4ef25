#include "cli/command.h"
#include "data/recipe.h"
#include "stream/logger_sketch.h"
#include "stream/recorder.h"
#include "stream/simulated_board.h"
#include "support/text.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QThread>

#include <cmath>
#include <exception>

namespace tacet::cli {
namespace {

class RecordCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"PORT",
                 "A serial port, a pipe or - for standard input. Data such as demo:board is played by a "
                 "simulated board. Without a port, this lists them.",
                 &port_, false},
                {"FOLDER", "The same as --out.", &folder_, false}};
    }

    std::vector<OptionGroup> options() override {
        return {
            {"Boards",
             {setting({"port", "Port", "A further board, recorded at the same time. Repeatable."}, ports_),
              setting({"baud", "Baud rate", "The speed of the serial ports."}, baud_, {50, 12'000'000}),
              setting({"columns", "Columns",
                       "Names for the values of a board that sends none, such as ax,ay,az."},
                      columns_),
              setting({"sketch", "Sketch", "Write an Arduino sketch that prints rows into this folder."},
                      sketch_)}},
            {"Take",
             {setting({"out", "Folder", "The folder of takes, which then opens as DATA with no options."},
                      folder_),
              setting({"class", "Class", "What is being done. Required."}, request_.label),
              setting({"person", "Person", "Who does it. People are held out for testing together."},
                      request_.person),
              setting({"seconds", "Seconds",
                       "The length of a take. auto records until Ctrl+C, or until a port goes."},
                      request_.seconds, {0.01, 1e7}),
              setting({"rows", "Rows", "The length of a take in rows."}, request_.rows, {1, 2e9}),
              setting({"takes", "Takes", "How many takes of that length to record."}, takes_, {1, 10'000}),
              setting({"countdown", "Countdown", "Seconds to get ready before each take."}, countdown_,
                      {0, 3600})}}};
    }

    int run(Console& console) override {
        if (!port_.empty()) {
            ports_.insert(ports_.begin(), port_);
        }
        if (!sketch_.empty()) {
            const std::string path = stream::write_logger_sketch(sketch_);
            if (ports_.empty()) {
                console.result({{"sketch", to_json(path)}},
                               fmt::format("Wrote {}. Choose your board at its top, and upload it.\n", path));
                return 0;
            }
        }
        if (ports_.empty() && request_.label.empty()) {
            list_ports(console);
            return 0;
        }
        check_options();
        const Progress progress = console.progress();
        stream::TakeFolder folder(folder_, progress);
        open_boards(folder, progress);
        bool going_on = true;
        for (int take = 0; take < takes_ && going_on; ++take) {
            going_on = record_take(folder, console, progress);
        }
        folder.saved_recipe();
        for (const auto& board : boards_) {
            if (board->rows() == 0) {
                throw InputError(
                    "{} gave no rows. {}.", board->port(),
                    board->sends_messages()
                        ? "It runs a model: upload a logger, such as that of --sketch"
                        : "Check --baud, and that the sketch prints a line of numbers for each row");
            }
            if (board->ended() && !board->source().error().empty()) {
                console.warn({fmt::format("{} has gone. The rows until then are kept.", board->port())});
            }
        }
        report(folder, console);
        return 0;
    }

private:
    static void list_ports(Console& console) {
        QJsonArray ports;
        std::string text;
        for (const stream::PortInfo& port : stream::serial_ports()) {
            ports.append(
                QJsonObject{{"port", to_json(port.path)}, {"description", to_json(port.description)}});
            text += fmt::format("{:<16}{}\n", port.path, port.description);
        }
        console.result({{"ports", ports}},
                       text.empty() ? "There are no serial ports. Try the simulated board demo:board.\n"
                                    : text);
    }

    void check_options() const {
        if (ports_.empty() || request_.label.empty()) {
            throw InputError(
                "Name the port and what is being done, as in: tacet-cli record /dev/ttyACM0 --class wave.");
        }
        stream::check_take_name(request_.label, "class");
        stream::check_take_name(request_.person, "person");
        if (takes_ > 1 && !request_.seconds && !request_.rows) {
            throw InputError("--takes needs --seconds or --rows.");
        }
    }

    void open_boards(const stream::TakeFolder& folder, const Progress& progress) {
        for (const std::string& port : ports_) {
            const bool is_data = is_demo(port) || (QFileInfo::exists(QString::fromStdString(port)) &&
                                                   !stream::is_serial_port(port) && !stream::is_pipe(port));
            std::unique_ptr<stream::ByteSource> source =
                is_data ? simulate(port, progress) : stream::open_bytes(port, baud_);
            stream::Board& board = *boards_.emplace_back(
                std::make_unique<stream::Board>(port == "-" ? "standard input" : port, std::move(source)));
            board.given_names =
                columns_.empty() ? folder.column_names(boards_.size() - 1) : split_list(columns_);
        }
    }

    std::unique_ptr<stream::ByteSource> simulate(const std::string& path, const Progress& progress) const {
        const auto playback = std::make_shared<const stream::Playback>(read_table({path}, progress));
        if (std::ranges::count(playback->classes, request_.label) == 0) {
            throw InputError("The simulated board can play only the classes of {}: {}.", path,
                             listed(playback->classes, 12));
        }
        auto board = std::make_unique<stream::SimulatedBoard>(playback, false);
        board->perform(request_.label);
        return board;
    }

    void poll_boards(stream::Recorder* recorder) {
        bool idle = true;
        for (std::size_t index = 0; index < boards_.size(); ++index) {
            stream::Board& board = *boards_[index];
            const std::optional<stream::Batch> batch = board.poll();
            if (!batch || batch->rows.rows() == 0) {
                continue;
            }
            if (!columns_.empty() && board.columns() != board.given_names && !board.sends_names() &&
                board.rows() > 10) {
                throw InputError("--columns has {} names, but {} sends {} values.", board.given_names.size(),
                                 board.port(), board.columns().size());
            }
            idle = false;
            if (recorder != nullptr) {
                recorder->add(index, *batch);
            }
        }
        if (idle) {
            QThread::msleep(5);
        }
    }

    // Returns whether a further take may follow.
    bool record_take(stream::TakeFolder& folder, Console& console, const Progress& progress) {
        constexpr double seconds_to_wait_for_rows = 10; // An Uno starts again when its port is opened.
        std::optional<stream::Recorder> recorder;
        std::exception_ptr failure;
        bool cancelled = false;
        try {
            const double start = stream::steady_seconds() + countdown_;
            for (double left = 0; (left = start - stream::steady_seconds()) > 0; poll_boards(nullptr)) {
                progress.report(0, fmt::format("Get ready for \"{}\": {}", request_.label, std::ceil(left)));
            }
            recorder.emplace(folder, boards_, request_);
            console.note(fmt::format("Recording \"{}\"{}.", request_.label,
                                     request_.seconds || request_.rows ? "" : " until Ctrl+C"));
            while (
                !recorder->complete() &&
                !(request_.seconds && recorder->rows() == 0 &&
                  stream::steady_seconds() > start + std::max(seconds_to_wait_for_rows, *request_.seconds))) {
                poll_boards(&*recorder);
                progress.report(request_.seconds ? std::min(1.0, recorder->seconds() / *request_.seconds) : 0,
                                fmt::format("{:.0f} s; {}", recorder->seconds(), boards_[0]->status()));
            }
        } catch (const Cancelled&) {
            cancelled = true;
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        if (!recorder && !failure) {
            return false;
        }
        if (cancelled) {
            poll_boards(&*recorder); // These rows came before the stop.
        }
        const std::vector<std::string> files = recorder ? recorder->finish() : std::vector<std::string>();
        if (failure) {
            std::rethrow_exception(failure);
        }
        files_.insert(files_.end(), files.begin(), files.end());
        rows_ += files.empty() ? 0 : recorder->rows();
        dropped_lines_ += recorder->dropped_lines();
        return !cancelled && !files.empty() && std::ranges::none_of(boards_, &stream::Board::ended);
    }

    void report(const stream::TakeFolder& folder, Console& console) const {
        const std::optional<double> period = boards_[0]->clock().row_seconds(true);
        std::string text = fmt::format("Recorded {}{} with {}: {}\n", counted(rows_, "row"),
                                       period ? fmt::format(" at {:.4g} Hz", 1 / *period) : "",
                                       counted(dropped_lines_, "dropped line"), listed(files_, 3));
        QJsonObject classes;
        for (const auto& [label, total] : folder.totals()) {
            const std::optional<double> seconds = folder.seconds(total.rows);
            classes[QString::fromStdString(label)] = QJsonObject{{"takes", total.takes},
                                                                 {"people", total.people},
                                                                 {"rows", to_json(total.rows)},
                                                                 {"seconds", to_json(seconds)}};
            text += fmt::format("  {:<16}{:>9}, {}\n", label, counted(total.takes, "take"),
                                seconds ? fmt::format("{:.0f} s", *seconds) : counted(total.rows, "row"));
        }
        const stream::WindowAdvice window = folder.window();
        text +=
            fmt::format("The recipe suggests a window of {} rows. {}\n{}\nTrain with: tacet-cli gate {}\n",
                        window.rows, window.reason, folder.advice(), shell_word(folder_));
        console.result({{"folder", to_json(folder_)},
                        {"files", to_json(files_)},
                        {"rows", to_json(rows_)},
                        {"rate_hz", period ? QJsonValue(1 / *period) : QJsonValue()},
                        {"dropped_lines", to_json(dropped_lines_)},
                        {"columns", to_json(boards_[0]->columns())},
                        {"classes", classes},
                        {"window", window.rows},
                        {"advice", to_json(folder.advice())}},
                       text);
    }

    std::string port_;
    std::vector<std::string> ports_;
    int baud_ = stream::usual_baud;
    std::string columns_;
    std::string sketch_;
    std::string folder_ = "takes";
    stream::TakeRequest request_{.person = "p1"};
    int takes_ = 1;
    double countdown_ = 0;

    std::vector<std::unique_ptr<stream::Board>> boards_;
    std::vector<std::string> files_;
    std::int64_t rows_ = 0;
    std::int64_t dropped_lines_ = 0;
};

const Registration<RecordCommand>
    record_registration("record", "Records takes of one class from boards on serial ports.");

} // namespace
} // namespace tacet::cli
