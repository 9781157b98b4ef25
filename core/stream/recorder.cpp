#include "stream/recorder.h"

#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace tacet::stream {
namespace {

// A board's column keeps its name unless it is one of several boards, or the take has such a column.
std::string name_in_take(const std::string& column, std::size_t board, std::size_t boards) {
    const std::string name = folded(column);
    const bool taken = name == arrival_column || name == person_column || name == class_column;
    const std::string prefix = board_name(board, boards) + '_';
    return (boards > 1 || taken) && !column.starts_with(prefix) ? prefix + column : column;
}

} // namespace

std::string board_name(std::size_t index, std::size_t count) {
    return count == 1 ? "board" : fmt::format("board{}", index + 1);
}

Recorder::Recorder(TakeFolder& folder, const std::vector<std::unique_ptr<Board>>& boards, TakeRequest request)
    : folder_(folder), boards_(boards), request_(std::move(request)), files_(boards.size()) {
    check_take_name(request_.label, "class");
    check_take_name(request_.person, "person");
    folder_.check_boards(describe(false));
    for (std::size_t board = 0; board < boards.size(); ++board) {
        files_[board].dropped_before = boards[board]->dropped_lines();
    }
}

std::vector<TakeColumns> Recorder::describe(bool roughly) const {
    std::vector<TakeColumns> described;
    for (std::size_t index = 0; index < boards_.size(); ++index) {
        const Board& board = *boards_[index];
        TakeColumns& own = described.emplace_back(TakeColumns{board_name(index, boards_.size())});
        for (const std::string& column : board.columns()) {
            own.columns.push_back(name_in_take(column, index, boards_.size()));
        }
        for (const int column : board.channels()) {
            own.channels.push_back(own.columns[column]);
        }
        own.named = board.sends_names() || board.given_names == board.columns();
        own.tick_seconds = board.clock().tick_seconds();
        own.clock = own.tick_seconds > 0 ? own.columns[board.clock().column()] : "";
        own.row_seconds = board.clock().row_seconds(roughly);
    }
    return described;
}

void Recorder::begin_file(std::size_t board) {
    // A start-up message can pass for a table of a row or two.
    constexpr std::int64_t most_false_rows = 4;
    File& target = files_[board];
    if (target.rows > most_false_rows) {
        throw InputError("{} now sends other columns, so the take ends here.", boards_[board]->port());
    }
    const std::vector<TakeColumns> described = describe(false);
    folder_.check_boards(described);
    if (paths_.empty()) {
        std::vector<std::string> names(described.size());
        std::ranges::transform(described, names.begin(), &TakeColumns::board);
        paths_ = folder_.create_files(request_.label, request_.person, names);
    }
    folder_.describe(described);
    target.columns = boards_[board]->columns();
    target.rows = 0;
    target.file = std::make_unique<QFile>(QString::fromStdString(paths_[board]));
    target.file->open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    std::string header = arrival_column;
    for (const std::string& column : described[board].columns) {
        header += ',' + csv_field(column);
    }
    append(target, fmt::format("{},{},{}\n", header, person_column, class_column));
}

// After a failure, the file is cut back to whole lines.
void Recorder::append(File& target, std::string_view text) {
    const qint64 size = target.file->pos();
    if (target.file->write(text.data(), std::ssize(text)) != std::ssize(text)) {
        const std::string cause = qt_error_string().toStdString();
        target.file->resize(size);
        throw JobError("Cannot write {}: {}.", target.file->fileName().toStdString(), cause);
    }
}

void Recorder::add(std::size_t board, const Batch& batch) {
    if (batch.rows.rows() == 0) {
        return;
    }
    File& target = files_[board];
    if (target.columns != boards_[board]->columns()) {
        begin_file(board);
    }
    start_ = start_.value_or(batch.seconds.front());
    latest_ = std::max(latest_, batch.seconds.back());
    const std::string ending = fmt::format(",{},{}\n", csv_field(request_.person), csv_field(request_.label));
    fmt::memory_buffer text;
    const auto out = std::back_inserter(text);
    int row = 0;
    for (; row < batch.rows.rows(); ++row) {
        const double elapsed = batch.seconds[row] - *start_;
        if ((request_.seconds && elapsed >= *request_.seconds) ||
            (board == 0 && request_.rows && target.rows + row >= *request_.rows)) {
            break;
        }
        fmt::format_to(out, "{:.3f}", 1000 * elapsed);
        for (const Column& column : batch.rows.columns) {
            if (const double cell = column.cells[row]; std::isnan(cell) || column.has_dates) {
                fmt::format_to(out, ",{}", csv_field(column.text(cell)));
            } else {
                fmt::format_to(out, ",{}", cell);
            }
        }
        text.append(ending);
    }
    append(target, {text.data(), text.size()});
    target.rows += row;

    if (!rates_known_ && std::ranges::all_of(boards_, [](const auto& each) {
            return each->clock().row_seconds().has_value();
        })) {
        rates_known_ = misfit_ = true; // It stays a misfit if the check throws.
        folder_.check_boards(describe(false));
        misfit_ = false;
        folder_.describe(describe(false));
    }
}

bool Recorder::complete() const {
    // A board that has fallen silent must not keep a timed take open.
    constexpr double patience_seconds = 2;
    return (request_.rows && rows() >= *request_.rows) ||
           (request_.seconds && start_ &&
            (seconds() >= *request_.seconds ||
             steady_seconds() - *start_ > *request_.seconds + patience_seconds)) ||
           std::ranges::any_of(boards_, &Board::ended);
}

double Recorder::seconds() const {
    return start_ ? latest_ - *start_ : 0;
}

std::int64_t Recorder::dropped_lines() const {
    std::int64_t dropped = 0;
    for (std::size_t board = 0; board < boards_.size(); ++board) {
        dropped += std::max<std::int64_t>(0, boards_[board]->dropped_lines() - files_[board].dropped_before);
    }
    return dropped;
}

std::vector<std::string> Recorder::finish() {
    std::vector<std::string> paths = std::exchange(paths_, {});
    if (paths.empty()) {
        return {};
    }
    bool whole = !misfit_;
    bool same_columns = true;
    for (std::size_t board = 0; board < files_.size(); ++board) {
        files_[board].file->close();
        whole = whole && files_[board].rows > 0;
        same_columns = same_columns && files_[board].columns == boards_[board]->columns();
    }
    if (!whole) {
        folder_.discard(paths[0]);
        return {};
    }
    if (same_columns) {
        folder_.describe(describe(true));
    }
    folder_.add(paths[0], rows());
    return paths;
}

} // namespace tacet::stream
